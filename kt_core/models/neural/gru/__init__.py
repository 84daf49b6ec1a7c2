"""The paper's GRU over ragged sequences, and the sparse layers on either side of it.

Answers lie end to end, and student s owns rows `start[s]:start[s + 1]`, so nothing is padded. Each operation is one
autograd function; `cpu.py` (numba) and `cuda.py` (Triton) hold the same kernels behind it.
"""

from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable


class Entries(NamedTuple):
    """A sparse [answers, table rows] matrix."""

    answer: Tensor  # int32
    row: Tensor  # int32
    weight: Tensor  # float32


def kernels_for(tensor: Tensor) -> ModuleType:
    return import_module(f"{__name__}.{'cuda' if tensor.is_cuda else 'cpu'}")


def embed(table: Tensor, entries: Entries, answers: int) -> Tensor:
    """[answers, width]: for each answer, the weighted sum of its rows of `table`."""
    return _Embed.apply(table, entries, answers)


def ragged_gru(
    inputs: Entries, answers: int, start: Tensor, w: Tensor, u: Tensor, b: Tensor, h0: Tensor
) -> tuple[Tensor, Tensor]:
    """Eq. 2 to 5. Returns the state before each answer [answers, H], and after each student's last [students, H].

    `inputs` is x, in the order of the answers. w [inputs, 3H], u [H, 3H] and b [3H] are W, U and b, transposed, for the
    reset gate, the update gate and the candidate. Gradients flow through the first result only.
    """
    return _RaggedGRU.apply(inputs, answers, start, w, u, b, h0)


def read(states: Tensor, table: Tensor, entries: Entries) -> Tensor:
    """[entries]: the answer's state times the entry's row of `table`. The weights are not applied."""
    return _Read.apply(states, table, entries)


def per_answer(values: Tensor, entries: Entries, answers: int) -> Tensor:
    """[answers]: the sum of each answer's values. Unlike `index_add`, this is deterministic on CUDA."""
    if len(values) == answers:  # every answer has an entry, so each has just one
        return values
    return values.new_zeros(answers).index_put((entries.answer,), values, accumulate=True)


class _Embed(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, table: Tensor, entries: Entries, answers: int) -> Tensor:
        ctx.entries, ctx.rows = entries, len(table)
        return kernels_for(table).sum_rows(answers, entries.answer, table, entries.row, entries.weight)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        answer, row, weight = ctx.entries
        return kernels_for(grad).sum_rows(ctx.rows, row, grad.contiguous(), answer, weight), None, None


class _RaggedGRU(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Entries, answers: int, start: Tensor, *weights: Tensor) -> tuple[Tensor, Tensor]:
        w, u, b, h0 = (weight.contiguous() for weight in weights)
        size = h0.shape[0]
        before = w.new_empty(answers, size)
        gates = w.new_empty(answers, 3 * size)
        last = w.new_empty(start.shape[0] - 1, size)
        kernels_for(w).forward(*inputs, start, w, u, b, h0, before, gates, last)
        ctx.inputs = inputs
        ctx.rows = w.shape[0]
        ctx.save_for_backward(start, u, before, gates)
        ctx.mark_non_differentiable(last)
        return before, last

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor, grad_last: Tensor) -> tuple[Tensor | None, ...]:
        start, u, before, gates = ctx.saved_tensors
        kernels = kernels_for(grad)
        dx = torch.empty_like(gates)  # of W.x + b
        dh0 = torch.empty_like(grad_last)
        reset = torch.empty_like(before)
        kernels.backward(grad.contiguous(), start, u.T.contiguous(), before, gates, dx, dh0, reset)
        dw, du, db = kernels.weight_gradients(ctx.rows, *ctx.inputs, before, reset, dx)
        return None, None, None, dw, du, db, dh0.sum(0)


class _Read(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, table: Tensor, entries: Entries) -> Tensor:
        ctx.save_for_backward(states, table, entries.answer, entries.row)
        return kernels_for(states).dots(states, entries.answer, table, entries.row)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        states, table, answer, row = ctx.saved_tensors
        sum_rows, grad = kernels_for(grad).sum_rows, grad.contiguous()
        return sum_rows(len(states), answer, table, row, grad), sum_rows(len(table), row, states, answer, grad), None
