"""Canvas's Student Analysis for a classic quiz: each question's response, then its mark under its maximum."""

import math
from dataclasses import replace

import numpy as np

from kt_core.errors import excerpt
from kt_core.importing import students
from kt_core.importing.cells import Texts, number, without_html
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Canvas student analysis"

_QUESTION = r"(\d+): ?(.*)"


def fits(table: Table) -> bool:
    asked = table.matching(_QUESTION)
    paired = len(table.header) > 5 and all(_maximum(table, column) >= 0 for column in asked)
    return bool(asked) and (
        table.has("ncorrect", "nincorrect") or (paired and all(len(m[1]) > 3 for m in asked.values()))
    )


def read(table: Table) -> Marks:
    # A block of text among the questions has no maximum.
    asked = {
        column: match
        for column, match in table.matching(_QUESTION).items()
        if any(table.header[column + 1 : column + 2])
    }
    for column in asked:
        if not _maximum(table, column) >= 0:
            fault = f"the column after {excerpt(table.header[column])} is not headed by that question's maximum"
            raise table.refusal(fault, "Give the file with its columns as Canvas wrote them")
    details = range(min(table.matching(_QUESTION)))
    return Marks(
        who=who(table, details),
        question=Texts.questions([without_html(match[2]) or f"Canvas question {match[1]}" for match in asked.values()]),
        points=table.marks([column + 1 for column in asked])[0],
        maximum=np.array([[_maximum(table, column) for column in asked]]),
        time=read_times(table, finish_column(table, ["submitted"], details)),
    )


def who(table: Table, details: range) -> students.Who:
    """Both Canvas reports start with the name and the id, whatever the language."""
    found = students.by_headings(table, details, ids=("id", "sisid"))
    if not found.name and len(details) > 2 and found.id in (None, 1):
        found = replace(found, name=(0,), id=1)
    table.leave_out(students.names(table, found).where("Test Student".__eq__), "Canvas's test student")
    return found


def _maximum(table: Table, column: int) -> float:
    return number(table.header[column + 1]) if column + 1 in table.columns else math.nan
