"""Tags, the starter course and "not yet taught", on a ledger."""

from pathlib import Path

import pandas as pd
import pytest

from kt_core import Classroom
from kt_core.cli import main
from kt_core.importing import Upload
from kt_core.records import concepts, coverage, graph, intake, joining, papers, questions, room, settings, tags
from kt_core.records.coverage import Taught
from kt_core.records.ledger import Ledger
from kt_core.records.undo import undo
from kt_core.store import course_file
from kt_core.suggesting import course, starter
from kt_core.suggesting.fitting import fitted

TERM = Path(__file__).parents[1] / "term"
TRUTH = pd.read_csv(TERM / "tags.csv")
UNTAUGHT = {"Trigonometry", "Vectors", "Simultaneous equations", "Circle theorems"}
EMPTY = Ledger.for_class("8B")
STARTER = course_file.read(starter.FILE)


def added(ledger, *files):
    return intake.add_all(ledger, intake.read_all(ledger, files), split=None)


def quiz(labels, name="Quiz", marks=None, **columns):
    """`marks` has a row a student."""
    rows = [
        (f"s{n}", *pair) for n, own in enumerate(marks or [[1] * len(labels)]) for pair in zip(labels, own, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["student", "question", "points"]).assign(quiz=name, **columns)
    return Upload(f"{name}.csv", table.to_csv(index=False).encode())


def ids(ledger):
    return {asked.label: asked.id for asked in ledger.questions}


def firsts(ledger):
    found = course.suggestions(ledger, [asked.id for asked in ledger.questions])
    return {ledger.questions[own].label: suggestion.concepts[0] for own, suggestion in found.items()}


@pytest.fixture(scope="module")
def term():
    on_paper = TRUTH[TRUTH.quiz.str.startswith("Test")].to_csv(index=False).encode()
    files = [*sorted(TERM.glob("*.xlsx")), *sorted(TERM.glob("Exit*")), Upload("tags.csv", on_paper)]
    return added(Ledger.for_class(""), *files)


def test_every_exit_ticket_of_the_term_is_suggested_its_true_concept(term):
    tickets = TRUTH[TRUTH.quiz.str.startswith("Exit")]
    assert firsts(term) == dict(zip(tickets.question, tickets.concept, strict=True))


def test_the_command_prints_a_qmatrix_that_can_be_read_back(tmp_path):
    ticket = TERM / "Exit ticket 3 brackets.csv"
    (listed := tmp_path / "concepts.csv").write_text("concept\nMultiplying out\nKings and queens\nRivers\n")
    assert main(["tag", str(ticket), str(listed), "--out", str(out := tmp_path / "tags.csv")]) == 0
    assert pd.read_csv(out).suggested.isin(["likely", "unsure"]).all()
    assert list(Classroom.from_files(ticket, out).concepts) == ["Multiplying out"]


def test_exactly_the_terms_untaught_concepts_are_offered_to_both_classes_and_only_once(term):
    offered = coverage.offers(term)
    assert set(offered) == {(own.id, name) for own in term.classes for name in UNTAUGHT} and len(offered) == 8
    decided = coverage.set_taught(term, offered[:1], offered[1:])
    assert coverage.offers(decided) == [] and coverage.taught_since(decided) == []
    assert len(room.classroom(decided).background.untaught) == 7
    assert coverage.offers(undo(decided, list(decided.history)[-1].step)) == offered


def mock(ledger, name, last, length=8, others=3, students=10):
    """A paper with a question out of 4 on each of `length` concepts. `last` gives the marks on the last one."""
    labels = [f"{name} item {number}" for number in range(length)]
    marks = [[others] * (length - 1) + [last[student % len(last)]] for student in range(students)]
    ledger = added(ledger, quiz(labels, name, marks, maximum=4))
    return tags.set_tags(ledger, {ids(ledger)[label]: [f"C{place}"] for place, label in enumerate(labels[::-1])})


@pytest.mark.parametrize(
    ("paper", "offered"),
    [
        ({"last": [0, 1, 0, 0, 0, 0, 0, 0, 0, 4]}, True),
        ({"last": [0, 0, 4]}, False),  # a third of the class can do it
        ({"last": [2]}, False),
        ({"last": [0], "length": 3}, False),  # a short quiz is on what has been taught
        ({"last": [1], "others": 1}, False),  # the whole paper was too hard
        ({"last": [0], "students": 3}, False),
    ],
)
def test_a_concept_is_offered_only_if_nearly_everyone_fails_it_in_a_long_paper(paper, offered):
    assert coverage.offers(mock(EMPTY, "Mock", **paper)) == [(1, "C0")] * offered


def test_a_concept_that_had_its_own_quiz_is_weak_and_not_untaught():
    assert coverage.offers(mock(mock(EMPTY, "Check", [0], length=1), "Mock", [0])) == []


def test_only_a_later_quiz_asks_to_bring_a_concept_back():
    aside = [Taught(1, "C0")]
    ledger = coverage.set_taught(mock(EMPTY, "Pretest", [0], length=1), not_yet=aside)
    assert coverage.taught_since(mock(ledger, "Mock", [0])) == []
    later = mock(ledger, "Check", [3], length=1)
    assert coverage.taught_since(later) == aside
    assert coverage.untaught(coverage.set_taught(later, aside)) == set()


def test_a_merged_concept_can_be_marked_as_taught():
    ledger = coverage.set_taught(mock(EMPTY, "Mock", [0]), not_yet=[Taught(1, "C0")])
    merged = concepts.rename(ledger, ["C0"], "C1")
    assert coverage.untaught(merged) == {(1, "C1")}
    assert not room.classroom(coverage.set_taught(merged, [Taught(1, "C1")])).untaught.any()


def test_a_first_maths_quiz_is_offered_the_starters_concepts_and_a_history_quiz_is_not():
    maths = ["Share 40 sweets in the ratio 3 : 5", "Find the mean of 3, 8 and 10"]
    assert list(firsts(added(EMPTY, quiz(maths))).values()) == ["Sharing in a ratio", "Averages and range"]
    science = ["What is the function of the mitochondria?", "Name two products of photosynthesis"]
    assert firsts(added(EMPTY, quiz(science))) == {}
    history = added(EMPTY, quiz(["In which year was the Battle of Hastings?", "Name two of Henry VIII's wives"]))
    assert firsts(history) == {}
    assert list(firsts(concepts.add(history, ["Medieval battles", "Henry VIII"])).values()) == [
        "Medieval battles",
        "Henry VIII",
    ]


def test_a_bare_number_follows_its_other_parts_or_a_title_that_names_one_concept():
    ledger = concepts.add(added(EMPTY, quiz(["Q1a", "Q1b", "Q2"])), ["Negative numbers", "Ratio"])
    assert firsts(ledger) == {}
    ledger = tags.set_tags(ledger, {ids(ledger)["Q1a"]: ["Ratio"]})
    assert firsts(ledger) == {"Q1b": "Ratio"}
    ledger = papers.rename(ledger, next(iter(ledger.papers)).id, "Negative numbers check")
    assert firsts(ledger) == {"Q1b": "Ratio", "Q2": "Negative numbers"}


def test_a_vague_question_is_read_with_its_choices():
    ledger = added(EMPTY, quiz(["Which is correct?"], choice="The chance of heads is one half"))
    assert firsts(concepts.add(ledger, ["Angles", "Probability", "Volume"])) == {"Which is correct?": "Probability"}


def test_typed_tags_part_at_semicolons_and_a_slip_leaves_no_concept_behind():
    ledger = concepts.add(added(EMPTY, quiz(["Q1", "Q2"])), ["Listed", "Mean; median"])
    first, second = (asked.id for asked in questions.on_paper(ledger, next(iter(ledger.papers)).id))
    slipped = tags.type_tags(ledger, {first: "mean; median;Ratoi; ", second: "Listed"})
    assert tags.by_question(slipped) == {first: ["Mean; median", "Ratoi"], second: ["Listed"]}
    corrected = tags.type_tags(slipped, {first: "Ratio", second: ""})
    assert concepts.names(corrected) == ["Listed", "Mean; median", "Ratio"]
    assert tags.by_question(undo(corrected, list(corrected.history)[-1].step)) == tags.by_question(slipped)


def test_the_starter_is_an_ordinary_course_file_that_says_who_wrote_it():
    begun = joining.adopt(EMPTY, STARTER)
    assert concepts.names(begun) == starter.concepts().concept.tolist()
    assert set(graph.edges(begun)) == set(starter.graph().edges)
    assert "model-written, and no teacher has reviewed it" in settings.get(begun, course_file.ABOUT)


@pytest.mark.parametrize("whole", [False, True])
def test_matched_concepts_keep_their_names_and_take_the_starters_links(whole):
    match = {
        "Cancelling": "Equivalent fractions",
        "Equal fractions": "Equivalent fractions",
        "Sharing by a fraction": "Dividing fractions",
    }
    own = concepts.describe(EMPTY, pd.DataFrame({"concept": [*match, "Mine"], "description": "My words"}))
    after = joining.adopt(own, fitted(STARTER, match, whole), ())
    row = concepts.by_name(after)["Cancelling"]
    assert (row.unit, row.description) == ("Fractions", "My words")
    assert len(concepts.names(after)) == 4 + whole * (len(STARTER.concepts) - 2)
    leads_to = "Multiplying fractions" if whole else "Sharing by a fraction"
    assert {("Cancelling", leads_to), ("Equal fractions", leads_to)} <= set(graph.edges(after))
    assert whole or len(graph.edges(after)) == 2
