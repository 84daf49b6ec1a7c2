import random

import pytest

from kt_core.classroom.mentions import Mask, NameFinder

ROSTER = {
    "grace": ["Grace Long", "40110", "g.long27@school.example"],
    "bob": ["Ray, Bob", "S12"],
    "jose": ["José María García"],
    "sean": ["Seán O'Brien"],
    "mark": ["Mark McDonald"],
    "may": ["May Newton"],
    "lukas": ["Łukasz Müller"],
    "ana": ["Ana de Souza (77123)"],
    "wang": ["王小明"],
    "kim": ["김민준"],
    "priya": ["प्रिया शर्मा"],
    "an": ["An Li"],
    "nickname": ["Zed"],
    "test": ["Test Student"],
}
FINDER = NameFinder(ROSTER)


def found(text):
    return [(text[mention.start : mention.end], *mention.students, mention.kind) for mention in FINDER.find(text)]


@pytest.mark.parametrize(
    ("student", "spellings"),
    {
        "grace": "Grace Long|LONG, grace|grace_long|GraceLong|gracelong|longgrace|40110|G.Long27@School.example|"
        "glong27|Gra\u200bce Long|Ｇｒａｃｅ Ｌｏｎｇ|Grace\u00a0Long",
        "jose": "Jose Garcia|GARCÍA, José María|Jose\u0301 Garci\u0301a",
        "sean": "Sean O’Brien|sean obrien|OBrien Sean",
        "mark": "Mark Mcdonald|MARK MCDONALD|MarkMcDonald",
        "lukas": "Lukasz Muller|Lukasz Mueller",
        "ana": "Ana de Souza|Souza, Ana|77123",
        "wang": "王小明|王 小明",
        "kim": "김민준",
        "priya": "शर्मा प्रिया",
        "an": "an li|Li An",
        "nickname": "zed",
        "test": "Test Student",
    }.items(),
)
def test_a_full_name_is_found_however_it_is_written(student, spellings):
    for spelling in spellings.split("|"):
        assert found(f"Week 3: {spelling} (copy)") == [(spelling, student, "full")]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Grace retake", "Student A retake"),
        ("long_resit", "Student A_resit"),
        ("Retake: Long", "Retake: Student A"),
        ("Long", "Student A"),
        ("Extra work for Long", "Extra work for Student A"),
        ("Long's paper", "Student A's paper"),
        ("Long needs help", "Student A needs help"),
        ("G. Long week 2", "Student A week 2"),
        ("Mark struggles with ratio", "Student A struggles with ratio"),
        ("Well done, May!", "Well done, Student A!"),
        ("Newton resit", "Student A resit"),
        ("Bobs Test", "Student A Test"),
        ("le devoir d'Ana", "le devoir d'Student A"),
        ("Set for Łuka… week 2", "Set for Student A… week 2"),
        ("S12 retake", "Student A retake"),
        ("小明的补考", "Student A的补考"),
        ("김민준의 재시험", "Student A의 재시험"),
        ("Bob gives Grace 3. How many has Bob?", "Student A gives Student B 3. How many has Student A?"),
    ],
)
def test_part_of_a_name_is_replaced_where_it_reads_as_a_person(text, masked):
    assert Mask(FINDER)(text) == masked
    assert {kind for *_, kind in found(text)} <= {"part", "full"}


@pytest.mark.parametrize(
    "text",
    [
        "Long division",
        "Retake: long division",
        "Short and Long Division",
        "How long is a long ray?",
        "Long journeys",
        "Ray diagrams",
        "Mark scheme",
        "Mark the point (2, 3)",
        "May mock, 12 May 2026",
        "Newton's laws",
        "An angle is acute",
        "Test 3: student survey",
        "S12",
        "4 0 1 1 0 and 401105",
        "Graceful bobsleighs de luxe",
        "Student 07 and Student A",
    ],
)
def test_everyday_words_are_left_alone(text):
    assert Mask(FINDER)(text) == text


def test_an_everyday_word_is_still_reported_so_that_a_teacher_can_choose():
    assert found("Long division") == [("Long", "grace", "word")]
    assert found("Grace retake") == [("Grace", "grace", "part")]


def test_the_reader_keeps_their_own_name_and_a_namesake_does_not():
    finder = NameFinder.of(["Ann Lee", "Ann Wu", "Bob Lee"])
    text = "Ann Lee, Ann Wu and Bob Lee. Well done, Ann."
    assert Mask(finder, "Ann Lee")(text) == "Ann Lee, Student A and Student B. Well done, Ann."


def test_no_word_of_an_unusual_name_survives_any_mix_of_names_and_punctuation():
    draw = random.Random(0)
    parts = ["".join(draw.choices("bcdfgkvxzéö", k=5)).title() for _ in range(40)]
    finder = NameFinder.of(f"{first} {last}" for first, last in zip(parts[:20], parts[20:], strict=True))
    for _ in range(300):
        words = [draw.choice([str, str.upper, str.lower])(draw.choice([*parts, "quiz", "7"])) for _ in range(6)]
        text = "".join(word + draw.choice([" ", ", ", "_", "-", ".", "/", " & ", "'s ", "\n"]) for word in words)
        masked = Mask(finder)(text).casefold()
        assert not [part for part in parts if part.casefold() in masked], text
