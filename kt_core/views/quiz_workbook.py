"""One quiz as a workbook, and the blank sheet on which to enter its marks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.records.mark_sheet import MarkSheet
from kt_core.teaching import quiz
from kt_core.teaching.wording import rounded_marks
from kt_core.views.mark_grid import MARK_COLOURS, kind_of_mark
from kt_core.views.scale import INK, MUTED
from kt_core.views.xlsx import HEADING, PERCENT, Book

MOST_CELLS = 1_000_000
_FIRST_ROW = 4  # under the title, the labels, the maxima and the concepts
_CENTRED = {"align": "center"}
_LEFT_OUT = {"font_color": MUTED, "font_strikeout": True}


def quiz_workbook(sheet: MarkSheet, flags: Sequence[str] = (), classes: Mapping[str, MarkSheet] | None = None) -> bytes:
    """The sheets Marks, Concepts, Questions and, where `classes` has several sheets of this paper, Classes."""
    _require_room(sheet)
    book = Book()
    _marks(book, sheet)
    _concepts(book, sheet)
    book.table("Questions", _questions(sheet, flags), shares=["Scored"], first_width=12).set_column(1, 2, 40)
    if classes and len(classes) > 1:
        table = quiz.by_class(classes)
        table["mean"] = rounded_marks(table["mean"])
        table.columns = pd.Index(["Class", "Students", "Mean mark", "Median mark", "Scored"])
        book.table("Classes", table, shares=["Scored"], first_width=20)
    return book.content()


def blank_mark_sheet(sheet: MarkSheet, roster: pd.DataFrame) -> bytes:
    """To fill in and upload. `roster` has each student's id and email, which tell namesakes apart."""
    from xlsxwriter.utility import xl_rowcol_to_cell

    _require_room(sheet)
    book = Book()
    people = {"Student": sheet.names, "ID": roster.id.tolist(), "Email": roster.email.tolist()}
    people = {heading: texts for heading, texts in people.items() if any(texts)}
    page = _headed(book, sheet, people, [asked.label for asked in sheet.questions])
    last_row = _FIRST_ROW + len(sheet.names) - 1
    # A title loses its date and class when it is read back, and a file can be renamed. A column keeps the name whole.
    end = len(people) + len(sheet.questions)
    book.write(page, 1, end, ["Quiz"], **HEADING, font_color=MUTED)
    for row in range(_FIRST_ROW, last_row + 1):
        book.write(page, row, end, [sheet.title], font_color=MUTED, font_size=8)
    for column, maximum in enumerate(sheet.maxima.tolist(), len(people)):
        for row in range(_FIRST_ROW, last_row + 1):
            page.write_blank(row, column, None, book.look(border=1, border_color=MUTED, **_CENTRED))
        cell = xl_rowcol_to_cell(_FIRST_ROW, column)
        rule = f'=OR({cell}="a",AND(ISNUMBER({cell}),{cell}>=0,{cell}<={maximum!r}))'
        message = f"Type a mark from 0 to {maximum:g}, or a for absent."
        check = {"validate": "custom", "value": rule, "error_message": message}
        page.data_validation(_FIRST_ROW, column, max(last_row, _FIRST_ROW), column, check)
    return book.content()


def _require_room(sheet: MarkSheet) -> None:
    cells = len(sheet.names) * len(sheet.questions)
    limits.require_within(cells, MOST_CELLS, "cells", "The workbook", "Export the class under Manage instead")


def _headed(book: Book, sheet: MarkSheet, people: Mapping[str, Sequence[str]], labels: Sequence[str]) -> Any:
    page = book.sheet("Marks")
    first = len(people)
    book.write(page, 0, 0, [sheet.title], bold=True, font_size=14)
    book.write(page, 1, 0, people, **HEADING)
    book.write(page, 1, first, labels, **HEADING, **_CENTRED)
    book.write(page, 2, 0, ["Out of"], italic=True)
    book.write(page, 2, first, sheet.maxima.tolist(), italic=True, **_CENTRED)
    if any(sheet.concepts):
        book.write(page, 3, 0, ["Topic"], italic=True, valign="top")
        book.write(page, 3, first, map("; ".join, sheet.concepts), font_size=8, text_wrap=True, valign="top")
    for row, person in enumerate(zip(*people.values(), strict=True), _FIRST_ROW):
        book.write(page, row, 0, person)
    page.set_column(0, first - 1, 24)
    page.set_column(first, first + len(labels) + 3, 9)
    page.freeze_panes(_FIRST_ROW, 1)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(1, 2)
    return page


def _marks(book: Book, sheet: MarkSheet) -> None:
    headings = [
        f"{name}{'' if counts else ' (left out)'}"
        for name, counts in zip(quiz.headings(sheet), sheet.counts, strict=True)
    ]
    page = _headed(book, sheet, {"Student": sheet.names}, headings)
    looks = {kind: book.look(bg_color=fill, font_color=INK, **_CENTRED) for kind, fill in MARK_COLOURS.items()}
    left_out = book.look(**_LEFT_OUT, **_CENTRED)
    for cell in sheet.cells.itertuples():
        look = looks[kind_of_mark(cell.points, cell.maximum)] if sheet.counts[cell.column] else left_out
        page.write_number(_FIRST_ROW + cell.row, 1 + cell.column, cell.points, look)
    for cell in sheet.absent.itertuples():
        page.write_string(_FIRST_ROW + cell.row, 1 + cell.column, "a", book.look(font_color=MUTED, **_CENTRED))

    end = 1 + len(sheet.questions)
    book.write(page, 1, end, ["Total", "Out of", "%", *["Grade"] * bool(sheet.boundaries)], **HEADING, **_CENTRED)
    book.write(page, 2, end, [quiz.paper_maximum(sheet)], italic=True, **_CENTRED)
    sat = quiz.totals(sheet).query("maximum > 0")
    for total in sat.itertuples():
        row = _FIRST_ROW + total.Index
        book.write(page, row, end, [total.points, total.maximum], bold=True, **_CENTRED)
        book.write(page, row, end + 2, [total.share], **PERCENT, **_CENTRED)
        book.write(page, row, end + 3, [total.grade], **_CENTRED)

    row = _FIRST_ROW + len(sheet.names)
    questions = quiz.by_question(sheet)
    share = sat.points.sum() / sat.maximum.sum() if len(sat) else np.nan
    book.write(page, row, 0, ["Class mean"], bold=True, top=1)
    book.write(page, row, 1, [*questions["mean"], sat.points.mean()], bold=True, top=1, num_format="0.00", **_CENTRED)
    book.write(page, row + 1, 0, ["Facility"])
    book.write(page, row + 1, 1, [*questions.facility, None, None, share], **PERCENT, **_CENTRED)


def _concepts(book: Book, sheet: MarkSheet) -> None:
    """Each student's marks on each concept, under the class's."""
    concepts = quiz.by_concept(sheet)
    if concepts.empty:
        return
    page = book.sheet("Concepts")
    out_of = [float(sheet.maxima[list(columns)].sum()) for columns in concepts.questions]
    book.write(page, 0, 0, ["Student", *concepts.concept], **HEADING)
    book.write(page, 1, 0, ["Maximum", *out_of], italic=True)
    book.write(page, 2, 0, ["Marks lost by the class", *concepts.lost], italic=True)
    book.write(page, 3, 0, ["Scored by the class", *concepts.share], italic=True, bottom=1, **PERCENT)
    for row, name in enumerate(sheet.names, _FIRST_ROW):
        book.write(page, row, 0, [name])
    column_of = {concept: column for column, concept in enumerate(concepts.concept, 1)}
    for cell in quiz.by_student_and_concept(sheet).itertuples():
        page.write_number(_FIRST_ROW + cell.row, column_of[cell.concept], cell.points)
    page.set_column(0, 0, 24)
    page.set_column(1, len(concepts), 14)
    page.set_row(0, 48)
    page.freeze_panes(_FIRST_ROW, 1)


def _questions(sheet: MarkSheet, flags: Sequence[str]) -> pd.DataFrame:
    table = quiz.by_question(sheet)
    return pd.DataFrame(
        {
            "Question": table.heading,
            "Wording": list(map(quiz.wording, sheet.questions, table.heading)),
            "Concepts": list(map("; ".join, sheet.concepts)),
            "Maximum": table.maximum,
            "Students": table.students,
            "Mean mark": rounded_marks(table["mean"]),
            "Scored": table.facility,
            "Flag": np.where(sheet.counts, flags or "", "Left out"),
        }
    )
