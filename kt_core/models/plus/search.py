"""Fits the dynamics to the filter's forecasts, by Gauss-Newton steps on their logarithms.

The eases may stretch and shift with them: held still, they would resist any change of scale.
"""

import numpy as np
from numpy import ndarray

from kt_core.classroom import Classroom
from kt_core.models.plus.belief import Difficulty, Filter, chance
from kt_core.models.plus.kernel import EASE, Dynamics

FITTED = Dynamics._fields.index("exception")  # the fields before it
VARIANCES = ("general", "graph", "own", "own_drift", "general_drift", "form", "pause_drift")
FEWEST_ANSWERS, MOST_ANSWERS = 6_000, 60_000  # in the sample, which is otherwise an eighth of them
LONGEST_HISTORY = 200
NUDGE = 0.02
LONGEST_STEP = 1.5
NEAR = 1.0  # measuring each number's effect is most of the work, so it is not done again within this distance
PRIOR_VARIANCE = 3.0  # of each logarithm
SHARED_VARIANCE = 1.0  # of the variances' logarithms together: a class may be spread more widely in every way at once
EASE_VARIANCE = 0.04  # of the eases' stretch and shift


class Search:
    def __init__(self, room: Classroom) -> None:
        self._sampled = _sample(room)
        self._room = room.where(self._sampled)
        self._effects = np.empty(0)  # [numbers, answers]: of each number on each forecast's logit
        self._travelled = np.inf

    def step(self, dynamics: Dynamics, difficulty: Difficulty) -> Dynamics:
        sample = Filter(self._room, Difficulty(*(values[self._sampled] for values in difficulty)))
        ease = sample.answers.difficulty[EASE].copy()

        def logits(point: ndarray) -> ndarray:
            """`point` holds the logarithms of the dynamics, then the eases' stretch and shift."""
            tried = _dynamics(point)
            sample.answers.difficulty[EASE] = ease * np.exp(point[-2]) + point[-1]
            p = chance(sample.forecast(tried).logit.astype(float), tried)
            return np.log(p / (1 - p))

        point = _point(dynamics)
        here = logits(point)
        if self._travelled > NEAR:
            self._effects = np.array([(logits(point + NUDGE * axis) - here) / NUDGE for axis in np.eye(len(point))])
            self._travelled = 0.0
        p = 1 / (1 + np.exp(-here))
        prior = _prior_precision()
        gradient = self._effects @ (self._room.credit - p) - prior @ (point - _point(Dynamics()))
        step = np.linalg.solve(self._effects * (p * (1 - p)) @ self._effects.T + prior, gradient)
        length = np.abs(step).max()
        self._travelled += length
        return _dynamics(point + step / max(1, length / LONGEST_STEP))


def _point(dynamics: Dynamics) -> ndarray:
    return np.r_[np.log(dynamics[:FITTED]), 0, 0]


def _dynamics(point: ndarray) -> Dynamics:
    return Dynamics(*np.exp(point[:FITTED]).tolist())


def _prior_precision() -> ndarray:
    together = np.r_[np.isin(Dynamics._fields[:FITTED], VARIANCES), 0, 0]
    alone = np.r_[np.full(FITTED, PRIOR_VARIANCE), EASE_VARIANCE, EASE_VARIANCE]
    return np.linalg.inv(np.diag(alone) + SHARED_VARIANCE * np.outer(together, together))


def _sample(room: Classroom) -> ndarray:
    """[answers]: the first answers of evenly spaced students."""
    length = LONGEST_HISTORY * max(1, 30 // len(room.students))
    wanted = np.clip(len(room.credit) // 8, FEWEST_ANSWERS, MOST_ANSWERS)
    stride = -(-np.minimum(np.diff(room.start), length).sum() // wanted)
    return (room.student % stride == 0) & (np.arange(len(room.credit)) - room.start[room.student] < length)
