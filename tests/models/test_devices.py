import numpy as np
import pytest
import torch

from kt_core import Classroom, create_model
from kt_core.models import FitError
from kt_core.models.neural import devices, proof
from kt_core.models.neural.gru import cpu
from kt_core.paths import ASSETS

ROOM = Classroom.from_files(ASSETS / "templates" / "responses.csv")


@pytest.fixture
def pretend_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Pretend")
    monkeypatch.setattr(devices, "find_spec", lambda name: object())
    proof.fault.cache_clear()
    yield
    proof.fault.cache_clear()


@pytest.fixture
def gpu_with(pretend_gpu, monkeypatch):
    """Makes the pretend GPU the CPU, with one of its kernels replaced."""
    real = proof.values_and_gradients

    def replace(**kernels):
        def trial(device, hidden):
            with monkeypatch.context() as patch:
                for name, kernel in kernels.items() if device.type == "cuda" else ():
                    patch.setattr(cpu, name, kernel)
                return real(torch.device("cpu"), hidden)

        monkeypatch.setattr(proof, "values_and_gradients", trial)

    return replace


def test_a_gpu_is_used_where_there_is_one_unless_the_cpu_is_asked_for(gpu_with):
    gpu_with()
    assert devices.run_on("auto", 8, lambda device: device.type) == ("cuda", "the GPU (Pretend)")
    assert devices.run_on("cpu", 8, lambda device: device.type) == ("cpu", "the CPU")


def test_a_gpu_without_triton_goes_unused_and_the_model_says_why(pretend_gpu, monkeypatch):
    monkeypatch.setattr(devices, "find_spec", lambda name: None)
    assert (
        "the CPU, because the GPU kernels need Triton" in create_model("dkt", hidden=8, epochs=1).fit(ROOM).trained_on
    )


def test_work_that_overfills_the_gpu_is_finished_on_the_cpu(gpu_with):
    gpu_with()

    def work(device):
        if device.type == "cuda":
            raise torch.OutOfMemoryError
        return "fitted"

    result, where = devices.run_on("auto", 8, work)
    assert result == "fitted" and "ran out of memory" in where


def test_asking_for_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(FitError, match="no CUDA GPU"):
        create_model("dkt", device="cuda").fit(ROOM)


@pytest.mark.parametrize("wanted", ["auto", "cuda"])
def test_a_gpu_that_cannot_run_the_kernels_leaves_the_fit_to_the_cpu(gpu_with, wanted):
    def forward(*_):
        raise RuntimeError("Failed to find C compiler.\nPlease specify via CC environment variable.")

    gpu_with(forward=forward)
    model = create_model("pdktc", hidden=8, epochs=2, device=wanted).fit(ROOM)
    assert model.trained_on == "the CPU, because a trial on the GPU failed (RuntimeError: Failed to find C compiler.)"
    on_cpu = create_model("pdktc", hidden=8, epochs=2, device="cpu").fit(ROOM)
    np.testing.assert_array_equal(model.predict(ROOM).p, on_cpu.predict(ROOM).p)


@pytest.mark.parametrize(("kernel", "factor"), [("dots", 1.01), ("dots", np.nan), ("weight_gradients", 1.01)])
def test_a_gpu_with_wrong_values_or_only_wrong_gradients_goes_unused(gpu_with, kernel, factor):
    right = getattr(cpu, kernel)

    def wrong(*arguments):
        result = right(*arguments)
        return result * factor if kernel == "dots" else (result[0], result[1] * factor, result[2])

    gpu_with(**{kernel: wrong})
    assert devices.choose("auto", 8) == (
        torch.device("cpu"),
        "the CPU, because a trial on the GPU gave other results than the CPU",
    )
