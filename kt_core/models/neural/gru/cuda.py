"""The Triton kernels: one program follows one student, with the three H x H matrices held in registers.

The sparse layers use torch's sorted scatter and not atomic adds, whose order would change the result from run to run.
The loops are `while`, because the interpreter that tests them without a GPU cannot run a `for` over loaded bounds.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def _times(v: tl.tensor, m: tl.tensor) -> tl.tensor:
    return tl.sum(v[:, None] * m, 0)


@triton.jit
def forward_kernel(
    x: tl.tensor, start: tl.tensor, u: tl.tensor, h0: tl.tensor, before: tl.tensor, gates: tl.tensor, last: tl.tensor,
    H: tl.constexpr,
) -> None:  # fmt: skip
    student, unit = tl.program_id(0), tl.arange(0, H)
    square = u + unit[:, None] * (3 * H) + unit[None, :]
    u_reset, u_update, u_candidate = tl.load(square), tl.load(square + H), tl.load(square + 2 * H)
    h, t, stop = tl.load(h0 + unit), tl.load(start + student), tl.load(start + student + 1)
    while t < stop:
        at = t * (3 * H) + unit
        x_reset, x_update, x_candidate = tl.load(x + at), tl.load(x + at + H), tl.load(x + at + 2 * H)
        r = tl.sigmoid(x_reset + _times(h, u_reset))  # eq. 2
        z = tl.sigmoid(x_update + _times(h, u_update))  # eq. 3
        n = 2 * tl.sigmoid(2 * (x_candidate + _times(r * h, u_candidate))) - 1  # eq. 4
        tl.store(before + t * H + unit, h)
        tl.store(gates + at, r)
        tl.store(gates + at + H, z)
        tl.store(gates + at + 2 * H, n)
        h += z * (n - h)  # eq. 5
        t += 1
    tl.store(last + student * H + unit, h)


@triton.jit
def backward_kernel(
    grad: tl.tensor, start: tl.tensor, ut: tl.tensor, before: tl.tensor, gates: tl.tensor, dx: tl.tensor,
    dh0: tl.tensor, reset: tl.tensor, H: tl.constexpr,
) -> None:  # fmt: skip
    student, unit = tl.program_id(0), tl.arange(0, H)
    square = ut + unit[:, None] * H + unit[None, :]
    u_reset, u_update, u_candidate = tl.load(square), tl.load(square + H * H), tl.load(square + 2 * H * H)
    dh, first, t = tl.zeros([H], tl.float32), tl.load(start + student), tl.load(start + student + 1)
    while t > first:
        t -= 1
        at, state = t * (3 * H) + unit, t * H + unit
        r, z, n = tl.load(gates + at), tl.load(gates + at + H), tl.load(gates + at + 2 * H)
        h, from_output = tl.load(before + state), tl.load(grad + state)
        dz, dn = dh * (n - h) * z * (1 - z), dh * z * (1 - n * n)
        dreset = _times(dn, u_candidate)
        dr = dreset * h * r * (1 - r)
        dh = dh * (1 - z) + dreset * r + from_output + _times(dr, u_reset) + _times(dz, u_update)
        tl.store(dx + at, dr)
        tl.store(dx + at + H, dz)
        tl.store(dx + at + 2 * H, dn)
        tl.store(reset + state, r * h)
    tl.store(dh0 + student * H + unit, dh)


def warps(size: int) -> int:
    """Enough that no thread holds more than 32 numbers of each matrix."""
    return max(1, size * size // 1024)


def forward(
    answer: Tensor, row: Tensor, weight: Tensor, start: Tensor, w: Tensor, u: Tensor, b: Tensor, h0: Tensor,
    before: Tensor, gates: Tensor, last: Tensor,
) -> None:  # fmt: skip
    x = sum_rows(len(before), answer, w, row, weight).add_(b)
    forward_kernel[(len(start) - 1,)](x, start, u, h0, before, gates, last, H=len(u), num_warps=warps(len(u)))


def backward(grad: Tensor, start: Tensor, *rest: Tensor) -> None:
    backward_kernel[(len(start) - 1,)](grad, start, *rest, H=grad.shape[1], num_warps=warps(grad.shape[1]))


def weight_gradients(
    rows: int, answer: Tensor, row: Tensor, weight: Tensor, before: Tensor, reset: Tensor, dx: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    through_gates, through_candidate = dx.split(2 * before.shape[1], 1)
    du = torch.cat([before.T @ through_gates, reset.T @ through_candidate], 1)
    return sum_rows(rows, row, dx, answer, weight), du, dx.sum(0)


def sum_rows(rows: int, target: Tensor, table: Tensor, source: Tensor, weight: Tensor) -> Tensor:
    out = table.new_zeros(rows, table.shape[1])
    return out.index_put_((target,), table[source] * weight[:, None], accumulate=True)


def dots(left: Tensor, left_row: Tensor, right: Tensor, right_row: Tensor) -> Tensor:
    return torch.linalg.vecdot(left[left_row], right[right_row])
