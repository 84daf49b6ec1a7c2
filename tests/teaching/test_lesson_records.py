"""Plans, lessons and practice in the ledger."""

import io
from datetime import date, timedelta

import pytest
from PIL import Image

from kt_core.errors import DataError
from kt_core.importing import Upload
from kt_core.importing.pictures import read_picture
from kt_core.importing.practice import read_practice
from kt_core.records import lessons, paper_making, papers, plans, practice, questions, roster, tags, typed_marks, undo
from kt_core.records.ledger import Ledger
from kt_core.records.paper_making import Draft
from kt_core.records.plans import Plan
from kt_core.records.room import classroom
from kt_core.records.rows import Student
from kt_core.teaching import judge
from kt_core.teaching.sequence import quizzes_either_side
from kt_core.teaching.verdict import WAITING, WORKED

NAMES = [f"Pupil {letter}" for letter in "ABCDEFGH"]
TODAY = date.today()


def marked(ledger, paper, mark):
    asked = questions.on_paper(ledger, paper)
    changes = [typed_marks.Change(student, own.id, mark) for student in roster.in_class(ledger) for own in asked]
    return typed_marks.enter(ledger, [typed_marks.Stroke(changes)])


def last_step(ledger):
    return list(ledger.history)[-1].step


@pytest.fixture(scope="module")
def ledger():
    """Eight students, who got nothing in today's quiz on brackets."""
    made, first = Ledger.for_class("8B").with_ids(len(NAMES))
    made = made.put(*(Student(own, made.class_id, name) for own, name in enumerate(NAMES, first)))
    drafts = [Draft(f"Q{n}", concepts=("Brackets",), text=f"Expand {n}(x + 1)", key=f"{n}x + {n}") for n in range(2, 6)]
    made = paper_making.make_paper(made, "Quiz", drafts)
    return marked(made, papers.named(made, "Quiz").id, 0)


def test_a_plan_is_kept_with_its_empty_group_and_can_be_undone(ledger):
    plan = Plan("Brackets", {1: "Ratio", 2: "Angles"}, {NAMES[0]: 1, NAMES[1]: 1})
    first = plans.keep(ledger, NAMES, plan)
    moved = plans.keep(first, NAMES, plan.with_group(2, "Angles", [NAMES[0]]))
    assert plans.kept(ledger, NAMES) is None and plans.kept(first, NAMES) == plan
    assert plans.kept(moved, NAMES).members == {NAMES[0]: 2, NAMES[1]: 1}
    assert plans.kept(undo.undo(moved, last_step(moved)), NAMES) == plan
    assert plans.keep(first, NAMES, plan) is first
    assert plans.kept(plans.forget(moved, NAMES), NAMES) is None


def test_each_section_keeps_a_plan_of_its_own(ledger):
    front, back = NAMES[:4], NAMES[4:]
    first = Plan("Brackets", {1: "Ratio"}, {front[0]: 1})
    after = plans.keep(ledger, front, first)
    assert plans.kept(after, back) is None
    second = Plan("Angles", {1: "Area"}, {back[0]: 1}).numbered_apart(plans.numbers_taken(after, back))
    after = plans.keep(after, back, second)
    assert (plans.kept(after, front), plans.kept(after, back)) == (first, Plan("Angles", {2: "Area"}, {back[0]: 2}))


def test_a_plan_knows_when_marks_have_come_since(ledger):
    kept = plans.keep(ledger, NAMES, Plan("Brackets"))
    assert not plans.is_behind(kept, NAMES)
    assert plans.is_behind(marked(kept, papers.named(kept, "Quiz").id, 1), NAMES)


def test_a_quiz_a_lesson_and_its_recheck_on_one_day_keep_their_order(ledger):
    room = classroom(ledger)
    earlier = quizzes_either_side(room, TODAY, ["Brackets"])
    taught = lessons.record(ledger, TODAY, {"Brackets": NAMES}, earlier, room.sources)
    room = classroom(taught)
    assert judge(room, room.background.lessons[0]).outcome == WAITING

    (paper,) = lessons.waiting_rechecks(taught)
    drafts = paper_making.drafts_of(taught, questions.on_paper(taught, paper))
    assert [draft[:4] for draft in drafts[:1]] == [("1", 1, ("Brackets",), "Expand 2(x + 1)")]
    checked = marked(taught, paper, 1)
    room = classroom(checked)
    assert len(room.questions) == 4 and not lessons.waiting_rechecks(checked)
    verdict = judge(room, room.background.lessons[0])
    assert verdict.outcome == WORKED and verdict.reason.startswith("They got 32 of 32 marks")


def test_a_lesson_given_twice_is_one_and_takes_its_unsat_recheck_when_it_goes(ledger):
    asked = classroom(ledger).sources
    once = lessons.record(ledger, TODAY, {"Brackets": NAMES[:2]}, recheck=asked)
    twice = lessons.record(once, TODAY, {"Brackets": NAMES[1:3]}, recheck=asked)
    (lesson,) = classroom(twice).background.lessons
    assert lesson.students == tuple(NAMES[:3]) and len(twice.papers) == 2
    assert len(lessons.remove(twice, [row.id for row in twice.lessons]).papers) == 1
    sat = marked(twice, lessons.waiting_rechecks(twice)[0], 1)
    assert len(lessons.remove(sat, [row.id for row in sat.lessons]).marks) == 64


def test_a_lesson_needs_students_and_a_day_that_has_come(ledger):
    with pytest.raises(DataError, match="at least one student"):
        lessons.record(ledger, TODAY, {"Brackets": []})
    with pytest.raises(DataError, match="still to come"):
        lessons.record(ledger, TODAY + timedelta(days=1), {"Brackets": NAMES})


PRACTICE = """Year 8 practice

No.;Topic;Question;Correct answer;Link
1;brackets;Expand 2(x + 1);2x+2;
2;Brackets;"Expand 7(x; y)";=7x;https://example.org/a?b=1

3;Ratio;;;Sparx M110
"""


def test_practice_from_a_file_joins_the_course_once(ledger):
    table = read_practice(Upload("practice.csv", PRACTICE.encode()))
    after = practice.add_table(ledger, table)
    assert list(after.history)[-1].summary == "Added 1 practice question and 2 links"
    assert practice.links(after) == {"Brackets": ("https://example.org/a?b=1",), "Ratio": ("Sparx M110",)}
    answers = {source.text: source.right_answer for source in classroom(after).sources}
    assert answers["Expand 7(x; y)"] == "=7x" and answers["Expand 2(x + 1)"] == "2x+2" and len(answers) == 5
    assert practice.add_table(after, table) is after


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("concept,question,answer\nRatio,Simplify 6/8,03-Apr\n", 'row 2, column "answer": "03-Apr" is a date'),
        ("concept,question,answer\n,Simplify 6/8,3/4\n", 'row 2, column "concept"'),
        ("concept,question,answer\nRatio,,3/4\n", "the row has an answer"),
        ("concept,question,answer\nRatio,Q1,3/4\n", "only a number"),
        ("question,answer\nSimplify 6/8,3/4\n", 'no "concept" column'),
        ("concept,sum,answer,link\nRatio,6/8,3/4,\nRatio,,,p. 4\n", 'no "question" column'),
        ("name,score\nAnn,3\n", "no question or link column"),
    ],
)
def test_a_bad_practice_file_says_where(text, fault):
    with pytest.raises(DataError, match=fault):
        read_practice(Upload("practice.csv", text.encode()))


def drawn(kind, size=(40, 20), **options):
    saved = io.BytesIO()
    Image.new("RGB", size, "red").save(saved, kind, **options)
    return Upload("picture", saved.getvalue())


def test_questions_that_differ_only_in_their_pictures_stay_two(ledger):
    for width in (30, 40):
        ledger = practice.add_question(ledger, "Area", "Find the area", "6", read_picture(drawn("png", (width, 20))))
    assert len(set(practice.pictures(ledger).values())) == 2
    first, second = (asked.id for asked in ledger.questions if asked.practice)
    ledger = practice.revise(practice.remove(ledger, first), second, "Find its area", "8", None)
    assert not ledger.pictures and tags.by_question(ledger)[second] == ["Area"]
    assert classroom(ledger).sources[-1].text == "Find its area"
    with pytest.raises(DataError, match="set on a paper"):
        practice.remove(ledger, next(iter(ledger.questions)).id)


def test_a_photograph_is_kept_upright_and_small_and_without_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "The photographer"})  # on its side; the artist
    picture = read_picture(drawn("jpeg", (2400, 1200), exif=exif))
    assert Image.open(io.BytesIO(picture.content)).size == (600, 1200)
    assert picture.media_type == "image/jpeg" and b"photographer" not in picture.content


@pytest.mark.parametrize(
    "content", [b"", b"<svg xmlns='http://www.w3.org/2000/svg'/>", drawn("png", (400, 400)).content[:200]]
)
def test_a_bad_picture_is_refused_by_name(content):
    with pytest.raises(DataError, match=r"shape\.png: this is not a whole PNG"):
        read_picture(Upload("shape.png", content))
