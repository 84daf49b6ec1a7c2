"""The numba kernels. The recurrence is compiled for each hidden size, so that a state is one row of fixed size."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from numpy import float32 as f32
from numpy import ndarray, searchsorted
from numpy import uint64 as u64  # an unsigned index needs no check for wrapping, and so vectorises
from torch import Tensor

from kt_core.models.compiled import kernel, step
from kt_core.models.neural.gru.rows import clip, load, store, times
from kt_core.models.threads import over_runs, threads_for, together

_BLOCK = 64  # answers, whose gradients stay in the fastest cache while every row of U takes its turn


class _Kernels(NamedTuple):
    forward: Callable[..., None]
    backward: Callable[..., None]
    u_gradient: Callable[..., None]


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
def _recurrence(H: int) -> _Kernels:
    """Positions count along the flattened arrays. The first two follow the students from `first` to `stop`."""

    @kernel
    def forward(
        answer: ndarray, row: ndarray, weight: ndarray, start: ndarray, w: ndarray, u: ndarray, b: ndarray, h0: ndarray,
        before: ndarray, gates: ndarray, last: ndarray, first: int, stop: int,
    ) -> None:  # fmt: skip
        entry = searchsorted(answer, start[first])
        for student in range(first, stop):
            h = load(h0, 0, H)
            for t in range(start[student], start[student + 1]):
                x_r = load(b, 0, H)
                x_z = load(b, H, H)
                x_n = load(b, 2 * H, H)
                while entry < len(answer) and answer[entry] == t:
                    x_r = x_r + weight[entry] * load(w, row[entry] * 3 * H, H)
                    x_z = x_z + weight[entry] * load(w, row[entry] * 3 * H + H, H)
                    x_n = x_n + weight[entry] * load(w, row[entry] * 3 * H + 2 * H, H)
                    entry += 1
                r = _sigmoid(x_r + times(h, u, 0, 3 * H))  # eq. 2
                z = _sigmoid(x_z + times(h, u, H, 3 * H))  # eq. 3
                n = _tanh(x_n + times(r * h, u, 2 * H, 3 * H))  # eq. 4
                at = t * 3 * H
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

    @kernel
    def u_gradient(before: ndarray, reset: ndarray, dx: ndarray, du: ndarray, first: int, stop: int) -> None:
        """Rows `first` to `stop` of du."""
        du[first:stop] = 0
        for block in range(0, len(dx), _BLOCK):
            for unit in range(first, stop):
                at = unit * 3 * H
                du_r = load(du, at, H)
                du_z = load(du, at + H, H)
                du_n = load(du, at + 2 * H, H)
                for t in range(block, min(block + _BLOCK, len(dx))):
                    h = before[u64(t), u64(unit)]
                    du_r = du_r + h * load(dx, t * 3 * H, H)
                    du_z = du_z + h * load(dx, t * 3 * H + H, H)
                    du_n = du_n + reset[u64(t), u64(unit)] * load(dx, t * 3 * H + 2 * H, H)
                store(du, at, du_r)
                store(du, at + H, du_z)
                store(du, at + 2 * H, du_n)

    return _Kernels(forward, backward, u_gradient)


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
    return [tensor.numpy() for tensor in tensors]


def forward(answer: Tensor, row: Tensor, weight: Tensor, start: Tensor, *weights_and_results: Tensor) -> None:
    arrays = _arrays(answer, row, weight, start, *weights_and_results)
    size = weights_and_results[-1].shape[1]
    over_runs(partial(_recurrence(size).forward, *arrays), start.numpy())


def backward(grad: Tensor, start: Tensor, ut: Tensor, *saved_and_results: Tensor) -> None:
    arrays = _arrays(grad, start, ut, *saved_and_results)
    over_runs(partial(_recurrence(ut.shape[1]).backward, *arrays), start.numpy())


def weight_gradients(
    rows: int, answer: Tensor, row: Tensor, weight: Tensor, before: Tensor, reset: Tensor, dx: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Of W, U and b. This thread takes W and b, while the others share U."""
    size = before.shape[1]
    dw = dx.new_zeros(rows, 3 * size)
    du = dx.new_empty(size, 3 * size)
    db = dx.new_empty(3 * size)

    def of_w_and_b() -> None:
        _sum_rows(*_arrays(dw, row, dx, answer, weight))
        torch.sum(dx, 0, out=db)

    of_u = partial(_recurrence(size).u_gradient, *_arrays(before, reset, dx, du))
    shares = max(1, threads_for(len(dx)) - 1)
    cuts = [size * share // shares for share in range(shares + 1)]
    together([of_w_and_b, *(partial(of_u, first, stop) for first, stop in pairwise(cuts))])
    return dw, du, db


def sum_rows(rows: int, target: Tensor, table: Tensor, source: Tensor, weight: Tensor) -> Tensor:
    """[rows, width], in which row target[e] gathers weight[e] * table[source[e]]."""
    out = table.new_zeros(rows, table.shape[1])
    _sum_rows(*_arrays(out, target, table, source, weight))
    return out


def dots(left: Tensor, left_row: Tensor, right: Tensor, right_row: Tensor) -> Tensor:
    out = left.new_empty(len(left_row))
    _dots(*_arrays(out, left, left_row, right, right_row))
    return out
