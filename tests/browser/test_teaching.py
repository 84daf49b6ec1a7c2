"""The Concept and Reports pages, against what the API gives."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from kt_core import teaching
from kt_core.importing import Upload

WEEK = Path(__file__).parents[1] / "exports" / "week"
MISKEYED = "Which is largest"


@pytest.fixture
def standing(app, saved_model):
    room = app.server.store.classroom(app.class_id)
    return teaching.Standing(room, saved_model(app.class_id).mastery(room))


def part(tab, key):
    return tab.page.locator(f".st-key-{key}").inner_text().replace("\u2060", "")


def pdf_text(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


@pytest.fixture
def small_class(open_tab, server):
    """Two sections of four, one untagged quiz, and a name that looks like Markdown."""
    names = ["![x](http://example.org/x.png)", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
    rows = [
        f"{name},{'AB'[number // 4]},Sum {question},{int(number % 4 > 1 or question == 0)}"
        for number, name in enumerate(names)
        for question in range(6)
    ]
    log = "\n".join(["student,section,question,correct", *rows]).encode()
    tab = open_tab(server, class_id := server.store.create_class("Small", [Upload("test.csv", log)]))
    return tab, class_id, names


def test_a_concept_shows_its_spread_trend_questions_and_what_it_blocks(app, standing):
    concept = "Simplifying fractions"
    app.visit("concept").select("Concept", concept)
    summary = teaching.concept_summary(standing).set_index("concept").loc[concept]
    assert f"among {summary.students:.0f} students" in app.text()
    assert all(f"{share:.0%}" in part(app, "trend") for share in teaching.trend(standing, concept).marks)
    bars = app.page.locator(".st-key-spread .js-plotly-plot").evaluate("plot => plot.data.map(bar => bar.y)")
    assert [sum(heights) for heights in bars] == [summary.needs_help, summary.developing, summary.secure]
    blocked, questions = (app.page.get_by_test_id("stDataFrame").nth(n).text_content() for n in (0, 1))
    assert "Dividing fractions" in blocked and teaching.concept_questions(standing, concept).question[0] in questions


def test_a_wrong_key_is_flagged_left_out_and_brought_back(open_tab, server):
    files = [WEEK / "1-monday" / "Fractions check.csv", WEEK / "q-matrix.csv", WEEK / "prerequisites.csv"]
    tab = open_tab(server, class_id := server.store.create_class("8B", files))
    assert MISKEYED not in part(tab, "statement-reteach-0")
    assert "Dividing" not in part(tab, "reteach") + part(tab, "needs-me")
    assert "Nobody has answered" in tab.visit("concept").select("Concept", "Dividing fractions").text()

    tab.select("Concept", "Comparing fractions").click("Check the flagged question")
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV"))).query("flag == flag")
    assert MISKEYED in table.question.item() and table.facility.item() == pytest.approx(3 / 26)
    assert "to look at" not in tab.click("Leave out").text()
    assert len(server.store.classroom(class_id).credit) == 260 - 26
    assert "1 question to look at" in tab.click("Bring back").text()
    assert "to look at" not in tab.click("It is fine").text()
    assert MISKEYED not in part(tab.visit("class"), "reteach")
    assert "1 question to look at" in tab.visit("quizzes").click("Let it be flagged again").text()
    server.store.add_files(class_id, [WEEK / "3-friday" / "Fractions check (1).csv"])
    assert "to look at" not in tab.open_class(class_id, "quizzes").text()


def test_a_note_stays_with_its_student_and_outlasts_a_change_of_page(small_class):
    tab, _, _ = small_class
    tab.visit("reports").select("Student", "Flo")
    tab.page.get_by_role("textbox", name="A note for").fill("Well done.\nSit with Gus.")
    (flos,) = PdfReader(io.BytesIO(tab.download("Download this report"))).pages
    assert "Well done.\nSit with Student A." in flos.extract_text()
    tab.page.get_by_role("textbox", name="A note for").fill("Flo's second note")
    (hals,) = pdf_text(tab.select("Student", "Hal").download("Download this report"))
    assert "note" not in hals and "Well done" not in hals
    tab.page.get_by_role("textbox", name="A note for").fill("Hal's own")
    tab.visit("quizzes").visit("reports")
    tab.page.reload()
    assert tab.settle().page.get_by_role("textbox", name="A note for").input_value() == "Hal's own"
    assert "Flo's second note" in pdf_text(tab.select("Student", "Flo").download("Download this report"))[0]


def test_reports_come_singly_for_the_class_and_as_a_workbook(small_class):
    tab, _, names = small_class
    tab.visit("reports").select("Student", "Flo")
    tab.page.get_by_role("textbox", name="A note on every report").fill("See you on *Monday*")
    tab.page.keyboard.press("Control+Enter")
    (page,) = pdf_text(tab.settle().download("Download this report"))
    assert "Flo" in page and "See you on *Monday*" in page and "Gus" not in page
    tab.click("Make 8 reports")
    assert len(set(zipfile.ZipFile(io.BytesIO(tab.download("A file each"))).namelist())) == 8
    assert len(pdf_text(tab.download("One PDF to print"))) == 8
    sheet = openpyxl.load_workbook(io.BytesIO(tab.download("Download the workbook")))["Mastery"]
    assert {row[:2] for row in list(sheet.values)[1:]} == set(zip(names, "AAAABBBB", strict=True))
    hidden = openpyxl.load_workbook(io.BytesIO(tab.projector().download("Download the workbook")))["Mastery"]
    assert all(row[0].startswith("Student") for row in hidden.values)
