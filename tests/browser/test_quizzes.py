"""The Quizzes page, by keyboard."""

import io
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import openpyxl
import pytest
from pypdf import PdfReader

from kt_core import teaching
from kt_core.records import paper_making, roster
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import mark_sheet
from kt_core.records.paper_making import Draft

NAMES = [
    f"{first} {last}"
    for first in ("Ada", "Ben", "Cleo", "Dev", "Eli", "Fay")
    for last in ["Vale", "Wood", "Xu", "Yates", "Zane"]
]
MAXIMA = [1, 1, 2, 2, 3, 3, 4, 5, 9, 12]


def new_class(server, names, maxima=()):
    ledger = Ledger.for_class("8T")
    for name in names:
        ledger = roster.add_student(ledger, name)
    if maxima:
        ledger = paper_making.make_paper(ledger, "Test", [Draft(f"Q{n}", top) for n, top in enumerate(maxima, 1)])
    return server.store.add_course(ledger)


def stored(tab, class_id):
    ledger = tab.server.store.ledger(class_id)
    sheet = mark_sheet(ledger, max(paper.id for paper in ledger.papers))
    table = np.full((len(sheet.names), len(sheet.questions)), None)
    table[sheet.absent.row, sheet.absent.column] = "a"
    table[sheet.cells.row, sheet.cells.column] = sheet.cells.points.tolist()
    return table.tolist()


def saved(tab):
    tab.page.locator(".marks:not([data-state=saving])").wait_for()
    return tab


def settled(tab):
    tab.page.locator(".marks[data-state=settled]").wait_for()
    return tab.settle()


def lines(tab):
    return [line.split("\t") for line in tab.page.locator(".marks tbody tr").all_inner_texts()]


def cell(tab, row, column):
    return tab.page.locator(".marks tbody tr").nth(row).locator("td").nth(column)


def paste(tab, text):
    tab.page.locator(".marks input").evaluate(
        """(input, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
        }""",
        text,
    )
    return tab.page.locator(".marks .status").inner_text()


def test_300_marks_typed_with_no_pause_outlast_a_reload_and_a_correction_can_be_undone(open_tab, server):
    tab = open_tab(server, class_id := new_class(server, NAMES), "quizzes")
    tab.page.get_by_role("textbox", name="Name").fill("Test 4")
    tab.page.get_by_role("textbox", name="Marks for each question").fill(" ".join(map(str, MAXIMA)))
    tab.click("Make the paper")
    assert [line[0] for line in lines(tab)] == NAMES
    marks = np.random.default_rng(0).integers(0, np.array(MAXIMA) + 1, (30, 10)).astype(float)
    marks[::4, 4] = 1.5
    marks[2, 9] = 1
    keys = [f"{mark:g}" + "\n" * (mark == 1 and place % 10 == 9) for place, mark in enumerate(marks.ravel().tolist())]

    tab.page.keyboard.type("".join(keys[:153]))
    tab.page.reload()
    tab.page.locator(".marks input:focus").wait_for()
    tab.page.keyboard.type("".join(keys[153:]))
    assert stored(saved(tab), class_id) == marks.tolist()
    assert [line[11] for line in lines(tab)] == [f"{total:g} of 42" for total in marks.sum(1)]

    cell(settled(tab), 7, 8).click()
    tab.page.keyboard.type(f"{(marks[7, 8] + 1) % 9:g}")
    assert stored(saved(tab), class_id)[7][8] == (marks[7, 8] + 1) % 9
    assert "Corrected a mark" in settled(tab).text()
    tab.click("Undo").click("Undo it")
    assert stored(tab, class_id) == marks.tolist()
    assert lines(tab)[7][9] == f"{marks[7, 8]:g}"
    assert teaching.scores(server.store.classroom(class_id)).points.sum() == marks.sum()


def test_the_keys_behave_as_a_marker_expects(open_tab, server):
    tab = open_tab(server, class_id := new_class(server, NAMES[:4], [1, 3, 12]), "quizzes")
    keyboard = tab.page.keyboard
    for key in ("1", "Tab", "2", ",", "5", "Tab", "7", "Enter"):  # a spreadsheet's habits skip no cell
        keyboard.press(key)
    keyboard.type("abs")
    keyboard.type("h" + "4" + "21")  # 4 is stopped, and so is what follows it blind
    assert "4 is above the maximum of 3" in tab.text()
    keyboard.press("Backspace")
    keyboard.type("2")
    keyboard.press("Backspace")
    keyboard.type("0.25" + "10")
    assert [line[1:5] for line in lines(tab)[:3]] == [
        ["1", "2.5", "7", "10.5 of 16"],
        ["a", "a", "a", "Absent"],
        ["0.5", "0.25", "10", "10.75 of 16"],
    ]
    keyboard.press("Control+z")
    assert lines(tab)[2][3] == ""
    keyboard.type("-x")
    assert "Ada Yates" in tab.page.locator(".marks input").get_attribute("aria-label")
    assert "x is not a mark" in tab.text()

    keyboard.press("Control+Home")
    assert "Nothing was pasted. 5 is above" in paste(tab, "0\t0\r\n0\t5\r\n")
    assert "room for 4" in paste(tab, "0\n" * 5)
    assert "not a name" in paste(tab, "Ada Xu\t1\nAda Who\t1")
    assert lines(tab)[0][1] == "1"
    paste(tab, "Name\tQ1\tQ2\tQ3\r\nyates, ada\t1\t2,5\t\r\nAda Wood\t0\t1\tabs\r\n")
    keyboard.press("Control+End")
    keyboard.type("1")  # it waits for a second digit, and the click that leaves the page must save it
    tab.visit("concept")
    assert stored(tab, class_id) == [[1, 2.5, 7], [0, 1, "a"], [0.5, 0.25, None], [1, 2.5, 1]]


def test_no_key_is_lost_while_the_page_reruns_and_a_download_has_the_last_one(open_tab, server):
    tab = open_tab(server, new_class(server, NAMES[:6], [2] * 10), "quizzes")
    tab.page.keyboard.type("2")
    tab.page.locator(".marks[data-state=settled]").wait_for()  # the rerun starts here, and adds to the page
    tab.page.keyboard.type("1" * 29, delay=25)
    tab.button("Workbook").wait_for()
    tab.page.keyboard.type("1" * 30)
    rows = list(openpyxl.load_workbook(io.BytesIO(tab.download("Workbook")))["Marks"].values)[4:10]
    assert [row[11] for row in rows] == [11] + [10] * 5


def test_a_stale_tab_is_told_what_it_could_not_save(open_tab, server):
    class_id = new_class(server, NAMES[:2], [3, 3])
    stale, other = (open_tab(server, class_id, "quizzes") for _ in range(2))
    cell(other, 0, 0).click()
    other.page.keyboard.type("3")
    saved(other)
    server.store.change(class_id, roster.add_student, "Aaron Ash")
    cell(stale, 0, 0).click()
    stale.page.keyboard.type("12")
    assert "Ada Vale, Q1: 1 was not saved" in settled(stale).text()
    stale.page.keyboard.type("0")  # the cursor is still with Ada Wood, who is now a row lower
    assert stored(saved(stale), class_id) == [[None, None], [3, 2], [0, None]]


def test_marks_typed_while_the_server_is_dead_are_saved_once_it_is_back(open_tab, serve):
    server = serve()
    tab = open_tab(server, class_id := new_class(server, NAMES[:2], [3, 3]), "quizzes")
    tab.page.keyboard.type("3")
    saved(tab)
    server.process.kill()
    server.process.wait()
    tab.page.keyboard.type("210")
    tab.page.get_by_text("kept in this browser").wait_for()
    tab.page.close()
    server.start()
    again = saved(open_tab(server, class_id, "quizzes"))
    assert stored(tab, class_id) == [[3, 2], [1, 0]]
    assert not again.page.evaluate("Object.keys(localStorage).filter((key) => key.includes('marks'))")


def test_a_wrong_key_is_named_mended_and_undone_and_the_paper_set_up(sample):
    tab = sample.visit("quizzes").select("Quiz", "Exit ticket 6").show("Questions")
    store = tab.server.store

    def class_total():
        scores = teaching.scores(store.classroom(tab.class_id))
        return scores.points[scores.quiz == "Exit ticket 6"].sum()

    before = class_total()
    split = [line.split("\t") for line in tab.page.locator(".bars.split tbody tr").all_inner_texts()]
    gained = int(split[0][1]) - next(int(line[1]) for line in split if "✓" in line[0])
    assert "to look at" not in tab.click("Re-mark with 10/21").text()
    assert class_total() == before + gained > before
    assert "1 question to look at" in tab.click("Undo").text() and class_total() == before

    tab.show("Set up").page.get_by_text("Harder", exact=True).click()
    assert "harder than usual" in tab.settle().text()
    assert store.course(tab.class_id).background.pitches["Exit ticket 6"] == "harder"
    slips = PdfReader(io.BytesIO(tab.download("Feedback slips")))
    assert sum(page.extract_text().count("To practise") for page in slips.pages) == 30

    tab.projector().show("Questions")
    assert tab.page.locator(".bars.split th").all_inner_texts() == [
        "Answer",
        "Students",
        "Stronger half",
        "Weaker half",
    ]
    cell(tab.show("Marks"), 0, 0).click()
    assert tab.page.locator(".marks input:focus").count() == 0


def test_the_route_takes_only_marks(server):
    for kind, body, status in (("text/plain", b"{}", 415), ("application/json", b"[1]", 400)):
        with pytest.raises(HTTPError) as refusal:
            urlopen(Request(f"{server.url}/marks", body, {"content-type": kind}))
        with refusal.value as answer:
            assert answer.status == status
