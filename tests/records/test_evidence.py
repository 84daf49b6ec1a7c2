"""Marks are replaced only on evidence. Short of that, the teacher is asked."""

import datetime as dt

import numpy as np
import pytest

from kt_core import Classroom, DataError
from kt_core.cli import main
from kt_core.importing import ReadOptions
from kt_core.records import concepts, papers, questions, roster, summary, tags, typed_marks
from kt_core.records.ledger import Ledger
from kt_core.records.room import classroom
from kt_core.records.undo import undo
from kt_core.records.uploads.preview import NEW, Marks, Topic
from tests.records.sheets import NAMES, form, marks_of, sheet

EMPTY = Ledger.for_class("8B")
MARKS = marks_of(0)
OTHER = marks_of(1)
WORDED = [f"Work out {number} × 7" for number in range(5)]
PROMPTS = ["Which is correct?", "Work out the answer", "What is x?", "Simplify", "True or false?"]


def counts(preview):
    assert not preview.undecided
    return summary.counts(preview.ledger)[:3]


def flipped(marks, *cells):
    marks = marks.copy()
    for cell in cells:
        marks[cell] = 1 - marks[cell]
    return marks


@pytest.mark.parametrize("names", [("Fractions.csv", "Angles.csv"), ("ticket.csv", "ticket.csv")])
def test_two_easy_exit_tickets_never_overwrite_each_other_unasked(add, names):
    random = np.random.default_rng(0)
    asked = 0
    for _ in range(40):
        first, second = (random.random((2, 12, 3)) < random.uniform(0.7, 1, (12, 1))).astype(int)
        preview = add(add(EMPTY, sheet(first[:-1]), names[0]).ledger, sheet(second), names[1])
        asked += bool(preview.undecided)
        assert preview.undecided or counts(preview) == (12, 6, 69)
    assert names[0] == names[1] or asked == 0


def test_a_file_is_known_again_among_many_with_the_same_marks(add):
    ledger = EMPTY
    for week in range(8):
        ledger = add(ledger, sheet(MARKS[:2]), f"Week {week}.csv", paper=NEW).ledger
    assert not any(add(ledger, sheet(MARKS[:2]), f"Week {week}.csv").changes_anything for week in range(8))


@pytest.mark.parametrize(
    ("again", "file"),
    [
        (sheet(MARKS, title="Test 1, 12 October 2026"), "Book2.csv"),
        (sheet(MARKS, title="Number test, 12 October 2026"), "quiz.csv"),
        (sheet(MARKS, title="Test 1, 21 October 2026"), "quiz.csv"),
        (sheet(MARKS), "Test 1 final.csv"),
        (sheet(MARKS, ["1a", "1b", "2", "3", "4"]), "Test 1.csv"),
        (sheet(MARKS, WORDED), "Test 1.csv"),
        (sheet(MARKS[::-1], names=NAMES[11::-1]), "Test 1.csv"),
    ],
    ids=["file", "heading", "date", "no date", "numbers", "wording", "order"],
)
def test_the_same_marks_are_the_same_quiz_whatever_else_changes(add, again, file):
    first = add(EMPTY, sheet(MARKS, title="Test 1, 12 October 2026")).ledger
    tagged = add(first, ["question,concept", *(f"Q{n},Topic {n}" for n in range(1, 6))]).ledger
    preview = add(tagged, again, file)
    assert counts(preview) == (12, 5, 60)
    room = classroom(preview.ledger)
    assert room.dated
    assert (room.tally(room.credit).sum(0) == MARKS.sum(0)).all()


def test_a_copy_with_another_title_and_some_other_marks_is_asked_about(add):
    marks = marks_of(2, questions=12)
    preview = add(add(EMPTY, sheet(marks), "Ratio.csv").ledger, sheet(flipped(marks, (0, 0))), "Proportion.csv")
    assert (preview.undecided[0].topic, preview.undecided[0].chosen) == (Topic.PAPER, "Ratio")


def test_an_open_question_names_the_reply_that_settles_it(file):
    files = [file(*sheet(marks)) for marks in (MARKS, flipped(MARKS, (0, 0)))]
    with pytest.raises(DataError, match=r'--reply "marks=later" or "marks=older".* replies={.marks.: .later.}'):
        Classroom.from_files(files)
    assert Classroom.from_files(files, replies={"marks": "older"}).credit.sum() == MARKS.sum()


def test_a_browsers_second_download_is_the_later_one(add):
    first = add(EMPTY, form(MARKS, WORDED), "Quiz.csv").ledger
    preview = add(first, form(flipped(MARKS, (3, 1)), WORDED), "Quiz (1).csv")
    assert (counts(preview), len(preview.changes)) == ((12, 5, 60), 1)


def test_a_question_marked_again_for_everybody_is_a_correction(add):
    first = add(EMPTY, sheet(marks := marks_of(3, questions=4))).ledger
    preview = add(first, sheet(flipped(marks, np.s_[:, 2])), marks=Marks.LATER)
    assert (counts(preview), len(preview.changes)) == ((12, 4, 48), 12)


def test_a_markbook_that_grows_takes_the_corrections_to_its_first_test(add):
    first = add(EMPTY, sheet(MARKS, bands=["Test 1"]), "Markbook.csv").ledger
    grown = sheet(np.c_[flipped(MARKS, (0, 0)), OTHER], bands=["Test 1", "Test 2"])
    preview = add(first, grown, "Markbook.csv")
    assert (counts(preview), preview.papers, len(preview.changes)) == ((12, 10, 120), ("Test 1", "Test 2"), 1)
    assert counts(add(preview.ledger, sheet(MARKS), "Test 1.csv", marks=Marks.LATER)) == (12, 10, 120)


def test_two_quizzes_pasted_side_by_side_are_still_those_two(add):
    ledger = add(add(EMPTY, sheet(MARKS), "Ratio.csv").ledger, sheet(OTHER), "Angles.csv").ledger
    preview = add(ledger, sheet(np.c_[MARKS, OTHER]), "Marks.csv")
    assert (counts(preview), preview.papers) == ((12, 10, 120), ("Ratio", "Angles"))


def test_an_export_after_the_clocks_changed_is_the_same_attempts(add):
    first = add(EMPTY, form(MARKS, WORDED)).ledger
    assert counts(add(first, form(MARKS, WORDED, start=dt.datetime(2026, 10, 12, 8, 10, 20)))) == (12, 5, 60)


def test_two_forms_in_one_lesson_are_two_quizzes(add):
    first = add(EMPTY, form(MARKS, WORDED), "Starter.csv").ledger
    second = form(OTHER, [f"Expand {n}(x + 1)" for n in range(5)], start=dt.datetime(2026, 10, 12, 9, 10, 31))
    assert counts(add(first, second, "Main.csv")) == (12, 10, 120)


def test_nicknames_put_right_for_the_whole_class_are_the_same_students(add):
    first = add(EMPTY, form(MARKS, WORDED, names=[f"Player {letter}" for letter in "ABCDEFGHIJKL"])).ledger
    preview = add(first, form(MARKS, WORDED))
    assert (counts(preview), preview.new_students) == ((12, 5, 60), ())
    assert classroom(preview.ledger).students.tolist() == NAMES[:12]


def test_a_nickname_corrected_to_a_known_student_leaves_no_stray(add):
    ledger = add(add(EMPTY, sheet(OTHER), "Test.csv").ledger, form(MARKS, WORDED, names=["Zed", *NAMES[1:]])).ledger
    preview = add(ledger, form(MARKS, WORDED))
    assert counts(preview) == (12, 10, 120)
    assert sorted(roster.table(preview.ledger).student) == NAMES[:12]


def test_a_name_corrected_in_a_sheet_is_the_same_student_until_it_is_undone(add):
    first = add(EMPTY, sheet(MARKS, names=["Anne Row", *NAMES[1:]])).ledger
    preview = add(first, sheet(MARKS))
    assert (counts(preview), classroom(preview.ledger).students[0]) == ((12, 5, 60), "Ann Roe")
    assert '"Ann Roe" is "Anne Row"' in preview.notes[0]
    assert counts(add(first, sheet(MARKS), student={"Ann Roe": NEW})) == (13, 5, 65)


def running_log(**quizzes):
    rows = [
        f"{name},{quiz},Q{number},{mark},2026-10-{12 + day}T09:{row:02}:17"
        for day, (quiz, marks) in enumerate(quizzes.items())
        for row, name in enumerate(NAMES[:12])
        for number, mark in enumerate(marks[row], 1)
    ]
    return ["student,quiz,question,correct,time", *rows]


def test_a_quiz_renamed_here_or_there_is_recognised_in_a_later_log(add):
    first = add(EMPTY, running_log(Ratio=MARKS)).ledger
    renamed = papers.rename(first, papers.named(first, "Ratio").id, "Week 1")
    for ledger, name, called in (
        (renamed, "Ratio", "Week 1"),
        (first, "Shares", "Shares"),
        (renamed, "Shares", "Week 1"),
    ):
        preview = add(ledger, running_log(**{name: MARKS, "Angles": OTHER}))
        assert (counts(preview), preview.papers) == ((12, 10, 120), (called, "Angles"))


def test_a_student_who_is_now_absent_loses_those_marks_and_the_receipt_says_so(add):
    first = add(EMPTY, sheet(MARKS)).ledger
    later = sheet(MARKS, absent=[1])
    preview = add(first, later, "quiz (1).csv")
    assert (counts(preview), set(preview.removed.student)) == ((11, 5, 55), {"Ben Ek"})
    assert preview.query(Topic.MISSING).text == "It no longer has 5 marks of Ben Ek. Remove them?"
    assert summary.counts(undo(preview.ledger, preview.ledger.uploads[-1].step)).answers == 60
    assert counts(add(first, later, "quiz (1).csv", missing=False)) == (12, 5, 60)
    assert not add(preview.ledger, sheet(MARKS)).changes_anything


def test_a_sheet_that_may_be_from_before_a_student_caught_up_takes_no_mark_unasked(add):
    first = add(EMPTY, sheet(MARKS)).ledger
    absent = sheet(MARKS, absent=[1])
    (query,) = add(first, absent).undecided
    assert query.topic == Topic.MARKS and "remove 5 marks of Ben Ek" in query.text
    assert counts(add(first, absent, marks=Marks.LATER)) == (11, 5, 55)
    assert counts(add(first, absent, marks=Marks.OLDER)) == (12, 5, 60)


def test_a_class_list_with_only_late_marks_removes_nothing(add):
    first = add(EMPTY, sheet(MARKS, absent=[0])).ledger
    assert counts(add(first, sheet(MARKS, absent=range(1, 12)))) == (12, 5, 60)
    assert counts(add(first, sheet(MARKS, absent=range(2, 12)))) == (12, 5, 60)


@pytest.mark.parametrize("gone", [0, 12])
def test_a_duplicate_attempt_that_was_deleted_goes(add, gone):
    twice = form(np.r_[MARKS, OTHER[:1]], WORDED, names=[*NAMES[:12], NAMES[0]])
    first = add(EMPTY, twice).ledger
    preview = add(first, twice[: gone + 1] + twice[gone + 2 :])
    assert (counts(preview), len(preview.removed)) == ((12, 5, 60), 5)
    assert not add(preview.ledger, twice).changes_anything


def test_an_export_of_one_section_removes_nothing_of_the_other(add):
    both = form(MARKS, WORDED, classes="AAAAABAAAABA")
    first = add(EMPTY, both).ledger
    assert not add(first, [row for row in both if ",B," not in row]).changes_anything


def test_a_corrected_topic_row_is_a_change_and_leaves_no_misspelt_concept(add):
    first = add(EMPTY, sheet(MARKS, topics=["Ratoi", *["Area"] * 4])).ledger
    preview = add(first, sheet(MARKS, topics=["Ratio", *["Area"] * 4]))
    assert (preview.changes_anything, counts(preview)) == (True, (12, 5, 60))
    assert preview.notes == ('Other topics for 1 question: "Q1" is now under "Ratio".',)
    assert sorted(classroom(preview.ledger).concepts) == ["Area", "Ratio"]
    assert sorted(concepts.names(undo(preview.ledger, preview.ledger.uploads[-1].step))) == ["Area", "Ratoi"]


def test_a_corrected_maximum_or_date_is_never_already_in_the_class(add):
    first = add(EMPTY, sheet(MARKS), options=ReadOptions(date=dt.date(2026, 10, 12))).ledger
    assert len(add(first, sheet(MARKS), options=ReadOptions(maxima={"Q1": 2})).changes) == 12
    assert len(add(first, sheet(MARKS), options=ReadOptions(date=dt.date(2026, 10, 13))).changes) == 60
    assert not add(first, sheet(MARKS)).changes_anything


def test_a_typed_mark_outlasts_a_later_export_which_says_so(add):
    first = add(EMPTY, sheet(MARKS[:-1])).ledger
    cell = roster.ids(first)["Ann Roe"], next(iter(first.questions)).id
    preview = add(first.put(typed_marks.Mark(*cell, 0.5, first.class_id)), sheet(MARKS))
    assert (counts(preview), classroom(preview.ledger).credit[0]) == ((12, 5, 60), 0.5)
    assert "What you typed stays" in preview.notes[0]


def test_wording_joins_questions_only_where_it_says_something(add):
    later = dt.datetime(2026, 10, 26, 9, 10, 20)

    def asked(first, second):
        ledger = add(EMPTY, form(MARKS, first), "One.csv").ledger
        return counts(add(ledger, form(OTHER, second, start=later), "Two.csv"))[1]

    assert asked(PROMPTS, PROMPTS) == 10
    assert asked([WORDED[0], *PROMPTS[1:]], [WORDED[0], *PROMPTS[1:]]) == 9
    assert asked([*WORDED[:4], PROMPTS[0]], [*WORDED[:4], PROMPTS[0]]) == 5  # a whole paper set again


def test_the_teacher_can_join_or_split_questions(add):
    ledger = add(add(EMPTY, sheet(MARKS, PROMPTS), "One.csv").ledger, sheet(OTHER, PROMPTS), "Two.csv").ledger
    pair = [asked.id for asked in ledger.questions if asked.label == "Simplify"]
    joined = questions.join(tags.set_tags(ledger, {pair[0]: ["Algebra"]}), pair)
    assert (len(classroom(joined).questions), classroom(joined).tally().max(0).tolist().count(2)) == (9, 1)
    parted = questions.split(joined, pair[1:])
    assert (len(classroom(parted).questions), tags.by_question(parted)[pair[1]]) == (10, ["Algebra"])


def test_an_untagged_question_counts_towards_a_quiz_that_is_still_there(add):
    first = add(EMPTY, sheet(MARKS, WORDED), "One.csv").ledger
    both = add(first, sheet(OTHER, WORDED), "Two.csv").ledger
    assert classroom(undo(both, first.uploads[0].step)).concepts.tolist() == ["Two"]


@pytest.mark.parametrize("quiz_column", [True, False])
def test_a_name_or_a_wording_corrected_in_a_running_log_doubles_nothing(add, quiz_column):
    def lines(log):
        return log if quiz_column else [",".join(row.split(",")[:1] + row.split(",")[2:]) for row in log]

    first = add(EMPTY, lines(running_log(Ratio=MARKS))).ledger
    later = running_log(Ratio=MARKS, Angles=OTHER)
    renamed = add(first, lines([row.replace("Ann Roe", "Nancy Park") for row in later]))
    assert (counts(renamed)[::2], renamed.new_students) == ((12, 120), ())
    assert counts(add(first, lines([row.replace(",Q2,", ",Share 12 in two,") for row in later])))[2] == 120


def test_a_small_quiz_renamed_in_a_log_with_no_times_is_known_by_the_company_it_keeps(add):
    def log(**quizzes):
        return [row.rpartition(",")[0] for row in running_log(**quizzes) if row.split(",")[0] not in NAMES[3:]]

    first = add(EMPTY, log(Ratio=MARKS, Angles=OTHER)).ledger
    assert counts(add(first, log(Shares=MARKS, Angles=OTHER, Area=marks_of(2)))) == (3, 15, 45)


@pytest.mark.parametrize("column", [0, 2])
def test_a_question_put_in_between_others_that_are_numbered_afresh_doubles_nothing(add, column):
    first = add(EMPTY, sheet(MARKS), "Test.csv").ledger
    preview = add(first, sheet(np.insert(MARKS, column, OTHER[:, 0], axis=1)), "Test.csv")
    assert (counts(preview), len(preview.changes)) == ((12, 6, 72), 0)
    asked = questions.on_paper(preview.ledger, papers.named(first, "Test").id)
    assert [own.label for own in asked] == [f"Q{number}" for number in range(1, 7)]


def test_a_paper_that_waits_is_preselected_for_a_download_with_its_name_in_it(add):
    waiting = add(EMPTY, ["quiz,question,concept", *(f"8A recheck 4 Jan 2027,{n},Ratio" for n in range(1, 6))]).ledger
    assert add(waiting, sheet(MARKS), "MATH8-Recheck 4 Jan 2027-grades.csv").papers == ("8A recheck 4 Jan 2027",)
    assert add(waiting, sheet(MARKS), "MATH8-Angles-grades.csv").papers != ("8A recheck 4 Jan 2027",)


def test_two_classes_at_the_same_seconds_with_other_marks_are_not_one_renamed(add):
    first = add(EMPTY, form(MARKS, WORDED), "8A.csv").ledger
    assert counts(add(first, form(OTHER, WORDED, NAMES[12:]), "8B.csv")) == (24, 5, 120)


def test_a_name_or_a_date_corrected_in_a_log_of_days_doubles_nothing(add):
    log = [row.partition("T09")[0] for row in running_log(Ratio=MARKS)]
    first = add(EMPTY, log).ledger
    for wrong, right in ("Ann Roe", "Anne Roe"), ("10-12", "10-13"):
        preview = add(first, [row.replace(wrong, right) for row in log])
        assert (counts(preview), preview.changes_anything) == ((12, 5, 60), True)


def test_what_may_be_a_deletion_or_an_older_export_is_asked_about(add):
    blanked = sheet(MARKS)
    blanked[1] = blanked[1][:-1]
    retake = form(OTHER[:1], WORDED, start=dt.datetime(2026, 10, 14, 9, 0, 1))[1:]
    for first, second, left in (sheet(MARKS), blanked, 59), (form(MARKS, WORDED) + retake, form(MARKS, WORDED), 60):
        ledger = add(EMPTY, first).ledger
        assert [query.topic for query in add(ledger, second).undecided] == [Topic.MARKS]
        assert counts(add(ledger, second, marks=Marks.LATER))[2] == left
        assert not add(ledger, second, marks=Marks.OLDER).changes_anything


def test_a_command_takes_the_reply_that_its_refusal_names(tmp_path, capsys):
    files = [tmp_path / name for name in ("Test.csv", "Test fixed.csv")]
    for path, marks in zip(files, (MARKS, flipped(MARKS, (0, 0))), strict=True):
        path.write_text("\n".join(sheet(marks)))
    command = ["mastery", *map(str, files), "--model", "logistic"]
    assert main(command) == 2
    assert '--reply "marks=later"' in capsys.readouterr().err
    assert main([*command, "--reply", "marks=later"]) == 0
    assert "with this file's marks (1 differ)" in capsys.readouterr().err
    assert main([*command, "--reply", "later"]) == 2


@pytest.mark.parametrize("corrected", ["Ann Lee,1,1,2", "Ann Lee,0,1,1"])
def test_a_tiny_sheet_of_the_same_name_with_other_marks_is_asked_about(add, corrected):
    header, first, *rest = "Name,Q1,Q2,Q3", "Ann Lee,1,0,2", "Bo Chan,0,1,1", "Cy Diaz,1,1,0"
    ledger = add(EMPTY, [header, first, *rest]).ledger
    assert add(ledger, [header, corrected, *rest]).undecided
    assert counts(add(ledger, [header, corrected, *rest], marks=Marks.LATER)) == (3, 3, 9)
