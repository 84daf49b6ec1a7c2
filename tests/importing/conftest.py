import io
import json
from pathlib import Path

import pytest
import xlsxwriter

from kt_core.importing import ReadOptions, Upload, read_log


@pytest.fixture(scope="session")
def exports():
    return Path(__file__).parents[1] / "exports"


@pytest.fixture(scope="session")
def sample(exports):
    """The input file of a case in tests/exports."""

    def upload(case):
        return Upload.of(exports / case / json.loads((exports / case / "expected.json").read_text("utf-8"))["file"])

    return upload


@pytest.fixture(scope="session")
def file():
    """A text file from its lines."""
    return lambda *lines, name="quiz.csv", encoding="utf-8": Upload(name, "\n".join([*lines, ""]).encode(encoding))


@pytest.fixture(scope="session")
def workbook():
    """An xlsx file from a list of rows for each sheet."""

    def upload(**sheets):
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return Upload("book.xlsx", buffer.getvalue())

    return upload


@pytest.fixture(scope="session")
def read(file):
    """The receipt for a text file's lines."""
    return lambda *lines, **options: read_log(file(*lines), ReadOptions(**options))


@pytest.fixture(scope="session")
def credits():
    """A receipt as {student: {question: credit}}, with a list of credits for a question answered more than once."""

    def by_student(receipt):
        found = {}
        for student, question, credit in receipt.table().itertuples(index=False):
            found.setdefault(student, {}).setdefault(question, []).append(round(credit, 3))
        return {s: {q: c[0] if len(c) == 1 else c for q, c in own.items()} for s, own in found.items()}

    return by_student
