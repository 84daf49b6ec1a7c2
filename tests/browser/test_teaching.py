"""The advice panels and the Concept, Groups, Questions and Reports pages, against what the API gives."""

import io
import re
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


def opened(tab, key):
    """The text and first table of the evidence behind a card's first statement."""
    tab.page.locator(f".st-key-statement-{key}-0 button").click()
    dialog = tab.page.get_by_role("dialog")
    with tab.page.expect_download() as started:
        dialog.get_by_role("button", name="Download CSV").first.click()
    text = dialog.inner_text()
    dialog.get_by_role("button", name="Close").click()
    dialog.wait_for(state="detached")
    return text, pd.read_csv(started.value.path())


def pdf_text(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


def move(tab, student, group):
    tab.click("Move a student").select("Student", student).select("To", group)
    tab.page.get_by_role("button", name="Move", exact=True).click()
    tab.settle().page.keyboard.press("Escape")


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


def test_the_three_questions_and_next_steps_open_their_evidence(app, standing):
    concept, student = teaching.reteach(standing).iloc[0], teaching.needs_me(standing).student[0]
    assert concept.concept in part(app, "statement-reteach-0")
    text, students = opened(app, "reteach")
    assert f"{concept.needs_help} are at Needs help" in text
    assert students.level.str.contains("Needs help").sum() == concept.needs_help
    assert opened(app, "needs-me")[0].startswith(student)
    text, changes = opened(app, "changed")
    assert "Quiz 6" in text and changes.after.tolist() == pytest.approx(
        teaching.changes(standing).concepts.after.tolist()
    )

    app.page.locator(".st-key-statement-needs-me-0 button").click()
    app.page.get_by_role("link", name="Open this student").click()
    app.page.locator(".st-key-root-gaps").wait_for()
    gap = teaching.root_gaps(standing, student).iloc[0]
    assert re.search(f"root gap.*{gap.concept}.*{gap.path[-1]}", app.settle().text())
    assert opened(app, "root-gaps")[1].concept.tolist() == [gap.concept, *gap.blocks]
    question = teaching.practice(standing, student, gap.concept).question[0]
    assert question in part(app, "practice") and opened(app, "practice")[1].question[0] == question

    for key, advise in (("ready", teaching.ready_to_learn), ("to-check", teaching.to_check)):
        student, concept = next(
            (name, found)
            for name in standing.room.students
            for found in advise(standing, name).concept[:1]
            if found not in teaching.root_gaps(standing, name).concept.tolist()
        )
        app.select("Student", student)
        assert opened(app, key)[1].concept[0] == concept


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


def test_groups_can_be_resized_changed_kept_and_printed(app, standing):
    app.visit("groups").page.get_by_text("Number of groups").click()
    box = app.settle().page.get_by_role("spinbutton")
    box.fill("3")
    box.press("Enter")
    app.settle()
    groups = teaching.make_groups(standing, number=3)
    assert all(row.student in part(app, f"group-{row.group}") for row in groups.itertuples())

    student = groups.student[0]
    move(app, student, f"Group 2: {groups.concept[groups.group == 2].iloc[0]}")
    app.open_class(app.class_id, "groups")
    assert student in part(app, "group-2") and student not in part(app, "group-1")
    (sheet,) = pdf_text(app.download("Print"))
    assert student in sheet.split("GROUP 2")[1].split("GROUP 3")[0]
    app.click("Start again").click("Suggest new groups")
    assert app.server.store.groups(app.class_id).empty


def test_groups_honour_the_section_filter_and_projector_mode(small_class):
    tab, class_id, names = small_class
    assert "Sum 1" in part(tab, "reteach") and names[0] in part(tab, "needs-me")
    tab.visit("groups").click("Keep these groups")
    tab.click("Filter").select("Sections", "B").page.mouse.click(700, 700)
    assert "Bo" not in tab.settle().text() and "Ed" in part(tab, "group-1")
    move(tab, "Ed", "In no group")
    saved = tab.server.store.groups(class_id).set_index("student").group
    assert (saved["Ed"], saved["Flo"], saved["Bo"]) == (0, 1, 1)

    alias = tab.projector().page.locator(".st-key-group-1 a").first.inner_text()
    assert alias.startswith("Student ") and "Flo" not in pdf_text(tab.download("Print"))[0]
    move(tab, alias, "In no group")
    saved = tab.server.store.groups(class_id)
    assert sorted(saved.student) == sorted(names) and (saved.group == 1).sum() == 2


def test_a_wrong_key_is_flagged_left_out_and_brought_back(open_tab, server):
    files = [WEEK / "1-monday" / "Fractions check.csv", WEEK / "q-matrix.csv", WEEK / "prerequisites.csv"]
    tab = open_tab(server, class_id := server.store.create_class("8B", files))
    assert MISKEYED in part(tab, "statement-reteach-0") and "Check the key" in part(tab, "statement-reteach-0")
    assert "Dividing" not in part(tab, "reteach") + part(tab, "needs-me")
    assert "Nobody has answered" in tab.visit("concept").select("Concept", "Dividing fractions").text()

    table = pd.read_csv(io.BytesIO(tab.visit("questions").download("Download CSV")))
    assert table.question[0].startswith(MISKEYED) and table.facility[0] == pytest.approx(3 / 26)
    assert "No question looks faulty" in tab.click("Leave out").text()
    assert len(server.store.classroom(class_id).credit) == 260 - 26
    assert "1 question to look at" in tab.click("Bring back").text()
    assert "No question looks faulty" in tab.click("It is fine").text()
    assert MISKEYED not in part(tab.visit("class"), "reteach")
    assert "1 question to look at" in tab.visit("questions").click("Look again").text()
    server.store.add_files(class_id, [WEEK / "3-friday" / "Fractions check (1).csv"])
    assert "No question looks faulty" in tab.open_class(class_id, "questions").text()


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
