"""A mark sheet, or a window on a large one, as assets/components/marks.js draws it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kt_core.records.mark_sheet import MarkSheet
from kt_core.records.typed_marks import ABSENT
from kt_core.teaching import quiz
from kt_core.teaching.levels import DEVELOPING, NEEDS_HELP, SECURE
from kt_core.teaching.wording import figure
from kt_core.views.charts import shorten
from kt_core.views.scale import LEVEL_COLOURS

MOST_ROWS = 100
MOST_COLUMNS = 100
MARK_COLOURS = {"none": LEVEL_COLOURS[NEEDS_HELP], "part": LEVEL_COLOURS[DEVELOPING], "full": LEVEL_COLOURS[SECURE]}


def kind_of_mark(points: float, maximum: float) -> str:
    """A key of MARK_COLOURS."""
    return "none" if points <= 0 else "full" if points >= maximum else "part"


def mark_grid(
    sheet: MarkSheet, rows: range, columns: range, flags: Sequence[str], in_files: Mapping[tuple[int, int], float]
) -> dict[str, Any]:
    """`flags` has each question's flag, and `in_files` the marks that typing overrules, by student and question.

    The grid adds up what it shows, so each row and column also carries the sums of what lies `outside` the window.
    """
    cells = sheet.cells
    in_rows = cells.row.between(rows.start, rows.stop - 1).to_numpy()
    in_columns = cells.column.between(columns.start, columns.stop - 1).to_numpy()
    beside = cells[in_rows & ~in_columns]
    outside_row = _sums(beside[sheet.counts[beside.column]], "row", rows)
    outside_column = _sums(cells[in_columns & ~in_rows], "column", columns)
    other_students = quiz.totals(sheet).drop(rows).query("maximum > 0")
    headings = quiz.headings(sheet)
    titles = quiz.titles(sheet)
    return {
        "rows": [{"name": sheet.names[row], "outside": sums} for row, sums in zip(rows, outside_row, strict=True)],
        "columns": [
            {
                "heading": headings[column],
                "title": shorten(titles[column], 140),
                "concepts": shorten(", ".join(sheet.concepts[column]), 100),
                "maximum": float(sheet.maxima[column]),
                "counts": bool(sheet.counts[column]),
                "flag": flags[column],
                "outside": sums,
            }
            for column, sums in zip(columns, outside_column, strict=True)
        ],
        "outside": [float(other_students.points.sum()), float(other_students.maximum.sum()), len(other_students)],
        "questions": int(sheet.counts.sum()),
        "outOf": quiz.paper_maximum(sheet),
        "boundaries": [(boundary.grade, boundary.points) for boundary in sheet.boundaries],
        "colours": MARK_COLOURS,
        **_cells(sheet, cells[in_rows & in_columns], rows, columns, in_files),
    }


def _sums(cells: pd.DataFrame, by: str, wanted: range) -> list[list[float]]:
    """[points, maximum, number of marks]."""
    place = cells[by].to_numpy() - wanted.start
    return np.transpose([np.bincount(place, own, len(wanted)) for own in (cells.points, cells.maximum, None)]).tolist()


def _cells(
    sheet: MarkSheet, shown: pd.DataFrame, rows: range, columns: range, in_files: Mapping[tuple[int, int], float]
) -> dict[str, Any]:
    """`values`, and by "row,column" the few cells with a maximum of their own, a choice or a correction."""
    values = np.full((len(rows), len(columns)), None, object)
    absent = sheet.absent[sheet.absent.row.isin(rows) & sheet.absent.column.isin(columns)]
    values[absent.row - rows.start, absent.column - columns.start] = ABSENT
    values[shown.row - rows.start, shown.column - columns.start] = shown.points.tolist()

    def by_place(cells: pd.DataFrame, name: str) -> dict[str, Any]:
        places = zip(cells.row - rows.start, cells.column - columns.start, cells[name].tolist(), strict=True)
        return {f"{row},{column}": value for row, column, value in places}

    row_of = {student: place for place, student in enumerate(sheet.students[rows.start : rows.stop].tolist())}
    column_of = {asked.id: place for place, asked in enumerate(sheet.questions[columns.start : columns.stop])}
    return {
        "values": values.tolist(),
        "maxima": by_place(shown[shown.maximum != sheet.maxima[shown.column]], "maximum"),
        "choices": {
            place: shorten(text, 60) for place, text in by_place(shown[shown.choice.notna()], "choice").items()
        },
        "inFiles": {
            f"{row_of[student]},{column_of[question]}": figure(points)
            for (student, question), points in in_files.items()
            if student in row_of and question in column_of
        },
    }
