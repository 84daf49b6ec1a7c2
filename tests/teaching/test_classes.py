import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from kt_core import Classroom
from kt_core.classroom import Background
from kt_core.teaching.classes import BEHIND, CAUGHT_UP, WEAK_EVERYWHERE, compare_classes

CONCEPTS = [f"Concept {number}" for number in range(8)]


def term(seed=0, shifts=None, lead=1.0, until_quiz=9):
    """Set A is `lead` logits stronger than Set B. `shifts` moves (class, concept) in the quizzes up to `until_quiz`."""
    rng = np.random.default_rng(seed)
    ease = {(concept, quiz, n): rng.normal(0.6, 0.4) for concept in CONCEPTS for quiz in range(3) for n in range(4)}
    rows = []
    for name, standing in ("A", lead), ("B", 0):
        for number in range(30):
            ability = standing + rng.normal(0, 0.7)
            bent = dict(zip(CONCEPTS, rng.normal(0, 0.5, len(CONCEPTS)), strict=True))
            for (concept, quiz, n), easy in ease.items():
                shift = (shifts or {}).get((name, concept), 0) * (quiz <= until_quiz)
                points = rng.binomial(n + 1, expit(ability + bent[concept] + easy + shift))
                question = f"{concept}, quiz {quiz}, task {n}"
                rows.append((f"{name}{number}", name, question, concept, f"Quiz {quiz}", quiz, points, n + 1))
    return pd.DataFrame(rows, columns=["student", "class", "question", "concept", "quiz", "time", "points", "maximum"])


def compared(log, background=None):
    room = Classroom.from_frames(log, log[["question", "concept"]].drop_duplicates())
    room = room.with_background(background or Background())
    share = room.tally(room.points) / np.maximum(room.tally(room.maximum), 1)
    return compare_classes(room, pd.DataFrame({"mastery": share.ravel()}))


def firm(comparison):
    table = comparison.concepts
    table = table[table.finding.isin([BEHIND, CAUGHT_UP, WEAK_EVERYWHERE])]
    return {row.concept: (row.finding, row.classes) for row in table.itertuples()}


def test_a_strong_class_that_is_only_level_on_a_concept_is_behind_on_it():
    assert firm(compared(term(shifts={("A", "Concept 2"): -1.2}))) == {"Concept 2": (BEHIND, ("A",))}


def test_a_concept_that_both_fail_is_the_courses_problem():
    shifts = {("A", "Concept 5"): -3, ("B", "Concept 5"): -3}
    assert firm(compared(term(shifts=shifts))) == {"Concept 5": (WEAK_EVERYWHERE, ("A", "B"))}


def test_a_gap_that_the_latest_quiz_no_longer_shows_has_closed():
    log = term(shifts={("B", "Concept 1"): -1.8}, until_quiz=1)
    assert firm(compared(log)) == {"Concept 1": (CAUGHT_UP, ("B",))}


def test_a_class_that_is_weaker_all_round_is_seldom_called_behind_on_anything():
    assert sum(bool(firm(compared(term(seed)))) for seed in range(20)) <= 2


def test_marks_are_points_over_maximum_on_the_shared_questions_alone():
    log = term()
    log = log[(log["class"] == "A") | (log.quiz != "Quiz 0")]
    totals = log[log.quiz != "Quiz 0"].groupby(["concept", "class"])[["points", "maximum"]].sum()
    cells = compared(log).cells.set_index(["concept", "class"])
    assert cells.marks.to_dict() == pytest.approx((totals.points / totals.maximum).to_dict())


def test_a_concept_that_one_of_two_classes_has_not_been_taught_is_not_compared():
    untaught = Background(untaught=frozenset({("B", "Concept 3")}))
    comparison = compared(term(shifts={("B", "Concept 3"): -4}), untaught)
    assert "Concept 3" not in set(comparison.cells.concept) and not firm(comparison)


def test_classes_that_share_no_question_are_not_compared():
    log = term()
    assert compared(log[(log["class"] == "A") == (log.quiz == "Quiz 0")]) is None
