"""Prerequisite graphs, as an edge list or a matrix, and lists of concepts."""

import re

import numpy as np
import pandas as pd

from kt_core.classroom import frames, limits
from kt_core.classroom.names import fold
from kt_core.classroom.spelling import told_apart, twins, usual_spellings
from kt_core.errors import excerpt, listed
from kt_core.importing import headings, matrices
from kt_core.importing.cells import combinations, number, says_nothing
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.table import Table, open_table
from kt_core.importing.upload import ReadOptions, Source

_BEFORE = headings.keys(
    "prerequisite, prerequisites, prerequisite concept, prerequisite skill, prerequisite id, prereq, prereqs, pre,"
    "prerequisite ids, dependencies, dependency, depends, requires, needs, depends on, builds on, source, from,"
    "before, parent, voraussetzung, prérequis, prerrequisito, prerequisito"
)
_AFTER = (
    *headings.CONCEPT,
    *headings.keys("dependent, dependent concept, target, to, after, child, post, needed for, leads to, unlocks, name"),
)
_ID = headings.keys("concept id, skill id, topic id, kc id, node id, id, code, concept code, ref, no, number")
_LABEL = headings.keys("concept label, concept name, skill name, topic name, kc name, label, name, title")
_WEIGHT = headings.keys("weight, lambda, λ, gewicht, poids, peso")
_NAME = (*headings.CONCEPT, *headings.keys("name, title"))
_DESCRIPTION = headings.keys("description, definition, summary, details, text, beschreibung, descripción, descrizione")
_UNIT = headings.keys("unit, units, strand, module, chapter, domain, area, block")
_WORDING = headings.keys("wording, typical wording, example, examples, example questions")
_LEVEL = headings.keys("level, order, year, grade, week, stage, age, sequence")


def read_prerequisites(source: Source, options: ReadOptions | None = None) -> pd.DataFrame:
    """prerequisite, concept and weight, a row an edge. A row with one name declares a concept."""
    fault = "Trellis cannot tell which concept is needed for which"
    remedy = 'Name two columns "prerequisite" and "concept", or give a 0/1 matrix with the concepts on both sides'
    table = open_table(source, options, (is_edge_list, is_matrix), fault, remedy)
    frame = _from_list(table) if is_edge_list(table) else _from_matrix(table)
    if apart := sorted(told_apart(frame.prerequisite, frame.concept), key=lambda name: (fold(name), name)):
        table.assume(
            f"The graph tells these apart, so each is a concept: {listed(map(excerpt, apart[:6]), len(apart))}."
        )
    frames.clean_prerequisites(table.finished(frame))
    return frame


def read_concepts(source: Source, options: ReadOptions | None = None) -> pd.DataFrame:
    """concept, description and level (a number that says when it is taught, or NaN), a row a concept.

    It has unit and wording too, where the file does.
    """
    forms = is_concept_list, lambda table: table.find(*_NAME) is not None
    remedy = "Name the columns concept, description and level"
    table = open_table(source, options, forms, 'there is no "concept" column', remedy)
    column, description, level = (table.find(*names) for names in (_NAME, _DESCRIPTION, _LEVEL))
    assert column is not None
    names, texts, levels = table.texts(column), table.texts(description), table.texts(level)
    table.reject(
        names.blank & ~(texts.blank & levels.where(says_nothing)),
        column,
        "is blank",
        "Name the concept or delete the row",
    )
    too_long = names.where(lambda name: len(name) > limits.NAME_LENGTH)
    table.reject(too_long, column, f"is longer than {limits.NAME_LENGTH} characters", "Shorten it")
    numbers = levels.numbers(_level)
    unread = np.isnan(numbers) & ~levels.where(says_nothing)
    if level is not None and table.keys[level] == "level":
        table.reject(unread, level, "is not a number", "Give the year or week in which it is taught")
    elif unread.any():
        table.assume(f"Concepts marked {excerpt(levels.at(unread).tolist()[0])} or the like were given no level.")
    frame = pd.DataFrame({"concept": names.tolist(), "description": texts.tolist(), "level": numbers}, table.rows)
    for name, own in (("unit", table.find(*_UNIT)), ("wording", table.find(*_WORDING))):
        if own is not None:
            frame[name] = table.texts(own).tolist()
    frame = frame[~names.where(lambda name: name.lower() in ("", "total"))].drop_duplicates()
    # Two spellings with different descriptions are two concepts.
    keys = frame.assign(key=frame.concept.map(fold))
    alike = keys.duplicated(["key", "description"]) | (frame.description == "") & keys.key.duplicated()
    if len(again := frame.concept[alike | frame.concept.duplicated()]):
        table.assume(f"Only the first row was read for {listed(map(excerpt, again.iloc[:5]), len(again))}.")
        frame = frame.drop(again.index)
    limits.require_within(len(frame), limits.CONCEPTS, "concepts", table.name, "Merge related ones")
    return table.finished(frame, "there are no concepts")


def is_edge_list(table: Table) -> bool:
    return table.find(*_BEFORE) is not None and table.find(*_AFTER, *_LABEL) is not None


def is_matrix(table: Table) -> bool:
    return _matrix_label(table) is not None


def is_concept_list(table: Table) -> bool:
    alone = sum(map(bool, table.header)) == 1
    return table.find(*headings.CONCEPT) is not None and (
        alone or table.find(*_DESCRIPTION, *_LEVEL, *_UNIT, *_WORDING) is not None
    )


def _from_list(table: Table) -> pd.DataFrame:
    before, weight, own_id = (table.find(*names) for names in (_BEFORE, _WEIGHT, _ID))
    after = table.find(*(name for name in (*_AFTER, *_LABEL) if name not in _ID))
    after, own_id = (own_id, None) if after is None else (after, own_id)
    assert before is not None and after is not None
    for label, other in ((before, after), (after, before)):
        table.leave_out_extras(label, other)
    needed, concepts, weights = table.texts(before), table.texts(after), table.texts(weight)
    numbers = weights.numbers()
    if weight is not None:
        table.reject(
            np.isnan(numbers) & ~weights.where(says_nothing),
            weight,
            "is not a weight",
            "Give a number from 0 up, or leave it blank for 1",
        )
    # Only a heading such as "Prerequisites" or "Requires" promises a list.
    a_list = table.keys[before].endswith(("s", "on"))
    names = {own: name for own, name in combinations(table.texts(own_id), concepts)[1] if own and name}
    split = concept_splitter(needed.values, a_list, known=[*concepts.values, *names])
    lists = [(split(text) if a_list or names or re.search("[;|]", text) else [text]) or [""] for text in needed.values]
    if names:
        lists = _by_ids(table, before, lists, names)
    rows = np.flatnonzero(table.kept & ~(needed.blank & concepts.blank))
    edges = [(row, name) for row in rows for name in lists[needed.codes[row]]]
    rows = np.array([row for row, _ in edges], int)
    return _frame(table, rows, [name for _, name in edges], concepts.at(rows).tolist(), numbers[rows])


def _by_ids(table: Table, column: int, lists: list[list[str]], names: dict[str, str]) -> list[list[str]]:
    """Each cell's prerequisites by name, where the file gives them by the ids in another column."""
    lists = [[part for own in cell for part in _ids_in(own, names)] for cell in lists]
    given, known = {own for cell in lists for own in cell if own}, set(names.values())
    if not (given - known) & names.keys():
        return lists
    unknown = [any(own not in (*names, *known, "", "0") for own in cell) for cell in lists]
    table.reject(np.array(unknown)[table.texts(column).codes], column, "has an id that no row has", "Correct it")
    return [[own if own in known and own not in names else names.get(own, "") for own in cell] for cell in lists]


def _ids_in(text: str, names: dict[str, str]) -> list[str]:
    parts = [part.removesuffix(".0") for part in re.split(r"[\s,]+", text)]
    return parts if text not in names and all(part in names for part in parts) else [text]


def _matrix_label(table: Table) -> int | None:
    """The column whose names are those along the top."""
    top = {fold(heading) for heading in table.header if heading}
    filled = [column for column in table.columns if table.header[column]]
    if len(top) < max(2, 0.8 * len(filled)):  # a row of marks repeats itself, and a row of concepts does not
        return None
    for label in dict.fromkeys((filled[0] - 1, filled[0], filled[-1], filled[-1] + 1)):
        side = [fold(text) for text in table.sample(label)] if label in table.columns else []
        shared = top & set(side)
        alike = len(shared) > max(1, 0.7 * len(side)) and shared != {"0", "1"}  # not a row of ticks over a column
        if alike and matrices.holds_ticks(table, [column for column in filled if column != label]):
            return label
    return None


def _from_matrix(table: Table) -> pd.DataFrame:
    label = _matrix_label(table)
    assert label is not None
    columns = [
        column for column in table.columns if column != label and table.header[column] and table.keys[column] != "total"
    ]
    rows, places, weights = matrices.ticks(table, label, columns)
    names, top = table.texts(label), {fold(table.header[column]) for column in columns}
    table.reject(
        names.where(lambda name: name and fold(name) not in top),
        label,
        "is not one of the headings",
        "Spell each concept the same along the top and down the side",
    )
    edges = _frame(table, rows, names.at(rows).tolist(), [table.header[column] for column in places], weights)
    usual = usual_spellings([*edges.prerequisite, *edges.concept], twins(table.header))
    edges = edges[edges.prerequisite.map(usual) != edges.concept.map(usual)]  # many matrices have ones on the diagonal
    if len(edges):
        first = edges.iloc[0]
        table.assume(
            "Each row was read as needed for the columns that it ticks: "
            f"{excerpt(first.prerequisite)} for {excerpt(first.concept)}."
        )
    linked = {"", *edges.prerequisite, *edges.concept}
    alone = np.flatnonzero(table.kept & names.where(lambda name: name not in linked))
    return pd.concat([edges, _frame(table, alone, [""] * len(alone), names.at(alone).tolist(), np.ones(len(alone)))])


def _frame(table: Table, rows: np.ndarray, before: list[str], after: list[str], weights: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame({"prerequisite": before, "concept": after}, table.rows[rows], dtype="str")
    return frame.assign(weight=np.nan_to_num(weights, nan=1.0))


def _level(text: str) -> float:
    """ "7", "Year 7" or "Week 7"; "K" comes before grade 1."""
    return 0 if text.upper() == "K" else number(text.rpartition(" ")[2])
