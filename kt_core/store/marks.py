"""The answers that count now: every upload's, less those that a later export replaced."""

from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd

from kt_core.classroom.questions import Question
from kt_core.errors import DataError, excerpt
from kt_core.importing import pair_answers, rest_of_attempts
from kt_core.store import roster
from kt_core.store.ledger import ANSWER, Asked, Entry, Ledger, once

STANDING, WITHDRAWN = -1, -2


@once
def every_answer(ledger: Ledger) -> pd.DataFrame:
    """step, student, question, points, maximum, correct, time and `replaced_by` (a row's position, or a constant).

    Merges and corrected maxima are applied. Rows are in the order of their uploads, and then of their files.
    """
    logs = ledger.logs
    records = np.concatenate([np.empty(0, ANSWER), *(ledger.answers[entry.step] for entry in logs)])
    corrected = by_id(ledger, {asked.id: asked.maximum or 0.0 for asked in ledger.questions})[records["question"]]
    maximum = np.where(corrected > 0, corrected, records["maximum"])
    columns = {
        "step": np.repeat(np.array([e.step for e in logs], np.int32), [len(ledger.answers[e.step]) for e in logs]),
        "student": by_id(ledger, roster.heads(ledger), np.int32)[records["student"]],
        "question": records["question"].copy(),
        "points": records["points"].copy(),
        "maximum": maximum,
        "correct": np.minimum(records["points"] / maximum, 1),
        "time": records["time"].copy(),
    }
    answers = pd.DataFrame(columns, copy=False)
    return answers.assign(replaced_by=_replacements(ledger, answers))


def standing(ledger: Ledger) -> pd.DataFrame:
    """The rows of `every_answer` that nothing replaced. Questions that are left out are still among them."""
    answers = every_answer(ledger)
    replaced = answers.replaced_by.to_numpy() != STANDING
    return answers[~replaced] if replaced.any() else answers


def counting(ledger: Ledger) -> pd.DataFrame:
    """The standing answers to the questions that are not left out."""
    answers, left_out = standing(ledger), [asked.id for asked in ledger.questions if asked.left_out]
    return answers[~answers.question.isin(left_out)] if left_out else answers


def by_id(ledger: Ledger, values: Mapping[int, object], dtype: type = float) -> np.ndarray:
    """An array to index with the ledger's ids. Ids that `values` lacks have 0."""
    array: np.ndarray = np.zeros(ledger.next_id, dtype)
    array[list(values)] = list(values.values())
    return array


def quiz_codes(ledger: Ledger) -> np.ndarray:
    """By a question's id, its quiz's position in `ledger.quizzes`, or -1."""
    codes = {quiz: code for code, quiz in enumerate(ledger.quizzes)}
    return by_id(ledger, {asked.id: codes.get(asked.quiz, -1) for asked in ledger.questions}, np.int32)


def as_clock(time: np.ndarray) -> np.ndarray:
    """Times as they are stored."""
    if time.dtype.kind != "M":
        return time.astype(float)
    return np.where(np.isnat(time), np.nan, time.astype("datetime64[us]").astype(np.int64))


def as_dates(clock: np.ndarray) -> np.ndarray:
    known = ~np.isnan(clock)
    return np.where(known, np.where(known, clock, 0).astype("datetime64[us]"), np.datetime64("NaT", "us"))


def comparable(answers: pd.DataFrame, entry: Entry) -> pd.DataFrame:
    """With times of the kind that `entry` has, for `pair_answers` and `is_reexport`."""
    return answers.assign(time=as_dates(answers.time.to_numpy())) if entry.dated else answers


def set_maximum(ledger: Ledger, questions: Collection[int], maximum: float | None) -> Ledger:
    """Marks are then out of `maximum`, whatever the files say. None goes back to the files."""
    if maximum is not None:
        answers = standing(ledger)
        highest = answers.points[answers.question.isin(questions)].max()
        if not 0 < maximum < np.inf or maximum < highest:
            raise DataError(f"A maximum must be above 0, and at least the highest mark, which is {highest:g}.")
    return _edited(ledger, lambda asked: asked._replace(maximum=maximum) if asked.id in questions else asked)


def set_left_out(ledger: Ledger, questions: Collection[int], out: bool) -> Ledger:
    return _edited(ledger, lambda asked: asked._replace(left_out=out) if asked.id in questions else asked)


def leave_out(ledger: Ledger, question: Question, out: bool) -> Ledger:
    """Leaves a Classroom's question out of every quiz that set it, or puts it back."""
    if not (ids := {asked.id for asked in ledger.questions if asked.source.key == question.key}):
        raise DataError(f"{excerpt(question.label)} has no answers in this class.")
    return set_left_out(ledger, ids, out)


def _edited(ledger: Ledger, edit: Callable[[Asked], Asked]) -> Ledger:
    return ledger.having(questions=map(edit, ledger.questions))


def _replacements(ledger: Ledger, answers: pd.DataFrame) -> np.ndarray:
    replaced_by = np.full(len(answers), STANDING)
    step, student = answers.step.to_numpy(), answers.student.to_numpy()
    quiz = quiz_codes(ledger)[answers.question.to_numpy()]
    stamped = by_id(ledger, {entry.step: entry.stamped for entry in ledger.logs}, bool)
    for entry in (entry for entry in ledger.logs if entry.replaces):
        first, last = np.searchsorted(step, [entry.step, entry.step + 1])
        own = later = np.arange(first, last)
        rivals = np.flatnonzero((replaced_by[:first] == STANDING) & np.isin(quiz[:first], quiz[later]))
        rivals = rivals[np.isin(student[rivals], student[later])]
        timed = stamped[step[rivals]] & entry.stamped
        for by_time in (True, False):
            if len(earlier := rivals[timed == by_time]) and len(later):
                first_copy, second_copy = (comparable(answers.iloc[rows], entry) for rows in (earlier, later))
                old, new = pair_answers(first_copy, second_copy, by_time)
                losers, winners = (later[new], earlier[old]) if entry.older else (earlier[old], later[new])
                replaced_by[losers] = winners
                later = np.delete(later, new)
        rivals = own if entry.older else rivals
        paired = replaced_by[rivals] != STANDING
        if entry.whole_attempts and paired.any() and not paired.all():
            replaced_by[rivals[rest_of_attempts(answers.iloc[rivals], paired, ("step", "student", "time"))]] = WITHDRAWN
    return replaced_by
