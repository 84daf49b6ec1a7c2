"""Changes to the course's prerequisite graph, each a step of the history. These are button callbacks."""

from typing import Any

import networkx as nx
import pandas as pd
import streamlit as st

from kt_core.classroom.graph import cycle_closed_by, spell_cycle
from kt_core.dashboard.state import session
from kt_core.errors import DataError, excerpt
from kt_core.records import concepts, graph, room
from kt_core.records import undo as undoing
from kt_core.records.graph import Pair
from kt_core.records.ledger import EDIT, Ledger
from kt_core.records.rows import Entry

_REFUSAL = "graph-refusal"


def add(pair: Pair) -> None:
    _attempt(linked, {pair: 1.0}, [], {pair: None})


def accept(pair: Pair) -> None:
    _attempt(linked, {pair: 1.0}, [], {pair: True})


def reject(pair: Pair) -> None:
    _attempt(linked, {}, [], {pair: False})


def accept_reversed(pair: Pair) -> None:
    turned = pair[1], pair[0]
    _attempt(linked, {turned: 1.0}, [], {pair: False, turned: None})


def offer_again(pairs: list[Pair]) -> None:
    _attempt(linked, {}, [], dict.fromkeys(pairs))


def remove(pairs: list[Pair]) -> None:
    _attempt(linked, {}, pairs, dict.fromkeys(pairs))


def reverse(edges: pd.DataFrame) -> None:
    weights = weights_of(edges)
    turned = {(after, before): weight for (before, after), weight in weights.items()}
    _attempt(linked, turned, list(weights), dict.fromkeys([*weights, *turned]))


def weigh(edges: pd.DataFrame) -> None:
    _attempt(linked, weights_of(edges), [], {})


def undo(step: int) -> None:
    _attempt(undoing.undo, step)


def last_change(ledger: Ledger) -> Entry | None:
    """The latest edit by hand of the links or of the verdicts on suggestions."""
    steps = {version.step for table in (ledger.edges, ledger.decisions) for version in table.versions}
    by_hand = [entry for entry in ledger.history if entry.step in steps and entry.kind == EDIT]
    return by_hand[-1] if by_hand else None


def refusal() -> str | None:
    """Why the click that has just happened changed nothing. It is told once."""
    return st.session_state.pop(_REFUSAL, None)


def described(ledger: Ledger) -> pd.DataFrame:
    """concept, description, level: for every concept of the Classroom, in its order."""
    course = room.classroom(ledger)
    return concepts.described(ledger, concepts.names(ledger) if course is None else course.concepts)


def pairs_of(table: pd.DataFrame) -> list[Pair]:
    return list(zip(table.prerequisite, table.concept, strict=True))


def weights_of(table: pd.DataFrame) -> dict[Pair, float]:
    return dict(zip(pairs_of(table), table.weight.fillna(1.0), strict=True))


def linked(ledger: Ledger, add: dict[Pair, float], remove: list[Pair], verdicts: dict[Pair, bool | None]) -> Ledger:
    """`graph.change_edges`, among the concepts that the course has."""
    if gone := {name for pair in add for name in pair} - set(concepts.names(ledger)):
        raise DataError(f"{excerpt(min(gone))} is no longer a concept of this course, so nothing was changed.")
    staying = nx.DiGraph([pair for pair in graph.edges(ledger) if pair not in remove])
    if len(add) == 1 and (cycle := cycle_closed_by(staying, *next(iter(add)))):
        raise DataError(
            f"That link would close a cycle: {spell_cycle(cycle)}. "
            "A concept cannot come before itself, so nothing was changed."
        )
    return graph.change_edges(ledger, [(*pair, weight) for pair, weight in add.items()], remove, verdicts)


def _attempt(edit: Any, *args: Any) -> None:
    try:
        session.store().change(str(session.class_id()), edit, *args)
    except DataError as error:
        st.session_state[_REFUSAL] = str(error)
