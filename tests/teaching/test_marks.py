from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, teaching
from kt_core.teaching import wording
from kt_core.teaching.level_reasons import level_reasons
from kt_core.teaching.levels import USUAL


def room_of(rows, columns, tags=None):
    return Classroom.from_frames(pd.DataFrame(rows, columns=columns.split()), tags)


def test_every_percentage_is_rounded_as_by_hand():
    for maximum in range(1, 201):
        by_hand = [int((Decimal(100 * points) / maximum).quantize(1, ROUND_HALF_UP)) for points in range(maximum + 1)]
        assert wording.whole_percent(np.arange(maximum + 1) / maximum).tolist() == by_hand


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_level_agrees_with_the_percentage_shown(kind):
    mastery = np.array([0.4949, 0.495, 0.7949, 0.795], kind)
    mastery = np.concatenate([mastery, np.nextafter(mastery, kind(0))])
    shown = np.array([int(wording.percent(share)[:-1]) for share in mastery])
    assert USUAL.codes(mastery).tolist() == np.digitize(shown, [50, 80]).tolist()


@pytest.mark.parametrize(
    ("points", "maximum", "words"),
    [
        (1, 5, "1 of 5 marks"),
        (0, 1, "0 of 1 mark"),
        (2.5, 10, "2.5 of 10 marks"),
        (1 / 3, 1200, "0.33 of 1,200 marks"),
        (0, 0, "no answers yet"),
    ],
)
def test_marks_read_as_a_teacher_writes_them(points, maximum, words):
    assert wording.marks(points, maximum) == words


def test_scores_add_up_marks_and_count_a_second_try_once():
    rows = [
        ("Ann", "Test", "1", 1, 1),
        ("Ann", "Test", "2", 2, 10),
        ("Ann", "Test", "2", 3.5, 10),
        ("Ann", "Mock", "1", 0, 4),
        ("Bob", "Test", "1", 0, 1),
        ("Bob", None, "Drill", 0, 1),
        ("Bob", None, "Drill", 1, 1),
    ]
    table = teaching.scores(room_of(rows, "student quiz question points maximum"))
    expected = [["Ann", "Test", 4.5, 11], ["Ann", "Mock", 0, 4], ["Bob", "Test", 0, 1], ["Bob", "", 1, 2]]
    assert table.to_numpy().tolist() == expected


def test_the_commonest_wrong_answer_gathers_its_spellings():
    expand = ["3x + 4", "3x+4", "3X + 4", "3x + 4", "3x + 12", "7x", "7x", None]
    halves = ["1 1/2", "11/2", "3/2", "3/2", "3/2", "2", None, None]
    rows = [(f"S{n}", "Expand", choice, choice == "3x + 12") for n, choice in enumerate(expand)]
    rows += [(f"S{n}", "Halve 3", choice, choice == "3/2") for n, choice in enumerate(halves)]
    tags = pd.DataFrame({"question": ["Expand", "Halve 3"], "concept": ["Brackets", "Fractions"]})
    room = room_of(rows, "student question choice correct", tags)
    table = teaching.wrong_answers(room)
    assert table[["text", "answered", "students"]].to_numpy().tolist() == [
        ["4 wrote 3x + 4", 8, ("S0", "S1", "S2", "S3")]
    ]
    assert teaching.wrong_answers(room, "Fractions").empty
    assert teaching.wrong_answers(room, "Brackets", ["S0", "S5", "S6"]).text.tolist() == ["2 wrote 7x"]
    assert teaching.wrong_answers(room_of([("Ann", "1", 0)], "student question correct")).empty


@pytest.mark.parametrize(
    ("own", "others", "mastery", "reason"),
    [
        ("00001111", "11011101", 0.85, "better lately"),
        ("11110000", "11011101", 0.2, ""),
        ("11111100", "11011101", 0.3, "weaker lately"),
        ("10101010", "00100000", 0.85, "the questions were hard"),
        ("11111111", "11011101", 0.9, ""),
        ("1", "1", 0.6, "the questions were easy"),
        ("11101110", "11011101", np.nan, ""),
    ],
)
def test_a_level_that_seems_to_deny_the_marks_gets_a_true_reason(own, others, mastery, reason):
    marks = {"Ann": own} | {f"S{n}": others for n in range(9)}
    rows = [
        (student, f"Quiz {place // 4}", f"{concept} number {place}", int(mark), concept)
        for student, answers in marks.items()
        for concept, given in (("Ratio", answers), ("Shape", "1110" * 6))
        for place, mark in enumerate(given)
    ]
    log = pd.DataFrame(rows, columns=["student", "quiz", "question", "correct", "concept"])
    room = Classroom.from_frames(log, log[["question", "concept"]])
    cell = room.student_codes(["Ann"]), room.concepts.get_indexer(["Ratio"])
    assert level_reasons(room, *cell, np.array([mastery])).tolist() == [reason]
