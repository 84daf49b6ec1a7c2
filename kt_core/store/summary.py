"""Counts and tables that show a teacher what a class holds."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.store import concepts, marks, roster, tags
from kt_core.store.ledger import Ledger


class Counts(NamedTuple):
    """Of the answers that count, and of the students and questions that have some."""

    students: int
    questions: int
    answers: int
    credit: float


def counts(ledger: Ledger) -> Counts:
    answers = marks.counting(ledger)
    in_use = set(answers.question.unique())
    questions = {row.source.key for row in ledger.questions if row.id in in_use}
    return Counts(answers.student.nunique(), len(questions), len(answers), float(answers.correct.sum()))


def students(ledger: Ledger) -> pd.DataFrame:
    """The roster in alphabetical order, with each student's number of answers."""
    table = roster.table(ledger)
    answers = marks.counting(ledger).student.value_counts().reindex(table.index, fill_value=0)
    return table.assign(answers=answers).sort_values("student", key=lambda names: names.str.casefold())


def questions(ledger: Ledger) -> pd.DataFrame:
    """quiz, question, concepts, maximum, answers, left_out and id, which is 0 for one that is only tagged."""
    tagged = {key: "; ".join(own) for key, own in tags.by_question(ledger).items()}
    seen = marks.standing(ledger).groupby("question").maximum.agg(["last", "size"])
    maxima, sizes = seen["last"].to_dict(), seen["size"].to_dict()
    asked = [(row.source, row.left_out, row.id) for row in ledger.questions if row.id in sizes]
    rows = [
        (own.quiz, own.label, tagged.get(own.key, ""), maxima.get(number, np.nan), sizes.get(number, 0), out, number)
        for own, out, number in (*asked, *((own, False, 0) for own in tags.waiting(ledger)))
    ]
    return pd.DataFrame(rows, columns=["quiz", "question", "concepts", "maximum", "answers", "left_out", "id"])


def concept_table(ledger: Ledger, room: Classroom | None) -> pd.DataFrame:
    """concept, questions, answers and mean_credit, for the concepts that can be renamed."""
    table = pd.DataFrame(index=pd.Index(concepts.names(ledger), dtype="str", name="concept"))
    tagged = pd.Series([name for own in tags.by_question(ledger).values() for name in own], dtype="str")
    table["questions"] = tagged.value_counts().reindex(table.index, fill_value=0)
    table["answers"], table["mean_credit"] = 0, np.nan
    if room is not None:
        answer, concept = room.tagged
        credit = pd.Series(room.credit[answer]).groupby(concept).agg(["size", "mean"])
        credit.index = room.concepts[credit.index]
        table["answers"] = credit["size"].reindex(table.index, fill_value=0)
        table["mean_credit"] = credit["mean"].reindex(table.index)
    return table.reset_index()
