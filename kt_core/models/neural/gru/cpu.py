"""The numba kernels. The recurrence is compiled for each hidden size, so that a state is one row of fixed size."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64  # an unsigned index needs no check for wrapping, and so vectorises
from torch import Tensor

from kt_core.models.compiled import kernel, step
from kt_core.models.neural.gru.rows import clip, load, store, times
from kt_core.models.threads import ANSWERS_A_THREAD, over_runs, together


@step
def _tanh(v: Any) -> Any:
    """Of a row: Lambert's continued fraction to nine terms, which is within 7e-6 and reaches 1 at the limit."""
    v = clip(v, 6.297)
    s = v * v
    above = 34459425 + s * (4729725 + s * (135135 + s * (990 + s)))
    below = 34459425 + s * (16216200 + s * (945945 + s * (13860 + s * 45)))
    return v * above / below


@step
def _sigmoid(v: Any) -> Any:
    return 0.5 + 0.5 * _tanh(0.5 * v)


@cache
def _recurrence(H: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """Each kernel follows the students from `first` to `stop`. Positions count along the flattened arrays."""

    @kernel
    def forward(
        x: ndarray, start: ndarray, u: ndarray, h0: ndarray, before: ndarray, gates: ndarray, last: ndarray,
        first: int, stop: int,
    ) -> None:  # fmt: skip
        for student in range(first, stop):
            h = load(h0, 0, H)
            for t in range(start[student], start[student + 1]):
                at = t * 3 * H
                r = _sigmoid(load(x, at, H) + times(h, u, 0, 3 * H))  # eq. 2
                z = _sigmoid(load(x, at + H, H) + times(h, u, H, 3 * H))  # eq. 3
                n = _tanh(load(x, at + 2 * H, H) + times(r * h, u, 2 * H, 3 * H))  # eq. 4
                store(before, t * H, h)
                store(gates, at, r)
                store(gates, at + H, z)
                store(gates, at + 2 * H, n)
                h = h + z * (n - h)  # eq. 5
            store(last, student * H, h)

    @kernel
    def backward(
        grad: ndarray, start: ndarray, ut: ndarray, before: ndarray, gates: ndarray, dx: ndarray, dh0: ndarray,
        reset: ndarray, first: int, stop: int,
    ) -> None:  # fmt: skip
        dh0[first:stop] = 0
        for student in range(first, stop):
            dh = load(dh0, student * H, H)
            for t in range(start[student + 1] - 1, start[student] - 1, -1):
                at = t * 3 * H
                h = load(before, t * H, H)
                r = load(gates, at, H)
                z = load(gates, at + H, H)
                n = load(gates, at + 2 * H, H)
                dz = dh * (n - h) * z * (1 - z)
                dn = dh * z * (1 - n * n)
                dreset = times(dn, ut, 2 * H * H, H)
                dr = dreset * h * r * (1 - r)
                through_gates = times(dz, ut, H * H, H) + times(dr, ut, 0, H)
                dh = dh * (1 - z) + dreset * r + load(grad, t * H, H) + through_gates
                store(dx, at, dr)
                store(dx, at + H, dz)
                store(dx, at + 2 * H, dn)
                store(reset, t * H, r * h)
            store(dh0, student * H, dh)

    return forward, backward


@kernel
def _sum_rows(out: ndarray, target: ndarray, table: ndarray, source: ndarray, weight: ndarray) -> None:
    for e in range(len(weight)):
        to, row, w = u64(target[e]), u64(source[e]), weight[e]
        for j in range(out.shape[1]):
            out[to, j] += w * table[row, j]


@kernel
def _dots(out: ndarray, left: ndarray, left_row: ndarray, right: ndarray, right_row: ndarray) -> None:
    for e in range(len(out)):
        a, b, total = u64(left_row[e]), u64(right_row[e]), f32(0)
        for j in range(left.shape[1]):
            total += left[a, j] * right[b, j]
        out[e] = total


def _arrays(*tensors: Tensor) -> list[ndarray]:
    return [tensor.detach().numpy() for tensor in tensors]


def forward(x: Tensor, start: Tensor, u: Tensor, h0: Tensor, before: Tensor, gates: Tensor, last: Tensor) -> None:
    over_runs(partial(_recurrence(len(h0))[0], *_arrays(x, start, u, h0, before, gates, last)), start.numpy())


def backward(grad: Tensor, start: Tensor, ut: Tensor, *saved_and_results: Tensor) -> None:
    arrays = _arrays(grad, start, ut, *saved_and_results)
    over_runs(partial(_recurrence(ut.shape[1])[1], *arrays), start.numpy())


def products(pairs: list[tuple[Tensor, Tensor]]) -> list[Tensor]:
    """a.T @ b for each pair."""
    if len(pairs[0][0]) < ANSWERS_A_THREAD:
        return [a.T @ b for a, b in pairs]
    results = [a.new_empty(a.shape[1], b.shape[1]) for a, b in pairs]
    together([partial(torch.mm, a.detach().T, b, out=out) for (a, b), out in zip(pairs, results, strict=True)])
    return results


def sum_rows(rows: int, target: Tensor, table: Tensor, source: Tensor, weight: Tensor) -> Tensor:
    """[rows, width], in which row target[e] gathers weight[e] * table[source[e]]."""
    out = table.new_zeros(rows, table.shape[1])
    _sum_rows(*_arrays(out, target, table, source, weight))
    return out


def dots(left: Tensor, left_row: Tensor, right: Tensor, right_row: Tensor) -> Tensor:
    out = left.new_empty(len(left_row))
    _dots(*_arrays(out, left, left_row, right, right_row))
    return out
