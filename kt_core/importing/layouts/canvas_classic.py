"""Canvas's Student Analysis for a classic quiz: each question's response, then its mark under its maximum."""

import math
from dataclasses import replace

import numpy as np

from kt_core.errors import counted, excerpt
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
    sat, responses = who(table, details), table.choices(list(asked))
    points = table.marks([column + 1 for column in asked])[0]
    maximum = np.array([[_maximum(table, column) for column in asked]])
    return Marks(
        who=sat,
        question=Texts.questions([without_html(match[2]) or f"Canvas question {match[1]}" for match in asked.values()]),
        points=np.where(_unmarked(table, responses, points, maximum), np.nan, points),
        maximum=maximum,
        time=read_times(table, finish_column(table, ["submitted"], details)),
        choice=responses,
        essays=True,
        vendor_id=Texts.across([match[1] for match in asked.values()]),
    )


def _unmarked(table: Table, responses: Texts, points: np.ndarray, maximum: np.ndarray) -> np.ndarray:
    """Canvas writes 0 for an essay that waits to be marked, but counts it in "n correct" with those that scored."""
    column = table.find("ncorrect")
    surplus = table.texts(len(table.header) - 3 if column is None else column).numbers() - (points > 0).sum(axis=1)
    zero, unmarked = (points == 0) & (maximum > 0), np.zeros(points.shape, bool)
    written = zero & ~responses.blank
    length = np.where(written, responses.numbers(len), 0).sum(axis=0) / np.maximum(written.sum(axis=0), 1)
    # A question that is worth nothing is counted as correct too, and then only its length shows an essay.
    exact = (maximum > 0).all() and len(table.matching(_QUESTION)) == points.shape[1]
    for place in np.argsort(-length, kind="stable").tolist():
        likely = length[place] > 25 or (exact and not (points[:, place] > 0).any())
        if likely and (surplus[written[:, place]] > 0).all():
            unmarked[:, place] = written[:, place]
            surplus -= zero[:, place]
    if count := int(unmarked.sum()):
        table.assume(f"Left out {counted(count, 'written answer')} that Canvas shows as 0 until marked by hand.")
    return unmarked


def who(table: Table, details: range) -> students.Who:
    """Both Canvas reports start with the name and the id, whatever the language."""
    found = students.by_headings(table, details, ids=("id", "sisid"))
    if not found.columns and table.keys[0] == "section":
        fault = "this is an anonymous survey, so no row says which student it is"
        raise table.refusal(fault, "Give the report of a quiz, or of a survey that is not anonymous")
    if not found.name and len(details) > 2 and found.id in (None, 1):
        found = replace(found, name=(0,), id=1)
    table.leave_out(students.names(table, found).where("Test Student".__eq__), "Canvas's test student")
    return found


def _maximum(table: Table, column: int) -> float:
    return number(table.header[column + 1]) if column + 1 in table.columns else math.nan
