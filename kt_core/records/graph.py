"""The course's prerequisite graph, and the teacher's verdicts on suggested edges."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import networkx as nx
import pandas as pd

from kt_core.classroom import frames
from kt_core.classroom.graph import cycle_closed_by, spell_cycle
from kt_core.classroom.spelling import told_apart
from kt_core.errors import DataError, counted, excerpt
from kt_core.records import concepts
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.rows import Decision, Edge

Pair = tuple[str, str]
_COLUMNS = ["prerequisite", "concept", "weight"]


@derived("concepts", "edges")
def edges(ledger: Ledger) -> dict[Pair, float]:
    """Each edge's weight. One between two concepts that have since been merged does not count."""
    weights = {_pair(ledger, edge): edge.weight for edge in ledger.edges}
    return {(before, after): weight for (before, after), weight in weights.items() if before != after}


def edge_table(ledger: Ledger) -> pd.DataFrame:
    """prerequisite, concept, weight."""
    table = pd.DataFrame([(*pair, weight) for pair, weight in edges(ledger).items()], columns=_COLUMNS)
    return table.astype({"prerequisite": "str", "concept": "str", "weight": float})


def decisions(ledger: Ledger) -> pd.DataFrame:
    """prerequisite, concept, accepted."""
    verdicts = {_pair(ledger, decision): decision.accepted for decision in ledger.decisions}
    rows = [(before, after, accepted) for (before, after), accepted in verdicts.items() if before != after]
    table = pd.DataFrame(rows, columns=["prerequisite", "concept", "accepted"])
    return table.astype({"prerequisite": "str", "concept": "str", "accepted": bool})


def pairs_of(table: pd.DataFrame) -> list[Pair]:
    return list(zip(table.prerequisite, table.concept, strict=True))


def link(ledger: Ledger, pairs: Sequence[Pair]) -> Ledger:
    return _by_hand(ledger, dict.fromkeys(pairs, 1.0), [], dict.fromkeys(pairs))


def unlink(ledger: Ledger, pairs: Sequence[Pair]) -> Ledger:
    """A link that is only removed may be suggested again."""
    return _by_hand(ledger, {}, pairs, dict.fromkeys(pairs))


def reverse(ledger: Ledger, pairs: Sequence[Pair]) -> Ledger:
    turned = {(after, before): edges(ledger).get((before, after), 1.0) for before, after in pairs}
    return _by_hand(ledger, turned, pairs, dict.fromkeys([*pairs, *turned]))


def weigh(ledger: Ledger, weights: Mapping[Pair, float]) -> Ledger:
    return _by_hand(ledger, weights, [], {})


def accept(ledger: Ledger, suggested: Sequence[Pair]) -> Ledger:
    return _by_hand(ledger, dict.fromkeys(suggested, 1.0), [], dict.fromkeys(suggested, True))


def reject(ledger: Ledger, suggested: Sequence[Pair]) -> Ledger:
    return _by_hand(ledger, {}, [], dict.fromkeys(suggested, False))


def accept_reversed(ledger: Ledger, suggested: Sequence[Pair]) -> Ledger:
    turned = {(after, before): 1.0 for before, after in suggested}
    return _by_hand(ledger, turned, [], {**dict.fromkeys(suggested, False), **dict.fromkeys(turned)})


def offer_again(ledger: Ledger, rejected: Sequence[Pair]) -> Ledger:
    return _by_hand(ledger, {}, [], dict.fromkeys(rejected))


def _by_hand(
    ledger: Ledger, add: Mapping[Pair, float], remove: Sequence[Pair], verdicts: Mapping[Pair, bool | None]
) -> Ledger:
    """Unlike a file, a stale tab may not bring back a concept that has been deleted."""
    if gone := {name for pair in add for name in pair} - set(concepts.names(ledger)):
        raise DataError(f"{excerpt(min(gone))} is no longer a concept of this course, so nothing was changed.")
    staying = nx.DiGraph([pair for pair in edges(ledger) if pair not in remove])
    for pair in add:
        if cycle := cycle_closed_by(staying, *pair):
            raise DataError(
                f"That link would close a cycle: {spell_cycle(cycle)}. "
                "A concept cannot come before itself, so nothing was changed."
            )
        staying.add_edge(*pair)
    return change_edges(ledger, [(*pair, weight) for pair, weight in add.items()], remove, verdicts)


@undoable("Changed the links")
def change_edges(
    ledger: Ledger,
    add: Iterable[Sequence[Any]] = (),
    remove: Iterable[Pair] = (),
    verdicts: Mapping[Pair, bool | None] | None = None,
) -> Ledger:
    """An edge to add is (prerequisite, concept), with or without a weight. `verdicts` are as for `decide`."""
    table = pd.DataFrame([(*edge, 1.0)[:3] for edge in add], columns=_COLUMNS)
    gone = {(before, after) for before, after in remove}
    changed = add_edges(ledger.drop(*(edge for edge in ledger.edges if _pair(ledger, edge) in gone)), table)
    for pair, accepted in (verdicts or {}).items():
        changed = decide(changed, *pair, accepted)
    return saying(changed, _summary(edges(ledger), edges(changed)) or _verdict_summary(verdicts or {}))


@undoable("Decided on a suggested link")
def decide(ledger: Ledger, prerequisite: str, concept: str, accepted: bool | None) -> Ledger:
    """Records the verdict on a suggestion, or with None forgets it. It does not change the graph."""
    pair = prerequisite, concept
    ledger = ledger.drop(*(decision for decision in ledger.decisions if _pair(ledger, decision) == pair))
    if accepted is not None:
        known = concepts.by_name(ledger)
        if missing := set(pair) - known.keys():
            raise DataError(f"{excerpt(min(missing))} is no longer a concept of this course. Reload the page.")
        ledger = ledger.put(Decision(known[prerequisite].id, known[concept].id, bool(accepted)))
    return saying(ledger, _verdict_summary({pair: accepted}))


def add_edges(ledger: Ledger, table: pd.DataFrame, former_names: bool = False) -> Ledger:
    """Adds a graph's rows. One with a single name puts that concept on the list."""
    table = frames.clean_prerequisites(table, concepts.by_name(ledger))
    given = [*table.prerequisite.dropna(), *table.concept.dropna()]
    ledger, ids = concepts.ensured(ledger, given, told_apart(table.prerequisite, table.concept), former_names)
    id_of = dict(zip(given, ids, strict=True))
    new = [Edge(id_of[a], id_of[b], float(weight)) for a, b, weight in table.dropna().itertuples(index=False)]
    return concepts.checked(ledger.put(*new))


def cleared(ledger: Ledger) -> Ledger:
    """Drops even the edges that are gone already, so that undoing their removal does not add them to a later graph."""
    ever = {ledger.edges.key(version.row): version.row for version in ledger.edges.versions}
    known = concepts.heads(ledger)
    return ledger.drop(*(edge for edge in ever.values() if edge.prerequisite in known and edge.concept in known))


def arrow(pair: Pair) -> str:
    return " → ".join(pair)


def _pair(ledger: Ledger, row: Edge | Decision) -> Pair:
    name = concepts.names_by_id(ledger)
    return name[row.prerequisite], name[row.concept]


def _named(pairs: Sequence[Pair]) -> str:
    return arrow(pairs[0]) if len(pairs) == 1 else counted(len(pairs), "link")


def _summary(old: Mapping[Pair, float], new: Mapping[Pair, float]) -> str:
    added = [pair for pair in new if pair not in old]
    removed = [pair for pair in old if pair not in new]
    weighed = [pair for pair in old if pair in new and new[pair] != old[pair]]
    if removed and {pair[::-1] for pair in removed} == set(added):
        return f"Reversed {_named(removed)}"
    changes = {"added": added, "removed": removed, "set the weight of": weighed}
    text = " and ".join(f"{verb} {_named(pairs)}" for verb, pairs in changes.items() if pairs)
    return text[:1].upper() + text[1:]


def _verdict_summary(verdicts: Mapping[Pair, bool | None]) -> str:
    verbs = {True: "Accepted", False: "Rejected", None: "Brought back"}
    kinds = set(verdicts.values())
    return f"{verbs[kinds.pop()] if len(kinds) == 1 else 'Decided on'} {_named(list(verdicts))}"
