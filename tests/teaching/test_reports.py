import io
import re
import unicodedata
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st
from pypdf import PdfReader, mult

from kt_core import Classroom, DataError, create_model
from kt_core.classroom import Background
from kt_core.records.notes import NOTE_LENGTH
from kt_core.teaching import make_groups, root_gaps
from kt_core.views import workbook
from kt_core.views.handouts import groups_pdf
from kt_core.views.report import Reports, file_names, write_reports
from kt_core.views.report_text import report_data
from kt_core.views.workbook import mastery_workbook

FAULTS = Path(__file__).parents[1] / "faults"
MARKUP = '#panic("x") *b* $x$ @ref <l> // c'
NO_FONT = "Ann \U00012f90"  # Cypro-Minoan, an undeciphered script that installed fonts lack
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "{=A1}", "http://example.org", "007", "<r></r></si><f>1+1</f><r></r>"]


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def test_each_student_gets_one_page_with_no_other_name(sample, tmp_path):
    room = sample.room.of_students(range(4))
    paths = write_reports(room, create_model("logistic").fit(sample.room).mastery(room), tmp_path / "new" / "folder")
    assert [path.stem for path in paths] == room.students.tolist()
    for path, student in zip(paths, room.students, strict=True):
        (text,) = pages(path.read_bytes())
        assert [name for name in sample.room.students if name in text] == [student]
        assert all(
            gap in text.split("Next steps")[1].split("Topic by topic")[0]
            for gap in root_gaps(sample, student).concept[:3]
        )


def test_a_report_does_not_change_with_another_childs_marks(given):
    texts = [
        pages(Reports(given({"Ann": {"A": "0001", "B": "111"}, "Bo": {"A": marks, "B": marks}})).pdf("Ann"))
        for marks in ("0000", "1111")
    ]
    assert texts[0][0].split("Topic by topic")[1] == texts[1][0].split("Topic by topic")[1]
    assert "1 of 4 marks" in texts[0][0]


def test_thin_evidence_is_no_verdict_in_a_report(given):
    (text,) = pages(Reports(given({"Ann": {"Ratio": "0"}})).pdf("Ann"))
    assert "Check Ratio" in text and "Not sure yet" in text and "Work on" not in text


def test_the_longest_of_everything_still_fits_one_page(given):
    concepts = [f"{number} " + "Wide words " * 16 for number in range(40)]
    marks = {"W" * 200: {name.strip(): "0000" if number % 2 else "1111" for number, name in enumerate(concepts)}}
    pdf = Reports(given(marks), "Class " * 30, "Note " * (NOTE_LENGTH // 5)).pdf("W" * 200)
    (page,), heights = PdfReader(io.BytesIO(pdf)).pages, []

    def note(text, place, text_place, *_):
        if re.search("^. of 4 marks|24 other topics|From the teacher", text.strip()):
            heights.append(mult(text_place, place)[5])

    page.extract_text(visitor_text=note)
    assert len(heights) == 16 + 2 and min(heights) > 50 and (np.diff(heights) < -8).all()  # no line is on another


@pytest.mark.parametrize("name", [MARKUP, "Łucja Żółć", "Ольга Ёлкина", "Ελένη", "Nguyễn Thị"])
def test_names_print_as_they_are_written(given, name):
    standing = given({name: {name: "0000"}})
    for pdf in (Reports(standing, name, name).pdf(name), groups_pdf(standing, make_groups(standing), name)):
        assert pages(pdf)[0].count(name) >= 3


def test_a_name_with_no_font_is_refused_with_the_reason_and_the_rest_are_written(given, tmp_path):
    standing = given({NO_FONT: {"A": "0"}, "Bo": {"A": "1"}})
    room = standing.room
    with pytest.raises(
        DataError, match=r'(?s)report for "Ann.*no font on this computer can draw.*Wrote 1 report .*refused 1'
    ):
        write_reports(room, create_model("logistic").fit(room).mastery(room), tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["Bo.pdf"]
    bundle = Reports(standing).bundle()
    assert zipfile.ZipFile(io.BytesIO(bundle.archive)).namelist() == ["Bo.pdf"]
    assert len(bundle.refusals) == len(pages(bundle.to_print)) == 1
    with pytest.raises(DataError, match="groups cannot be printed"):
        groups_pdf(standing, make_groups(standing))


@for_any(
    st.lists(
        st.text(max_size=200)
        | st.sampled_from(["a", "A", "a (2)", "a/", "../a", "é", "e\u0301", "NUL", ".", "字" * 200])
    )
)
def test_file_names_are_safe_and_distinct(students):
    names = file_names(students)
    assert len({unicodedata.normalize("NFD", name.casefold()) for name in names}) == len(students)
    for name in names:
        assert name.count(".") == 1 and name[0] not in ".- " and not set(name) & set('/\\:*?"<>|\0\n')
        assert len(name.encode()) < 200 and name.lower() != "nul.pdf"


def test_the_printed_groups_name_everyone(sample):
    (text,) = pages(groups_pdf(sample, make_groups(sample, number=4)))
    assert all(name in text for name in sample.room.students) and "GROUP 4" in text.upper()


def test_no_name_becomes_a_formula_in_the_workbook(given):
    standing = given({name: dict.fromkeys(FORMULAS, "1") for name in FORMULAS})
    content = mastery_workbook(standing, pd.DataFrame({"section": FORMULAS}, FORMULAS))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert not any(
            b"<f>" in archive.read(part) or b"<hyperlink" in archive.read(part) for part in archive.namelist()
        )
    for sheet in openpyxl.load_workbook(io.BytesIO(content)).worksheets[:3]:
        for cells in (sheet["A"][1:], sheet["B"][1:], sheet[1][2:]):
            assert sorted((cell.value, cell.data_type) for cell in cells) == [(name, "s") for name in sorted(FORMULAS)]


def test_the_workbook_tells_measured_from_inferred_from_not_assessed(given, monkeypatch):
    standing = given({"Ann": {"A": "00", "B": "11"}, "Bo": {"A": "11"}}, "B>C")

    def sheet(name):
        return [list(row) for row in openpyxl.load_workbook(io.BytesIO(mastery_workbook(standing)))[name].values]

    assert sheet("Mastery") == [
        ["Student", "A", "B", "C (not assessed)"],
        ["Ann", 0.12, 0.92, None],
        ["Bo", 0.92, 0.6, None],
    ]
    assert sheet("Levels")[2] == ["Bo", "Secure (not sure yet)", "Developing (inferred)", None]
    assert sheet("Marks")[1] == ["Ann", "0 of 2", "2 of 2", None]
    monkeypatch.setattr(workbook, "MOST_INFERRED", 0)
    assert sheet("Answers")[2] == ["Bo", 2, None, None]


def test_an_untagged_undated_class_gets_a_report(stand):
    log = pd.DataFrame({"student": "Ann", "question": list("abcd"), "correct": [1, 1, 1, 0.5]})
    (text,) = pages(Reports(stand(Classroom.from_frames(log))).pdf("Ann"))
    assert "Based on 4 answers" in text and "3.5 of 4 marks" in text and "Untagged" not in text


def test_a_report_gives_away_no_question_that_the_student_has_yet_to_meet(stand):
    rows = [("Ann", number, 0, "Test") for number in "123"] + [("Bo", "Secret sum", 1, "Resit")]
    log = pd.DataFrame(rows, columns=["student", "question", "correct", "quiz"])
    tags = pd.DataFrame({"question": [*"123", "Secret sum", "Next week's sum"], "concept": "Ratio"})
    (text,) = pages(Reports(stand(Classroom.from_frames(log, tags))).pdf("Ann"))
    assert "Try again: Test: Question 1" in text and "sum" not in text


def test_poor_marks_are_never_a_strength_and_a_weak_topic_is_practised_before_a_developing_one(given):
    standing = given({"Ann": {"A": "000000", "B": "000001", "C": "0111", "D": "0001"}}, "A>B", "A>D")
    standing.mastery = standing.mastery.copy()
    standing.mastery[0, standing.concept_code("D")] = 0.57  # lifted by the rest of the class
    report = report_data(standing, "Ann")
    assert [strength["title"] for strength in report["strengths"]] == ["C"]
    assert [(step["verb"], step["title"]) for step in report["steps"]][:2] == [("Work on", "A"), ("Practise", "B")]


def test_the_workbook_lists_students_by_name_and_says_what_it_rests_on(given):
    book = mastery_workbook(given({"Zoe": {"A": "1"}, "ann": {"A": "00"}, "Bo": {"A": "011"}}))
    sheets = pd.read_excel(io.BytesIO(book), None, engine="openpyxl")
    assert sheets["Answers"].to_numpy().tolist() == [["ann", 2], ["Bo", 3], ["Zoe", 1]]
    assert sheets["About"].columns[0] == "Based on 6 answers."


def test_a_report_gives_the_markbooks_total_and_real_marks_on_each_topic(stand):
    rows = [("Ann", "Mock", str(n), 1, 1, "Number") for n in range(1, 5)] + [("Ann", "Mock", "5", 1, 4, "Proof")]
    log = pd.DataFrame(rows, columns=["student", "quiz", "question", "points", "maximum", "concept"])
    (text,) = pages(Reports(stand(Classroom.from_frames(log, log[["question", "concept"]]))).pdf("Ann"))
    assert "Mock 5 of 8 63%" in text and "4 of 4 marks" in text and "1 of 4 marks" in text


def test_each_student_has_their_own_note_with_its_line_breaks(given):
    standing = given({"Ann": {"A": "01"}, "Bo": {"A": "11"}})
    reports = Reports(standing, note="See you all\non Monday", own_notes={"Ann": "Well done, Ann.\n\nKeep going"})
    ann, bo = (PdfReader(io.BytesIO(reports.pdf(name))).pages[0].extract_text().splitlines() for name in ("Ann", "Bo"))
    lines = ["Well done, Ann.", "Keep going", "See you all", "on Monday"]
    assert [line for line in ann if line in lines] == lines
    assert [line for line in bo if line in lines] == lines[2:]


def test_a_quiz_that_is_named_after_two_children_names_only_the_reader(stand):
    (text,) = pages(Reports(stand(Classroom.from_files(FAULTS / "retakes-and-titles.csv"))).pdf("Bob Ray"))
    assert "Student A and Bob Ray retake" in text and not re.search(r"\b(Ann|Lee)\b", text)


def test_a_concept_that_is_not_yet_taught_stays_out_of_a_report(given, stand):
    room = given({"Ann": {"Ratio": "1111", "Vectors": "0000"}}, "Ratio>Vectors>Matrices").room
    assert "Vectors" in pages(Reports(stand(room)).pdf("Ann"))[0]
    untaught = Background(untaught=frozenset({("", "Vectors"), ("", "Matrices")}))
    (text,) = pages(Reports(stand(room.with_background(untaught))).pdf("Ann"))
    assert "Vectors" not in text and "Matrices" not in text


def test_a_flagged_question_does_not_count_against_a_child(stand):
    rows = [
        (f"S{student}", "Test", str(question), question > 1 and student < 10 + question)
        for student in range(20)
        for question in range(1, 11)
    ]
    tags = pd.DataFrame({"question": [*"123456789", "10"], "concept": ["Ratio"] * 4 + ["Shape"] * 6})
    room = Classroom.from_frames(pd.DataFrame(rows, columns=["student", "quiz", "question", "correct"]), tags)
    report = report_data(stand(room), "S0")
    assert [topic["marks"] for topic in report["topics"]] == ["3 of 3 marks", "6 of 6 marks"]
    assert report["topics"][0]["thin"] and report["steps"] == []
    assert report["quizzes"][0]["marks"] == "9 of 10" and report["quizzes"][0]["remark"].startswith("9 of 9 without")
