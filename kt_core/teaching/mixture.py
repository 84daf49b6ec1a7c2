"""A logistic regression in which each student is at one of a few standings, and nobody says which.

    logit(chance) = the answer's row of the design · effects + the student's standing + growth + leeway × their turn

The standings' shares are learnt too, so a class may be a bell curve, or split into those who know and those who don't.
Growth does not show in a student who is only guessing. A turn is a student's own departure from the others.

Every effect has a standard normal prior, so the caller scales the design. Shapes: A answers, S students, N nodes (a
standing with a turn), E effects in the design, and W weights on the nodes' features.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, log_softmax

STANDINGS = np.linspace(-3, 3, 9)  # logits
USUAL_SPREAD = 1.0  # of the standings, before any answer is seen
# Prior standard deviations of the weights in the log of a standing's share.
OWN_SHARE = 0.7  # of that standing alone
SHIFT = 1.5  # on the standing, which moves the bell curve
WIDTH = 0.2  # on its square, which widens it
LEAD = 0.2  # on the standing × the student's lead in other work
GUESS = 0.2  # the chance of a right answer with no skill
TURNS = np.array([-np.sqrt(3), 0, np.sqrt(3)])  # with TURN_SHARES, the Gauss-Hermite rule for a standard normal
TURN_SHARES = np.array([1, 4, 1]) / 6
NODES = len(STANDINGS) * len(TURNS)

MOST_STEPS = 50  # of Newton's method
LONGEST_STEP = 1.0  # prior standard deviations; a full step can overshoot when all of the marks agree
MOST_HALVINGS = 8
CONVERGED = 0.02

_STANDING = np.repeat(STANDINGS, len(TURNS))  # [N]
_TURN = np.tile(TURNS, len(STANDINGS))  # [N]
_USUAL = -((_STANDING / USUAL_SPREAD) ** 2) / 2 + np.log(np.tile(TURN_SHARES, len(STANDINGS)))  # [N]
# With chance = GUESS + (1 - GUESS) × expit(skill), this is the slope of logit(chance) on skill.
_GROWS = np.clip((1 - GUESS / expit(_STANDING)) / (1 - GUESS), 0, 1)  # [N]


class Answers(NamedTuple):
    """All but `lead` are [A]."""

    student: np.ndarray  # counted from 0
    credit: np.ndarray
    weight: np.ndarray  # how many right-or-wrong answers it is worth
    growth: np.ndarray  # logits
    leeway: np.ndarray  # the standard deviation of the student's turn in this answer
    lead: np.ndarray  # [S]: how far ahead of the others each student is in other work, in logits


class _Point(NamedTuple):
    found: np.ndarray  # [E + W]
    effects: np.ndarray  # [E]
    chance: np.ndarray  # [A, N]
    prior: np.ndarray  # [S, N]: each student's chance of being at each node
    shares: np.ndarray  # [S, N]: the same, given their answers
    height: float  # the log posterior


class Mixture:
    """The likeliest `effects`, and their `covariance` by the Laplace approximation.

    `found` is the effects and then the weights, and can be the `start` of a similar fit.
    """

    def __init__(
        self, answers: Answers, design: np.ndarray, offset: np.ndarray, start: np.ndarray | None = None
    ) -> None:
        self._answers = answers
        self._design = design  # [A, E]
        self._without_turn = offset[:, None] + _STANDING + np.outer(answers.growth, _GROWS)  # [A, N]
        self._with_turn = self._without_turn + np.outer(answers.leeway, _TURN)
        self._features = _features(answers.lead)
        count, width = design.shape
        students = len(answers.lead)
        self._by_student = sparse.csr_array((np.ones(count), (answers.student, np.arange(count))), (students, count))
        # Row s × E + e sums column e over the answers of student s.
        row, column = np.nonzero(design)
        cells = design[row, column], (answers.student[row] * width + column, row)
        self._by_student_and_effect = sparse.csr_array(cells, (students * width, count))

        self._point, covariance = self._climb(np.zeros(width + self._features.shape[2]) if start is None else start)
        self.found = self._point.found
        self.effects = self._point.effects
        self.covariance = covariance[:width, :width]

    def turns(self) -> tuple[np.ndarray, np.ndarray]:
        """[S] twice: the mean and the variance of each student's turn."""
        mean = self._point.shares @ _TURN
        return mean, self._point.shares @ _TURN**2 - mean**2

    def forecast(self, hidden: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """[A]: the chances under these `effects` and with no turn, with standings from the answers not `hidden`."""
        shares = self._at(self._point.found, self._answers.weight * ~hidden).shares[self._answers.student]
        return (shares * expit(self._without_turn + (self._design @ effects)[:, None])).sum(axis=1)

    def _climb(self, start: np.ndarray) -> tuple[_Point, np.ndarray]:
        """The likeliest point and its covariance, by Newton's method."""
        weight = self._answers.weight
        point = self._at(start, weight)
        for _ in range(MOST_STEPS):
            slope, information = self._derivatives(point)
            # The likelihood of a mixture is not concave everywhere.
            values, vectors = np.linalg.eigh(information)
            covariance = vectors / (1 + values.clip(min=0)) @ vectors.T
            step = covariance @ (slope - point.found)
            if (longest := np.abs(step).max()) < CONVERGED:
                break
            step *= min(1, LONGEST_STEP / longest)
            trials = (self._at(point.found + step / 2**halvings, weight) for halvings in range(MOST_HALVINGS))
            if (higher := next((trial for trial in trials if trial.height > point.height), None)) is None:
                break
            point = higher
        return point, covariance

    def _at(self, found: np.ndarray, weight: np.ndarray) -> _Point:
        effects, weights = np.split(found, [self._design.shape[1]])
        log_odds = self._with_turn + (self._design @ effects)[:, None]
        log_prior = log_softmax(_USUAL + self._features @ weights, axis=1)
        odds = np.exp(log_odds)
        likelihood = weight[:, None] * (self._answers.credit[:, None] * log_odds - np.log(1 + odds))
        joint = log_prior + self._by_student @ likelihood
        peak = joint.max(axis=1, keepdims=True)
        shares = np.exp(joint - peak)
        total = shares.sum(axis=1, keepdims=True)
        height = (peak + np.log(total)).sum() - found @ found / 2
        return _Point(found, effects, odds / (1 + odds), np.exp(log_prior), shares / total, height)

    def _derivatives(self, point: _Point) -> tuple[np.ndarray, np.ndarray]:
        """The slope of the log likelihood, and its information by Louis's identity.

        That is the information there would be if the nodes were known, less the variance of the slope over them.
        """
        answers = self._answers
        design = self._design
        width = design.shape[1]
        _, _, chance, prior, shares, _ = point

        residual = answers.weight[:, None] * (answers.credit[:, None] - chance)  # [A, N]
        on_effects = (self._by_student_and_effect @ residual).reshape(len(shares), width, -1).swapaxes(1, 2)
        on_weights = _centred(self._features, prior)
        slopes = np.concatenate([on_effects, on_weights], axis=2)  # [S, N, E + W]

        information = -_scatter(_centred(slopes, shares), shares)
        certainty = answers.weight * (shares[answers.student] * chance * (1 - chance)).sum(axis=1)
        information[:width, :width] += design.T * certainty @ design
        information[width:, width:] += _scatter(on_weights, prior)
        return np.tensordot(shares, slopes), information


def _features(lead: np.ndarray) -> np.ndarray:
    """[S, N, W]: what the log of a node's share rests on."""
    alike = np.c_[OWN_SHARE * (_STANDING[:, None] == STANDINGS), SHIFT * _STANDING, WIDTH * _STANDING**2]
    return np.dstack([np.broadcast_to(alike, (len(lead), *alike.shape)), LEAD * np.outer(lead, _STANDING)])


def _centred(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """[S, N, any], less each student's mean over the nodes."""
    return values - shares[:, None] @ values


def _scatter(centred: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The covariance over the nodes, summed over the students."""
    rows = (centred * np.sqrt(shares)[..., None]).reshape(shares.size, -1)
    return rows.T @ rows
