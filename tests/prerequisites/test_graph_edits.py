import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import DataError
from kt_core.records import concepts, graph
from kt_core.records.ledger import Ledger
from kt_core.records.undo import undo

LISTED = concepts.describe(Ledger.for_class("Class"), pd.DataFrame({"concept": list("abcde")}))
CHAIN = graph.change_edges(LISTED, [("a", "b", 2.0), ("b", "c")])
PAIRS = st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd"))


def state(ledger):
    return graph.edges(ledger), set(concepts.names(ledger)), set(ledger.decisions)


def last_step(ledger):
    return list(ledger.history)[-1].step


EDITS = [graph.link, graph.unlink, graph.reverse, graph.accept, graph.reject, graph.accept_reversed, graph.offer_again]


@given(st.sampled_from(EDITS), st.lists(PAIRS, min_size=1, max_size=3))
def test_each_edit_is_one_step_whose_undo_restores_the_course_exactly(edit, pairs):
    try:
        changed = edit(CHAIN, pairs)
    except DataError as error:
        assert "cycle" in str(error)
    else:
        assert changed is CHAIN or state(undo(changed, last_step(changed))) == state(CHAIN)


def test_a_link_keeps_its_weight_when_reversed_and_a_reversed_suggestion_is_not_offered_again():
    assert graph.edges(graph.reverse(CHAIN, [("a", "b")])) == {("b", "a"): 2.0, ("b", "c"): 1.0}
    turned = graph.accept_reversed(CHAIN, [("d", "e")])
    assert ("e", "d") in graph.edges(turned) and graph.decisions(turned).to_numpy().tolist() == [["d", "e", False]]


def test_undo_keeps_what_another_tab_added():
    changed = graph.link(CHAIN, [("c", "d")])
    undone = undo(graph.change_edges(changed, [("d", "e")]), last_step(changed))
    assert set(graph.edges(undone)) == {("a", "b"), ("b", "c"), ("d", "e")}


def test_neither_an_undo_nor_a_stale_tab_brings_back_a_deleted_concept():
    changed = graph.unlink(CHAIN, [("a", "b")])
    undone = undo(concepts.remove(changed, ["a"]), last_step(changed))
    assert (concepts.names(undone), list(graph.edges(undone))) == (list("bcde"), [("b", "c")])
    with pytest.raises(DataError, match='"a" is no longer a concept'):
        graph.accept(undone, [("a", "b")])


def test_a_cycle_is_refused_by_name_even_if_it_takes_two_of_the_new_links():
    with pytest.raises(DataError, match="a > b > c > d > a"):
        graph.link(CHAIN, [("c", "d"), ("d", "a")])


def test_one_name_merges_concepts_but_a_pasted_column_of_names_cannot():
    assert concepts.names(concepts.rename_each(LISTED, {"d": "a", "e": "a"})) == list("abc")
    assert concepts.names(concepts.rename_each(LISTED, {"a": "A", "b": "x"})) == list("Axcde")
    with pytest.raises(DataError, match="another concept's name"):
        concepts.rename_each(LISTED, {"a": "b", "b": "c"})


def test_blank_cells_of_an_imported_list_erase_nothing():
    typed = concepts.describe(LISTED, pd.DataFrame({"concept": ["a"], "description": ["Mine"], "level": [3]}))
    file = pd.DataFrame({"concept": ["A", "z"], "description": ["", "New"], "level": [float("nan"), 1]})
    assert concepts.described(concepts.describe(typed, file, from_file=True), "az").to_numpy().tolist() == [
        ["a", "Mine", 3],
        ["z", "New", 1],
    ]
