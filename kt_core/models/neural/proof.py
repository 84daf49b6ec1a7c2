"""Whether a device can be trusted with a fit: a tiny batch through every kernel, against the CPU's results."""

from functools import cache

import torch
from torch import Tensor

from kt_core.models.neural.gru import Entries, per_answer, ragged_gru, read

TOLERANCE = 1e-3  # of a result's largest value; rounding stays well inside it
START = (0, 1, 6, 16)  # three students, with 1, 5 and 10 answers
ROWS = 4


@cache
def fault(device: torch.device, hidden: int) -> str | None:
    """Why `device` is not to be used, if there is a reason. Kernels are compiled for each hidden size."""
    expected = values_and_gradients(torch.device("cpu"), hidden)
    try:
        found = values_and_gradients(device, hidden)
    except Exception as error:  # a missing compiler, an old card and a bad driver each raise a type of their own
        first_line = str(error).strip().partition("\n")[0]
        return f"a trial on the GPU failed ({type(error).__name__}: {first_line})"
    for theirs, ours in zip(found, expected, strict=True):
        if not torch.allclose(theirs, ours, rtol=0, atol=TOLERANCE * float(ours.abs().max())):
            return "a trial on the GPU gave other results than the CPU"
    return None


@torch.enable_grad()
def values_and_gradients(device: torch.device, hidden: int) -> list[Tensor]:
    generator = torch.Generator().manual_seed(0)
    shapes = [(ROWS, 3 * hidden), (hidden, 3 * hidden), (3 * hidden,), (hidden,), (ROWS, hidden)]
    weights = [(torch.randn(shape, generator=generator) / hidden**0.5).to(device).requires_grad_() for shape in shapes]
    w, u, b, h0, c = weights
    answers = START[-1]
    entry = torch.arange(2 * answers, dtype=torch.int32, device=device)
    entries = Entries(entry // 2, entry % ROWS, torch.linspace(0.25, 0.5, 2 * answers, device=device))

    before, last = ragged_gru(entries, answers, torch.tensor(START, device=device), w, u, b, h0)
    logit = per_answer(read(before, c, entries), entries, answers)
    gradients = torch.autograd.grad(logit.sin().sum(), weights)
    return [result.detach().cpu() for result in (before, last, logit, *gradients)]
