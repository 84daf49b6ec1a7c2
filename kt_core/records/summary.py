"""Counts and tables that show a teacher what the open class and its course hold."""

from typing import NamedTuple

import pandas as pd

from kt_core.errors import counted
from kt_core.records import marks, roster
from kt_core.records import questions as course_questions
from kt_core.records.ledger import Ledger


class Counts(NamedTuple):
    """Of the answers that count, and of the students and questions that have some."""

    students: int
    questions: int
    answers: int
    credit: float

    @property
    def in_words(self) -> list[str]:
        return [counted(self.students, "student"), counted(self.questions, "question"), counted(self.answers, "answer")]


def counts(ledger: Ledger) -> Counts:
    answers = marks.counting(ledger)
    answers = answers[answers.student.isin(roster.in_class(ledger))]
    head = course_questions.heads(ledger)
    distinct = {head[own] for own in answers.question.unique()}
    return Counts(answers.student.nunique(), len(distinct), len(answers), float(marks.credit(answers).sum()))


def students(ledger: Ledger) -> pd.DataFrame:
    """The roster in alphabetical order, with each student's number of answers."""
    table = roster.table(ledger)
    answers = marks.counting(ledger).student.value_counts().reindex(table.index, fill_value=0)
    return table.assign(answers=answers).sort_values("student", key=lambda names: names.str.casefold())
