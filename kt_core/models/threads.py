"""Threads for compiled loops, which release the GIL. Work is split so that no result depends on their number."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

CORES = min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
ANSWERS_A_THREAD = 1500  # with fewer, waking a thread costs more than it saves

loading = threading.RLock()  # two threads that import torch and scipy at once can each meet the other half loaded


def own_threads_only() -> AbstractContextManager[object]:
    """Holds BLAS to one thread. Its others spin after every call, and would halve the speed of the kernels'."""
    return threadpool_limits(1, "blas")


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits none of its parent's threads."""
    return ThreadPoolExecutor(CORES, "trellis-kernel")


def together(tasks: Sequence[Callable[[], object]]) -> None:
    """Runs the tasks side by side. This thread takes over any that the pool has not started."""
    waiting = [(_pool(os.getpid()).submit(task), task) for task in tasks[1:]]
    tasks[0]()
    for future, task in waiting:
        if future.cancel():
            task()
        else:
            future.result()


def threads_for(answers: int) -> int:
    return int(min(CORES, 1 + answers // ANSWERS_A_THREAD))


def over_runs(kernel: Callable[[int, int], object], start: np.ndarray) -> None:
    """Calls `kernel(first, stop)` on shares of the runs (students, as a rule) with about equally many answers."""
    shares = threads_for(start[-1])
    if shares == 1:
        kernel(0, len(start) - 1)
        return
    cuts = [0, *np.searchsorted(start, np.arange(1, shares) * (start[-1] / shares)).tolist(), len(start) - 1]
    together([partial(kernel, first, stop) for first, stop in pairwise(cuts)])
