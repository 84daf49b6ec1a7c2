"""One file of marks, in any layout, to a receipt."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kt_core.errors import DataError, excerpt, listed
from kt_core.importing import headings, students
from kt_core.importing.assembly import make_receipt
from kt_core.importing.files import is_workbook
from kt_core.importing.layouts import PRODUCTS, Layout, refusals
from kt_core.importing.receipt import Receipt
from kt_core.importing.roles import Axis, Role
from kt_core.importing.sheets import rows
from kt_core.importing.sheets.choosing import arrange, sure_questions
from kt_core.importing.sheets.gradebook import Gradebook
from kt_core.importing.sheets.log import Log
from kt_core.importing.table import Table, candidate_tables
from kt_core.importing.upload import ReadOptions, Source, Undecided, UnknownLayout, Upload


class Found(NamedTuple):
    """One sheet, and how to read it."""

    table: Table
    layout: Layout | Gradebook | Log

    @property
    def rank(self) -> int:
        """3 for questions that are known or numbered, 2 for those with only a maximum, 1 for likely ones, else 0."""
        if not isinstance(self.layout, Gradebook):
            return 3
        named = self.table.column_roles.having(Role.STUDENT, Role.ID) or self.table.options.anonymous
        if not named or not self.table.row_roles.having(Role.STUDENT):
            return 0
        if not self.layout.answered:
            return 0
        return 3 if self.layout.numbered else 2 if sure_questions(self.table) else 1


class Sheets(NamedTuple):
    """Values of `ReadOptions.sheet`."""

    quizzes: Sequence[str | None] = (None,)  # each quiz or section that has a sheet of its own; else None alone
    doubtful: Sequence[str] = ()  # sheets beside those with no numbered question, which may only repeat their totals


def read_log(source: Source, options: ReadOptions | None = None) -> Receipt:
    """Raises `UnknownLayout` or `Undecided` where it needs an answer, and `DataError` where the file must change."""
    receipt = _read_if_sure(find_sheets(tables_of(source, options or ReadOptions())))
    pa.default_memory_pool().release_unused()  # a large file's text, which Arrow would keep while a model trains
    return receipt


def sheets_to_read(upload: Upload, options: ReadOptions | None = None) -> Sheets:
    if options and (options.sheet or options.rows or options.columns):  # roles are for one sheet
        return Sheets([options.sheet])
    if is_workbook(upload):
        with suppress(DataError):  # reading it will say why
            found = find_sheets(candidate_tables(upload, options))
            quizzes = [own.table.grid.sheet for own in found if own.rank == max(found[0].rank, 2)]
            if len(quizzes) > 1:
                return Sheets(quizzes, [own.table.grid.sheet for own in found if 0 < own.rank < found[0].rank])
    return Sheets()


def tables_of(source: Source, options: ReadOptions) -> list[Table]:
    """Roles are for one sheet of a workbook: the one that is named, or else the one that is read without them."""
    upload, only = Upload.of(source), None
    if (options.rows or options.columns) and not options.sheet and is_workbook(upload):
        plain = replace(options, rows={}, columns={})
        only = find_sheets(candidate_tables(upload, plain))[0].table.grid.sheet
    return candidate_tables(upload, options, only)


def find_sheets(tables: Sequence[Table]) -> list[Found]:
    """The surest first. A product's download has other sheets, of totals and charts, and they are passed over."""
    sheets = [list(own) for _, own in groupby(tables, lambda table: table.grid)]
    if is_download_allowed(tables[0].options):
        if downloads := list(filter(None, map(find_download, sheets))):
            return downloads
        refusals.refuse(tables)
    found = [Found(*arrange(own)) for own in sheets]
    return sorted(found, key=lambda own: (-own.rank, 0 if own.rank else -own.table.grid.height))


def is_download_allowed(options: ReadOptions) -> bool:
    return options.turned is None and options.mapping is None


def find_download(tables: Sequence[Table]) -> Found | None:
    """The first product whose layout fits, at the first header that it fits."""
    return next((Found(table, layout) for layout in PRODUCTS for table in tables if layout.fits(table)), None)


def _read_if_sure(found: list[Found]) -> Receipt:
    if question := open_question(found[0]):
        raise question
    return read_found(found)


def read_found(found: list[Found]) -> Receipt:
    """The first sheet, with the likelier role wherever there is a doubt."""
    table, layout = found[0]
    grids = table.book if table.options.sheet else [own.table.grid for own in found if own.rank]
    sheets = list(dict.fromkeys(grid.sheet for grid in (table.grid, *grids) if grid.sheet))
    if len(sheets) > 1 and not table.options.sheet:
        others = listed(map(excerpt, sheets[1:]))
        table.assume(f"Only the sheet {excerpt(sheets[0])} was read. There are also marks on {others}.", "sheet")
    table.open()
    if ignored := [row + 1 for row, role in table.row_roles.chosen.items() if role != Role.STUDENT]:
        table.leave_out(np.isin(table.rows, ignored), "you said that it is not a student's")
    marks = layout.read(table)
    if not isinstance(layout, Gradebook | Log):
        students.give_roles(table, marks.who)
        marks = marks.corrected(table)
    return make_receipt(table, marks, layout.TITLE, sheets)


def open_question(found: Found) -> DataError | None:
    """What the teacher must say about the roles before the sheet counts."""
    table = found.table
    doubts = [(axis, place) for axis in (table.column_roles, table.row_roles) for place in sorted(axis.doubts)]
    if isinstance(found.layout, Gradebook) and not table.column_roles.having(Role.QUESTION, Role.CHOICE):
        columns = listed(map(excerpt, table.form().columns[:8]), len(table.header))
        return UnknownLayout(
            f"{table.problems.source}: Trellis cannot tell which columns hold the students and their marks. It found "
            f"{columns}. Give them their roles on the upload page or with --column, or name them student, question and "
            "correct (a row for each answer), or Name, Q1, Q2… (a row for each student).",
            table.form(),
        )
    if not doubts:
        return None
    lines = []
    for (axis, doubt, role), same in groupby(doubts, lambda own: (own[0], own[0].doubts[own[1]], own[0][own[1]])):
        places = [place for _, place in same]
        names = listed((doubted_name(table, axis, place) for place in places[:6]), len(places))
        run = len(places) > 1 and places[-1] - places[0] == len(places) - 1
        spans = [f"{axis.name(places[0])}:{axis.name(places[-1])}"] if run else map(axis.name, places[:6])
        option = " ".join(f"--{axis.word} {span}={role}" for span in spans)
        each = "each of " if len(places) > 1 else ""
        lines.append(f"{table.problems.source}: {each}{names} {doubt}. Likeliest: {option}")
    message = "\n".join(
        [*lines[:12], "Say what each is on the upload page, or with those options (ReadOptions in Python)."]
    )
    if all(axis.doubts[place] == rows.MAY_BE_A_NAME for axis, place in doubts):
        numbers = tuple(place + 1 for _, place in doubts)
        return Undecided(message, "student_rows", {"A student": numbers, "Not a student": ()})
    return UnknownLayout(message, table.form())


def doubted_name(table: Table, axis: Axis, place: int) -> str:
    """'"Max" in row 2'."""
    if axis is table.column_roles:
        label = table.header[place]
    else:
        cells = (column[place].as_py().strip() for column in table.grid.columns[:6])
        label = next((cell for cell in cells if not headings.key(cell).isdigit() and cell), "")
    return f"{excerpt(label, 30) + ' in ' if label else ''}{axis.word} {axis.name(place)}"
