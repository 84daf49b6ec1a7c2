"""Each baseline against an independent statement of its method."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from kt_core import Classroom, create_model
from kt_core.models.baselines import bkt, pmf
from kt_core.simulation import Course, simulate

MADE = simulate(Course(students=20, questions=18, concepts=3, edges=2, quizzes=3, two_concepts=0.4))


def one_concept(right):
    student, question = np.indices(right.shape).reshape(2, -1)
    return Classroom.from_frames(
        pd.DataFrame({"student": student, "question": question, "correct": right.ravel() * 1.0})
    )


def test_bkt_expects_what_a_sum_over_every_hidden_path_does():
    known, learn, guess, slip = chances = 0.3, 0.2, 0.25, 0.1
    marks, expected, total = np.array([0, 1, 0, 1, 1]), np.zeros((2, 4)), 0
    for path in map(np.array, itertools.product((0, 1), repeat=5)):
        moves = np.array([[1 - learn, learn], [0, 1]])[path[:-1], path[1:]]
        weight = (
            (known if path[0] else 1 - known)
            * moves.prod()
            * np.array([[1 - guess, guess], [slip, 1 - slip]])[path, marks].prod()
        )
        happened = path[0], (np.diff(path) == 1).sum(), (1 - path) @ marks, path @ (1 - marks)
        expected += weight * np.array([happened, [1, (1 - path[:-1]).sum(), (1 - path).sum(), path.sum()]])
        total += weight
    counts = np.empty((1, 2, 4))
    bkt._Chains(one_concept(marks[None])).run(np.array([chances]), np.array([True]), counts)
    np.testing.assert_allclose(counts[0], expected / total)


def test_bkt_recovers_the_chances_that_made_its_data():
    rng = np.random.default_rng(0)
    known = np.maximum.accumulate(rng.random((3000, 12)) < np.r_[0.3, np.full(11, 0.15)], axis=1)
    model = create_model("bkt").fit(one_concept(rng.random(known.shape) < np.where(known, 0.92, 0.2)))
    assert model.state["chances"][0] == pytest.approx([0.3, 0.15, 0.2, 0.08], abs=0.02)


def test_bkt_never_falls_on_a_right_answer_even_where_the_data_run_backwards():
    room = one_concept(np.tile([1, 1, 1, 0, 0, 0, 0, 1], (30, 1)))
    model = create_model("bkt").fit(room)
    assert model.state["chances"][0, 2:].max() < 0.5
    assert (np.diff(model.history(room, "0").mastery)[room.right[:8]] >= 0).all()


def test_pmf_folds_a_student_in_by_ridge_regression_on_their_earlier_answers():
    model, alone = create_model("pmf").fit(MADE.room), MADE.room.of_students([0])
    vectors, means = np.split(model.state["questions"][alone.question], [4], axis=1)
    for t, p in enumerate(model.predict(alone).p):
        seen, residual = vectors[:t], alone.credit[:t] - means[:t, 0]
        student = np.linalg.solve(seen.T @ seen + pmf.NOISE * np.eye(4), seen.T @ residual)
        assert p == pytest.approx(np.clip(means[t, 0] + vectors[t] @ student, 0.01, 0.99))


def test_logistic_equals_scikit_learn_on_features_counted_one_answer_at_a_time():
    room, rows = MADE.room, []
    concepts = MADE.qmatrix.groupby("question").concept.agg(list)
    for _, answers in room.answers().groupby("student"):
        past = []
        for question, credit in zip(answers.question, answers.credit, strict=True):
            row = {
                question: 1,
                "all right": np.log1p(sum(y for _, y in past)),
                "all wrong": np.log1p(sum(1 - y for _, y in past)),
            }
            for concept in concepts[question]:
                marks = np.array([y for asked, y in past if concept in concepts[asked]])
                for name, value in (
                    ("is", 1),
                    ("right", np.log1p(marks.sum())),
                    ("wrong", np.log1p((1 - marks).sum())),
                ):
                    row |= {f"{concept} {name}": value, name: row.get(name, 0) + value}
            rows.append(row)
            past.append((question, credit))
    design = pd.DataFrame(rows).fillna(0)
    expected = (
        LogisticRegression(fit_intercept=False, tol=1e-8, max_iter=1000).fit(design, room.credit).predict_proba(design)
    )
    np.testing.assert_allclose(create_model("logistic").fit(room).predict(room).p, expected[:, 1], atol=0.005)
