"""Adding a graph or a concept list."""

from collections.abc import Iterable

import networkx as nx
import pandas as pd

from kt_core.classroom.graph import find_cycle, spell_cycle
from kt_core.classroom.spelling import told_apart, twins
from kt_core.errors import counted
from kt_core.records import concepts, graph
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import Certainty, Interview, Preview, Topic
from kt_core.records.uploads.spellings import respelt


def add_graph(before: Ledger, table: pd.DataFrame, interview: Interview) -> Preview:
    apart = told_apart(table.prerequisite, table.concept)
    table = respelt(before, table, ["prerequisite", "concept"], interview, apart)
    old = graph.edges(before)
    after = graph.add_edges(graph.cleared(before), table, former_names=True)
    given = graph.edges(after)
    if old and not _replaces(old.keys(), given.keys(), interview):
        after = graph.add_edges(before, table, former_names=True)
    new = graph.edges(after)
    fates = {pair: "added" for pair in new if pair not in old}
    fates |= {pair: "removed" for pair in old if pair not in new}
    fates |= {pair: "kept" if new[pair] == old[pair] else "changed" for pair in old if pair in new}
    links = pd.DataFrame([(*pair, fate) for pair, fate in fates.items()], columns=["prerequisite", "concept", "change"])
    weighed = [(*pair, old[pair], new[pair]) for pair, fate in fates.items() if fate == "changed"]
    same = new == old and len(concepts.by_name(after)) == len(concepts.by_name(before))
    return Preview(
        before if same else after,
        added=int((links.change == "added").sum()),
        unchanged=int((links.change == "kept").sum()),
        changes=pd.DataFrame(weighed, columns=["prerequisite", "concept", "before", "after"]),
        removed=links[links.change == "removed"].drop(columns="change").reset_index(drop=True),
        links=links,
    )


def _replaces(old: Iterable[graph.Pair], given: Iterable[graph.Pair], interview: Interview) -> bool:
    """A file that reverses a link cannot be added to the graph, but can replace it."""
    lost = len(set(old) - set(given))
    if not lost:
        return False
    options = {True: f"Replace it, which removes {counted(lost, 'link')}"}
    if cycle := find_cycle(nx.DiGraph([*old, *given])):
        text = f"With the course's links, it would form a cycle: {spell_cycle(cycle)}. It can only replace the graph."
        return bool(interview.ask(Topic.GRAPH, "", text, options, True, Certainty.OPEN))
    return bool(
        interview.ask(Topic.GRAPH, "", "This course has a graph already.", {False: "Add to it", **options}, False)
    )


def add_concepts(before: Ledger, table: pd.DataFrame, interview: Interview) -> Preview:
    table = respelt(before, table, ["concept"], interview, twins(table.concept))
    after = concepts.describe(before, table, from_file=True)
    old = _descriptions(before)
    new = _descriptions(after)
    rows = [(name, text, new[name]) for name, text in old.items() if new[name] != text]
    return Preview(
        before if list(after.concepts) == list(before.concepts) else after,
        added=len(new) - len(old),
        unchanged=len(old) - len(rows),
        changes=pd.DataFrame(rows, columns=["concept", "before", "after"]),
    )


def _descriptions(ledger: Ledger) -> dict[str, str]:
    found = {}
    for name, concept in concepts.by_name(ledger).items():
        level = "" if concept.level is None else f"(level {concept.level:g})"
        unit = concept.unit and f"(in {concept.unit})"
        found[name] = " ".join(filter(None, [concept.description, level, unit]))
    return found
