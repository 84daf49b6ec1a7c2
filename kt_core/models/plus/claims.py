"""A prior made of claims, each that some sum of the unknowns is near a centre. Any of them may be far off.

A claim is a mixture of two Gaussians, calm and far. The solver needs one, so each round gives it the variance under
which its posterior mean is the mixture's. Let the rest of the model say exp(shift x - precision x²/2) of the claim's
error x. Under a prior variance s, x then has variance u = s / (1 + s precision) and mean u shift, and the
evidence for s is sqrt(u / s) exp(u shift² / 2).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.special import expit


class Claim(NamedTuple):
    """Some claims of one kind. Each number may be one for all, or one for each row."""

    kind: str  # a field of the spreads
    rows: sparse.csr_array  # [claims, unknowns]
    scale: ndarray | float = 1.0  # its calm variance is its kind's spread times this
    centre: ndarray | float = 0.0
    far: ndarray | float = 0.0  # the further variance if it is far off; [2, claims] if below and above differ
    odds: ndarray | float = 0.0  # of being far off; likewise
    independent: bool = True  # false for claims about unknowns that other claims of the kind already settle


class Claims:
    """`spreads` and `firmness` are named tuples with a field for each kind."""

    def __init__(self, claims: Sequence[Claim], spreads: Any, firmness: Sequence[float]) -> None:
        def column(values: list[Any], *sides: int) -> ndarray:
            shapes = [(*sides, claim.rows.shape[0]) for claim in claims]
            return np.concatenate(list(map(np.broadcast_to, values, shapes)), axis=-1)

        self.rows = sparse.vstack([claim.rows for claim in claims], "csr")
        self.centre = column([claim.centre for claim in claims])
        self._kind = column([spreads._fields.index(claim.kind) for claim in claims])
        self._scale = column([claim.scale for claim in claims])
        self._far = column([claim.far for claim in claims], 2)
        self._odds = column([claim.odds for claim in claims], 2)
        self._independent = column([claim.independent for claim in claims])
        self._prior_spreads = np.array(spreads)
        self._firmness = np.minimum(firmness, 1e9)
        self.spreads = spreads
        self.variance = self._calm() + (self._far * self._odds / (1 + self._odds)).mean(0)

    def reweigh(self, unknowns: ndarray, variances: ndarray) -> None:
        """Given the posterior under the present weights: the unknowns' means, and the variances of `rows`."""
        precision = (1 / variances - 1 / self.variance).clip(0)
        shift = (self.rows @ unknowns - self.centre) / variances
        above = (shift > 0).astype(int), np.arange(len(shift))

        def posterior(prior: ndarray) -> tuple[ndarray, ndarray]:
            variance = prior / (1 + prior * precision)
            return variance, (np.log(variance / prior) + variance * shift**2) / 2

        calm, calm_evidence = posterior(self._calm())
        far, far_evidence = posterior(self._calm() + self._far[above])
        odds = self._odds[above]
        is_far = (odds > 0) * expit(np.log(odds + 1e-300) + far_evidence - calm_evidence)
        self._fit_spreads(1 - is_far, calm * shift, calm * precision)

        calm = posterior(self._calm())[0]
        mixed = calm + is_far * (far - calm)
        self.variance = mixed / (1 - mixed * precision)

    def _calm(self) -> ndarray:
        return np.array(self.spreads)[self._kind] * self._scale

    def _fit_spreads(self, weight: ndarray, error: ndarray, settled: ndarray) -> None:
        """MacKay's rule: a spread is the sum of its squared errors over how many of them the data have `settled`."""
        kinds = len(self.spreads)
        squares = np.bincount(self._kind, weight * error**2 / self._scale, kinds)
        count = np.bincount(self._kind, weight * settled - ~self._independent, kinds).clip(0)
        fitted = (squares + self._firmness * self._prior_spreads) / (count + self._firmness)
        self.spreads = self.spreads._make(fitted.tolist())
