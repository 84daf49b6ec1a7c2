import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import DataError
from kt_core.dashboard.state.graph_edits import Change, applied, with_details
from kt_core.store import concepts
from kt_core.store.ledger import Ledger

LISTED = concepts.describe(Ledger("Class"), pd.DataFrame({"concept": list("abcde")}))
CHAIN = concepts.change_edges(LISTED, [("a", "b", 2.0), ("b", "c")], [])
PAIRS = st.tuples(st.sampled_from("abcdx"), st.sampled_from("abcdx"))


def state(ledger):
    return concepts.edges(ledger), set(concepts.names(ledger)), set(ledger.decisions)


@given(st.dictionaries(PAIRS, st.floats(0, 3), max_size=2), st.lists(PAIRS), st.dictionaries(PAIRS, st.booleans()))
def test_undo_restores_the_class_exactly(add, remove, verdicts):
    try:
        changed, inverse = applied(CHAIN, Change("", add, remove, verdicts, new=["x"]))
    except DataError as error:
        assert "cycle" in str(error)
    else:
        assert add.items() <= concepts.edges(changed).items()
        assert state(applied(changed, inverse)[0]) == state(CHAIN)


def test_undo_keeps_what_another_tab_added():
    changed, inverse = applied(CHAIN, Change("", {("c", "d"): 1.0}))
    undone = applied(concepts.change_edges(changed, [("d", "e")], []), inverse)[0]
    assert set(concepts.edges(undone)) == {("a", "b"), ("b", "c"), ("d", "e")}


def test_undo_does_not_bring_back_a_deleted_concept():
    changed, inverse = applied(CHAIN, Change("", remove=[("a", "b")]))
    with pytest.raises(DataError, match='"a" is no longer a concept'):
        applied(concepts.remove(changed, ["a"]), inverse)


def test_a_cycle_is_refused_by_name():
    with pytest.raises(DataError, match="a > b > c > a"):
        applied(CHAIN, Change("", {("c", "a"): 1.0}))


def test_blank_cells_of_an_imported_list_erase_nothing():
    typed = concepts.describe(LISTED, pd.DataFrame({"concept": ["a"], "description": ["Mine"], "level": [3]}))
    file = pd.DataFrame({"concept": ["A", "z"], "description": ["", "New"], "level": [float("nan"), 1]})
    assert concepts.described(with_details(typed, file), "az").to_numpy().tolist() == [
        ["a", "Mine", 3],
        ["z", "New", 1],
    ]
