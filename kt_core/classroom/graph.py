"""The prerequisite graph: a networkx DAG whose edges run from a prerequisite to the concept that needs it."""

from collections.abc import Sequence

import networkx as nx
import numpy as np


def find_cycle(graph: nx.DiGraph) -> list[str]:
    """The concepts on one cycle, starting from the one that was named first; empty for a DAG."""
    if nx.is_directed_acyclic_graph(graph):
        return []
    cycle = [prerequisite for prerequisite, _ in nx.find_cycle(graph)]
    first = cycle.index(next(concept for concept in graph if concept in cycle))
    return cycle[first:] + cycle[:first]


def cycle_closed_by(graph: nx.DiGraph, prerequisite: str, concept: str) -> list[str]:
    """The shortest cycle that this new edge would close; empty when it is safe to add."""
    if prerequisite == concept:
        return [concept]
    if prerequisite in graph and concept in graph and nx.has_path(graph, concept, prerequisite):
        return list(nx.shortest_path(graph, concept, prerequisite))
    return []


def spell_cycle(cycle: Sequence[str]) -> str:
    return " > ".join([*cycle, cycle[0]])


def depths(graph: nx.DiGraph) -> dict[str, int]:
    """The length of the longest chain of prerequisites behind each concept."""
    return {concept: depth for depth, layer in enumerate(nx.topological_generations(graph)) for concept in layer}


def prerequisite_order(graph: nx.DiGraph) -> list[str]:
    """Foundations first. Concepts of one depth keep the order in which they were named."""
    return sorted(graph, key=depths(graph).__getitem__)


def dependants(before: np.ndarray, after: np.ndarray, count: int) -> np.ndarray:
    """[count, count]: true where a chain of edges leads from the row to the column. Codes are in prerequisite order."""
    reach = np.zeros((count, count), bool)
    for edge in np.argsort(-before):  # each later row is complete when it is read
        reach[before[edge]] |= reach[after[edge]]
        reach[before[edge], after[edge]] = True
    return reach
