"""The prerequisite graph as a pyvis network. Only its nodes and edges are used, never pyvis's own web page."""

import textwrap
from collections.abc import Sequence
from typing import Any

import networkx as nx
import pandas as pd

from kt_core.classroom.graph import cycle_closed_by
from kt_core.teaching.levels import INFERRED, MEASURED, NEEDS_HELP, NOT_ASSESSED
from kt_core.teaching.wording import percent
from kt_core.views import layout
from kt_core.views.cells import NOT_SURE, NOT_TAUGHT
from kt_core.views.charts import short_names
from kt_core.views.layout import Edge
from kt_core.views.scale import ACCENT, INK, MUTED, PATH

_COLUMN = 200  # pixels
_LINE = 17
_GAP = 44
_LETTERS = 24  # on a line of a label
_PLAIN = "#E4F0ED"
_BLANK = (NOT_ASSESSED, NOT_TAUGHT)
_WAYPOINT = {"shape": "dot", "size": 0, "borderWidth": 0, "label": " ", "color": "rgba(0,0,0,0)"}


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
        if set(edge) <= set(whole) and not cycle_closed_by(whole, *edge):
            whole.add_edge(*edge)
    shown = nx.DiGraph()
    shown.add_nodes_from(layout.neighbourhood(whole, selected, path, _weakest(cells)))
    shown.add_edges_from((before, after) for before in list(shown) for after in whole[before] if after in shown)
    places, routes = layout.arrange(shown)
    labels = short_names(whole, 2 * _LETTERS - 4)
    looks = {concept: _look(concept, labels[concept], cells, concept == selected, path) for concept in shown}
    row_height = _GAP + _LINE * max(look["label"].count("\n") + 1 for look in looks.values())
    network = Network(directed=True)
    ids = {point: n for n, point in enumerate(places)}  # vis-network keys objects by id, so a name is no safe id
    for point, (column, row) in places.items():
        network.add_node(ids[point], x=column * _COLUMN, y=row * row_height, **looks.get(point, _WAYPOINT))
    on_path = set(nx.utils.pairwise(path))
    for edge in sorted(routes, key=on_path.__contains__):  # the path is drawn last, on top
        colour = PATH if edge in on_path else MUTED if graph.has_edge(*edge) else ACCENT
        style = {"color": colour, "width": 3.5 if edge in on_path else 1.3, "dashes": not graph.has_edge(*edge)}
        style["smooth"] = {"enabled": len(routes[edge]) > 2}
        for start, end in nx.utils.pairwise(routes[edge]):
            network.add_edge(ids[start], ids[end], arrows={"to": {"enabled": end == edge[1]}}, edge=edge, **style)
    room = {"width": _COLUMN, "height": row_height - _GAP // 3}  # that one concept needs
    return {"nodes": network.nodes, "edges": network.edges, "concepts": list(shown), "room": room}


def _weakest(cells: pd.DataFrame | None) -> list[str]:
    if cells is None:
        return []
    weak = cells[(cells.level == NEEDS_HELP) & cells.look.isin([MEASURED, NOT_SURE])]
    return weak.mastery.sort_values().index.tolist()


def _look(concept: str, label: str, cells: pd.DataFrame | None, selected: bool, path: Sequence[str]) -> dict[str, Any]:
    lines = textwrap.wrap(label, _LETTERS) or [concept]
    look = MEASURED
    fill = _PLAIN
    tip = concept
    if cells is not None:
        cell = cells.loc[concept]
        look = cell.look
        fill = _fill(cell)
        tip = f"{concept}\n{cell.tip}"
        lines += _figures(cell)
    ink = MUTED if look in _BLANK else INK
    border = ACCENT if selected else PATH if concept in path else fill if look == MEASURED else MUTED
    colour = {"background": fill, "border": border}
    return {
        "concept": concept,
        "shape": "box",
        "widthConstraint": {"minimum": _COLUMN - 40},
        "label": "\n".join(lines),
        "title": tip,
        "color": colour | {"hover": colour | {"border": ACCENT}},
        "font": {"color": ink},
        "borderWidth": 4 if selected else 2.5 if concept in path else 1.3,
        "shapeProperties": {"borderDashes": [2, 3] if look in _BLANK else [6, 4] if look == INFERRED else False},
    }


def _figures(cell: pd.Series) -> list[str]:
    if cell.look in _BLANK:
        return [cell.look.lower()]
    evidence = "inferred" if cell.look == INFERRED else cell.evidence
    return [f"{cell.symbol} {percent(cell.mastery)} · {evidence}", *textwrap.wrap(cell.because, _LETTERS)]


def _fill(cell: pd.Series) -> str:
    if cell.look in _BLANK:
        return "rgba(0,0,0,0)"
    return cell.fill if cell.look == MEASURED else _paler(cell.fill)


def _paler(fill: str) -> str:
    return "#" + bytes((channel + 255) // 2 for channel in bytes.fromhex(fill[1:])).hex()
