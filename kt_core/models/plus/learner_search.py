"""Fits the learner's numbers, by Gauss-Newton steps on their logarithms.

The eases may stretch and shift with them: held still, they would resist any change of scale.
"""

import numpy as np
from scipy.special import expit, logit

from kt_core.classroom import Classroom
from kt_core.models.plus.belief import Difficulty, Filter, chance
from kt_core.models.plus.kernel import Learner

SAMPLE_ANSWERS, SAMPLE_LENGTH = 60_000, 400  # enough for so few numbers
VARIANCES = ("general", "graph", "own", "own_drift", "general_drift", "form", "pause_drift")
NUDGE, LONGEST_STEP = 0.02, 1.5
NEAR = 1.0  # measuring each number's effect is most of the work, so it is not done again within this distance


class LearnerSearch:
    def __init__(self, room: Classroom) -> None:
        self._sampled = _sample(room)
        self._filter = Filter(room.where(self._sampled))
        self._effects, self._travelled = np.empty(0), np.inf

    def step(self, learner: Learner, difficulty: Difficulty) -> tuple[Learner, Difficulty]:
        part = Difficulty(*(values[self._sampled] for values in difficulty))

        def logits(point: np.ndarray) -> np.ndarray:
            numbers, eased = _moved(point, part)
            return logit(chance(self._filter.forecast(numbers, eased).logit.astype(float), numbers))

        point, prior, pull = np.r_[np.log(learner), 0, 0], np.r_[np.log(Learner()), 0, 0], _prior_precision()
        here = logits(point)
        if self._travelled > NEAR:
            self._effects = np.array([(logits(point + NUDGE * axis) - here) / NUDGE for axis in np.eye(len(point))])
            self._travelled = 0.0
        p, effects = expit(here), self._effects
        gradient = effects @ (self._filter.room.credit - p) - pull @ (point - prior)
        step = np.linalg.solve(effects * (p * (1 - p)) @ effects.T + pull, gradient)
        length = np.abs(step).max()
        self._travelled += length
        return _moved(point + step / max(1, length / LONGEST_STEP), difficulty)


def _moved(point: np.ndarray, of: Difficulty) -> tuple[Learner, Difficulty]:
    """`point` holds the logarithms of the learner's numbers, then the eases' stretch and shift."""
    stretch, shift = point[-2:].astype(np.float32)
    return Learner(*np.exp(point[:-2]).tolist()), of._replace(ease=of.ease * np.exp(stretch) + shift)


def _prior_precision() -> np.ndarray:
    """Each logarithm has variance 2, and the variances share a further 1, since a class may be spread more widely in
    every way at once. The eases' stretch and shift have 0.04."""
    together = np.r_[np.isin(Learner._fields, VARIANCES), 0, 0]
    alone = np.r_[np.full(len(Learner._fields), 2.0), 0.04, 0.04]
    return np.linalg.inv(np.diag(alone) + np.outer(together, together))


def _sample(room: Classroom) -> np.ndarray:
    """[answers]: the first answers of evenly spaced students."""
    length = SAMPLE_LENGTH * max(1, 10 // len(room.students))
    stride = -(-np.minimum(np.diff(room.start), length).sum() // SAMPLE_ANSWERS)
    return (room.student % stride == 0) & (np.arange(len(room.credit)) - room.start[room.student] < length)
