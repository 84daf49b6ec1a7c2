"""Adds one file to a ledger, and says what that changes. Nothing here writes, so a receipt can show it first."""

import datetime as dt
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from kt_core import importing
from kt_core.classroom import frames
from kt_core.errors import counted
from kt_core.importing import ReadOptions, Receipt, Undecided, Upload
from kt_core.importing.upload import Source
from kt_core.store import concepts, logs, qmatrices, tags
from kt_core.store.ledger import Edge, Entry, Ledger, Tag
from kt_core.store.placing import Choices, Outcome

KINDS = {"log": "Results", "qmatrix": "Concept tags", "prerequisites": "Prerequisites", "concepts": "Concept list"}


@dataclass(frozen=True, eq=False)
class Reading:
    file: str
    kind: str
    content: Receipt | pd.DataFrame


def read(upload: Upload, options: ReadOptions, kind: str, known: Collection[str] = ()) -> Reading:
    """The `known` concepts keep a Q-matrix from splitting a name that has a comma in it."""
    if kind == "qmatrix":
        return Reading(upload.name, kind, importing.read_qmatrix(upload, options, known=known))
    return Reading(upload.name, kind, getattr(importing, f"read_{kind}")(upload, options))


def concepts_known(ledger: Ledger, readings: Iterable[object]) -> frozenset[str]:
    """The class's concepts, and those of the graphs and concept lists among `readings`."""
    names = set(concepts.names(ledger))
    for reading in readings:
        if isinstance(reading, Reading) and reading.kind in ("prerequisites", "concepts"):
            names.update(pd.DataFrame(reading.content).filter(["prerequisite", "concept"]).stack().dropna())
    return frozenset(names)


def read_all(ledger: Ledger, files: Iterable[Source]) -> list[Reading]:
    """With nobody to ask. Keeping ZipGrade's key versions apart is right whichever the answer would be."""
    parts = []
    for upload in map(Upload.of, files):
        for sheet in importing.sheets_to_read(upload).quizzes:
            options = ReadOptions(sheet=sheet, same_questions=False)
            parts.append((upload, options, importing.kind_of(upload, options)))
    others = [read(*part) for part in parts if part[-1] != "qmatrix"]
    known = concepts_known(ledger, others)
    return others + [read(*part, known) for part in parts if part[-1] == "qmatrix"]


def in_order(readings: Sequence[Reading]) -> list[Reading]:
    """Tags come last, so that they find their questions and their concepts."""
    return sorted(readings, key=lambda reading: ("log", "concepts", "prerequisites", "qmatrix").index(reading.kind))


def add_all(ledger: Ledger, readings: Sequence[Reading], older: bool | None = None) -> Ledger:
    """With the preselected choices throughout. `older` settles which of two exports is the later."""
    for reading in in_order(readings):
        outcome = add(ledger, reading, Choices(older=older))
        if outcome.undecided:
            raise Undecided(
                f"{reading.file}: it would change {counted(len(outcome.changes), 'mark')}, and nothing shows whether "
                "it was exported before or after the file that gave them. Say which.",
                "older",
                {"After": False, "Before": True},
            )
        ledger = outcome.ledger
    return ledger


def add(ledger: Ledger, reading: Reading, choices: Choices) -> Outcome:
    layout = reading.content.layout if isinstance(reading.content, Receipt) else KINDS[reading.kind]
    adders: dict[str, Callable[[Ledger, Entry, Any, Choices], Outcome]] = {
        "log": logs.add,
        "qmatrix": qmatrices.add,
        "prerequisites": _add_graph,
        "concepts": _add_concepts,
    }
    outcome = adders[reading.kind](*_begin(ledger, reading.kind, reading.file, layout), reading.content, choices)
    concepts.checked(outcome.ledger)
    return outcome if outcome.added or len(outcome.changes) else replace(outcome, ledger=ledger)


def copy_concepts(ledger: Ledger, source: Ledger) -> Ledger:
    """Adds another class's concept list, tags and graph, as one upload. Each tag waits for its question."""
    ledger, entry = _begin(ledger, "copy", source.name, "Concepts, tags and graph of another class")
    theirs = concepts.described(source, concepts.names(source))
    usual, known = concepts.spelling(ledger, theirs.concept, frames.twins(theirs.concept)), set(concepts.names(ledger))
    worth_copying = ~theirs.concept.map(usual).isin(known) | (theirs.description != "") | theirs.level.notna()
    ledger = concepts.add_descriptions(ledger, entry.step, theirs[worth_copying]).plus(
        uploads=[entry],
        edges=(Edge(entry.step, usual[a], usual[b], weight) for (a, b), weight in concepts.edges(source).items()),
        tags=(Tag(entry.step, None, own.label, own.quiz, usual[tag.concept]) for own, tag in tags.current(source)),
    )
    placed = tags.place(ledger, ledger.questions, lambda tag: tag.step == entry.step and not tags.is_bare(tag))
    return concepts.checked(tags.place(placed, tags.in_quiz(ledger.questions, ""), lambda tag: tag.step == entry.step))


def _begin(ledger: Ledger, kind: str, file: str, layout: str) -> tuple[Ledger, Entry]:
    ledger, step = ledger.with_ids()
    return ledger, Entry(step, kind, file, layout, dt.datetime.now().astimezone().isoformat(timespec="seconds"), False)


def _add_graph(ledger: Ledger, entry: Entry, table: pd.DataFrame, choices: Choices) -> Outcome:
    replaces = bool(choices.replaces)
    after = concepts.add_edges(ledger.plus(uploads=[entry._replace(replaces=replaces)]), entry.step, table)
    old, new = concepts.edges(ledger), concepts.edges(after)
    rows = [(*pair, weight, new.get(pair)) for pair, weight in old.items() if new.get(pair) != weight]
    changes = pd.DataFrame(rows, columns=["prerequisite", "concept", "before", "after"])
    alone = set(concepts.names(after)) - set(concepts.names(ledger)) - {name for pair in new for name in pair}
    added = len(new.keys() - old.keys()) + len(alone)
    return Outcome(after, Choices(replaces=replaces if old else None), added, len(old) - len(changes), changes)


def _add_concepts(ledger: Ledger, entry: Entry, table: pd.DataFrame, choices: Choices) -> Outcome:
    after = concepts.add_descriptions(ledger.plus(uploads=[entry]), entry.step, table)
    old, new = _descriptions(ledger), _descriptions(after)
    rows = [(name, text, new[name]) for name, text in old.items() if new[name] != text]
    changes = pd.DataFrame(rows, columns=["concept", "before", "after"])
    return Outcome(after, Choices(), len(new) - len(old), len(old) - len(changes), changes)


def _descriptions(ledger: Ledger) -> dict[str, str]:
    rows = concepts.described(ledger, concepts.names(ledger)).itertuples(index=False)
    return {name: text if pd.isna(level) else f"{text} (level {level:g})".strip() for name, text, level in rows}
