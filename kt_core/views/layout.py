"""Which concepts of a graph to draw, and where: foundations at the top, each above what needs it."""

from collections.abc import Sequence
from itertools import islice
from statistics import fmean

import networkx as nx
import numpy as np

from kt_core.classroom.graph import depths

WHOLE_UP_TO = 24  # concepts that have a link
MOST_DRAWN = 120  # with those that have none
DEEPEST_WHOLE = 10
NEIGHBOURS = 14
ACROSS = 5
_PATH_SHOWN = 6
_WEAKEST_SHOWN = 6
_SWEEPS = 10
_WAYPOINT_WIDTH = 0.1  # of a concept's

Edge = tuple[str, str]
Point = str | tuple[str, int]  # a concept, or the waypoint that a concept's edges share in a row


def neighbourhood(
    graph: nx.DiGraph, centre: str | None, path: Sequence[str] = (), weakest: Sequence[str] = ()
) -> list[str]:
    """A graph whole, if it is small or has few links.

    Otherwise `centre`, its stretch of the path, the concepts nearest to them, and the first few of `weakest`.
    """
    linked = sum(degree > 0 for _, degree in graph.degree)
    if linked <= WHOLE_UP_TO and len(graph) <= MOST_DRAWN and max(depths(graph).values()) < DEEPEST_WHOLE:
        return list(graph)
    if centre is None or centre not in graph:
        centre = str(max(graph, key=graph.degree))
    layers = islice(nx.bfs_layers(graph.to_undirected(as_view=True), centre), 4)
    order = {concept: place for place, concept in enumerate(graph)}
    near = [concept for layer in layers for concept in sorted(layer, key=order.__getitem__)]
    if len(near) == 1:  # linked to nothing, so it is shown among those taught around the same time
        near = sorted(graph, key=lambda concept: abs(order[concept] - order[centre]))
    along = path[max(0, path.index(centre) - 3) :][:_PATH_SHOWN] if centre in path else ()
    nearest = list(dict.fromkeys([centre, *along, *near]))[:NEIGHBOURS]
    return sorted({*nearest, *weakest[:_WEAKEST_SHOWN]}, key=order.__getitem__)


def arrange(graph: nx.DiGraph) -> tuple[dict[Point, tuple[float, int]], dict[Edge, list[Point]]]:
    """Each point's (column, row), and the points that each edge passes through, one a row, always downwards.

    An edge that skips a row gets a waypoint there, so that it never runs behind a concept and seems to end at it.
    """
    rows: list[list[Point]] = [list(row) for row in _rows(graph)]
    row_of = {concept: number for number, row in enumerate(rows) for concept in row}
    routes, chains = {}, nx.DiGraph()
    chains.add_nodes_from(graph)
    for before, after in graph.edges:
        routes[before, after] = [before, *((before, row) for row in range(row_of[before] + 1, row_of[after])), after]
        nx.add_path(chains, routes[before, after])
    for waypoint in list(chains)[len(graph) :]:
        rows[waypoint[1]].append(waypoint)
    column = {point: place - (len(row) - 1) / 2 for row in rows for place, point in enumerate(row)}
    half = max(ACROSS - 1, *(_widths(row).sum() for row in rows)) / 2
    for sweep in range(_SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            # The first sweeps look one way only, which untangles; the rest straighten.
            near = (chains.pred, chains.succ) if sweep > 3 else (chains.succ if sweep % 2 else chains.pred,)
            wish = {p: fmean([column[other] for side in near for other in side[p]] or [column[p]]) for p in row}
            row.sort(key=wish.__getitem__)
            column.update(zip(row, _spread(np.array([wish[point] for point in row]), _widths(row), half), strict=True))
    return {point: (column[point], number) for number, row in enumerate(rows) for point in row}, routes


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


def _widths(row: list[Point]) -> np.ndarray:
    return np.array([1.0 if isinstance(point, str) else _WAYPOINT_WIDTH for point in row])


def _spread(wishes: np.ndarray, widths: np.ndarray, half: float) -> list[float]:
    """Near these ascending wishes, but with no overlap, and within `half` of the middle."""
    packed = np.cumsum(widths) - widths / 2
    starts = wishes - packed
    between = (np.maximum.accumulate(starts) + np.minimum.accumulate(starts[::-1])[::-1]) / 2
    return (np.clip(between, -half, half - widths.sum()) + packed).tolist()
