"""One concept across the class: its spread, its trend, its questions and what it blocks."""

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.teaching.markbook import ratio
from kt_core.teaching.roots import dependants
from kt_core.teaching.standing import Standing

MOST_ATTEMPTS = 20  # shown in the trend of a class with neither quizzes nor dates


def concept_summary(standing: Standing) -> pd.DataFrame:
    """A row for each concept, in order, over the students who have answered on it.

    concept, students, needs_help, developing, secure, root_for (students whose root gap it is), mastery (their mean),
    answers, flagged_answers and marks (the mean credit). With no students, mastery and marks are NaN.
    """
    cells, concepts = standing.cells, standing.room.concepts

    def total(column: str | None, rows: pd.DataFrame = cells) -> np.ndarray:
        return np.bincount(rows.concept, None if column is None else rows[column], len(concepts))

    students, weak, secure, answers, sound = (
        total(column).astype(int) for column in (None, "weak", "secure", "answers", "sound")
    )
    return pd.DataFrame(
        {
            "concept": concepts,
            "students": students,
            "needs_help": weak,
            "developing": students - weak - secure,
            "secure": secure,
            "root_for": total("weak", standing.roots).astype(int),
            "mastery": ratio(total("mastery"), students),
            "answers": answers,
            "flagged_answers": answers - sound,
            "marks": ratio(total("right"), answers),
        }
    )


def spread(standing: Standing, concept: str) -> pd.DataFrame:
    """student, mastery, level, answers, right, firm: those who have answered on it, weakest first."""
    cells = standing.cells[standing.cells.concept == standing.concept_code(concept)].sort_values("mastery")
    cells = cells.assign(level=standing.thresholds.levels(cells.mastery))
    return standing.named(cells[["student", "mastery", "level", "answers", "right", "firm"]])


def trend(standing: Standing, concept: str) -> pd.DataFrame:
    """quiz, students, answers, marks: the mean credit on its questions, oldest first.

    With neither quizzes nor dates, the rows are each student's first answer on it, their second, and so on.
    """
    room, (labels, occasion) = standing.room, standing.timeline
    answer = room.tagged[0][room.tagged[1] == standing.concept_code(concept)]
    log = pd.DataFrame({"quiz": occasion[answer], "student": room.student[answer], "credit": room.credit[answer]})
    if labels.empty:
        labels = pd.Index([f"Answer {number + 1}" for number in range(MOST_ATTEMPTS)])
        log["quiz"] = log.groupby("student").cumcount()
    by_quiz = log[log.quiz.between(0, len(labels) - 1)].groupby("quiz")
    table = by_quiz.agg(students=("student", "nunique"), answers=("credit", "size"), marks=("credit", "mean"))
    return table.set_axis(labels[table.index].rename("quiz")).reset_index()


def concept_questions(standing: Standing, concept: str) -> pd.DataFrame:
    """Its rows of `question_analysis`, hardest first."""
    return standing.questions.iloc[standing.questions_on(concept)].sort_values("facility", ignore_index=True)


def blocked_by(standing: Standing, concept: str) -> pd.DataFrame:
    """concept, direct, students, needs_help, held_back: all that builds on it, in order.

    held_back counts the students who need help with both concepts.
    """
    room, code = standing.room, standing.concept_code(concept)
    table = concept_summary(standing).assign(
        direct=room.concepts.isin(list(room.graph.successors(concept))), held_back=held_back(standing)[code].toarray()
    )
    columns = ["concept", "direct", "students", "needs_help", "held_back"]
    return table.loc[dependants(room)[code], columns].reset_index(drop=True)


def held_back(standing: Standing) -> sparse.csr_array:
    """[concepts, concepts]: the students who need help with both, where the column's builds on the row's."""
    weak = standing.cells[standing.cells.weak]
    table = sparse.csr_array((np.ones(len(weak), int), (weak.student, weak.concept)), standing.mastery.shape)
    return (table.T @ table).multiply(dependants(standing.room)).tocsr()
