"""A Gaussian over many unknowns, given by a sparse precision matrix: its solves, and the variances of sums."""

import numpy as np
from numpy import ndarray
from scipy import sparse
from scipy.sparse.linalg import splu

from kt_core.models.compiled import kernel

FAINT = 1e-8  # the least precision of a row, which keeps its unknowns' pairs in the factor


class Gaussian:
    """Each of `rows` is a weighted sum of the unknowns, and is observed with its `precision`."""

    def __init__(self, rows: sparse.csr_array, precision: ndarray) -> None:
        weighted = rows.copy()
        weighted.data *= np.repeat(np.maximum(precision, FAINT), np.diff(rows.indptr))
        self.rows = rows
        matrix = sparse.csc_array(rows.T @ weighted)
        # It is symmetric and positive, so it needs no pivots, and the factors are L and D Lᵀ.
        # Its columns are short, so gathering them into blocks would cost more than it saves.
        self._factor = splu(
            matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True}
        )

    def solve(self, shift: ndarray) -> ndarray:
        """The covariance times `shift`."""
        return self._factor.solve(shift)

    def variances(self) -> ndarray:
        """[rows]"""
        lower = self._factor.L
        lower.sort_indices()
        start = lower.indptr.astype(np.int64)
        below = lower.indices.astype(np.int64)
        covariance = _selected_inverse(start, below, lower.data, self._factor.U.diagonal())
        rows = self.rows
        columns = self._factor.perm_c[rows.indices].astype(np.int64)
        return _row_variances(start, below, covariance, rows.indptr.astype(np.int64), columns, rows.data)


@kernel
def _selected_inverse(start: ndarray, below: ndarray, lower: ndarray, pivot: ndarray) -> ndarray:
    """The entries of Z = (L D Lᵀ)⁻¹ at the places of L's, by Takahashi's recurrence.

    From Z L = L⁻ᵀ D⁻¹, which is upper triangular: with S the rows under the diagonal in column j of L,
    Z[S, j] = -Z[S, S] L[S, j] and Z[j, j] = 1 / D[j] - L[S, j] · Z[S, j]. Every pair in S is a place of L.
    """
    inverse = np.zeros(len(lower))
    weight = np.zeros(len(pivot))  # column j of L, in full
    total = np.zeros(len(pivot))  # Z[:, S] L[S, j]; only its rows in S are kept right
    for j in range(len(pivot) - 1, -1, -1):
        diagonal = start[j]
        for at in range(diagonal + 1, start[j + 1]):
            weight[below[at]] = lower[at]
            total[below[at]] = 0
        for at in range(diagonal + 1, start[j + 1]):
            k = below[at]
            own = lower[at]
            across = inverse[start[k]] * own
            for other in range(np.uint64(start[k] + 1), np.uint64(start[k + 1])):
                i = np.uint64(below[other])
                total[i] += inverse[other] * own
                across += inverse[other] * weight[i]
            total[k] += across
        inverse[diagonal] = 1 / pivot[j]
        for at in range(diagonal + 1, start[j + 1]):
            inverse[at] = -total[below[at]]
            inverse[diagonal] -= lower[at] * inverse[at]
            weight[below[at]] = 0
    return inverse


@kernel
def _row_variances(
    start: ndarray, below: ndarray, inverse: ndarray, row_start: ndarray, column: ndarray, weight: ndarray
) -> ndarray:
    variances = np.zeros(len(row_start) - 1)
    for row in range(len(variances)):
        for one in range(row_start[row], row_start[row + 1]):
            j = column[one]
            variances[row] += weight[one] ** 2 * inverse[start[j]]
            for other in range(row_start[row], row_start[row + 1]):
                if column[other] > j:
                    low = start[j]
                    high = start[j + 1] - 1
                    while low < high:
                        middle = (low + high) // 2
                        if below[middle] < column[other]:
                            low = middle + 1
                        else:
                            high = middle
                    if below[low] == column[other]:
                        variances[row] += 2 * weight[one] * weight[other] * inverse[low]
    return variances
