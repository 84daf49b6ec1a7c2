"""The class's students × concepts heatmap: which rows and columns, in what order, and what each cell shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.teaching.levels import NOT_ASSESSED, Thresholds, assessed
from kt_core.views import cells
from kt_core.views.charts import short_names
from kt_core.views.scale import points

STUDENTS_A_PAGE = 40
CONCEPTS_A_PAGE = 40
_ROOMY_UP_TO = 22  # concepts; with more, a heading has one line, and a cell only its level's symbol
BY_NAME, LOWEST_FIRST, HIGHEST_FIRST = ORDERS = ("By name", "Lowest average first", "Highest average first")

Order = str | tuple[str]  # one of ORDERS, or (concept,) for the lowest in it first


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Holds what is worked out once for a class, however large, so that each page of it is quick."""

    room: Classroom
    mastery: pd.DataFrame
    thresholds: Thresholds
    student_means: np.ndarray  # over the concepts that have been assessed
    concept_means: pd.DataFrame

    @classmethod
    def of(cls, room: Classroom, mastery: pd.DataFrame, thresholds: Thresholds) -> "Heatmap":
        means = cells.grid(room, mastery).mean(1, dtype=float, where=assessed(room))
        return cls(room, mastery, thresholds, means, cells.of_class(room, mastery, thresholds))

    def students(self, search: str, order: Order) -> np.ndarray:
        """The codes of those whose names hold `search`."""
        if isinstance(order, tuple):
            column = cells.grid(self.room, self.mastery)[:, self.room.concepts.get_loc(order[0])]
            codes = np.argsort(column, kind="stable")
        elif order == BY_NAME:
            codes = by_name(self.room.students)
        else:
            codes = np.argsort(self.student_means * (1 if order == LOWEST_FIRST else -1), kind="stable")
        return codes[_holding(self.room.students, search)[codes]]

    def concepts(self, search: str, weakest_first: bool) -> np.ndarray:
        means = self.concept_means.mastery.to_numpy()
        codes = np.argsort(means, kind="stable") if weakest_first else np.arange(len(means))
        return codes[_holding(self.room.concepts, search)[codes]]

    def drawing(self, students: np.ndarray, concepts: np.ndarray, order: Order) -> dict[str, Any]:
        """What assets/components/heatmap.js draws."""
        shown = _drawn(cells.of_students(self.room, self.mastery, students, concepts, self.thresholds))
        width = len(concepts)
        labels = short_names(self.room.concepts, 32 if width > _ROOMY_UP_TO else 48)
        return {
            "concepts": self.room.concepts[concepts].tolist(),
            "labels": [labels[name] for name in self.room.concepts[concepts]],
            "dense": width > _ROOMY_UP_TO,
            "sorted": order[0] if isinstance(order, tuple) else None,
            "means": _drawn(self.concept_means.iloc[concepts]),
            "rows": [
                {
                    "student": self.room.students[code],
                    "mean": points(self.student_means[code]),
                    "cells": shown[row * width : (row + 1) * width],
                }
                for row, code in enumerate(students.tolist())
            ],
        }


def by_name(names: pd.Index) -> np.ndarray:
    """Alphabetical order whatever the case and accents, with "Student 9" before "Student 10"."""
    return _bare(names).str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True).argsort()


def order_name(order: Order) -> str:
    return f"Lowest in {order[0]}" if isinstance(order, tuple) else order


def pages(codes: np.ndarray, size: int) -> list[np.ndarray]:
    return [codes[first : first + size] for first in range(0, len(codes), size)]


def _holding(names: pd.Index, search: str) -> np.ndarray:
    return np.asarray(_bare(names).str.contains(_bare(pd.Index([search.strip()]))[0], regex=False), bool)


def _bare(names: pd.Index) -> pd.Index:
    return names.str.casefold().str.normalize("NFD").str.replace("[\u0300-\u036f]", "", regex=True)


def _drawn(described: pd.DataFrame) -> list[list[object]]:
    columns = (described[name].tolist() for name in ("mastery", "symbol", "fill", "basis", "tip"))
    return [
        ["" if basis == NOT_ASSESSED else points(mastery), symbol, fill, basis, tip]
        for mastery, symbol, fill, basis, tip in zip(*columns, strict=True)
    ]
