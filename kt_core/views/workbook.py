"""The mastery workbook for a gradebook. Every name is stored as text, so none can run as a formula."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.teaching import Standing
from kt_core.teaching.levels import DEVELOPING, LEVELS, NEEDS_HELP, SECURE
from kt_core.views.heatmap import by_name
from kt_core.views.report_text import basis
from kt_core.views.scale import INK, LEVEL_COLOURS, percent

MOST_STUDENTS = 1_048_575  # a sheet's rows, less the heading
MOST_INFERRED = 200_000  # cells; past this they would take minutes to write, and bury the ones with answers


def mastery_workbook(standing: Standing, details: pd.DataFrame | None = None) -> bytes:
    """An xlsx file with the sheets Mastery, Levels and Answers, each students by concepts, and About.

    `details` holds further columns of text, such as section and id, indexed by student.
    """
    import xlsxwriter

    room, buffer, order = standing.room, io.BytesIO(), by_name(standing.room.students)
    limits.require_within(len(room.students), MOST_STUDENTS, "students", "The workbook", "Filter by section")
    people = pd.DataFrame({"student": room.students}, room.students).iloc[order]
    people = people if details is None else people.join(details).fillna("")
    answers, level = room.tally(), standing.thresholds.codes(standing.mastery)
    inferred = (answers == 0) & standing.assessed
    with_inferred = inferred.sum() <= MOST_INFERRED
    at = np.nonzero((answers > 0) | (inferred & with_inferred))
    row_of = order.argsort() + 1
    words = np.array([*LEVELS[:3], *(f"{name} (inferred)" for name in LEVELS[:3])], object)
    kind = level[at] + 3 * inferred[at]
    sheets = {
        "Mastery": (standing.mastery[at].astype(float).round(7), "0%"),
        "Levels": (words[kind], "@"),
        "Answers": (answers[at], "0"),
    }
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:  # no temporary file holds the marks
        for title, (values, number_format) in sheets.items():
            sheet, looks = _headed_sheet(book, title, people, standing), _looks(book, number_format)
            write, rows, columns = sheet.write_string if title == "Levels" else sheet.write_number, *at
            cells = row_of[rows].tolist(), (columns + people.shape[1]).tolist(), values.tolist(), kind.tolist()
            for row, column, value, look in zip(*cells, strict=True):
                write(row, column, value, looks[look])
        about = book.add_worksheet("About")
        about.set_column(0, 0, 120)
        about.write_column(0, 0, _about(standing, bool(with_inferred)))
    return buffer.getvalue()


def _headed_sheet(book: Any, title: str, people: pd.DataFrame, standing: Standing) -> Any:
    # The quote prefix keeps a name as text even after someone edits its cell.
    text = book.add_format({"quote_prefix": True})
    heading = book.add_format({"quote_prefix": True, "bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    sheet, concepts = book.add_worksheet(title), standing.room.concepts
    names = concepts.where(standing.assessed, concepts + " (not assessed)")
    for column, name in enumerate([*people.columns.str.capitalize(), *names]):
        _write_text(sheet, 0, column, name, heading)
    for row, person in enumerate(people.itertuples(index=False), 1):
        for column, name in enumerate(person):
            _write_text(sheet, row, column, name, text)
    sheet.set_column(0, people.shape[1] - 1, 26)
    sheet.set_column(people.shape[1], people.shape[1] + len(concepts) - 1, 21 if title == "Levels" else 14)
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(people), people.shape[1] + len(concepts) - 1)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would copy this into the file as raw XML, unless it comes in pieces
        sheet.write_rich_string(row, column, "<", "r", text[2:], look)
    else:
        sheet.write_string(row, column, text, look)


def _looks(book: Any, number_format: str) -> Sequence[Any]:
    """A format for each level when measured, and then for each when inferred."""
    common = {"num_format": number_format, "align": "center"}
    measured = [common | {"bg_color": LEVEL_COLOURS[level], "font_color": INK} for level in LEVELS[:3]]
    return [book.add_format(look) for look in measured + [common | {"italic": True, "font_color": "#6B777A"}] * 3]


def _about(standing: Standing, with_inferred: bool) -> list[str]:
    developing, secure = percent(standing.thresholds.developing), percent(standing.thresholds.secure)
    return [
        f"{basis(standing.room)}.",
        "Mastery is the chance of getting a question on the concept right now. It is an estimate, not a mark.",
        f"{NEEDS_HELP} is below {developing}, {DEVELOPING} from {developing}, and {SECURE} from {secure}.",
        "Answers counts the student's own answers on the concept. With fewer than three, check before acting.",
        "Grey italics are inferred from related concepts: the student has no answer on that one."
        if with_inferred
        else "A cell is blank where the student has no answer on the concept.",
        "A concept that nobody has answered is not assessed, and its column is blank.",
    ]
