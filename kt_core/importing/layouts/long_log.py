"""A row for each answer, under any of the usual headings."""

import re
from dataclasses import replace

import numpy as np

from kt_core.classroom.names import question_number
from kt_core.errors import excerpt
from kt_core.importing import dates, headings, students
from kt_core.importing.cells import number
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Log of answers"

_MAYBE_A_TIME = r"(?!.*(?:birth|dob|due|export)).*(?:date|time|[ _](?:at|on)$).*"
_IF_BINARY = ("response", "label")  # the mark, if it is all 0 and 1
_MARK = (*headings.CREDIT, *headings.POINTS, *headings.PERCENT, *_IF_BINARY)


def fits(table: Table) -> bool:
    if table.find(*_MARK) is None or table.find(*headings.QUESTION, *headings.CONCEPT) is None:
        return False
    wide = sum(question_number(heading) is not None for heading in table.header) > 1
    return not wide and bool(_who(table).columns) and _mark_column(table) is not None


def read(table: Table) -> Marks:
    question = table.find(*headings.QUESTION, *headings.CONCEPT)
    column, maximum = _mark_column(table), table.find(*headings.MAXIMUM)
    assert question is not None and column is not None
    time, clock = _time_columns(table)
    marks = read_columns(table, _who(table), question, column, maximum, time, table.find(*headings.QUIZ), clock)
    if (concept := table.find(*headings.CONCEPT)) is None:
        return marks
    skills = table.texts(concept)
    return replace(marks, skills=skills, split_skills=concept_splitter(skills.values))


def read_columns(
    table: Table,
    who: students.Who,
    question: int,
    column: int,
    maximum: int | None,
    time: int | None,
    quiz: int | None,
    clock: int | None = None,
) -> Marks:
    for label in {0, who.columns[0]}:
        table.leave_out_extras(label, question, who.columns[0])
    table.leave_out(_is_units_row(table, column), "not an answer")
    points, most = table.marks([column], remarks=False)
    if maximum is not None:
        most = np.where(np.isnan(most), table.marks([maximum], remarks=False)[0], most)
    elif table.keys[column] in headings.PERCENT:
        most = np.where(np.isnan(most), 100, most)
    elif table.keys[column] in (*headings.CREDIT, *_IF_BINARY) or not (points[table.kept] > 1).any():
        most = np.where(np.isnan(most), 1, most)
    return Marks(
        who=who,
        question=table.texts(question),
        points=points,
        maximum=most,
        time=read_times(table, time, clock, strict=True),
        quiz=None if quiz is None else table.texts(quiz),
        one_quiz=False,
        typed_in=[column],
    )


def _who(table: Table) -> students.Who:
    """A bare "id" usually numbers the rows, so it is the student only where nothing else is."""
    who = students.by_headings(table)
    return who if who.columns or table.find(*headings.QUESTION) is None else replace(who, id=table.find("id"))


def _mark_column(table: Table) -> int | None:
    """Points with their maximum say more than right or wrong."""
    names = (*headings.POINTS, *_MARK) if table.find(*headings.MAXIMUM) is not None else _MARK
    column = table.find(*names)
    if column is not None and table.keys[column] in _IF_BINARY and not {*map(number, table.sample(column))} <= {0, 1}:
        return None
    return column


def _time_columns(table: Table) -> tuple[int | None, int | None]:
    """The time, and the time of day where that has a column of its own. Beside a date, "time" may be a duration."""
    time, clock = table.find(*headings.TIME), table.find(*headings.CLOCK)
    if time is None and (time := finish_column(table, (), table.matching(_MAYBE_A_TIME))) is not None:
        table.assume(f"The answers were dated by {excerpt(table.header[time])}.", "mapping")
    if clock is None or clock == time or not table.mostly(clock, lambda text: ":" in text):
        return time, None
    return (clock, None) if table.mostly(clock, dates.is_day) else (time, clock)


def _is_units_row(table: Table, column: int) -> np.ndarray:
    """A first row that explains the headings, with "(0-1)" or "[points]" where its mark would be."""
    rows = np.zeros(len(table), bool)
    rows[:1] = [bool(re.fullmatch(r"[(\[].*[)\]]", cell.as_py().strip())) for cell in table.cells(column)[:1]]
    return rows
