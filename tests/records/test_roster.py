"""Matching students, offering near matches, and merging."""

import pandas as pd
import pytest

from kt_core.classroom import limits
from kt_core.records import concepts, plans, roster, summary
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches
from kt_core.records.room import classroom
from kt_core.records.undo import undo
from kt_core.records.uploads.preview import NEW, Marks

EMPTY = Ledger.for_class("8B")


@pytest.fixture
def sheets(add):
    """A class from one new quiz for each list of students, who are given by the columns named in `header`."""

    def build(*quizzes, header="Name", ledger=EMPTY):
        for students in quizzes:
            lines = [f"{header},Q1,Q2", *(f"{student},1,0" for student in students)]
            ledger = add(ledger, lines, paper=NEW).ledger
        return ledger

    return build


def names(ledger):
    return roster.table(ledger).student.tolist()


def test_a_name_matches_in_another_order_case_or_accent(sheets):
    ledger = sheets(["José García", "Ann Lee"], ['"GARCIA, JOSE"', '"lee, ann"'])
    assert names(ledger) == ["José García", "Ann Lee"]


def test_an_email_matches_under_another_name(sheets):
    ledger = sheets(["Ann Lee,al@school.example"], ["Annie Park,AL@school.example"], header="Name,Email")
    assert names(ledger) == ["Ann Lee"]


def test_one_name_with_two_ids_is_two_students(sheets):
    ledger = sheets(["Ann Lee,007", "Ann Lee,008"], ["Ann Lee,008"], header="Name,Student ID")
    assert summary.students(ledger).set_index("student").answers.to_dict() == {"Ann Lee (007)": 2, "Ann Lee (008)": 4}


def test_a_namesake_in_another_section_is_offered_and_not_merged(sheets):
    ledger = sheets(["Ann Lee,A", "Bo Chan,A"], ["Ann Lee,B", "Cy Diaz,B", "Di Eze,B"], header="Name,Section")
    assert len(names(ledger)) == 5
    assert [match.older_name for match in near_matches(ledger)] == ["Ann Lee"]


def test_a_whole_section_under_another_label_still_matches(sheets):
    ledger = sheets(["Ann Lee,8B", "Bo Chan,8B"], ["Ann Lee,Maths 8", "Bo Chan,Maths 8"], header="Name,Section")
    assert roster.table(ledger).section.tolist() == ["Maths 8"] * 2


@pytest.mark.parametrize(
    ("first", "second", "offered"),
    [
        ("Imogen Whitacre", "Imogen Whitaker", True),
        ("Imogen Whitacre", "Imogen", True),
        ("Imogen Whitacre", "Imogen W.", True),
        ("Imogen Whitacre", "Imogen Rose Whitacre", True),
        ("Imogen Whitacre", "imogen.whitacre@school.example", True),
        ("Christopher Lee", "Chris Lee", True),
        ("Jon Smyth", "John Smith", True),
        ("Imogen Whitacre", "Imogen Li", False),
        ("Imogen Whitacre", "Oscar Whitacre", False),
        ("10001", "10002", False),
        ("student 17", "student 18", False),
    ],
)
def test_near_matches_are_offered_and_never_merged(sheets, first, second, offered):
    ledger = sheets([first, "Bo Chan"], [second, "Bo Chan"])
    assert len(names(ledger)) == 3
    assert len(near_matches(ledger)) == offered


def test_two_in_one_file_or_with_different_ids_are_not_offered(sheets):
    assert near_matches(sheets(["Daniel Rosales"], ["Daniel Rosales", "Daniela Rosales"])) == []
    assert near_matches(sheets(["Daniel Rosales,1001"], ["Daniela Rosales,1002"], header="Name,Student ID")) == []


def test_a_pair_kept_apart_is_not_offered_again(sheets):
    ledger = sheets(["Daniel Rosales"], ["Daniela Rosales"])
    (match,) = near_matches(ledger)
    assert near_matches(sheets(["Daniela Rosales"], ledger=roster.keep_apart(ledger, match.newer, match.older))) == []


def test_undoing_a_merge_gives_each_spelling_its_own_answers_even_later_ones(sheets, id_of):
    ledger = sheets(["Imogen Whitacre"], ["Imogen Whitaker"])
    newer = id_of(ledger, "Imogen Whitaker")
    merged = sheets(["Imogen Whitaker"], ledger=roster.merge(ledger, newer, id_of(ledger, "Imogen Whitacre")))
    assert summary.students(merged).answers.tolist() == [6]
    assert roster.merges(merged) == [(newer, "Imogen Whitaker", "Imogen Whitacre")]
    assert summary.students(roster.unmerge(merged, newer)).answers.tolist() == [2, 4]


def test_merging_a_name_that_a_reexport_corrected_does_not_double_the_marks(add):
    rest = ["Bo Chan,0,1", "Cy Diaz,1,1"]
    ledger = add(EMPTY, ["Name,Q1,Q2", "Imogen Whitaker,1,0", *rest]).ledger
    corrected = ["Name,Q1,Q2", "Imogen Whitacre,1,1", *rest]
    ledger = add(ledger, corrected, paper="quiz", marks=Marks.LATER).ledger
    (match,) = near_matches(ledger)
    assert summary.counts(roster.merge(ledger, match.newer, match.older))[:3] == (3, 2, 6)


def test_a_merged_student_outlasts_the_upload_that_first_named_them(sheets):
    ledger = sheets(["Imogen Whitacre"], ["Imogen Whitaker"])
    (match,) = near_matches(ledger)
    assert names(undo(roster.merge(ledger, match.newer, match.older), ledger.uploads[0].step)) == ["Imogen Whitaker"]


def test_a_renamed_student_keeps_their_group_and_still_matches_the_old_name(sheets, id_of):
    ledger = concepts.describe(sheets(["Ann Lee", "Bo Chan"]), pd.DataFrame({"concept": ["Adding"]}))
    ledger = plans.keep(ledger, ["Ann Lee", "Bo Chan"], plans.Plan(None, {1: "Adding"}, {"Ann Lee": 1}))
    ledger = roster.rename(ledger, id_of(ledger, "Ann Lee"), " Anna  Lee")
    ledger = concepts.rename(sheets(["Ann Lee"], ledger=ledger), ["Adding"], "Sums")
    assert plans.kept(ledger, ["Anna Lee", "Bo Chan"]) == plans.Plan(None, {1: "Sums"}, {"Anna Lee": 1})


def test_a_section_set_by_hand_overrides_the_files(sheets, id_of):
    ledger = sheets(["Ann Lee,A", "Bo Chan,A", "Cy Diaz,A"], header="Name,Section")
    ledger = roster.set_section(ledger, [id_of(ledger, "Ann Lee")], "B")
    assert roster.table(roster.set_section(ledger, [id_of(ledger, "Bo Chan")], "")).section.tolist() == ["B", "", "A"]


def test_the_longest_names_still_fit_once_they_are_told_apart(sheets, add):
    name = "Ann " + "e" * (limits.NAME_LENGTH - 4)
    ledger = sheets([f"{name},1001"], [f"{name},1002"], header="Name,Student ID")
    for _ in range(2):
        ledger = add(ledger, ["Name,Q1,Q2", "Bo Chan,1,0"], paper=NEW, paper_name=name).ledger
    room = classroom(ledger)
    assert [student[-6:] for student in room.students[:2]] == ["(1001)", "(1002)"]
    assert len(room.quizzes) == 4
