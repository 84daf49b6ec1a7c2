from functools import partial

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st

from benchmarks.advice import planted_class, root_gap_rates
from kt_core import Classroom, DataError
from kt_core.teaching import Standing, answers_on, practice, profile, ready_to_learn, root_gaps, to_check

KNOWS, LACKS = "1111", "0000"


def test_the_root_gap_is_the_earliest_weak_prerequisite_even_if_it_is_not_the_weakest(given):
    standing = given({"Ann": {"A": KNOWS, "B": "00100", "C": LACKS, "D": LACKS, "E": KNOWS}}, "A>B>C>D", "B>E")
    (gap,) = root_gaps(standing, "Ann").itertuples()
    assert (gap.concept, gap.path, gap.blocks, gap.firm) == ("B", ("B", "C", "D"), ("C", "D"), True)
    assert gap.reason == "1 of 5 marks. It is holding back C and D."


def test_a_secure_concept_ends_the_chain_and_an_unassessed_one_does_not(given):
    marks = {"Ann": {"A": LACKS, "B": KNOWS, "C": LACKS}}
    assert set(root_gaps(given(marks, "A>B>C"), "Ann").path) == {("A",), ("C",)}
    assert root_gaps(given(marks, "A>X>C"), "Ann").path.tolist() == [("A", "X", "C")]


def test_the_gap_that_holds_back_most_comes_first(given):
    standing = given({"Ann": {"Alone": "000000", "B": "0010", "C": LACKS, "D": LACKS}}, "B>C", "B>D")
    assert root_gaps(standing, "Ann").concept.tolist() == ["B", "Alone"]


def test_a_gap_gets_no_credit_for_trouble_beyond_a_secure_concept(given):
    standing = given({"Ann": {"A": LACKS, "B": KNOWS, "C": "0100", "D": LACKS}}, "A>B>C>D")
    assert root_gaps(standing, "Ann").concept.tolist() == ["C", "A"]


def test_one_slip_on_a_foundation_does_not_outrank_a_clear_gap(given):
    standing = given({"Ann": {"A": "0", "B": LACKS, "C": KNOWS, "D": KNOWS}}, "A>B", "A>C", "A>D")
    assert root_gaps(standing, "Ann").concept[0] == "B"
    assert "A" in to_check(standing, "Ann").concept.tolist()


@pytest.mark.parametrize(("answers", "ask"), [("0", 2), ("00", 1)])
def test_thin_evidence_is_a_thing_to_check_and_never_a_verdict(given, answers, ask):
    standing = given({"Ann": {"A": answers, "B": KNOWS}})
    assert root_gaps(standing, "Ann").firm.tolist() == [False]
    assert to_check(standing, "Ann")[["concept", "ask"]].to_numpy().tolist() == [["A", ask]]
    assert profile(standing, "Ann").thin.tolist() == [True, False]


def test_a_wide_interval_or_good_marks_withhold_the_verdict(given):
    def firm(marks, low, high):
        frame = pd.DataFrame({"student": ["Ann"], "concept": "A", "mastery": 0.4, "low": low, "high": high})
        return root_gaps(Standing(given({"Ann": {"A": marks}}).room, frame), "Ann").firm.tolist()

    assert (firm("0001", 0.3, 0.5), firm("0001", 0.1, 0.8), firm("1111", 0.3, 0.5)) == ([True], [False], [])


def test_ready_to_learn_needs_every_prerequisite_secure(given):
    marks = {"Ann": {"A": KNOWS, "B": LACKS, "Thin": "1", "Done": KNOWS}}
    ready = ready_to_learn(given(marks, "A>Next", "A>Blocked", "B>Blocked", "Thin>Maybe", "A>Done", "Next>Far"), "Ann")
    assert dict(zip(ready.concept, ready.firm, strict=True)) == {"Next": True, "Maybe": False}


def test_practice_is_easier_for_a_weaker_student_and_skips_what_they_got_right(stand):
    rows = [
        (f"s{n}", name, n < right) for name, right in (("easy", 9), ("middling", 6), ("hard", 2)) for n in range(10)
    ]
    rows += [("weak", "probe", False), ("strong", "probe", True)]
    log = pd.DataFrame(rows, columns=["student", "question", "correct"])
    tags = pd.DataFrame({"question": ["easy", "middling", "hard", "probe", "unused"], "concept": "A"})
    standing = stand(Classroom.from_frames(log, tags))
    weak, strong = (practice(standing, name, "A", top=9).set_index("question") for name in ("weak", "strong"))
    assert (weak.index[0], strong.index[0]) == ("easy", "hard")
    assert weak.tried["probe"] and "probe" not in strong.index and "unused" in strong.index


def test_the_answers_behind_a_concept_are_the_students_own(given):
    standing = given({"Ann": {"A": "01", "B": "1", "C": "0"}, "Bo": {"A": "10"}})
    table = answers_on(standing, "Ann", ["B", "A"])
    assert list(zip(table.concept, table.marks, strict=True)) == [("B", 1), ("A", 0), ("A", 1)]


def test_an_unknown_name_gets_a_message(sample):
    with pytest.raises(DataError, match="Nobody"):
        root_gaps(sample, "Nobody")
    with pytest.raises(DataError, match="Nothing"):
        practice(sample, sample.room.students[0], "Nothing")


@for_any(
    marks=st.dictionaries(st.sampled_from("ABCDEF"), st.text("01", min_size=1, max_size=5), min_size=1),
    edges=st.sets(st.sampled_from([f"{a}>{b}" for a in "ABCDEFG" for b in "ABCDEFG" if a < b]), max_size=9),
)
def test_every_weak_concept_leads_back_to_a_root_gap_that_has_answers(given, marks, edges):
    standing = given({"Ann": marks}, *sorted(edges))
    gaps, own = root_gaps(standing, "Ann"), profile(standing, "Ann").set_index("concept")
    weak = set(own.index[own.level == "Needs help"])
    assert weak <= set(gaps.concept).union(*gaps.blocks) and weak <= set(marks)
    for gap in gaps.itertuples():
        assert "0" in marks[gap.concept] and (len(marks[gap.concept]) >= 3 or not gap.firm)
        assert nx.is_path(standing.room.graph, gap.path) and set(gap.blocks) <= weak
        assert not gap.firm or not set(gap.blocks) & set(gaps.concept)


def test_planted_gaps_are_found_more_often_than_by_the_lowest_percent_correct():
    rates = root_gap_rates(
        {n: partial(planted_class, questions=n, effect="blocks") for n in (2, 4, 8)}, range(2000, 2002)
    )
    assert (rates["first suggested gap"] > rates["lowest percent correct"]).all()
