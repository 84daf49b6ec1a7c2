"""Fits the filter, by turns: the questions' difficulty given the beliefs, then the learner's numbers given that.

Each training answer meets a difficulty that was estimated without its own student. Otherwise the learner's numbers,
and the network on top, would be fitted to forecasts that had seen their answers.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.models.plus.belief import Difficulty, Filter, Forecast, bounds, chance, softness
from kt_core.models.plus.items import Items, find_items
from kt_core.models.plus.kernel import SOFTEN, Learner
from kt_core.models.plus.learner_search import LearnerSearch
from kt_core.models.plus.levels import Evidence, Levels, Spreads

FOLDS = 8
ROUNDS = 5
SLOPE_VARIANCE = 0.2
LEAST_LUCK = 0.15  # so no mark weighs more than about seven answers
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly between whole numbers


class Fit(NamedTuple):
    learner: Learner
    spreads: Spreads
    items: Items
    levels: Levels
    unknowns: np.ndarray  # of `levels`
    evidence: Evidence
    slope: np.ndarray  # [questions]
    luck: np.ndarray  # [questions]
    held_out: Difficulty  # for the training answers


def fit_filter(room: Classroom, walk: bool, on_round: Callable[[float], object]) -> Fit:
    order = _usual_order(room)
    room = replace(room, question=room.question[order], credit=room.credit[order])
    items = find_items(room)
    levels, everyone, search = Levels(room, items, walk), Filter(room), LearnerSearch(room)
    fold = (room.student % FOLDS).astype(np.int8)
    learner, spreads = Learner(), Spreads()
    luck = _luck(room)
    difficulty = _first_guess(room, items, luck)
    for turn in range(ROUNDS + 1):
        on_round(turn / (ROUNDS + 1))
        if turn:
            learner, difficulty = search.step(learner, difficulty)
        forecast = everyone.forecast(learner, difficulty)
        of_ease = _ease_evidence(room.credit, forecast, difficulty, learner)
        forecast = everyone.hindsight(forecast, learner, difficulty)
        of_slope = _slope_evidence(room.credit, forecast, difficulty, learner)
        by_item = _by_fold(of_ease, fold, items.of_answer, len(items.key))
        by_question = _by_fold(of_slope, fold, room.question, len(room.questions))
        evidence = Evidence(*by_item.sum(0))
        if turn in (1, ROUNDS - 1):
            spreads = levels.likeliest_spreads(evidence, spreads)
        levels.allow_jumps(evidence, spreads)
        others = [Evidence(*part) for part in by_item.sum(0) - by_item]
        ease = np.array([levels.to_ease @ unknowns for unknowns in levels.solve(others, spreads)], np.float32)
        doubt = np.array([levels.doubts(part, spreads)[0] for part in others], np.float32)
        slope = np.array([_slopes(Evidence(*part)) for part in by_question.sum(0) - by_question], np.float32)
        difficulty = difficulty._replace(
            ease=ease[fold, items.of_answer], doubt=doubt[fold, items.of_answer], slope=slope[fold, room.question]
        )
    slope = _slopes(Evidence(*by_question.sum(0)))
    for values in difficulty:
        values[order] = values.copy()
    return Fit(learner, spreads, items, levels, levels.solve([evidence], spreads)[0], evidence, slope, luck, difficulty)


def _usual_order(room: Classroom) -> np.ndarray:
    """The answers with each sitting's hard and easy questions well mixed, whatever their order in the file.

    Eases are drawn towards the middle, so along a run from hard to easy every student would seem to improve.
    """

    def means(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        return (np.bincount(codes, values) / np.bincount(codes).clip(1)).round(9)

    # Equal marks are told apart by who earned them, and then by the concepts' marks: never by a name or a row.
    answer, concept = room.tagged
    by_whom = room.credit * means(room.student, room.credit)[room.student]
    on_what = means(answer, means(concept, room.credit[answer])[concept])
    rank = np.lexsort([means(room.question, values) for values in (on_what, by_whom, room.credit)]).argsort()
    place = (rank * GOLDEN % 1).argsort().argsort()
    return np.argsort(room.opens_sitting.cumsum() * len(place) + place[room.question], kind="stable")


def _first_guess(room: Classroom, items: Items, luck: np.ndarray) -> Difficulty:
    """From each item's share of right answers, drawn towards the class's."""
    right, count = np.bincount(items.of_answer, room.credit), np.bincount(items.of_answer)
    share = (right + 2 * room.credit.mean() + 0.1) / (count + 2.2)
    ease = (softness(Learner().general + 1) * np.log(share / (1 - share))).astype(np.float32)[items.of_answer]
    return Difficulty(ease, np.zeros_like(ease), np.ones_like(ease), luck[room.question])


def _luck(room: Classroom) -> np.ndarray:
    """[questions]: how much each one's marks vary, beside all-or-nothing marks with the same mean.

    So 17 out of 20 says more than one right answer. It errs high, since students also truly differ.
    """
    count, marks, partial = (
        np.bincount(room.question, values, len(room.questions))
        for values in (None, room.credit, room.credit * (1 - room.credit))
    )
    return (1 - partial / (marks - marks**2 / count.clip(1) + 0.25)).clip(LEAST_LUCK).astype(np.float32)


def _score(credit: np.ndarray, logit: np.ndarray, learner: Learner) -> tuple[np.ndarray, np.ndarray]:
    """The slope of each answer's log likelihood in its logit, and its curvature.

    That is the Fisher information or, if larger, the curvature seen. Near the guessing floor the first is too small:
    Newton's steps for a question that everybody gets wrong would swing to and fro.
    """
    logit = logit.clip(-12, 12)
    p, rise = chance(logit, learner), bounds(learner)[1] * expit(logit) * expit(-logit)
    credit = credit.astype(np.float32)
    gradient = rise * (credit - p) / (p * (1 - p))
    seen = rise**2 * (credit / p**2 + (1 - credit) / (1 - p) ** 2) + gradient * np.tanh(logit / 2)
    return gradient, np.maximum(rise**2 / (p * (1 - p)), seen)


def _ease_evidence(credit: np.ndarray, forecast: Forecast, difficulty: Difficulty, learner: Learner) -> Evidence:
    """What each answer says of its question's ease."""
    gradient, information = _score(credit, forecast.logit, learner)
    # The forecast allows for the doubt about the ease. Dividing that out again leaves the answer's own evidence.
    effect = forecast.scale / (1 - difficulty.doubt * forecast.scale**2 * information)
    precision = effect * forecast.scale * information
    return Evidence(precision, precision * difficulty.ease + effect * gradient)


def _slope_evidence(credit: np.ndarray, forecast: Forecast, difficulty: Difficulty, learner: Learner) -> Evidence:
    gradient, information = _score(credit, forecast.logit, learner)
    flattening = forecast.logit * forecast.scale * SOFTEN * difficulty.slope * forecast.variance
    effect = forecast.scale * (forecast.mean - flattening)
    precision = effect**2 * information
    return Evidence(precision, precision * difficulty.slope + effect * gradient)


def _by_fold(evidence: Evidence, fold: np.ndarray, code: np.ndarray, size: int) -> np.ndarray:
    """[folds, 2, codes]."""
    cell = fold.astype(np.int64) * size + code
    return np.stack([np.bincount(cell, part, FOLDS * size).reshape(FOLDS, size) for part in evidence], 1)


def _slopes(evidence: Evidence) -> np.ndarray:
    """Never near zero, so that a right answer always counts for the student, even under a wrong key."""
    return ((evidence.shift + 1 / SLOPE_VARIANCE) / (evidence.precision + 1 / SLOPE_VARIANCE)).clip(0.2, 2.5)
