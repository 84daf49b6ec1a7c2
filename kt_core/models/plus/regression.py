"""Every answer of a course in one regression, so that who was set which question counts.

    logit = the item's ease + the question's slope * (the student's ability + their grasp of its concepts + their form)

The three student terms stand in for the filter, which knows more but cannot be solved together with the eases.
It is fitted by expectation propagation. Each round forecasts every answer from all the others, replaces its
likelihood by a Gaussian near that forecast, and solves the weighted least squares that result.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.models.compiled import kernel
from kt_core.models.plus.belief import Difficulty, bounds, softness
from kt_core.models.plus.kernel import SOFTEN, Dynamics
from kt_core.models.plus.layout import Layout, numbered
from kt_core.models.plus.standings import Standings

SLOPE_VARIANCE = 0.2
SLOPES = (0.2, 2.5)  # never near zero, so that a right answer counts for the student even under a wrong key
SPELL = 8  # answers that share a spell of form, where each is a sitting of its own
MOST_ITERATIONS = 25  # of conjugate gradients in a round; the next round goes on from there
TOLERANCE = 0.02


class HeldOut(NamedTuple):
    """What all the other answers say of each, [answers]."""

    ease: ndarray
    doubt: ndarray
    lead: ndarray  # the sum of the student terms
    lead_variance: ndarray


class Regression:
    """`unknowns` holds those of `standings`, and then the student terms."""

    def __init__(self, standings: Standings, weight: ndarray) -> None:
        self.standings = standings
        self._room = room = standings.layout.room
        self._item = standings.layout.item
        self._weight = weight.astype(f32)
        self._credit = room.credit.astype(f32)
        self._terms, self._term_kind, self._term_share = _student_terms(standings.layout)
        self._from_ease = standings.to_ease.T.tocsr()
        self._from_claims = standings.claims.rows.T.tocsr()
        self.unknowns = np.zeros(standings.size + len(self._term_kind))
        self.slope = np.ones(len(room.questions), f32)
        self.slope_doubt = np.full(len(room.questions), SLOPE_VARIANCE)
        self._held_out_slope = np.ones(len(room.credit), f32)
        self.held_out = _first_guess(room, self._item)

    @property
    def difficulty(self) -> Difficulty:
        """For the training answers, each without its own part in the fit."""
        held_out = self.held_out
        return Difficulty(
            held_out.ease, held_out.doubt, self._held_out_slope, 1 / self._weight, np.zeros_like(held_out.ease)
        )

    def step(self, dynamics: Dynamics) -> None:
        """One round, with the claims as they are now weighed."""
        standings = self.standings
        slope = self.slope[self._room.question]
        precision, target = self._gaussians(dynamics, slope)

        spreads = np.array([dynamics.general, dynamics.own + dynamics.graph, dynamics.form])
        term_prior = 1 / (spreads[self._term_kind] * self._term_share)
        on_lead = precision * slope**2
        term_precision = term_prior + sum(np.bincount(term, on_lead, len(term_prior)) for term in self._terms)
        lead_variance = sum(1 / (term_precision.astype(f32)[term] - on_lead).clip(1e-3) for term in self._terms)
        # An answer says less about the ease, the less is known of the student.
        on_ease = precision / (1 + on_lead * lead_variance)
        self.item_precision = np.bincount(self._item, on_ease)
        posterior = standings.posterior(self.item_precision)
        self._solve(posterior.solve, precision, target, slope, term_prior, term_precision)
        self.claim_variances, self.item_variances = standings.variances(posterior)

        # At the optimum each part has moved, from where the other answers put it, by its variance times this pull.
        course, students = np.split(self.unknowns, [standings.size])
        ease = (standings.to_ease @ course).astype(f32)[self._item]
        lead = sum(students.astype(f32)[term] for term in self._terms)
        pull = precision * (target - ease - slope * lead)
        doubt = self.item_variances.astype(f32)[self._item]
        doubt /= (1 - on_ease * doubt).clip(0.05)
        self.held_out = HeldOut(ease - doubt * pull, doubt, lead - lead_variance * slope * pull, lead_variance)

    def reweigh(self, dynamics: Dynamics) -> None:
        """Fits the slopes, the spreads and the weight of each claim to the last round."""
        self.standings.claims.reweigh(self.unknowns[: self.standings.size], self.claim_variances)
        question = self._room.question
        slope = self.slope[question]
        logit, scale = self._forecast(slope)
        gradient, curvature = _score(self._credit, logit, dynamics)
        effect = scale * (self.held_out.lead - logit * scale * SOFTEN * slope * self.held_out.lead_variance)
        weight = np.minimum(self._weight, 1)
        precision = weight * effect**2 * curvature
        shift = precision * slope + weight * effect * gradient
        total_precision, total_shift = (
            np.bincount(question, values, len(self.slope)) + 1 / SLOPE_VARIANCE for values in (precision, shift)
        )
        self.slope = (total_shift / total_precision).clip(*SLOPES).astype(f32)
        self.slope_doubt = 1 / total_precision
        without_own = (total_shift[question] - shift) / (total_precision[question] - precision)
        self._held_out_slope = without_own.clip(*SLOPES).astype(f32)

    def _forecast(self, slope: ndarray) -> tuple[ndarray, ndarray]:
        """Each answer's logit from all the others, and the flattening that is in it."""
        ease, doubt, lead, lead_variance = self.held_out
        scale = 1 / softness(slope**2 * lead_variance + doubt)
        return scale * (slope * lead + ease), scale

    def _gaussians(self, dynamics: Dynamics, slope: ndarray) -> tuple[ndarray, ndarray]:
        """Each answer as a noisy reading of its unflattened logit: the precision, and the value read."""
        logit, scale = self._forecast(slope)
        gradient, curvature = _score(self._credit, logit, dynamics)
        # The forecast allows for the doubt about the logit. Dividing that out again leaves the answer's own evidence.
        explained = (1 - scale**2) / SOFTEN * curvature
        precision = self._weight * scale**2 * curvature / (1 - explained).clip(0.3)
        return precision, (logit + gradient / curvature) / scale

    def _solve(
        self, solve_course: Callable[[ndarray], ndarray], precision: ndarray, target: ndarray, slope: ndarray,
        term_prior: ndarray, term_precision: ndarray,
    ) -> None:  # fmt: skip
        """By conjugate gradients, preconditioned with the course's exact solution for fixed students."""
        standings = self.standings
        claims = standings.claims
        size = standings.size

        def downhill(unknowns: ndarray, targets: ndarray, centres: ndarray | float) -> ndarray:
            course = unknowns[:size]
            students = unknowns[size:]
            ease = standings.to_ease @ course
            on_items, on_students = _pulls(ease, students, self._item, self._terms, slope, precision, targets)
            on_claims = (centres - claims.rows @ course) / claims.variance
            on_course = self._from_ease @ on_items + self._from_claims @ on_claims
            return np.concatenate([on_course, on_students - term_prior * students])

        def precondition(pulls: ndarray) -> ndarray:
            return np.concatenate([solve_course(pulls[:size]), pulls[size:] / term_precision])

        shape = (len(self.unknowns),) * 2
        nothing = np.zeros_like(target)
        curvature = LinearOperator(shape, lambda direction: -downhill(direction, nothing, 0.0), dtype=float)
        inverse = LinearOperator(shape, precondition, dtype=float)
        pulls = downhill(self.unknowns, target, claims.centre)
        self.unknowns += cg(curvature, pulls, M=inverse, rtol=TOLERANCE, maxiter=MOST_ITERATIONS)[0]


@kernel
def _pulls(
    ease: ndarray, students: ndarray, item: ndarray, terms: ndarray, slope: ndarray, precision: ndarray, target: ndarray
) -> tuple[ndarray, ndarray]:
    """The gradient of the answers' log likelihood, in the items' eases and in the student terms."""
    on_items = np.zeros(len(ease))
    on_students = np.zeros(len(students))
    for t in range(len(item)):
        ability = np.uint64(terms[0, t])
        grasp = np.uint64(terms[1, t])
        form = np.uint64(terms[2, t])
        lead = students[ability] + students[grasp] + students[form]
        pull = precision[t] * (target[t] - ease[np.uint64(item[t])] - slope[t] * lead)
        on_items[np.uint64(item[t])] += pull
        on_students[ability] += slope[t] * pull
        on_students[grasp] += slope[t] * pull
        on_students[form] += slope[t] * pull
    return on_items, on_students


def _student_terms(layout: Layout) -> tuple[ndarray, ndarray, ndarray]:
    """Each answer's three terms [3, answers], and each term's kind and its share of that kind's variance."""
    room = layout.room
    tags = np.diff(room.tag_start)
    lowest, highest = (bound.reduceat(room.tag_concept, room.tag_start[:-1]) for bound in (np.minimum, np.maximum))
    topic = numbered(lowest, highest, tags)[0]  # nearly always one for each set of concepts
    ability, abilities = numbered(room.student, room.sat_in)
    grasp, grasps = numbered(room.student, topic[room.question])
    place = np.arange(len(room.credit)) - room.start[room.student]
    sitting = layout.sittings.of_answer
    opens = room.opens_sitting & ((place % SPELL == 0) | (sitting != np.roll(sitting, 1)))
    sizes = len(abilities), len(grasps), opens.sum()
    terms = np.array([ability, sizes[0] + grasp, sizes[0] + sizes[1] + opens.cumsum() - 1], np.int32)
    share = np.r_[np.ones(sizes[0]), 1 / tags[room.question[grasps]], np.ones(sizes[2])]
    return terms, np.repeat(np.arange(3), sizes), share


def _first_guess(room: Classroom, item: ndarray) -> HeldOut:
    """From each item's share of right answers, drawn towards the course's."""
    share = (np.bincount(item, room.credit) + 4 * room.credit.mean() + 0.5) / (np.bincount(item) + 5)
    ease = (softness(1.0) * np.log(share / (1 - share))).astype(f32)[item]
    return HeldOut(ease, np.zeros_like(ease), np.zeros_like(ease), np.ones_like(ease))


def _score(credit: ndarray, logit: ndarray, dynamics: Dynamics) -> tuple[ndarray, ndarray]:
    """The slope of each answer's log likelihood in its logit, and its curvature.

    That is the Fisher information or, if larger, the curvature seen. Near the guessing floor the first is too small:
    Newton's steps for a question that everybody gets wrong would swing to and fro.
    """
    floor, span = bounds(dynamics)
    unaided = expit(logit.clip(-9, 9))
    p = floor + span * unaided
    rise = span * unaided * (1 - unaided)
    gradient = rise * (credit - p) / (p * (1 - p))
    seen = rise**2 * (credit / p**2 + (1 - credit) / (1 - p) ** 2) + gradient * (2 * unaided - 1)
    return gradient, np.maximum(rise**2 / (p * (1 - p)), seen)
