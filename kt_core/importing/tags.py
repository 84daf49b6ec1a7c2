"""Q-matrices: pairs, a list of concepts for each question, or a grid."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from kt_core.classroom import frames
from kt_core.classroom.names import question_number
from kt_core.errors import excerpt, listed
from kt_core.importing import headings, matrices
from kt_core.importing.cells import number
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.table import Table, open_table
from kt_core.importing.upload import ReadOptions, Source

_PLURALS = headings.keys("concepts, skills, kcs, knowledge components, topics, tags, standards, objectives")
_NOT_A_CONCEPT = (
    *headings.QUESTION,
    *headings.QUIZ,
    *headings.MAXIMUM,
    *headings.keys("total, marks, points, notes, comment, comments"),
)


def read_qmatrix(source: Source, options: ReadOptions | None = None, known: Collection[str] = ()) -> pd.DataFrame:
    """question, concept and quiz, a row a tag. A `known` concept is never split at a comma in its name."""
    forms = is_list, is_grid, lambda table: matrices.corner(table) is not None
    remedy = 'Name two columns "question" and "concept", or give a grid of x or 1 with a row for each question'
    table = open_table(
        source, options, (is_bare_grid, *forms), "this is not a table of questions and their concepts", remedy
    )
    if is_bare_grid(table):
        fault = (
            "this grid of 0 and 1 has no names, so nothing says which question a row is or which concept a column is"
        )
        raise table.refusal(fault, "Add a first row of concepts and a first column of questions")
    frame = _from_list(table, known) if is_list(table) else _from_grid(table)
    frames.clean_qmatrix(table.finished(frame, "no question has a concept"))
    return frame


def is_list(table: Table) -> bool:
    return table.find(*headings.QUESTION) is not None and bool(_concept_columns(table))


def is_grid(table: Table) -> bool:
    label = table.find(*headings.QUESTION)
    return label is not None and matrices.holds_ticks(table, grid_columns(table, label))


def is_unlabelled_grid(table: Table) -> bool:
    """With no "question" heading, numbers down the side and none along the top tell a Q-matrix from a gradebook."""
    if (label := matrices.corner(table)) is None:
        return False
    numbered = table.mostly(label, question_number) and not any(map(question_number, table.header))
    return numbered or (table.keys[label] in headings.CONCEPT and any(map(question_number, table.header)))


def is_bare_grid(table: Table) -> bool:
    cells = [cell for row in table.grid.head for cell in row if cell]
    return len(table.header) > 1 and all(number(cell) in (0, 1) for cell in cells)


def _concept_columns(table: Table) -> list[int]:
    """ "Concept", or "Skill 1", "Skill 2"... unless those are a grid's concepts, with ticks under them."""
    if (column := table.find(*headings.CONCEPT)) is not None:
        stem = table.keys[column]
        return [other for other in table.columns if table.keys[other].rstrip("0123456789") == stem]
    numbered = [column for column in table.columns if table.keys[column].rstrip("0123456789") in headings.CONCEPT]
    return [] if matrices.holds_ticks(table, numbered) else numbered


def _from_list(table: Table, known: Collection[str]) -> pd.DataFrame:
    question, columns = table.find(*headings.QUESTION), _concept_columns(table)
    assert question is not None
    table.leave_out_extras(question, *columns)
    cells = table.block(columns)
    a_list = table.keys[columns[0]] in _PLURALS
    asked = [
        own
        for own in zip(*(table.texts(c).tolist() for c in (question, table.find(*headings.QUIZ))), strict=True)
        if own[0]
    ]
    if not a_list and len(set(asked)) < len(asked):  # a row for each tag, so no comma separates
        known = {*known, *(text for text in cells.values if "," in text and ";" not in text)}
    split = concept_splitter(cells.values, a_list, known)
    lists = [split(text) for text in cells.values]
    if whole := [
        excerpt(name)
        for name in dict.fromkeys(name for own in lists for name in own)
        if "," in name and name not in known
    ]:
        table.assume(f"Read as one concept each: {listed(whole[:3], len(whole))}. Put semicolons between concepts.")
    if cut := [
        excerpt(text)
        for text, own in zip(cells.values, lists, strict=True)
        if text.count(",") > "".join(own).count(",")
    ]:
        table.assume(f"Read as lists of concepts: {listed(cut[:3], len(cut))}.")
    tags = [
        (row, name) for row in np.flatnonzero(table.kept).tolist() for code in cells.codes[row] for name in lists[code]
    ]
    return _frame(table, question, [row for row, _ in tags], [name for _, name in tags])


def grid_columns(table: Table, label: int) -> list[int]:
    return [c for c in table.columns if c != label and table.header[c] and table.keys[c] not in _NOT_A_CONCEPT]


def _from_grid(table: Table) -> pd.DataFrame:
    label = table.find(*headings.QUESTION)
    label = matrices.corner(table) if label is None else label
    assert label is not None
    columns = grid_columns(table, label)
    rows, places, _ = matrices.ticks(table, label, columns)
    if table.keys[label] in headings.CONCEPT:  # the grid lies on its side, with a row for each concept
        concepts = table.texts(label).at(rows).tolist()
        return pd.DataFrame(
            {"question": [table.header[c] for c in places], "concept": concepts, "quiz": ""}, table.rows[rows]
        )
    return _frame(table, label, rows.tolist(), [table.header[column] for column in places])


def _frame(table: Table, question: int, rows: list[int], concepts: list[str]) -> pd.DataFrame:
    questions, quizzes = (table.texts(column).at(rows).tolist() for column in (question, table.find(*headings.QUIZ)))
    return pd.DataFrame({"question": questions, "concept": concepts, "quiz": quizzes}, table.rows[rows])
