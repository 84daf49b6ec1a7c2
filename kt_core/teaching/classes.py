"""A course's classes side by side, concept by concept, on the questions that they shared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, stdtr

from kt_core.classroom import Classroom
from kt_core.teaching.levels import USUAL, Thresholds
from kt_core.teaching.timeline import timeline

WEAK_EVERYWHERE = "Weak everywhere"
BEHIND = "Behind in one class"
CAUGHT_UP = "Has caught up"
COULD_BE_CHANCE = "Could be chance"
FINDINGS = (WEAK_EVERYWHERE, BEHIND, CAUGHT_UP, COULD_BE_CHANCE)

FEWEST_STUDENTS = 5  # of a class on a question, for that class to have sat it
NOTABLE_GAP = 0.08  # of the marks; a smaller gap would change no lesson
FALSE_FINDINGS = 0.05  # the share of the gaps called real that may be chance
_CELL = ["concept", "class"]
_ROUNDS = 30


@dataclass(frozen=True)
class ClassComparison:
    """`cells` has a row for each concept and class that shared questions on it.

    Its columns are concept, class, students, questions, points, maximum, marks, mastery, gap and finding. `gap` is how
    far the class's share of the marks lies above the others', less what its general standing would lead one to expect.
    """

    cells: pd.DataFrame
    concepts: pd.DataFrame  # concept, finding, and the `classes` that the finding is about; findings come first
    classes: pd.DataFrame  # class, students, points, maximum, marks: over the questions that every class sat


def compare_classes(course: Classroom, mastery: pd.DataFrame, thresholds: Thresholds = USUAL) -> ClassComparison | None:
    """None if no two classes have sat the same question. `mastery` is `model.mastery(course)`."""
    sat = _questions_sat(course)
    shared = sat[course.student_class[course.student], course.question] & (sat.sum(0) > 1)[course.question]
    if not shared.any():
        return None
    marks = _marks_by_concept(course, shared)
    if marks.empty:
        return None
    cells = _totals(marks, _CELL).join(_class_mastery(course, mastery)).join(_gaps(marks))
    cells["finding"] = _findings(cells, _has_closed(marks).reindex(cells.index, fill_value=False), thresholds)
    cells = cells.drop(columns="chance").reset_index()
    cells["concept"] = course.concepts[cells.concept]
    cells["class"] = course.classes[cells["class"]]
    return ClassComparison(cells, _by_concept(cells), _overall(course, sat))


def _questions_sat(course: Classroom) -> np.ndarray:
    """[classes, questions]. One student who has moved class does not make their old papers the new class's."""
    answers = pd.DataFrame({"student": course.student, "question": course.question}).drop_duplicates()
    students = np.zeros((len(course.classes), len(course.questions)), int)
    np.add.at(students, (course.student_class[answers.student], answers.question), 1)
    sizes = np.bincount(course.student_class, minlength=len(course.classes))
    return students >= np.clip(sizes, 1, FEWEST_STUDENTS)[:, None]


def _answers(course: Classroom, rows: np.ndarray) -> pd.DataFrame:
    student = course.student[rows]
    columns = {name: getattr(course, name)[rows] for name in ("question", "points", "maximum")}
    return pd.DataFrame({"student": student, "class": course.student_class[student], **columns})


def _marks_by_concept(course: Classroom, shared: np.ndarray) -> pd.DataFrame:
    """A row for each concept of each shared answer, where at least two classes have been taught the concept."""
    answer, concept = course.tagged
    counted = shared[answer] & ~course.untaught[course.student[answer], concept]
    answer = answer[counted]
    marks = _answers(course, answer)
    marks["concept"] = concept[counted]
    marks["occasion"] = timeline(course).occasion[answer]
    marks = marks[marks.groupby(["concept", "question"])["class"].transform("nunique") > 1]
    return marks if marks.empty else marks.assign(surplus=marks.points - _expected_points(marks))


def _expected_points(marks: pd.DataFrame) -> np.ndarray:
    """From the student's general standing and the question's ease, as in the Rasch model.

    On this scale a strong class is not expected to lead by much where everybody fails, or everybody succeeds.
    """
    points = marks.points.to_numpy()
    maximum = marks.maximum.to_numpy()
    codes = [pd.factorize(marks[name])[0] for name in ("student", "question")]
    effects = [np.zeros(code.max() + 1) for code in codes]
    logit = np.zeros(len(marks))
    prior = 0.1 * maximum.mean()  # a light pull towards 0, so that full marks have a finite logit
    for _ in range(_ROUNDS):
        for code, effect in zip(codes, effects, strict=True):
            chance = expit(logit)
            slope = np.bincount(code, points - maximum * chance) - prior * effect
            curvature = np.bincount(code, maximum * chance * (1 - chance)) + prior
            step = np.clip(slope / curvature, -1, 1)  # Newton's
            effect += step
            logit += step[code]
    return maximum * expit(logit)


def _totals(marks: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    totals = marks.groupby(keys).agg(
        students=("student", "nunique"),
        questions=("question", "nunique"),
        points=("points", "sum"),
        maximum=("maximum", "sum"),
    )
    return totals.assign(marks=totals.points / totals.maximum)


def _class_mastery(course: Classroom, mastery: pd.DataFrame) -> pd.Series:
    grid = mastery.mastery.to_numpy(float).reshape(len(course.students), len(course.concepts))
    means = pd.DataFrame(grid).groupby(course.student_class).mean()
    return means.T.stack().rename_axis(_CELL).rename("mastery")


def _gaps(marks: pd.DataFrame) -> pd.DataFrame:
    """gap, and the chance of one as large with no true difference. Each student counts once, in Welch's test."""
    contrast = _contrast(marks)
    usual = contrast.gap.groupby("class").transform("median")  # one deep gap must not pass for a lead on the rest
    enough_concepts = contrast.gap.groupby("class").transform("size") >= 3
    gap = contrast.gap - usual.where(enough_concepts, 0)
    chance = 2 * stdtr(contrast.freedom, -gap.abs() / contrast.error)
    return pd.DataFrame({"gap": gap, "chance": chance.fillna(1)})


def _contrast(marks: pd.DataFrame) -> pd.DataFrame:
    """By concept and class: its students' mean surplus less the other classes', with the standard error."""
    students = marks.groupby([*_CELL, "student"])[["surplus", "maximum"]].sum()
    surplus = students.surplus / students.maximum
    sums = pd.DataFrame({"n": 1, "total": surplus, "squares": surplus**2})
    ours = sums.groupby(_CELL).sum()
    theirs = ours.groupby("concept").transform("sum") - ours
    means = [side.total / side.n for side in (ours, theirs)]
    variances = [(side.squares - side.total**2 / side.n) / (side.n - 1) / side.n for side in (ours, theirs)]
    variance = (variances[0] + variances[1]).clip(lower=1e-12)
    freedom = variance**2 / (variances[0] ** 2 / (ours.n - 1) + variances[1] ** 2 / (theirs.n - 1))
    return pd.DataFrame({"gap": means[0] - means[1], "error": np.sqrt(variance), "freedom": freedom})


def _has_closed(marks: pd.DataFrame) -> pd.Series:
    """Whether the gap is gone in the latest quiz on the concept, and by more than chance."""
    latest = marks.occasion == marks.groupby("concept").occasion.transform("max")
    now, before = _contrast(marks[latest]).align(_contrast(marks[~latest]), join="inner", axis=0)
    return (now.gap > -NOTABLE_GAP) & (now.gap - before.gap > 2 * np.hypot(now.error, before.error))


def _findings(cells: pd.DataFrame, closed: pd.Series, thresholds: Thresholds) -> np.ndarray:
    below = (cells.mastery < thresholds.developing) | (cells.marks < thresholds.developing)
    everywhere = below.groupby("concept").transform("all")
    notable = cells.gap <= -NOTABLE_GAP
    real = notable & _beyond_chance(cells.chance.to_numpy())
    return np.select(
        [everywhere, real & closed, real, notable], [WEAK_EVERYWHERE, CAUGHT_UP, BEHIND, COULD_BE_CHANCE], ""
    )


def _beyond_chance(chances: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's rule: among many concepts, some would otherwise always seem to differ."""
    ascending = np.sort(chances)
    allowed = FALSE_FINDINGS * np.arange(1, len(chances) + 1) / len(chances)
    return chances <= ascending[ascending <= allowed].max(initial=-1)


def _by_concept(cells: pd.DataFrame) -> pd.DataFrame:
    rank = cells.finding.map({finding: place for place, finding in enumerate((*FINDINGS, ""))})
    leading = cells[rank == rank.groupby(cells.concept).transform("min")].assign(rank=rank)
    by_concept = leading.groupby("concept", sort=False)
    table = by_concept.agg(finding=("finding", "first"), classes=("class", tuple), rank=("rank", "first"))
    return table.sort_values("rank", kind="stable").drop(columns="rank").reset_index()


def _overall(course: Classroom, sat: np.ndarray) -> pd.DataFrame:
    by_all = sat[np.unique(course.student_class)].all(0)
    totals = _totals(_answers(course, np.flatnonzero(by_all[course.question])), ["class"]).reset_index()
    return totals.assign(**{"class": course.classes[totals["class"]]})
