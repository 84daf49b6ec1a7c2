"""Sheets, rechecks, and how they print."""

import html
import io
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from kt_core import Classroom, create_model
from kt_core.classroom import Background, Lesson
from kt_core.classroom.mentions import NameFinder
from kt_core.classroom.questions import Question
from kt_core.importing import Upload
from kt_core.importing.pictures import read_picture
from kt_core.records.rows import Asked
from kt_core.records.wording import wording_of
from kt_core.sample.term import RETEACH, sample_files
from kt_core.teaching import Bank, Standing, needs_me, propose, recheck, reteach, root_gaps, sheet, starter
from kt_core.teaching.bank import Item, Materials
from kt_core.teaching.plan import slips
from kt_core.teaching.rechecks import least_sure
from kt_core.views.gift import gift_file
from kt_core.views.handouts import lesson_pdf, recheck_pdf

NOBODY = NameFinder.of([])


@pytest.fixture(scope="module")
def bank():
    """8A of the sample. One question names a child, and those on times tables have lost their wording."""
    log, tags, edges, *_ = sample_files().values()
    new = {text: f"Q{number}" for number, text in enumerate(tags.question[tags.concept == "Times tables"], 1)}
    named = tags.question[tags.concept == "Dividing fractions"]
    new |= {text: f"Kofi Ansah asks: {text}" for text in named}
    course = Classroom.from_frames(log.replace({"question": new}), tags.replace({"question": new}), edges)
    model = create_model("logistic").fit(course)
    room = course.of_class("8A")
    standing = Standing(room, model.mastery(room), course=course)
    return Bank(standing, model, Materials({"Times tables": ("https://example.org/tables #1 *now*",)}))


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def with_background(bank, **known):
    room = bank.standing.room.with_background(Background(**known))
    return Standing(room, bank.model.mastery(room))


def test_the_proposal_is_the_planted_weakness_and_three_or_four_groups_on_other_concepts(bank):
    plan = propose(bank.standing)
    assert plan.concept == "Dividing fractions"
    assert len(plan.groups) in (3, 4) and plan.concept not in plan.groups.values()
    assert slips(bank.standing, plan.concept)["count"].iloc[0] >= 5


def test_what_was_just_retaught_is_not_proposed_until_three_weeks_pass_without_marks(bank):
    day = RETEACH.day + timedelta(days=100)
    standing = with_background(bank, lessons=(Lesson(day, "Dividing fractions", RETEACH.students),))
    assert "Dividing fractions" not in propose(standing, day).lessons(RETEACH.students)
    assert propose(standing, day + timedelta(days=21)).concept == "Dividing fractions"


def test_an_untaught_concept_is_in_no_advice_and_on_no_sheet(bank):
    concept = "Dividing fractions"
    standing = with_background(bank, untaught=frozenset({("8A", concept)}))
    students = standing.room.students
    without = Bank(standing, bank.model)
    taught = propose(standing).lessons(students)
    assert concept not in {*taught, *reteach(standing).concept, *needs_me(standing).concept}
    assert not set(recheck(without, taught)) & set(standing.questions_on(concept))
    for student in students[:8]:
        assert concept not in {*root_gaps(standing, student).concept, *(own.concept for own in sheet(without, student))}


def test_a_sheet_begins_at_the_root_gap_with_questions_near_70_percent_that_were_not_lately_right(bank):
    room = bank.standing.room
    answers = room.answers().drop_duplicates(["student", "question"], keep="last")
    lately_right = answers[(answers.credit == 1) & (answers.time >= answers.time.max() - timedelta(days=28))]
    forecast = bank.model.forecast(room, room.qmatrix()).set_index(["student", "question"]).p
    compared = 0
    for student in room.students:
        parts = sheet(bank, student)
        assert [parts[0].concept] == root_gaps(bank.standing, student).concept[:1].tolist() or not len(
            root_gaps(bank.standing, student)
        )
        right = set(lately_right.question[lately_right.student == student])
        assert not right & {room.questions[code] for part in parts for code in part.questions + part.redo}
        pool = bank.on(parts[0].concept)
        distance = abs(forecast[student][room.questions[pool.index[pool.worded]]] - 0.7).drop(right, errors="ignore")
        chosen = room.questions[parts[0].questions]
        assert np.allclose(np.sort(distance[chosen]), np.sort(distance)[:4])
        compared += len(distance) > 4
    assert compared > 10


def test_a_recheck_covers_what_was_retaught_and_a_doubt_and_stays_off_the_sheets(bank):
    room = bank.standing.room
    chosen = recheck(bank, {"Adding unlike fractions": room.students, "Mixed numbers": room.students[:8]})
    concepts = room.concepts[room.tags_of(np.array(chosen))[1]].tolist()
    assert concepts[:8] == ["Adding unlike fractions"] * 4 + ["Mixed numbers"] * 4 and len(set(chosen)) == 10
    assert set(concepts[8:]) <= set(least_sure(bank.standing).index[:4]) - set(concepts[:8])
    assert not set(starter(bank, "Adding unlike fractions", chosen).questions) & set(chosen)


def test_a_question_with_a_doubted_key_is_never_handed_out(bank):
    (flagged,) = np.flatnonzero(bank.standing.questions.flag != "")
    assert flagged not in bank.questions.index


def test_each_student_gets_one_page_that_names_nobody_else(bank):
    students = bank.standing.room.students
    saved = io.BytesIO()
    Image.new("RGB", (300, 900)).save(saved, "png")
    pictures = dict.fromkeys(bank.standing.room.sources[::2], read_picture(Upload("tall.png", saved.getvalue())))
    illustrated = Bank(bank.standing, bank.model, replace(bank.materials, pictures=pictures))
    first, *rest = pages(lesson_pdf(illustrated, propose(bank.standing), "8A"))
    sheets, answers = rest[: len(students)], " ".join(rest[len(students) :])
    assert sorted([name for name in students if name in text] for text in sheets) == sorted([name] for name in students)
    assert "Student A asks" in first and "Answers" in answers
    assert not any(word in text for name in students for word in name.split() for text in (first, answers))
    on_tables = [text for text in sheets if "Times tables" in text]
    assert on_tables and all("https://example.org/tables #1 *now*" in text for text in on_tables)
    assert any("Exit ticket 1: Q" in text for text in on_tables) and "type or upload" in answers


AWKWARD = r'#panic("x") $a$ {=1 ~2} <b>x</b> & 3:4 \n [html] %50% // no'


def test_a_recheck_prints_its_text_as_typed_and_its_answers_apart():
    item = Item("Test: Q1", AWKWARD, (), ("*42*",), None)
    quiz, answers = pages(
        recheck_pdf(
            [item, item._replace(text="")], [Asked(1, 0, "1", maximum=3), Asked(2, 0, "2")], "Recheck", "8A", NOBODY
        )
    )
    assert AWKWARD in quiz and "3 marks" in quiz and "again: Test: Q1" in quiz
    assert "*42*" in answers and "42" not in quiz


def read_gift(content):
    """(stem, [(sign, answer)]) for each question, by the format's own rules: a backslash escapes what follows."""
    plain = r"(?:\\.|[^\\~=#{}:])*"

    def text(field):
        form, words = re.fullmatch(r"(\[plain\])?(.*)", re.sub(r"\\([~=#{}:\\])", r"\1", field).strip()).groups()
        return words if form else html.unescape(words)

    for block in content.decode().strip().split("\n\n"):
        stem, answers = re.fullmatch(rf"::{plain}::\[html\]({plain})\{{((?:[=~]{plain})*)\}}", block).groups()
        assert "<" not in stem
        yield text(stem), [(sign, text(answer)) for sign, answer in re.findall(rf"([=~])({plain})", answers)]


def test_gift_keeps_text_as_text_and_names_no_child():
    items = [
        Item("", AWKWARD, (), ("x = {3}", "%5"), None),
        Item("", "Which is Kofi Ansah's?\n\n$CATEGORY: x", ("a ~ b", AWKWARD), (AWKWARD,), None),
        Item("Test: Q1", "", (), (), None),
    ]
    assert list(read_gift(gift_file(items, "Recheck:: 1", NameFinder.of(["Kofi Ansah"])))) == [
        (AWKWARD, [("=", "x = {3}"), ("=", "%5")]),
        ("Which is Student A's? $CATEGORY: x", [("~", "a ~ b"), ("=", AWKWARD)]),
        ("Answer Test: Q1 again.", []),
    ]


def test_a_label_is_printed_as_a_question_only_if_it_reads_as_one():
    worded = ["Expand 3(x + 4)", "Double 7", "Name a prime number", "What is a noun?", "7 × 8", "Rechne 3 mal 4"]
    bare = ["Q3a", "Test 2 Q3", "Adding fractions", "Fractions 1", "3a Ratio", "item_0412", "Exercise 01"]
    labels = pd.Series(worded + bare)
    assert labels[labels.map(lambda label: wording_of(Question(label))) != ""].tolist() == worded
