"""One learner, live, against the batch calls."""

import io
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from kt_core import Classroom, DataError, create_model
from kt_core.simulation import FIRST_QUIZ, Course, simulate

MADE = simulate(
    Course(students=24, classes=2, questions=18, concepts=5, edges=4, quizzes=3, two_concepts=0.4, maxima=(1, 1, 4)), 1
)
# A bare number would be another question in each quiz.
LOG, TAGS = (table.assign(question="Solve " + table.question.astype(str)) for table in (MADE.responses, MADE.qmatrix))
ROOM = Classroom.from_frames(LOG, TAGS, MADE.prerequisites)
QUESTIONS = ROOM.questions.tolist()
NETWORK = {"epochs": 3, "patience": None}
MODELS = {
    "filter": ("pdktc-plus", {}),
    "filter and network": ("pdktc-plus", NETWORK),
    "pdktc": ("pdktc", NETWORK),
    "dkt": ("dkt", NETWORK),
    "bkt": ("bkt", {}),
    "pmf": ("pmf", {}),
    "logistic": ("logistic", {}),
}
ANSWERS = st.lists(
    st.tuples(
        st.sampled_from(QUESTIONS),
        st.sampled_from([0, 0, 1, 1, 0.25]),
        st.sampled_from([1, 1, 4]),
        st.sampled_from([0, 0, 0, 1, 24 * 14]),  # hours since the last
        st.sampled_from(["Quiz 1", "Quiz 2", "Extra", ""]),
    ),
    min_size=1,
    max_size=40,
)


@cache
def fitted(label):
    name, chosen = MODELS[label]
    return create_model(name, **chosen).fit(ROOM)


@pytest.mark.parametrize("label", MODELS)
@settings(max_examples=12, deadline=None, phases=[Phase.generate])
@given(ANSWERS, st.booleans(), st.sampled_from(["Set 1", "Set 2"]), st.integers(0, 40))
def test_a_learner_agrees_with_the_batch_calls_wherever_it_is_saved(label, answers, dated, class_name, saved_at):
    model = fitted(label)
    log = pd.DataFrame(answers, columns=["question", "credit", "maximum", "hours", "quiz"])
    log = log.assign(student="new", points=log.credit * log.maximum, **{"class": class_name})
    if dated:
        log["time"] = FIRST_QUIZ + pd.to_timedelta(log.hours.cumsum(), "h")
    room = Classroom.from_frames(log.drop(columns=["credit", "hours"]), TAGS, MADE.prerequisites)

    learner = model.learner(class_name=class_name)
    for step, answer in enumerate(room.answers().itertuples()):
        if step == saved_at:
            learner.save(file := io.BytesIO())
            learner = model.learner(class_name=class_name).restore(io.BytesIO(file.getvalue()))
        quiz = answer.quiz if isinstance(answer.quiz, str) else ""
        learner.observe(
            answer.question, answer.credit, answer.time if dated else None, maximum=answer.maximum, quiz=quiz
        )

    columns = ["mastery", "low", "high", "answers"]
    live = learner.mastery().set_index("concept").loc[room.concepts]
    assert [learner.mastery(concept) for concept in room.concepts] == pytest.approx(live.mastery.tolist(), abs=1e-6)
    np.testing.assert_allclose(live[columns], model.mastery(room)[columns], atol=2e-5)
    when = log.time.max() + pd.Timedelta(days=3) if dated else None
    forecast = model.forecast(room, TAGS, when)
    np.testing.assert_allclose([learner.chance(name, when) for name in forecast.question], forecast.p, atol=2e-5)


@pytest.mark.parametrize("label", MODELS)
def test_a_learners_state_does_not_grow_with_its_history(label):
    learner = fitted(label).learner(class_name="Set 1")
    learner.save(before := io.BytesIO())
    for question in QUESTIONS * 3:
        learner.observe(question, 1)
    learner.save(after := io.BytesIO())
    assert len(after.getvalue()) == len(before.getvalue())


def test_the_next_question_is_an_untried_one_nearest_the_target():
    learner = fitted("filter").learner(class_name="Set 1")
    untried = list(QUESTIONS)
    while untried:
        chosen = learner.next_question(target=0.6)
        assert chosen == min(untried, key=lambda name: abs(learner.chance(name) - 0.6))
        untried.remove(chosen)
        learner.observe(chosen, chosen != QUESTIONS[4])
    assert learner.next_question() == QUESTIONS[4]


def test_bad_input_is_refused_and_changes_nothing():
    learner = fitted("filter").learner(class_name="Set 1")
    learner.observe(QUESTIONS[0], 1, "2026-10-02")
    before = learner.mastery()
    other = io.BytesIO()
    fitted("bkt").learner(class_name="Set 1").save(other)
    for call, words in [
        (lambda: learner.observe("Unheard of", 1), "no question"),
        (lambda: learner.observe(QUESTIONS[1], 7), "not a credit"),
        (lambda: learner.observe(QUESTIONS[1], 1, "2026-10-01"), "in order"),
        (lambda: learner.observe(QUESTIONS[1], 1, 12), "Give a date"),
        (lambda: learner.restore(io.BytesIO(other.getvalue())), "another fit"),
        (lambda: learner.restore(io.BytesIO(b"nonsense")), "damaged"),
    ]:
        with pytest.raises(DataError, match=words):
            call()
    pd.testing.assert_frame_equal(learner.mastery(), before)
