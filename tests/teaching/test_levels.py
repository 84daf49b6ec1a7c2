import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, DataError, create_model
from kt_core.teaching import Standing, Thresholds, needs_me, with_levels
from kt_core.teaching.levels import without_unassessed


def test_a_level_follows_the_percentage_that_is_shown():
    values = np.array([0.494, 0.496, 0.7, 0.794, 0.796, np.nan], np.float32)
    assert Thresholds().codes(values).tolist() == [0, 1, 1, 1, 2, 3]
    assert Thresholds(0.7, 0.9).level(np.float32(0.7)) == "Developing"


@pytest.mark.parametrize("edges", [(0.8, 0.5), (0.5, 0.5), (0, 0.5), (0.5, 80), (np.nan, 0.8)])
def test_thresholds_out_of_order_are_refused(edges):
    with pytest.raises(DataError, match="must begin"):
        Thresholds(*edges)


def test_a_cell_is_measured_inferred_or_not_assessed():
    frame = pd.DataFrame({"concept": list("abab"), "mastery": [0.1, 0.2, 0.9, 0.6], "answers": [1, 0, 0, 0]})
    table = with_levels(frame)
    assert table.level.tolist() == ["Needs help", "Not assessed", "Secure", "Not assessed"]
    assert table.basis.tolist() == ["Measured", "Not assessed", "Inferred", "Not assessed"]


def test_a_concept_that_nobody_has_answered_has_no_number():
    log = pd.DataFrame({"student": ["Ann", "Bo"], "question": "q1", "correct": [1, 0]})
    room = Classroom.from_frames(log, pd.DataFrame({"question": ["q1", "q2"], "concept": ["A", "B"]}))
    mastery = create_model().fit(room).mastery(room)
    numbers = without_unassessed(with_levels(mastery))[["mastery", "low", "high"]]
    asked = mastery.concept == "A"
    pd.testing.assert_frame_equal(numbers[asked], mastery[asked][numbers.columns])
    assert numbers[~asked].isna().all(axis=None)


def test_the_mastery_frame_is_matched_by_name_in_any_order(sample):
    frame = create_model("logistic").fit(sample.room).mastery(sample.room)
    shuffled = frame.sample(frac=1, random_state=0).astype({"student": str, "concept": str})
    pd.testing.assert_frame_equal(needs_me(Standing(sample.room, shuffled)), needs_me(sample))
    section = Standing(sample.room.of_students([7, 2]), shuffled)
    assert np.array_equal(section.mastery, sample.mastery[[7, 2]])
    for broken, cause in (
        (frame[1:], "lacks"),
        (frame.drop(columns="low"), "low"),
        (frame.assign(mastery=np.nan), "blanks"),
    ):
        with pytest.raises(DataError, match=cause):
            Standing(sample.room, broken)
