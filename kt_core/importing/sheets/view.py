"""A sheet as the teacher sees it: its cells, the role of each row and column, and what those make of it."""

import hashlib
import json
from dataclasses import dataclass, replace

from kt_core.classroom.names import fold
from kt_core.errors import DataError
from kt_core.importing import logs
from kt_core.importing.cells import number, tidy
from kt_core.importing.files.grid import Grid
from kt_core.importing.receipt import Receipt
from kt_core.importing.roles import COLUMN_ROLES, DOWNLOAD_ROLES, ROW_ROLES, Axis, Role
from kt_core.importing.sheets import labels
from kt_core.importing.sheets.gradebook import Gradebook
from kt_core.importing.sheets.log import Log
from kt_core.importing.table import Table, candidate_tables
from kt_core.importing.upload import ColumnForm, ReadOptions, Source

_Roles = dict[int | str, str]
_LOG_ROW_ROLES: tuple[Role, ...] = (Role.STUDENT, Role.HEADING, Role.IGNORED)
_DOWNLOAD_ROW_ROLES: tuple[Role, ...] = (Role.STUDENT, Role.IGNORED)
_FIRST_ROWS, _LAST_ROWS, _COLUMNS = 150, 20, 400  # how much of a large sheet is shown


@dataclass(frozen=True)
class Line:
    """A row or a column of the file."""

    number: int  # from 1
    role: Role
    doubt: str = ""  # why the role is only the likelier one
    chosen: bool = False  # by the teacher


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    sheet: str  # its name in a workbook
    layout: str
    height: int
    width: int
    turned: bool  # whether each student has a column
    cells: list[list[str]]  # one for each of `rows` and `columns`
    rows: list[Line]
    columns: list[Line]
    row_roles: tuple[Role, ...]  # those to offer
    column_roles: tuple[Role, ...]
    receipt: Receipt | None  # with the likelier roles
    problem: DataError | None  # why there is no receipt
    form: ColumnForm
    signature: str  # equal for sheets with the same headings

    @property
    def doubts(self) -> list[Line]:
        return [line for line in (*self.columns, *self.rows) if line.doubt]

    def confirmed(self, options: ReadOptions) -> ReadOptions:
        """These options, and the likelier role for each doubt."""
        rows: _Roles = {line.number: line.role for line in self.rows if line.doubt}
        columns: _Roles = {line.number: line.role for line in self.columns if line.doubt}
        turned = self.turned if rows or columns else options.turned
        return replace(options, rows={**options.rows, **rows}, columns={**options.columns, **columns}, turned=turned)

    def remember(self, options: ReadOptions) -> str:
        """The teacher's roles as JSON, with nothing from the sheet's cells in it.

        The questions' side is kept by place. The students' side is kept by label, since the next class is another
        size; and which of it are students is not kept at all.
        """
        across, down = (self.rows, self.columns) if self.turned else (self.columns, self.rows)
        lasting = (Role.HEADING, Role.MAXIMUM, Role.KEY, Role.CONCEPT, Role.QUIZ, Role.DATE, Role.TOTAL)
        digests = self._labels(self.turned)
        return json.dumps(
            {
                "turned": options.turned,
                "places": {line.number: line.role for line in across if line.chosen and not self._is_dropped(line)},
                "labels": {digests[line.number]: line.role for line in down if line.chosen and line.role in lasting},
                "across": "rows" if self.turned else "columns",
            }
        )

    def _is_dropped(self, line: Line) -> bool:
        """A question or a total that is left out of one paper is not left out of the next."""
        heading = "".join(self.form.columns[line.number - 1 : line.number])
        return line.role == Role.IGNORED and bool(labels.heading(heading).numbered or labels.is_sum(heading))

    def recall(self, memory: str, options: ReadOptions) -> ReadOptions:
        """These options, over the roles that were remembered for a sheet with this one's signature."""
        kept = json.loads(memory)
        turned = kept["across"] == "rows"
        count = self.height if turned else self.width
        across: _Roles = {int(place): Role(role) for place, role in kept["places"].items() if int(place) <= count}
        known = kept["labels"]
        down: _Roles = {place: Role(known[label]) for place, label in self._labels(turned).items() if label in known}
        rows, columns = (across, down) if turned else (down, across)
        lie = kept["turned"] if options.turned is None else options.turned
        return replace(options, rows={**rows, **options.rows}, columns={**columns, **options.columns}, turned=lie)

    def _labels(self, turned: bool) -> dict[int, str]:
        """A digest of each row's first words or, where it has none, of its number."""
        lines, grid = (self.columns, zip(*self.cells, strict=True)) if turned else (self.rows, iter(self.cells))
        words = (next((cell for cell in cells if len(cell) > 1 and not number(cell) >= 0), "") for cells in grid)
        return {line.number: _digest(own or f"#{line.number}") for line, own in zip(lines, words, strict=True)}


def read_sheet(source: Source, options: ReadOptions | None = None) -> Sheet:
    """Raises `DataError` only where there is no grid to show."""
    options = options or ReadOptions()
    tables = logs.tables_of(source, options)
    receipt, problem = None, None
    try:
        found = logs.find_sheets(tables)
    except DataError as error:
        found, problem = logs.find_sheets(candidate_tables(source, _as_a_plain_table(options))), error
    table, layout = found[0]
    if isinstance(layout, Gradebook) and not table.column_roles.having(Role.QUESTION, Role.CHOICE):
        problem = problem or logs.open_question(found[0])
    try:
        receipt = None if problem else logs.read_found(found)
    except DataError as error:
        problem = error.with_traceback(None)
    turned, grid = table.turned, table.upright
    down, across = (table.column_roles, table.row_roles) if turned else (table.row_roles, table.column_roles)
    rows = _lines(table, down, {*range(min(grid.height, _FIRST_ROWS)), *range(grid.height)[-_LAST_ROWS:]})
    columns = _lines(table, across, set(range(min(len(grid.columns), _COLUMNS))))
    offered = (ROW_ROLES, COLUMN_ROLES) if isinstance(layout, Gradebook) else (_LOG_ROW_ROLES, COLUMN_ROLES)
    offered = offered if isinstance(layout, Gradebook | Log) else (_DOWNLOAD_ROW_ROLES, DOWNLOAD_ROLES)
    return Sheet(
        sheet=grid.sheet,
        layout=layout.TITLE,
        height=grid.height,
        width=len(grid.columns),
        turned=turned,
        cells=_cells(grid, rows, columns),
        rows=rows,
        columns=columns,
        row_roles=offered[turned],
        column_roles=offered[not turned],
        receipt=receipt,
        problem=problem,
        form=table.form(),
        signature=_signature(source, options, table),
    )


def _as_a_plain_table(options: ReadOptions) -> ReadOptions:
    return replace(options, turned=bool(options.turned), mapping=None, key={}, rows={})


def _lines(table: Table, axis: Axis, places: set[int]) -> list[Line]:
    lines = []
    for place in sorted(places | axis.doubts.keys() | set(list(axis.chosen)[:_COLUMNS])):
        role = axis[place] or Role.IGNORED
        if axis is table.row_roles and not axis[place] and place >= table.rows.start - 2:
            own = place - table.rows.start + 1
            left_out = own >= 0 and table.reasons[table.reason[own]] not in ("", "no marks")
            role = Role.HEADING if own < 0 else Role.IGNORED if left_out else Role.STUDENT
        doubt = f"{logs.doubted_name(table, axis, place)} {axis.doubts[place]}." if place in axis.doubts else ""
        lines.append(Line(place + 1, role, doubt[:1].upper() + doubt[1:], place in axis.chosen))
    return lines


def _cells(grid: Grid, rows: list[Line], columns: list[Line]) -> list[list[str]]:
    places = [line.number - 1 for line in rows]
    shown = (grid.columns[line.number - 1].take(places).to_pylist() for line in columns)
    return [[tidy(cell) for cell in row] for row in zip(*shown, strict=True)]


def _signature(source: Source, options: ReadOptions, table: Table) -> str:
    """Of the headings that are found with no help, so that the teacher's roles do not change it."""
    if options.rows or options.columns or options.mapping or options.turned is not None:
        plain = ReadOptions(separator=options.separator, encoding=options.encoding, sheet=table.grid.sheet or None)
        try:
            table = logs.find_sheets(candidate_tables(source, plain))[0].table
        except DataError:  # a download that is refused
            table = logs.find_sheets(candidate_tables(source, _as_a_plain_table(plain)))[0].table
    return _digest("\n".join(table.header))


def _digest(text: str) -> str:
    return hashlib.sha256(fold(text).encode()).hexdigest()
