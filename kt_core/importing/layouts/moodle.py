"""Moodle's Grades report: a row an attempt, with each maximum in a heading such as "Q. 1 /2.00"."""

import re
from dataclasses import replace

import numpy as np

from kt_core.classroom.names import question_number
from kt_core.importing import dates, headings, students
from kt_core.importing.cells import NUMBER, Texts, number
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Moodle grades report"

_SCORED = rf"(.+?)( ?)/ ?({NUMBER})"
_GRADE = rf"\D+/ ?{NUMBER}"
_COMPLETED = headings.keys("completed, beendet, finalizado, terminé, completato, completo, voltooid")
_STATE = headings.keys("state, status, estado, état, stato")


def is_report(table: Table) -> bool:
    """Any of a quiz's reports, in any language: a grade with its maximum, beside when each attempt began and ended."""
    if not table.matching(_GRADE):
        return False
    details = _details(table)
    if table.find(*_STATE) is not None and (table.find(*_COMPLETED) is not None or table.matching(r"\w\. \S+ /.*")):
        return True
    return len(details) >= 6 and sum(table.mostly(column, _is_moment) for column in details[:20]) >= 2


def fits(table: Table) -> bool:
    return bool(_questions(table)) and is_report(table)


def read(table: Table) -> Marks:
    asked, details = _questions(table), _details(table)
    completed = finish_column(table, _COMPLETED, details)
    state = table.find(*_STATE)
    # The words for the states are translated, but only a finished attempt has an end and a grade.
    ended, grade = table.texts(state if completed is None else completed), table.texts(min(table.matching(_GRADE)))
    stateless = table.texts(state).where(_is_empty)
    table.leave_out(ended.where(_is_empty) & ~grade.blank & stateless, "an average")
    table.leave_out(
        ended.where(_is_dash) | grade.where(_is_dash) | (ended.where(_is_empty) & ~stateless),
        "the attempt was not finished",
    )
    points, _ = table.marks(list(asked))
    return Marks(
        who=_who(table, details),
        question=Texts.questions([_label(match[1]) for match in asked.values()]),
        points=np.where(table.block(list(asked)).where(_is_dash), 0, points),
        maximum=np.array([[number(match[3]) for match in asked.values()]]),
        time=read_times(table, completed),
    )


def _questions(table: Table) -> dict[int, re.Match[str]]:
    """A question is "Q. 2a /1.00", with the teacher's own number. The grade and its parts are "Part 1/2.00"."""
    scored = table.matching(_SCORED)
    dotted = {
        column: match for column, match in scored.items() if re.fullmatch(r"[^\W\d]{1,3}\. .+", match[1]) and match[2]
    }
    numbered = {column: match for column, match in scored.items() if re.fullmatch(r"\D{1,12}\d\S*", match[1])}
    return dotted or {column: match for column, match in numbered.items() if match[2] or match[1][0] == "Q"}


def _label(heading: str) -> str:
    """In a language whose word for a question is not known, the number must still be known to be one."""
    numbered = re.fullmatch(r"\D{1,12}?(\d\S*)", heading)
    return f"Q. {numbered[1]}" if numbered and not question_number(heading) else heading


def _details(table: Table) -> list[int]:
    scored = table.matching(rf".*/ ?{NUMBER}")
    return [column for column in table.columns if column not in scored and table.header[column]]


def _who(table: Table, details: list[int]) -> students.Who:
    who = students.with_email(table, students.by_headings(table, details), details)
    unknown = set(details[:2]) - {who.id, who.email, table.find(*_STATE)}
    if len(who.name) < 2 and len(unknown) == 2:
        table.assume("The first two columns were taken for the last name and the first name.", "mapping")
        return replace(who, name=(details[1], details[0]))
    return who


def _is_empty(text: str) -> bool:
    return text.lower() in ("", "na", "nan")  # as R and pandas save an empty cell


def _is_dash(text: str) -> bool:
    return text in ("-", "–", "—")


def _is_moment(text: str) -> bool:
    return dates.is_day(text) or (":" in text and "20" in text and len(text) > 14)
