"""The numba kernels. The recurrence is compiled for each hidden size, so that its loops have fixed lengths."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import torch
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64  # an unsigned index needs no check for wrapping, and so vectorises
from torch import Tensor

from kt_core.models.compiled import kernel, step
from kt_core.models.threads import ANSWERS_A_THREAD, over_runs, together


@step
def _tanh(v: f32) -> f32:
    """Lambert's continued fraction to nine terms, within 7e-6. Unlike libm's tanh, it becomes vector code."""
    v = f32(6.297) if v > f32(6.297) else f32(-6.297) if v < f32(-6.297) else v
    s = v * v
    above = f32(34459425) + s * (f32(4729725) + s * (f32(135135) + s * (f32(990) + s)))
    below = f32(34459425) + s * (f32(16216200) + s * (f32(945945) + s * (f32(13860) + s * f32(45))))
    return v * above / below


@step
def _add_product(out: ndarray, v: ndarray, m: ndarray, first: int, length: int, width: int) -> None:
    """out += v @ m, for the [length, width] matrix that starts at m[first].

    Taking eight rows a pass spares most of the loads and stores of `out`.
    """
    w = u64(width)
    for block in range(length // 8):
        i = u64(8 * block)
        a, b, c, d = v[i], v[i + u64(1)], v[i + u64(2)], v[i + u64(3)]
        e, f, g, h = v[i + u64(4)], v[i + u64(5)], v[i + u64(6)], v[i + u64(7)]
        for j in range(w):
            at = u64(first) + i * w + j
            even = a * m[at] + c * m[at + u64(2) * w] + e * m[at + u64(4) * w] + g * m[at + u64(6) * w]
            odd = b * m[at + w] + d * m[at + u64(3) * w] + f * m[at + u64(5) * w] + h * m[at + u64(7) * w]
            out[j] += even + odd


@cache
def _recurrence(H: int) -> tuple[Callable[..., None], Callable[..., None]]:
    @kernel
    def forward(
        x: ndarray, start: ndarray, u: ndarray, h0: ndarray, before: ndarray, gates: ndarray, last: ndarray,
        first: int, stop: int,
    ) -> None:  # fmt: skip
        h, reset, rz, n = np.empty(H, f32), np.empty(H, f32), np.empty(2 * H, f32), np.empty(H, f32)
        for s in range(first, stop):
            for j in range(H):
                h[j] = h0[j]
            for t in range(u64(start[s]), u64(start[s + 1])):
                for j in range(2 * H):
                    rz[j] = x[t, j]
                _add_product(rz, h, u, 0, H, 2 * H)
                for j in range(2 * H):
                    gates[t, j] = rz[j] = f32(0.5) + f32(0.5) * _tanh(f32(0.5) * rz[j])  # eq. 2 and 3
                for j in range(H):
                    before[t, j], reset[j], n[j] = h[j], rz[j] * h[j], x[t, 2 * H + j]
                _add_product(n, reset, u, 2 * H * H, H, H)
                for j in range(H):
                    gates[t, 2 * H + j] = candidate = _tanh(n[j])  # eq. 4
                    h[j] += rz[H + j] * (candidate - h[j])  # eq. 5
            for j in range(H):
                last[s, j] = h[j]

    @kernel
    def backward(
        grad: ndarray, start: ndarray, ut: ndarray, before: ndarray, gates: ndarray, dx: ndarray, dh0: ndarray,
        reset: ndarray, first: int, stop: int,
    ) -> None:  # fmt: skip
        dh, dreset, drz, dn = np.empty(H, f32), np.empty(H, f32), np.empty(2 * H, f32), np.empty(H, f32)
        for s in range(first, stop):
            for j in range(H):
                dh[j] = 0
            for back in range(start[s + 1] - start[s]):
                t = u64(start[s + 1] - 1 - back)
                for j in range(H):
                    z, n = gates[t, H + j], gates[t, 2 * H + j]
                    drz[H + j] = dh[j] * (n - before[t, j]) * z * (f32(1) - z)
                    dn[j], dreset[j] = dh[j] * z * (f32(1) - n * n), 0
                _add_product(dreset, dn, ut, 2 * H * H, H, H)
                for j in range(H):
                    r, z = gates[t, j], gates[t, H + j]
                    drz[j] = dreset[j] * before[t, j] * r * (f32(1) - r)
                    dh[j] = dh[j] * (f32(1) - z) + dreset[j] * r + grad[t, j]
                _add_product(dh, drz, ut, 0, 2 * H, H)
                for j in range(2 * H):
                    dx[t, j] = drz[j]
                for j in range(H):
                    dx[t, 2 * H + j], reset[t, j] = dn[j], gates[t, j] * before[t, j]
            for j in range(H):
                dh0[s, j] = dh[j]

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
    size = len(h0)
    flat = torch.cat([u[:, : 2 * size].flatten(), u[:, 2 * size :].flatten()])
    over_runs(partial(_recurrence(size)[0], *_arrays(x, start, flat, h0, before, gates, last)), start.numpy())


def backward(grad: Tensor, start: Tensor, ut: Tensor, *saved_and_results: Tensor) -> None:
    arrays = _arrays(grad, start, ut.flatten(), *saved_and_results)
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
