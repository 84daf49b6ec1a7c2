"""What a class's answers say about each edge: the association rule "has the concept, so has its prerequisite"."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from kt_core.classroom import RIGHT_ABOVE, Classroom

AGREE, MIXED, CONTRADICT, TOO_FEW = "Agree", "Mixed", "⚠ Contradict", "Too few"
FEWEST_STUDENTS = 5
USUAL_CONFIDENCE = 0.7  # a true edge falls short of 1, since marks are noisy
SIGNIFICANCE = 0.05
_EDGES_A_BLOCK = 500


def edge_strength(room: Classroom) -> pd.DataFrame:
    """prerequisite, concept, weight, students, support, confidence, exceptions, verdict, earned: a row an edge.

    A student *has* a concept with a mean credit above a half. Of the `students` with answers on both ends, `support`
    is the share who have both. Of those who have the concept, `confidence` is the share who have its prerequisite, and
    `exceptions` counts the rest. `earned` is the weight on the edge's λ that these scores would give; its mean is 1.
    """
    count = room.tally()
    answered = np.ascontiguousarray((count > 0).T)
    has = np.ascontiguousarray((room.tally(room.credit) > RIGHT_ABOVE * count + 1e-9).T)
    before, after, _ = room.edges
    blocks = [slice(start, start + _EDGES_A_BLOCK) for start in range(0, len(before) + 1, _EDGES_A_BLOCK)]

    def students_with(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.concatenate([(first[before[rows]] & second[after[rows]]).sum(1) for rows in blocks])

    students, both = students_with(answered, answered), students_with(has, has)
    exceptions, on_the_way = students_with(answered & ~has, has), students_with(has, answered & ~has)
    confidence = pd.Series(both) / (both + exceptions)
    # Under a true edge, exceptions are rare, and rarer than students who have the prerequisite and are on the way.
    contradicted = _too_many(exceptions, both, 1 - USUAL_CONFIDENCE) & _too_many(exceptions, on_the_way, 0.5)
    few = both + exceptions < FEWEST_STUDENTS
    # The less support an edge has, the nearer its confidence is kept to the usual one.
    believed = (both + FEWEST_STUDENTS * USUAL_CONFIDENCE) / (both + exceptions + FEWEST_STUDENTS)
    margin = np.maximum(believed - 0.5, 0)
    return room.prerequisites().assign(
        students=students,
        support=pd.Series(both) / students,
        confidence=confidence,
        exceptions=exceptions,
        verdict=np.select([few, contradicted, confidence >= USUAL_CONFIDENCE], [TOO_FEW, CONTRADICT, AGREE], MIXED),
        earned=(margin / margin.mean()).round(2) if margin.any() else margin,
    )


def _too_many(these: np.ndarray, others: np.ndarray, share: float) -> np.ndarray:
    """A one-sided binomial test that `these` are more than this share of the two together."""
    return bdtrc(these - 1, these + others, share) < SIGNIFICANCE
