"""Root gaps for a whole class at once: the earliest weak prerequisite behind each weak concept.

A candidate is weighed by the model's chance that it is weak and its prerequisites are not. One or two answers cannot
show that, but a gap also drags down what builds on it. So with few answers it also has support: how well it explains
the student's answers on it and on everything that depends on it.
"""

from math import log

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.classroom import Classroom

# Chosen on the tuning seeds of benchmarks/advice.py.
KNOWN, WEAKENED, LACKING = 0.85, 0.55, 0.3  # the chance of a right answer in each state
BLOCKS, WEAKENS = 0.6, 0.3  # the chance that a gap does each to a concept that builds on it
MOST_ANSWERS = 5  # old answers pile up while a student learns, so further ones add no weight
PLAUSIBLE = 1.0  # the support that makes a candidate of a concept with exactly half marks
BORDERLINE = 0.35  # the risk that makes a candidate of a Developing concept
CAUTION = 0.5  # answers: a risk that rests on n of them counts for n / (n + CAUTION)
FOUNDATION = 1.0  # the weight of a prerequisite's risk against the concept's own
SUPPORT = 3.0  # the weight of the support, over the square of the student's answers a concept


def find_roots(room: Classroom, cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of `Standing.cells` that are root gaps, by student and then likeliest first."""
    support = _support(room, cells)
    # A model is slow to mark down one concept in a strong student, so poor marks make a candidate too.
    half = cells.sound_maximum / 2
    poor_marks = (cells.sound_points < half) | ((cells.sound_points <= half) & (support > PLAUSIBLE))
    borderline = ~cells.secure & (cells.risk > BORDERLINE)
    candidate = ((cells.missed > 0) & (cells.weak | borderline | (cells.unsettled & poor_marks))).to_numpy()
    score = _score(room, cells, support)
    # A firm gap stands before everything that builds on it; a doubtful one only if it is the likelier root.
    claim = np.where(candidate, np.where(cells.firm, np.inf, score), -np.inf)
    root = candidate & (_best_earlier_claim(room, cells, claim) < score)
    return cells.assign(score=score)[root].sort_values(["student", "score"], ascending=[True, False])


def _score(room: Classroom, cells: pd.DataFrame, support: np.ndarray) -> np.ndarray:
    """The log chance of being weak with no weak prerequisite, plus the support where answers are too few to say."""
    answers = cells.sound.to_numpy(np.float32)
    risk = (cells.risk.to_numpy(np.float32) * answers / (answers + CAUTION)).clip(0.01, 0.99)
    earlier_risk = _best_earlier_claim(room, cells, risk).clip(min=0)
    usual_answers = np.maximum(cells.sound.groupby(cells.student).transform("mean").to_numpy(), 2)
    score = np.log(risk) + FOUNDATION * np.log1p(-earlier_risk) + SUPPORT * support / usual_answers**2
    return score.astype(np.float32)


def _support(room: Classroom, cells: pd.DataFrame) -> np.ndarray:
    """The log odds of "a gap here, and its effects" against "no gap here or after"."""
    weight = MOST_ANSWERS / np.maximum(cells.sound.to_numpy(np.float32), MOST_ANSWERS)
    missed = weight * cells.missed.to_numpy(np.float32)
    right = weight * cells.sound.to_numpy(np.float32) - missed
    own, weakened = (right * log(p / KNOWN) + missed * log((1 - p) / (1 - KNOWN)) for p in (LACKING, WEAKENED))
    effect = np.log(BLOCKS * np.exp(own) + WEAKENS * np.exp(weakened) + 1 - BLOCKS - WEAKENS)
    at = cells.student.to_numpy(), cells.concept.to_numpy()
    shape, (before, after, _) = (len(room.students), len(room.concepts)), room.edges
    later = (sparse.csr_array((effect, at), shape) @ room.dependants.T.astype(np.float32, order="C"))[at]
    # A concept gets no credit for trouble that lies beyond it when all that builds directly on it is secure.
    builds_on = sparse.csr_array((np.ones(len(before)), (after, before)), (shape[1], shape[1]))
    secure_next = (sparse.csr_array((cells.secure.to_numpy(float), at), shape) @ builds_on)[at]
    return own + np.where(secure_next == builds_on.sum(axis=0)[at[1]], np.minimum(later, 0), later)


def _best_earlier_claim(room: Classroom, cells: pd.DataFrame, claim: np.ndarray) -> np.ndarray:
    """For each cell, the best claim among its prerequisites, however far back. A secure concept ends the chain."""
    at, shape = (cells.concept.to_numpy(), cells.student.to_numpy()), (len(room.concepts), len(room.students))
    own, earlier = np.full(shape, -np.inf, np.float32), np.full(shape, -np.inf, np.float32)
    passes = np.ones(shape, bool)
    own[at], passes[at] = claim, ~cells.secure
    before, after, _ = room.edges
    for edge in np.argsort(before):
        a, b = before[edge], after[edge]
        np.maximum(earlier[b], np.maximum(own[a], earlier[a]), out=earlier[b], where=passes[a])
    return earlier[at]
