"""One file of marks, in any layout, to a receipt."""

from collections.abc import Sequence

from kt_core.errors import excerpt, listed
from kt_core.importing.layouts import GENERAL, PRODUCTS, Layout, mapped, refusals
from kt_core.importing.marks import make_receipt
from kt_core.importing.receipt import Receipt
from kt_core.importing.table import Table, candidate_tables, likeliest
from kt_core.importing.upload import ReadOptions, Source, UnknownLayout


def read_log(source: Source, options: ReadOptions | None = None) -> Receipt:
    """Raises `UnknownLayout` or `Undecided` where it needs an answer, and `DataError` where the file must change."""
    tables = candidate_tables(source, options or ReadOptions())
    if options and options.mapping:
        layout, found = mapped, _first_on_each_sheet(tables, mapped)
        found = found or [likeliest(tables)]
    elif recognised := recognise(tables, PRODUCTS) or refusals.refuse(tables) or recognise(tables, GENERAL):
        layout, found = recognised
    else:
        raise _unknown(likeliest(tables))
    table, sheets = found[0], [table.grid.sheet for table in found if table.grid.sheet]
    if len(table.book) > 1 and options and options.sheet:
        sheets += [grid.sheet for grid in table.book if grid is not table.grid]
    elif len(sheets) > 1:
        others = listed(map(excerpt, sheets[1:]))
        table.assume(f"Only the sheet {excerpt(sheets[0])} was read. There are also marks on {others}.", "sheet")
    table.open()
    return make_receipt(table, layout.read(table), layout.TITLE, sheets)


def recognise(tables: Sequence[Table], layouts: Sequence[Layout]) -> tuple[Layout, list[Table]] | None:
    """The first layout that fits, and the table that it fits on each sheet."""
    return next(((layout, found) for layout in layouts if (found := _first_on_each_sheet(tables, layout))), None)


def _first_on_each_sheet(tables: Sequence[Table], layout: Layout) -> list[Table]:
    found: dict[str, Table] = {}
    for table in tables:
        if table.grid.sheet not in found and layout.fits(table):
            found[table.grid.sheet] = table
    return list(found.values())


def _unknown(table: Table) -> UnknownLayout:
    form = table.form()
    columns = listed(map(excerpt, form.columns[:8]), len(form.columns))
    return UnknownLayout(
        f"{table.problems.source}: Trellis cannot tell which columns hold the students and their marks. It found "
        f"{columns}. Choose the columns on the upload page, or name them student, question and correct (a row for each "
        "answer), or Name, Q1, Q2… (a row for each student).",
        form,
    )
