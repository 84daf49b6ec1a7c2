"""What came when: a student's answers, and a class's quizzes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from kt_core.classroom.room import Classroom


def answer_order(student: np.ndarray, quiz: np.ndarray, time: np.ndarray) -> np.ndarray:
    """By student, then time, with each sitting together. An undated answer stays after the row above it."""
    timeless = pd.isna(time)
    if timeless.all():
        return np.argsort(student, kind="stable")
    if timeless.any():
        time = pd.Series(time).groupby(student).ffill().fillna(time[~timeless].min()).to_numpy()
    return np.lexsort((np.where(timeless, quiz.max() + 1, quiz), time, student))


def oldest_first(room: Classroom, occasion: np.ndarray) -> np.ndarray:
    """The values of `occasion`, which has one for each answer, such as its quiz. Negative ones are left out.

    They go by median time, so that a late sitter moves nothing. Ties go by how late each comes in the students' own
    answers, and so does everything if any occasion has no time.
    """
    placed = occasion >= 0
    table = pd.DataFrame({"time": room.time[placed], "through": way_through(room)[placed]}, copy=False)
    when = table.groupby(occasion[placed]).agg({"time": "median", "through": "mean"}).round({"through": 9})
    by = ["through"] if when.time.isna().any() else ["time", "through"]
    return when.sort_values(by, kind="stable").index.to_numpy()


def way_through(room: Classroom) -> np.ndarray:
    """[answers]: how far through its student's answers each one is, from 0 to 1."""
    return (np.arange(len(room.credit)) - room.start[room.student] + 0.5) / np.diff(room.start)[room.student]
