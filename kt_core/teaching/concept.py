"""One concept across the class: its spread, its trend, its questions and what it blocks."""

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.teaching.level_reasons import level_reasons
from kt_core.teaching.markbook import ratio
from kt_core.teaching.standing import Standing

MOST_ATTEMPTS = 20  # shown in the trend of a class with neither quizzes nor dates


def concept_summary(standing: Standing) -> pd.DataFrame:
    """A row for each concept, in order, over the students who have answered on it.

    concept, students, needs_help, developing, secure, root_for (students whose root gap it is), mastery (their mean),
    answers, flagged_answers and marks (points over maximum). With no students, mastery and marks are NaN.
    """
    cells = standing.cells
    concepts = standing.room.concepts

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
            "marks": ratio(total("points"), total("maximum")),
        }
    )


def spread(standing: Standing, concept: str) -> pd.DataFrame:
    """student, mastery, level, answers, right, points, maximum, firm, thin, because: those with answers, weakest first.

    because explains a level that seems to deny the marks.
    """
    cells = standing.cells[standing.cells.concept == standing.concept_code(concept)].sort_values("mastery")
    cells = cells.assign(level=standing.thresholds.levels(cells.mastery))
    at = cells.student.to_numpy(), cells.concept.to_numpy(), cells.mastery.to_numpy()
    cells["because"] = level_reasons(standing.room, *at, standing.thresholds)
    columns = ["student", "mastery", "level", "answers", "right", "points", "maximum", "firm", "thin", "because"]
    return standing.named(cells[columns])


def trend(standing: Standing, concept: str) -> pd.DataFrame:
    """quiz, students, answers, marks: points over maximum on its questions, oldest first.

    With neither quizzes nor dates, the rows are each student's first answer on it, their second, and so on.
    """
    room = standing.room
    labels, occasion = standing.timeline
    answer = room.tagged[0][room.tagged[1] == standing.concept_code(concept)]
    log = pd.DataFrame({"quiz": occasion[answer], "student": room.student[answer]})
    log = log.assign(points=room.points[answer], maximum=room.maximum[answer])
    if labels.empty:
        labels = pd.Index([f"Answer {number + 1}" for number in range(MOST_ATTEMPTS)])
        log["quiz"] = log.groupby("student").cumcount()
    by_quiz = log[log.quiz.between(0, len(labels) - 1)].groupby("quiz")
    table = by_quiz.agg(students=("student", "nunique"), answers=("student", "size"))
    table["marks"] = by_quiz.points.sum() / by_quiz.maximum.sum()
    return table.set_axis(labels[table.index].rename("quiz")).reset_index()


def concept_questions(standing: Standing, concept: str) -> pd.DataFrame:
    """Its rows of `question_analysis`, hardest first."""
    return standing.questions.iloc[standing.questions_on(concept)].sort_values("facility", ignore_index=True)


def blocked_by(standing: Standing, concept: str) -> pd.DataFrame:
    """concept, direct, students, needs_help, held_back: all that builds on it, in order.

    held_back counts the students who need help with both concepts.
    """
    room = standing.room
    code = standing.concept_code(concept)
    table = concept_summary(standing).assign(
        direct=room.concepts.isin(list(room.graph.successors(concept))), held_back=held_back(standing)[code].toarray()
    )
    columns = ["concept", "direct", "students", "needs_help", "held_back"]
    return table.loc[room.dependants[code], columns].reset_index(drop=True)


def held_back(standing: Standing) -> sparse.csr_array:
    """[concepts, concepts]: the students who need help with both, where the column's builds on the row's."""
    weak = standing.taught[standing.taught.weak]
    table = sparse.csr_array((np.ones(len(weak), int), (weak.student, weak.concept)), standing.mastery.shape)
    return (table.T @ table).multiply(standing.room.dependants).tocsr()
