"""Which concepts of a graph to draw, and where: foundations at the top, each above what needs it."""

from collections.abc import Sequence
from itertools import islice

import networkx as nx
import numpy as np

from kt_core.graph import depths

WHOLE_UP_TO = 24
NEIGHBOURS = 16
ACROSS = 5
_SWEEPS = 8


def neighbourhood(graph: nx.DiGraph, centre: str | None, path: Sequence[str] = ()) -> list[str]:
    """A small graph whole. Of a large one, `centre`, the path, and the concepts nearest to them."""
    if len(graph) <= WHOLE_UP_TO:
        return list(graph)
    centre = centre if centre in graph else max(graph, key=graph.degree)
    layers = islice(nx.bfs_layers(graph.to_undirected(as_view=True), centre), 4)
    order = {concept: place for place, concept in enumerate(graph)}
    near = [concept for layer in layers for concept in sorted(layer, key=order.__getitem__)]
    if len(near) == 1:  # linked to nothing, so it is shown among those taught around the same time
        near = sorted(graph, key=lambda concept: abs(order[concept] - order[centre]))
    wanted = [centre, *(path if centre in path else ()), *near]
    return sorted(list(dict.fromkeys(wanted))[:NEIGHBOURS], key=order.__getitem__)


def positions(graph: nx.DiGraph) -> dict[str, tuple[float, int]]:
    """Each concept's (column, row). Columns in a row are at least 1 apart, and every edge runs downwards."""
    rows = _rows(graph)
    column = {concept: place - (len(row) - 1) / 2 for row in rows for place, concept in enumerate(row)}
    for sweep in range(_SWEEPS):
        for row in rows[:: -1 if sweep % 2 == 0 else 1]:
            wish = {c: np.mean([column[other] for other in nx.all_neighbors(graph, c)] or [column[c]]) for c in row}
            row.sort(key=wish.__getitem__)
            column.update(zip(row, _spread(np.array([wish[concept] for concept in row])), strict=True))
    return {concept: (column[concept], number) for number, row in enumerate(rows) for concept in row}


def _rows(graph: nx.DiGraph) -> list[list[str]]:
    depth = depths(graph)
    for concept in graph:
        if not graph.in_degree(concept):  # a foundation sits just above its first use, and a loose concept comes last
            depth[concept] = min((depth[later] - 1 for later in graph[concept]), default=len(graph))
    rows = []
    for level in sorted(set(depth.values())):
        layer = [concept for concept in graph if depth[concept] == level]
        size = -(-len(layer) // -(-len(layer) // (ACROSS - 1))) if len(layer) > ACROSS else ACROSS
        rows += [layer[first : first + size] for first in range(0, len(layer), size)]
    return rows


def _spread(wishes: np.ndarray) -> list[float]:
    """Near these ascending wishes, but at least 1 apart and inside the drawing's width."""
    steps = np.arange(len(wishes))
    starts = wishes - steps
    between = (np.maximum.accumulate(starts) + np.minimum.accumulate(starts[::-1])[::-1]) / 2
    half = (max(ACROSS - 1, len(wishes)) - 1) / 2
    return (np.clip(between, -half, half - steps[-1]) + steps).tolist()
