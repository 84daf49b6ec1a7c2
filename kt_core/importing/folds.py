"""A file that puts each student in a fold, for a comparison of models."""

import pandas as pd

from kt_core.importing import headings
from kt_core.importing.table import Table, open_table
from kt_core.importing.upload import ReadOptions, Source

_STUDENT = headings.keys("student, uid, user id, student id, name")


def read_folds(source: Source, options: ReadOptions | None = None) -> pd.DataFrame:
    """student and fold, as text. pyKT's own files, with uid and fold, are read as they are."""
    fault = "Trellis cannot tell which student is in which fold"
    table = open_table(source, options, [_is_fold_list], fault, 'Name two columns "student" and "fold"')
    students = table.texts(table.find(*_STUDENT))
    folds = table.texts(table.find("fold"))
    frame = pd.DataFrame({"student": students.tolist(), "fold": folds.tolist()}, table.rows)
    return table.finished(frame[~students.blank & ~folds.blank], "no student has a fold")


def _is_fold_list(table: Table) -> bool:
    return table.has("fold") and table.find(*_STUDENT) is not None
