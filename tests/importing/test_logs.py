import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import Classroom, DataError, commands
from kt_core.importing import Undecided, Upload, read_log
from kt_core.spreadsheet import csv_bytes


@pytest.mark.parametrize(
    "lines",
    [
        ["student,question,correct", "007,a,0.9", "NA,a,0", "007,a,1"],
        ["Is Correct,Item_ID,id,USER ID", "0.9,a,1,007", "FALSE,a,2,NA", "TRUE,a,3,007"],
        ["Pupil;Task;Marks;Out of", "007;a;4,5;5", "NA;a;0;5", "Bo;a;abs;5", "007;a;5;5", "Total;;9,5;"],
        ["learner,exercise,score", "007,a,9", "NA,a,0", "007,a,10"],
        ["sep=|", "student|question|score (%)", "007|a|90", "NA|a|0", "007|a|100"],
        ["user_id, skill_name, correct", '007, "a", 90%', "NA, a, wrong", "007, a, right"],
    ],
)
def test_usual_headings_and_marks_give_every_row_as_an_answer(read, lines):
    receipt = read(*lines)
    assert receipt.table().to_numpy().tolist() == [["007", "a", 0.9], ["NA", "a", 0], ["007", "a", 1]]
    assert receipt.answers.quiz.isna().all()


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-10-14T13:05:00", "2026-10-14T15:05:00+02:00", "2026-10-14 13:05:00.0", "2026/10/14 2:05:00 PM GMT+1",
        "14/10/2026 13:05", "10/14/26 1:05 pm", "14.10.2026 13:05", "14-Oct-26 13:05", "14. Oktober 2026  13:05",
        '"Wednesday, October 14th, 2026 at 1:05 PM"', '"mar., 14 oct. 2026, 13:05"', "2026年10月14日 午後1:05",
        "2026-10-14 09:05:00 -0400", "46309.5451388889", "1791983100", "1791983100000",
    ],
)  # fmt: skip
def test_dates_are_read_however_they_are_spelt(read, spelling):
    times = read("student,question,correct,time", f"a,q,1,{spelling}", "a,q,1,").answers.time
    assert times.iloc[0] == pd.Timestamp("2026-10-14 13:05")
    assert pd.isna(times.iloc[1])


def test_a_column_of_dates_is_found_under_another_heading(read):
    receipt = read("user,item,label,answered_on,date_of_birth", "a,q,1,2026-10-14,2013-01-02")
    assert str(receipt.date) == "2026-10-14"


def test_a_date_and_a_time_of_day_in_two_columns_are_joined(read):
    times = read("Time,Date,student,question,correct", "12:05 AM,14/10/2026,a,q,1").answers.time
    assert times.tolist() == [pd.Timestamp("2026-10-14 00:05")]


def test_day_and_month_are_settled_by_the_whole_column_and_never_silently(read):
    def log(*days, **options):
        return read("student,question,correct,date", *(f"a,q,1,{day}" for day in days), **options)

    assert log("03/04/2026", "03/14/2026").answers.time.dt.month.tolist() == [3, 3]
    close = log("03/04/2026", "03/05/2026")
    assert (close.answers.time.dt.month.tolist(), close.assumptions[0].option) == ([3, 3], "day_first")
    with pytest.raises(Undecided, match="03/04/2026"):
        log("03/04/2026", "04/03/2026")
    assert log("03/04/2026", "04/03/2026", day_first=True).answers.time.dt.month.tolist() == [4, 3]
    with pytest.raises(DataError, match=r"row [23], .* is not a date"):
        log("13/04/2026", "04/13/2026")


def test_all_of_a_logs_problems_are_reported_at_once(read):
    with pytest.raises(DataError) as error:
        read("Title", "", "student,question,correct,time", "a,q,2,", "a,q,maybe,", ",q,1,", "a,q,1,soon", "a,,1,")
    for place in ('row 4, column "correct"', 'row 5, column "correct"', 'row 6, column "student"', "row 7", "row 8"):
        assert f"quiz.csv, {place}" in str(error.value)


@pytest.mark.parametrize(
    ("row", "cause"), [("Roe, Ann,q,1", "row 3: there are more cells"), ('"Ann,q,1', "row 3: a quote mark")]
)
def test_a_broken_row_is_named_and_never_shifts_or_swallows_others(read, row, cause):
    with pytest.raises(DataError, match=cause):
        read("student,question,correct", "a,q,1", row, "b,q,1", "c,q,0")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Jörn Muñoz", "cp1252"), ("O’Dwyer", "cp1252"), ("王小明", "utf-16-le")],
)
def test_one_accented_name_in_a_plain_file_survives(file, name, encoding):
    upload = file("student,question,correct", *["Bo Ek,q,1"] * 30, f"{name},q,1", encoding=encoding)
    assert read_log(upload).people[1].name == name


CLASS_LISTS = {
    "cp1252": "Søren Møller, François Lefèvre, Inês Gonçalves, Jürgen Weiß, Begoña Núñez, Åsa Sjöström",
    "cp1250": "Łukasz Wiśniewski, Małgorzata Dąbrowska, Paweł Zieliński, Jiří Dvořák, Kateřina Černá, Gergő Szűcs",
    "cp1254": "Ayşe Yılmaz, Çağrı Doğan, İbrahim Şahin, Gülşen Aydın, Barış Öztürk, Tuğba Kılıç",
    "cp1257": "Jānis Bērziņš, Līga Kalniņa, Mārtiņš Ozoliņš, Eglė Žukauskaitė, Kęstutis Šimkus, Rūta Petrėnaitė",
    "gbk": "王小明, 李华, 张伟, 刘建国, 陈丽, 杨文生",
}


@pytest.mark.parametrize("encoding", CLASS_LISTS)
def test_a_class_list_in_a_windows_code_page_keeps_its_names(file, encoding):
    names = CLASS_LISTS[encoding].split(", ")
    receipt = read_log(file("Name;Q1;Q2", *(f"{name};1;0" for name in names), encoding=encoding))
    assert [person.name for person in receipt.people] == names


@pytest.mark.parametrize(("name", "encoding"), [("陳怡君", "cp950"), ("Urška Maček", "cp1250"), ("Zoë", "mac-roman")])
def test_a_chosen_encoding_holds_for_the_files_that_are_not_unicode(file, name, encoding):
    saves = encoding, "utf-8", "utf-16"
    logs = [file("student,question,correct", f"{name},{own},1", encoding=own) for own in saves]
    assert Classroom.from_files(logs, encoding=encoding).students.tolist() == [name]
    with pytest.raises(DataError, match='"klingon" is not an encoding'):
        Classroom.from_files(logs, encoding="klingon")


def test_a_russian_sheet_in_its_windows_code_page_is_read(file):
    receipt = read_log(file("Фамилия;Имя;1;2", "Петров;Иван;1;0", "Соколова;Мария;1;1", encoding="cp1251"))
    assert [person.name for person in receipt.people] == ["Иван Петров", "Мария Соколова"]


@given(st.lists(st.text("=+-@'1a\",; ", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4, unique=True))
def test_guarded_text_reads_back_as_it_was(labels):
    table = pd.DataFrame({"student": "=SUM(1,2)", "question": labels, "credit": 1.0})
    assert read_log(Upload("back.csv", csv_bytes(table))).table().to_numpy().tolist() == table.to_numpy().tolist()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_rows_of_other_lengths_keep_their_places_in_a_long_file(file, encoding):
    rows = [f'Zoë {n % 7},"q,\n{n % 5}",{n % 2},13/10/2026 9:{n % 60:02}' for n in range(2000)]
    lines = "A title", "", "student,question,correct,time", *rows, "", "Bo,q,1", *rows, "Cy,q,0,,"
    answers = read_log(file(*lines, encoding=encoding)).answers
    assert (len(answers), answers.points.sum(), answers.student[2005], answers.student[4006]) == (
        4002,
        2001,
        "Bo",
        "Cy",
    )


def test_an_unclosed_quote_in_a_long_file_loses_no_rows(file):
    with pytest.raises(DataError, match="row 9002: a quote mark"):
        read_log(file("student,correct,question", *["a,1,q"] * 9000, 'a,1,"q', *["b,1,q"] * 9))


def test_a_log_gives_the_same_class_as_its_frame():
    random = np.random.default_rng(0)
    columns = {"student": 9, "question": 5, "correct": 2, "time": 50, "quiz": 3}
    text = pd.DataFrame({name: random.integers(0, most, 200) for name, most in columns.items()}).to_csv(index=False)
    from_frame = Classroom.from_frames(pd.read_csv(io.StringIO(text)))
    assert Classroom.from_files([Upload("log.csv", text.encode())]).fingerprint == from_frame.fingerprint


@pytest.mark.parametrize("name", ["ecpe", "forget_se", "fraction_subtraction", "junyi", "statics2011_clean"])
def test_public_data_sets_give_the_same_class_as_their_frames(shared, name):
    folder = shared / "data" / "tracing" / name
    files = [next(folder.glob(f"{part}.csv*"), None) for part in ("responses", "qmatrix", "prerequisites")]
    from_frames = Classroom.from_frames(*(path and pd.read_csv(path) for path in files))
    assert Classroom.from_files(*files).fingerprint == from_frames.fingerprint


def test_ids_written_as_floats_and_a_code_fence_change_nothing(read, credits):
    assert credits(read("```csv", "student,question,correct", "7.0,1.0,1.0", "7.0,1.1,0.0", "```")) == {
        "7": {"1.0": 1, "1.1": 0}
    }


def test_convert_prints_the_answers_in_the_order_of_order_id(tmp_path, capsys):
    (path := tmp_path / "log.csv").write_text("order_id,user_id,skill_name,correct\n12,7,Area,1\n9,7,Area,0\n")
    assert commands.run(["convert", str(path)]) == 0
    assert [float(line.split(",")[2]) for line in capsys.readouterr().out.splitlines()[1:]] == [0, 1]


def test_a_download_whose_students_are_ignored_is_refused(read):
    lines = "user_id,problem_id,correct,original,skill_name,order_id", "1,1,1,1,a,1", "2,1,1,1,a,2"
    with pytest.raises(DataError, match="no column says whose marks these are"):
        read(*lines, columns={"A": "ignored"})


def test_three_lines_a_student_may_be_written_as_floats(read, credits):
    receipt = read("3.0", "10.0,20.0,30.0", "1.0,0.0,1.0", "2.0", "10.0,20.0", "0.0,0.0")
    assert credits(receipt) == {"1": {"10": 1, "20": 0, "30": 1}, "2": {"10": 0, "20": 0}}
