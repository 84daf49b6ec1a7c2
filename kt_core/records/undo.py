"""Taking back any step of the history. What it replaced counts again, and later steps stay."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from kt_core.errors import DataError, listed
from kt_core.records import concepts, history, marks, papers, questions, replacing, roster
from kt_core.records.ledger import Ledger
from kt_core.records.references import IDENTIFIED, drop_with_dependents, forgotten, ids_in
from kt_core.records.rows import Concept, Group, Resource, Reteach
from kt_core.records.table import UNRECORDED, Table, Version

_GO_DESPITE_LATER_EDITS = (Reteach, Group, Resource)
_RESTATE_CONCEPTS = ("concepts", "copy")  # uploads that give a concept's details afresh, even where they are the same


def steps(ledger: Ledger) -> pd.DataFrame:
    """added, summary, file, layout, quiz, answers and how many of those are since replaced.

    Newest first, and indexed by step.
    """
    standing = marks.uploaded(ledger).step.value_counts()
    name = papers.names(ledger)
    rows = {}
    for entry in list(ledger.history)[::-1]:
        added = dt.datetime.fromisoformat(entry.added)
        row: list[Any] = [added, entry.summary, entry.file, entry.layout, "", None, None]
        if (answers := ledger.answers.get(entry.step)) is not None:
            quizzes = [name[paper] for paper in sorted(replacing.papers_in(ledger, entry.step)) if paper in name]
            row[-3:] = listed(quizzes[:3], len(quizzes)), len(answers), len(answers) - standing.get(entry.step, 0)
        rows[entry.step] = row
    columns = ["added", "summary", "file", "layout", "quiz", "answers", "replaced"]
    return pd.DataFrame(rows.values(), list(rows), columns).astype({"answers": "Int64", "replaced": "Int64"})


def uploads_of_class(ledger: Ledger) -> list[int]:
    """The steps, newest first, of the files that were added to the open class or that have its marks."""
    own = ledger.class_id
    sat = {step for step, answers in ledger.answers.items() if (answers.sat_in == own).any()}
    return [entry.step for entry in ledger.uploads[::-1] if entry.class_id == own or entry.step in sat]


def undo(ledger: Ledger, step: int) -> Ledger:
    """A student, question or concept that the step brought in stays for as long as a later step needs it."""
    if step not in ledger.history:
        raise DataError("That has already been undone.")
    made = {own: row for name in IDENTIFIED for own, row in _made_in(getattr(ledger, name), step).items()}
    tables = {name: _without_step(ledger, table, step, made) for name, table in ledger.tables.items()}
    answers = {own: records for own, records in ledger.answers.items() if own != step}
    ledger = replace(ledger.with_tables(tables), answers=answers)
    needed = _still_needed(ledger, made)
    ledger = _mended(_restored(forgotten(ledger, made.keys() - needed.keys()), made, needed))
    roster.heads(ledger)  # each of these refuses a cycle
    questions.heads(ledger)
    return concepts.checked(ledger)


def _made_in(table: Table[Any], step: int) -> dict[int, Any]:
    first: dict[int, Version] = {}
    for version in table.versions:
        first.setdefault(version.row.id, version)
    return {own: _bare(version.row) for own, version in first.items() if version.step == step}


def _bare(row: Any) -> Any:
    """What is left of a row when only its existence is still needed."""
    return Concept(row.id, row.name) if isinstance(row, Concept) else row


def _without_step(ledger: Ledger, table: Table[Any], step: int, made: dict[int, Any]) -> Table[Any]:
    if all(version.step != step for version in table.versions):
        return table
    if table.kind._fields[0] != "id":
        return table.with_versions(version for version in table.versions if version.step != step)
    return table.with_versions(_with_fields_taken_back(ledger, table, step, made))


def _with_fields_taken_back(ledger: Ledger, table: Table[Any], step: int, made: dict[int, Any]) -> Iterator[Version]:
    """Later versions of a row copied the fields that this step changed. They lose those that nobody has set since."""
    latest = dict(made)
    changes: dict[int, dict[str, tuple[Any, Any]]] = defaultdict(dict)  # by id and field: (before, after)
    for version in table.versions:
        row = version.row
        if version.step == step:
            pairs = zip(row._fields, latest[row.id], row, strict=True)
            changes[row.id] |= {name: (before, after) for name, before, after in pairs if before != after}
            continue
        if row.id in made and isinstance(row, _GO_DESPITE_LATER_EDITS):
            continue
        if row.id in changes:
            entry = ledger.history.get(version.step)
            restated = isinstance(row, Concept) and entry is not None and entry.kind in _RESTATE_CONCEPTS
            changes[row.id] = {
                name: (before, after)
                for name, (before, after) in changes[row.id].items()
                if getattr(row, name) == after and not (restated and name != "name")
            }
            row = row._replace(**{name: before for name, (before, _) in changes[row.id].items()})
        latest[row.id] = row
        yield version._replace(row=row)


def _still_needed(ledger: Ledger, made: dict[int, Any]) -> dict[int, int]:
    """For each of the rows `made` that another step refers to or edits, the first such step."""
    needed: dict[int, int] = {}

    def need(own: int, step: int) -> None:
        if own in made and step < needed.get(own, ledger.next_id):
            needed[own] = step
            for other in ids_in(made[own]):
                need(other, step)

    if made:
        for name, table in ledger.tables.items():
            for step, row, dropped in table.versions if name != "history" else ():
                for own in ids_in(row) if step != UNRECORDED and not dropped else ():
                    need(own, step)
        for step, answers in ledger.answers.items():
            for own in answers.questions.union(pd.unique(answers.sat_in).tolist()):
                need(own, step)
    return needed


def _restored(ledger: Ledger, made: dict[int, Any], needed: dict[int, int]) -> Ledger:
    """Each needed row becomes the work of the step that needs it, and keeps its place in its table."""
    tables = {}
    for name in IDENTIFIED:
        table = getattr(ledger, name)
        if kept := [Version(step, made[own]) for own, step in needed.items() if type(made[own]) is table.kind]:
            tables[name] = table.with_versions(sorted([*kept, *table.versions], key=lambda version: version.row.id))
    return ledger.with_tables(tables)


def _mended(ledger: Ledger) -> Ledger:
    """A row that has come back may refer to one that a later step deleted. That step then takes it too."""
    deleted = defaultdict(set)
    for name in IDENTIFIED:
        table = getattr(ledger, name)
        for step, row, dropped in table.versions:
            if dropped and row.id not in table:
                deleted[step].add(row.id)
    mentioned = {own for table in ledger.tables.values() for row in table for own in ids_in(row)} if deleted else set()
    for step, gone in deleted.items():
        if gone & mentioned:
            ledger = history.end(drop_with_dependents(replace(ledger, open_step=step), gone))
    return ledger
