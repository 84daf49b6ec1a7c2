"""PDKT-C+ tells a change in a class from a change in its papers, on simulated terms whose truth is plain."""

import subprocess
import sys
from datetime import date, timedelta
from itertools import count

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from kt_core import Classroom, create_model
from kt_core.classroom.background import Background, Lesson
from kt_core.models.plus import fitting
from kt_core.simulation import Course, simulate

START = date(2026, 9, 7)
EVERYBODY = range(30)
NEEDS_HELP, SECURE = 0.5, 0.8


class Term:
    """Classes of 30, numbered from the weakest up. The concept in question is Ratio, and two others come first."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.skill = np.sort(self.rng.normal(0, 0.8, 30))
        self.numbers = count()
        self.rows = []
        self.sit(0, self.paper(0.8, 6, "Area") + self.paper(0.3, 6, "Sets"))

    def paper(self, ease, size, concept="Ratio"):
        return [(f"Work out x{next(self.numbers)}", concept, self.rng.normal(ease, 0.4)) for _ in range(size)]

    def sit(self, day, paper, who=EVERYBODY, lift=0.0, credit=None, group="A"):
        for student in who:
            for question, concept, ease in paper:
                right = self.rng.random() < expit(self.skill[student] + ease + lift) if credit is None else credit
                when = pd.Timestamp(START + timedelta(day))
                self.rows.append((f"{group}{student:02}", question, float(right), when, f"Day {day}", group, concept))
        return self

    def weeks(self, *eases, size=6):
        for week, ease in enumerate(eases, 1):
            self.sit(7 * week, self.paper(ease, size))
        return self

    def fit(self, known=("time", "quiz", "class"), **background):
        log = pd.DataFrame(self.rows, columns=["student", "question", "correct", "time", "quiz", "class", "concept"])
        tags = log[["question", "concept"]].drop_duplicates()
        self.room = Classroom.from_frames(log[["student", "question", "correct", *known]], tags)
        self.room = self.room.with_background(Background(**background))
        self.marks = log[log.concept == "Ratio"].groupby("student").correct.mean()
        self.model = create_model().fit(self.room)
        table = self.model.mastery(self.room).astype({"student": str}).query("concept == 'Ratio'")
        self.table = table.set_index("student").sort_index()
        return self.table.mastery

    def marks_since(self, day):
        return np.mean([credit for _, _, credit, when, *_ in self.rows if when.date() >= START + timedelta(day)])

    @property
    def last_change(self):
        return self.model.changes(self.room).query("concept == 'Ratio'").iloc[-1]


@pytest.fixture(params=range(3))
def term(request):
    return Term(request.param)


@pytest.mark.parametrize("day", [30, 35])
def test_a_short_hard_paper_does_not_undo_a_month_of_right_answers(term, day):
    mastery = term.weeks(2.4, 2.4, 2.4, 2.4, size=10).sit(day, term.paper(-1.4, 4)).fit()
    assert (mastery[term.marks >= 0.75] > NEEDS_HELP).all()
    assert mastery.mean() > 0.72
    assert not term.last_change.real


def test_an_extension_paper_leaves_the_best_at_the_top(term):
    mastery = term.weeks(2.4, 2.4, 2.4, size=10).sit(23, term.paper(-1.8, 10), who=range(22, 30)).fit()
    assert mastery.iloc[22:].mean() > mastery.iloc[:22].mean()


def test_one_easy_recheck_does_not_make_a_class_secure(term):
    assert (term.weeks(-1.9, -1.9).sit(15, term.paper(2.5, 4)).fit() >= SECURE).mean() <= 0.15
    assert not term.last_change.real


def test_one_easy_question_weeks_later_proves_little(term):
    mastery = term.weeks(-1, -1, size=4).sit(70, term.paper(0.6, 6, "Area") + term.paper(2.4, 1)).fit()
    assert mastery.mean() < term.marks.mean() + 0.27


def test_a_class_that_is_taught_rises_and_a_second_quiz_makes_it_real(term):
    assert term.sit(2, term.paper(-1.3, 5)).sit(23, term.paper(2, 5)).fit().mean() > 0.6
    assert (term.last_change.evidence, term.last_change.real) == ("time", False)
    assert term.sit(30, term.paper(2, 5)).fit().mean() > term.marks_since(23) - 0.1
    rise = term.model.changes(term.room).iloc[0]
    assert (rise.quiz, rise.evidence, rise.real) == ("Day 23", "lasting", True)


def test_two_classes_that_are_both_taught_both_rise(term):
    for day, ease in (2, -1.3), (23, 2), (30, 2):
        paper = term.paper(ease, 5)
        term.sit(day, paper).sit(day + 1, paper, group="B")
    mastery = term.fit()
    assert min(mastery.iloc[:30].mean(), mastery.iloc[30:].mean()) > term.marks_since(23) - 0.1


def test_a_class_that_has_forgotten_falls(term):
    assert term.sit(2, term.paper(2.3, 6)).sit(50, term.paper(-0.6, 5)).sit(57, term.paper(-0.6, 5)).fit().mean() < 0.55


def test_the_same_questions_measure_a_real_change_and_why_gives_it_to_the_class(term):
    paper = term.paper(-1, 6)
    assert term.sit(2, paper).sit(4, paper, lift=3).fit().mean() > 0.75
    assert (term.last_change.evidence, term.last_change.real) == ("questions", True)
    why = pd.concat([term.model.explain(term.room, name) for name in term.room.students[::3]]).groupby("concept").mean()
    assert why.with_class["Ratio"] > 0.3 > 0.1 > abs(why.own["Ratio"])
    assert why.with_class["Area"] == 0


def test_the_same_questions_with_the_same_marks_are_no_change(term):
    paper = term.paper(0, 6)
    term.sit(2, paper).sit(16, paper).fit()
    assert not term.last_change.real


def test_one_childs_retake_is_not_the_class(term):
    paper = term.paper(-1, 6)
    before = term.sit(2, paper).fit()
    after = term.sit(9, paper, who=[3], credit=1).fit()
    assert after.iloc[3] > before.iloc[3] + 0.04
    assert (after - before).drop("A03").abs().mean() < 0.03
    assert not term.last_change.real


def test_a_recorded_reteach_is_evidence_for_those_who_had_it(term):
    group = tuple(f"A{student:02}" for student in range(12))
    term.weeks(-1.2, -1.2).sit(16, term.paper(2, 6), who=range(12))
    without = term.fit()
    lesson = Lesson(START + timedelta(15), "Ratio", group)
    with_lesson = term.fit(lessons=(lesson,))
    assert (with_lesson - without).iloc[:12].mean() > 0.1
    assert (with_lesson - without).iloc[12:].mean() < 0.02
    assert term.last_change.evidence == "lesson"


def test_a_reteach_with_no_marks_since_moves_nobody(term):
    before = term.weeks(-1.2, -1.2).fit()
    lesson = Lesson(START + timedelta(14), "Ratio", tuple(before.index), earlier=("Day 14",))
    np.testing.assert_allclose(term.fit(lessons=(lesson,)), before, atol=0.002)


def test_the_teachers_word_on_a_paper_is_evidence(term):
    term.sit(7, term.paper(0.3, 8))
    harder, usual, easier = (term.fit(pitches=word).mean() for word in ({"Day 7": "harder"}, {}, {"Day 7": "easier"}))
    assert harder > usual + 0.005 > easier + 0.01


def test_two_classes_on_one_paper_keep_their_gap(term):
    """B is the stronger class, but weak at Ratio."""
    for day in 7, 14, 21:
        paper = term.paper(0.2, 5, "Area") + term.paper(0.2, 5, "Sets")
        term.sit(day, paper).sit(day, paper, lift=1, group="B")
    paper = term.paper(0.6, 6)
    mastery = term.sit(28, paper).sit(28, paper, lift=-1.2, group="B").fit()
    shown, marked = (values.iloc[:30].mean() - values.iloc[30:].mean() for values in (mastery, term.marks))
    assert 0.7 < shown / marked < 1.1


def test_an_erased_class_leaves_its_knowledge_of_the_questions(term):
    usual = term.paper(1, 6)
    hard = term.paper(-1.5, 6)
    term.sit(7, usual).sit(9, hard).fit()
    known = term.model.difficulties()
    assert np.mean([known["", name].logit for name, *_ in hard]) > 1 + np.mean(
        [known["", name].logit for name, *_ in usual]
    )
    term.rows = [row for row in term.rows if row[-1] != "Ratio"]
    term.sit(9, hard)
    assert term.fit(difficulties=known).mean() > term.fit().mean() + 0.05


def test_four_papers_leave_less_doubt_than_one_as_long():
    def doubt(term):
        term.fit()
        return term.model.parameters()["standings"].query("concept == 'Ratio'").standing_doubt.item()

    assert doubt(Term(0).weeks(0.5, 0.5, 0.5, 0.5, size=3)) < doubt(Term(0).weeks(0.5, size=12))


def test_a_lone_gap_and_a_lone_strength_are_seen(term):
    for day in 7, 14:
        term.sit(day, [question for concept in ("Area", "Sets", "Time") for question in term.paper(0.6, 6, concept)])
    paper = term.paper(0.7, 5)
    mastery = term.sit(21, paper, who=range(1, 29)).sit(21, paper, [29], credit=0).sit(21, paper, [0], credit=1).fit()
    assert mastery.iloc[29] < 0.55 < mastery.iloc[0]


def test_one_question_many_times_counts_for_less_than_as_many_different_ones(term):
    paper = term.paper(0, 8)
    term.skill[:] = 0
    term.sit(2, paper, who=range(4, 30)).sit(2, paper[:4], who=[2, 3], credit=1)
    for day in range(3, 7):
        term.sit(day, paper[:1], who=[0, 1], credit=1)
    term.rows = [row for row in term.rows if row[-1] == "Ratio"]
    mastery = term.fit()
    assert mastery.iloc[:2].max() < mastery.iloc[2:4].min()


def test_a_question_out_of_ten_weighs_more_than_one_out_of_one():
    rng = np.random.default_rng(0)
    maximum = np.array([1, 1, 1, 1, 1, 10, 10])
    points = np.c_[rng.integers(0, 2, (30, 5)), rng.integers(2, 11, (30, 2))]
    points[:2] = [1, 1, 1, 1, 1, 2, 2], [0, 0, 0, 1, 1, 10, 10]  # 9 and 22 of 25
    student, question = np.indices(points.shape).reshape(2, -1)
    log = pd.DataFrame(
        {"student": student, "question": question, "points": points.ravel(), "maximum": maximum[question]}
    )
    room = Classroom.from_frames(log.assign(quiz="Test"))
    nine, twenty_two = create_model().fit(room).mastery(room).mastery[:2]
    assert nine < 0.53 and twenty_two > nine + 0.18


def test_five_points_for_each_right_answer_change_nothing():
    made = simulate(Course(), seed=0)
    scaled = made.responses.assign(points=5 * made.responses.correct, maximum=5).drop(columns="correct")
    rooms = made.room, Classroom.from_frames(scaled, made.qmatrix, made.prerequisites)
    np.testing.assert_allclose(*(create_model().fit(room).mastery(room).mastery for room in rooms), atol=1e-6)


def test_adaptive_practice_does_not_hide_the_weakest():
    """Each student is set questions that they get right seven times in ten."""
    rng = np.random.default_rng(0)
    skill = np.sort(rng.normal(0, 1.1, 30))
    ease = rng.normal(0.85, 1.4, 200)
    aim = 0.85 - skill[:, None] + rng.normal(0, 0.6, (30, 120))
    asked = np.abs(aim[..., None] - ease).argmin(-1)
    right = rng.random(asked.shape) < expit(skill[:, None] + ease[asked])
    log = pd.DataFrame({"student": np.arange(30).repeat(120), "question": asked.ravel(), "correct": right.ravel()})
    room = Classroom.from_frames(log)
    mastery = create_model().fit(room).mastery(room).mastery.to_numpy()
    truth = expit(skill[:, None] + ease[np.unique(asked)]).mean(1)
    assert abs(right[:4].mean() - right[-4:].mean()) < 0.15
    assert np.abs(mastery - truth)[:4].mean() < 0.12


@pytest.mark.parametrize("seed", range(3))
def test_a_tutor_that_follows_each_answer_and_repeats_no_question_does_not_hide_the_weakest(seed):
    rng = np.random.default_rng(seed)
    skill = np.sort(rng.normal(0, 1.1, 30))
    ease = rng.normal(0.8, 1.8, 500)
    rows = []
    for student, own in enumerate(skill):
        unseen = list(range(500))
        estimate = 0
        for step in range(80):
            question = unseen.pop(np.abs(ease[unseen] + estimate - rng.normal(0.85, 0.2)).argmin())
            right = rng.random() < expit(own + ease[question])
            estimate += max(0.15, 3 / (3 + step)) * (right - expit(estimate + ease[question]))
            rows.append((student, question, right))
    log = pd.DataFrame(rows, columns=["student", "question", "correct"])
    room = Classroom.from_frames(log)
    mastery = create_model().fit(room).mastery(room).mastery.to_numpy()
    truth = expit(skill[:, None] + ease[log.question.unique()]).mean(1)
    assert log.correct[log.student < 3].mean() > truth[:3].mean() + 0.2
    assert abs(mastery[:3].mean() - truth[:3].mean()) < 0.12


def test_last_years_class_forecasts_this_years_next_paper():
    made = simulate(Course(students=60, classes=2, paper_spread=0.6, learner="curves"), seed=3)
    log = made.responses
    room = Classroom.from_frames(log[(log["class"] == "Set 1") | (log.quiz != "Quiz 6")], made.qmatrix)
    asked = made.qmatrix.merge(log.loc[log.quiz == "Quiz 6", ["question", "quiz"]].drop_duplicates())
    forecast = create_model().fit(room).forecast(room.of_class("Set 2"), asked, log.time.max())
    truth = made.chances.stack().loc[list(zip(forecast.student, forecast.question, strict=True))].to_numpy()
    running = forecast.student.map(log[log.quiz != "Quiz 6"].groupby("student").correct.mean()).to_numpy(float)
    assert np.abs(forecast.p - truth).mean() < 0.85 * np.abs(running - truth).mean()


@pytest.mark.parametrize("learner", ["on-off", "curves"])
def test_the_interval_holds_when_papers_vary(learner):
    held = []
    for seed in range(4):
        made = simulate(Course(learner=learner, paper_spread=0.5), seed)
        table = create_model().fit(made.room).mastery(made.room)
        truth = made.truth.loc[made.room.students, made.room.concepts].to_numpy().ravel()
        held.append(((table.low <= truth) & (truth <= table.high)).mean())
    assert 0.72 <= np.mean(held) <= 0.88


@pytest.mark.parametrize("rounds", [fitting.ROUNDS, fitting.ROUNDS + 1])
def test_a_long_course_whose_questions_differ_in_slope_settles_on_the_truth(monkeypatch, rounds):
    rng = np.random.default_rng(0)
    chance = expit(rng.normal(0, 1.2, (30, 1)) * rng.lognormal(0, 0.5, 600) + rng.normal(1.5, 1.5, 600))
    student, question = np.indices(chance.shape).reshape(2, -1)
    log = pd.DataFrame({"student": student, "question": question, "correct": rng.binomial(1, chance).ravel()})
    room = Classroom.from_frames(log)
    monkeypatch.setattr(fitting, "ROUNDS", rounds)
    assert np.abs(create_model().fit(room).mastery(room).mastery - chance.mean(1)).mean() < 0.05


def test_the_tables_find_the_hard_paper_and_the_hard_question(term):
    term.sit(7, term.paper(1, 8)).sit(8, term.paper(-2, 8)).sit(9, term.paper(1, 7) + term.paper(-4, 1)).fit()
    tables = term.model.parameters()
    assert tables["papers"].set_index("paper").difficulty.idxmax() == "Day 8"
    assert tables["questions"].difficulty.idxmax() == len(tables["questions"]) - 1
    assert (tables["questions"][["difficulty_doubt", "slope_doubt"]] > 0).all(axis=None)


def test_one_class_does_not_load_torch():
    program = """
import sys
from kt_core import create_model
from kt_core.simulation import Course, simulate
room = simulate(Course()).room
model = create_model().fit(room)
model.mastery(room)
assert not model.has_network and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
