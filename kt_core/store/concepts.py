"""A class's concepts and its prerequisite graph."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import networkx as nx
import pandas as pd

from kt_core.classroom import UNTAGGED, frames, limits
from kt_core.classroom.graph import find_cycle, spell_cycle
from kt_core.classroom.names import fold
from kt_core.classroom.questions import Question
from kt_core.errors import DataError, excerpt
from kt_core.store import tags
from kt_core.store.ledger import Concept, Decision, Edge, Ledger, frame, typed_name

Pair = tuple[str, str]


def names(ledger: Ledger) -> list[str]:
    """Every concept that is tagged, in the graph or on the list.

    One that only stands in for a quiz's untagged questions is not on the list, even if it has been given a level.
    """
    stand_ins = {UNTAGGED, *ledger.quizzes}
    tagged = [tag.concept for _, tag in tags.current(ledger)]
    linked = [name for pair in edges(ledger) for name in pair]
    return list(
        dict.fromkeys([*tagged, *linked, *(row.concept for row in ledger.concepts if row.concept not in stand_ins)])
    )


def spelling(ledger: Ledger, new: Iterable[str], apart: Collection[str] = ()) -> dict[str, str]:
    """Maps each new name to the class's own spelling of it or, failing that, to its commonest. Those `apart` stay."""
    given, own = list(new), ever_named(ledger)
    usual = frames.usual_spellings([*given, *sorted(own)], own.union(apart))
    return {name: usual[name] for name in given}


def edges(ledger: Ledger) -> dict[Pair, float]:
    """The weight of each edge in force: those from the last graph that replaced the others, onwards."""
    since = max((e.step for e in ledger.uploads if e.kind == "prerequisites" and e.replaces), default=0)
    return {(edge.prerequisite, edge.concept): edge.weight for edge in ledger.edges if edge.step >= since}


def edge_table(ledger: Ledger) -> pd.DataFrame:
    rows = (Edge(0, *pair, weight) for pair, weight in edges(ledger).items())
    return frame("edges", rows).drop(columns="step")


def described(ledger: Ledger, wanted: Iterable[str]) -> pd.DataFrame:
    """concept, description, level."""
    latest = {row.concept: row for row in ledger.concepts}
    return frame("concepts", (latest.get(name, Concept(0, name)) for name in wanted)).drop(columns="step")


def checked(ledger: Ledger) -> Ledger:
    """The ledger itself, provided that a Classroom can be made of its concepts and edges."""
    tagged = tags.by_question(ledger)
    stand_ins = {asked.quiz for asked in ledger.questions if asked.source.key not in tagged}
    limits.require_within(
        len({*names(ledger), *stand_ins}), limits.CONCEPTS, "concepts", ledger.name, "Merge related ones"
    )
    if cycle := find_cycle(nx.DiGraph(list(edges(ledger)))):
        raise DataError(f"The prerequisites would form a cycle: {spell_cycle(cycle)}. Remove one of these edges first.")
    return ledger


def add_edges(ledger: Ledger, step: int, table: pd.DataFrame) -> Ledger:
    """Adds a graph's rows. One with a single name puts that concept on the list."""
    table = frames.clean_prerequisites(table, ever_named(ledger))
    given = [*table.prerequisite.dropna(), *table.concept.dropna()]
    usual = spelling(ledger, given, frames.told_apart(table.prerequisite, table.concept))
    whole = table.dropna()
    linked = {*whole.prerequisite, *whole.concept}
    new = [Edge(step, usual[a], usual[b], weight) for a, b, weight in whole.itertuples(index=False)]
    return checked(_listing(ledger.plus(edges=new), step, [usual[name] for name in usual if name not in linked]))


def change_edges(ledger: Ledger, add: Iterable[Sequence[Any]], remove: Iterable[Pair]) -> Ledger:
    gone = {(a, b) for a, b in remove}
    fewer = ledger.having(edges=(edge for edge in ledger.edges if (edge.prerequisite, edge.concept) not in gone))
    table = pd.DataFrame([(*edge, 1.0)[:3] for edge in add], columns=["prerequisite", "concept", "weight"])
    return _keeping(add_edges(*fewer.with_ids(), table), names(ledger))


def decide(ledger: Ledger, prerequisite: str, concept: str, accepted: bool | None) -> Ledger:
    others = ledger.having(decisions=(d for d in ledger.decisions if d[:2] != (prerequisite, concept)))
    return others if accepted is None else others.plus(decisions=[Decision(prerequisite, concept, bool(accepted))])


def add_descriptions(ledger: Ledger, step: int, table: pd.DataFrame) -> Ledger:
    """A column that `table` lacks keeps what it had."""
    given = [typed_name(str(name), "concept") for name in table.concept]
    usual = spelling(ledger, given, frames.twins(given))
    rows = described(ledger, [usual[name] for name in given])
    if "description" in table:
        rows["description"] = table.description.astype("str").fillna("").to_numpy()
    if "level" in table:
        rows["level"] = table.level.to_numpy(float, na_value=float("nan"))
    new = (Concept(step, name, text, None if pd.isna(level) else level) for name, text, level in rows.itertuples(False))
    return checked(ledger.plus(concepts=new))


def describe(ledger: Ledger, table: pd.DataFrame) -> Ledger:
    return add_descriptions(*ledger.with_ids(), table)


def tag_questions(ledger: Ledger, chosen: Iterable[Question], concepts: Iterable[str], how: str = "add") -> Ledger:
    """`how` is add, remove or replace. A concept that loses its last question stays on the list."""
    typed = [typed_name(name, "concept") for name in concepts]
    given = list(spelling(ledger, typed).values())
    edits: dict[str, Callable[[list[str]], list[str]]] = {
        "add": lambda own: own + given,
        "remove": lambda own: [name for name in own if name not in given],
        "replace": lambda own: given,
    }
    return checked(_keeping(tags.retag(ledger, chosen, edits[how]), names(ledger)))


def rename(ledger: Ledger, old: Collection[str], name: str) -> Ledger:
    """Gives these concepts one name. That merges them with each other, and with a concept that has it already."""
    name = typed_name(name, "concept")
    if missing := set(old) - set(names(ledger)):
        raise DataError(f"{excerpt(min(missing))} is no longer a concept of this class. Reload the page.")
    same = {*old, name if fold(name) in map(fold, old) else spelling(ledger, [name])[name]}
    # The latest row describes a concept, so the rows that say something, and then the survivor's own, go last.
    in_order = sorted(ledger.concepts, key=lambda row: (row.concept in same and _says(row), row.concept == name))
    return checked(respelt(ledger.having(concepts=in_order), lambda own: name if own in same else own))


def remove(ledger: Ledger, gone: Collection[str]) -> Ledger:
    """Takes these concepts off every question, out of the graph and off the list."""
    return respelt(ledger, lambda own: "" if own in gone else own)


def respelt(ledger: Ledger, new: Callable[[str], str]) -> Ledger:
    """With each concept called `new(name)`; "" removes it."""

    def linked(rows: Iterable[Any]) -> list[Any]:
        renamed = (row._replace(prerequisite=new(row.prerequisite), concept=new(row.concept)) for row in rows)
        return [row for row in renamed if row.prerequisite and row.concept and row.prerequisite != row.concept]

    mapped = ledger.having(
        tags=(tag._replace(concept=new(tag.concept)) for tag in ledger.tags),
        concepts=(row._replace(concept=new(row.concept)) for row in ledger.concepts if new(row.concept)),
        edges=linked(ledger.edges),
        members=(member._replace(concept=new(member.concept)) for member in ledger.members),
        decisions={row[:2]: row for row in linked(ledger.decisions)}.values(),
    )
    return _keeping(mapped, filter(None, map(new, names(ledger))))


def ever_named(ledger: Ledger) -> set[str]:
    """Includes the concepts of rows that are not in force, since an undo may bring those back."""
    named = {row.concept for rows in (ledger.tags, ledger.edges, ledger.concepts) for row in rows}
    return named | {edge.prerequisite for edge in ledger.edges}


def _says(row: Concept) -> bool:
    return bool(row.description) or row.level is not None


def _keeping(ledger: Ledger, before: Iterable[str]) -> Ledger:
    """Puts on the list any of the concepts `before` that an edit left with no tag and no edge."""
    still = set(names(ledger))
    return _listing(*ledger.with_ids(), [name for name in before if name not in still])


def _listing(ledger: Ledger, step: int, wanted: Iterable[str]) -> Ledger:
    listed = {row.concept for row in ledger.concepts}
    return ledger.plus(concepts=(Concept(step, name) for name in dict.fromkeys(wanted) if name not in listed))
