"""A division of the students that is fixed beforehand, so that a published split can be rerun."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.classroom.frames import Checker
from kt_core.errors import DataError, counted, excerpt

Folds: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame
TEST_FOLD = "-1"  # pyKT's mark for the students on whom every round is tested


def fixed_rounds(room: Classroom, folds: Folds) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The codes of the students to train on and to test on, for each fold in turn.

    A round leaves its fold out of training, and tests on it or, where there are any, on the students of fold -1.
    """
    fold = _fold_of_each_student(room, folds)
    kept_for_testing = fold == TEST_FOLD
    names = sorted(set(fold[~kept_for_testing]), key=lambda name: (len(name), name))
    if len(names) + kept_for_testing.any() < 2:
        raise DataError("The students are all in one fold. Give at least two.")
    for name in names:
        left_out = (fold == name) & (len(names) > 1)
        held_out = kept_for_testing if kept_for_testing.any() else left_out
        yield np.flatnonzero(~left_out & ~kept_for_testing), np.flatnonzero(held_out)


def _fold_of_each_student(room: Classroom, folds: Folds) -> np.ndarray:
    if not isinstance(folds, pd.DataFrame):
        folds = pd.Series(folds).rename_axis("student").reset_index(name="fold")
    check = Checker(folds, "folds", (("student", "uid"), "fold"))
    student = check.names("student" if "student" in check.frame else "uid")
    table = pd.DataFrame({"student": student, "fold": check.names("fold")}).dropna().drop_duplicates().astype(str)
    if len(twice := table.student[table.student.duplicated()]):
        raise DataError(f"folds: {excerpt(twice.iloc[0])} is in two folds. Give each student one.")
    fold = table.set_index("student").fold.reindex(room.students)
    if len(missing := fold.index[fold.isna()]):
        raise DataError(
            f"folds: there is no fold for {counted(len(missing), 'student')}, such as {excerpt(missing[0])}. "
            "Give each student one."
        )
    return fold.to_numpy(object)
