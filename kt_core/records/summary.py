"""Counts and tables that show a teacher what the open class and its course hold."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.records import concepts, marks, papers, roster, tags
from kt_core.records import questions as course_questions
from kt_core.records.ledger import Ledger


class Counts(NamedTuple):
    """Of the answers that count, and of the students and questions that have some."""

    students: int
    questions: int
    answers: int
    credit: float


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


def questions(ledger: Ledger) -> pd.DataFrame:
    """quiz, question, concepts, maximum, answers (of every class), left_out and id, paper by paper."""
    tagged = tags.by_question(ledger)
    head = course_questions.heads(ledger)
    quiz = papers.names(ledger)
    sizes = marks.standing(ledger).question.value_counts().to_dict()
    replaced = course_questions.answered(ledger) - sizes.keys()
    rows = [
        (
            quiz.get(paper, ""),
            asked.label,
            "; ".join(tagged.get(head[asked.id], ())),
            asked.maximum if asked.id in sizes or asked.maximum_fixed else np.nan,
            sizes.get(asked.id, 0),
            asked.left_out,
            asked.id,
        )
        for paper in (*quiz, None)
        for asked in course_questions.on_paper(ledger, paper)
        if not asked.practice and asked.id not in replaced and not course_questions.stands_in(ledger, asked)
    ]
    return pd.DataFrame(rows, columns=["quiz", "question", "concepts", "maximum", "answers", "left_out", "id"])


def concept_table(ledger: Ledger, room: Classroom | None) -> pd.DataFrame:
    """concept, questions, answers and mean_credit, for the concepts that can be renamed."""
    table = pd.DataFrame(index=pd.Index(concepts.names(ledger), dtype="str", name="concept"))
    tagged = pd.Series([name for own in tags.by_question(ledger).values() for name in own], dtype="str")
    table["questions"] = tagged.value_counts().reindex(table.index, fill_value=0)
    table["answers"] = 0
    table["mean_credit"] = np.nan
    if room is not None:
        answer, concept = room.tagged
        credit = pd.Series(room.credit[answer]).groupby(concept).agg(["size", "mean"])
        credit.index = room.concepts[credit.index]
        table["answers"] = credit["size"].reindex(table.index, fill_value=0)
        table["mean_credit"] = credit["mean"].reindex(table.index)
    return table.reset_index()
