"""The pair classifier that learns from a teacher's decisions: a logistic regression that corrects the first odds."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from kt_core.prerequisites.candidates import Candidates

_SIGNAL_PRIOR = 20.0  # the precision of a change to a signal's weight, as a share of that weight
_GRAPH_PRIOR = 5.0
_FOLDS = 12

Edges = tuple[np.ndarray, np.ndarray]  # (before, after)


def learned_odds(found: Candidates, edges: Edges, decided: np.ndarray, accepted: np.ndarray) -> np.ndarray:
    """[pairs]: the log odds. `decided` holds rows of the candidates, oldest first, and `accepted` the verdicts."""
    if accepted.all() or not accepted.any():
        return found.odds
    graph, refused = _matrix(found, *edges), _pairs(found, decided[~accepted])
    # A decision is described by those of earlier folds only. Later ones would give its verdict away, since what is
    # offered next depends on it.
    folds = []
    for fold in np.array_split(np.arange(len(decided)), min(_FOLDS, len(decided))):
        since, verdicts = decided[fold[0] :], accepted[fold[0] :]
        earlier = graph - _pairs(found, since[verdicts]), refused - _pairs(found, since[~verdicts])
        folds.append(_features(found, decided[fold], *earlier))
    past = np.concatenate(folds, dtype=float)
    prior = np.where(np.arange(past.shape[1]) <= found.signals.shape[1], _SIGNAL_PRIOR, _GRAPH_PRIOR)
    usual = past.mean(0)
    shift, weights = _fit(past - usual, accepted, found.odds[decided], prior)
    now = _features(found, slice(None), graph, refused)
    return found.odds + now @ weights.astype(np.float32) + np.float32(shift - usual @ weights)


def _features(found: Candidates, rows: np.ndarray | slice, *known: sparse.csr_array) -> np.ndarray:
    """The signals, and how often each set of known pairs has either end of a candidate, or a concept like it."""
    before, after, alike = found.before[rows], found.after[rows], found.neighbours
    counts = []
    for needs in known:
        counts += [needs.sum(axis)[end] for axis in (0, 1) for end in (before, after)]
        counts += [table.tocsr().sorted_indices()[after, before] for table in (alike @ needs, needs @ alike.T, needs.T)]
    return np.column_stack([found.signals.to_numpy()[rows], found.odds[rows], *np.log1p(counts, dtype=np.float32)])


def _pairs(found: Candidates, rows: np.ndarray) -> sparse.csr_array:
    return _matrix(found, found.before[rows], found.after[rows])


def _matrix(found: Candidates, before: np.ndarray, after: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(before), np.float32), (after, before)), (len(found.names),) * 2)


def _fit(features: np.ndarray, label: np.ndarray, offset: np.ndarray, prior: np.ndarray) -> tuple[float, np.ndarray]:
    """(intercept, weights). scikit-learn's takes no offset, and without one it would forget the first odds."""
    from scipy.optimize import minimize

    features, prior = np.c_[np.ones(len(features)), features], np.r_[1.0, prior]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = offset + features @ weights
        value = np.logaddexp(0, odds).sum() - odds[label].sum() + prior @ weights**2 / 2
        return value, (expit(odds) - label) @ features + prior * weights

    best = minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B").x
    return best[0], best[1:]
