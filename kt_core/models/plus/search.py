"""Fits the dynamics to the filter's forecasts, by Newton's steps on their logarithms.

Running the filter is most of the work, so the steps are taken on a stand-in, in which each forecast's logit is linear
in each number. That is nearly exact for a small variance, so many effects need measuring only once.
The eases may stretch and shift with the dynamics: held still, they would resist any change of scale.
"""

import numpy as np
from numpy import ndarray
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.models.plus.belief import Difficulty, Filter, chance
from kt_core.models.plus.kernel import EASE, Dynamics

FITTED = Dynamics._fields.index("exception")  # the fields before it
NUMBERS = FITTED + 2  # a point holds their logarithms, and then the eases' stretch and shift
VARIANCES = ("general", "graph", "own", "own_drift", "general_drift", "form", "pause_drift")
FEWEST_ANSWERS, MOST_ANSWERS = 6_000, 60_000  # in the sample, which is otherwise an eighth of them
LONGEST_HISTORY = 200
NUDGE = 0.02
NEWTON_STEPS = 3
LONGEST_STEP = 1.5
FAINT = 3.0  # a number matters if the squares of its logarithm's effects on the logits add up to more
NEAR = 0.5  # those that matter are measured again once any of their logarithms has moved this far
PRIOR_VARIANCE = 3.0  # of each logarithm
LOWEST = {"general": 0.7}  # one short quiz can hide how a class differs, and its students would all look alike
# The highest floor is one option in four. Marks that all lie near 70%, as in adaptive practice, would pass for luck.
HIGHEST = {"guess": 1 / 3, "slip": 0.08}
FIRM, FIRM_VARIANCE = ("general", "form"), 0.5  # a few quizzes hardly tell these two apart
SHARED_VARIANCE = 1.0  # of the variances' logarithms together: a class may be spread more widely in every way at once
EASE_VARIANCE = 0.04  # of the eases' stretch and shift


class Search:
    def __init__(self, room: Classroom) -> None:
        self._sampled = _sample(room)
        self._room = room.at(self._sampled)
        self._rates = np.zeros((NUMBERS, len(self._room.credit)))  # of change of each logit with each number
        self._measured_at = np.full(NUMBERS, np.nan)

    def step(self, dynamics: Dynamics, difficulty: Difficulty) -> Dynamics:
        sample = Filter(self._room, Difficulty(*(values[self._sampled] for values in difficulty)))
        ease = sample.answers.difficulty[EASE].copy()

        def logits(point: ndarray) -> ndarray:
            tried = _dynamics(point)
            sample.answers.difficulty[EASE] = ease * np.exp(point[-2]) + point[-1]
            p = chance(sample.forecast(tried).logit.astype(float), tried)
            return np.log(p / (1 - p))

        point = _point(dynamics)
        here = logits(point)
        for number in self._stale(point):
            nudged = point + NUDGE * np.eye(NUMBERS)[number]
            self._rates[number] = (logits(nudged) - here) / (np.exp(nudged[number]) - np.exp(point[number]))
            self._measured_at[number] = point[number]
        return _dynamics(self._best_near(point, here))

    def _stale(self, point: ndarray) -> ndarray:
        matters = np.square(self._rates).sum(1) * np.exp(2 * point) > FAINT
        moved = (np.abs(point - self._measured_at)[matters] > NEAR).any()
        return np.flatnonzero(np.isnan(self._measured_at) | (matters & moved))

    def _best_near(self, start: ndarray, logits: ndarray) -> ndarray:
        """By the stand-in, which gives these `logits` at `start`."""
        prior = _prior_precision()
        point = start
        for _ in range(NEWTON_STEPS):
            p = expit(logits + (np.exp(point) - np.exp(start)) @ self._rates)
            effects = self._rates * np.exp(point)[:, None]
            pull = effects @ (self._room.credit - p)
            # A number that is pulled down loses its effect as it goes. Without that bend, the steps swing to and fro.
            curvature = effects * (p * (1 - p)) @ effects.T + np.diag(np.maximum(-pull, 0))
            step = np.linalg.solve(curvature + prior, pull - prior @ (point - _point(Dynamics())))
            point = (point + step).clip(start - LONGEST_STEP, start + LONGEST_STEP)
            point = point.clip(_bounds(LOWEST, -np.inf), _bounds(HIGHEST, np.inf))
        return point


def _point(dynamics: Dynamics) -> ndarray:
    return np.r_[np.log(dynamics[:FITTED]), 0, 0]


def _dynamics(point: ndarray) -> Dynamics:
    return Dynamics(*np.exp(point[:FITTED]).tolist())


def _bounds(limits: dict[str, float], otherwise: float) -> ndarray:
    bounds = np.full(NUMBERS, otherwise)
    bounds[[Dynamics._fields.index(name) for name in limits]] = np.log(list(limits.values()))
    return bounds


def _prior_precision() -> ndarray:
    fields = Dynamics._fields[:FITTED]
    together = np.r_[np.isin(fields, VARIANCES), 0, 0]
    alone = np.r_[np.where(np.isin(fields, FIRM), FIRM_VARIANCE, PRIOR_VARIANCE), EASE_VARIANCE, EASE_VARIANCE]
    return np.linalg.inv(np.diag(alone) + SHARED_VARIANCE * np.outer(together, together))


def _sample(room: Classroom) -> ndarray:
    """The positions of the first answers of evenly spaced students."""
    length = LONGEST_HISTORY * max(1, 30 // len(room.students))
    wanted = np.clip(len(room.credit) // 8, FEWEST_ANSWERS, MOST_ANSWERS)
    stride = -(-np.minimum(np.diff(room.start), length).sum() // wanted)
    rows = np.flatnonzero(room.student % stride == 0)
    sitting = room.opens_sitting[rows].cumsum()
    shuffled = rows[np.lexsort((_fingerprints(room)[room.question[rows]], sitting))]
    return shuffled[rows - room.start[room.student[rows]] < length]


def _fingerprints(room: Classroom) -> ndarray:
    """[questions]: numbers made from the marks alone. In their order, a sitting is the same however it was listed."""
    student_total = np.bincount(room.student, room.credit)
    return np.sin(np.bincount(room.question, room.credit * student_total[room.student]))
