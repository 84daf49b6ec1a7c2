"""What leaves the page: slips, the quiz's workbook and the blank mark sheet."""

import io

import openpyxl
import pytest
from pypdf import PdfReader

from kt_core.importing import Upload
from kt_core.records import intake, paper_making, questions, roster
from kt_core.records.ledger import Ledger
from kt_core.records.paper_making import Draft
from kt_core.records.uploads.preview import Certainty
from kt_core.views import quiz_markup
from kt_core.views.mark_grid import mark_grid
from kt_core.views.quiz_workbook import blank_mark_sheet, quiz_workbook
from kt_core.views.slips import slips_data, slips_pdf


@pytest.fixture(scope="module")
def tagged(upload):
    lines = [
        "Student,Q1,Q2,Q3,Q4",
        "Max,2,5,1,4",
        "Topic,Ratio,Area,Area,Vectors",
        "Ann Lee,2,1,0,0",
        "Bo Chen,0,5,1,3.5",
        "Cy Diaz,abs,abs,abs,abs",
    ]
    return upload(Ledger.for_class("8B"), lines, "Ann Lee retake.csv")


def test_a_slip_says_what_went_well_and_what_to_redo(tagged, last_sheet):
    ann, bo = slips_data(last_sheet(tagged), (), {"Vectors"}, {"Area": ["Sparx M390"]})
    assert (ann["marks"], ann["percent"], bo["marks"]) == ("3 of 12 marks", "25%", "9.5 of 12 marks")
    assert [own["marks"] for own in ann["questions"]] == ["2/2", "1/5", "0/1", "0/4"]
    assert [(own["name"], own["marks"]) for own in ann["concepts"]][:2] == [("Ratio", "2 of 2"), ("Area", "1 of 6")]
    assert [point["title"] for point in ann["well"]] == ["Ratio"]
    assert ann["practise"] == [{"title": "Area", "text": "Redo Q2 and Q3. More: Sparx M390"}]


def test_a_slip_does_not_count_a_flagged_question_against_a_child(tagged, last_sheet):
    _, bo = slips_data(last_sheet(tagged), {0}, (), {})
    assert bo["remark"] == "9.5 of 10 without what is being checked"
    assert "Ratio" not in str(bo["practise"]) + str(bo["concepts"])


def test_a_slip_names_no_other_child(tagged, last_sheet):
    (page,) = PdfReader(io.BytesIO(slips_pdf(last_sheet(tagged), "8B"))).pages
    anns, bos = page.extract_text().split("Bo Chen")
    assert "Ann Lee retake" in anns and "Ann" not in bos and "Cy" not in anns + bos


def test_the_workbook_leaves_a_left_out_question_out_of_its_totals(tagged, last_sheet):
    sheet = last_sheet(questions.set_left_out(tagged, [last_sheet(tagged).questions[3].id], True))
    book = openpyxl.load_workbook(io.BytesIO(quiz_workbook(sheet, classes={"8B": sheet, "8C": sheet})))
    _, labels, maxima, _, ann, bo, cy, means, _ = book["Marks"].values
    assert (labels[4], maxima[5]) == ("Q4 (left out)", 8)
    assert (ann[:8], bo[5:8], cy[1]) == (("Ann Lee", 2, 1, 0, 0, 3, 8, 0.375), (6, 8, 0.75), "a")
    assert means[1:6] == (1, 3, 0.5, 1.75, 4.5)
    assert list(book["Concepts"].values)[2] == ("Marks lost by the class", 5, 2)
    assert list(book["Classes"].values)[1] == ("8B", 2, 4.5, 4.5, 0.5625)


def test_a_window_on_a_large_sheet_carries_the_sums_of_the_rest(tagged, last_sheet):
    drawn = mark_grid(last_sheet(tagged), range(1, 3), range(1, 2), [""] * 4, {})
    assert drawn["values"] == [[5], ["absent"]]
    assert (drawn["rows"][0]["outside"], drawn["columns"][0]["outside"]) == ([4.5, 7, 3], [1, 5, 1])
    assert drawn["outside"] == [3, 12, 1]


def test_users_text_stays_text(upload, last_sheet):
    sheet = last_sheet(
        upload(Ledger.for_class("8B"), ["Student,Q1,Q2", "Topic,<b>x,=A1", "<img src=x>,1,0", "=Bo,0,1"])
    )
    html = quiz_markup.mark_split(sheet, 0, names=True) + quiz_markup.by_class({"<img>": sheet}, 9)
    assert "<img" not in html and "<b>x" not in html
    for content in (quiz_workbook(sheet), blank_mark_sheet(sheet, roster.table(Ledger.for_class("8B")))):
        cells = [cell for page in openpyxl.load_workbook(io.BytesIO(content)) for row in page for cell in row]
        assert "=Bo" in [cell.value for cell in cells] and "f" not in {cell.data_type for cell in cells}


PAPERS = {
    "Test 4": [Draft("1a", 1, ["Ratio"]), Draft("1b", 3, ["Ratio", "Area"]), Draft("2", 12)],
    "Spelling: week 3/4": [Draft("necessary"), Draft("rhythm"), Draft("Time", 2)],
    "8B Quiz 12 March": [Draft("1", 1), Draft("2", 2), Draft("3", 3)],
}


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize(
    "roll",
    [
        ["Student,Q1", "Ann Lee,1", "Bo Chen,0", "Cy Diaz,1"],
        ["Student,ID,Q1", "Ann Lee,7,1", "Ann Lee,8,0", "Cy Diaz,9,1"],
    ],
)
def test_a_blank_mark_sheet_comes_back_with_no_question_asked(upload, last_sheet, grid, roll, name):
    ledger = paper_making.make_paper(upload(Ledger.for_class("8B"), roll), name, PAPERS[name])
    sheet = last_sheet(ledger)
    book = openpyxl.load_workbook(io.BytesIO(blank_mark_sheet(sheet, roster.table(ledger).loc[sheet.students])))
    marks = [[1, 0, 2], [0, 1, 1.5], ["a"] * 3]
    for cells, own in zip(list(book.active.rows)[-3:], marks, strict=True):
        for cell, mark in zip(cells[-4:-1], own, strict=True):
            cell.value = mark
    book.save(filled := io.BytesIO())
    (reading,) = intake.read_all(ledger, [Upload("download (1).xlsx", filled.getvalue())])
    preview = intake.add(ledger, reading)
    after = preview.ledger
    assert {query.certainty for query in preview.queries} <= {Certainty.SURE}
    assert [len(own) for own in (after.papers, after.questions, after.students)] == [2, 4, 3]
    assert last_sheet(after).concepts == sheet.concepts
    assert grid(after) == [*marks[:2], ["absent"] * 3]
