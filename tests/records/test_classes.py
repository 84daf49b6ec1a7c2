"""Files of several classes, papers that another class has sat, and students who change class."""

from itertools import permutations

import numpy as np
import pytest

from kt_core import Classroom
from kt_core.importing import ReadOptions
from kt_core.records import courses, papers, roster, summary
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches
from kt_core.records.room import classroom
from kt_core.records.undo import undo
from kt_core.records.uploads.preview import NEW, Topic
from tests.records.sheets import NAMES, form, marks_of, sheet

UNNAMED = Ledger.for_class("")
FIRST, SECOND = NAMES[:12], NAMES[12:]
CLASSES = ["9X1"] * 12 + ["9X2"] * 11 + ["9 x2"]
WORDED = [f"Work out {number} × 7" for number in range(5)]
EMAILS = [f"{name[0]}{name.split()[1]}@school.example".lower() for name in NAMES]


def rosters(ledger):
    return {own.name: sorted(roster.table(ledger.opened(own.id)).student) for own in ledger.classes}


@pytest.fixture(scope="module")
def two_classes(add):
    ledger = add(UNNAMED, sheet(marks_of(0), names=FIRST), "9X1 Test 1.csv").ledger
    return add(ledger, sheet(marks_of(1), names=SECOND), "9X2 Test 1.csv").ledger


def test_a_paper_that_another_class_has_sat_is_recognised_by_its_name(two_classes):
    assert rosters(two_classes) == {"9X1": FIRST, "9X2": SECOND}
    assert (list(papers.names(two_classes).values()), len(two_classes.questions)) == (["Test 1"], 5)


def test_a_paper_of_the_same_name_with_other_maxima_is_another_paper(add, two_classes):
    third = sheet(3 * marks_of(2), names=[f"{name}son" for name in FIRST])
    assert add(two_classes, third, "9X3 Test 1.csv").papers != ("Test 1",)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_form_for_both_sets_and_their_markbooks_make_two_classes_in_any_order(add, order):
    careless = ["ann roe", "Ben", "Cara D", *NAMES[3:22], "Wyn", "ZOE HU"]
    files = [
        (form(marks_of(0, 24), WORDED, careless, classes=CLASSES, emails=EMAILS), "Ticket.csv"),
        (sheet(marks_of(1), names=FIRST), "9X1 Test 1.csv"),
        (sheet(marks_of(2), names=SECOND), "9X2 Test 1.csv"),
    ]
    ledger = UNNAMED
    for place in order:
        preview = add(ledger, *files[place])
        assert not preview.undecided
        ledger = preview.ledger
    assert (rosters(ledger), len(ledger.papers)) == ({"9X1": FIRST, "9X2": SECOND}, 2)
    assert classroom(ledger).answers().groupby("class").size().tolist() == [120, 120]


def test_a_file_with_no_class_column_is_split_by_the_rosters(add, two_classes):
    preview = add(two_classes, form(marks_of(3, 24), WORDED))
    assert (preview.classes, preview.new_students, len(preview.ledger.uploads)) == (("9X1", "9X2"), (), 3)
    assert classroom(preview.ledger).answers().groupby("class").size().tolist() == [120, 120]


def test_the_rosters_outweigh_a_file_named_after_the_wrong_class(add, two_classes):
    assert add(two_classes, sheet(marks_of(3), names=SECOND), "9X1 Test 2.csv").classes == ("9X2",)


def test_a_class_can_be_kept_as_a_section_and_the_store_does_so_unasked(add, store, file):
    lines = form(marks_of(0, 24), WORDED, classes=CLASSES)
    kept = add(Ledger.for_class("Year 9"), lines, class_={"9X2": "Year 9"}).ledger
    for ledger in kept, store.ledger(store.create_class("Year 9", [file(*lines)])):
        assert (rosters(ledger), roster.table(ledger).section.nunique()) == ({"Year 9": NAMES}, 2)
    assert Classroom.from_files([file(*lines)]).classes.tolist() == ["9X1", "9X2"]


def test_undoing_the_upload_that_made_a_class_takes_the_class_away(two_classes):
    assert rosters(undo(two_classes, two_classes.uploads[-1].step)) == {"9X1": FIRST}


def test_namesakes_in_two_classes_keep_their_own_marks(add):
    second = ["Ann Roe", *SECOND[1:]]
    ledger = UNNAMED
    for test in 1, 2:
        for name, names in ("9X1", FIRST), ("9X2", second):
            ledger = add(
                ledger, sheet(marks_of([test, len(name + names[1])]), names=names), f"{name} Test {test}.csv"
            ).ledger
    answers = classroom(ledger).answers().groupby("student").size()
    assert (len(answers), answers["Ann Roe (9X1)"], answers["Ann Roe (9X2)"]) == (24, 10, 10)


def test_a_namesake_among_strangers_is_asked_about_where_nothing_names_the_sets(add):
    first = add(Ledger.for_class("8B"), sheet(marks_of(0), WORDED), "Monday.csv").ledger
    preview = add(first, sheet(marks_of(1), WORDED, ["Ann Roe", *SECOND[1:]]), "Tuesday.csv")
    assert [(query.about, query.chosen) for query in preview.undecided] == [("Ann Roe", NEW)]


def test_a_student_in_another_classs_file_is_offered_a_move_and_keeps_their_marks(add, two_classes):
    lines = sheet(marks_of(4, 13), names=[*SECOND, "Ann Roe"])
    assert add(two_classes, lines, "9X2 Test 2.csv").query(Topic.MOVE).chosen is False
    moved = add(two_classes, lines, "9X2 Test 2.csv", move={"Ann Roe": True}).ledger
    assert rosters(moved) == {"9X1": FIRST[1:], "9X2": ["Ann Roe", *SECOND]}
    own = classroom(moved).of_class("9X2").answers().query("student == 'Ann Roe'")
    assert own["class"].tolist() == ["9X1"] * 5 + ["9X2"] * 5
    assert not add(moved, sheet(marks_of(0), names=FIRST), "9X1 Test 1.csv").changes_anything
    assert not add(moved, sheet(marks_of(5, 13), names=[*SECOND, "Ann Roe"]), "9X2 Test 3.csv").query(Topic.MOVE)


@pytest.mark.parametrize("order", [1, -1])
def test_a_namesake_who_missed_their_classs_first_quiz_overwrites_nothing(add, two_classes, order):
    files = [(marks_of(4), FIRST, "9X1 Test 2.csv"), (marks_of(5, 13), [*SECOND, "Ann Roe"], "9X2 Test 2.csv")]
    ledger = two_classes
    for marks, names, file in files[::order]:
        preview = add(ledger, sheet(marks, names=names), file)
        assert (preview.added, preview.undecided) == (marks.size, [])
        ledger = preview.ledger
    assert rosters(ledger) == {"9X1": ["Ann Roe (9X1)", *FIRST[1:]], "9X2": ["Ann Roe (9X2)", *SECOND]}


def test_next_years_class_sits_the_same_paper_with_students_of_its_own(add, two_classes):
    preview = add(courses.new_year(two_classes, ["9X1"]), sheet(marks_of(6), names=FIRST), "9X1 Test 1.csv")
    assert (preview.papers, len(preview.new_students), preview.added) == (("Test 1",), 12, 60)


def test_the_receipt_names_each_new_student_and_the_teacher_can_say_who_they_are(add):
    first = add(Ledger.for_class("8B"), sheet(marks_of(0)), "One.csv").ledger
    lines = sheet(marks_of(1), names=["Annie", "Zed", *NAMES[2:]])
    preview = add(first, lines, "Two.csv")
    assert preview.new_students == ("Annie", "Zed")
    assert list(preview.query(Topic.STUDENT).options) == [NEW, "Ann Roe", "Ben Ek"]
    said = add(first, lines, "Two.csv", student={"Annie": NEW, "Zed": "Ben Ek"})
    assert (said.new_students, near_matches(said.ledger)) == (("Annie",), [])
    assert summary.students(said.ledger).set_index("student").answers["Ben Ek"] == 10


def test_names_that_differ_by_an_accent_are_one_student_until_they_share_a_file(add):
    ledger = Ledger.for_class("8B")
    sizes = []
    for day, names in enumerate((["Văn Hùng"], ["Văn Hưng"], ["Văn Hùng", "Văn Hưng"])):
        ledger = add(ledger, sheet(marks_of(day), names=[*names, *NAMES]), f"Day {day}.csv").ledger
        sizes.append(summary.students(ledger).query("student.str.startswith('Văn')").answers.tolist())
    assert sizes == [[5], [10], [10, 10]]


def test_two_students_of_one_name_in_one_list_stay_the_same_two(add):
    names = ["Sam Lee", *NAMES[:10], "Sam Lee"]
    marks = np.r_[np.ones((1, 5), int), marks_of(0, 10), np.zeros((1, 5), int)]
    options = ReadOptions(namesakes=True)
    ledger = add(Ledger.for_class("8B"), sheet(marks, names=names), "One.csv", options).ledger
    assert not add(ledger, sheet(marks, names=names), "One.csv", options).changes_anything
    marks[1:-1] = marks_of(1, 10)
    room = classroom(add(ledger, sheet(marks, names=names), "Two.csv", options).ledger)
    assert room.tally(room.credit).sum(1)[room.students.str.startswith("Sam")].tolist() == [10, 0]


def test_undoing_a_classs_only_upload_keeps_the_sections_set_by_hand(add):
    ledger = add(Ledger.for_class("8B"), sheet(marks_of(0))).ledger
    ledger = roster.set_section(ledger, roster.in_class(ledger)[:6], "Top")
    again = add(undo(ledger, ledger.uploads[0].step), sheet(marks_of(0))).ledger
    assert roster.table(again).section.tolist() == ["Top"] * 6 + [""] * 6
