"""Which way a sheet lies, where its header is, and whether it is a log or a gradebook."""

import re
from dataclasses import replace

import numpy as np

from kt_core.classroom.names import fold
from kt_core.errors import excerpt
from kt_core.importing import headings, students
from kt_core.importing.roles import Role
from kt_core.importing.sheets import header, labels, log
from kt_core.importing.sheets.gradebook import Gradebook
from kt_core.importing.table import Table

_LONGEST_SIDE = 2_000  # rows of a sheet that may lie on its side


def arrange(tables: list[Table]) -> tuple[Table, Gradebook | log.Log]:
    """One sheet, given under each row that could be its header, with a role for each of its rows and columns."""
    if tables[0].options.mapping:
        return _arranged(_by_mapping(tables))
    first = tables[0]
    if _is_turned(first):
        return _arranged(_on_its_side(first))
    if (
        Role.HEADING not in first.row_roles.chosen.values()
        and (table := next(filter(log.fits, tables), None)) is not None
    ):
        return table, log.Log(table)
    upright = _arranged(first)
    settled = first.options.turned is not None or first.options.rows or first.options.columns
    if settled or first.grid.height > _LONGEST_SIDE or not isinstance(upright[1], Gradebook):
        return upright
    if (evidence := max(_evidence(upright[0]), 0)) > 3 and upright[1].numbered:
        return upright
    side = _arranged(_on_its_side(first))
    if len(sure_questions(side[0])) < 2 and (evidence > 1 or len(side[0].header) < 3):
        return upright
    headed = side[0].find(*headings.QUESTION) is not None or any(
        _is_a_question(labels.heading(own)) for own in side[0].header
    )
    if upright[1].numbered and len(sure_questions(upright[0])) > 1 and not headed:
        return upright
    if (lead := _evidence(side[0]) - evidence) == 1 or (lead == 2 and not evidence):
        side[0].row_roles.set(side[0].rows.start - 2, Role.HEADING, "could name the questions, or the students")
    return side if lead > 0 else upright


def _is_turned(table: Table) -> bool:
    """Whether the teacher's roles are for a sheet on its side. Unless they say, it lies as it would without them."""
    options = table.options
    if options.turned is not None or not (options.rows or options.columns):
        return bool(options.turned)
    if Role.HEADING in table.column_roles.chosen.values() or Role.QUESTION in table.row_roles.chosen.values():
        return True
    if Role.HEADING in table.row_roles.chosen.values() or {Role.QUESTION, Role.MARK} & {
        *table.column_roles.chosen.values()
    }:
        return False
    plain = Table(table.name, table.grid, 0, replace(options, rows={}, columns={}), table.book)
    return arrange([plain])[0].grid is not table.grid


def sure_questions(table: Table) -> list[int]:
    roles = table.column_roles
    return [column for column in roles.having(Role.QUESTION, Role.CHOICE) if column not in roles.doubts]


def _evidence(table: Table) -> int:
    """How much says that the sheet lies this way: questions along the top, and nothing like them among the students."""
    roles, who = table.column_roles, students.by_roles(table)
    asked = [labels.heading(table.header[column]) for column in roles.having(Role.QUESTION, Role.CHOICE)]
    sat = set(table.row_roles.having(Role.STUDENT))
    if not asked or not sat or not who.columns:
        return -1
    names = table.texts(who.columns[0]).at(np.s_[:200]).tolist()
    down = [labels.heading(name) for row, name in enumerate(names, table.rows.start - 1) if row in sat]
    corner = table.keys[who.columns[0]] in (*headings.QUESTION, *headings.CONCEPT)
    clues = [
        2 * sum(map(_is_a_question, asked)) > len(asked),
        2 * sum(map(_is_a_question, asked)) > len(asked) or bool(sure_questions(table)),
        bool(who.name) and any(labels.is_sum(own) or labels.is_trait(own) for own in table.header),
        bool(who.name)
        and 2 * sum(bool(labels.heading(table.header[c]).numbered) for c in sure_questions(table)) > len(asked),
        not who.name and table.keys[who.columns[0]] != "" and not corner,
        bool(sure_questions(table)) and bool(table.row_roles.having(Role.MAXIMUM, Role.KEY)),
    ]
    against = 2 * sum(map(_is_a_question, down)) > len(down) or any(labels.is_trait(own.label) for own in down[:3])
    against |= 2 * sum(not labels.SUMS.isdisjoint(headings.words(own.label)) for own in down) > len(down)
    named = table.keys[who.columns[0]] in headings.NAMES and not any(own.numbered for own in down)
    named |= corner and bool(who.name) and any(own.numbered for own in asked)
    return sum(clues) + 2 * named - 2 * against - (corner and not who.name)


def _is_a_question(heading: labels.Heading) -> bool:
    """ "Q1", "1a" or "Essay (10)". A bare number, "P1" and "A1" may as well be students."""
    lettered = heading.numbered and not heading.bare and not re.fullmatch(r"[^\W\dQq]\d+", heading.numbered)
    return bool(lettered) or heading.maximum >= 0


def _on_its_side(table: Table) -> Table:
    grid = table.grid.turned(table.name)
    return Table(table.name, grid, 0, table.options, table.book, upright=table.grid)


def _arranged(table: Table) -> tuple[Table, Gradebook | log.Log]:
    chosen = table.row_roles.chosen
    rows = [row for row in sorted(chosen) if chosen[row] == Role.HEADING]
    found = [row for row in header.heading_rows(table.grid) if row not in chosen]
    if rows and not any(
        header.numbering(table.grid.head[row]) or header.names_students(table.grid.head, row) for row in found
    ):
        found = []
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
