import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import DataError
from kt_core.dashboard.state.graph_edits import last_change, linked
from kt_core.records import concepts, graph
from kt_core.records.ledger import Ledger
from kt_core.records.undo import undo

LISTED = concepts.describe(Ledger.for_class("Class"), pd.DataFrame({"concept": list("abcde")}))
CHAIN = graph.change_edges(LISTED, [("a", "b", 2.0), ("b", "c")])
PAIRS = st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd"))


def state(ledger):
    return graph.edges(ledger), set(concepts.names(ledger)), set(ledger.decisions)


@given(st.dictionaries(PAIRS, st.floats(0, 3), max_size=2), st.lists(PAIRS), st.dictionaries(PAIRS, st.booleans()))
def test_undo_restores_the_class_exactly(add, remove, verdicts):
    try:
        changed = linked(CHAIN, add, remove, verdicts)
    except DataError as error:
        assert "cycle" in str(error)
    else:
        assert add.items() <= graph.edges(changed).items()
        assert changed is CHAIN or state(undo(changed, last_change(changed).step)) == state(CHAIN)


def test_undo_keeps_what_another_tab_added():
    changed = linked(CHAIN, {("c", "d"): 1.0}, [], {})
    undone = undo(graph.change_edges(changed, [("d", "e")]), last_change(changed).step)
    assert set(graph.edges(undone)) == {("a", "b"), ("b", "c"), ("d", "e")}


def test_undo_does_not_bring_back_a_deleted_concept():
    changed = linked(CHAIN, {}, [("a", "b")], {})
    undone = undo(concepts.remove(changed, ["a"]), last_change(changed).step)
    assert (concepts.names(undone), list(graph.edges(undone))) == (list("bcde"), [("b", "c")])


def test_a_cycle_is_refused_by_name():
    with pytest.raises(DataError, match="a > b > c > a"):
        linked(CHAIN, {("c", "a"): 1.0}, [], {})


def test_blank_cells_of_an_imported_list_erase_nothing():
    typed = concepts.describe(LISTED, pd.DataFrame({"concept": ["a"], "description": ["Mine"], "level": [3]}))
    file = pd.DataFrame({"concept": ["A", "z"], "description": ["", "New"], "level": [float("nan"), 1]})
    assert concepts.described(concepts.describe(typed, file, from_file=True), "az").to_numpy().tolist() == [
        ["a", "Mine", 3],
        ["z", "New", 1],
    ]
