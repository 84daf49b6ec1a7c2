from datetime import date

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, DataError
from kt_core.classroom import Background, Lesson

MARKS = pd.DataFrame(
    {
        "student": ["Ann", "Bob", "Ann", "Bob"],
        "class": ["9A", "9B", "9A", "9B"],
        "question": ["Halve 8", "Halve 8", "Prove it", "Prove it"],
        "points": [1, 0, 7, 2.5],
        "maximum": [None, None, 10, 10],
        "choice": ["4", "16", None, ""],
    }
)


def test_an_answer_keeps_its_points_maximum_choice_and_class():
    answers = Classroom.from_frames(MARKS).answers()
    assert answers.points.tolist() == [1, 7, 0, 2.5]
    assert answers.maximum.tolist() == [1, 10, 1, 10]
    assert answers.credit.tolist() == [1, 0.7, 0, 0.25]
    assert answers["class"].tolist() == ["9A", "9A", "9B", "9B"]
    assert answers.choice.dropna().to_dict() == {0: "4", 2: "16"}


def test_columns_that_were_not_given_are_not_invented():
    room = Classroom.from_frames(MARKS[["student", "question"]].assign(correct=[1, 0, 0.5, 0]))
    assert list(room.answers()) == ["student", "question", "credit", "quiz", "time"]
    assert room.maximum.tolist() == [1] * 4 and room.points.tolist() == [1, 0.5, 0, 0]


def test_a_credit_with_a_maximum_gives_points():
    room = Classroom.from_frames(MARKS.drop(columns="points").assign(correct=[1, 0, 0.7, 0.25]))
    assert room.points.tolist() == [1, 7, 0, 2.5]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"points": [1, 0, 11, 2]}, 'row 2, column "points": "11" is above its maximum'),
        ({"points": [1, -1, 7, 2]}, "is not a mark"),
        ({"maximum": [1, 0, 10, 10]}, "is not a maximum"),
        ({"correct": [1, 0, 1, 0]}, "is not the points over the maximum"),
        ({"student": "Ann"}, "sat the same questions in two classes"),
    ],
)
def test_marks_that_cannot_be_right_are_refused(change, message):
    with pytest.raises(DataError, match=message):
        Classroom.from_frames(MARKS.assign(**change))


def test_a_student_who_changed_class_takes_their_marks_along():
    room = Classroom.from_frames(MARKS.assign(**{"class": ["9A", "9B", "9B", "9B"]}))
    assert room.of_class("9B").answers()["class"].tolist() == ["9A", "9B", "9B", "9B"]
    with pytest.raises(DataError, match="No class called"):
        room.of_class("9A")


def test_only_a_background_that_models_read_changes_the_fingerprint():
    room = Classroom.from_frames(MARKS, pd.DataFrame({"question": ["Halve 8"], "concept": ["Halving"]}))
    untaught = room.with_background(Background(untaught=frozenset({("9B", "Halving")})))
    retaught = room.with_background(Background(lessons=(Lesson(date(2026, 10, 20), "Halving", ("Bob",)),)))
    assert room.fingerprint == untaught.fingerprint != retaught.fingerprint
    assert np.argwhere(untaught.untaught).tolist() == [[1, room.concepts.get_loc("Halving")]]
