import gzip
import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given

from benchmarks.fuzz import read_every_way, uploads
from kt_core import DataError
from kt_core.classroom import limits
from kt_core.importing import Upload, read_log

LOG = b"student,question,correct\n" + b"a,q,1\n" * 500


def edited(content, part, old, new):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(buffer, "w") as target:
        assert old in source.read(part)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new, 1) if name == part else source.read(name))
    return Upload("book", buffer.getvalue())


@pytest.mark.parametrize(
    ("limit", "content", "what"),
    [
        ("FILE_BYTES", LOG, "3,025 bytes"),
        ("FILE_BYTES", gzip.compress(LOG), "bytes when unpacked"),
        ("FILE_BYTES", gzip.compress(LOG) + gzip.compress(b""), "bytes when unpacked"),
        ("ROWS", LOG, "500 rows"),
        ("COLUMNS", b"a," * 400, "401 columns"),
    ],
    ids=["file", "gzip", "gzip with a false size", "rows", "columns"],
)
def test_a_file_over_a_limit_is_refused(monkeypatch, limit, content, what):
    monkeypatch.setattr(limits, limit, 300)
    with pytest.raises(DataError, match=f"{what} is over the limit of 300"):
        read_log(Upload("big", content))


def test_a_workbook_that_unpacks_too_far_is_refused(monkeypatch, sample):
    monkeypatch.setattr(limits, "UNPACKED_WORKBOOK_BYTES", 10_000)
    with pytest.raises(DataError, match="bytes when unpacked"):
        read_log(sample("kahoot"))


def test_one_far_cell_cannot_claim_all_the_memory(workbook):
    xlsx = workbook(Marks=[["Name", "Q1"], ["Ann", 1]]).content
    ods = (Path(__file__).parent / "marks.ods").read_bytes()
    repeated = b'<table:table-row table:number-rows-repeated="900000000">'
    for upload in (
        edited(xlsx, "xl/worksheets/sheet1.xml", b'r="B2"', b'r="XFD1048576"'),
        edited(ods, "content.xml", b"<table:table-row>", repeated),
    ):
        with pytest.raises(DataError, match="cells is over the limit"):
            read_log(upload)


def test_a_stray_cell_far_under_a_wide_table_is_passed_over(workbook):
    rows = [["Name", *(f"Q{n + 1}" for n in range(30))], ["Ann", *[1] * 30], ["stray"]]
    far = edited(workbook(Marks=rows).content, "xl/worksheets/sheet1.xml", b'r="3"', b'r="1048576"')
    receipt = read_log(edited(far.content, "xl/worksheets/sheet1.xml", b'r="A3"', b'r="A1048576"'))
    assert (len(receipt.answers), receipt.absent) == (30, ())


def test_a_sheet_that_only_claims_to_be_huge_is_read(workbook):
    xlsx = workbook(Marks=[["Name", "Q1"], ["Ann", 1]]).content
    assert len(read_log(edited(xlsx, "xl/worksheets/sheet1.xml", b"A1:B2", b"A1:XFD1048576")).answers) == 1


def test_a_name_that_is_too_long_is_refused_with_its_row(read):
    with pytest.raises(DataError, match=r'row 3, column "student".*longer than 200'):
        read("student,question,correct", "a,q,1", "b" * 201 + ",q,1")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"%PDF-1.4 marks", "not a table"),
        (b"<!DOCTYPE html><p>Sign in", "web page"),
        (gzip.compress(LOG)[:-9], "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"student,question,correct\n", "no marked answers"),
    ],
    ids=range(7),
)
def test_what_is_not_a_table_of_marks_is_refused_by_name(content, cause):
    with pytest.raises(DataError, match=f"^upload.csv: .*{cause}"):
        read_log(Upload("upload.csv", content))


@given(uploads())
def test_any_input_gives_a_result_or_a_data_error(upload):
    assert set(read_every_way(upload)) <= {"read", "refused"}


@pytest.mark.filterwarnings("error")
def test_numbers_too_large_to_add_up_are_refused_as_marks(read):
    with pytest.raises(DataError, match="is not a mark"):
        read("Name,Q1 (2),Q2 (2)", "Ann,1e308,1", "Bo,1.5e308,1", "Cy,1,1", "Di,2,0")
