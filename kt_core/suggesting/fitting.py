"""Another course, put in a teacher's own words, so that adopting it adds no second name for a concept."""

from collections import defaultdict
from collections.abc import Mapping

import networkx as nx

from kt_core.records import concepts, graph
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Edge


def fitted(other: Ledger, match: Mapping[str, str], whole: bool) -> Ledger:
    """`match` gives the other course's name for each of the teacher's, and several may share one.

    Unless it is wanted `whole`, the other concepts go, and a chain of links through them becomes one link.
    """
    names = defaultdict(list)
    for own, theirs in match.items():
        names[theirs].append(own)
    rows = concepts.by_name(other)
    if whole:
        names.update({name: [name] for name in rows if name not in names and name not in match})
    chains = nx.transitive_closure_dag(nx.DiGraph(list(graph.edges(other))))
    links = nx.transitive_reduction(chains.subgraph(names)).edges
    if whole:
        links = dict.fromkeys([*links, *(pair for pair in graph.edges(other) if set(pair) <= names.keys())])
    in_order = [(own, row) for theirs, row in rows.items() for own in names.get(theirs, ())]
    ledger, first = other.drop(*other.concepts, *other.edges).with_ids(len(in_order))
    ids = {own: number for number, (own, _) in enumerate(in_order, first)}
    edges = sorted(Edge(ids[a], ids[b]) for before, after in links for a in names[before] for b in names[after])
    return ledger.put(*(row._replace(id=ids[own], name=own) for own, row in in_order), *edges)
