from pathlib import Path

import pytest

from kt_core.importing import Upload
from kt_core.records import intake, paper_making, roster
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import mark_sheet
from kt_core.records.paper_making import Draft


@pytest.fixture(scope="session")
def upload():
    """Adds a path, an Upload, or a CSV's lines as a later export."""

    def add(ledger, source, name="Quiz.csv"):
        file = source if isinstance(source, Path | Upload) else Upload(name, "\n".join(source).encode())
        return intake.add_all(ledger, intake.read_all(ledger, [file]), False)

    return add


@pytest.fixture(scope="session")
def last_sheet():
    return lambda ledger: mark_sheet(ledger, max(paper.id for paper in ledger.papers))


@pytest.fixture(scope="session")
def blank():
    """Three students, and a paper of three questions that nobody has sat."""
    ledger = Ledger.for_class("8B")
    for name in ("Cy Diaz", "Ann Lee", "Bo Chen"):
        ledger = roster.add_student(ledger, name)
    drafts = [Draft("1a", 1, ["Ratio"]), Draft("1b", 3, ["Ratio", "Area"]), Draft("2", 12, ["Area"])]
    return paper_making.make_paper(ledger, "Test 4", drafts)


@pytest.fixture(scope="session")
def export():
    """A quiz tool's lines, from the marks of Ann, Bo and Cy."""
    attempts = [f"{name},2026-10-05 09:1{n}:3{n}" for n, name in enumerate(["Ann Lee", "Bo Chen", "Cy Diaz"])]
    return lambda *marks: ["Student,Submitted,Q1,Q2", "Max,,2,5", *map(",".join, zip(attempts, marks, strict=True))]


@pytest.fixture(scope="session")
def uploaded(upload, export):
    return upload(Ledger.for_class("8B"), export("2,4", "1,0", "0,3"))


@pytest.fixture(scope="session")
def grid(last_sheet):
    """The last paper's marks, with None for a blank and "absent" for an absence."""

    def read(ledger):
        sheet = last_sheet(ledger)
        rows = [[None] * len(sheet.questions) for _ in sheet.names]
        for cell in sheet.absent.itertuples():
            rows[cell.row][cell.column] = "absent"
        for cell in sheet.cells.itertuples():
            rows[cell.row][cell.column] = cell.points
        return rows

    return read
