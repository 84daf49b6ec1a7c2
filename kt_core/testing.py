"""The tests that every model must pass, for pytest.

To run them on a model of your own, register it, and give a subclass of `ModelContract` its `name`.
"""

import io
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pytest

from kt_core.classroom import Classroom
from kt_core.errors import DataError
from kt_core.evaluation.metrics import auc
from kt_core.models import FitError, Model, Progress, create_model, load_model, readout
from kt_core.simulation import Course, simulate

_CONCEPTS = 6
_MADE = simulate(
    Course(students=60, questions=36, concepts=_CONCEPTS, edges=6, quizzes=3, two_concepts=0.4, absence=0.1), seed=2
)
_TRAINING = _MADE.room.of_students(np.arange(40))
_NEW = _MADE.room.of_students(np.arange(40, len(_MADE.room.students)))
_CLOSE = 1e-5  # single precision is enough for a model


def _room(responses: pd.DataFrame, qmatrix: pd.DataFrame = _MADE.qmatrix) -> Classroom:
    return Classroom.from_frames(responses, qmatrix, _MADE.prerequisites)


class ModelContract:
    """Set `name` to that of a registered model, and `settings` to any that make it quick to fit."""

    name: ClassVar[str]
    settings: ClassVar[dict[str, Any]] = {}

    @classmethod
    def unfitted(cls) -> Model[Any]:
        return create_model(cls.name, **cls.settings)

    @classmethod
    @cache
    def fitted(cls) -> Model[Any]:
        return cls.unfitted().fit(_TRAINING)

    @pytest.fixture
    def model(self) -> Model[Any]:
        return self.fitted()

    def test_it_predicts_new_students_better_than_chance(self, model: Model[Any]) -> None:
        predicted = model.predict(_NEW)
        assert predicted.columns.tolist() == ["student", "question", "credit", "p"]
        assert auc(_NEW.right, predicted.p.to_numpy()) > 0.62

    @pytest.mark.parametrize("cut", [0, 5, 20])
    def test_no_prediction_sees_its_own_or_a_later_answer(self, model: Model[Any], cut: int) -> None:
        log = _MADE.responses.sort_values("student", kind="stable")
        step = log.groupby("student").cumcount().to_numpy()
        flipped = log.assign(correct=np.where(step < cut, log.correct, 1 - log.correct))
        same = model.predict(_room(log)).p == model.predict(_room(flipped)).p
        assert same[step <= cut].all()
        assert not same[step > cut].all()

    def test_a_student_is_judged_by_their_own_answers_alone(self, model: Model[Any]) -> None:
        name = _NEW.students[3]
        for table in (model.predict, model.mastery):
            together = table(_NEW).set_index("student").loc[name]
            alone = table(_NEW.of_students([3])).set_index("student").loc[name]
            np.testing.assert_allclose(together.iloc[:, 1:], alone.iloc[:, 1:], atol=_CLOSE)

    def test_a_question_with_several_concepts_is_one_answer(self, model: Model[Any]) -> None:
        assert len(_NEW.tagged[0]) > len(_NEW.credit) == len(model.predict(_NEW))
        assert model.history(_NEW, _NEW.students[0]).step.max() == _NEW.start[1]

    def test_mastery_covers_every_student_and_concept_with_its_evidence(self, model: Model[Any]) -> None:
        mastery = model.mastery(_MADE.room)
        assert mastery.columns.tolist() == ["student", "concept", "mastery", "low", "high", "answers"]
        assert len(mastery) == len(_MADE.room.students) * _CONCEPTS
        assert mastery.mastery.between(0, 1).all()
        assert mastery.low.isna().all() or mastery.mastery.between(mastery.low, mastery.high).all()
        counts = _MADE.responses.merge(_MADE.qmatrix).groupby(["student", "concept"]).size()
        cells = zip(mastery.student, mastery.concept, strict=True)
        assert mastery.answers.tolist() == [counts.get(cell, 0) for cell in cells]

    def test_each_step_of_the_history_is_the_mastery_at_that_time(self, model: Model[Any]) -> None:
        alone = _NEW.of_students([1])
        history = model.history(_NEW, alone.students[0])
        for step in (1, 13, len(alone.credit)):
            then = model.mastery(alone.where(np.arange(len(alone.credit)) < step))
            np.testing.assert_allclose(history.mastery[history.step == step], then.mastery, atol=_CLOSE)

    def test_the_explanation_adds_up(self, model: Model[Any]) -> None:
        parts = model.explain(_NEW, _NEW.students[0])
        total = parts.start + parts.own + parts.linked + parts.other
        np.testing.assert_allclose(total, model.mastery(_NEW).mastery[:_CONCEPTS], atol=_CLOSE)

    @pytest.mark.parametrize("days", [None, 30])
    @pytest.mark.parametrize(
        ("question", "concepts"),
        [("Exercise 30", [None]), ("Unseen", ["Concept 1", "Concept 5"]), ("Unseen", ["Knots"])],
    )
    def test_a_forecast_is_what_predict_gives_if_the_question_comes_next(
        self, model: Model[Any], question: str, concepts: list[str | None], days: int | None
    ) -> None:
        log = _MADE.responses.astype({"student": str, "question": str})
        log = log[(log.student < "Student 05") & (log.student.isin(log.student[log.quiz == "Quiz 3"]))]
        when = None if days is None else log.time.max() + pd.Timedelta(days=days)
        asked = pd.DataFrame({"question": question, "concept": concepts})
        following = log.drop_duplicates("student").assign(
            question=question, time=when or log.time.max() + pd.Timedelta("1us"), quiz="Quiz 3"
        )
        then = model.predict(_room(pd.concat([log, following]), pd.concat([_MADE.qmatrix, asked])))
        forecast = model.forecast(_room(log), asked, when)
        assert forecast.columns.tolist() == ["student", "question", "p"]
        np.testing.assert_allclose(forecast.p, then.groupby("student").p.last()[forecast.student], atol=_CLOSE)

    def test_a_forecast_refuses_what_it_cannot_place(self, model: Model[Any]) -> None:
        with pytest.raises(DataError, match="is new, and has no concept"):
            model.forecast(_NEW, pd.DataFrame({"question": ["Unseen"], "concept": [None]}))
        with pytest.raises(DataError, match="Give a date"):
            model.forecast(_NEW, _NEW.qmatrix(), when=3)
        assert model.forecast(_NEW, _NEW.qmatrix().head(0)).empty

    def test_a_live_learner_agrees_with_the_other_calls_across_a_save(self, model: Model[Any]) -> None:
        alone = _NEW.of_students([2])
        learner = model.learner()
        start = model.history(alone, alone.students[0]).mastery[:_CONCEPTS]
        np.testing.assert_allclose(learner.mastery().mastery, start, atol=_CLOSE)
        for step, answer in enumerate(alone.answers().itertuples()):
            if step == len(alone.credit) // 2:
                learner.save(saved := io.BytesIO())
                learner = model.learner().restore(io.BytesIO(saved.getvalue()))
            learner.observe(answer.question, answer.credit, answer.time, quiz=answer.quiz)
        columns = ["mastery", "low", "high", "answers"]
        np.testing.assert_allclose(learner.mastery()[columns], model.mastery(alone)[columns], atol=_CLOSE)
        forecast = model.forecast(alone, alone.qmatrix().query("question < 'Exercise 04'"))
        np.testing.assert_allclose([learner.chance(name) for name in forecast.question], forecast.p, atol=_CLOSE)

    def test_names_are_matched_and_not_their_order(self, model: Model[Any]) -> None:
        shuffled = _room(_MADE.responses.sort_values("student", ascending=False, kind="stable"), _MADE.qmatrix[::-1])
        tables = [model.mastery(room).astype({"student": str, "concept": str}) for room in (_MADE.room, shuffled)]
        both = tables[0].merge(tables[1], on=["student", "concept"])
        np.testing.assert_allclose(both.mastery_x, both.mastery_y, atol=_CLOSE)

    def test_unknown_students_questions_and_concepts_fall_back_on_priors(self, model: Model[Any]) -> None:
        log = pd.DataFrame({"student": "new", "question": ["odd", "strange", "odd"], "correct": [1, 0.4, 0]})
        tags = pd.DataFrame({"question": ["odd", "strange"], "concept": ["Knots", "Concept 1"]})
        room = Classroom.from_frames(log, tags)
        assert model.predict(room).p.between(0.01, 0.99).all()
        assert model.mastery(room).mastery.between(0.01, 0.99).all()
        with pytest.raises(DataError, match="nobody"):
            model.history(room, "nobody")

    def test_working_in_blocks_changes_nothing(self, model: Model[Any], monkeypatch: pytest.MonkeyPatch) -> None:
        predicted = model.predict(_NEW)
        mastery = model.mastery(_NEW)
        monkeypatch.setattr(readout, "CELLS_A_BLOCK", 5000)
        pd.testing.assert_frame_equal(model.predict(_NEW), predicted, atol=_CLOSE)
        pd.testing.assert_frame_equal(model.mastery(_NEW), mastery, atol=_CLOSE)

    def test_the_seed_fixes_the_result_and_the_input_is_unchanged(self, model: Model[Any]) -> None:
        before = _TRAINING.answers().copy()
        again = self.unfitted().fit(_TRAINING)
        pd.testing.assert_frame_equal(again.mastery(_NEW), model.mastery(_NEW), check_exact=True)
        pd.testing.assert_frame_equal(_TRAINING.answers(), before)

    def test_saving_and_loading_round_trip_with_no_pickle_and_no_student(
        self, model: Model[Any], tmp_path: Path
    ) -> None:
        model.save(path := tmp_path / "model")
        loaded = load_model(path)
        assert type(loaded) is type(model)
        assert loaded.settings == model.settings
        pd.testing.assert_frame_equal(loaded.predict(_NEW), model.predict(_NEW), check_exact=True)
        pd.testing.assert_frame_equal(loaded.mastery(_NEW), model.mastery(_NEW), check_exact=True)
        assert dict(np.load(path, allow_pickle=False))
        assert b"Student" not in path.read_bytes()
        with pytest.raises(DataError, match="damaged"):
            load_model(io.BytesIO(path.read_bytes()[:-200]))

    def test_progress_only_rises_and_raising_cancels(self) -> None:
        steps: list[Progress] = []
        self.unfitted().fit(_NEW, steps.append)
        fractions = [step.fraction for step in steps]
        assert fractions == sorted(fractions)
        assert (fractions[0], fractions[-1]) == (0, 1)
        cancelled = self.unfitted()
        with pytest.raises(ZeroDivisionError):
            cancelled.fit(_NEW, lambda step: 1 / (step.fraction == 0))
        with pytest.raises(FitError, match="not fitted"):
            cancelled.mastery(_NEW)

    @pytest.mark.parametrize(
        "rows", [[("a", "q", 1)], [("a", "q", 0), ("b", "q", 0)], [("a", "q", 0.5), ("a", "r", 1), ("b", "r", 1)]]
    )
    def test_the_smallest_classes_give_numbers(self, rows: list[tuple[str, str, float]]) -> None:
        room = Classroom.from_frames(pd.DataFrame(rows, columns=["student", "question", "correct"]))
        model = self.unfitted().fit(room)
        assert model.predict(room).p.between(0, 1).all()
        assert model.mastery(room).mastery.between(0, 1).all()
