"""The prerequisite graph as a pyvis network. Only its nodes and edges are used, never pyvis's own web page."""

import textwrap
from collections.abc import Sequence
from typing import Any

import networkx as nx
import pandas as pd

from kt_core.teaching.levels import INFERRED, MEASURED, NOT_ASSESSED
from kt_core.views import layout
from kt_core.views.charts import shorten
from kt_core.views.scale import ACCENT, INK, MUTED, PATH, percent

Edge = tuple[str, str]

_COLUMN, _LINE, _GAP = 176, 17, 44  # pixels
_LETTERS = 22  # on a line of a label
_PLAIN = "#E4F0ED"


def concept_network(
    graph: nx.DiGraph,
    cells: pd.DataFrame | None = None,
    selected: str | None = None,
    path: Sequence[str] = (),
    proposed: Sequence[Edge] = (),
) -> dict[str, Any]:
    """What assets/components/graph.js draws. `cells` colours the concepts, and `path` begins at a root gap."""
    from pyvis.network import Network  # it imports IPython, which the first screen should not wait for

    whole = nx.DiGraph(graph) if proposed else graph
    for edge in proposed:
        if set(edge) <= set(whole) and not nx.has_path(whole, edge[1], edge[0]):
            whole.add_edge(*edge)
    shown = nx.DiGraph()
    shown.add_nodes_from(layout.neighbourhood(whole, selected, path))
    shown.add_edges_from((before, after) for before in list(shown) for after in whole[before] if after in shown)
    places = layout.positions(shown)
    looks = {concept: _look(concept, cells, concept == selected, path) for concept in shown}
    row_height = _GAP + _LINE * max(look["label"].count("\n") + 1 for look in looks.values())
    network = Network(directed=True)
    for concept, (column, row) in places.items():
        network.add_node(concept, shape="box", x=column * _COLUMN, y=row * row_height, **looks[concept])
    on_path = set(nx.utils.pairwise(path))
    for edge in shown.edges:
        colour = PATH if edge in on_path else MUTED if graph.has_edge(*edge) else ACCENT
        width = 3.5 if edge in on_path else 1.3
        network.add_edge(*edge, color=colour, width=width, dashes=not graph.has_edge(*edge), smooth=_bend(edge, places))
    return {"nodes": network.nodes, "edges": network.edges, "of": len(graph)}


def _look(concept: str, cells: pd.DataFrame | None, selected: bool, path: Sequence[str]) -> dict[str, Any]:
    lines = textwrap.wrap(shorten(concept, 2 * _LETTERS - 4), _LETTERS) or [concept]
    fill, ink, basis, tip = _PLAIN, INK, MEASURED, concept
    if cells is not None:
        cell = cells.loc[concept]
        basis, tip = cell.basis, f"{concept}\n{cell.tip}"
        if basis == NOT_ASSESSED:
            fill, ink, figure = "rgba(0,0,0,0)", MUTED, "not assessed"
        elif basis == INFERRED:
            fill, figure = _paler(cell.fill), f"{cell.symbol} {percent(cell.mastery)} · inferred"
        else:
            fill, figure = cell.fill, f"{cell.symbol} {percent(cell.mastery)} · {cell.right:,} of {cell.answers:,}"
        lines.append(figure)
    border = ACCENT if selected else PATH if concept in path else fill if basis == MEASURED else MUTED
    colour = {"background": fill, "border": border}
    return {
        "label": "\n".join(lines),
        "title": tip,
        "color": colour | {"hover": colour | {"border": ACCENT}},
        "font": {"color": ink},
        "borderWidth": 4 if selected else 2.5 if concept in path else 1.3,
        "shapeProperties": {"borderDashes": {INFERRED: [6, 4], NOT_ASSESSED: [2, 3]}.get(basis, False)},
    }


def _paler(fill: str) -> str:
    return "#" + bytes((channel + 255) // 2 for channel in bytes.fromhex(fill[1:])).hex()


def _bend(edge: Edge, places: dict[str, tuple[float, int]]) -> dict[str, Any] | bool:
    """Curves an edge that would run behind another concept, and so seem to end there."""
    (x0, top), (x1, bottom) = places[edge[0]], places[edge[1]]
    for column, row in places.values():
        beside = x0 + (x1 - x0) * (row - top) / (bottom - top) - column
        if top < row < bottom and abs(beside) < 0.45:
            roundness = min(0.9, 1.3 / max(bottom - top, 2.5 * abs(x1 - x0)))
            return {"enabled": True, "type": "curvedCW" if beside >= 0 else "curvedCCW", "roundness": roundness}
    return False
