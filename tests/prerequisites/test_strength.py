import pandas as pd
import pytest

from kt_core import Classroom
from kt_core.prerequisites import edge_strength
from kt_core.prerequisites.strength import AGREE, CONTRADICT, MIXED, TOO_FEW
from kt_core.simulation import Course, simulate


def strength(both=0, only_first=0, only_second=0, neither=0):
    marks = [(1, 1)] * both + [(1, 0)] * only_first + [(0, 1)] * only_second + [(0.5, 0)] * neither + [(None, 1)] * 3
    log = pd.DataFrame(marks, columns=["a", "b"]).reset_index(names="student")
    room = Classroom.from_frames(
        log.melt("student", var_name="question", value_name="correct"),
        pd.DataFrame({"question": ["a", "b"], "concept": ["A", "B"]}),
        pd.DataFrame({"prerequisite": ["A"], "concept": ["B"]}),
    )
    return edge_strength(room).iloc[0]


def test_support_and_confidence_count_only_students_who_answered_on_both():
    edge = strength(both=9, only_first=6, only_second=1, neither=4)
    assert (edge.students, edge.support, edge.confidence, edge.exceptions) == (20, 0.45, 0.9, 1)


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ({"both": 12, "only_first": 10, "only_second": 1}, AGREE),
        ({"both": 8, "only_first": 1, "only_second": 14}, CONTRADICT),
        ({"both": 6, "only_first": 2, "only_second": 4}, MIXED),
        ({"both": 3, "only_first": 12, "only_second": 9}, MIXED),
        ({"only_second": 4, "neither": 20}, TOO_FEW),
        ({}, TOO_FEW),
    ],
)
def test_the_verdict_needs_more_than_noise(counts, verdict):
    assert strength(**counts).verdict == verdict


def test_true_edges_are_seldom_flagged_and_earn_more_than_reversed_ones():
    made = simulate(Course(students=200, concepts=24, edges=30, questions=192), seed=0)
    turned = made.prerequisites.set_axis(["concept", "prerequisite"], axis=1)
    true, false = edge_strength(made.room), edge_strength(made.room.with_prerequisites(turned))
    assert (true.verdict == CONTRADICT).mean() <= 0.1 < 0.3 <= (false.verdict == CONTRADICT).mean()
    assert true.earned.mean() == pytest.approx(1, abs=0.01)
    assert true.earned.corr(true.confidence) > 0.95


def test_a_class_with_no_edges_gets_an_empty_table():
    assert edge_strength(simulate(Course(edges=0)).room).empty
