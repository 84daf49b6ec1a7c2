"""The ease of each item, and the class's level on each concept, as one sparse Gaussian model.

An item's ease is its question's own part plus the mean level of its concepts when the class met it. A concept's level
is a regression on its traits, plus a part that is smooth along the graph, plus a random walk through the course.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import SuperLU, splu

from kt_core.classroom import Classroom
from kt_core.classroom.graph import depths
from kt_core.models.plus.belief import REACH, laplacian
from kt_core.models.plus.items import PERIODS, Items

TRAIT_VARIANCES = np.array([0.1, 0.1, 2.0])  # of the coefficients of `traits`
SPREAD_PRIOR_WIDTH = 1.0  # of the logarithm of each fitted variance


class Spreads(NamedTuple):
    """Fitted variances, at their prior values."""

    question: float = 0.6
    concept: float = 0.4  # of the walk's start
    walk: float = 1.0  # over the whole course
    smooth: float = 0.5


class Evidence(NamedTuple):
    """What the answers say of each item's ease, as a Gaussian likelihood, [items]."""

    precision: np.ndarray
    shift: np.ndarray  # the precision times the likeliest ease


class Levels:
    """The unknowns are, in order: questions, nodes (a concept in a period), concepts' smooth parts, and traits."""

    def __init__(self, room: Classroom, items: Items, walk: bool) -> None:
        concepts, count = len(room.concepts), np.diff(room.tag_start)[items.question]
        self.tag_item, self.tag_concept = (codes.astype(int) for codes in room.tags_of(items.question))
        asked, self.question = np.unique(items.question, return_inverse=True)
        met = self.tag_concept * (PERIODS + 1) + items.period[self.tag_item] * walk
        unmet = np.setdiff1d(np.arange(concepts), self.tag_concept) * (PERIODS + 1)
        nodes = np.union1d(met, unmet)
        self.tag_node, (self.node_concept, period) = np.searchsorted(nodes, met), np.divmod(nodes, PERIODS + 1)

        sizes = len(asked), len(nodes), concepts, len(TRAIT_VARIANCES)
        question, node, smooth, shared = (_picker(sizes, block) for block in range(4))
        self.to_level = (
            node + (smooth + sparse.csr_array(traits(room)) @ shared)[self.node_concept]
        )  # [nodes, unknowns]
        self.shares = sparse.csr_array(
            (1 / count[self.tag_item], (self.tag_item, self.tag_node)), (len(count), len(nodes))
        )
        self.to_ease = sparse.csr_array(question[self.question] + self.shares @ self.to_level)  # [items, unknowns]

        first = np.r_[True, np.diff(self.node_concept) > 0]
        later = np.flatnonzero(~first)
        elapsed = (period[later] - period[later - 1]) / PERIODS
        self._steps = sparse.diags_array(elapsed**-0.5) @ (node[later] - node[later - 1])
        self._agreed = 1 - 1 / np.bincount(self.tag_node, minlength=len(nodes))[later]  # one question proves no jump
        roughness = sparse.eye_array(concepts) + REACH * laplacian(room)
        fixed = shared.T @ sparse.diags_array(1 / TRAIT_VARIANCES) @ shared
        priors = [part.T @ part for part in (question, node[first], self._steps)]
        priors += [smooth.T @ roughness @ smooth, fixed]
        self._priors = [prior.tocsr() for prior in priors]  # precisions: one for each spread, then the traits'
        self._to_unknowns = self.to_ease.T.tocsr()
        self._ranks = np.array([len(asked), concepts, len(later), concepts])

    def solve(self, each: Iterable[Evidence], spreads: Spreads) -> list[np.ndarray]:
        """The likeliest unknowns, given each body of evidence in turn."""
        prior = sum(part / spread for part, spread in zip(self._priors, (*spreads, 1), strict=True))
        return [_factor(prior + self._information(one)).solve(self._to_unknowns @ one.shift) for one in each]

    def allow_jumps(self, evidence: Evidence, spreads: Spreads) -> None:
        """Loosens the walk where the evidence strains it. Done in turns, this gives its steps a Cauchy's tails."""
        strain = self._agreed * (self._steps @ self.solve([evidence], spreads)[0]) ** 2 / spreads.walk
        stiffness = sparse.diags_array(1 / (1 + strain))
        self._priors[Spreads._fields.index("walk")] = (self._steps.T @ stiffness @ self._steps).tocsr()

    def doubts(self, evidence: Evidence, spreads: Spreads) -> tuple[np.ndarray, np.ndarray]:
        """The variances of the items' eases and of the concepts' levels, as if each concept stood alone."""
        keep = 1 / (1 + spreads.question * np.bincount(self.question, evidence.precision))[self.question]
        node_precision = self.shares.T @ (evidence.precision * keep)
        level = 1 / (1 / (spreads.concept + spreads.smooth / 2) + np.bincount(self.node_concept, node_precision))
        return spreads.question * keep + keep**2 * (self.shares @ level[self.node_concept]), level

    def likeliest_spreads(self, evidence: Evidence, guess: Spreads) -> Spreads:
        """By marginal likelihood, under a log-normal prior."""
        precision = _mixer([*self._priors, self._information(evidence)])
        shift, prior = self._to_unknowns @ evidence.shift, np.log(Spreads())

        def deviance(logs: np.ndarray) -> float:
            factor = _factor(precision(np.r_[np.exp(-logs), 1, 1]))
            fit = np.log(np.abs(factor.U.diagonal())).sum() + self._ranks @ logs - shift @ factor.solve(shift)
            return fit + (((logs - prior) / SPREAD_PRIOR_WIDTH) ** 2).sum()

        limits, options = np.c_[prior - 5, prior + 4], {"maxiter": 4, "maxfun": 40, "eps": 1e-4}
        return Spreads(*np.exp(minimize(deviance, np.log(guess), method="L-BFGS-B", bounds=limits, options=options).x))

    def _information(self, evidence: Evidence) -> sparse.csr_array:
        weighted = self._to_unknowns.copy()
        weighted.data *= evidence.precision[weighted.indices]
        return weighted @ self.to_ease


def traits(room: Classroom) -> np.ndarray:
    """[concepts, 3]: the depth in the graph, the log of how many students reach it, and last a constant.

    Where students choose their work, a concept that few of them reach is usually a hard one.
    """
    depth = np.sqrt(list(map(depths(room.graph).__getitem__, room.concepts)))
    reach = np.log1p(np.count_nonzero(room.tally(), axis=0))
    return np.c_[(depth - depth.mean()) / (depth.std() or 1), reach - reach[reach > 0].mean(), np.ones(len(depth))]


def _mixer(parts: list[sparse.csr_array]) -> Callable[[np.ndarray], sparse.csr_array]:
    """From weights to the weighted sum of `parts`. Their entries are lined up once, which makes each sum quick."""
    places = sparse.csr_array(sum(map(abs, parts)))
    entries = np.array([part[places.nonzero()] for part in parts])
    return lambda weights: sparse.csr_array((weights @ entries, places.indices, places.indptr), places.shape)


def _factor(precision: sparse.csr_array) -> SuperLU:
    """The matrix is symmetric, so its transpose is the column format for free; and positive, so it needs no pivots."""
    return splu(precision.T, diag_pivot_thresh=0, options={"SymmetricMode": True})


def _picker(sizes: tuple[int, ...], block: int) -> sparse.csr_array:
    """The matrix that picks one block out of the unknowns."""
    return sparse.eye_array(sizes[block], sum(sizes), k=sum(sizes[:block]), format="csr")
