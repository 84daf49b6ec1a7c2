from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import Classroom, create_model
from kt_core.teaching import Standing
from kt_core.views.journey import REASONS, Journey, whole_parts
from tests.one_class import one_class


@pytest.fixture(scope="module")
def journey():
    room = one_class().room
    model = create_model("logistic").fit(room)
    return Journey.of(model, Standing(room, model.mastery(room)), room.students[3])


@given(st.lists(st.floats(0, 1), min_size=len(REASONS), max_size=len(REASONS)))
def test_the_parts_as_shown_add_up_to_the_number_shown_and_each_is_within_a_point(running_totals):
    parts = np.diff([0, *running_totals])
    shown = np.array(list(whole_parts(pd.Series(parts, list(REASONS)), running_totals[-1]).values()))
    assert shown.sum() == int(running_totals[-1] * 100 + 0.5000001)
    assert np.abs(shown - parts * 100).max() <= 1
    assert not shown[parts == 0].any()


def test_the_slider_stops_after_each_quiz_and_shows_the_models_history(journey):
    history = journey.model.history(journey.alone, journey.student)
    quizzes = journey.alone.answers().groupby("quiz", sort=False).size()
    assert list(journey.moments()) == quizzes.cumsum().tolist()
    for step in journey.moments():
        then = journey.cells_at(step)
        known = then.mastery.notna().to_numpy()
        np.testing.assert_allclose(then.mastery[known], history[history.step == step].mastery[known], atol=1e-5)


def test_the_count_beside_an_estimate_is_that_of_the_answers_listed(journey):
    for step in journey.moments():
        for concept, cell in journey.cells_at(step).iterrows():
            given = journey.answers_on(concept, step)
            assert (cell.points, cell.answers) == ((given.marks == "1 of 1").sum(), len(given))


def test_the_timeline_marks_each_answer_on_its_concepts(journey):
    credit = np.resize(np.float32([0, 0.4, 1, 0.9]), journey.steps)
    journey = replace(journey, alone=replace(journey.alone, credit=credit))
    *_, wrong, part, right = journey.timeline(journey.weakest).data
    room = journey.alone
    tagged = room.answers().assign(step=np.arange(journey.steps) + 1).merge(room.qmatrix())
    assert len(part.x)
    for marks, credit in (right, "credit == 1"), (part, "0 < credit < 1"), (wrong, "credit == 0"):
        rows = tagged.query(credit)
        assert set(zip(marks.x, room.concepts[marks.y.round().astype(int)], strict=True)) == set(
            zip(rows.step, rows.concept, strict=True)
        )


def test_two_sittings_of_a_quiz_on_one_day_each_have_a_stop_of_their_own():
    times = pd.to_datetime(["2026-10-05 09:00", "2026-10-05 14:00", "2026-10-06 09:00"]).repeat(2)
    log = pd.DataFrame({"student": "Ann", "question": ["a", "b"] * 3, "correct": 1, "quiz": "Drill", "time": times})
    room = Classroom.from_frames(log)
    model = create_model("logistic").fit(room)
    moments = Journey.of(model, Standing(room, model.mastery(room)), "Ann").moments()
    assert moments == {2: "Drill, 5 Oct (1)", 4: "Drill, 5 Oct (2)", 6: "Drill, 6 Oct"}
