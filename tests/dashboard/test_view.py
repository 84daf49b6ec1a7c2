import re
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, DataError, create_model
from kt_core.classroom import Background, Lesson
from kt_core.dashboard.state import workspace
from kt_core.dashboard.state.disguise import Disguise, of_class
from kt_core.dashboard.state.view import Filter, Fitted, class_view, mastery_view
from kt_core.dashboard.state.workspace import Workspace
from kt_core.importing import Upload
from kt_core.records import roster
from kt_core.store import Store
from kt_core.teaching.levels import USUAL
from tests.one_class import one_class

SAMPLE = one_class()
SECTIONS = pd.Series(np.resize(["7A", "7B", ""], 30), SAMPLE.room.students)
DISGUISE = Disguise({name: [] for name in SAMPLE.room.students})


@pytest.fixture(scope="module")
def fitted():
    model = create_model("logistic").fit(SAMPLE.room)
    return Fitted(model, model.mastery(SAMPLE.room))


def seen(fitted, projector=False, **chosen):
    space = Workspace(None, "id", None, SAMPLE.room, SAMPLE.room, SECTIONS)
    return mastery_view(class_view(space, "Maths", USUAL, Filter(**chosen), DISGUISE if projector else None), fitted)


def numbers(mastery, real_name=str):
    keys = pd.MultiIndex.from_arrays([mastery.student.astype(str).map(real_name), mastery.concept.astype(str)])
    return mastery[["mastery", "answers"]].set_axis(keys).sort_index()


@pytest.mark.parametrize("projector", [False, True])
def test_a_section_holds_its_own_students_with_their_own_numbers(fitted, projector):
    view = seen(fitted, projector, sections=("7B",))
    expected = numbers(fitted.mastery).loc[sorted(SECTIONS.index[SECTIONS == "7B"])]
    pd.testing.assert_frame_equal(numbers(view.mastery, DISGUISE.real), expected)
    assert set(view.sections) == {"7B"}


@pytest.mark.parametrize("projector", [False, True])
def test_dates_leave_out_the_other_days_answers_and_include_both_ends(fitted, projector):
    days = sorted(set(SAMPLE.responses.time.dt.date))
    view = seen(fitted, projector, days=(days[1], days[3]))
    kept = SAMPLE.responses[SAMPLE.responses.time.dt.date.isin(days[1:4])]
    tags = SAMPLE.qmatrix[["question", "concept"]].merge(SAMPLE.responses[["question", "quiz"]].drop_duplicates())
    expected = fitted.model.mastery(Classroom.from_frames(kept, tags, SAMPLE.prerequisites))
    pd.testing.assert_frame_equal(numbers(view.mastery, DISGUISE.real), numbers(expected), atol=1e-6)


def test_a_filter_that_leaves_nothing_says_so(fitted):
    with pytest.raises(DataError, match="No answers"):
        seen(fitted, days=(date(2001, 1, 1), date(2001, 1, 2)))


def test_projector_mode_replaces_every_name_and_shuffles_the_rows(fitted):
    view = seen(fitted, projector=True)
    assert view.room.students.tolist() == [f"Student {n:02}" for n in range(1, 31)]
    assert view.mastery.student.cat.categories.equals(view.room.students)
    real = [DISGUISE.real(name) for name in view.room.students]
    assert sorted(real) == sorted(SAMPLE.room.students)
    assert real not in (sorted(real), SAMPLE.room.students.tolist())
    assert [DISGUISE.shown(name) for name in real] == view.room.students.tolist()


def named_everywhere():
    """A class with a student's name in every kind of title. Two of its questions differ only by who is named."""
    draw = np.random.default_rng(0)
    students = ["Ann Lee", "Bob Ray", "Grace Long"]
    questions = ["Q1", "Is Ann Lee right?", "Is Lee, Ann right?"]
    rows = [
        (student, question, draw.integers(2), quiz, f"2026-09-0{day}", "Ask Bob Ray", "Grace's set")
        for student in students
        for day, quiz in enumerate(["Ann Lee retake", "Long division"], 1)
        for question in questions
    ]
    columns = ["student", "question", "correct", "quiz", "time", "choice", "class"]
    tags = pd.DataFrame({"question": questions[1:], "concept": ["Bob's method", "Long division"]})
    edges = pd.DataFrame({"prerequisite": ["Bob's method"], "concept": ["Long division"]})
    background = Background(
        lessons=(Lesson(date(2026, 9, 2), "Bob's method", ("Ann Lee",), ("Ann Lee retake",)),),
        pitches={"Ann Lee retake": "easier"},
        untaught=frozenset({("Grace's set", "Ann Lee retake")}),
        units={"Bob's method": "For Ann"},
    )
    room = Classroom.from_frames(pd.DataFrame(rows, columns=columns), tags, edges).with_background(background)
    return replace(room, sources=tuple(replace(own, text="Bob says", right_answer="Ann") for own in room.sources))


@pytest.mark.parametrize("name", ["pdktc-plus", "logistic"])
def test_projector_mode_replaces_names_in_every_title_and_changes_no_number(name):
    room = named_everywhere()
    model = create_model(name, **({"epochs": 0} if name == "pdktc-plus" else {})).fit(room)
    disguise = Disguise({student: [] for student in room.students})
    space = Workspace(None, "id", None, room, room, pd.Series("Ann's table", room.students))
    chosen = Filter(sections=("Ann's table",))
    view = mastery_view(class_view(space, "Maths", USUAL, chosen, disguise), Fitted(model, model.mastery(room)))

    for shown in view.room, view.whole, view.course:
        everything = [
            *vars(shown).values(),
            *map(vars, shown.sources),
            shown.graph.edges,
            view.sections,
            view.mastery.concept,
        ]
        assert not re.findall("Ann|Lee|Bob|Ray|Grace", str(everything))
    assert "Long division" in view.room.concepts
    assert view.room.questions.is_unique
    assert view.room.questions.map(disguise.real).equals(room.questions)
    assert view.room.untaught.sum() == room.untaught.sum() == 3
    same_order = room.of_students(room.student_codes(view.real_students))
    np.testing.assert_allclose(view.mastery.mastery, model.mastery(same_order).mastery, atol=1e-6)
    np.testing.assert_allclose(view.model.predict(view.room).p, model.predict(same_order).p, atol=1e-6)
    forecast = view.model.forecast(view.room, view.room.qmatrix())
    np.testing.assert_allclose(forecast.p, model.forecast(same_order, room.qmatrix()).p, atol=1e-6)


@pytest.mark.parametrize("projector", [False, True])
def test_a_class_gets_its_own_rows_of_the_course_and_hides_the_other_classes_names_too(projector, tmp_path):
    store = Store(tmp_path)
    first = store.create_class("8A", [Upload("Quiz.csv", b"Name,Q1,Q2\nAnn Lee,1,0\nBob Ray,0,0")])
    sheet = Upload("With Bob Ray and Cy Dunn.csv", b"Name,Q1,Q2\nCy Dunn,1,1\nDi Ford,0,1")
    second = store.create_class("8B", [sheet], beside=first)
    store.change(second, roster.rename, roster.ids(store.ledger(second))["Cy Dunn"], "Sam Hale")
    space = workspace.load(store, second)
    model = create_model("logistic").fit(space.course)
    disguise = of_class(store, second)
    view = class_view(space, "8B", USUAL, Filter(), disguise if projector else None)
    view = mastery_view(view, Fitted(model, model.mastery(space.course)))

    expected = numbers(model.mastery(space.course)).mastery.loc[["Di Ford", "Sam Hale"]]
    assert sorted(numbers(view.mastery, disguise.real).mastery) == sorted(expected)
    assert len(view.course.students) == 4 and view.course.concepts.equals(view.room.concepts)
    assert bool(re.search("Ann|Bob|Cy|Sam", str(vars(view.course)))) != projector
    if projector:
        assert view.room.students.tolist() == ["Student 1", "Student 2"]
