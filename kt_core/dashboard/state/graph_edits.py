"""Changes to the open class's prerequisite graph, each one transaction that can be undone.

These are button callbacks. Undo reverses only what the change did, so it loses nothing that another tab has added.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import networkx as nx
import pandas as pd
import streamlit as st

from kt_core.classroom.graph import cycle_closed_by, spell_cycle
from kt_core.dashboard.state import session
from kt_core.errors import DataError, counted, excerpt
from kt_core.store import concepts, tags
from kt_core.store.concepts import Pair
from kt_core.store.ledger import Ledger

_UNDO, _REFUSAL = "graph-undo", "graph-refusal"


@dataclass(frozen=True)
class Change:
    said: str  # plain text
    add: dict[Pair, float] = field(default_factory=dict)
    remove: list[Pair] = field(default_factory=list)
    verdicts: dict[Pair, bool | None] = field(default_factory=dict)  # on suggestions; None forgets one
    new: list[str] = field(default_factory=list)  # concepts that it may bring in
    drop: list[str] = field(default_factory=list)  # concepts that go, unless something uses them


def add(pair: Pair) -> None:
    _make(Change(f"Added {arrow(pair)}", {pair: 1.0}, verdicts={pair: None}))


def accept(pair: Pair) -> None:
    _make(Change(f"Added {arrow(pair)}", {pair: 1.0}, verdicts={pair: True}))


def reject(pair: Pair) -> None:
    _make(Change(f"Rejected {arrow(pair)}", verdicts={pair: False}))


def accept_reversed(pair: Pair) -> None:
    turned = pair[1], pair[0]
    _make(Change(f"Added {arrow(turned)}", {turned: 1.0}, verdicts={pair: False, turned: None}))


def offer_again(pairs: list[Pair]) -> None:
    _make(Change(f"Brought back {_named(pairs)}", verdicts=dict.fromkeys(pairs)))


def remove(pairs: list[Pair]) -> None:
    _make(Change(f"Removed {_named(pairs)}", remove=pairs, verdicts=dict.fromkeys(pairs)))


def reverse(edges: pd.DataFrame) -> None:
    weights = weights_of(edges)
    turned = {(after, before): weight for (before, after), weight in weights.items()}
    _make(Change(f"Reversed {_named(list(weights))}", turned, list(weights), dict.fromkeys([*weights, *turned])))


def weigh(edges: pd.DataFrame) -> None:
    weights = weights_of(edges)
    _make(Change(f"Set the weight of {_named(list(weights))}", weights, list(weights)))


def bring_in(table: pd.DataFrame, replaced: list[Pair]) -> None:
    """`table` is from `read_prerequisites`."""
    edges, named = table.dropna(), [*table.prerequisite.dropna(), *table.concept.dropna()]
    _make(Change(f"Imported {counted(len(edges), 'link')}", weights_of(edges), replaced, new=named))


def undo() -> None:
    if history := st.session_state.get(_UNDO):
        _attempt(history.pop())


def last_change() -> str | None:
    history = st.session_state.get(_UNDO)
    return history[-1].said if history else None


def refusal() -> str | None:
    """Why the click that has just happened changed nothing. It is told once."""
    return st.session_state.pop(_REFUSAL, None)


def arrow(pair: Pair) -> str:
    return " → ".join(pair)


def pairs_of(table: pd.DataFrame) -> list[Pair]:
    return list(zip(table.prerequisite, table.concept, strict=True))


def weights_of(table: pd.DataFrame) -> dict[Pair, float]:
    return dict(zip(pairs_of(table), table.weight.fillna(1.0), strict=True))


def applied(ledger: Ledger, change: Change) -> tuple[Ledger, Change]:
    """The changed class, and the change that brings the old one back."""
    known, edges = set(concepts.names(ledger)), concepts.edges(ledger)
    if gone := {name for pair in change.add for name in pair} - known - set(change.new):
        raise DataError(f"{excerpt(min(gone))} is no longer a concept of this class, so nothing was changed.")
    if len(change.add) == 1:
        _refuse_cycle(edges.keys() - set(change.remove), *change.add)
    changed = ledger
    if change.add or change.remove:
        changed = concepts.change_edges(changed, [(*pair, w) for pair, w in change.add.items()], change.remove)
    if change.new:
        changed = concepts.describe(changed, pd.DataFrame({"concept": sorted(set(change.new) - known)}))
    for pair, verdict in change.verdicts.items():
        changed = concepts.decide(changed, *pair, verdict)
    now = concepts.edges(changed)
    if change.drop:
        used = {tag.concept for _, tag in tags.current(changed)}.union(*now)
        changed = concepts.remove(changed, set(change.drop) - used)
    earlier = {(row.prerequisite, row.concept): row.accepted for row in ledger.decisions}
    return changed, Change(
        change.said,
        add={pair: weight for pair, weight in edges.items() if now.get(pair) != weight},
        remove=[pair for pair, weight in now.items() if edges.get(pair) != weight],
        verdicts={pair: earlier.get(pair) for pair in change.verdicts},
        drop=sorted(set(concepts.names(changed)) - known) if change.new else [],
    )


def with_details(ledger: Ledger, table: pd.DataFrame) -> Ledger:
    """Takes in an imported list of concepts. A blank cell erases nothing that the teacher has typed."""
    for part in (table[["concept"]], table.loc[table.description != "", ["concept", "description"]]):
        ledger = concepts.describe(ledger, part)
    return concepts.describe(ledger, table[["concept", "level"]].dropna())


def _refuse_cycle(edges: Iterable[Pair], pair: Pair) -> None:
    if cycle := cycle_closed_by(nx.DiGraph(list(edges)), *pair):
        raise DataError(
            f"That link would close a cycle: {spell_cycle(cycle)}. "
            "A concept cannot come before itself, so nothing was changed."
        )


def _make(change: Change) -> None:
    if inverse := _attempt(change):
        st.session_state.setdefault(_UNDO, []).append(inverse)


def _attempt(change: Change) -> Change | None:
    inverses = []

    def edit(ledger: Ledger) -> Ledger:
        changed, inverse = applied(ledger, change)
        inverses.append(inverse)
        return changed

    try:
        session.store().change(str(session.class_id()), edit)
    except DataError as error:
        st.session_state[_REFUSAL] = str(error)
        return None
    return inverses[0]


def _named(pairs: list[Pair]) -> str:
    return arrow(pairs[0]) if len(pairs) == 1 else counted(len(pairs), "link")
