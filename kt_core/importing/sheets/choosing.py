"""Which way a sheet lies, where its header is, and whether it is a log or a gradebook."""

from dataclasses import replace

from kt_core.classroom.names import fold
from kt_core.errors import excerpt
from kt_core.importing import headings
from kt_core.importing.roles import Role
from kt_core.importing.sheets import header, labels, log
from kt_core.importing.sheets.gradebook import Gradebook
from kt_core.importing.table import Table

_LONGEST_SIDE = 2_000  # rows of a sheet that may lie on its side


def arrange(tables: list[Table]) -> tuple[Table, Gradebook | log.Log]:
    """One sheet, given under each row that could be its header, with a role for each of its rows and columns."""
    first, turned = tables[0], tables[0].options.turned
    if first.options.mapping:
        tables = [_by_mapping(tables)]
        first, turned = tables[0], False
    if turned:
        return _arranged(_on_its_side(first))
    chosen = Role.HEADING in first.row_roles.chosen.values()
    if not chosen and (table := next(filter(log.fits, tables), None)) is not None:
        return table, log.Log(table)
    upright = _arranged(first)
    if turned is False or first.grid.height > _LONGEST_SIDE or isinstance(upright[1], log.Log):
        return upright
    down = max(header.numbering(column[:200].to_pylist()) for column in first.grid.columns[:3] or [])
    if sure_questions(upright[0]) and getattr(upright[1], "numbered", False) and _is_headed(upright[0]):
        return upright
    side = _arranged(_on_its_side(first))
    return side if _lies_on_its_side(upright[0], side[0], down) else upright


def sure_questions(table: Table) -> list[int]:
    roles = table.column_roles
    return [column for column in roles.having(Role.QUESTION, Role.CHOICE) if column not in roles.doubts]


def _is_headed(table: Table) -> bool:
    """Whether its questions are more than bare numbers, or its students' column says that it is that."""
    lettered = any(not labels.heading(table.header[column]).bare for column in sure_questions(table))
    return lettered or (not any(key in headings.QUESTION for key in table.keys[:3]) and not _numbered_down(table))


def _numbered_down(table: Table) -> bool:
    columns = table.column_roles.having(Role.STUDENT, Role.ID)
    return bool(columns) and table.mostly(columns[0], lambda text: text[0] in "Qq" and labels.heading(text).numbered)


def _lies_on_its_side(upright: Table, side: Table, down: int) -> bool:
    """Numbers down the side may be the students'. They are the questions' if they say so, or the corner does."""
    asked = [labels.heading(side.header[column]) for column in sure_questions(side)]
    if not asked or not side.column_roles.having(Role.STUDENT, Role.ID):
        return False
    corner = any(key in headings.QUESTION for key in side.keys + upright.keys[:3])
    lettered = 2 * sum(bool(own.numbered) and (own.numbered[0] in "Qq" or own.numbered[0].isdigit()) for own in asked)
    if down > 1 and (corner or (lettered > len(asked) and not all(own.bare for own in asked))):
        return True
    if sure_questions(upright):
        return False
    stated, sat = side.row_roles.having(Role.MAXIMUM, Role.KEY), side.row_roles.having(Role.STUDENT)
    if not sat or not side.column_roles.having(Role.STUDENT) or side.row_roles.doubts:
        return False
    if stated and not sat[0] < stated[0] < sat[-1]:
        doubt = "could name the questions, or the students" if upright.find(*headings.NAMES) is not None else ""
    elif down > 1 and not upright.column_roles.having(Role.STUDENT) and upright.find(*headings.PLAIN_ID) is None:
        doubt = "could number the questions, or the students"
    else:
        return False
    side.row_roles.set(side.rows.start - 2, Role.HEADING, doubt)
    return True


def _on_its_side(table: Table) -> Table:
    grid = table.grid.turned(table.name)
    return Table(table.name, grid, 0, table.options, table.book, upright=table.grid)


def _arranged(table: Table) -> tuple[Table, Gradebook | log.Log]:
    chosen = table.row_roles.chosen
    rows = [row for row in sorted(chosen) if chosen[row] == Role.HEADING]
    found = [row for row in header.heading_rows(table.grid) if row not in chosen]
    # A second heading row adds to the one that was found, and a row elsewhere takes its place.
    rows = sorted({*rows, *found}) if all(abs(row - other) < 3 for row in rows for other in found) else rows
    if not rows or rows[-1] >= len(table.grid.head):
        remedy = f"Choose one of the first {len(table.grid.head)} as the heading"
        raise table.refusal(f"no {table.row_roles.word} near the start heads the table", remedy)
    headed = table.under(rows, header.composed([table.grid.head[row] for row in rows]))
    if Role.MARK in headed.column_roles.chosen.values() or log.fits(headed):
        return headed, log.Log(headed)
    return headed, Gradebook(headed)


def _by_mapping(tables: list[Table]) -> Table:
    """`ReadOptions.mapping` as roles. It names columns that may be in any order, and no other counts."""
    mapping = tables[0].options.mapping
    assert mapping is not None
    marks = Role.MARK if mapping.question else Role.QUESTION
    named = [
        *((name, Role.STUDENT) for name in mapping.student),
        *((name, marks) for name in mapping.marks),
        *zip(
            (mapping.question, mapping.maximum, mapping.student_id, mapping.time, mapping.quiz),
            (Role.QUESTION, Role.MAXIMUM, Role.ID, Role.DATE, Role.QUIZ),
            strict=True,
        ),
    ]
    table = max(tables, key=lambda own: len({*map(fold, own.form().columns)} & {fold(name) for name, _ in named}))
    places = {fold(name): column for column, name in enumerate(table.form().columns, 1)}
    if missing := [name for name, _ in named if name and fold(name) not in places]:
        raise table.refusal(f"there is no column {excerpt(missing[0])}", "Choose the columns again")
    columns: dict[int | str, str] = dict.fromkeys(places.values(), Role.IGNORED)
    columns |= {places[fold(name)]: role for name, role in named if name}
    rows: dict[int | str, str] = {table.rows.start - 1: Role.HEADING}
    options = table.options
    options = replace(options, columns={**columns, **options.columns}, rows={**rows, **options.rows})
    return Table(table.name, table.grid, table.rows.start - 2, options, table.book)
