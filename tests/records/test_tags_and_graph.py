"""Tags, concepts and edges."""

import pandas as pd
import pytest

from kt_core import Classroom, DataError
from kt_core.classroom.questions import Question
from kt_core.importing import Undecided, Upload
from kt_core.store import concepts, history, intake, tags
from kt_core.store.ledger import Ledger
from kt_core.store.placing import NEW_QUIZ
from kt_core.store.room import classroom

EMPTY = Ledger("8B")
SHEET = ["Name,Q1,Q2", "Ann Lee,1,0", "Bo Chan,0,1"]
QMATRIX = ["question,concept", "1,Adding", "2,Halving"]


def tagged(ledger):
    """By quiz and label, as the Classroom has them."""
    room = classroom(ledger)
    found = room.qmatrix().groupby("question").concept.agg("; ".join)
    return {(source.quiz, source.label): found[name] for source, name in zip(room.sources, room.questions, strict=True)}


def graph(*edges):
    return ["prerequisite,concept", *edges]


def test_a_qmatrix_tags_the_same_whether_it_comes_before_or_after_the_answers(add, week):
    orders = [week.qmatrix, week.monday, week.wednesday], [week.monday, week.wednesday, week.qmatrix]
    prints = set()
    for files in orders:
        ledger = EMPTY
        for file in files:
            ledger = add(ledger, file).ledger
        prints.add(classroom(ledger).fingerprint)
        assert len(classroom(ledger).qmatrix()) == 22
    assert len(prints) == 1


def test_a_numbers_tags_go_to_one_quiz_and_not_to_the_next(add):
    ledger = add(add(EMPTY, QMATRIX).ledger, SHEET, "one.csv").ledger
    ledger = add(ledger, SHEET, "two.csv", quiz=NEW_QUIZ).ledger
    assert tagged(ledger) == {
        ("one", "Q1"): "Adding",
        ("one", "Q2"): "Halving",
        ("two", "Q1"): "two",
        ("two", "Q2"): "two",
    }


def test_waiting_numbers_are_not_given_to_a_quiz_that_only_overlaps_them(add):
    waiting = add(EMPTY, ["question,concept", "1a,Adding", "1b,Adding", "2,Halving"]).ledger
    outcome = add(waiting, SHEET)
    assert (outcome.waiting, outcome.choices.takes_tags) == (1, False)
    assert tagged(outcome.ledger)["quiz", "Q2"] == "quiz"
    assert tagged(add(waiting, SHEET, takes_tags=True).ledger)["quiz", "Q2"] == "Halving"


def test_numbers_that_fit_two_untagged_quizzes_are_asked_about(add):
    ledger = add(add(EMPTY, SHEET, "one.csv").ledger, SHEET, "two.csv", quiz=NEW_QUIZ).ledger
    with pytest.raises(Undecided, match='fit "one" and "two"'):
        add(ledger, QMATRIX)
    ledger = add(ledger, QMATRIX, quiz="one").ledger
    assert add(ledger, QMATRIX).ledger is ledger
    assert tagged(add(ledger, ["question,concept", "1,Tables", "2,Tables"]).ledger)["two", "Q1"] == "Tables"


def test_tags_that_name_a_quiz_find_it_once_it_is_renamed(add):
    ledger = add(add(EMPTY, SHEET).ledger, ["quiz,question,concept", "Week 1,Q1,Adding"]).ledger
    assert tagged(tags.rename_quiz(ledger, "quiz", "week 1")) == {
        ("week 1", "Q1"): "Adding",
        ("week 1", "Q2"): "week 1",
    }


def test_a_later_qmatrix_overrides_and_its_undo_restores(add):
    first = add(add(EMPTY, SHEET).ledger, QMATRIX).ledger
    second = add(first, ["question,concept", "1,adding", "2,Doubling"])
    assert second.changes.to_numpy().tolist() == [["quiz", "Q2", "Halving", "Doubling"]]
    assert list(classroom(second.ledger).concepts) == ["Adding", "Doubling"]
    assert tagged(history.undo(second.ledger, second.ledger.uploads[-1].step)) == tagged(first)


def test_a_logs_own_skills_never_override_the_teachers_tags(add):
    log = ["student,question,correct,skill", "s1,add two,1,Adding", "s2,add two,0,Adding"]
    ledger = concepts.tag_questions(add(EMPTY, log).ledger, [Question("add two")], ["Sums"], "replace")
    assert tagged(add(ledger, [*log, "s3,add two,1,Adding"]).ledger) == {("", "add two"): "Sums"}


def test_many_questions_are_tagged_at_once(add):
    ledger, both = add(EMPTY, SHEET).ledger, [Question("Q1", "quiz"), Question("Q2", "quiz")]
    ledger = concepts.tag_questions(ledger, both, ["Adding", "Halving"])
    ledger = concepts.tag_questions(ledger, both[:1], ["HALVING"], "remove")
    assert list(tagged(ledger).values()) == ["Adding", "Adding; Halving"]
    ledger = concepts.tag_questions(ledger, both, ["Adding", "Halving"], "remove")
    assert list(tagged(ledger).values()) == ["quiz", "quiz"]
    assert set(concepts.names(ledger)) == {"Adding", "Halving"}


def test_tags_by_hand_outlast_an_undo_and_a_new_upload_of_the_quiz(add):
    ledger = concepts.tag_questions(add(EMPTY, SHEET).ledger, [Question("Q1", "quiz")], ["Adding"])
    assert tagged(add(history.undo(ledger, ledger.uploads[0].step), SHEET).ledger)["quiz", "Q1"] == "Adding"


def test_a_quizs_stand_in_concept_goes_once_its_questions_are_tagged(add):
    ledger = concepts.describe(add(EMPTY, SHEET).ledger, pd.DataFrame({"concept": ["quiz"], "level": [1]}))
    assert list(classroom(add(ledger, QMATRIX).ledger).concepts) == ["Adding", "Halving"]


def test_merging_concepts_joins_their_tags_edges_and_description(add):
    ledger = add(add(add(EMPTY, SHEET).ledger, QMATRIX).ledger, graph("Counting,Adding", "Adding,Halving")).ledger
    ledger = concepts.describe(ledger, pd.DataFrame({"concept": ["Halving"], "description": ["In two"], "level": [2]}))
    ledger = concepts.rename(ledger, ["Adding", "Halving"], "Number")
    assert set(tagged(ledger).values()) == {"Number"}
    assert concepts.edges(ledger) == {("Counting", "Number"): 1}
    assert concepts.described(ledger, ["Number"]).to_numpy().tolist() == [["Number", "In two", 2]]


def test_a_merge_an_edge_or_a_graph_that_closes_a_cycle_is_refused_with_the_cycle(add):
    ledger = add(EMPTY, graph("A,B", "B,C")).ledger
    with pytest.raises(DataError, match="A > B > A"):
        concepts.rename(ledger, ["C"], "A")
    with pytest.raises(DataError, match="A > B > C > A"):
        concepts.change_edges(ledger, [("c", "a")], [])
    with pytest.raises(DataError, match="A > B > C > A"):
        add(ledger, graph("C,A"))


def test_a_graph_adds_or_replaces_and_either_can_be_undone(add):
    first = add(EMPTY, graph("A,B", "B,C")).ledger
    added, replaced = add(first, graph("A,B", "C,D")).ledger, add(first, graph("B,A"), replaces=True).ledger
    assert list(concepts.edges(history.undo(added, first.uploads[0].step))) == [("A", "B"), ("C", "D")]
    assert list(concepts.edges(replaced)) == [("B", "A")]
    assert concepts.edges(history.undo(replaced, replaced.uploads[-1].step)) == concepts.edges(first)


def test_a_concept_outlasts_its_last_edge_until_it_is_deleted(store, whole_week):
    class_id = store.add_class(whole_week)
    edges = list(concepts.edges(whole_week))
    store.change_edges(class_id, [(a, b, 0.5) for a, b in edges if b != "Dividing fractions"], edges)
    assert set(store.classroom(class_id).edges[2]) == {0.5}
    assert "Dividing fractions" in store.classroom(class_id).concepts
    store.change(class_id, concepts.remove, ["Dividing fractions", "Mixed numbers"])
    assert not store.concepts(class_id).concept.isin(["Dividing fractions", "Mixed numbers"]).any()


def test_concepts_tags_and_graph_are_copied_as_one_upload(add, whole_week, week):
    other = add(Ledger("8C"), week.monday).ledger
    copied = intake.copy_concepts(other, whole_week)
    assert tagged(add(copied, week.wednesday).ledger) == tagged(whole_week)
    assert concepts.edges(copied) == concepts.edges(whole_week)
    assert classroom(history.undo(copied, copied.uploads[-1].step)).fingerprint == classroom(other).fingerprint


def test_copied_tags_of_numbered_questions_go_to_the_file_that_is_given_their_quiz(add):
    copied = intake.copy_concepts(Ledger("8C"), add(add(EMPTY, SHEET, "Week 1.csv").ledger, QMATRIX).ledger)
    assert add(copied, SHEET, "8C marks.csv").quizzes == ("Week 1",)
    assert tagged(add(copied, SHEET, "8C marks.csv", quiz="Week 1").ledger)["Week 1", "Q2"] == "Halving"


def test_numbers_that_run_on_from_quiz_to_quiz_need_no_quiz_column(store):
    log = Upload("log.csv", b"student,question,correct,quiz\nAnn,Exercise 1,1,First\nAnn,Exercise 2,0,Second\n")
    tags = Upload("tags.csv", b"question,concept\nExercise 1,Halves\nExercise 2,Thirds\n")
    assert store.classroom(store.create_class("8B", [log, tags])).qmatrix().concept.tolist() == ["Halves", "Thirds"]


TWINS = {
    "graph": "prerequisite,concept\nGrid moves,Symmetry\nsymmetry,Grid Moves\nGrid moves,Grid Moves",
    "tags": "question,concept\nslide,Grid moves\nturn,Grid Moves\nflip,SYMMETRY",
    "log": "student,question,correct\nAnn,slide,1\nAnn,turn,0\nAnn,flip,1",
}


def test_two_spellings_that_a_graph_tells_apart_stay_two_concepts_and_others_merge(store):
    graph, tags, log = (Upload(f"{name}.csv", text.encode()) for name, text in TWINS.items())
    class_id = store.create_class("8B", [tags, graph, log])
    store.change_edges(class_id, remove=[("Grid moves", "Grid Moves")])
    direct = Classroom.from_files([log], tags, graph)
    for room in direct, direct.with_prerequisites(store.edges(class_id)), store.classroom(class_id):
        assert [name if " " in name else name.lower() for name in room.concepts] == [
            "Grid moves",
            "symmetry",
            "Grid Moves",
        ]
        assert room.tag_concept.tolist() == [0, 2, 1]


def test_the_marble_taxonomy_loads_whole(store, shared):
    files = [shared / "data" / "prerequisites" / "marble" / f"{name}.csv" for name in ("prerequisites", "concepts")]
    class_id = store.create_class("Primary", files)
    assert (len(store.edges(class_id)), (store.concepts(class_id).description != "").sum()) == (3221, 1590)
