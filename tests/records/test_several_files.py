"""Several files at once."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, DataError
from kt_core.importing import Person, Upload, display_names
from kt_core.records.uploads.identity import match_people


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1, 2, 1)])
def test_the_week_comes_to_fridays_answers_in_any_order_and_with_repeats(week, sample, order):
    days = [sample(f"week/{day}") for day in ("1-monday", "2-wednesday", "3-friday")]
    room = Classroom.from_files([days[day] for day in order], week.qmatrix, week.graph)
    found = room.answers().astype({"student": str, "question": str}).replace({"Imogen Whitaker": "Imogen Whitacre"})
    wanted = pd.read_csv(week.expected)
    assert sorted(zip(found.student, found.question, found.credit.round(3), strict=True)) == sorted(
        zip(wanted.student, wanted.question, wanted.credit.round(3), strict=True)
    )
    assert (len(room.students), len(room.questions), len(room.concepts), len(room.tag_concept)) == (29, 18, 10, 22)
    assert any("19 differ" in note for note in room.notes)


def test_question_1_of_two_quizzes_stays_two_questions_even_in_files_of_one_name(sample, file):
    quizzes = [replace(sample(case), name="grades.csv") for case in ("moodle-grades", "moodle-two-attempts")]
    room = Classroom.from_files(quizzes)
    assert (len(room.credit), len(room.questions), room.quizzes.tolist()) == (109, 11, ["grades", "grades (2)"])
    with pytest.raises(DataError, match='Add a "quiz" column'):
        Classroom.from_files(quizzes, file("question,concept", "Q. 1,Ratio"))


def test_a_q_matrix_may_name_a_quiz_by_its_file(sample, file):
    tags = file("quiz,question,concept", "MATH8-Algebra check-grades.csv,Q1,Ratio")
    room = Classroom.from_files([sample("moodle-grades"), sample("moodle-two-attempts")], tags)
    assert room.tally()[:, room.concepts.get_loc("Ratio")].sum() == 10


def test_undated_sheets_are_told_apart_by_their_marks(file):
    random = np.random.default_rng(0)

    def sheet(marks, name):
        return file("Name,Q1,Q2,Q3,Q4", *(f"s{n}," + ",".join(map(str, row)) for n, row in enumerate(marks)), name=name)

    first, second = random.integers(0, 2, (2, 20, 4))
    corrected = first.copy()
    corrected[:6, 0] ^= 1
    for order in 1, -1:
        remarked = Classroom.from_files([sheet(first[:-1], "a.csv"), sheet(corrected, "fixed.csv")][::order])
        assert (len(remarked.credit), remarked.credit.sum()) == (80, corrected.sum())
        with pytest.raises(DataError, match="nothing in them shows which was exported later"):
            Classroom.from_files([sheet(first, "a.csv"), sheet(corrected, "fixed.csv")][::order])
    assert len(Classroom.from_files([sheet(first, "a.csv"), sheet(second, "a.csv")]).questions) == 8


def test_a_sheet_with_its_headings_retyped_in_another_case_is_the_same_quiz(file):
    assert len(Classroom.from_files([file(header, "Ann,1,0") for header in ("Name,Q1,Q2", "NAME,q1,q2")]).credit) == 2


def test_a_question_reworded_between_exports_counts_once(sample):
    monday = sample("week/1-monday")
    room = Classroom.from_files(
        [monday, replace(monday, content=monday.content.replace(b"Work out 2/9", b"Calculate 2/9"))]
    )
    assert (len(room.credit), len(room.questions), room.credit.sum()) == (260, 10, 160)
    assert "Calculate 2/9 + 5/9" in room.questions


def test_a_log_that_has_grown_adds_only_its_new_rows(file):
    rows = ["student,question,correct", "a,1,0", "a,1,1", "b,1,1", "a,1,0", "b,2,1"]
    room = Classroom.from_files([file(*rows[:4]), file(*rows)])
    assert (room.credit.tolist(), room.questions.tolist()) == ([0, 1, 0, 1, 1], ["1", "2"])


def test_logs_of_different_days_add_up(file):
    logs = [file("student,question,correct,date", f"a,1,1,2026-10-{day}") for day in (14, 13, 14)]
    assert len(Classroom.from_files(logs).credit) == 2


def test_logs_whose_days_overlap_count_the_shared_day_once(file):
    logs = [
        file("student,question,correct,date", *(f"a,1,{d % 2},2026-10-{d}" for d in days))
        for days in (range(13, 17), range(16, 20))
    ]
    assert len(Classroom.from_files(logs).credit) == 7


def test_two_tries_within_a_minute_or_on_a_clock_that_restarts_both_count(file):
    for times in (("2026-10-14T09:05:11", "2026-10-14T09:05:41"), (1, 1)):
        logs = [file("student,question,correct,time", f"a,1,{mark},{time}") for mark, time in enumerate(times)]
        assert Classroom.from_files(logs).credit.tolist() == [0, 1]


def test_an_export_that_a_spreadsheet_has_saved_without_seconds_is_the_same_attempts(file):
    logs = [file("student,question,correct,time", f"a,1,1,{t}") for t in ("2026-10-14T09:05:41", "14/10/2026 09:05")]
    assert len(Classroom.from_files(logs).credit) == 1


def test_the_problems_of_all_the_files_come_together(file):
    with pytest.raises(DataError, match=r"(?s)one.csv.*missing.csv.*tags.csv"):
        Classroom.from_files([file("a,b", "1,2", name="one.csv"), "missing.csv"], file("x", name="tags.csv"))


@pytest.mark.parametrize(
    ("known", "new", "same"),
    [
        (Person("José O'Neil"), Person("ONEIL, Jose"), True),
        (Person("Ann Roe", email="A@x.org"), Person("Annie", email="a@x.org"), True),
        (Person("Ann Roe", "7"), Person("Annie Roe", "7"), True),
        (Person("Ann Roe", "40110"), Person("40110"), True),
        (Person("Ann Roe", "7", system="Canvas"), Person("Ann Roe", "9", system="ZipGrade"), True),
        (Person("Ann Roe", "7", system="Canvas"), Person("Ann Roe", "9", system="Canvas"), False),
        (Person("Ann Roe", "7"), Person("Bo Ek", "7"), False),
        (Person("Ann Roe", "007"), Person("Ann Roe", "7"), True),
        (Person("Daniel Rosales"), Person("Daniela Rosales"), False),
        (Person("1-2"), Person("2-1"), False),
    ],
)
def test_students_match_only_when_it_is_certain(known, new, same):
    assert match_people([("known", known)], [new]) == ["known" if same else None]


def test_a_bare_name_that_fits_two_students_matches_neither():
    namesakes = [Person("Sam Lee", "1"), Person("Sam Lee", "2")]
    assert match_people(enumerate(namesakes), [Person("Sam Lee")]) == [None]
    assert match_people([(0, Person("Sam Lee"))], namesakes) == [None, None]
    assert display_names([*namesakes, Person("Sam Lee")]) == ["Sam Lee (1)", "Sam Lee (2)", "Sam Lee"]


def test_a_sheet_of_marks_that_is_passed_over_is_named():
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="xlsxwriter") as writer:
        for name, headings in {"Monday": ("Q1", "Q2"), "Friday": ("Q3", "Q4"), "Topics": ("Area", "Ratio")}.items():
            rows = [["Ann Lee", 1, 0], ["Bo Chan", 0, 1], ["Cy Diaz", 1, 1]]
            pd.DataFrame(rows, columns=["Name", *headings]).to_excel(writer, sheet_name=name, index=False)
    room = Classroom.from_files([Upload("book.xlsx", book.getvalue())])
    assert len(room.credit) == 12
    assert any("Not read" in note and "Topics" in note for note in room.notes)
