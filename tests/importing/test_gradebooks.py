import datetime as dt

import pytest

from kt_core import Classroom, DataError
from kt_core.importing import ColumnMapping, ReadOptions, Undecided, UnknownLayout, kind_of, read_log, read_sheet

RIGHT = {"Ann Roe": {"Q1": 0.5, "Q2": 0.75}, "Bo Ek": {"Q1": 0, "Q2": 0.25}}
SHEETS = {
    "maxima in brackets": ["Name,Q1 (2),Q2 [4 marks],Total (6)", "Ann Roe,1,3,4", "Bo Ek,0,1,1"],
    "maxima after slashes": ["Pupil,Q1/2,Q2 /4,Total/6,%", "Ann Roe,1,3,4,67%", "Bo Ek,0,1,1,17%"],
    "maxima in words": ["Name,Q1 out of 2,Q2 (max 4)", "Ann Roe,1,3", "Bo Ek,0,1"],
    "maxima in cells": ["Name,Q1,Q2", "Ann Roe,1/2,3 / 4", "Bo Ek,0/2,1/4"],
    "percentages": ["Name,Q1,Q2 %", "Ann Roe,50%,75", "Bo Ek,0%,25"],
    "maxima above the header": ["Marks available,2,4", "Name,Q1,Q2", "Ann Roe,1,3", "Bo Ek,0,1"],
    "maxima at the foot": ["Name,Q1,Q2", "Ann Roe,1,3", "Bo Ek,0,1", "", "Class average,0.5,2", "Max,2,4"],
    "unlabelled maxima": ["Name,Q1,Q2", ",/2,/4", "Ann Roe,1,3", "Bo Ek,0,1", ",0.5,2"],
    "maxima called total": ["Name,Q1,Q2", "Total,2,4", "Ann Roe,1,3", "Bo Ek,0,1", "Total,1,4"],
    "no heading for names": [",Q1,Q2", "Out of,2,4", '"Roe, Ann",1,3', '"Ek, Bo",0,1'],
    "split names": ["No.,Surname,Forename,Class,Target,Q1,Q2,Grade", ",,Max mark,,,2,4,", "1,Roe,Ann,8A,6,1,3,5",
                    "2,Ek,Bo,8A,4,0,1,3", "3,Day,Cy,8A,4,absent,,"],
    "german": ["Name;Vorname;Q1;Q2;Summe;Note", "Max. Punkte;;2;4;6;", "Roe;Ann;1,0;3;4;2", "Ek;Bo;0;1;1;5",
               "Day;Cy;krank;krank;0;", "Durchschnitt;;0,5;2;2,5;3,5"],
    "an unknown language": ["Oppilas,Q1 (2),Q2 (4),Yhteensä", "Ann Roe,1,3,4", "Bo Ek,0,1,1"],
    "the header again": ["Name,Q1 (2),Q2 (4)", "Ann Roe,1,3", "", "8B", "Name,Q1 (2),Q2 (4)", "Bo Ek,0,1"],
    "names with commas": ["Name;Q1 (2);Q2 (4)", "Roe, Ann;1,0;3,0", "Ek, Bo;0,0;1,0"],
    "a class for a heading": ["8A,Q1,Q2", "Total possible,2,4", "Ann Roe,1,3", "Bo Ek,0,1"],
    "merged headings": ["Pupil,Part A,Part B", ",Q1 (2),Q2 (4)", "Ann Roe,1,3", "Bo Ek,0,1"],
    "numbers above the names": [",Question,Q1,Q2", ",Marks,2,4", "Surname,First name,,", "Roe,Ann,1,3", "Ek,Bo,0,1"],
    "a corner that labels the numbers": ["Question,Q1,Q2", "Mark allocation,2,4", "Ann Roe,1,3", "Bo Ek,0,1"],
    "a row of targets": ["Name,Q1 (2),Q2 (4)", "Target,1,3", "Ann Roe,1,3", "Bo Ek,0,1"],
    "merged over two rows": ["Surname,First name,Algebra,", ",,Q1,Q2", ",Out of,2,4", "Roe,Ann,1,3", "Ek,Bo,0,1"],
    "a workbook's percentages": ["Name,Q1,Q2", "Ann Roe,0.5,0.75", "Bo Ek,0,0.25"],
    "marks in words": ["Name,Q1 (2),Q2", "Ann Roe,1 pt,3 of 4", "Bo Ek,٠,1 out of 4"],
    "a numbered list": ["Name,Q1 (2),Q2 (4)", "1. Ann Roe,1,3", "2. Bo Ek,0,1"],
    "maxima called mark": ["Name,Q1,Q2", "Mark,2,4", "Pass mark,1,2", "Ann Roe,1,3", "Bo Ek,0,1", "Girls avg,1,3"],
    "notes below": ["Name,Q1 (2),Q2 (4)", "Ann Roe,1,3", "Bo Ek,0,1", "", "Retest,Room 12,", "Grades", "A,5", "B,4"],
    "on its side": ["Question,Max,Ann Roe,Bo Ek", "Q1,2,1,0", "Q2,4,3,1", "Total,6,4,1"],
    "answers beside marks": ["Name,Q1 answer,Q1 (2),Q2 answer,Q2 (4)", "Ann Roe,7,1,9,3", "Bo Ek,5,0,2,1"],
}  # fmt: skip


@pytest.mark.parametrize("sheet", SHEETS)
def test_the_ways_teachers_lay_out_a_sheet_give_the_same_marks(read, credits, sheet):
    assert credits(read(*SHEETS[sheet])) == RIGHT


def test_with_no_maxima_the_highest_mark_is_used_and_can_be_corrected(read, credits):
    lines = "Name,Q1,Q2,Q3", "Ann Roe,1,3,0", "Bo Ek,0,1,0"
    assert read(*lines).maxima == {"Q1": 1, "Q2": 3, "Q3": 1}
    assert [a.option for a in read(*lines).assumptions] == ["date", "maxima", "maxima"]
    corrected = read(*lines, maxima={"Q1": 2, "Q2": 4, "Q3": 0}, date=dt.date(2026, 3, 4))
    assert (credits(corrected), corrected.date, corrected.stamped) == (RIGHT, dt.date(2026, 3, 4), False)


def test_namesakes_in_two_sections_are_two_students_and_row_numbers_are_no_ids(read):
    receipt = read("Name,Class,Q1", "Sam Lee,8A,1", "Sam Lee,8B,0", "Bo Ek,8B,1")
    assert [person.name for person in receipt.people] == ["Sam Lee (8A)", "Sam Lee (8B)", "Bo Ek"]
    assert [person.id for person in read("ID,Name,Q1", "1,Ann,1", "2,Bo,0").people] == ["", ""]


def test_pupils_called_max_min_and_na_are_pupils(read):
    receipt = read("Name,Q1,Q2", "Max,1,0", "NA,2,2", "Min,2,1", "Mark,0,1", "Max Roe,1,1")
    assert [person.name for person in receipt.people] == ["Max", "NA", "Min", "Mark", "Max Roe"]


OTHERS = ["Zoe,1,3,0", "Ann,2,1,1", "Tom,0,2,1", "Bo,1,3,2"]


@pytest.mark.parametrize("name", ["Max", "Mark", "max", "Max Worth"])
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize("surname", ["", " Roe"])
def test_a_first_name_is_a_student_where_the_marks_are_no_maxima_or_summary(read, credits, name, place, surname):
    rows = [row.replace(",", f"{surname},", 1) for row in OTHERS]
    rows.insert(place, f"{name},2,0,1")
    assert credits(read("Name,Q1 (2),Q2 (4),Q3 (2)", *rows))[name] == {"Q1": 1, "Q2": 0, "Q3": 0.5}


@pytest.mark.parametrize("name", ["Mean", "Min", "Sum", "Tema"])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_name_that_is_also_a_statistic_is_never_dropped_unasked(file, name, place):
    sheet = read_sheet(file("Name,Q1,Q2,Q3", *OTHERS[:place], f"{name},2,0,1", *OTHERS[place:]))
    assert sheet.rows[place + 1].role == "student" or sheet.rows[place + 1].doubt


@pytest.mark.parametrize(
    ("lines", "student"),
    [
        (["Name,Q1,Q2,Q3", *OTHERS[:2], "Max,2,4,2", *OTHERS[2:]], True),
        (["Name,ID,Q1,Q2", "Max,071,2,4", "Ann Roe,072,1,3"], True),
        (["Name,Q1,Q2,Q3", *OTHERS, "", "Max,2,4,2"], False),
        (["Name,Q1,Q2,Q3", "Max,2,4,2", *(row.replace(",", " Roe,", 1) for row in OTHERS)], False),
        (["Name,Q1,Q2,Q3", "Max,/2,/4,/2", *OTHERS], False),
        (["Name,Q1,Q2,Q3", *OTHERS, "Mean,1,2.25,1", "Max,2,3,2", "Min,0,1,0", "Total,4,9,4"], False),
    ],
)
def test_the_structure_tells_max_with_full_marks_from_the_maxima(read, lines, student):
    assert {person.name for person in read(*lines).people} & {"Max", "MAX", "Mean", "Min", "Total"} == (
        {"Max"} if student else set()
    )


def test_a_first_row_that_could_be_max_or_the_maxima_is_asked_about(read):
    lines = "Name,Q1,Q2,Q3", "Max,2,4,2", *OTHERS
    with pytest.raises(Undecided, match='"Max" in row 2 could be a student, or the maxima') as asked:
        read(*lines)
    assert [len(read(*lines, student_rows=rows).people) for rows in asked.value.choices.values()] == [5, 4]


@pytest.mark.parametrize(
    "lines",
    [
        ["Lp.;Uczeń;Zad. 1;Zad. 2;Suma;Ocena", ";Maks. punktów;2;4;6;", "1;{0};1;3;4;4", "2;{1};0;1;1;2"],
        ["Sıra;Okul No;Adı Soyadı;Soru 1;Soru 2;Toplam", ";;Puan;2;4;6", "1;0412;{0};1;3;4", "2;0977;{1};0;1;1"],
        ["学号,姓名,第1题,第2题,总分", ",满分,2,4,6", "001,{0},1,3,4", "002,{1},0,1,1", ",平均分,0.5,2,2.5"],
        ["Név;1. feladat;2. feladat;Összesen;Jegy", "Elérhető pont;2;4;6;", "{0};1;3;4;4", "{1};0;1;1;1"],
        ["Nº;Nome do aluno;Questão 1;Questão 2;Total", ";Cotação;2;4;6", "1;{0};1;3;4", "2;{1};0;1;1"],
    ],
)  # fmt: skip
def test_sheets_in_other_languages_give_the_same_marks(read, lines):
    receipt = read(*(line.format("Ann Roe", "Bo Ek") for line in lines))
    assert (receipt.table().credit.tolist(), len(receipt.people)) == ([0.5, 0.75, 0, 0.25], 2)


def test_under_unknown_words_the_likelier_roles_are_offered(file):
    rows = [f"{n + 1},Pupil {'ABCDEF'[n]},{n % 2},{n % 3},{n % 4}" for n in range(6)]
    upload = file(
        "Namba,Name,Kwanza,Pili,Tatu", ",Alama kamili,2,3,5", *rows, "7,Jumla,3,6,7", "8,Asilimia,25%,33%,23%"
    )
    sheet = read_sheet(upload)
    assert [line.number for line in sheet.doubts] == [3, 4, 5, 2, 9, 10]
    receipt = read_log(upload, sheet.confirmed(ReadOptions()))
    assert (receipt.maxima, len(receipt.people)) == ({"Kwanza": 2, "Pili": 3, "Tatu": 5}, 6)


@pytest.mark.parametrize("signs", ["OX", "○×", "+-", "CI", "rf"])
def test_a_sheet_of_two_signs_is_right_and_wrong(read, signs):
    right, wrong = signs
    assert read("Name,Q1,Q2", f"Ann,{right},{wrong}", f"Bo,{right},{right}").table().credit.tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Name,Q1,Q2", "Ann,A,C+", "Bo,B,C"], 'letters such as "A"'),
        (["Name,Q1,Q2", "Ann,07-Oct,1", "Bo,03-Oct,0"], '"07-Oct" is a date, not a mark'),
        (["Name,Q1 (4),Q2", "Ann,1/2,1", "Bo,3,0"], "half a mark or 1 out of 2"),
        (["Name,Q1,Q2", "Out of,2,#REF!", "Ann,1,1"], '"#REF!" is not a maximum'),
        (["Name,Q1,Q2", ",1,1", ",0,1"], 'no names under "Name"'),
    ],
)
def test_marks_with_no_sure_worth_are_refused_with_the_cause(read, lines, cause):
    with pytest.raises(DataError, match=cause):
        read(*lines)


def test_a_grid_of_tags_with_an_empty_corner_is_no_graph(file):
    assert kind_of(file(",Ratio,Scale,Area", "Q1,1,0,1", "Q2,0,1,1", "Q3,1,1,0")) == "qmatrix"


def test_a_class_has_the_marks_of_every_sheet_but_the_totals(workbook):
    def sheet(*names):
        return [["Name", "Q1 (2)", "Q2 (2)"], *([name, 1, 2] for name in names)]

    book = workbook(Totals=[["Name", "Autumn", "Spring"], ["Ann", 3, 3]], A=sheet("Ann", "Bo"), B=sheet("Cy"))
    room = Classroom.from_files([book])
    assert (room.students.tolist(), len(room.credit)) == (["Ann", "Bo", "Cy"], 6)


def test_totals_are_known_by_their_arithmetic_in_any_language(read):
    receipt = read(
        "Nimi,Murtoluvut (3),Kulmat (3),Pinta-ala (4),Yhteensä,Osuus",
        *("Aino,1,2,3,6,60", "Eino,0,2,1,3,30", "Veeti,1,1,0,2,20", "Iida,3,3,3,9,90"),
        "Keskiarvo,1.25,2,1.75,5,50",
    )
    assert (list(receipt.maxima), len(receipt.people)) == (["Murtoluvut", "Kulmat", "Pinta-ala"], 4)


def test_a_column_of_words_with_a_maximum_is_a_question_unless_it_is_a_subtotal(read):
    receipt = read("Name,Q1,Q2,Part A (4),Q3,Mean (3),Effort", "Ann,1,2,3,1,0,4", "Bo,1,0,1,0,3,2", "Cy,2,2,4,1,1,1")
    assert list(receipt.maxima) == ["Q1", "Q2", "Q3", "Mean"]


def test_a_numbered_column_that_adds_up_its_parts_is_not_counted_twice(read):
    rows = (f"Pupil {n},{n % 2},{n % 3},{n % 2 + n % 3},1" for n in range(12))
    assert list(read("Name,1a,1b,Q1,Q2", *rows).maxima) == ["1a", "1b", "Q2"]


def test_arithmetic_in_a_heading_is_not_a_maximum(read):
    receipt = read("Name,Work out 1/3 + 1/4,Find 20 / 5", "Ann,1,2", columns={"B:C": "question"})
    assert receipt.maxima == {"Work out 1/3 + 1/4": 1, "Find 20 / 5": 2}


def test_a_row_above_tells_repeated_headings_apart(read):
    assert list(read(",Q1,,Q2,", "Name,a,b,a,b", "Ann,1,0,1,1").maxima) == ["Q1a", "Q1b", "Q2a", "Q2b"]
    assert list(read(",Mon,,Tue", "Name,Q1,Q2,Q1", "Ann,1,0,1").maxima) == ["Mon: Q1", "Q2", "Tue: Q1"]


def test_a_row_of_topics_becomes_the_q_matrix(read):
    skills = read("Name,Q1,Q2", "Topic,Ratio,Ratio; Scale", "Ann,1,0").skills
    assert skills.to_numpy().tolist() == [["Q1", "Ratio", "quiz"], ["Q2", "Ratio", "quiz"], ["Q2", "Scale", "quiz"]]


def test_a_cross_is_wrong_beside_ticks_and_a_question_otherwise(read, credits):
    assert credits(read("Name,Q1,Q2", "Ann,✓,x")) == {"Ann": {"Q1": 1, "Q2": 0}}
    with pytest.raises(DataError, match=r'row 2, column "Q2": "x" could mean'):
        read("Name,Q1,Q2", "Ann,1,x", "Bo,1,1")


def test_every_slip_is_reported_at_once_with_its_place(read):
    with pytest.raises(DataError) as error:
        read("Name,Q1,Q2", "Out of,2,4", "Ann Roe,22,3", "Bo Ek,1,2?", "Cy Day,1,#REF!", "Di Fay,1,1")
    assert 'quiz.csv, row 3, column "Q1": "22" is not a mark from 0 to 2' in str(error.value)
    assert 'rows 4 and 5, column "Q2": "2?" is not a mark' in str(error.value)


def test_a_second_table_under_the_first_is_not_read_as_more_students(read):
    with pytest.raises(DataError, match="row 4: another table"):
        read("Name,1,2,3", "Ann,1,0,1", "", "Name,4,5,6", "Ann,1,1,1")


def test_other_sheets_with_marks_are_named_and_can_be_chosen(workbook):
    book = workbook(One=[["Name", "Q1"], ["Ann", 1]], Notes=[["Hello"]], Two=[["Name", "Q1"], ["Bo", 1]])
    first, second = read_log(book), read_log(book, ReadOptions(sheet="Two"))
    assert 'also marks on "Two"' in first.describe()
    assert (first.quiz, first.sheets, second.quiz, second.sheets) == (
        "book (One)",
        ("One", "Two"),
        "book (Two)",
        ("Two", "One", "Notes"),
    )
    assert second.people[0].name == "Bo"


@pytest.mark.parametrize(
    "lines",
    [
        ["Name,Score,Accuracy,Time taken", "Ann,8,80,95", "Bo,5,50,70"],
        ["Ann,1,0,2", "Bo,0,1,2"],
        ["Ann,0,2,2", "Bo,1,2,3", "Cy,1,1,1"],
        ["uid,pid,value,ts", "1,2,1,5"],
        ["Name,Quiz,Score", "Ann,One,8", "Ann,Two,5"],
    ],
)
def test_totals_and_bare_responses_are_never_taken_for_marks(read, lines):
    with pytest.raises(UnknownLayout):
        read(*lines)


def test_an_unknown_layout_is_read_by_a_mapping_that_fits_the_next_such_file(read, credits):
    with pytest.raises(UnknownLayout) as unknown:
        read("Export", "kuka,mikä,saatu,enintään", "Ann,T1,1,4", "Ann,T2,2,2")
    form = unknown.value.form
    assert (form.columns, form.preview[0]) == (("kuka", "mikä", "saatu", "enintään"), ("Ann", "T1", "1", "4"))
    mapping = ColumnMapping(student=("kuka",), marks=("saatu",), question="mikä", maximum="enintään")
    receipt = read("SAATU,Kuka,Mikä,Enintään", "1,Bo,T1,4", mapping=mapping)
    assert (credits(receipt), receipt.form.signature) == ({"Bo": {"T1": 0.25}}, form.signature)
    wide = read("x,y,a,b", "Roe,Ann,1,2", mapping=ColumnMapping(student=("y", "x"), marks=("a", "b")))
    assert credits(wide) == {"Ann Roe": {"a": 1, "b": 1}}
