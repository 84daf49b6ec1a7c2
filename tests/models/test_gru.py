"""Both devices' kernels against the paper's equations, written plainly in double precision."""

import os
import subprocess
import sys
from itertools import pairwise

import pytest
import torch

from kt_core.models import threads
from kt_core.models.neural import gru, proof
from kt_core.models.neural.gru import Entries
from kt_core.models.neural.settings import HIDDEN_SIZES

ROWS = 5


@pytest.fixture(params=["numba", "triton"])
def device(request, monkeypatch):
    if request.param == "numba":
        return "cpu"
    pytest.importorskip("triton", reason="needs Triton")
    if torch.cuda.is_available():
        return "cuda"
    if not os.environ.get("TRITON_INTERPRET"):
        pytest.skip("needs a GPU that PyTorch can use, or TRITON_INTERPRET=1")
    from kt_core.models.neural.gru import cuda

    monkeypatch.setattr(gru, "kernels_for", lambda tensor: cuda)
    return "cpu"


def equations(x, start, u, h0):
    (u_r, u_z, u_h), before, last = u.chunk(3, 1), [], []
    for first, stop in pairwise(start):
        h = h0
        for x_r, x_z, x_h in (row.chunk(3) for row in x[first:stop]):
            before.append(h)
            r, z = torch.sigmoid(x_r + h @ u_r), torch.sigmoid(x_z + h @ u_z)
            h = (1 - z) * h + z * torch.tanh(x_h + (r * h) @ u_h)
        last.append(h)
    return torch.stack(before), torch.stack(last)


def network(size, device="cpu"):
    """w, u, b and h0."""
    generator = torch.Generator().manual_seed(size)
    shapes = {(ROWS, 3 * size): 2, (size, 3 * size): size**-0.5, (3 * size,): 0.5, (size,): 0.5}
    return [
        (scale * torch.randn(shape, generator=generator)).to(device).requires_grad_() for shape, scale in shapes.items()
    ]


def inputs(answers, device="cpu"):
    """As entries and as a dense matrix. An answer has no input, one or several."""
    generator = torch.Generator().manual_seed(answers)
    x = torch.rand(answers, ROWS, generator=generator) * (torch.rand(answers, ROWS, generator=generator) < 0.3)
    x = x.to(device)
    answer, row = x.nonzero().T.contiguous().int()
    return Entries(answer, row, x[answer, row]), x


def assert_close(got, want):
    for ours, plain in zip(got, want, strict=True):
        torch.testing.assert_close(ours.double(), plain.double(), rtol=0, atol=2e-4 * float(plain.detach().abs().max()))


@pytest.mark.parametrize("size", HIDDEN_SIZES)
def test_states_and_gradients_follow_the_equations(device, size):
    start = torch.tensor([0, 1, 1, 10, 14], device=device)  # one student has a single answer, and one has none
    entries, x = inputs(14, device)
    weights = network(size, device)
    w, u, b, h0 = (weight.double() for weight in weights)
    got = gru.ragged_gru(entries, 14, start, *weights)
    want = equations(x.double() @ w + b, start, u, h0)
    assert_close(got, want)
    pull = torch.linspace(-1, 1, 14 * size, device=device).sin().reshape(14, size)
    assert_close(*(torch.autograd.grad((states * pull).sum(), weights) for states, _ in (got, want)))


def test_the_sparse_layers_equal_dense_products(device):
    table, states = (torch.arange(n * 8.0, device=device).cos().reshape(n, 8).requires_grad_() for n in (5, 4))
    answer, row = (
        torch.tensor(codes, dtype=torch.int32, device=device) for codes in ([0, 0, 1, 3, 3], [4, 1, 1, 2, 2])
    )
    entries = Entries(answer, row, torch.tensor([1, 0.5, -2, 1, 3], device=device))
    matrix = torch.zeros(4, 5, device=device).index_put((answer, row), entries.weight, accumulate=True)
    got = gru.embed(table, entries, 4), gru.read(states, table, entries)
    want = matrix @ table, (states @ table.T)[answer, row]
    assert_close(got, want)
    assert_close(*(torch.autograd.grad(a.sin().sum() + b.sin().sum(), (table, states)) for a, b in (got, want)))


def test_the_kernels_pass_the_trial_that_admits_a_gpu(device, monkeypatch):
    found = proof.values_and_gradients(torch.device(device), 32)
    monkeypatch.undo()
    assert_close(found, proof.values_and_gradients(torch.device("cpu"), 32))


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    entries, _ = inputs(6000)
    weights = network(32)
    results = []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "CORES", cores)
        before, last = gru.ragged_gru(entries, 6000, torch.arange(0, 6001, 50), *weights)
        results.append([before, last, *torch.autograd.grad(before.sum(), weights)])
    assert all(torch.equal(one, many) for one, many in zip(*results, strict=True))


def test_a_nan_is_not_hidden():
    w, u, b, h0 = network(32)
    assert gru.ragged_gru(inputs(3)[0], 3, torch.tensor([0, 3]), w, u, b * torch.nan, h0)[1].isnan().all()


def test_the_triton_kernels_compile_for_a_real_gpu(tmp_path):
    """The interpreter accepts code that the compiler does not. Compiling needs no GPU."""
    pytest.importorskip("triton", reason="needs Triton")
    code = """
import triton
from triton.backends.compiler import GPUTarget
from kt_core.models.neural.gru import cuda
for kernel in (cuda.forward_kernel, cuda.backward_kernel):
    for size in (8, 32, 128):
        types = {name: {"start": "*i64", "H": "constexpr"}.get(name, "*fp32") for name in kernel.arg_names}
        source = triton.compiler.ASTSource(kernel, types, {"H": size})
        print(len(triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": cuda.warps(size)}).asm["cubin"]) > 0)
"""
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    (script := tmp_path / "compile.py").write_text(code)
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["True"] * 6, done.stderr
