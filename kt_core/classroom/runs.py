"""Runs of items laid end to end in one flat array, such as each student's answers."""

from collections.abc import Sequence

import numpy as np


def offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(start: np.ndarray) -> np.ndarray:
    """The inverse of `offsets`: for each item, the run that it is in."""
    return np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))


def ranges(first: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """first[i], first[i] + 1, ... for lengths[i] items, for each i in turn."""
    start = offsets(lengths)
    return np.repeat(first - start[:-1], lengths) + np.arange(start[-1])


def repeated(value: float | np.generic, count: int) -> np.ndarray:
    """One value for every answer, in the memory of one."""
    return np.broadcast_to(value, count)


def compact(values: np.ndarray) -> np.ndarray:
    return repeated(values[0], len(values)) if len(values) and (values == values[0]).all() else values


def take(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return repeated(values[0], len(rows)) if values.strides == (0,) and len(values) else values[rows]
