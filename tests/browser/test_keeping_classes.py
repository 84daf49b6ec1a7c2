"""Adding results and tagging, as a teacher does them."""

from pathlib import Path

import pandas as pd
import pytest

from kt_core.importing import Upload
from kt_core.records import summary

WEEK = Path(__file__).parents[1] / "exports" / "week"
MONDAY, FRIDAY = WEEK / "1-monday" / "Fractions check.csv", WEEK / "3-friday" / "Fractions check (1).csv"
WEDNESDAY = WEEK / "2-wednesday" / "8B fractions worksheet.xlsx"
SHEET = "Name,Q1,Q2,Q3\nAnn Lee,1,0,2\nBo Chan,0,1,1\nCy Diaz,1,1,0"
ROW_HEIGHT = 35


def typed(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text if isinstance(text, bytes) else text.encode()}


def drop(tab, *files):
    tab.page.locator("input[type=file]").first.set_input_files(files)
    tab.page.locator('[class*="st-key-receipt-"]').nth(len(files) - 1).wait_for()
    return tab.settle().text()


def store_them(tab, button="Add to this class"):
    """The button leads to the heatmap. This comes back without waiting for the model."""
    tab.button(button).click()
    tab.page.locator(".st-key-here-class").wait_for()
    tab.visit("add_results")


def counts(tab):
    return tab.page.locator(".st-key-class-counts").get_by_test_id("stMetricValue").all_inner_texts()


def tick(tab, *rows):
    """A table is a canvas, so its boxes are found by their place."""
    for count, row in enumerate(rows, 1):
        grid = tab.page.get_by_test_id("stDataFrame").filter(visible=True).first
        grid.click(position={"x": 16, "y": ROW_HEIGHT * (row + 1.5)}, delay=30)
        tab.page.get_by_text(f"{count} ").filter(has_text="ticked").wait_for()
    tab.settle()


def choose(tab, label, option):
    """In a box that takes several options, and so stays open."""
    box = tab.page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    tab.page.get_by_role("option").filter(has_text=option).last.click()
    box.blur()
    return tab.settle()


@pytest.fixture
def small(server):
    class_id = server.store.create_class("Small", [Upload("Quiz one.csv", SHEET.encode())])
    server.store.set_setting(class_id, "model", "logistic")  # the quickest to train
    return class_id


def test_a_week_from_monday_to_friday_with_a_restart(serve, open_tab):
    server = serve()
    tab = open_tab(server)
    assert "26 students, 10 questions, 260 answers" in drop(tab, MONDAY)
    assert server.store.classes() == []
    tab.page.get_by_label("Class name").fill("8B")
    store_them(tab, "Create the class")
    assert counts(tab) == ["26", "10", "260", "160.00"]

    cycle = "Equivalent fractions > Simplifying fractions > Multiplying fractions > Equivalent fractions"
    assert cycle in drop(tab, WEEK / "prerequisites-with-cycle.csv")
    assert tab.button("Add to this class").is_disabled()
    tab.open("add_results")
    drop(tab, WEEK / "prerequisites.csv", WEEK / "q-matrix.csv")
    store_them(tab)
    assert counts(tab) == ["26", "10", "260", "160.00"]

    receipt = drop(tab, WEDNESDAY)
    assert receipt.count("the same student as") == 1
    assert "Is Imogen Whitaker the same student as Imogen Whitacre?" in receipt
    store_them(tab)
    assert counts(tab) == ["29", "18", "467", "289.83"]

    tab.page.goto("about:blank")
    server.restart()
    tab.open("add_results")
    assert counts(tab) == ["29", "18", "467", "289.83"]
    tab.click("Same student")
    assert counts(tab) == ["28", "18", "467", "289.83"]

    receipt = drop(tab, FRIDAY)
    assert all(change in receipt for change in ("10 new answers", "19 marks changed", "241 unchanged"))
    store_them(tab)
    assert counts(tab) == ["28", "18", "477", "311.83"]
    assert "Already in this class" in drop(tab, FRIDAY)
    assert tab.button("Add to this class").is_disabled()
    assert counts(tab) == ["28", "18", "477", "311.83"]

    ((class_id, name, *_),) = server.store.classes()
    ledger, room = server.store.ledger(class_id), server.store.classroom(class_id)
    assert (name, len(room.concepts), len(room.graph.edges), len(room.qmatrix())) == ("8B", 10, 12, 22)
    answers = summary.students(ledger).set_index("student").answers
    assert answers[["Daniela Rosales", "Edie Lindqvist", "Imogen Whitacre"]].tolist() == [8, 17, 18]

    tab.click("Undo").click("Undo this upload")
    assert counts(tab) == ["28", "18", "467", "289.83"]


def test_an_unknown_layout_is_mapped_once_and_a_near_match_is_settled_on_the_receipt(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    odd = "Kiddo,Puzzle,Got\nAnne Lee,{0},1\nBo Chan,{0},0\nAnne Lee,{0} again,0\nBo Chan,{0} again,1"
    assert "does not know this layout" in drop(tab, typed("odd.csv", odd.format("adding")))
    tab.page.get_by_text("one answer", exact=True).click()
    tab.settle()
    choose(tab, "Student's name", "Kiddo").select("Question", "Puzzle").select("Mark", "Got")
    assert "4 students, 5 questions and 13 answers" in tab.click("Read it this way").text()
    tab.page.get_by_text("Same student", exact=True).click()
    assert "3 students, 5 questions and 13 answers" in tab.settle().text()
    store_them(tab)
    receipt = drop(tab, typed("odd again.csv", odd.format("halving")))
    assert "as you mapped them" in receipt
    assert "3 students, 7 questions and 17 answers" in receipt


def test_the_order_of_day_and_month_is_asked_and_a_maximum_is_corrected(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    log = "student,question,correct,time\nDi Eze,add,1,02/01/2026\nDi Eze,halve,1,01/02/2026"
    assert "the day or the month first" in drop(tab, typed("log.csv", log))
    assert tab.button("Add to this class").is_disabled()
    tab.page.get_by_text("Month first", exact=True).click()
    grid = tab.settle().show("Maxima").page.get_by_test_id("stDataFrame").filter(visible=True)
    grid.dblclick(position={"x": grid.bounding_box()["width"] - 40, "y": 1.5 * ROW_HEIGHT}, delay=50)
    tab.page.locator("#portal input").fill("4")
    tab.page.keyboard.press("Enter")
    store_them(tab.settle())
    answers = server.store.classroom(small).answers().query("student == 'Di Eze'")
    assert answers[["question", "credit"]].to_numpy().tolist() == [["halve", 1], ["add", 0.25]]


def test_changed_marks_wait_until_the_teacher_says_which_file_is_the_later(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    assert "1 mark changed" in drop(tab, typed("again.csv", SHEET.replace("Ann Lee,1,0", "Ann Lee,1,1")))
    assert tab.button("Add to this class").is_disabled()
    tab.page.get_by_text("Older marks, so those stay").click()
    assert "nothing to add" in tab.settle().text()
    tab.page.get_by_text("Later marks, which replace those").click()
    store_them(tab.settle())
    assert counts(tab) == ["3", "3", "9", "6.50"]


def test_an_encoding_is_corrected_on_a_folded_receipt(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    drop(tab, typed("two.csv", "Name,Q4,Q5\n陳怡君,1,0".encode("big5")), typed("graph.csv", "from,to\nA,B"))
    tab.page.get_by_text("Preview and corrections").first.click()
    tab.settle().show("How it is read").select("Encoding", "Chinese, traditional")
    store_them(tab)
    assert "陳怡君" in server.store.classroom(small).students


def test_each_sheet_has_a_receipt_and_max_is_asked_about(server, open_tab, small, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "term.xlsx", engine="xlsxwriter") as writer:
        for sheet, names in ("8A", ["Max", "Di"]), ("8B", ["Ed Fox", "Flo Gray"]):
            pd.DataFrame({"Name": names, "Q1": [2, 1], "Q2": [3, 0]}).to_excel(writer, sheet_name=sheet, index=False)
    tab = open_tab(server, small, "add_results")
    assert "could be a student" in drop(tab, book)
    tab.page.get_by_text("in row 2 is a student").click()
    assert "7 students, 7 questions and 17 answers" in tab.settle().text()


def test_markup_in_a_file_stays_text(server, open_tab, small):
    tab, concept = open_tab(server, small), "![x](x.png) **Sums**"
    tab.visit("add_results")
    receipt = drop(tab, typed("**a**.csv", f"Name,Q1,Q2\n{concept},abs,abs\nAnn **Lea**,1,0\nBo Chan,0,1"))
    assert "**a**.csv" in receipt
    assert concept in receipt
    assert tab.page.get_by_test_id("stMain").locator("img").count() == 0
