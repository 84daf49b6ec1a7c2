from datetime import date

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, DataError, create_model
from kt_core.dashboard.state.view import Filter, Fitted, class_view, mastery_view
from kt_core.dashboard.state.workspace import Workspace
from kt_core.sample import sample_class
from kt_core.teaching.levels import USUAL

SAMPLE = sample_class()
SECTIONS = pd.Series(np.resize(["7A", "7B", ""], 30), SAMPLE.room.students)


@pytest.fixture(scope="module")
def fitted():
    model = create_model("logistic").fit(SAMPLE.room)
    return Fitted(model, model.mastery(SAMPLE.room))


def seen(fitted, projector=False, **chosen):
    space = Workspace(None, "id", 1, SAMPLE.room, SECTIONS)
    return mastery_view(class_view(space, "Maths", USUAL, Filter(**chosen), projector), fitted)


def numbers(mastery, real_name=str):
    keys = pd.MultiIndex.from_arrays([mastery.student.astype(str).map(real_name), mastery.concept.astype(str)])
    return mastery[["mastery", "answers"]].set_axis(keys).sort_index()


@pytest.mark.parametrize("projector", [False, True])
def test_a_section_holds_its_own_students_with_their_own_numbers(fitted, projector):
    view = seen(fitted, projector, sections=("7B",))
    expected = numbers(fitted.mastery).loc[sorted(SECTIONS.index[SECTIONS == "7B"])]
    pd.testing.assert_frame_equal(numbers(view.mastery, view.real_name), expected)
    assert set(view.sections) == {"7B"}


@pytest.mark.parametrize("projector", [False, True])
def test_dates_leave_out_the_other_days_answers_and_include_both_ends(fitted, projector):
    days = sorted(set(SAMPLE.responses.time.dt.date))
    view = seen(fitted, projector, days=(days[1], days[3]))
    kept = SAMPLE.responses[SAMPLE.responses.time.dt.date.isin(days[1:4])]
    tags = SAMPLE.qmatrix[["question", "concept"]].merge(SAMPLE.responses[["question", "quiz"]].drop_duplicates())
    expected = fitted.model.mastery(Classroom.from_frames(kept, tags, SAMPLE.prerequisites))
    pd.testing.assert_frame_equal(numbers(view.mastery, view.real_name), numbers(expected), atol=1e-6)


def test_a_filter_that_leaves_nothing_says_so(fitted):
    with pytest.raises(DataError, match="No answers"):
        seen(fitted, days=(date(2001, 1, 1), date(2001, 1, 2)))


def test_projector_mode_replaces_every_name_and_shuffles_the_rows(fitted):
    view = seen(fitted, projector=True)
    assert view.room.students.tolist() == [f"Student {n:02}" for n in range(1, 31)]
    assert view.mastery.student.cat.categories.equals(view.room.students)
    real = [view.real_name(name) for name in view.room.students]
    assert sorted(real) == sorted(SAMPLE.room.students)
    assert real not in (sorted(real), SAMPLE.room.students.tolist())
    assert [view.shown_name(name) for name in real] == view.room.students.tolist()
