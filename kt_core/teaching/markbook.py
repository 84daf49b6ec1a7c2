"""Marks as the teacher wrote them. Nothing here is an estimate."""

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom


def scores(room: Classroom) -> pd.DataFrame:
    """student, quiz, points, maximum: the markbook's totals, a row for each quiz that a student sat.

    A question that was tried twice in one quiz counts once, by the last try. Answers with no quiz all count,
    in a row whose quiz is "".
    """
    rows = np.flatnonzero(last_tries(room) | (room.quiz < 0))
    names = pd.Index(["", *room.quizzes], dtype="str")
    sitting, keys = pd.factorize(room.student[rows].astype(np.int64) * len(names) + room.quiz[rows] + 1)
    student, quiz = np.divmod(keys, len(names))
    return pd.DataFrame(
        {
            "student": room.students[student],
            "quiz": names[quiz],
            "points": total(sitting, room.points[rows]),
            "maximum": total(sitting, room.maximum[rows]),
        }
    )


def last_tries(room: Classroom) -> np.ndarray:
    """[answers]: true for each student's last try at a question in a quiz."""
    asked = pd.factorize(room.question.astype(np.int64) * (len(room.quizzes) + 1) + room.quiz + 1)[0]
    return ~pd.Index(asked * len(room.students) + room.student).duplicated(keep="last")


def total(groups: np.ndarray, points: np.ndarray, count: int = 0) -> np.ndarray:
    """Each group's sum of marks, free of binary noise: ten marks of 0.1 make 1."""
    return np.bincount(groups, points, count).round(9)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """top / bottom, and NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0)
