"""A rectangle of text cells, from a text file or from one sheet of a workbook. Nothing in it has a meaning yet."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
    notes: Mapping[str, str] = field(default_factory=dict)  # what was assumed, with the option that corrects it

    @classmethod
    def of_columns(cls, columns: list[pa.ChunkedArray], sheet: str = "", lengths: Sequence[int] = ()) -> Grid:
        rows = zip(*(column[:HEAD_ROWS].to_pylist() for column in columns), strict=True)
        lengths = lengths or [len(columns)] * HEAD_ROWS
        head = [[tidy(cell) for cell in row[:length]] for row, length in zip(rows, lengths, strict=False)]
        return cls(columns, head, sheet)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], source: str, sheet: str = "") -> Grid:
        require_area(len(rows), max(map(len, rows), default=0), source)
        columns = [pa.chunked_array([column], pa.string()) for column in zip_longest(*rows, fillvalue="")]
        return cls.of_columns(columns, sheet)

    def turned(self, source: str) -> Grid:
        """With its rows for columns. Its titles are no part of the table, so they are left blank."""
        skipped = len(self.titles)
        rows = [[""] * skipped + column[skipped:].to_pylist() for column in self.columns]
        return replace(Grid.of_rows(rows, source, self.sheet), notes=self.notes)

    @property
    def titles(self) -> list[list[str]]:
        """The first rows, as long as they have a cell or two and a later row has more."""
        return self.head[: next((row for row, cells in enumerate(self.head) if sum(map(bool, cells)) > 2), 0)]

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def require_area(height: int, width: int, source: str) -> None:
    remedy = "Delete any stray cells far from the table, or save the table as a CSV with a row for each answer"
    limits.require_within(width, limits.COLUMNS, "columns", source, remedy)
    limits.require_within(height * width, limits.SHEET_CELLS, "cells", source, remedy)


def column_letters(place: int) -> str:
    """ "A" for 0."""
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def column_number(letters: str) -> int:
    """1 for "A"."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
