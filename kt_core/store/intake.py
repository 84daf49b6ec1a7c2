"""Adds one file to a ledger, and says what that changes. Nothing here writes, so a receipt can show it first."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from kt_core import importing
from kt_core.importing import ReadOptions, Receipt, Upload
from kt_core.importing.upload import Source
from kt_core.store import concepts, logs, qmatrices, tags
from kt_core.store.ledger import Edge, Entry, Ledger, Tag
from kt_core.store.placing import Choices, Outcome

KINDS = {"log": "Results", "qmatrix": "Q-matrix", "prerequisites": "Prerequisites", "concepts": "Concept list"}


@dataclass(frozen=True, eq=False)
class Reading:
    file: str
    kind: str
    content: Receipt | pd.DataFrame


def read(source: Source, options: ReadOptions | None = None, kind: str | None = None) -> Reading:
    upload = Upload.of(source)
    kind = kind or importing.kind_of(upload)
    return Reading(upload.name, kind, getattr(importing, f"read_{kind}")(upload, options or ReadOptions()))


def in_order(readings: Sequence[Reading]) -> list[Reading]:
    """Logs first, so that tags find their questions. Of two exports that start at one moment, the longer is later."""
    first_with: dict[object, int] = {}

    def rank(position: int) -> tuple[int, int, int]:
        content = readings[position].content
        if not isinstance(content, Receipt):
            return list(KINDS).index(readings[position].kind), position, 0
        start = content.answers.time.min() if content.stamped and content.date else object()
        return 0, first_with.setdefault(start, position), len(content.answers)

    return [readings[position] for position in sorted(range(len(readings)), key=rank)]


def add_all(ledger: Ledger, readings: Sequence[Reading]) -> Ledger:
    """With the preselected choices throughout."""
    for reading in in_order(readings):
        ledger = add(ledger, reading, Choices()).ledger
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
    usual, known = concepts.spelling(ledger, theirs.concept), set(concepts.names(ledger))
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
