"""Where a network trains."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TypeVar

import torch

from kt_core.models.base import FitError
from kt_core.models.neural import proof

T = TypeVar("T")


def choose(wanted: str, hidden: int) -> tuple[torch.device, str]:
    """The device for "auto", "cpu" or "cuda", and its name in words, with the reason if a GPU goes unused."""
    cpu = torch.device("cpu")
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.is_available()):
        return cpu, "the CPU"
    if not torch.cuda.is_available():
        raise FitError('PyTorch finds no CUDA GPU on this machine. Set the device to "auto" or "cpu".')
    if find_spec("triton") is None:
        return cpu, "the CPU, because the GPU kernels need Triton and it is not installed"
    gpu = torch.device("cuda")
    if (fault := proof.fault(gpu, hidden)) is not None:
        return cpu, f"the CPU, because {fault}"
    return gpu, f"the GPU ({torch.cuda.get_device_name()})"


def run_on(wanted: str, hidden: int, work: Callable[[torch.device], T]) -> tuple[T, str]:
    """The result of `work`, and where it ran. Work that overfills the GPU starts again on the CPU."""
    device, words = choose(wanted, hidden)
    threads = torch.get_num_threads()
    # The kernels have threads of their own, with which torch's idle ones would compete by spinning.
    torch.set_num_threads(1)
    try:
        try:
            return work(device), words
        except torch.OutOfMemoryError:
            pass  # leaving this block releases the traceback, and with it the tensors on the GPU
        torch.cuda.empty_cache()
        return work(torch.device("cpu")), "the CPU, because the GPU ran out of memory; a smaller batch may fit"
    finally:
        torch.set_num_threads(threads)
