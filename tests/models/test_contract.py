"""What every registered model promises."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from kt_core import MODELS, Classroom, DataError, create_model, load_model
from kt_core.models import FitError, readout
from kt_core.simulation import Course, simulate

MADE = simulate(
    Course(students=60, questions=36, concepts=6, edges=6, quizzes=3, two_concepts=0.4, absence=0.1), seed=2
)
TRAINING, NEW = MADE.room.of_students(np.arange(40)), MADE.room.of_students(np.arange(40, len(MADE.room.students)))


def make(name, seed=0):
    """The networks train for a fixed time, so that PDKT-C+ has one whatever validation would say."""
    fixed = {"epochs": 25, "patience": None} if hasattr(MODELS[name].settings_type, "epochs") else {}
    return create_model(name, seed=seed, **fixed)


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return make(request.param).fit(TRAINING)


def room_of(responses, qmatrix=MADE.qmatrix):
    return Classroom.from_frames(responses, qmatrix, MADE.prerequisites)


def test_it_predicts_new_students_better_than_chance(model):
    predicted = model.predict(NEW)
    assert predicted.columns.tolist() == ["student", "question", "credit", "p"]
    assert roc_auc_score(predicted.credit, predicted.p) > 0.62


@pytest.mark.parametrize("cut", [0, 5, 20])
def test_no_prediction_sees_its_own_or_a_later_answer(model, cut):
    log = MADE.responses.sort_values("student", kind="stable")
    step = log.groupby("student").cumcount().to_numpy()
    flipped = log.assign(correct=np.where(step < cut, log.correct, 1 - log.correct))
    before, after = (model.predict(room_of(rows)).p.to_numpy() for rows in (log, flipped))
    assert (before == after)[step <= cut].all() and (before != after)[step > cut].any()


def test_a_student_is_judged_by_their_own_answers_alone(model):
    name = NEW.students[3]
    for table in (model.predict, model.mastery):
        together, alone = (
            table(room).set_index("student").loc[name].iloc[:, 1:] for room in (NEW, NEW.of_students([3]))
        )
        np.testing.assert_allclose(together, alone, atol=1e-5)


def test_a_question_with_several_concepts_is_one_answer(model):
    assert len(NEW.tagged[0]) > len(NEW.credit) == len(model.predict(NEW))
    assert model.history(NEW, NEW.students[0]).step.max() == NEW.start[1]


def test_mastery_covers_every_student_and_concept_with_its_evidence(model):
    mastery = model.mastery(MADE.room)
    assert mastery.columns.tolist() == ["student", "concept", "mastery", "low", "high", "answers"]
    assert len(mastery) == len(MADE.room.students) * 6 and mastery.mastery.between(0, 1).all()
    assert mastery.low.isna().all() or mastery.mastery.between(mastery.low, mastery.high).all()
    counts = MADE.responses.merge(MADE.qmatrix).groupby(["student", "concept"]).size()
    assert mastery.answers.tolist() == [
        counts.get(cell, 0) for cell in zip(mastery.student, mastery.concept, strict=True)
    ]


def test_each_step_of_the_history_is_the_mastery_at_that_time(model):
    alone = NEW.of_students([1])
    history = model.history(NEW, alone.students[0])
    for step in (1, 13, len(alone.credit)):
        then = model.mastery(alone.where(np.arange(len(alone.credit)) < step))
        np.testing.assert_allclose(history.mastery[history.step == step], then.mastery, atol=1e-5)


def test_the_explanation_adds_up(model):
    parts = model.explain(NEW, NEW.students[0])
    np.testing.assert_allclose(
        parts.start + parts.own + parts.linked + parts.other, model.mastery(NEW).mastery[:6], atol=1e-5
    )


@pytest.mark.parametrize("days", [None, 30])
@pytest.mark.parametrize(
    ("question", "concepts"),
    [("Exercise 30", None), ("Unseen", ["Concept 2"]), ("Unseen", ["Concept 1", "Concept 5"]), ("Unseen", ["Knots"])],
)
def test_a_forecast_is_what_predict_gives_if_the_question_comes_next(model, question, concepts, days):
    log = MADE.responses.astype({"student": str, "question": str}).query("student < 'Student 05'")
    when = days and log.time.max() + pd.Timedelta(days=days)
    asked = pd.DataFrame({"question": question, "concept": concepts or [None]})
    following = log.groupby("student", as_index=False).time.max().assign(question=question, correct=1.0)
    following = following.assign(time=when or following.time + pd.Timedelta("1us"), quiz="Quiz 3")
    then = model.predict(room_of(pd.concat([log, following]), pd.concat([MADE.qmatrix, asked])))
    forecast = model.forecast(room_of(log), asked, when)
    assert forecast.columns.tolist() == ["student", "question", "p"]
    expected = then.groupby("student").p.last()[forecast.student]
    np.testing.assert_allclose(forecast.p, expected, atol=1e-5)


def test_a_forecast_refuses_what_it_cannot_place(model):
    with pytest.raises(DataError, match="is new, and has no concept"):
        model.forecast(NEW, pd.DataFrame({"question": ["Unseen"], "concept": [None]}))
    with pytest.raises(DataError, match="Give a date"):
        model.forecast(NEW, NEW.qmatrix(), when=3)
    assert model.forecast(NEW, NEW.qmatrix().head(0)).empty


def test_names_are_matched_and_not_their_order(model):
    shuffled = room_of(MADE.responses.sort_values("student", ascending=False, kind="stable"), MADE.qmatrix[::-1])
    first, second = (model.mastery(room).astype({"student": str, "concept": str}) for room in (MADE.room, shuffled))
    both = first.merge(second, on=["student", "concept"])
    np.testing.assert_allclose(both.mastery_x, both.mastery_y, atol=1e-5)


def test_unknown_students_questions_and_concepts_fall_back_on_priors(model):
    log = pd.DataFrame({"student": "new", "question": ["odd", "strange", "odd"], "correct": [1, 0.4, 0]})
    room = Classroom.from_frames(log, pd.DataFrame({"question": ["odd", "strange"], "concept": ["Knots", "Concept 1"]}))
    assert model.predict(room).p.between(0.01, 0.99).all() and model.mastery(room).mastery.between(0.01, 0.99).all()
    with pytest.raises(DataError, match="nobody"):
        model.history(room, "nobody")


def test_working_in_blocks_changes_nothing(model, monkeypatch):
    whole = model.predict(NEW), model.mastery(NEW)
    monkeypatch.setattr(readout, "CELLS_A_BLOCK", 5000)
    for table, in_blocks in zip(whole, (model.predict(NEW), model.mastery(NEW)), strict=True):
        pd.testing.assert_frame_equal(table, in_blocks, atol=1e-5)


def test_the_seed_fixes_the_result_and_the_input_is_unchanged(model):
    before, again = TRAINING.answers().copy(), make(model.name).fit(TRAINING)
    pd.testing.assert_frame_equal(again.mastery(NEW), model.mastery(NEW), check_exact=True)
    pd.testing.assert_frame_equal(TRAINING.answers(), before)


def test_saving_and_loading_round_trip_with_no_pickle_and_no_student(model, tmp_path):
    model.save(path := tmp_path / "model")
    loaded = load_model(path)
    assert (type(loaded), loaded.settings) == (type(model), model.settings)
    pd.testing.assert_frame_equal(loaded.predict(NEW), model.predict(NEW), check_exact=True)
    pd.testing.assert_frame_equal(loaded.mastery(NEW), model.mastery(NEW), check_exact=True)
    assert dict(np.load(path, allow_pickle=False)) and b"Student" not in path.read_bytes()
    with pytest.raises(DataError, match="damaged"):
        load_model(io.BytesIO(path.read_bytes()[:-200]))


def test_progress_only_rises_and_raising_cancels(model):
    steps, fresh = [], make(model.name)
    make(model.name).fit(NEW, lambda step: steps.append(step.fraction))
    assert steps == sorted(steps) and (steps[0], steps[-1]) == (0, 1) and len(steps) > 2
    with pytest.raises(ZeroDivisionError):
        fresh.fit(NEW, lambda step: 1 / (step.fraction == 0))
    with pytest.raises(FitError, match="not fitted"):
        fresh.mastery(NEW)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    "rows", [[("a", "q", 1)], [("a", "q", 0), ("b", "q", 0)], [("a", "q", 0.5), ("a", "r", 1), ("b", "r", 1)]]
)
def test_the_smallest_classes_give_numbers(name, rows):
    room = Classroom.from_frames(pd.DataFrame(rows, columns=["student", "question", "correct"]))
    model = create_model(name, **({"epochs": 5} if hasattr(MODELS[name].settings_type, "epochs") else {})).fit(room)
    assert model.predict(room).p.between(0, 1).all() and model.mastery(room).mastery.between(0, 1).all()
