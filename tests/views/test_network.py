from itertools import combinations, pairwise

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from kt_core.views import layout
from kt_core.views.network import concept_network


@st.composite
def graphs(draw, most=60):
    size = draw(st.integers(1, most))
    graph = nx.DiGraph()
    graph.add_nodes_from(f"c{n}" for n in range(size))
    pairs = draw(st.lists(st.tuples(st.integers(0, size - 1), st.integers(0, size - 1)), max_size=2 * size))
    graph.add_edges_from((f"c{min(pair)}", f"c{max(pair)}") for pair in pairs if pair[0] != pair[1])
    return graph


@given(graphs(most=layout.WHOLE_UP_TO))
def test_every_edge_runs_down_a_row_at_a_time_and_nothing_lies_under_a_concept(graph):
    places, routes = layout.arrange(graph)
    assert {(route[0], route[-1]) for route in routes.values()} == set(graph.edges)
    assert all(places[b][1] - places[a][1] == 1 for route in routes.values() for a, b in pairwise(route))
    for a, b in combinations(places, 2):
        if places[a][1] == places[b][1]:
            assert abs(places[a][0] - places[b][0]) > 0.499 * ((a in graph) + (b in graph))


@given(graphs())
def test_a_drawing_is_small_enough_to_read_and_holds_the_selected_concept_and_its_neighbours(graph):
    drawing = concept_network(graph, selected="c0")
    shown = {node["concept"] for node in drawing["nodes"] if "concept" in node}
    assert "c0" in shown
    assert sum(graph.degree[concept] > 0 for concept in shown) <= layout.WHOLE_UP_TO
    assert set(graph["c0"]) <= shown or len(shown) == layout.NEIGHBOURS
    assert {edge["edge"] for edge in drawing["edges"]} == set(graph.subgraph(shown).edges)


def test_the_root_gap_path_stands_out_and_proposals_are_dashed():
    graph = nx.DiGraph([("a", "b"), ("b", "c"), ("a", "d")])
    drawing = concept_network(graph, path=("a", "b", "c"), proposed=[("d", "c"), ("c", "a")])
    edges = {edge["edge"]: edge for edge in drawing["edges"]}
    assert {pair for pair, edge in edges.items() if edge["width"] > 2} == {("a", "b"), ("b", "c")}
    assert {pair for pair, edge in edges.items() if edge["dashes"]} == {("d", "c")}
    assert graph.number_of_edges() == 3


def test_a_graph_with_no_links_shows_every_concept():
    graph = nx.empty_graph([f"c{n}" for n in range(60)], nx.DiGraph)
    assert concept_network(graph, selected="c0")["concepts"] == list(graph)


def test_a_students_weakest_concepts_are_shown_however_far_they_are_from_the_selected_one():
    graph = nx.path_graph([f"c{n}" for n in range(60)], nx.DiGraph)
    assert {"c0", "c1", "c59", "c40"} < set(layout.neighbourhood(graph, "c0", weakest=["c59", "c40"]))
