"""WeBWorK's scoring file for a set: each problem's STATUS is a share from 0 to 1, and its PROB VALUE is its weight."""

import numpy as np

from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, number
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table

TITLE = "WeBWorK scores"


def fits(table: Table) -> bool:
    return table.has("studentid", "status") and bool(_above(table, "probnumber"))


def read(table: Table) -> Marks:
    asked = [column for column in table.columns if table.keys[column] == "status"]
    places, values, sets = (_above(table, label) for label in ("probnumber", "probvalue", "setname"))
    worth = np.nan_to_num([[number(values[column]) if values else 1 for column in asked]], nan=1)
    points = table.marks(asked)[0] * worth
    if all(table.keys[column + 1 : column + 3] == ["corr", "incorr"] for column in asked):
        tries = sum(table.block([column + step for column in asked]).numbers() for step in (1, 2))
        points = np.where((tries == 0) & (points == 0), np.nan, points)
    return Marks(
        who=students.by_headings(table, ids=("studentid", "loginid")),
        question=Texts.questions([places[column] for column in asked]),
        points=points,
        maximum=worth,
        quiz=Texts.across([sets[asked[0]]]) if sets else None,
    )


def _above(table: Table, label: str) -> list[str]:
    row = next((row for row in table.above if label in map(headings.key, row[:1] + row[-1:])), [])
    return row and row + [""] * len(table.header)
