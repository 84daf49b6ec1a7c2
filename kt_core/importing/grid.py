"""A rectangle of text cells, from a text file or from one sheet of a workbook. Nothing in it has a meaning yet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa

from kt_core.classroom import limits
from kt_core.importing.cells import tidy

HEAD_ROWS = 40  # how far down a header may lie


@dataclass(frozen=True, eq=False)
class Grid:
    """Row n of the file is item n - 1 of every column."""

    columns: list[pa.ChunkedArray]
    head: list[list[str]]  # the first rows, tidied, each as long as the file has it
    sheet: str = ""
    encoding: str = ""  # named unless it is Unicode

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], source: str, sheet: str = "") -> Grid:
        require_area(len(rows), max(map(len, rows), default=0), source)
        columns = [pa.chunked_array([column], pa.string()) for column in zip_longest(*rows, fillvalue="")]
        return cls(columns, [[tidy(cell) for cell in row] for row in rows[:HEAD_ROWS]], sheet)

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def require_area(height: int, width: int, source: str) -> None:
    remedy = "Delete any stray cells far from the table, or save the table as a CSV with a row for each answer"
    limits.require_within(width, limits.COLUMNS, "columns", source, remedy)
    limits.require_within(height * width, limits.SHEET_CELLS, "cells", source, remedy)
