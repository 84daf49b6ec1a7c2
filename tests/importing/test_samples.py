"""Every look-alike against its own expected result: as downloaded, and as a spreadsheet would save it again."""

import csv
import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import pytest

from kt_core import DataError
from kt_core.importing import ReadOptions, UnknownLayout, Upload, kind_of, read_log, read_sheet

EXPORTS = Path(__file__).parents[1] / "exports"
CASES = {p.parent.relative_to(EXPORTS).as_posix(): json.loads(p.read_bytes()) for p in EXPORTS.rglob("expected.json")}
READ = sorted(case for case, expected in CASES.items() if not expected["refused"])
TEXT = [case for case in READ if not CASES[case]["file"].endswith((".xlsx", ".ods"))]
TABLES = [case for case in TEXT if case not in ("more/three-line", "more/pykt")]
ASKED = ("more/amc", "more/ilias")  # their questions have neither numbers nor maxima


def answers(rows):
    return sorted((student, question, round(float(credit), 3)) for student, question, credit in rows)


def expected(case):
    return answers(list(csv.reader(io.StringIO((EXPORTS / case / "expected.csv").read_text("utf-8"))))[1:])


def found(content, case=""):
    upload, options = Upload("unnamed", content), ReadOptions()
    if case in ASKED:
        with pytest.raises(UnknownLayout, match="--column"):
            read_log(upload)
        options = read_sheet(upload).confirmed(options)
    return answers(read_log(upload, options).table().itertuples(index=False))


def cells(upload):
    text = upload.content.decode("utf-8-sig" if upload.name != "skill_builder_data.csv" else "cp1252")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=max("\t;,", key=text.splitlines()[0].count)))


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("quiz.csv", content)
    return buffer.getvalue()


def decimal_commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)( / \d+)?$", r"\1,\2\3", cell) for cell in row] for row in rows]


SAVES = {
    "semicolons and decimal commas": lambda rows: saved(decimal_commas(rows), "cp1252", delimiter=";"),
    "quoted decimal commas": lambda rows: saved(decimal_commas(rows), "utf-8-sig"),
    "unicode text": lambda rows: saved(rows, "utf-16", delimiter="\t"),
    "titles": lambda rows: saved([["Maths, autumn"], ["Name:", "Ms Reed"], [], *rows], lineterminator="\r"),
    "empty rows and columns": lambda rows: saved([*([*row, "", ""] for row in rows[:3]), [], *rows[3:], ["", ""]]),
    "gzip": lambda rows: gzip.compress(saved(rows)),
    "zip": lambda rows: zipped(saved(rows)),
}


@pytest.mark.parametrize("case", READ)
def test_a_download_gives_its_answers_whatever_its_name(case, sample):
    assert found(sample(case).content, case) == expected(case)
    assert kind_of(sample(case)) == "log"


@pytest.mark.parametrize("case", sorted(CASES.keys() - READ))
def test_a_download_with_only_totals_is_refused_by_naming_the_right_one(case, sample):
    with pytest.raises(DataError, match="(?i)" + CASES[case]["keyword"]):
        read_log(sample(case))


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("case", TEXT)
def test_saving_a_download_again_changes_nothing(case, save, sample):
    assert found(SAVES[save](cells(sample(case))), case) == expected(case)


@pytest.mark.parametrize("case", TABLES)
def test_a_download_saved_as_a_workbook_behind_a_sheet_of_notes_reads_the_same(case, sample, workbook):
    rows = [[float(c) if re.fullmatch(r"\d+(\.\d+)?", c) else c for c in row] for row in cells(sample(case))]
    assert found(workbook(Notes=[["Read me", "first"]], Marks=rows).content, case) == expected(case)


@pytest.mark.parametrize("case", [case for case in TEXT if not case.startswith("more/")])
def test_reversed_columns_are_read_right_or_refused(case, sample):
    content = saved([row[::-1] for row in cells(sample(case))])
    if case.startswith("canvas"):
        with pytest.raises(DataError, match="as Canvas wrote them"):
            found(content)
    else:
        assert found(content, case) == expected(case)


@pytest.mark.parametrize("name", ["marks.xls", "marks.ods"])
def test_older_and_open_workbooks_are_read(name, credits):
    receipt = read_log(Path(__file__).parent / name)
    assert credits(receipt) == {"Zoë Hall": {"Q1": 1, "Q2": 0.5}, "Ben Ito": {"Q1": 0, "Q2": 1}}
    assert [person.id for person in receipt.people] == ["007", "8"]


def test_the_receipt_counts_and_names_what_it_left_out(sample):
    receipt = read_log(sample("gradebook-messy"))
    assert receipt.left_out.to_numpy().tolist() == [
        [5, "Max points", "the maxima"],
        [10, "Dev Kestrel", "no marks"],
        [19, "Average", "a summary row"],
    ]
    assert receipt.maxima == {"1a": 2, "1b": 2, "2": 3, "3": 4, "4": 4, "5": 5}
    assert "10 students, 6 questions, 57 answers" in receipt.describe()
    assert "2026-10-14" in receipt.describe()


def test_skills_in_a_file_become_its_q_matrix(sample):
    tags = read_log(sample("assistments-2009")).skills.groupby("question").size()
    assert (tags["88202"], tags["88204"], "88205" in tags) == (2, 3, False)
    skills = read_log(sample("datashop-student-step")).skills
    assert set(skills.concept[skills.question == "EQ-02 / subtract constant"]) == {"Undo addition", "Negative numbers"}


@pytest.mark.parametrize("case", TABLES)
def test_a_row_of_totals_added_to_a_download_is_not_a_student(case, sample):
    rows = cells(sample(case))
    totals = ["99" if re.fullmatch(r"[\d.,]+", cell) else "" for cell in rows[2]]
    assert found(saved([*rows, ["Total", *totals[1:]]]), case) == expected(case)
