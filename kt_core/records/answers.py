"""One upload's answers, as columns of numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from kt_core.classroom.runs import take

NO_CHOICE = -1

COLUMNS = {
    "student": "<i4",
    "question": "<i4",
    "sat_in": "<i4",
    "choice": "<i4",
    "points": "<f8",
    "maximum": "<f8",
    "time": "<f8",
}


@dataclass(frozen=True, eq=False, repr=False)
class Answers:
    """In the file's order. A column with one value throughout may be that value, broadcast."""

    student: np.ndarray
    question: np.ndarray  # ids of `Asked`
    sat_in: np.ndarray  # ids of `Class`
    choice: np.ndarray  # positions in `choices`, or NO_CHOICE
    points: np.ndarray
    maximum: np.ndarray
    time: np.ndarray  # microseconds since 1970 in a dated upload, and the file's own clock in any other; NaN for none
    choices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def questions(self) -> frozenset[int]:
        return frozenset(pd.unique(self.question).tolist())

    @cached_property
    def span(self) -> tuple[float, float]:
        """The first time and the last."""
        return float(np.fmin.reduce(self.time)), float(np.fmax.reduce(self.time))

    def where(self, keep: np.ndarray) -> Self:
        """The answers for which `keep` is true, without the choices that only the others made."""
        rows = np.flatnonzero(keep)
        columns = {name: take(getattr(self, name), rows) for name in COLUMNS}
        made = np.unique(columns["choice"][columns["choice"] != NO_CHOICE])
        if len(made):
            recoded = np.searchsorted(made, columns["choice"])
            columns["choice"] = np.where(columns["choice"] == NO_CHOICE, NO_CHOICE, recoded).astype(np.int32)
        return replace(self, **columns, choices=tuple(self.choices[code] for code in made))


def as_clock(time: np.ndarray) -> np.ndarray:
    """Times as they are recorded."""
    if time.dtype.kind != "M":
        return time.astype(float, copy=False)
    clock = time.astype("datetime64[us]", copy=False).view(np.int64).astype(float)
    clock[np.isnat(time)] = np.nan
    return clock


def as_dates(clock: np.ndarray) -> np.ndarray:
    unknown = np.isnan(clock)
    with np.errstate(invalid="ignore"):
        dates = clock.astype(np.int64).view("datetime64[us]")
    dates[unknown] = np.datetime64("NaT")
    return dates
