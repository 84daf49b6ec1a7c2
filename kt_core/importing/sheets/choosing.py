"""Which way a sheet lies, where its header is, and whether it is a log or a gradebook."""

import re
from collections.abc import Callable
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
    first, options = tables[0], tables[0].options
    if _is_turned(first):
        return _arranged(_on_its_side(first))
    logs = [] if first.row_roles.having(Role.HEADING) else list(filter(log.fits, tables))
    if logs:
        return logs[0], log.Log(logs[0])
    upright, layout = _arranged(first)
    settled = options.turned is not None or options.rows or options.columns or first.grid.height > _LONGEST_SIDE
    if settled or not isinstance(layout, Gradebook):
        return upright, layout
    return _if_on_its_side(upright, layout.numbered) or (upright, layout)


def _if_on_its_side(upright: Table, numbered: bool) -> tuple[Table, Gradebook | log.Log] | None:
    """The sheet turned, if more speaks for that. If only a little more does, the teacher is asked."""
    evidence = max(_evidence(upright), 0)
    if numbered and evidence > 3:
        return None
    side, layout = _arranged(_on_its_side(upright))
    if len(sure_questions(side)) < 2 and (evidence > 1 or len(side.header) < 3):
        return None
    headed = side.find(*headings.QUESTION) is not None or any(map(_is_a_question, side.header))
    if numbered and len(sure_questions(upright)) > 1 and not headed:
        return None
    lead = _evidence(side) - evidence
    if lead == 1 or (lead == 2 and not evidence):
        side.row_roles.set(side.rows.start - 2, Role.HEADING, "could name the questions, or the students")
    return (side, layout) if lead > 0 else None


def _is_turned(table: Table) -> bool:
    """Whether the teacher's roles are for a sheet on its side. Unless they say, it lies as it would without them."""
    options, rows, columns = table.options, table.row_roles, table.column_roles
    if options.turned is not None or not (options.rows or options.columns):
        return bool(options.turned)
    if columns.having(Role.HEADING) or rows.having(Role.QUESTION):
        return True
    if rows.having(Role.HEADING) or columns.having(Role.QUESTION, Role.MARK):
        return False
    plain = Table(table.name, table.grid, 0, replace(options, rows={}, columns={}), table.book)
    return arrange([plain])[0].turned


def sure_questions(table: Table) -> list[int]:
    roles = table.column_roles
    return [column for column in roles.having(Role.QUESTION, Role.CHOICE) if column not in roles.doubts]


def _evidence(table: Table) -> int:
    """How much says that the sheet lies this way: questions along the top, and nothing like them among the students."""
    who, sat = students.by_roles(table), set(table.row_roles.having(Role.STUDENT))
    asked = [table.header[column] for column in table.column_roles.having(Role.QUESTION, Role.CHOICE)]
    if not asked or not sat or not who.columns:
        return -1
    cells = table.texts(who.columns[0]).at(np.s_[:200]).tolist()
    names = [name for row, name in enumerate(cells, table.rows.start - 1) if row in sat]
    sure = [table.header[column] for column in sure_questions(table)]
    corner = table.keys[who.columns[0]]
    about_questions = corner in (*headings.QUESTION, *headings.CONCEPT)
    points = 0
    if _most(asked, _is_a_question):
        points += 2
    elif sure:
        points += 1
    if sure and table.row_roles.having(Role.MAXIMUM, Role.KEY):
        points += 1
    if who.name:
        points += any(labels.is_sum(own) or labels.is_trait(own) for own in table.header)
        points += _most(asked, lambda own: own in sure and _is_numbered(own))
    elif corner:
        points += -1 if about_questions else 1
    if corner in headings.NAMES:
        points += 2 * (not any(map(_is_numbered, names)))
    elif about_questions and who.name:
        points += 2 * any(map(_is_numbered, asked))
    like_headings = _most(names, _is_a_question) or _most(names, lambda own: labels.SUMS & {*headings.words(own)})
    return points - 2 * (like_headings or any(map(labels.is_trait, names[:3])))


def _most(texts: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(text)) for text in texts) > len(texts)


def _is_numbered(text: str) -> bool:
    return bool(labels.heading(text).numbered)


def _is_a_question(text: str) -> bool:
    """ "Q1", "1a" or "Essay (10)". A bare number, "P1" and "A1" may as well be students."""
    heading = labels.heading(text)
    lettered = heading.numbered and not heading.bare and not re.fullmatch(r"[^\W\dQq]\d+", heading.numbered)
    return bool(lettered) or heading.maximum >= 0


def _on_its_side(table: Table) -> Table:
    grid = table.grid.turned(table.name)
    return Table(table.name, grid, 0, table.options, table.book, upright=table.grid)


def _arranged(table: Table) -> tuple[Table, Gradebook | log.Log]:
    head, chosen = table.grid.head, table.row_roles.chosen
    rows = table.row_roles.having(Role.HEADING)
    found = [row for row in header.heading_rows(table.grid) if row not in chosen]
    # A chosen heading adds to a plain one nearby, and takes the place of any other.
    plain = any(header.numbering(head[row]) or header.names_students(head, row) for row in found)
    if not rows or (plain and all(abs(row - other) < 3 for row in rows for other in found)):
        rows = sorted({*rows, *found})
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
