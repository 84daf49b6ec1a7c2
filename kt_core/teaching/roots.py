"""Root gaps for a whole class at once: the earliest weak prerequisite behind each weak concept.

One or two answers cannot show that a prerequisite is weak, but a gap also drags down what builds on it. So each
candidate is weighed by how well it explains the student's answers on it and on everything that depends on it.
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


def find_roots(room: Classroom, cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of `Standing.cells` that are root gaps, by student and then by falling support."""
    support = _support(room, cells)
    # A model is slow to mark down one concept in a strong student, so poor marks make a candidate too.
    half = cells.sound_maximum / 2
    poor_marks = (cells.sound_points < half) | ((cells.sound_points <= half) & (support > PLAUSIBLE))
    candidate = ((cells.missed > 0) & (cells.weak | (cells.unsettled & poor_marks))).to_numpy()
    # A firm gap stands before everything that builds on it; a doubtful one only if it explains more.
    claim = np.where(candidate, np.where(cells.firm, np.inf, support), -np.inf)
    root = candidate & (_best_earlier_claim(room, cells, claim) < support)
    return cells.assign(support=support)[root].sort_values(["student", "support"], ascending=[True, False])


def dependants(room: Classroom) -> np.ndarray:
    """[concepts, concepts]: true where the column's concept builds on the row's, directly or not."""
    before, after, _ = room.edges
    reach = np.zeros((len(room.concepts),) * 2, bool)
    for edge in np.argsort(-before):  # codes are in prerequisite order, so each later row is complete when it is read
        reach[before[edge]] |= reach[after[edge]]
        reach[before[edge], after[edge]] = True
    return reach


def _support(room: Classroom, cells: pd.DataFrame) -> np.ndarray:
    """The log odds of "a gap here, and its effects" against "no gap here or after"."""
    weight = MOST_ANSWERS / np.maximum(cells.sound.to_numpy(np.float32), MOST_ANSWERS)
    missed = weight * cells.missed.to_numpy(np.float32)
    right = weight * cells.sound.to_numpy(np.float32) - missed
    own, weakened = (right * log(p / KNOWN) + missed * log((1 - p) / (1 - KNOWN)) for p in (LACKING, WEAKENED))
    effect = np.log(BLOCKS * np.exp(own) + WEAKENS * np.exp(weakened) + 1 - BLOCKS - WEAKENS)
    at = cells.student.to_numpy(), cells.concept.to_numpy()
    shape, (before, after, _) = (len(room.students), len(room.concepts)), room.edges
    later = (sparse.csr_array((effect, at), shape) @ dependants(room).T.astype(np.float32, order="C"))[at]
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
