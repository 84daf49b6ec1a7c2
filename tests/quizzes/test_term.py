"""The simulated term, against the totals that its own sheets hold."""

import io
import re
from collections import Counter, defaultdict
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from kt_core import create_model, teaching
from kt_core.records import courses, intake, roster
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import goes_by_last_name, last_name_first, mark_sheet
from kt_core.records.room import classroom
from kt_core.teaching import quiz
from kt_core.views.quiz_workbook import quiz_workbook
from kt_core.views.report_text import report_data
from kt_core.views.slips import slips_pdf

TERM = Path(__file__).parents[1] / "term"
SETS = ("9X1", "9X2")


@pytest.fixture(scope="module")
def term():
    ledger = Ledger.for_class(SETS[0])
    for name in SETS:
        ledger = ledger if name == SETS[0] else courses.add_class(ledger, name)
        ledger = intake.add_all(ledger, intake.read_all(ledger, sorted(TERM.glob(f"{name}*"))))
    ledger = intake.add_all(ledger, intake.read_all(ledger, [*sorted(TERM.glob("Exit*")), TERM / "tags.csv"]))
    return {row.name: ledger.opened(row.id) for row in ledger.classes}


def own_totals(ledger, name):
    """{paper: {student: (points, maximum)}}, read without Trellis. A ticket knows its students by email."""
    found = defaultdict(dict)
    for file in TERM.glob(f"{name}*"):
        for page in openpyxl.load_workbook(file, data_only=True):
            _, headings, maxima, *rows = page.values
            at = headings.index("Total")
            found[page.title] = {f"{row[1]} {row[0]}": (row[at], maxima[at]) for row in rows if row[at] is not None}
    by_email = roster.table(ledger).set_index("email").student
    for file in TERM.glob("Exit*"):
        form = pd.read_csv(file).query("Class == @name")
        for email, score in zip(form.Username, form["Total score"], strict=True):
            found[file.stem][by_email[email]] = tuple(map(float, score.split(" / ")))
    return found


@pytest.mark.parametrize("name", SETS)
def test_page_slip_report_and_workbook_give_the_sheets_own_totals(term, name):
    ledger = term[name]
    expected = own_totals(ledger, name)
    assert sorted(paper.name for paper in ledger.papers) == sorted(expected) and len(expected) == 10
    room = courses.own_room(ledger)
    standing = teaching.Standing(room, create_model("logistic").fit(room).mastery(room))
    reports = {student: report_data(standing, student)["quizzes"] for student in room.students}
    scores = teaching.scores(room)
    for paper in ledger.papers:
        own = expected[paper.name]
        sheet = mark_sheet(ledger, paper.id)
        for table in (quiz.totals(sheet).query("maximum > 0"), scores[scores.quiz == paper.name]):
            assert {row.student: (row.points, row.maximum) for row in table.itertuples()} == own

        _, headings, _, _, *rows, _, _ = openpyxl.load_workbook(io.BytesIO(quiz_workbook(sheet)))["Marks"].values
        at = headings.index("Total")
        assert {row[0]: row[at : at + 2] for row in rows if row[at] is not None} == own

        worded = {student: f"{points:g} of {maximum:g}" for student, (points, maximum) in own.items()}
        text = "\n".join(page.extract_text() for page in PdfReader(io.BytesIO(slips_pdf(sheet))).pages)
        assert dict(re.findall(r"([A-Z].+?)\s+(\d+ of \d+) marks", text)) == worded
        in_reports = {own: row["marks"] for own, rows in reports.items() for row in rows if row["name"] == paper.name}
        assert in_reports == worded


def test_nothing_is_flagged_as_a_wrong_key(term):
    rooms = [classroom(term["9X1"]), *(courses.own_room(ledger) for ledger in term.values())]
    assert [Counter(teaching.question_analysis(room).flag)["Check the key"] for room in rooms] == [0, 0, 0]


def test_the_grid_follows_the_markbooks_order(term):
    sheet = mark_sheet(term["9X1"], next(iter(term["9X1"].papers)).id)
    _, _, _, *rows = openpyxl.load_workbook(TERM / "9X1 markbook.xlsx").active.values
    in_order = sheet.sorted_by(list(map(last_name_first, sheet.names)))
    assert goes_by_last_name(sheet)
    assert in_order.names == [f"{row[1]} {row[0]}" for row in rows]
    assert quiz.totals(in_order).set_index("student").points.to_dict() == dict(quiz.totals(sheet).to_numpy()[:, :2])
