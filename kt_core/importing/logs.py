"""One file of marks, in any layout, to a receipt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from kt_core.errors import DataError, excerpt, listed
from kt_core.importing import headings
from kt_core.importing.assembly import make_receipt
from kt_core.importing.cells import number
from kt_core.importing.files import is_workbook
from kt_core.importing.layouts import GENERAL, PRODUCTS, Layout, gradebook, mapped, refusals
from kt_core.importing.layouts.gradebook_columns import is_numbered
from kt_core.importing.receipt import Receipt
from kt_core.importing.table import Table, candidate_tables, likeliest, on_its_side
from kt_core.importing.upload import ReadOptions, Source, UnknownLayout, Upload

_LETTER = re.compile(r"[A-Za-z][*+-]?")


def read_log(source: Source, options: ReadOptions | None = None) -> Receipt:
    """Raises `UnknownLayout` or `Undecided` where it needs an answer, and `DataError` where the file must change."""
    receipt = _read(source, options or ReadOptions())
    pa.default_memory_pool().release_unused()  # a large file's text, which Arrow would keep while a model trains
    return receipt


class Sheets(NamedTuple):
    """Values of `ReadOptions.sheet`."""

    quizzes: Sequence[str | None] = (None,)  # each quiz or section that has a sheet of its own; else None alone
    doubtful: Sequence[str] = ()  # sheets beside those with no numbered question, which may only repeat their totals


def sheets_to_read(upload: Upload) -> Sheets:
    if is_workbook(upload):
        with suppress(DataError):  # reading it will say why
            found = _sheets_of_marks(candidate_tables(upload, None))
            doubtful = [table.grid.sheet for table, layout in found.items() if _may_be_totals(table, layout)]
            if len(quizzes := [table.grid.sheet for table in found if table.grid.sheet not in doubtful]) > 1:
                return Sheets(quizzes, doubtful)
    return Sheets()


def _read(source: Source, options: ReadOptions) -> Receipt:
    tables = candidate_tables(source, options)
    found = recognise(tables, [mapped]) if options.mapping else _sheets_of_marks(tables)
    table = min(found, key=lambda table: _may_be_totals(table, found[table])) if found else likeliest(tables)
    if not found and not options.mapping:
        if (turned := on_its_side(table)) is None or not gradebook.fits(turned):
            raise _unknown(table)
        table, found = turned, {turned: gradebook}
    grids = table.book if options.sheet else [own.grid for own in found]
    sheets = list(dict.fromkeys(grid.sheet for grid in (table.grid, *grids) if grid.sheet))
    if len(sheets) > 1 and not options.sheet:
        others = listed(map(excerpt, sheets[1:]))
        table.assume(f"Only the sheet {excerpt(sheets[0])} was read. There are also marks on {others}.", "sheet")
    layout = found.get(table, mapped)
    table.open()
    return make_receipt(table, layout.read(table), layout.TITLE, sheets)


def _sheets_of_marks(tables: Sequence[Table]) -> dict[Table, Layout]:
    if found := recognise(tables, PRODUCTS):
        return found
    refusals.refuse(tables)
    return recognise(tables, GENERAL)


def _may_be_totals(table: Table, layout: Layout) -> bool:
    """A sheet of totals for each test often comes before the sheets with a mark for each question."""
    return layout is gradebook and not any(map(is_numbered, table.header))


def recognise(tables: Sequence[Table], layouts: Sequence[Layout]) -> dict[Table, Layout]:
    """On each sheet, the first layout that fits, at the first header that it fits."""
    found: dict[Table, Layout] = {}
    for grid in dict.fromkeys(table.grid for table in tables):
        fitting = (
            (table, layout) for layout in layouts for table in tables if table.grid is grid and layout.fits(table)
        )
        found.update(islice(fitting, 1))
    return found


def _unknown(table: Table) -> DataError:
    named = [column for column in table.columns if table.keys[column] in headings.NAMES]
    if named and not any(map(table.sample, named)):
        return table.refusal(f"there are no names under {excerpt(table.header[named[0]])}", "Fill in the rows")
    lettered = [column for column in table.columns if table.mostly(column, _LETTER.fullmatch)]
    if named and len(lettered) > 1 and not any(table.mostly(c, lambda text: number(text) >= 0) for c in table.columns):
        fault = f"the marks are letters such as {excerpt(table.sample(lettered[0])[0])}, whose worth is not in the file"
        return table.refusal(fault, "Replace each grade or chosen option with its points")
    form = table.form()
    columns = listed(map(excerpt, form.columns[:8]), len(form.columns))
    return UnknownLayout(
        f"{table.problems.source}: Trellis cannot tell which columns hold the students and their marks. It found "
        f"{columns}. Choose the columns on the upload page, or name them student, question and correct (a row for each "
        "answer), or Name, Q1, Q2… (a row for each student).",
        form,
    )
