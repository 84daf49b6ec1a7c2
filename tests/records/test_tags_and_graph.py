"""Tags, concepts and edges."""

import pandas as pd
import pytest

from kt_core import Classroom, DataError
from kt_core.classroom.questions import Question
from kt_core.importing import Upload
from kt_core.records import concepts, courses, papers, questions, tags
from kt_core.records.graph import change_edges, edge_table, edges
from kt_core.records.ledger import Ledger
from kt_core.records.room import classroom
from kt_core.records.undo import undo
from kt_core.records.uploads.preview import NEW, Topic

EMPTY = Ledger.for_class("8B")
SHEET = ["Name,Q1,Q2", "Ann Lee,1,0", "Bo Chan,0,1"]
QMATRIX = ["question,concept", "1,Adding", "2,Halving"]


def tagged(ledger):
    """By quiz and label, as the Classroom has them."""
    room = classroom(ledger)
    found = room.qmatrix().groupby("question").concept.agg("; ".join)
    return {(source.quiz, source.label): found[name] for source, name in zip(room.sources, room.questions, strict=True)}


def graph(*rows):
    return ["prerequisite,concept", *rows]


def tag(ledger, chosen, names):
    ids = [own for question in chosen for own in questions.ids_of(ledger, question)]
    return tags.set_tags(ledger, dict.fromkeys(ids, names))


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
    ledger = add(ledger, SHEET, "two.csv", paper=NEW).ledger
    assert tagged(ledger) == {
        ("one", "Q1"): "Adding",
        ("one", "Q2"): "Halving",
        ("two", "Q1"): "two",
        ("two", "Q2"): "two",
    }


def test_waiting_numbers_are_not_given_to_a_quiz_that_only_overlaps_them(add):
    waiting = add(EMPTY, ["question,concept", "1a,Adding", "1b,Adding", "2,Halving"]).ledger
    outcome = add(waiting, SHEET)
    assert (outcome.query(Topic.TAGS).text[:15], outcome.query(Topic.TAGS).chosen) == ("Give 1 question", False)
    assert tagged(outcome.ledger)["quiz", "Q2"] == "quiz"
    assert tagged(add(waiting, SHEET, tags=True).ledger)["quiz", "Q2"] == "Halving"


def test_numbers_that_fit_two_untagged_quizzes_are_asked_about(add):
    ledger = add(add(EMPTY, SHEET, "one.csv").ledger, SHEET, "two.csv", paper=NEW).ledger
    assert 'fit "one" and "two"' in add(ledger, QMATRIX).undecided[0].text
    ledger = add(ledger, QMATRIX, numbers="one").ledger
    assert add(ledger, QMATRIX).ledger is ledger
    assert tagged(add(ledger, ["question,concept", "1,Tables", "2,Tables"]).ledger)["two", "Q1"] == "Tables"


def test_tags_that_name_a_quiz_find_it_once_it_is_renamed(add):
    ledger = add(add(EMPTY, SHEET).ledger, ["quiz,question,concept", "Week 1,Q1,Adding"]).ledger
    assert tagged(papers.rename(ledger, papers.named(ledger, "quiz").id, "week 1")) == {
        ("week 1", "Q1"): "Adding",
        ("week 1", "Q2"): "week 1",
    }


def test_a_later_qmatrix_overrides_and_its_undo_restores(add):
    first = add(add(EMPTY, SHEET).ledger, QMATRIX).ledger
    second = add(first, ["question,concept", "1,adding", "2,Doubling"])
    assert second.changes.to_numpy().tolist() == [["quiz", "Q2", "Halving", "Doubling"]]
    assert list(classroom(second.ledger).concepts) == ["Adding", "Doubling"]
    assert tagged(undo(second.ledger, second.ledger.uploads[-1].step)) == tagged(first)


def test_a_logs_own_skills_never_override_the_teachers_tags(add):
    log = ["student,question,correct,skill", "s1,add two,1,Adding", "s2,add two,0,Adding"]
    ledger = tag(add(EMPTY, log).ledger, [Question("add two")], ["Sums"])
    assert tagged(add(ledger, [*log, "s3,add two,1,Adding"]).ledger) == {("", "add two"): "Sums"}


def test_many_questions_are_tagged_at_once(add):
    ledger, both = add(EMPTY, SHEET).ledger, [Question("Q1", "quiz"), Question("Q2", "quiz")]
    ledger = tag(ledger, both, ["Adding", "Halving"])
    ledger = tag(ledger, both[:1], ["ADDING"])
    assert list(tagged(ledger).values()) == ["Adding", "Adding; Halving"]
    ledger = tag(ledger, both, [])
    assert list(tagged(ledger).values()) == ["quiz", "quiz"]
    assert set(concepts.names(ledger)) == {"Adding", "Halving"}


def test_tags_by_hand_outlast_an_undo_and_a_new_upload_of_the_quiz(add):
    ledger = tag(add(EMPTY, SHEET).ledger, [Question("Q1", "quiz")], ["Adding"])
    assert tagged(add(undo(ledger, ledger.uploads[0].step), SHEET).ledger)["quiz", "Q1"] == "Adding"


def test_a_quizs_stand_in_concept_goes_once_its_questions_are_tagged(add):
    ledger = concepts.describe(add(EMPTY, SHEET).ledger, pd.DataFrame({"concept": ["quiz"], "level": [1]}))
    assert list(classroom(add(ledger, QMATRIX).ledger).concepts) == ["Adding", "Halving"]


def test_merging_concepts_joins_their_tags_edges_and_description(add):
    ledger = add(add(add(EMPTY, SHEET).ledger, QMATRIX).ledger, graph("Counting,Adding", "Adding,Halving")).ledger
    ledger = concepts.describe(ledger, pd.DataFrame({"concept": ["Halving"], "description": ["In two"], "level": [2]}))
    ledger = concepts.rename(ledger, ["Adding", "Halving"], "Number")
    assert set(tagged(ledger).values()) == {"Number"}
    assert edges(ledger) == {("Counting", "Number"): 1}
    assert concepts.described(ledger, ["Number"]).to_numpy().tolist() == [["Number", "In two", 2]]


def test_a_merge_an_edge_or_a_graph_that_closes_a_cycle_is_refused_with_the_cycle(add):
    ledger = add(EMPTY, graph("A,B", "B,C")).ledger
    with pytest.raises(DataError, match="A > B > A"):
        concepts.rename(ledger, ["C"], "A")
    with pytest.raises(DataError, match="A > B > C > A"):
        change_edges(ledger, [("c", "a")], [])
    assert "A > B > C > A" in add(ledger, graph("C,A")).undecided[0].text


def test_a_graph_adds_or_replaces_and_either_can_be_undone(add):
    first = add(EMPTY, graph("A,B", "B,C")).ledger
    added, replaced = add(first, graph("A,B", "C,D")).ledger, add(first, graph("B,A"), graph=True).ledger
    assert list(edges(undo(added, first.uploads[0].step))) == [("A", "B"), ("C", "D")]
    assert list(edges(replaced)) == [("B", "A")]
    assert edges(undo(replaced, replaced.uploads[-1].step)) == edges(first)


def test_a_concept_outlasts_its_last_edge_until_it_is_deleted(store, whole_week):
    class_id = store.add_course(whole_week)
    links = list(edges(whole_week))
    store.change(class_id, change_edges, [(a, b, 0.5) for a, b in links if b != "Dividing fractions"], links)
    assert set(store.classroom(class_id).edges[2]) == {0.5}
    assert "Dividing fractions" in store.classroom(class_id).concepts
    store.change(class_id, concepts.remove, ["Dividing fractions", "Mixed numbers"])
    assert not {"Dividing fractions", "Mixed numbers"} & set(concepts.names(store.ledger(class_id)))


def test_a_second_class_has_the_tags_of_a_paper_that_the_first_has_sat(add):
    second = courses.add_class(add(add(EMPTY, SHEET, "Week 1.csv").ledger, QMATRIX).ledger, "8C")
    theirs = ["Name,Q1,Q2", "Cy Diaz,1,1", "Di Eze,0,0"]
    assert list(add(second, theirs, "8C marks.csv").query(Topic.PAPER).options) == [NEW, "Week 1"]
    for preview in add(second, theirs, "8C marks.csv", paper="Week 1"), add(second, theirs, "8C Week 1.csv"):
        assert tagged(preview.ledger) == {("Week 1", "Q1"): "Adding", ("Week 1", "Q2"): "Halving"}
        assert preview.classes == ("8C",)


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
    store.change(class_id, change_edges, remove=[("Grid moves", "Grid Moves")])
    direct = Classroom.from_files([log], tags, graph)
    for room in direct, direct.with_prerequisites(edge_table(store.ledger(class_id))), store.classroom(class_id):
        assert [name if " " in name else name.lower() for name in room.concepts] == [
            "Grid moves",
            "symmetry",
            "Grid Moves",
        ]
        assert room.tag_concept.tolist() == [0, 2, 1]


def test_the_marble_taxonomy_loads_whole(store, shared):
    files = [shared / "data" / "prerequisites" / "marble" / f"{name}.csv" for name in ("prerequisites", "concepts")]
    class_id = store.create_class("Primary", files)
    ledger = store.ledger(class_id)
    assert (len(edges(ledger)), sum(own.description != "" for own in concepts.listed(ledger))) == (3221, 1590)


def test_a_graphs_preview_lists_the_links_added_removed_and_kept(add):
    first = add(EMPTY, graph("A,B", "B,C", "C,D")).ledger
    assert add(first, graph("A,B", "A,E")).query(Topic.GRAPH).options[True] == "Replace it, which removes 2 links"
    replaced = add(first, graph("A,B", "A,E", ",F"), graph=True)
    assert sorted(map(" ".join, replaced.links.to_numpy())) == ["A B kept", "A E added", "B C removed", "C D removed"]
    assert replaced.new_concepts == ("E", "F")


def test_a_graph_that_reverses_a_link_can_replace_the_old_one_but_not_unasked(add, store, file):
    first = add(EMPTY, graph("A,B", "B,C")).ledger
    assert sorted(edges(add(first, graph("B,A", "B,C"), graph=True).ledger)) == [("B", "A"), ("B", "C")]
    with pytest.raises(DataError, match="can only replace the graph"):
        store.add_files(store.add_course(first), [file(*graph("B,A"))])


def test_a_new_concept_with_a_near_spelling_is_offered_as_the_old_one(add):
    first = add(EMPTY, graph("Place value,Adding fractions", "Circles 1,Area")).ledger
    lines = graph("Adding fraction,Mixed numbers", "Circles 2,Area")
    assert [query.about for query in add(first, lines).queries if query.topic == Topic.CONCEPT] == ["Adding fraction"]
    preview = add(first, lines, concept={"Adding fraction": "Adding fractions"})
    assert sorted(preview.new_concepts) == ["Circles 2", "Mixed numbers"]


def test_a_concept_list_with_blank_cells_erases_no_description(add):
    first = add(EMPTY, ["concept,description,level", "Area,Of flat shapes,1", "Ratio,Shares,2"]).ledger
    preview = add(first, ["concept,description,level", "Area,,", "Ratio,In parts,"])
    assert preview.changes.to_numpy().tolist() == [["Ratio", "Shares (level 2)", "In parts (level 2)"]]
    assert concepts.by_name(preview.ledger)["Area"][2:4] == ("Of flat shapes", 1)


def test_a_quiz_named_after_its_topic_is_no_stand_in_once_it_is_tagged(add):
    ledger = add(add(EMPTY, SHEET, "Adding.csv").ledger, SHEET, "Later.csv", paper=NEW).ledger
    room = classroom(add(ledger, ["quiz,question,concept", "Adding,Q1,Adding"]).ledger)
    assert room.concepts[room.stand_ins].tolist() == ["Later"]
