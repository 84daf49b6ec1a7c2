"""The parts whose scripts are in assets/components. They set users' names as text, never as HTML."""

from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx
import pandas as pd
import streamlit as st

from kt_core.dashboard.server.web import graph_library_path, heavy_scripts
from kt_core.dashboard.widgets import scripts
from kt_core.views.layout import Edge
from kt_core.views.network import concept_network


def concept_graph(
    graph: nx.DiGraph,
    key: str,
    cells: pd.DataFrame | None = None,
    selected: str | None = None,
    path: Sequence[str] = (),
    proposed: Sequence[Edge] = (),
    height: int = 560,
    on_click: Callable[[str], None] | None = None,
) -> str | None:
    """Returns the concept that was just clicked. `on_click` hears of it before the page is drawn again."""
    if not graph:
        return None
    drawing = concept_network(graph, cells, selected, path, proposed)
    clicked = _mount("graph", key, drawing | {"height": height, "library": graph_library_path()}, on_click)
    if len(drawing["concepts"]) < len(graph):
        st.caption(f"Showing {len(drawing['concepts'])} of {len(graph):,} concepts. Click one to move there.")
    return clicked


def heatmap(drawing: dict[str, Any], key: str, on_click: Callable[[dict[str, str]], None]) -> None:
    """A click gives a student, a concept, both, or the concept to sort by."""
    _mount("heatmap", key, drawing, on_click)


def sheet(drawing: dict[str, Any], key: str, on_click: Callable[[dict[str, Any]], None]) -> None:
    """A click gives the axis, the numbers of some of its lines, and their role."""
    _mount("sheet", key, drawing, on_click)


def preload() -> None:
    """Has the browser load what other pages need while the teacher reads this one."""
    with st.container(key="preload"):
        scripts.component("preload")(data=heavy_scripts())


def _mount(name: str, key: str, data: dict[str, Any], on_click: Callable[[Any], None] | None) -> Any:
    def tell() -> None:
        if on_click is not None and (clicked := st.session_state[key].get("clicked")) is not None:
            on_click(clicked)

    return scripts.component(name)(key=key, data=data, on_clicked_change=tell).get("clicked")
