"""Grids of 0 and 1, or of ticks, with names down one side and along the top."""

import math
from collections.abc import Sequence

import numpy as np

from kt_core.errors import excerpt, listed
from kt_core.importing.cells import mark
from kt_core.importing.table import Table


def tick(text: str) -> float:
    """0 for an empty cell, 1 for a tick, a number as it is, and NaN for anything else."""
    if text.lower() in ("x", "×", "*", "•", "●"):
        return 1
    said = mark(text)
    return math.nan if not said.understood or said.points < 0 else 0 if math.isnan(said.points) else said.points


def holds_ticks(table: Table, columns: Sequence[int]) -> bool:
    """Whether most of the columns that have anything in them hold ticks, allowing for remarks and slips."""
    filled = [column for column in columns[:50] if table.sample(column)]
    return 2 * sum(table.mostly(column, lambda text: tick(text) <= 1) for column in filled) > len(filled)


def corner(table: Table) -> int | None:
    """The column of names in a grid that has no known heading for them: the first or the last, with ticks beside it."""
    named = [column for column in table.columns if table.header[column]]
    if len(named) < 2 or (all(tick(table.header[column]) <= 1 for column in named[1:]) and len(named) > 3):
        return None
    for label in (named[0] - 1, named[0], named[-1], named[-1] + 1):
        names = label in table.columns and (sample := table.sample(label)) and not _only_ticks(sample)
        if names and holds_ticks(table, [column for column in named if column != label]):
            return label
    return None


def _only_ticks(sample: list[str]) -> bool:
    return len(set(sample)) < len(sample) and all(tick(text) <= 1 for text in sample)


def ticks(table: Table, label: int, columns: Sequence[int]) -> tuple[np.ndarray, list[int], np.ndarray]:
    """The row, column and value of each tick. A column of remarks is passed over, and so is a row of totals."""
    table.leave_out(
        table.texts(label).where(lambda text: text.lower() in ("total", "totals", "count")), "a summary row"
    )
    cells = table.block(columns)
    values = np.where(table.kept[:, None], cells.numbers(tick), 0)
    unread = np.isnan(values)
    remarks = (unread.sum(axis=0) > 1) & (unread.sum(axis=0) > ((~unread & ~cells.blank).sum(axis=0)))
    if remarks.any():
        names = [excerpt(table.header[columns[place]]) for place in np.flatnonzero(remarks).tolist()]
        table.assume(f"Not counted as concepts: {listed(names[:5], len(names))}.")
    for place in np.flatnonzero(unread.any(axis=0) & ~remarks).tolist():
        table.reject(unread[:, place], columns[place], "is not a tick", "Type 1 or x, or leave the cell blank")
    rows, places = np.nonzero((values > 0) & ~remarks)
    return rows, [columns[place] for place in places.tolist()], values[rows, places]
