"""A row for each answer, under any of the usual headings."""

import re

import numpy as np
import pandas as pd

from kt_core.errors import excerpt
from kt_core.importing import dates, headings, students
from kt_core.importing.cells import Texts, number
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.marks import Marks
from kt_core.importing.roles import Role
from kt_core.importing.sheets import keys, labels
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

_MAYBE_A_TIME = r"(?!.*(?:birth|dob|due|export)).*(?:date|time|[ _](?:at|on)$).*"
_IF_BINARY = ("response", "label", "resp")  # the mark, if it is all 0 and 1
_MARK = (*headings.CREDIT, *headings.POINTS, *headings.PERCENT, *_IF_BINARY)
_ORDER = headings.keys("order id, log id, sequence number, seq, order")


def fits(table: Table) -> bool:
    if table.find(*_MARK, *headings.CHOICE) is None or table.find(*headings.QUESTION, *headings.CONCEPT) is None:
        return False
    wide = sum(bool(labels.heading(heading).numbered) for heading in table.header) > 1
    who = _who(table).columns
    chosen = table.find(*headings.CHOICE) is not None and table.find(*headings.QUESTION) is not None
    answered = chosen or _mark_column(table) is not None
    return bool(who) and not wide and answered and not _is_on_its_side(table, who[0])


def _is_on_its_side(table: Table, student: int) -> bool:
    """A gradebook on its side may have a column of topics and a student called Mark. No row there names one twice."""
    names = table.sample(student)
    if table.find(*headings.QUESTION) is not None or len(set(names)) < len(names) or len(table) > 150:
        return False
    return sum(table.mostly(column, lambda text: number(text) >= 0) for column in table.columns) > 4


class Log:
    TITLE = "Log of answers"

    def __init__(self, table: Table) -> None:
        """Gives each column of the table its role, unless the teacher has given that role to another."""
        roles = table.column_roles
        time, self.clock = _time_columns(table)
        students.give_roles(table, _who(table))
        found = {
            Role.MARK: _mark_column(table),
            Role.QUESTION: table.find(*headings.QUESTION),
            Role.MAXIMUM: table.find(*headings.MAXIMUM),
            Role.DATE: time,
            Role.QUIZ: table.find(*headings.QUIZ),
            Role.CONCEPT: table.find(*headings.CONCEPT),
            Role.CHOICE: table.find(*headings.CHOICE),
            Role.KEY: table.find(*headings.KEY),
        }
        for role, column in found.items():
            if column is not None and not roles.having(role) and not roles[column]:
                roles.set(column, role)

    def read(self, table: Table) -> Marks:
        roles, who = table.column_roles, students.by_roles(table)
        column, concept, time = (roles.first(role) for role in (Role.MARK, Role.CONCEPT, Role.DATE))
        column = roles.first(Role.CHOICE) if column is None else column
        asked = roles.having(Role.QUESTION) or roles.having(Role.CONCEPT)[:1]
        if column is None or not asked or not who.columns or len(roles.having(Role.MARK)) > 1:
            fault = "a row for each answer needs columns for the student and the question, and one for the mark"
            raise table.refusal(fault, "Choose them on the upload page or with --column")
        for label in {0, who.columns[0]}:
            table.leave_out_extras(label, asked[0], who.columns[0])
        table.leave_out(_is_units_row(table, column), "not an answer")
        question = table.texts(asked[0])
        for other in asked[1:]:
            question = question.joined(table.texts(other), lambda *parts: " / ".join(filter(None, parts)))
        quiz, choice, key, skills = (
            None if (own := roles.first(role)) is None else table.texts(own)
            for role in (Role.QUIZ, Role.CHOICE, Role.KEY, Role.CONCEPT)
        )
        if choice is not None and not roles.having(Role.MARK):
            choice = keys.chosen(choice)
            key = _key(table, question, choice, key or table.texts(None))
            points, maximum = keys.marked(choice, key)[:, None], np.ones((1, 1))
        else:
            points, maximum = _points(table, column)
        marks = Marks(
            who=who,
            question=question,
            points=points,
            maximum=maximum,
            time=read_times(table, time, self.clock if roles.found.get(time or 0) == Role.DATE else None, strict=True),
            quiz=quiz,
            one_quiz=False,
            choice=choice,
            key=key,
            skills=skills,
            split_skills=concept_splitter(skills.values if skills else ()),
            typed_in=[column],
        )
        if skills is not None and concept not in asked:
            table.leave_out(_for_another_skill(table, marks, skills), "the same answer again, for another skill")
        return marks


def _key(table: Table, question: Texts, choice: Texts, stated: Texts) -> Texts:
    """Each row's right option, in a log with choices and no marks."""
    answered = table.kept & ~choice.blank
    asked = question.at(answered).used()
    given = dict(zip(asked, keys.given_keys(table, asked), strict=True)) if table.options.key else {}
    key = question.joined(stated, lambda name, own: given.get(name) or own)
    if unkeyed := question.at(answered & key.blank).used()[:200]:
        raise keys.key_needed(table, unkeyed, [choice.at(answered & question.where(name.__eq__)) for name in unkeyed])
    return key


def _points(table: Table, column: int) -> tuple[np.ndarray, np.ndarray]:
    points, most = table.marks([column], remarks=False)
    if table.has("contenttypeid"):  # Riiid's
        table.leave_out(points[:, 0] == -1, "a lecture, not a question")
    if (maximum := table.column_roles.first(Role.MAXIMUM)) is not None:
        return points, np.where(np.isnan(most), table.marks([maximum], remarks=False)[0], most)
    above_one = (points[table.kept] > 1).any()
    if table.keys[column] in headings.PERCENT and (above_one or not table.grid.sheet):  # a workbook holds 60% as 0.6
        return points, np.where(np.isnan(most), 100, most)
    if table.keys[column] in (*headings.CREDIT, *_IF_BINARY) or not above_one:
        return points, np.where(np.isnan(most), 1, most)
    return points, most


def _for_another_skill(table: Table, marks: Marks, skills: Texts) -> np.ndarray:
    """Rows that differ only in their skill are one answer. With no times, they must also follow each other."""
    question, skill = marks.question.codes, skills.codes
    some_skill = np.zeros(len(marks.question.values), skill.dtype)
    some_skill[question] = skill
    several = np.zeros(len(some_skill), bool)
    several[question[some_skill[question] != skill]] = True
    again = np.zeros(len(table), bool)
    if len(rows := np.flatnonzero(several[question])):
        parts = [table.texts(column).codes[rows] for column in marks.who.columns]
        parts += [question[rows], np.nan_to_num(marks.points[rows, 0], nan=-1)]
        parts += [] if marks.quiz is None else [marks.quiz.codes[rows]]
        if marks.time is None:
            parts = [np.cumsum(np.r_[True, (np.diff(rows) > 1) | (np.diff(parts, axis=1) != 0).any(axis=0)])]
        else:
            parts.append(marks.time[rows].view(np.int64))
        again[rows] = pd.Series(skill[rows]).groupby(parts, sort=False).transform("first").to_numpy() != skill[rows]
    return again


def _who(table: Table) -> students.Who:
    """A bare "id" usually numbers the rows, so it is the student only where nothing else is."""
    who = students.by_headings(table)
    return who if who.columns or table.find(*headings.QUESTION) is None else students.Who(id=table.find("id"))


def _mark_column(table: Table) -> int | None:
    """Points with their maximum say more than right or wrong."""
    names = (*headings.POINTS, *_MARK) if table.find(*headings.MAXIMUM) is not None else _MARK
    column = table.find(*names)
    if column is not None and table.keys[column] in _IF_BINARY:
        return column if all(number(text) in (0, 1) or text == "NA" for text in table.sample(column)) else None
    return column


def _time_columns(table: Table) -> tuple[int | None, int | None]:
    """The time, and the time of day where that has a column of its own. Beside a date, "time" may be a duration."""
    time, clock = table.find(*headings.TIME), table.find(*headings.CLOCK)
    if time is None and (time := finish_column(table, (), table.matching(_MAYBE_A_TIME))) is not None:
        table.assume(f"The answers were dated by {excerpt(table.header[time])}.", "columns")
    if time is None:
        order = table.find(*_ORDER)
        return order if order is not None and table.mostly(order, str.isdecimal) else None, None
    if clock is None or clock == time or not table.mostly(clock, lambda text: ":" in text):
        return time, None
    return (clock, None) if table.mostly(clock, dates.is_day) else (time, clock)


def _is_units_row(table: Table, column: int) -> np.ndarray:
    """A first row that explains the headings, with "(0-1)" or "[points]" where its mark would be."""
    rows = np.zeros(len(table), bool)
    rows[:1] = [bool(re.fullmatch(r"[(\[].*[)\]]", cell.as_py().strip())) for cell in table.cells(column)[:1]]
    return rows
