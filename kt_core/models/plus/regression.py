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
from numpy import uint64 as u64
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from kt_core.classroom import Classroom, offsets
from kt_core.models.compiled import kernel
from kt_core.models.plus.belief import Difficulty, bounds, softness
from kt_core.models.plus.kernel import SOFTEN, Dynamics
from kt_core.models.plus.layout import Layout, numbered
from kt_core.models.plus.standings import Standings

SLOPE_VARIANCE = 0.2  # about 1, before it is fitted
SLOPES = (0.2, 2.5)  # never near zero, so that a right answer counts for the student even under a wrong key
SET_APART = 15.0  # times the square of a student's place on an axis, is added to their ability's variance
SLOPE_FIRMNESS = 5.0  # the prior variance weighs as this many slopes that were seen exactly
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
        self._terms, self._term_kind = _student_terms(standings.layout)
        self._set_apart = _set_apart(standings, self._terms)
        self._from_ease = standings.to_ease.T.tocsr()
        self._from_claims = standings.claims.rows.T.tocsr()
        self.unknowns = np.zeros(standings.size + len(self._term_kind))
        self.slope = np.ones(len(room.questions), f32)
        self.slope_doubt = np.full(len(room.questions), SLOPE_VARIANCE)
        self._slope_spread = SLOPE_VARIANCE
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
        slope = self._held_out_slope
        precision, target = self._gaussians(dynamics, slope)

        spreads = np.array([dynamics.general, dynamics.form, dynamics.own + dynamics.graph])
        term_prior = 1 / (spreads[self._term_kind] + self._set_apart)
        on_lead = precision * slope**2
        terms = self._terms.indptr, self._terms.indices, self._terms.data
        term_precision, lead_variance = _lead_variances(*terms, on_lead, term_prior)
        # An answer says less about the ease, the less is known of the student.
        on_ease = precision / (1 + on_lead * lead_variance)
        self.item_precision = np.bincount(self._item, on_ease)
        posterior = standings.posterior(self.item_precision)
        self._solve(posterior.solve, precision, target, slope, term_prior, term_precision)
        self.claim_variances, self.item_variances = standings.variances(posterior)

        # At the optimum each part has moved, from where the other answers put it, by its variance times this pull.
        course, students = np.split(self.unknowns, [standings.size])
        ease = (standings.to_ease @ course).astype(f32)[self._item]
        lead = self._terms @ students.astype(f32)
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
        # What all of a question's answers share belongs to its ease. A slope that took some of it would tie the
        # students' mean to the eases, and the two would swing against each other from round to round.
        on_ease = weight * scale * curvature
        shared = np.bincount(question, on_ease * effect) / np.bincount(question, on_ease * scale).clip(1e-9)
        effect -= scale * shared.astype(f32)[question]
        precision = weight * effect**2 * curvature
        shift = precision * slope + weight * effect * gradient
        total_precision, total_shift = (
            np.bincount(question, values, len(self.slope)) + 1 / self._slope_spread for values in (precision, shift)
        )
        self.slope = (total_shift / total_precision).clip(*SLOPES).astype(f32)
        self.slope_doubt = 1 / total_precision
        settled = 1 - self.slope_doubt / self._slope_spread  # MacKay's rule, as for the claims
        squares = np.square(self.slope - 1).sum()
        self._slope_spread = (squares + SLOPE_FIRMNESS * SLOPE_VARIANCE) / (settled.sum() + SLOPE_FIRMNESS)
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
        terms = self._terms.indptr, self._terms.indices, self._terms.data

        def downhill(unknowns: ndarray, targets: ndarray, centres: ndarray | float) -> ndarray:
            course = unknowns[:size]
            students = unknowns[size:]
            ease = standings.to_ease @ course
            on_items, on_students = _pulls(ease, students, self._item, *terms, slope, precision, targets)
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
    ease: ndarray, students: ndarray, item: ndarray, start: ndarray, term: ndarray, share: ndarray, slope: ndarray,
    precision: ndarray, target: ndarray,
) -> tuple[ndarray, ndarray]:  # fmt: skip
    """The gradient of the answers' log likelihood, in the items' eases and in the student terms."""
    on_items = np.zeros(len(ease))
    on_students = np.zeros(len(students))
    for t in range(len(item)):
        lead = 0.0
        for at in range(u64(start[t]), u64(start[t + 1])):
            lead += share[at] * students[u64(term[at])]
        pull = precision[t] * (target[t] - ease[u64(item[t])] - slope[t] * lead)
        on_items[u64(item[t])] += pull
        for at in range(u64(start[t]), u64(start[t + 1])):
            on_students[u64(term[at])] += share[at] * slope[t] * pull
    return on_items, on_students


@kernel
def _lead_variances(
    start: ndarray, term: ndarray, share: ndarray, on_lead: ndarray, prior: ndarray
) -> tuple[ndarray, ndarray]:
    """Each term's precision, and each answer's lead's variance without that answer, as if the terms stood alone."""
    precision = prior.copy()
    for t in range(len(on_lead)):
        for at in range(start[t], start[t + 1]):
            precision[term[at]] += share[at] ** 2 * on_lead[t]
    variance = np.zeros(len(on_lead), f32)
    for t in range(len(on_lead)):
        for at in range(start[t], start[t + 1]):
            variance[t] += share[at] ** 2 / (precision[term[at]] - share[at] ** 2 * on_lead[t])
    return precision, variance


def _student_terms(layout: Layout) -> tuple[sparse.csr_array, ndarray]:
    """[answers, terms], whose rows hold the ability, the form, then the grasps; and each term's kind."""
    room = layout.room
    answer, concept = room.tagged
    tags = np.diff(room.tag_start)[room.question]
    place = np.arange(len(room.credit)) - room.start[room.student]
    sitting = layout.sittings.of_answer
    opens_spell = room.opens_sitting & ((place % SPELL == 0) | (sitting != np.roll(sitting, 1)))
    ability = numbered(room.student, room.sat_in)[0]
    form = opens_spell.cumsum(dtype=np.int32) - 1
    grasp = numbered(room.student[answer], concept)[0]
    sizes = [codes.max() + 1 for codes in (ability, form, grasp)]

    start = offsets(tags + 2).astype(np.int32)
    grasps = np.arange(len(answer)) + 2 * (answer + 1)
    term = np.empty(start[-1], np.int32)
    term[start[:-1]] = ability
    term[start[:-1] + 1] = sizes[0] + form
    term[grasps] = sizes[0] + sizes[1] + grasp
    share = np.ones(start[-1], f32)
    share[grasps] = 1 / tags[answer]
    return sparse.csr_array((share, term, start), (len(tags), sum(sizes))), np.repeat(
        np.arange(3, dtype=np.int8), sizes
    )


def _set_apart(standings: Standings, terms: sparse.csr_array) -> ndarray:
    """[terms]: further variance for the ability of a student whose questions lie far out along an axis."""
    layout = standings.layout
    ability = terms.indices[terms.indptr[:-1]]
    variance = np.zeros(terms.shape[1])
    for axis in standings.axes[layout.item_question].T:
        place = np.bincount(ability, axis[layout.item]) / np.bincount(ability)
        variance[: len(place)] += SET_APART * place**2
    return variance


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
