"""Whether a reteach worked."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from benchmarks.verdicts import GAIN, Recheck, rates
from kt_core import Classroom
from kt_core.classroom import Background, KnownDifficulty, Lesson
from kt_core.teaching import judge, mixture
from kt_core.teaching.verdict import CANNOT_TELL, FADED, LASTED, NOT_YET, WAITING, WORKED

DAY = date(2026, 10, 20)
GROUP = tuple(f"Weak {number}" for number in range(8))
OTHERS = tuple(f"Strong {number}" for number in range(16))
LESSON = Lesson(DAY, "Brackets", GROUP)


def sitting(students, right, days, paper="Old"):
    """Each student gets `right` of the paper's four questions, and not all the same ones."""
    return [
        (student, f"{paper} question {number}", int((number + place) % 4 < right), DAY + timedelta(days), f"Day {days}")
        for place, student in enumerate(students)
        for number in range(4)
    ]


def verdict(*rows, lesson=LESSON, others=(), **known):
    before = sitting(GROUP, 1, -7) + sitting(OTHERS, 3, -7) + sitting(GROUP, 1, -14, "Older")
    columns = ["student", "question", "correct", "time", "quiz"]
    log = pd.DataFrame([*before, *(row for own in rows for row in own)], columns=columns)
    room = Classroom.from_frames(log, log[["question"]].assign(concept="Brackets"))
    return judge(room.with_background(Background((lesson, *others), **known)), lesson)


def test_the_record_of_a_lesson_is_no_evidence_that_it_worked():
    assert verdict().outcome == WAITING
    assert verdict(sitting(GROUP, 1, 2)).outcome == NOT_YET


def test_a_gain_on_known_questions_worked_for_the_group_but_not_for_one_who_got_nothing():
    found = verdict(sitting(GROUP[:6], 4, 2), sitting(GROUP[6:7], 0, 2))
    assert found.outcome == WORKED and found.reason.startswith("They got 24 of 28 marks, against about")
    assert found.students.outcome.tolist() == [NOT_YET, *[WORKED] * 6, WAITING]
    assert found.students.student[0] == GROUP[6] and found.students.expected[:7].between(1, 2.2).all()


def test_new_questions_cannot_tell_until_something_shows_how_hard_they_are():
    recheck = sitting(GROUP, 4, 2, "New")
    found = verdict(recheck)
    assert found.outcome == CANNOT_TELL and "the questions were new" in found.reason
    assert found.wants_questions(DAY + timedelta(3))
    assert verdict(recheck, sitting(OTHERS, 3, 2, "New")).outcome == WORKED
    assert verdict(recheck, pitches={"Day 2": "harder"}).outcome == WORKED

    def measured(logit):
        return {("", f"New question {number}"): KnownDifficulty(logit, 0.2) for number in range(4)}

    assert verdict(recheck, difficulties=measured(0)).outcome == WORKED
    assert verdict(sitting(GROUP, 3, 2, "New"), difficulties=measured(-2.5)).outcome != WORKED


def test_a_paper_that_everyone_finds_easier_is_no_gain():
    assert verdict(sitting(GROUP, 3, 2, "New"), sitting(OTHERS, 4, 2, "New")).outcome != WORKED


def test_weeks_later_it_asks_whether_the_gain_has_lasted():
    recheck = sitting(GROUP, 4, 2)
    found = verdict(recheck)
    assert (found.later, found.later_from) == (WAITING, DAY + timedelta(23))
    assert not found.wants_questions(DAY + timedelta(22)) and found.wants_questions(DAY + timedelta(23))
    assert verdict(recheck, sitting(GROUP, 4, 30)).later == LASTED
    faded = verdict(recheck, sitting(GROUP, 1, 30))
    assert (faded.outcome, faded.later) == (WORKED, FADED)


def test_later_marks_settle_a_recheck_that_could_not_tell():
    easy = sitting(GROUP, 4, 2, "New")
    assert verdict(easy, sitting(GROUP, 1, 30)).outcome == NOT_YET
    assert verdict(easy, sitting(GROUP, 4, 30)).outcome == WORKED


def test_too_many_answers_get_a_refusal_and_no_verdict(monkeypatch):
    monkeypatch.setattr("kt_core.teaching.verdict.MOST_CELLS", 100)
    found = verdict(sitting(GROUP, 4, 2))
    assert found.outcome == CANNOT_TELL and "more than Trellis can judge" in found.reason


def test_a_second_lesson_gets_the_credit_for_what_follows_it():
    second = LESSON._replace(day=DAY + timedelta(7))
    marks = sitting(GROUP, 1, 2), sitting(GROUP, 4, 9)
    assert verdict(*marks, others=[second]).outcome == NOT_YET
    assert verdict(*marks, lesson=second, others=[LESSON]).outcome == WORKED


def test_bad_luck_is_seldom_taken_for_a_gain_and_a_true_gain_is_usually_seen():
    worked = rates(range(50_000, 50_008), (Recheck("easiest"), Recheck("set before", GAIN))).Worked
    assert worked[0].mean() <= 0.2 and worked[GAIN].mean() >= 0.6


def test_the_mixture_finds_the_peak_and_the_curvature_that_a_general_optimiser_does():
    rng = np.random.default_rng(0)
    student = np.repeat(np.arange(20), 6)
    design = rng.normal(size=(120, 2))
    credit = rng.random(120) < expit(design @ [1, -0.5] + rng.normal(size=20)[student])
    answers = mixture.Answers(student, credit * 1.0, np.ones(120), np.zeros(120), rng.random(120), rng.normal(size=20))
    fit = mixture.Mixture(answers, design, np.zeros(120))

    def depth(found):
        prior = mixture._USUAL + mixture._features(answers.lead) @ found[2:]
        chance = expit((design @ found[:2])[:, None] + mixture._STANDING + np.outer(answers.leeway, mixture._TURN))
        likelihood = np.log(np.where(credit[:, None], chance, 1 - chance)).reshape(20, 6, -1).sum(axis=1)
        return found @ found / 2 - (logsumexp(prior + likelihood, axis=1) - logsumexp(prior, axis=1)).sum()

    peak = minimize(depth, np.zeros(14)).x
    steps = 1e-3 * np.eye(14)
    curvature = [[depth(peak + a + b) - depth(peak + a) - depth(peak + b) + depth(peak) for a in steps] for b in steps]
    assert fit.effects == pytest.approx(peak[:2], abs=0.02)
    assert fit.covariance == pytest.approx(np.linalg.inv(np.array(curvature) * 1e6)[:2, :2], abs=0.003)


@pytest.fixture(scope="module")
def term():
    folder = Path(__file__).parents[1] / "term"
    return Classroom.from_files([*sorted(folder.glob("*.xlsx")), *sorted(folder.glob("Exit*"))], folder / "tags.csv")


@pytest.mark.parametrize("last_day", ["2026-11-27", "2026-12-31"])
def test_in_the_term_the_reteach_of_brackets_worked_and_that_of_reverse_percentages_did_not(term, last_day):
    room = term.where(term.time < np.datetime64(last_day))
    first, second = (tuple(room.of_class(name).students) for name in ("9X1", "9X2"))
    brackets = Lesson(date(2026, 10, 20), "Expanding brackets", second)
    percentages = [Lesson(date(2026, 11, 24), "Reverse percentages", students) for students in (first, second)]
    room = room.with_background(Background((brackets, *percentages)))
    assert judge(room, brackets).outcome == WORKED
    assert {judge(room, lesson).outcome for lesson in percentages} <= {NOT_YET, CANNOT_TELL}
