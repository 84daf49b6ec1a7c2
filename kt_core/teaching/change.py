"""What changed in the class's last quiz, and whether the change is in the students or only in the questions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.teaching.markbook import last_tries, ratio
from kt_core.teaching.standing import ENOUGH, Standing

ROSE = "Rose"
FELL = "Fell"
ONLY_MARKS_ROSE = "Marks rose, but the questions were new"
ONLY_MARKS_FELL = "Marks fell, but the questions were new"
STEADY = "No clear change"
NEW = "New"

NOTICEABLE = 0.1  # a smaller change in marks is never reported, however many students show it
TURNOUT = 1 / 3  # of the best-attended quiz's students; a quiz with fewer is a retake, or a small group's
LEAST_SPREAD = 0.25  # keeps a few students who happen to agree from looking like certainty
CLASS_MARGIN = 2  # standard errors
STUDENT_MARGIN = 2.5  # wider, since thirty students are thirty chances of a fluke


class Changes(NamedTuple):
    """The last quiz against what came before. Every figure is points over maximum, and never a model's estimate."""

    quiz: str | None  # None when the answers have neither quizzes nor dates
    concepts: pd.DataFrame  # concept, students, before, after, change, verdict: the largest real changes first
    students: pd.DataFrame  # student, answers, before, after, change, verdict: likewise
    absent: list[str]  # students with no answer in it
    marks: float  # the class's, in the last quiz
    marks_before: float  # on the same questions, when most of the class had sat them before; or NaN


def changes(standing: Standing, moves: pd.DataFrame | None = None) -> Changes:
    """A concept Rose or Fell only on questions that were set before, or where `moves` finds the change real.

    `moves` is the frame of `model.changes`, which also knows what other classes made of the questions.
    """
    room = standing.room
    labels, occasion = standing.timeline
    last = _last_class_quiz(standing)
    latest = (occasion == last) & (occasion >= 0) & (last_tries(room) | (room.quiz < 0))
    earlier = (occasion < last) & (occasion >= 0)
    sat = np.bincount(room.student[latest], minlength=len(room.students)) > 0
    quiz = labels[last] if len(labels) else None
    previous = _previous_tries(standing, latest, earlier)
    repeated = previous[previous >= 0]
    return Changes(
        quiz,
        standing.named(_concept_changes(standing, latest, earlier, previous, _real_moves(standing, moves, quiz))),
        standing.named(_student_changes(standing, latest, earlier)),
        room.students[~sat].tolist() if len(labels) else [],
        _share(standing, latest),
        _share(standing, repeated) if _same_paper(standing, latest, previous) else np.nan,
    )


def _last_class_quiz(standing: Standing) -> int:
    """The last occasion that a fair part of the class sat, or -1."""
    labels, occasion = standing.timeline
    sittings = pd.unique(standing.room.student.astype(np.int64) * (len(labels) + 1) + occasion + 1)
    turnout = np.bincount(sittings % (len(labels) + 1))[1:]
    return int(np.flatnonzero(turnout >= TURNOUT * turnout.max(initial=0)).max(initial=-1))


def _share(standing: Standing, answers: np.ndarray) -> float:
    return float(ratio(standing.room.points[answers].sum(), standing.room.maximum[answers].sum()))


def _previous_tries(standing: Standing, latest: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """[answers]: for one in the last quiz, the same student's last earlier answer to that question; otherwise -1."""
    room = standing.room
    pair = room.student.astype(np.int64) * len(room.questions) + room.question
    rows = pd.Series(np.flatnonzero(earlier), pair[earlier])
    previous = np.full(len(pair), -1)
    previous[latest] = rows[~rows.index.duplicated(keep="last")].reindex(pair[latest], fill_value=-1)
    return previous


def _same_paper(standing: Standing, latest: np.ndarray, previous: np.ndarray) -> bool:
    """Whether every question of the last quiz had been set before, and to most of those who answered it."""
    repeated = pd.Series(previous[latest] >= 0).groupby(standing.room.question[latest]).mean()
    return bool(len(repeated) and (repeated > 0.5).all())


def _real_moves(standing: Standing, moves: pd.DataFrame | None, quiz: str | None) -> pd.Series:
    """The model's real changes in this quiz, by concept code. The record of a lesson is no proof that it worked."""
    room = standing.room
    if moves is None:
        return pd.Series([], dtype=float)
    own = moves["class"].isin(room.classes[np.unique(room.student_class)]) & (moves.quiz == quiz)
    real = moves[own & moves.real & (moves.evidence != "lesson")]
    return real.change.groupby(room.concepts.get_indexer(real.concept)).mean()


def _concept_changes(
    standing: Standing, latest: np.ndarray, earlier: np.ndarray, previous: np.ndarray, real_moves: pd.Series
) -> pd.DataFrame:
    """Each student's marks in the last quiz against their own on the same questions or, failing that, the concept.

    Flagged questions are left out, since a wrong key would look like a slump, and so is what has not been taught.
    """
    room = standing.room
    answer, concept = room.tagged
    counted = standing.sound[answer] & ~room.untaught[room.student[answer], concept]
    log = pd.DataFrame({"answer": answer, "concept": concept})[counted]
    now = log[latest[log.answer]]
    again = now[previous[now.answer] >= 0]
    same_questions = _compared(standing, again.assign(answer=previous[again.answer]), again)
    same_questions = same_questions[same_questions.students >= ENOUGH]

    past = log[earlier[log.answer] & log.concept.isin(now.concept)]
    occasion = pd.Series(standing.timeline.occasion[past.answer], past.index)
    past = past[occasion == occasion.groupby([room.student[past.answer], past.concept]).transform("max")]
    table = _compared(standing, past, now)
    repeated = table.index.isin(same_questions.index)
    # One old question that shows nothing must not hide a change in the marks on the new ones.
    all_old = again.groupby("concept").size().reindex(table.index) > now.groupby("concept").size() / 2
    on_same = repeated & (all_old | same_questions.clear.reindex(table.index, fill_value=False))
    table.loc[on_same] = same_questions.loc[table.index[on_same]]

    real = on_same | (table.change * real_moves.reindex(table.index) > 0)
    rose = table.change > 0
    verdicts = {
        NEW: ~table.index.isin(concept[earlier[answer]]),
        STEADY: ~table.clear,
        ROSE: real & rose,
        FELL: real,
        ONLY_MARKS_ROSE: rose,
    }
    table["verdict"] = np.select(list(verdicts.values()), list(verdicts), ONLY_MARKS_FELL)
    return _largest_first(table.drop(columns="clear"))


def _compared(standing: Standing, before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """students, before, after, change, clear, by concept, from two lists of answer and concept.

    It counts only the students who have marks in both, unless nobody has.
    """
    pairs = _marks(standing, after).join(_marks(standing, before).add_suffix("_before"))
    paired = pairs.maximum_before.notna()
    pairs = pairs[paired | ~paired.groupby("concept").transform("any")]
    own_change = pairs.points / pairs.maximum - pairs.points_before / pairs.maximum_before
    sums = pairs.groupby("concept").sum(min_count=1)
    table = pairs.groupby("concept").size().to_frame("students")
    table["before"] = sums.points_before / sums.maximum_before
    table["after"] = sums.points / sums.maximum
    table["change"] = table.after - table.before
    error = own_change.groupby("concept").std().clip(lower=LEAST_SPREAD) / np.sqrt(table.students)
    table["clear"] = (table.students >= ENOUGH) & (table.change.abs() >= np.maximum(CLASS_MARGIN * error, NOTICEABLE))
    return table


def _marks(standing: Standing, log: pd.DataFrame) -> pd.DataFrame:
    """points and maximum, by concept and student."""
    columns = {name: getattr(standing.room, name)[log.answer] for name in ("student", "points", "maximum")}
    return log[["concept"]].assign(**columns).groupby(["concept", "student"]).sum()


def _student_changes(standing: Standing, latest: np.ndarray, earlier: np.ndarray) -> pd.DataFrame:
    """Against the class's marks on the same questions, so that a hard quiz is not taken for everyone's slump."""
    room = standing.room
    asked = pd.factorize(room.question.astype(np.int64) * 2 + latest)[0]
    lead = room.credit - (np.bincount(asked, room.credit) / np.bincount(asked))[asked]

    def mean(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Each student's, with a question weighed by its marks."""
        weight = room.maximum * chosen
        return ratio(np.bincount(room.student, values * weight), np.bincount(room.student, weight))

    answers = np.bincount(room.student, latest)
    answers_before = np.bincount(room.student, earlier)
    table = pd.DataFrame({"answers": answers.astype(int)}).rename_axis("student")
    table["before"] = mean(room.credit, earlier)
    table["after"] = mean(room.credit, latest)
    table["change"] = mean(lead, latest) - mean(lead, earlier)
    error = lead.std() * np.sqrt(ratio(answers + answers_before, answers * answers_before))
    clear = table.change.abs() >= np.maximum(STUDENT_MARGIN * error, NOTICEABLE)
    clear &= np.minimum(answers, answers_before) >= ENOUGH
    clear &= np.sign(table.change) * (table.after - table.before) >= NOTICEABLE  # their own marks moved too
    table["verdict"] = np.select([table.before.isna(), ~clear, table.change > 0], [NEW, STEADY, ROSE], FELL)
    return _largest_first(table[answers > 0])


def _largest_first(table: pd.DataFrame) -> pd.DataFrame:
    real = table.verdict.isin([ROSE, FELL])
    moved = ~table.verdict.isin([STEADY, NEW])
    return table.iloc[np.lexsort((table.after, -table.change.abs().fillna(1), ~moved, ~real))].reset_index()
