"""Which of the four kinds of file an upload is."""

import re
from typing import Literal, cast

import numpy as np

from kt_core.errors import DataError
from kt_core.importing import graphs, headings, logs, matrices, tags
from kt_core.importing.roles import Role
from kt_core.importing.sheets import log
from kt_core.importing.sheets.choosing import sure_questions
from kt_core.importing.table import Table, candidate_tables
from kt_core.importing.upload import ReadOptions, Source, Undecided

Kind = Literal["log", "qmatrix", "prerequisites", "concepts"]

_WHO = {*headings.NAMES, *headings.STUDENT_ID, *headings.EMAIL} - {"name"}
_WHAT = {*headings.QUESTION, *headings.CONCEPT}
_A_PERSON = re.compile(r"[^\W\d_a-z][^\W\d_]+(?:,? [^\W\d_a-z][\w'’.-]*){1,2}")


def kind_of(source: Source, options: ReadOptions | None = None) -> Kind:
    """By its content. Whatever is nothing else is a log, for `read_log` to read, refuse or ask about."""
    if options is not None and (options.kind or options.rows or options.columns or options.turned is not None):
        return cast(Kind, options.kind or "log")
    tables = candidate_tables(source, options)
    if logs.find_download(tables) or any(map(log.fits, tables)):
        return "log"
    if any(map(graphs.is_edge_list, tables)):
        return "prerequisites"
    if any(_WHO.intersection(table.keys) for table in tables):
        return "log"
    try:
        found = logs.find_sheets(tables)[0]
    except DataError:
        return "log"
    table, of_marks = found.table, found.rank > 1
    named = [table.keys[column] for column in table.column_roles.having(Role.STUDENT)]
    if of_marks and (table.has("name") or (named and not table.turned and named[0] not in _WHAT)):
        return "log"
    on_its_side = of_marks and table.turned
    if any(map(tags.is_list, tables)):
        return "log" if on_its_side and len(table.row_roles.having(Role.STUDENT)) > 2 else "qmatrix"
    if any(map(graphs.is_matrix, tables)):
        return "prerequisites"
    for grid in tables:
        if tags.is_grid(grid) or tags.is_unlabelled_grid(grid):
            return _tags_or_marks(grid) if on_its_side else "log" if _is_an_item_matrix(table) else "qmatrix"
    if tags.is_bare_grid(tables[0]):
        return "qmatrix"
    return "concepts" if not of_marks and any(map(graphs.is_concept_list, tables)) else "log"


def _is_an_item_matrix(table: Table) -> bool:
    """Its rows have ids that are not those of questions, and its columns are coded or numbered."""
    if not sure_questions(table) or table.column_roles.having(Role.STUDENT) or table.find(*_WHAT) is not None:
        return False
    return not table.mostly(table.column_roles.first(Role.ID) or 0, lambda text: text[0] in "QqIi")


def _tags_or_marks(table: Table) -> Kind:
    """Questions down the side. Along the top are a few concepts for each, or students who get many right."""
    label = matrices.corner(table) or table.find(*headings.QUESTION) or 0
    columns = tags.grid_columns(table, label)
    asked = table.texts(label).where(lambda text: text and not headings.is_summary(text))
    ticks = np.nan_to_num(table.block(columns).numbers(matrices.tick))[asked]
    if not ticks.size or (ticks > 1).any():
        return "log"
    people = 2 * sum(bool(_A_PERSON.fullmatch(table.header[column])) for column in columns) > len(columns)
    dense = ticks.mean() >= 0.45 and len(columns) > 3
    numbered = not table.header[label] and table.mostly(label, str.isdecimal)  # as R numbers students and questions
    if not (dense or numbered or (ticks % 1).any()) and (
        not people or (ticks.mean() <= 1 / 3 and ticks.any(axis=1).all())
    ):
        return "qmatrix"
    if dense and people:
        return "log"
    raise Undecided(
        f"{table.problems.source}: this could be students with their marks, or the concepts that each question tests. "
        "Say which.",
        "kind",
        {"Students' marks": "log", "Concept tags": "qmatrix"},
    )
