"""Counting only what is sure, asking about the rest, and the teacher's own roles."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from kt_core import Classroom, DataError, commands
from kt_core.importing import ReadOptions, Undecided, UnknownLayout, kind_of, read_log, read_sheet
from tests.importing.made_up import Gradebook

RIGHT = {"Ann Roe": [0.5, 0.75, 1], "Bo Ek": [0, 0.25, 0], "Cy Day": [1, 1, 0]}
ROWS = ["Ann Roe,1,3,1", "Bo Ek,0,1,0", "Cy Day,2,4,0"]
SURE = {
    "marks after the number": ["Name,Q 1 Marks,Q 2 Marks,Q 3 Marks", *ROWS],
    "points after the number": ["Name,Question 1 points,Question 2 points,Question 3 points", *ROWS],
    "topics that sound like totals": ["Name,Q1 Time,Q2 Total cost,Q3 Average speed", *ROWS],
    "worded, with maxima": ["Name,Time,Average speed,Mean", "Out of,2,4,1", *ROWS],
    "topic first": ["Name,Ratio (Q1),Area (Q2),Angles (Q3)", *ROWS],
    "maximum, then topic": ["Name,Q1 (2) Ratio,Q2 (4) Area,Q3 (1) Angles", *ROWS],
    "wording": ["Name,1. What is 3 + 4?,2. Solve 2x = 8,3) Name a prime", *ROWS],
    "dotted numbers": ["Name,1.1,1.2,2.1", *ROWS],
    "roman parts": ["Name,1(a)(i),1(a)(ii),1(b)", *ROWS],
    "maxima beside Name": [",Q1,Q2,Q3", "Name,2,4,1", *ROWS],
    "topics beside Name": [",Q1,Q2,Q3", "Name,Ratio,Area,Angles", *ROWS],
    "numbers, topics, maxima, Name": ["Question,1,2,3", "Topic,a b,c d,e f", "Max mark,2,4,1", "Name,,,", *ROWS],
    "parts under numbers": ["Name,Q1,,Q2", ",a,b,a", *ROWS],
    "bare parts under bare numbers": [",1,,2", "Name,a,b,a", *ROWS],
    "outcomes and maxima above": ["CO,CO1,CO2,CO1", "Max marks,2,4,1", "Name,Q1,Q2,Q3", *ROWS],
    "a summary above": ["Class average,1,2.67,0.33", "", "Name,Q1,Q2,Q3", *ROWS],
    "a summary under the header": ["Name,Q1,Q2,Q3", "Average,1,2.67,0.33", "Out of,2,4,1", *ROWS],
    "sums under the header": ["Name,Q1,Q2,Q3", "Total,3,8,1", *ROWS],
    "a row of dates": ["Name,Q1,Q2,Q3", "Date,14/10/2026,14/10/2026,15/10/2026", *ROWS],
    "each script's number": ["Exam,Name,Q1,Q2,Q3", *(f"2605-{n},{row}" for n, row in enumerate(ROWS))],
    "dividers": ["Name,Q1,Q2,Q3", "8A", *ROWS[:2], "8B", ROWS[2]],
    "each question's time": ["Name,Q1,Q1 time,Q2,Q2 time,Q3,Q3 time", "Ann Roe,1,30,3,41,1,9", "Bo Ek,0,5,1,7,0,8",
                             "Cy Day,2,6,4,50,0,2"],
    "each question's maximum": ["Name,Q1,Q1 max,Q2,Q2 max,Q3,Q3 max", "Ann Roe,2,4,3,4,1,1", "Bo Ek,0,4,1,4,0,1",
                                "Cy Day,4,4,4,4,0,1"],
    "sides under numbers": [",Q1,,Q2,,Q3,", "Name,Answer,Mark,Answer,Mark,Answer,Mark", "Ann Roe,7,1,9,3,B,1",
                            "Bo Ek,5,0,2,1,C,0", "Cy Day,8,2,12,4,A,0"],
    "answers, then marks": ["Name,Q1,Q2,Q3,Q1,Q2,Q3", "Ann Roe,B,C,A,1,3,1", "Bo Ek,C,B,B,0,1,0", "Cy Day,A,D,C,2,4,0"],
    "a total that explains the rest": ["Name,Merits,Q1,Q2,Q3,Total", "Ann Roe,7,1,3,1,5", "Bo Ek,2,0,1,0,1",
                                       "Cy Day,3,2,4,0,6"],
    "a weighted total": ["Name,Q1,Q2,Q3,Total /20", "Out of,2,4,1,", "Ann Roe,1,3,1,14.3", "Bo Ek,0,1,0,2.9",
                         "Cy Day,2,4,0,17.1"],
    "transposed": ["Name,Ann Roe,Bo Ek,Cy Day", "Q1,1,0,2", "Q2,3,1,4", "Q3,1,0,0", "Total,5,1,6"],
    "on its side, with bare numbers": ["Question,Ann Roe,Bo Ek,Cy Day", "1,1,0,2", "2,3,1,4", "3,1,0,0"],
    "on its side, with topics": ["8B test", "Q,Topic,Marks,Ann Roe,Bo Ek,Cy Day,Average", "1,Ratio,2,1,0,2,1",
                                 "2,Area,4,3,1,4,2.67", "3,Angles,1,1,0,0,0.33"],
    "on its side, under two rows": ["Surname,Roe,Ek,Day", "First name,Ann,Bo,Cy", "1a,1,0,2", "1b,3,1,4", "2,1,0,0"],
    "a school beside names": ["School,Pupil,Q1,Q2,Q3", *(f"{n} Lane,{row}" for n, row in zip("ABC",
                              ROWS, strict=True))],
    "absent, spelt across": ["Name,Q1,Q2,Q3", *ROWS, "Di Fox,A,B,S"],
    "percent under maxima": ["Name,Q1 (2),Q2 (4),Q3 (1)", "Ann Roe,50%,75%,100%", "Bo Ek,0%,25%,0%",
                             "Cy Day,100%,100%,0%"],
}  # fmt: skip
UNSURE = {
    "an unexplained column": (["Name,Q1,Q2,Q3,Essay", *(f"{row},{n}" for n, row in enumerate(ROWS))], "--column E="),
    "words with no maxima": (["Name,Ratio,Area,Angles", *ROWS], "--column B:D=question"),
    "whole tests": (["Name,Test 1,Test 2,Test 3", *ROWS], "--column B:D=question"),
    "days": (["Name,14/10,21/10,4/11", *ROWS], "--column B:D="),
    "a total that differs": (["Name,Q1,Q2,Q3,Total", ROWS[0] + ",5", ROWS[1] + ",2", ROWS[2] + ",6"], "has 2 in row 3"),
    "a column that the total skips": (
        ["Name,Q1,Q2,Q3,Homework (5),Total", ROWS[0] + ",4,5", ROWS[1] + ",2,1", ROWS[2] + ",0,6"], "not in the sheet's"
    ),
    "marks with no name": (["Name,Q1,Q2,Q3", *ROWS[:2], ",1,2,0", ROWS[2]], "--row 4=ignored"),
    "weights or maxima": (["Name,Q1,Q2,Q3", "Weight,5,5,2", *ROWS], "--row 2=maximum"),
    "sums under an unknown word": (["Name,Q1,Q2,Q3", *ROWS, "Di Fox,1,1,1", "Jumla,4,9,2"], "--row 6=total"),
    "totals by section": (["Name,Grammar Marks,Logic Marks,Total Marks", "Ann Roe,1,3,4", "Bo Ek,2,3,5"], "B:C="),
    "no headings": (ROWS, "--column"),
    "numbered options": (
        ["Name,Q1,Q2,Q3,Q4", *(f"S {'abcdef'[n]},{n % 4 + 1},2,{n % 3 + 1},4" for n in range(6))],
         "answers that were given"
    ),
    "names or a town": (["ID,Kijiji,Q1,Q2", "101,Hill Top,1,0", "102,Low End,0,1", "103,Mid Way,1,1"], "the names"),
    "one name twice": (["Name,Q1,Q2,Q3", *ROWS, ROWS[0]], "--namesakes"),
    "no students": (["Q1,Q2,Q3", "1,0,2", "2,1,2"], "--anonymous"),
    "shares or marks": (["Name,Q1 (4),Q2 (5)", "Ann Roe,0.75,1", "Bo Ek,1,0.8"], "--numbers"),
}  # fmt: skip


HARD_SEEDS = 1378, 1503, 1559, 1942, 2055, 2098, 2225, 2431, 3304, 3440, 3850, 5220


def in_order(receipt):
    table = receipt.table()
    return {student: own.round(3).tolist() for student, own in table.groupby("student").credit}


@pytest.mark.parametrize("sheet", SURE)
def test_a_sheet_that_says_what_it_is_is_read_unasked(file, sheet):
    receipt = read_log(file(*SURE[sheet]))
    assert (in_order(receipt), kind_of(file(*SURE[sheet]))) == (RIGHT, "log")
    assert {person.name for person in receipt.absent} <= {"Di Fox"}


@pytest.mark.parametrize("sheet", UNSURE)
def test_a_sheet_with_two_readings_is_asked_about_by_naming_the_option(read, sheet):
    lines, message = UNSURE[sheet]
    with pytest.raises((UnknownLayout, Undecided), match=message):
        read(*lines)


def test_made_up_gradebooks_are_read_right_or_asked_about():
    outcomes = Counter()
    for seed in (*range(150), *HARD_SEEDS):
        book = Gradebook(seed)
        upload = book.upload()
        try:
            assert kind_of(upload) == "log", seed
            receipt = read_log(upload)
        except (UnknownLayout, Undecided):
            outcomes["asked"] += 1
        else:
            assert book.agrees_with(receipt), seed
            assert {person.name for person in receipt.absent} <= book.marks.keys(), seed
    assert outcomes["asked"] < 150 / 5


def test_each_answer_to_a_question_gives_its_own_reading(read):
    assert len(read(*UNSURE["one name twice"][0], namesakes=True).people) == 4
    assert len(read(*UNSURE["one name twice"][0], namesakes=False).people) == 3
    assert in_order(read(*UNSURE["no students"][0], anonymous=True)) == {"1": [0.5, 0, 1], "2": [1, 1, 1]}
    assert in_order(read(*UNSURE["shares or marks"][0], shares=True))["Bo Ek"] == [1, 0.8]
    assert in_order(read(*UNSURE["shares or marks"][0], shares=False))["Bo Ek"] == [0.25, 0.16]
    assert in_order(read(*UNSURE["a total that differs"][0], columns={"Total": "ignored"})) == RIGHT


def test_roles_read_a_table_that_says_nothing_of_itself(read):
    lines = "x,u,v,w,z", "y,2,4,1,9", *(f"{row},7" for row in ROWS)
    roles = {"A": "student", "B:D": "question", 5: "ignored"}
    assert in_order(read(*lines, rows={1: "heading", 2: "maximum"}, columns=roles)) == RIGHT
    turned = [",".join(row) for row in zip(*(line.split(",") for line in lines), strict=True)]
    roles = {1: "student", "2:4": "question", 5: "ignored"}
    assert in_order(read(*turned, turned=True, columns={"A": "heading", "B": "maximum"}, rows=roles)) == RIGHT


def test_a_column_of_marks_makes_a_table_a_log(read, credits):
    roles = {"kuka": "student", "mikä": "question", "saatu": "mark", "enintään": "maximum"}
    receipt = read("kuka,mikä,saatu,enintään", "Ann,T1,1,4", "Ann,T2,2,2", columns=roles)
    assert credits(receipt) == {"Ann": {"T1": 0.25, "T2": 1}}


@pytest.mark.parametrize(("roles", "cause"), [({"Z": "question"}, 'no column "Z"'), ({"B": "pupil"}, "not a role")])
def test_a_role_for_no_column_is_refused(read, roles, cause):
    with pytest.raises(DataError, match=cause):
        read("Name,Q1,Q2,Q3", *ROWS, columns=roles)


def test_the_sheet_shows_the_files_own_cells_and_roles(file):
    sheet = read_sheet(file(*SURE["on its side, with topics"]))
    assert (sheet.turned, sheet.cells[1][:4], sheet.doubts) == (True, ["Q", "Topic", "Marks", "Ann Roe"], [])
    assert [line.role for line in sheet.rows] == ["ignored", "student", "question", "question", "question"]
    assert [line.role for line in sheet.columns] == ["heading", "concept", "maximum", *["student"] * 3, "total"]
    assert (sheet.receipt.title, sheet.receipt.class_name) == ("test", "8B")


def test_a_slip_in_a_sheet_on_its_side_is_named_by_the_files_own_cell(read):
    with pytest.raises(DataError, match='row 3, column "D": "9" is not a mark from 0 to 4'):
        read("Question,Out of,Ann Roe,Bo Ek", "Q1,2,1,0", "Q2,4,3,9")


def test_roles_are_remembered_for_another_class_with_the_same_headings(file):
    first = file("Name,Ratio,Area,Angles", *ROWS[:2], "Alama,2,4,1")
    options = ReadOptions(columns={"B:D": "question"}, rows={4: "maximum", 3: "ignored"})
    chosen = read_sheet(first, options)
    memory = chosen.remember(options)
    later = file("8C", "NAME,Ratio,Area,Angles", *ROWS, "Alama,2,4,1")
    fresh = read_sheet(later)
    assert (fresh.signature, "Alama" in memory) == (chosen.signature, False)
    assert in_order(read_log(later, fresh.recall(memory, ReadOptions()))) == RIGHT


def test_a_downloads_question_or_row_can_be_left_out(sample):
    upload = sample("moodle-grades")
    sheet = read_sheet(upload)
    question = next(line.number for line in sheet.columns if line.role == "question")
    options = replace(ReadOptions(), columns={question: "ignored"}, rows={2: "ignored"})
    receipt = read_log(upload, options)
    assert (receipt.layout, len(receipt.maxima)) == (sheet.layout, len(sheet.receipt.maxima) - 1)
    assert len(receipt.people) == len(sheet.receipt.people) - 1


def test_an_item_matrix_with_row_names_and_ids_is_not_turned(read):
    receipt = read('"","id","A1","A2","B1"', '"1",101,1,0,1', '"2",102,0,0,1', '"3",103,1,1,NA', '"4",104,,,')
    assert ([person.name for person in receipt.people], list(receipt.maxima)) == (
        ["101", "102", "103"],
        ["A1", "A2", "B1"],
    )


def test_a_topic_in_a_heading_becomes_a_tag(read):
    skills = read(*SURE["topics that sound like totals"]).skills
    assert dict(zip(skills.question, skills.concept, strict=True)) == {
        "Q1": "Time",
        "Q2": "Total cost",
        "Q3": "Average speed",
    }
    assert read(*SURE["wording"]).skills.empty


def test_numbers_that_start_again_in_another_spelling_are_another_quiz(read):
    receipt = read(",Test A,,Test B,", "Name,Question 1,Question 2,Q1,Q2", "Ann Roe,1,0,1,1")
    assert receipt.answers.quiz.tolist() == ["Test A", "Test A", "Test B", "Test B"]


def test_right_and_wrong_under_a_questions_wording_need_no_number(read):
    assert len(read("Name,Work out 1/2 + 1/3,Is 7 a prime?", "Ann Roe,1,0").maxima) == 2
    with pytest.raises(UnknownLayout):
        read("Name,Work out 2 + 3,Work out 7 - 4", "Ann Roe,5,3")


def test_tests_side_by_side_keep_their_names_and_dates(read):
    receipt = read(
        ",Test 1,,,Test 2,,", "Date,14/10/2026,,,21/10/2026,,", "Name,Q1,Q2,Total,Q1,Q2,Total", "Ann Roe,1,2,3,0,1,1"
    )
    assert receipt.answers.quiz.tolist() == ["Test 1", "Test 1", "Test 2", "Test 2"]
    assert receipt.answers.time.dt.day.tolist() == [14, 14, 21, 21]


def test_the_option_that_a_command_names_is_one_that_it_takes(tmp_path, capsys):
    path = tmp_path / "marks.csv"
    path.write_text("\n".join(UNSURE["words with no maxima"][0]))
    assert commands.run(["convert", str(path)]) == 2
    option = re.search(r"Likeliest: (.*)", capsys.readouterr().err)[1].split()
    assert commands.run(["convert", str(path), *option]) == 0
    assert "Bo Ek,Area,0.25" in capsys.readouterr().out
    room = Classroom.from_files(path, options=ReadOptions(columns={"B:D": "question"}))
    assert len(room.credit) == 9


def test_a_question_left_out_of_one_paper_is_not_left_out_of_the_next(file):
    upload, options = file("Name,Q1,Q2,Q3", *ROWS), ReadOptions(columns={"Q2": "ignored"})
    memory = read_sheet(upload, options).remember(options)
    assert in_order(read_log(upload, read_sheet(upload).recall(memory, ReadOptions()))) == RIGHT
