"""One file of marks, in any layout, to a receipt."""

from collections.abc import Sequence
from itertools import islice

import pyarrow as pa

from kt_core.errors import excerpt, listed
from kt_core.importing.assembly import make_receipt
from kt_core.importing.layouts import GENERAL, PRODUCTS, Layout, gradebook, mapped, refusals
from kt_core.importing.receipt import Receipt
from kt_core.importing.table import Table, candidate_tables, likeliest, on_chosen_sheet
from kt_core.importing.upload import ReadOptions, Source, UnknownLayout
from kt_core.names import question_number


def read_log(source: Source, options: ReadOptions | None = None) -> Receipt:
    """Raises `UnknownLayout` or `Undecided` where it needs an answer, and `DataError` where the file must change."""
    receipt = _read(source, options or ReadOptions())
    pa.default_memory_pool().release_unused()  # a large file's text, which Arrow would keep while a model trains
    return receipt


def _read(source: Source, options: ReadOptions) -> Receipt:
    everything = candidate_tables(source, options, every_sheet=True)
    tables = on_chosen_sheet(everything)
    if options.mapping:
        found = recognise(everything, [mapped])
    elif not (found := recognise(everything, PRODUCTS)) or found.keys().isdisjoint(tables):
        refusals.refuse(tables)
        found = recognise(everything, GENERAL)
    # A sheet of totals for each test often comes before the sheets with a mark for each question.
    ranked = sorted(found, key=lambda table: found[table] is gradebook and not any(map(question_number, table.header)))
    table = next((table for table in ranked if table in tables), None) or likeliest(tables)
    if table not in found and not options.mapping:
        raise _unknown(table)
    sheets = list(dict.fromkeys(own.grid.sheet for own in (table, *found) if own.grid.sheet))
    if len(sheets) > 1:
        others = listed(map(excerpt, sheets[1:]))
        table.assume(f"Only the sheet {excerpt(sheets[0])} was read. There are also marks on {others}.", "sheet")
    layout = found.get(table, mapped)
    table.open()
    return make_receipt(table, layout.read(table), layout.TITLE, sheets)


def recognise(tables: Sequence[Table], layouts: Sequence[Layout]) -> dict[Table, Layout]:
    """On each sheet, the first layout that fits, at the first header that it fits."""
    found: dict[Table, Layout] = {}
    for grid in dict.fromkeys(table.grid for table in tables):
        fitting = (
            (table, layout) for layout in layouts for table in tables if table.grid is grid and layout.fits(table)
        )
        found.update(islice(fitting, 1))
    return found


def _unknown(table: Table) -> UnknownLayout:
    form = table.form()
    columns = listed(map(excerpt, form.columns[:8]), len(form.columns))
    return UnknownLayout(
        f"{table.problems.source}: Trellis cannot tell which columns hold the students and their marks. It found "
        f"{columns}. Choose the columns on the upload page, or name them student, question and correct (a row for each "
        "answer), or Name, Q1, Q2… (a row for each student).",
        form,
    )
