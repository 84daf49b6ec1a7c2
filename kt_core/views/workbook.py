"""The mastery workbook for a gradebook."""

from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.teaching import Standing
from kt_core.teaching.levels import DEVELOPING, LEVELS, NEEDS_HELP, SECURE
from kt_core.teaching.wording import out_of, percent
from kt_core.views.heatmap import by_name
from kt_core.views.report_text import basis
from kt_core.views.scale import INK, LEVEL_COLOURS
from kt_core.views.xlsx import HEADING, Book

MOST_STUDENTS = 1_048_575  # a sheet's rows, less the heading
MOST_INFERRED = 200_000  # cells; past this they would take minutes to write, and bury the ones with answers
_SHOWN_LEVELS = LEVELS[:3]
_SURE, _NOT_SURE, _INFERRED = range(3)
_DOUBTS = ("", " (not sure yet)", " (inferred)")


def mastery_workbook(standing: Standing, details: pd.DataFrame | None = None) -> bytes:
    """An xlsx file with the sheets Mastery, Levels, Marks and Answers, each students by concepts, and About.

    `details` holds further columns of text, such as section and id, indexed by student.
    """
    room = standing.room
    limits.require_within(len(room.students), MOST_STUDENTS, "students", "The workbook", "Filter by section")
    order = by_name(room.students)
    people = pd.DataFrame({"student": room.students}, room.students).iloc[order]
    if details is not None:
        people = people.join(details).fillna("")

    inferred = (room.tally() == 0) & standing.assessed
    with_inferred = bool(inferred.sum() <= MOST_INFERRED)
    cells = _cells(standing, inferred & with_inferred)
    rows = (order.argsort()[cells.student] + 1).tolist()
    columns = (cells.concept + people.shape[1]).tolist()
    kind = (cells.doubt * len(_SHOWN_LEVELS) + cells.level).tolist()
    words = [level + doubt for doubt in _DOUBTS for level in _SHOWN_LEVELS]
    sheets = {
        "Mastery": (cells.mastery.astype(float).round(7).tolist(), "0%"),
        "Levels": ([words[code] for code in kind], "@"),
        "Marks": (_marks(cells), "@"),
        "Answers": (cells.answers.tolist(), "0"),
    }
    book = Book()
    for title, (values, number_format) in sheets.items():
        sheet = _headed_sheet(book, title, people, standing)
        looks = _looks(book, number_format)
        write = sheet.write_string if number_format == "@" else sheet.write_number
        for row, column, value, look in zip(rows, columns, values, kind, strict=True):
            write(row, column, value, looks[look])
    about = book.sheet("About")
    about.set_column(0, 0, 120)
    about.write_column(0, 0, _about(standing, with_inferred))
    return book.content()


def _cells(standing: Standing, inferred: np.ndarray) -> pd.DataFrame:
    """student, concept, mastery, level, doubt, points, maximum, answers: a row for each cell to fill."""
    measured = standing.cells.assign(doubt=np.where(standing.cells.thin, _NOT_SURE, _SURE))
    measured = measured[["student", "concept", "doubt", "points", "maximum", "answers"]]
    student, concept = np.nonzero(inferred)
    others = pd.DataFrame({"student": student, "concept": concept, "doubt": _INFERRED})
    cells = pd.concat([measured, others.assign(points=0.0, maximum=0.0, answers=0)], ignore_index=True)
    cells["mastery"] = standing.mastery[cells.student, cells.concept]
    return cells.assign(level=standing.thresholds.codes(cells.mastery))


def _marks(cells: pd.DataFrame) -> list[str]:
    pairs = list(zip(cells.points.tolist(), cells.maximum.tolist(), strict=True))
    worded = {pair: out_of(*pair) for pair in set(pairs)}
    return [worded[pair] for pair in pairs]


def _headed_sheet(book: Book, title: str, people: pd.DataFrame, standing: Standing) -> Any:
    sheet = book.sheet(title)
    concepts = standing.room.concepts
    names = concepts.where(standing.assessed, concepts + " (not assessed)")
    book.write(sheet, 0, 0, [*people.columns.str.capitalize(), *names], **HEADING)
    for row, person in enumerate(people.itertuples(index=False), 1):
        book.write(sheet, row, 0, person)
    last_column = people.shape[1] + len(concepts) - 1
    sheet.set_column(0, people.shape[1] - 1, 26)
    sheet.set_column(people.shape[1], last_column, 24 if title == "Levels" else 14)
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(people), last_column)
    return sheet


def _looks(book: Book, number_format: str) -> list[Any]:
    """A format for each level when it is sure, then when it is not sure yet, then when it is inferred."""
    sure: list[dict[str, Any]] = [{"bg_color": LEVEL_COLOURS[level], "font_color": INK} for level in _SHOWN_LEVELS]
    not_sure = [look | {"italic": True} for look in sure]
    inferred = [{"italic": True, "font_color": "#6B777A"}] * len(sure)
    return [book.look(num_format=number_format, align="center", **look) for look in [*sure, *not_sure, *inferred]]


def _about(standing: Standing, with_inferred: bool) -> list[str]:
    developing = percent(standing.thresholds.developing)
    secure = percent(standing.thresholds.secure)
    return [
        f"{basis(standing.room)}.",
        "Mastery is the chance of getting a typical question on the concept right today. It is an estimate.",
        f"{NEEDS_HELP} is below {developing}, {DEVELOPING} from {developing}, and {SECURE} from {secure}.",
        "Marks and Answers count the student's own work on the concept. A question with two concepts counts in both.",
        "Coloured italics are not sure yet: check before acting.",
        "Grey italics are inferred from related concepts: the student has no answer on that one."
        if with_inferred
        else "A cell is blank where the student has no answer on the concept.",
        "A concept that nobody has answered is not assessed, and its column is blank.",
    ]
