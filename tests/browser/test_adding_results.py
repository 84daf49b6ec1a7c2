"""Adding results, as a teacher does it."""

import json
from pathlib import Path

import pandas as pd
import pytest

from kt_core.importing import Upload
from kt_core.records import questions, summary
from kt_core.store import course_file

EXPORTS = Path(__file__).parents[1] / "exports"
WEEK = EXPORTS / "week"
MONDAY, FRIDAY = WEEK / "1-monday" / "Fractions check.csv", WEEK / "3-friday" / "Fractions check (1).csv"
WEDNESDAY = WEEK / "2-wednesday" / "8B fractions worksheet.xlsx"
SHEET = "Name,Q1,Q2,Q3\nAnn Lee,1,0,2\nBo Chan,0,1,1\nCy Diaz,1,1,0"
WORDED = "Name,What is 1/2 + 1/3?,What is 3/4 of 20?\nOut of,1,1\n"
ROW_HEIGHT = 35


def typed(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text if isinstance(text, bytes) else text.encode()}


def store_them(tab, button="Add to this class"):
    """The button may lead to the heatmap. This comes back without waiting for the model."""
    tab.button(button).click()
    tab.page.locator(".st-key-store-bar").wait_for(state="detached")
    tab.visit("add_results")


def counts(tab):
    """Students, questions and answers as the page has them, and the total credit in the store."""
    shown = [int(word) for word in tab.page.locator(".st-key-class-counts").inner_text().split() if word.isdigit()]
    [info] = tab.server.store.classes()
    return [*shown, round(float(tab.server.store.classroom(info.id).credit.sum()), 2)]


def handle(tab, line):
    return tab.page.locator(".sheet").get_by_label(f"{line}:")


def set_role(tab, role, first, last=None):
    handle(tab, first).click()
    if last:
        handle(tab, last).click(modifiers=["Shift"])
    tab.page.get_by_role("toolbar", name="Roles").get_by_text(role, exact=True).click()
    return tab.settle()


def assert_read_as_expected(store, class_id, case):
    expected = json.loads((EXPORTS / "more" / case / "expected.json").read_text())
    room = store.classroom(class_id)
    found = len(room.students), len(room.questions), len(room.credit), pytest.approx(room.credit.sum(), abs=1e-3)
    assert found == tuple(expected[name] for name in ("students", "questions", "answers", "credit_sum"))


@pytest.fixture
def empty(server):
    class_id = server.store.create_class("Empty")
    server.store.set_setting(class_id, "model", "logistic")  # the quickest to train
    return class_id


@pytest.fixture
def small(server):
    class_id = server.store.create_class("Small", [Upload("Quiz one.csv", SHEET.encode())])
    server.store.set_setting(class_id, "model", "logistic")  # the quickest to train
    return class_id


def test_a_week_from_monday_to_friday_with_a_restart(serve, open_tab):
    server = serve()
    tab = open_tab(server)
    assert "26 students, 10 questions, 260 answers" in tab.drop(MONDAY)
    assert server.store.classes() == []
    tab.page.get_by_label("Class name").fill("8B")
    store_them(tab, "Create the class")
    assert counts(tab) == [26, 10, 260, 160.0]

    cycle = "Equivalent fractions > Simplifying fractions > Multiplying fractions > Equivalent fractions"
    assert cycle in tab.drop(WEEK / "prerequisites-with-cycle.csv")
    assert tab.button("Add to this class").is_disabled()
    tab.open("add_results")
    tab.drop(WEEK / "prerequisites.csv", WEEK / "q-matrix.csv")
    store_them(tab)
    assert counts(tab) == [26, 10, 260, 160.0]

    receipt = tab.drop(WEDNESDAY)
    assert receipt.count("Perhaps") == 1
    assert 'Who is "Imogen Whitaker"? Perhaps Imogen Whitacre.' in receipt
    store_them(tab)
    assert counts(tab) == [29, 18, 467, 289.83]

    tab.page.goto("about:blank")
    server.restart()
    tab.open("add_results")
    assert counts(tab) == [29, 18, 467, 289.83]
    tab.click("Same student")
    assert counts(tab) == [28, 18, 467, 289.83]

    receipt = tab.drop(FRIDAY)
    assert all(change in receipt for change in ("10 new answers", "19 marks changed", "241 unchanged"))
    store_them(tab)
    assert counts(tab) == [28, 18, 477, 311.83]
    assert "Already in this class" in tab.drop(FRIDAY)
    assert tab.button("Add to this class").is_disabled()
    assert counts(tab) == [28, 18, 477, 311.83]

    ((class_id, name, *_),) = server.store.classes()
    ledger, room = server.store.ledger(class_id), server.store.classroom(class_id)
    assert (name, len(room.concepts), len(room.graph.edges), len(room.qmatrix())) == ("8B", 10, 12, 22)
    answers = summary.students(ledger).set_index("student").answers
    assert answers[["Daniela Rosales", "Edie Lindqvist", "Imogen Whitacre"]].tolist() == [8, 17, 18]

    tab.click("Undo").click("Undo it")
    assert counts(tab) == [28, 18, 467, 289.83]


def test_a_log_of_unknown_words_gets_its_roles_once_and_a_near_match_is_settled_on_the_receipt(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    odd = "Kiddo,Puzzle,Got\nAnne Lee,{0},1\nBo Chan,{0},0\nAnne Lee,{0} again,0\nBo Chan,{0} again,1"
    tab.drop(typed("odd.csv", odd.format("adding")))
    assert tab.button("Add to this class").is_disabled()
    for role, column in ("Student", "A"), ("Question", "B"), ("Mark", "C"):
        set_role(tab, role, f"Column {column}")
    assert "4 students, 5 questions and 13 answers" in tab.text()
    assert "3 students, 5 questions and 13 answers" in tab.select("Who is", "Ann Lee").text()
    store_them(tab)
    receipt = tab.drop(typed("odd again.csv", odd.format("halving")))
    assert "that you gave to an earlier sheet" in receipt
    assert "3 students, 7 questions and 17 answers" in receipt


def test_a_run_of_columns_takes_a_role_and_the_counts_follow(server, open_tab, empty):
    tab = open_tab(server, empty, "add_results")
    tab.drop(EXPORTS / "more/ilias/results.xlsx")
    assert "6 students, 3 questions, 18 answers" in set_role(tab, "Ignored", "Column P").text()
    set_role(tab, "Ignored", "Column C", "Column L")
    assert tab.button("Add to this class").is_disabled()
    assert "6 students, 4 questions, 24 answers" in set_role(tab, "Question", "Column M", "Column P").text()
    store_them(tab)
    assert_read_as_expected(server.store, empty, "ilias")


def test_roles_are_set_from_the_keyboard_and_the_rest_confirmed_in_a_click(server, open_tab, empty):
    tab = open_tab(server, empty, "add_results")
    tab.drop(EXPORTS / "more/amc/notes.csv")
    handle(tab, "Column A").focus()
    for key in ["ArrowRight"] * 4 + ["Shift+ArrowRight"] * 3 + ["Enter"] + ["Tab"] * 5 + ["Enter"]:
        tab.page.keyboard.press(key)
    assert "would read column I as Ignored" in tab.settle().text()
    store_them(tab.click("Yes, read it so"))
    assert_read_as_expected(server.store, empty, "amc")


def test_a_second_row_of_headings_can_be_given_its_role(server, open_tab, empty):
    tab = open_tab(server, empty, "add_results")
    tab.drop(EXPORTS / "more/roll-two-rows/final.csv")
    set_role(tab, "Headings", "Row 1", "Row 2")
    set_role(tab, "Id", "Column A")
    store_them(set_role(tab, "Question", "Column B", "Column G"))
    assert_read_as_expected(server.store, empty, "roll-two-rows")


def test_options_with_no_key_wait_for_one(server, open_tab, empty):
    tab = open_tab(server, empty, "add_results")
    assert "no key" in tab.drop(typed("options.csv", "Name,Q1,Q2,Q3\nAnn Lee,A,C,B\nBo Chan,A,B,D\nCy Diaz,B,C,B"))
    tab.page.get_by_label("The right option").fill("acd")
    store_them(tab.click("Mark it"))
    totals = server.store.classroom(empty).answers().groupby("student").credit.sum()
    assert totals.to_dict() == {"Ann Lee": 2, "Bo Chan": 2, "Cy Diaz": 1}


def test_a_known_classs_file_on_the_first_screen_goes_to_that_class(server, open_tab):
    marks = "Ann Lee,1,0\nBo Chan,0,1\nCy Diaz,1,1"
    known = server.store.create_class("8A", [Upload("8A Fractions.csv", (WORDED + marks).encode())])
    tab = open_tab(server)
    tab.drop(typed("8A Fractions (1).csv", WORDED + marks + "\nDi Eze,0,0"))
    store_them(tab, "Add the marks")
    assert [info.name for info in server.store.classes()] == ["8A"]
    assert len(server.store.classroom(known).credit) == 8


def test_a_new_class_that_sat_a_known_paper_joins_its_course_and_a_course_file_is_recognised(server, open_tab):
    first = server.store.create_class("8A", [Upload("Fractions.csv", (WORDED + "Ann Lee,1,0\nBo Chan,0,1").encode())])
    tab = open_tab(server)
    assert "Recognised as Fractions" in tab.drop(typed("second set.csv", WORDED + "Di Eze,1,1\nEd Fox,0,0"))
    tab.page.get_by_label("Class name").fill("8B")
    store_them(tab, "Create the class")
    course = server.store.course(first)
    assert (len(course.questions), course.classes[course.student_class].tolist()) == (2, ["8A", "8A", "8B", "8B"])

    shared = typed("maths.json", course_file.write(server.store.ledger(first)))
    tab.open().page.locator("input[type=file]").set_input_files(shared)
    tab.page.get_by_text("Start a class on this course").wait_for()


def test_a_re_marked_export_offers_to_bring_its_question_back(server, open_tab, small):
    ledger = server.store.ledger(small)
    server.store.change(small, questions.set_left_out, [own.id for own in ledger.questions if own.label == "Q2"], True)
    tab = open_tab(server, small, "add_results")
    tab.drop(typed("again.csv", SHEET.replace("Ann Lee,1,0", "Ann Lee,1,1")))
    tab.select("new quiz", "Quiz one").page.get_by_text("Later marks, which replace those").click()
    tab.settle().page.get_by_text("Bring back 1 question").click()
    store_them(tab.settle())
    assert len(server.store.classroom(small).questions) == 3


def test_the_order_of_day_and_month_is_asked_and_a_maximum_is_corrected(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    log = "student,question,correct,time\nDi Eze,add,1,02/01/2026\nDi Eze,halve,1,01/02/2026"
    assert "the day or the month first" in tab.drop(typed("log.csv", log))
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
    tab.drop(typed("again.csv", SHEET.replace("Ann Lee,1,0", "Ann Lee,1,1")))
    assert "1 mark changed" in tab.select("new quiz", "Quiz one").text()
    assert tab.button("Add to this class").is_disabled()
    tab.page.get_by_text("Older marks, so those stay").click()
    assert "nothing to add" in tab.settle().text()
    tab.page.get_by_text("Later marks, which replace those").click()
    store_them(tab.settle())
    assert server.store.classroom(small).credit.sum() == 6.5


def test_an_encoding_is_corrected_on_a_folded_receipt(server, open_tab, small):
    tab = open_tab(server, small, "add_results")
    tab.drop(typed("two.csv", "Name,Q4,Q5\n陳怡君,1,0".encode("big5")), typed("graph.csv", "from,to\nA,B"))
    tab.page.get_by_text("The file, and corrections").first.click()
    tab.settle().show("How it is read").select("Encoding", "Chinese, traditional")
    store_them(tab)
    assert "陳怡君" in server.store.classroom(small).students


def test_each_sheet_has_a_receipt_and_max_is_asked_about(server, open_tab, small, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "term.xlsx", engine="xlsxwriter") as writer:
        for sheet, names in ("8A", ["Max", "Di"]), ("8B", ["Ed Fox", "Flo Gray"]):
            pd.DataFrame({"Name": names, "Q1": [2, 1], "Q2": [3, 0]}).to_excel(writer, sheet_name=sheet, index=False)
    tab = open_tab(server, small, "add_results")
    assert "not sure" in tab.drop(book) and tab.button("Add to this class").is_disabled()
    assert "7 students, 5 questions and 17 answers" in set_role(tab, "Student", "Row 2").text()


def test_markup_in_a_file_stays_text(server, open_tab, small):
    tab, concept = open_tab(server, small), "![x](x.png) **Sums**"
    tab.visit("add_results")
    receipt = tab.drop(typed("**a**.csv", f"Name,Q1,Q2\n{concept},abs,abs\nAnn **Lea**,1,0\nBo Chan,0,1"))
    assert "**a**.csv" in receipt
    assert concept in receipt
    assert tab.page.get_by_test_id("stMain").locator("img").count() == 0
