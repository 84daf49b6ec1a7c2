"""Root gaps for a whole class at once: the earliest weak prerequisite behind each weak concept.

One or two answers cannot show that a prerequisite is weak, but a gap also drags down what builds on it. So each
candidate is weighed by how well it explains the student's answers on it and on everything that depends on it.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logit

from kt_core.classroom import Classroom

# Log odds of a gap. Chosen on the tuning seeds of benchmarks/advice.py.
WRONG, RIGHT = 1.3, -1.1  # for each answer
MOST_FROM_MARKS = 6.0  # old answers pile up while a student learns, so the count alone is never decisive
FROM_MODEL = 0.5  # the weight of the model's own log odds
SPREADS = 0.7  # the chance that a gap drags down a concept that builds on it
PLAUSIBLE = 2.0  # the support that makes a candidate of a concept that is still shown as Developing


def find_roots(room: Classroom, cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of `Standing.cells` that are root gaps, by student and then by falling support."""
    support = _support(room, cells)
    doubtful = ~cells.secure & (cells.missed >= cells.sound / 2) & (support > PLAUSIBLE)
    candidate = ((cells.missed > 0) & (cells.weak | doubtful)).to_numpy()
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
    marks = (WRONG * cells.missed + RIGHT * (cells.sound - cells.missed)).clip(-MOST_FROM_MARKS, MOST_FROM_MARKS)
    own = (marks + FROM_MODEL * logit(cells.risk.clip(0.02, 0.98))).to_numpy(np.float32)
    effect = np.log(SPREADS * np.exp(own) + 1 - SPREADS)
    at = cells.student.to_numpy(), cells.concept.to_numpy()
    effects = sparse.csr_array((effect, at), (len(room.students), len(room.concepts)))
    return own + (effects @ dependants(room).T.astype(np.float32, order="C"))[at]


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
