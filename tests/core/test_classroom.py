import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import Classroom, DataError
from kt_core.classroom import UNTAGGED, limits
from kt_core.classroom.graph import cycle_closed_by
from kt_core.classroom.names import question_number


def log(*rows, extra=()):
    return pd.DataFrame(rows, columns=["student", "question", "correct", *extra])


def tags(*rows, extra=()):
    return pd.DataFrame(rows, columns=["question", "concept", *extra])


def edges(*rows):
    return pd.DataFrame(rows, columns=["prerequisite", "concept"])


ONE = log(("Ann", "sum", 1))


def test_names_and_marks_come_through_as_they_were_given():
    room = Classroom.from_frames(
        log(("007", "a.*", 0.9), ("NA", "(b", 0), ("7", "a.*", 1)), tags(("a.*", "nan"), ("(b", "[c"))
    )
    assert room.students.tolist() == ["007", "NA", "7"]
    assert room.credit.tolist() == [0.9, 0, 1]
    assert room.qmatrix().to_numpy().tolist() == [["a.*", "nan"], ["(b", "[c"]]


def test_a_blank_is_neither_a_concept_nor_an_answer():
    room = Classroom.from_frames(
        log(("Ann", "a", 1), ("Bob", "a", None), (None, None, None)), tags(("a", np.nan), ("a", " "))
    )
    assert (room.students.tolist(), room.concepts.tolist()) == (["Ann"], [UNTAGGED])


def test_ids_that_a_blank_turned_into_floats_still_match():
    room = Classroom.from_frames(log((1.0, 5.0, 1), (np.nan, np.nan, np.nan)), tags((5, "Sums")))
    assert room.answers().iloc[0, :2].tolist() == ["1", "5"] and room.concepts.tolist() == ["Sums"]


def test_the_frames_are_not_changed_and_later_changes_to_them_do_not_reach_the_room():
    frames = log((" Ann", "a", 1.0)).rename(columns=str.upper), tags(("a", "X")), edges(("W", "x"))
    copies = [frame.copy() for frame in frames]
    room = Classroom.from_frames(*frames)
    for frame, copy in zip(frames, copies, strict=True):
        pd.testing.assert_frame_equal(frame, copy)
        assert not frame.attrs
    frames[0].loc[0, "CORRECT"] = 0
    assert room.credit.tolist() == [1]
    with pytest.raises(ValueError, match="read-only"):
        room.credit[0] = 0
    with pytest.raises(nx.NetworkXError):
        room.graph.add_edge("X", "W")


def test_one_error_lists_every_problem_with_its_place_and_remedy():
    answers = log(("Ann", "a", 3, "soon"), (None, "b", 1, None), ("Cy", "c", "x", "2026-01-01"), extra=["time"])
    answers.attrs["source"] = "marks.csv"
    with pytest.raises(DataError) as error:
        Classroom.from_frames(answers.set_axis([2, 3, 4]), pd.DataFrame({"question": ["a"]}), edges(("A", "A")))
    for part in (
        'marks.csv, rows 2 and 4, column "correct": "3" is not a credit from 0 to 1. Divide',
        'marks.csv, row 3, column "student": the student is blank',
        'marks.csv, row 2, column "time": "soon" is not a date',
        'qmatrix: there is no "concept" column',
        "cycle: A > A",
    ):
        assert part in str(error.value)


def test_a_cycle_is_spelt_out_whatever_the_case_of_its_names():
    with pytest.raises(DataError, match=r"rows 1, 2 and 3: .* cycle: B > C > D > B"):
        Classroom.from_frames(ONE, None, edges(("A", "B"), ("B", "C"), ("C", "D"), ("D", "b ")))


def test_an_edge_that_would_close_a_cycle_is_found_beforehand():
    graph = nx.DiGraph([("A", "B"), ("B", "C")])
    assert cycle_closed_by(graph, "C", "A") == ["A", "B", "C"]
    assert cycle_closed_by(graph, "A", "C") == cycle_closed_by(graph, "C", "new") == []


def test_concepts_lie_in_prerequisite_order_and_spellings_merge():
    room = Classroom.from_frames(
        ONE, tags(("Sum", "Top"), ("SUM", "top"), ("other", "Top")), edges(("Mid", "TOP"), ("Low", "Mid"))
    )
    assert room.concepts.tolist() == ["Low", "Mid", "Top"]
    assert room.questions.tolist() == ["sum", "other"]


def test_an_untagged_question_counts_towards_its_quiz_and_the_user_is_told():
    room = Classroom.from_frames(
        log(("Ann", "a", 1, "Angles"), ("Ann", "b", 1, "Angles"), extra=["quiz"]), tags(("a", "X"))
    )
    assert room.qmatrix().concept.tolist() == ["X", "Angles"]
    assert '1 question has no concept ("b")' in room.notes[0]


def test_a_numbered_question_belongs_to_its_quiz_and_a_worded_one_does_not():
    answers = log(*[("Ann", question, 1, quiz) for quiz in "AB" for question in ("Q. 1", "Half of 8?")], extra=["quiz"])
    room = Classroom.from_frames(answers, tags(("1", "X", "a"), ("Q1", "Y", "B"), extra=["quiz"]))
    assert room.qmatrix().to_numpy().tolist() == [["A: Q. 1", "X"], ["Half of 8?", "A"], ["B: Q. 1", "Y"]]
    with pytest.raises(DataError, match=r'fits a question in "A" and "B"[.] Add a "quiz" column'):
        Classroom.from_frames(answers, tags(("Q. 1", "X")))


@pytest.mark.parametrize(
    ("label", "number"),
    [("Q. 1", "1"), ("item07", "7"), ("5 (a)", "5a"), ("1(b)(ii)", "1bii"), ("B2", "b2"), ("Frage 3", "3"),
     ("88202", None), ("3 x 4", None), ("12 cm", None), ("What is 2?", None)],
)  # fmt: skip
def test_a_label_is_a_number_only_if_it_says_nothing_else(label, number):
    assert question_number(label) == number


@given(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from("AB"), st.integers(1, 4)), min_size=1, max_size=25))
def test_answers_are_in_time_order_and_a_sitting_is_one_quiz_and_time(rows):
    frame = log(
        *[(who, f"ask {i}", 1, quiz, f"2026-10-0{day}") for i, (who, quiz, day) in enumerate(rows)],
        extra=["quiz", "time"],
    )
    room = Classroom.from_frames(frame)
    answers = room.answers().assign(sitting=room.opens_sitting.cumsum())
    assert sorted(answers.question) == sorted(frame.question)
    assert all(own.time.is_monotonic_increasing for _, own in answers.groupby("student"))
    assert answers.sitting.max() == len(set(rows))
    for _, sitting in answers.groupby("sitting"):
        numbers = [int(name.split()[1]) for name in sitting.question]
        assert numbers == sorted(numbers) and len({rows[number] for number in numbers}) == 1


def test_without_times_row_order_is_the_order_and_zones_are_honoured_with_them():
    rows = [("Ann", "b", 1, "2026-10-01T09:00-05:00"), ("Ann", "a", 0, "2026-10-01T12:00+00:00")]
    assert Classroom.from_frames(log(*rows, extra=["time"])).credit.tolist() == [0, 1]
    assert Classroom.from_frames(log(*rows, extra=["other"])).credit.tolist() == [1, 0]


def test_tallies_and_subsets_agree_with_pandas():
    from tests.one_class import one_class

    sample = one_class()
    room = sample.room.where(sample.room.quiz != 2).of_students([7, 3])
    rows = sample.responses[sample.responses.quiz != sample.room.quizzes[2]].merge(sample.qmatrix)
    expected = rows.pivot_table("correct", "student", "concept", "sum", fill_value=0)
    assert (room.tally(room.credit) == expected.reindex(room.students, columns=room.concepts, fill_value=0)).all(
        axis=None
    )


def test_the_fingerprint_changes_with_a_mark_a_tag_or_an_edge_and_not_otherwise():
    inputs = [
        (ONE,),
        (log(("Ann", "sum", 0)),),
        (ONE, tags(("sum", "X"))),
        (ONE, tags(("sum", "X")), edges(("W", "X"))),
    ]
    assert len({Classroom.from_frames(*frames).fingerprint for frames in inputs * 2}) == len(inputs)


def test_input_past_a_limit_is_refused():
    with pytest.raises(DataError, match="longer than 200 characters"):
        Classroom.from_frames(log(("A" * 201, "a", 1)))
    with pytest.raises(DataError, match="concepts is over the limit"):
        Classroom.from_frames(ONE, tags(*[("sum", f"c{i}") for i in range(limits.CONCEPTS + 1)]))


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, kt_core; list(kt_core.MODELS); print({'torch', 'streamlit', 'numba'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
