"""A grid under its header: the one reader that every layout uses, and the notes that it takes on the way."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from kt_core.errors import DataError, Problems, excerpt, listed
from kt_core.importing import headings
from kt_core.importing.cells import MADE_A_DATE, Mark, Texts, mark, plain_numbers, without_html
from kt_core.importing.files import read_grids
from kt_core.importing.files.grid import Grid
from kt_core.importing.people import distinguished
from kt_core.importing.receipt import Assumption
from kt_core.importing.roles import Axis, Role, chosen_roles
from kt_core.importing.upload import ColumnForm, ReadOptions, Source

_SAMPLE_ROWS = 200
_PREVIEW_ROWS = 8


class Table:
    """Columns are known by position, since exports repeat their headings. `None` is a column that the file lacks."""

    def __init__(
        self,
        name: str,
        grid: Grid,
        header_row: int,
        options: ReadOptions,
        book: Sequence[Grid],
        upright: Grid | None = None,
    ) -> None:
        """`upright` is the file's own grid, where `grid` is that one turned on its side."""
        self.name, self.grid, self.options, self.book = name, grid, options, book
        self.upright = upright or grid
        self.above = grid.head[:header_row]
        self.header = grid.head[header_row]
        self.rows = pd.RangeIndex(header_row + 2, grid.height + 1)  # as a spreadsheet numbers them
        self.problems = Problems(f"{name}, sheet {excerpt(grid.sheet)}" if len(book) > 1 else name)
        self.assumptions: list[Assumption] = []
        self.reasons = [""]
        self.scored: list[int] = []  # the columns whose marks were read
        rows = Axis(chosen_roles(options.rows, "row", self.upright, name), "row")
        columns = Axis(chosen_roles(options.columns, "column", self.upright, name), "column")
        self.row_roles, self.column_roles = (columns, rows) if upright else (rows, columns)

    @property
    def turned(self) -> bool:
        return self.upright is not self.grid

    def under(self, rows: Sequence[int], header: list[str]) -> Table:
        """The same grid, under a header that was made of these rows."""
        upright = self.upright if self.turned else None
        table = Table(self.name, self.grid, rows[-1], self.options, self.book, upright)
        table.header = header + [""] * (max(table.column_roles.chosen, default=0) + 1 - len(header))
        for row in rows:
            table.row_roles.set(row, Role.HEADING)
        return table

    @cached_property
    def keys(self) -> list[str]:
        return [headings.key(heading) for heading in self.header]

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, *names: str, among: Iterable[int] | None = None) -> int | None:
        """The first column with the first of these keys that any has."""
        positions = {self.keys[column]: column for column in reversed(list(self.columns if among is None else among))}
        return next((positions[name] for name in names if name in positions), None)

    def has(self, *names: str) -> bool:
        return set(names) <= set(self.keys)

    def need(self, name: str) -> int:
        if (column := self.find(headings.key(name))) is None:
            raise self.refusal(f"there is no {excerpt(name)} column", "Give the file as it was downloaded")
        return column

    def matching(self, pattern: str) -> dict[int, re.Match[str]]:
        """The columns whose whole heading fits, in any case and with any spacing."""
        compiled = re.compile(pattern, re.IGNORECASE)
        found = {column: compiled.fullmatch(heading) for column, heading in enumerate(self._spaced_header)}
        return {column: match for column, match in found.items() if match}

    def response_to(self, wording: str, column: int) -> int | None:
        """The column beside this one that is headed by a form's question alone."""
        near = (other for other in (column - 1, column + 1, column - 2, column + 2) if other in self.columns)
        # A form numbers a question whose wording is taken, such as "Name2", but not always the columns beside it.
        same = re.compile(re.escape(headings.key(wording)) + r"\d?")
        fitting = [other for other in near if same.fullmatch(self.keys[other])]
        return min(fitting, key=lambda other: len(self.keys[other]), default=None)

    @property
    def columns(self) -> range:
        return range(len(self.header))

    @cached_property
    def _spaced_header(self) -> list[str]:
        return [" ".join(heading.translate(_ASCII_BRACKETS).split()) for heading in self.header]

    def cells(self, *columns: int) -> pa.ChunkedArray:
        """These columns' cells, one column after another."""
        below = [self.grid.columns[column][self.rows.start - 1 :] for column in columns]
        return pa.chunked_array([chunk for column in below for chunk in column.chunks], pa.string())

    def texts(self, column: int | None) -> Texts:
        return Texts(np.zeros(len(self), np.int32), [""]) if column is None else Texts.of(self.cells(column))

    def block(self, columns: Sequence[int]) -> Texts:
        """[rows, columns]."""
        texts = Texts.of(self.cells(*columns))
        return Texts(texts.codes.reshape(len(columns), len(self)).T, texts.values)

    def sample(self, column: int) -> list[str]:
        """The first cells that are not blank."""
        return [text for text in Texts.of(self.cells(column)[:_SAMPLE_ROWS]).tolist() if text.strip("-–")]

    def mostly(self, column: int, test: Callable[[str], object]) -> bool:
        sample = self.sample(column)
        return 2 * sum(bool(test(text)) for text in sample) > len(sample)

    def marks(
        self, columns: Sequence[int], remarks: bool = True, also: Mapping[str, float] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """[rows, columns] of points, and of the maxima that the cells themselves give. NaN where there are none.

        With `remarks`, a cell of words alone ("Requires grading", "off ill") is no answer. Any other is a problem.
        `also` gives the credit of words that have one in this layout alone.
        """
        for column in columns:
            if not self.column_roles[column]:
                self.column_roles.set(column, Role.QUESTION)
        self.scored += columns
        if (numbers := plain_numbers(self.cells(*columns))) is not None:
            return numbers.reshape(len(columns), len(self)).T, np.full((1, 1), np.nan)
        texts = self.block(columns)
        said = [Mark(also[text.lower()], 1) if also and text.lower() in also else mark(text) for text in texts.values]
        points, maximum, understood = np.array(said, float).reshape(-1, 3).T
        if not understood.all():
            unread = (understood == 0)[texts.codes] & self.kept[:, None]
            wordy = texts.where(lambda text: remarks and not re.search(r"\d|^#|^[+-]?inf(inity)?$|^o$", text.lower()))
            dates = unread & texts.where(MADE_A_DATE.fullmatch)
            for place, column in enumerate(columns):
                remedy = "A spreadsheet makes a date of a mark such as 7/10. Type 7, and put the maximum in the heading"
                self.reject(dates[:, place], column, "is a date, not a mark", remedy)
                bad = unread[:, place] & ~wordy[:, place] & ~dates[:, place]
                self.reject(bad, column, "is not a mark", "Type a number, or leave the cell blank for no answer")
            if found := texts.at(unread & wordy).used():
                self.assume(f"Cells that say {listed(map(excerpt, found[:5]), len(found))} count as no answer.")
        return points[texts.codes], maximum[texts.codes] if (maximum >= 0).any() else np.full((1, 1), np.nan)

    def maxima(self, columns: Sequence[int]) -> np.ndarray:
        for column in columns:
            self.column_roles.set(column, Role.MAXIMUM)
        return self.marks(columns)[0]

    def choices(self, columns: Sequence[int | None]) -> Texts:
        """[rows, columns] of what the students answered."""
        for column in columns:
            self.column_roles.set(column, Role.CHOICE)
        return Texts.beside([self.texts(column) for column in columns]).renamed(without_html)

    @cached_property
    def reason(self) -> np.ndarray:
        """For each row, its place in `reasons`: 0 while it is kept."""
        return np.zeros(len(self), np.int8)

    @property
    def kept(self) -> np.ndarray:
        return self.reason == 0

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        """With a `reason` of "", the receipt does not list them."""
        self.reason[rows & self.kept] = len(self.reasons)
        self.reasons.append(reason)

    def leave_out_extras(self, label: int, *needed: int) -> None:
        """Leaves out the header where it comes again, and a row of totals, which lacks any of the `needed` columns."""
        labels = self.texts(label)
        again = labels.where(lambda text: text == self.header[label])
        summary = labels.where(headings.is_summary)
        if again.any() or summary.any():
            others = self.block(needed)
            self.leave_out(again & others.where(lambda text: text in self.header).all(axis=1), "the header again")
            alone = label not in needed or (summary.sum() == 1 and summary[-1])  # nobody's one answer, at the very end
            self.leave_out(summary & (others.blank.any(axis=1) | bool(alone)), "a summary row")

    def assume(self, text: str, option: str = "") -> None:
        if (assumption := Assumption(text, option)) not in self.assumptions:
            self.assumptions.append(assumption)

    def reject(self, rows: np.ndarray, column: int, fault: str, remedy: str) -> None:
        """Records a problem with this column's cells in the rows that are kept, quoting the first."""
        if (rows := rows & self.kept).any():
            cell = self.cells(column)[int(rows.argmax())].as_py().strip()
            self.problem(f"{excerpt(cell) if cell else 'the cell'} {fault}", remedy, self.rows[rows], column)

    def problem(self, fault: str, remedy: str, rows: Sequence[int], column: int) -> None:
        """`rows` are numbered from 1. The message has the file's own rows and columns, whichever way it lies."""
        if not self.turned:
            self.problems.add(fault, remedy, rows, self.header[column] or str(column + 1))
        else:
            self.problems.add(fault, remedy, [column + 1], self.row_roles.name(rows[0] - 1))

    def refusal(self, fault: str, remedy: str) -> DataError:
        return DataError(f"{self.problems.source}: {fault}. {remedy}.")

    def open(self) -> None:
        """The checks that hold whatever the layout."""
        for text, option in self.grid.notes.items():
            self.assume(text, option)
        if extra := range(len(self.header), len(self.grid.columns)):
            long = ~self.block(extra).blank.all(axis=1)
            if long.any():
                remedy = "Put quote marks round any cell that holds the separator, or give every column a heading"
                self.problems.add("there are more cells than headings", remedy, self.rows[long])
                self.problems.raise_if_any()

    def finished(self, frame: pd.DataFrame, if_empty: str = "") -> pd.DataFrame:
        """Raises this table's problems, or labels the frame so that the core's messages point into the file."""
        self.problems.raise_if_any()
        if if_empty and frame.empty:
            raise self.refusal(if_empty, "Fill in the rows under the headings")
        frame.attrs = {"source": self.problems.source, "notes": [assumption.text for assumption in self.assumptions]}
        return frame

    def form(self) -> ColumnForm:
        names = distinguished(heading or f"Column {column + 1}" for column, heading in enumerate(self.header))
        rows = [row for row in self.grid.head[self.rows.start - 1 :] if any(row)][:_PREVIEW_ROWS]
        return ColumnForm(tuple(names), tuple(tuple((row + [""] * len(names))[: len(names)]) for row in rows))


_ASCII_BRACKETS = str.maketrans("（）［］：／–", "()[]:/-")


def candidate_tables(source: Source, options: ReadOptions | None, only: str | None = None) -> list[Table]:
    """Each sheet, or the chosen one, under each row that could be its header, top first."""
    options = options or ReadOptions()
    name, book = read_grids(source, options)
    if not (chosen := [grid for grid in book if (options.sheet or only) in (None, grid.sheet) or not grid.sheet]):
        sheets = listed(excerpt(grid.sheet) for grid in book)
        raise DataError(f"{name}: there is no sheet {excerpt(options.sheet)}. Choose from {sheets}.")
    return [Table(name, grid, row, options, book) for grid in chosen for row in _header_rows(grid)]


def open_table(
    source: Source, options: ReadOptions | None, forms: Sequence[Callable[[Table], bool]], fault: str, remedy: str
) -> Table:
    """The first table that has the first of these forms that any has."""
    tables = candidate_tables(source, options)
    if (table := next((table for fits in forms for table in tables if fits(table)), None)) is None:
        raise likeliest(tables).refusal(fault, remedy)
    table.open()
    return table


def _header_rows(grid: Grid) -> Iterator[int]:
    filled = [row for row, cells in enumerate(grid.head) if any(cells)]
    # Once several rows as full as any have gone by, the rest is data.
    width = max(sum(map(bool, grid.head[row])) for row in filled)
    full = 0
    for row in filled:
        yield row
        full += width > 2 and sum(map(bool, grid.head[row])) == width
        if full > 5:
            return


def likeliest(tables: Sequence[Table]) -> Table:
    """With nothing recognised, the header is the first row that is nearly as full as any, on the largest sheet."""
    grid = max((table.grid for table in tables), key=lambda grid: grid.height * len(grid.columns))
    filled = {table: sum(map(bool, table.header)) for table in tables if table.grid is grid}
    most = max(filled.values())
    return next(table for table, count in filled.items() if count >= most - (most > 3) * max(1, most // 5))
