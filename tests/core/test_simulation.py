import numpy as np
import pytest

from kt_core.paths import ASSETS
from kt_core.sample.term import sample_files
from kt_core.simulation import ASSIST_SHAPE, Course, simulate


@pytest.mark.parametrize("learner", ["on-off", "curves"])
def test_the_truth_is_what_the_last_quiz_measures(learner):
    made = simulate(Course(students=40, concepts=3, edges=2, questions=900, quizzes=1, learner=learner, two_concepts=0))
    marks = made.responses.merge(made.qmatrix).pivot_table("correct", "student", "concept")
    assert np.abs(marks - made.truth).mean(axis=None) < 0.03
    assert made.truth.std().min() > 0.1


def test_the_assist_shape_is_the_papers():
    room = simulate(ASSIST_SHAPE).room
    assert (len(room.students), len(room.questions), len(room.concepts), len(room.graph.edges)) == (1610, 683, 45, 50)
    assert len(room.credit) == pytest.approx(88_123, rel=0.02)


def test_the_shipped_sample_is_what_the_generator_makes():
    for name, table in sample_files().items():
        assert (ASSETS / "sample" / name).read_text("utf-8") == table.to_csv(index=False, lineterminator="\n")


@pytest.mark.parametrize("learner", ["on-off", "curves"])
def test_classes_sit_the_same_papers_for_marks_that_follow_the_true_chances(learner):
    shape = {"students": 600, "classes": 3, "questions": 24, "quizzes": 1, "maxima": (1, 4), "learner": learner}
    made = simulate(Course(**shape, paper_spread=1.0))
    log = made.responses
    assert log.groupby("class").student.nunique().tolist() == [200] * 3
    assert sorted(log.maximum.unique()) == [1, 4] and (log.points == log.correct * log.maximum).all()
    assert (log.groupby("question").correct.mean() - made.chances.mean()).abs().max() < 0.06
