"""A mastery in a teacher's words: its level, and whether it was measured, inferred or not assessed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kt_core.classroom import Classroom
from kt_core.errors import DataError
from kt_core.teaching.wording import ROUNDING_SLACK

NEEDS_HELP, DEVELOPING, SECURE, NOT_ASSESSED = LEVELS = ("Needs help", "Developing", "Secure", "Not assessed")
SYMBOLS = {NEEDS_HELP: "▼", DEVELOPING: "◆", SECURE: "●", NOT_ASSESSED: "–"}  # a level never rests on colour alone
MEASURED, INFERRED, _ = BASES = ("Measured", "Inferred", NOT_ASSESSED)


@dataclass(frozen=True)
class Thresholds:
    """The masteries at which Developing and Secure begin."""

    developing: float = 0.5
    secure: float = 0.8

    def __post_init__(self) -> None:
        if not 0 < self.developing < self.secure <= 1:
            raise DataError(
                f"{DEVELOPING} must begin above 0% and below {SECURE}, and {SECURE} at 100% or less, "
                f"not at {self.developing:.0%} and {self.secure:.0%}."
            )

    def codes(self, mastery: ArrayLike) -> np.ndarray:
        """Positions in LEVELS, in any shape; NaN is not assessed.

        Masteries are compared as whole percentages, so that two cells that both show 80% have one level.
        """
        values = np.asarray(mastery)
        passed = (values >= _least_shown_as(self.developing)).astype(np.int8) + (values >= _least_shown_as(self.secure))
        return np.where(np.isnan(values), np.int8(LEVELS.index(NOT_ASSESSED)), passed)

    def levels(self, mastery: ArrayLike) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes(mastery), pd.Index(LEVELS))

    def level(self, mastery: float) -> str:
        return LEVELS[int(self.codes(mastery))]


USUAL = Thresholds()


def _least_shown_as(threshold: float) -> np.float64:
    """The least mastery whose `whole_percent` reaches the threshold."""
    return (np.ceil(round(threshold * 100, 6)) - 0.5 - ROUNDING_SLACK) / 100


def assessed(room: Classroom) -> np.ndarray:
    """[concepts]: whether anyone in the class has answered a question on it."""
    return np.bincount(room.tagged[1], minlength=len(room.concepts)) > 0


def with_levels(mastery: pd.DataFrame, thresholds: Thresholds = USUAL) -> pd.DataFrame:
    """The whole class's `model.mastery` frame with two more columns: level (LEVELS) and basis (BASES).

    A cell with no answer of its own is inferred. A concept that nobody has answered is not assessed, whatever
    number the model gives it.
    """
    concept = mastery.concept.astype("category").cat.codes.to_numpy()
    answered = mastery.answers.to_numpy() > 0
    known = (np.bincount(concept, answered) > 0)[concept]
    level = thresholds.levels(np.where(known, mastery.mastery.to_numpy(), np.nan))
    basis = (~answered).astype(np.int8) + ~known
    return mastery.assign(level=level, basis=pd.Categorical.from_codes(basis, pd.Index(BASES)))


def without_unassessed(cells: pd.DataFrame) -> pd.DataFrame:
    """Rows such as those of `with_levels`, with no mastery and no interval where the basis is Not assessed."""
    known = (cells.basis != NOT_ASSESSED).to_numpy()
    return cells.assign(**{name: np.where(known, cells[name], np.nan) for name in ("mastery", "low", "high")})
