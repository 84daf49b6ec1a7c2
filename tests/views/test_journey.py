from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import create_model
from kt_core.sample import sample_class
from kt_core.teaching.levels import USUAL, with_levels
from kt_core.views.journey import REASONS, Journey, whole_parts


@pytest.fixture(scope="module")
def journey():
    room = sample_class().room
    model = create_model("logistic").fit(room)
    return Journey.of(model, room, with_levels(model.mastery(room)), room.students[3], USUAL)


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_the_parts_as_shown_add_up_to_the_number_shown_and_each_is_within_a_point(running_totals):
    parts = np.diff([0, *running_totals])
    shown = np.array(list(whole_parts(pd.Series(parts, list(REASONS)), running_totals[-1]).values()))
    assert shown.sum() == round(running_totals[-1] * 100)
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
            assert (cell.right, cell.answers) == (given.marks.sum(), len(given))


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
