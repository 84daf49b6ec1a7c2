"""Weighs the signals: each question's log odds on each concept, from its words and from the tags so far."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from kt_core.suggesting.signals import Questions, Signals


class Weights(NamedTuple):
    fit: dict[str, float]  # what one unit of each signal adds to the log odds
    likeness: dict[str, float]  # each signal's share of the likeness between two questions


# Round numbers, chosen on practice questions.
WORDS_ALONE = Weights(
    {"words": 2.5, "covered": 0.4, "cues": 0.35, "cued": 0.4, "typical": 8.0},
    {"letters": 0.6, "phrases": 0.15, "words": 0.05, "cues": 0.1, "ends": 0.1},
)
WITH_MODEL = Weights(
    {"model": 7.0, "words": 0.5, "covered": 0.15, "cues": 0.25, "typical": 8.0},
    {"model": 0.2, "letters": 0.4, "phrases": 0.2, "cues": 0.1, "ends": 0.1},
)

_WELL_DESCRIBED = 0.6  # words say this much more where the concepts have typical questions
_ALIKE_FROM = 0.2  # the likeness at which two questions begin to share what their words say
_SHARPNESS = 25.0
_BORROWED = 0.4
_TAG_WEIGHT = 25.0
_TAG_NOISE = 1.5
_SLIGHT = 0.3
_EXPECTED = 0.7  # of what a tagged question's own words foretold, the share that is no news
_WIDE = (0.5, 0.75)  # the shares of the concepts between which a set of questions comes to count as covering them
_CROWDING = 2.5
_FEW_RIVALS = 0.5
_ROUNDS = 6


def log_odds(questions: Questions, concepts: pd.DataFrame, tags: np.ndarray) -> np.ndarray:
    """[untagged questions, concepts]. The tagged questions come last, and `tags` is [those, concepts]."""
    weights = WITH_MODEL if questions.has_model else WORDS_ALONE
    likeness = _weighed(questions.likeness(), weights.likeness)
    odds = _weighed(questions.fit(concepts), weights.fit)
    odds *= 1 + _WELL_DESCRIBED * concepts.wording.ne("").mean()
    odds += _BORROWED * _nearest(likeness) @ (odds - odds.mean(1, keepdims=True))
    if len(tags):
        # Kernel ridge regression on the surprises: a tag moves the questions like it as far as it was unexpected.
        tagged = slice(-len(tags), None)
        surprise = tags - _EXPECTED * softmax(odds[tagged], axis=1)
        # While most concepts have no tag, a slight likeness would draw every question to the few that have.
        telling = (likeness[:, tagged] - _SLIGHT * (1 - tags.any(0).mean())).clip(0)
        among_tagged = telling[tagged] + _TAG_NOISE * np.eye(len(tags))
        odds += _TAG_WEIGHT * telling @ np.linalg.solve(among_tagged, surprise)
    untagged = slice(len(odds) - len(tags))
    return _spread_out(odds[untagged], likeness[untagged, untagged])


def _spread_out(odds: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """A paper that reaches most of the concepts is set to cover them, so unlike questions seldom share one."""
    reached = len(set(odds.argmax(1))) / odds.shape[1]
    strength = np.interp(reached, _WIDE, (0, _CROWDING))
    unlike = (1 - likeness).clip(0) ** 2
    crowding = np.zeros_like(odds)
    for _ in range(_ROUNDS):
        rivals = unlike @ softmax(odds - crowding, axis=1)
        crowding = (crowding + strength * np.log(_FEW_RIVALS + rivals)) / 2  # by halves, or it would swing
    return odds - crowding


def _weighed(signals: Signals, weights: dict[str, float]) -> np.ndarray:
    return np.sum([weight * signals[name] for name, weight in weights.items()], axis=0, dtype=float)


def _nearest(likeness: np.ndarray) -> np.ndarray:
    """[questions, questions]: weights on the few others most like each. They add up to 1 if any is near."""
    weights = np.exp(_SHARPNESS * (likeness - _ALIKE_FROM))
    np.fill_diagonal(weights, 0)
    return weights / (1 + weights.sum(1, keepdims=True))
