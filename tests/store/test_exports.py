import io
import zipfile

import pandas as pd
import pytest

from kt_core import Classroom, DataError
from kt_core.classroom import limits
from kt_core.importing import Upload
from kt_core.records.ledger import Ledger
from kt_core.store import exports, restoring


def repacked(export, edit, rename=str):
    """`edit(name, content)` gives each file's new content."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(export)) as source, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(rename(name), edit(name, source.read(name)))
    return Upload("8B.zip", packed.getvalue())


def test_a_restore_is_exact(rich, contents):
    for ledger in (rich, Ledger.for_class("New")):
        assert contents(restoring.restore(Upload("8B.zip", exports.export(ledger)))) == contents(ledger)


def test_an_export_that_was_unpacked_and_packed_again_restores(rich, contents):
    again = repacked(exports.export(rich), lambda _, text: text, lambda name: f"8B (1)/{name}")
    assert restoring.is_export(again)
    assert contents(restoring.restore(again)) == contents(rich)


def test_an_export_can_be_restored_beside_itself(store, whole_week):
    first = store.add_course(whole_week)
    second = store.add_course(restoring.restore(Upload("8B.zip", exports.export(store.ledger(first)))))
    assert [(info.id, info.name) for info in store.classes()] == [(first, "8B"), (second, "8B (2)")]


def test_no_other_file_is_taken_for_an_export(week):
    assert not any(restoring.is_export(Upload.of(path)) for path in vars(week).values())


def test_no_cell_of_an_export_is_a_formula(rich):
    with zipfile.ZipFile(io.BytesIO(exports.export(rich))) as archive:
        tables = [pd.read_csv(archive.open(name), dtype=str, na_filter=False) for name in archive.namelist()]
    cells = {cell for table in tables for cell in table.to_numpy().ravel()}
    assert "'=1+1" in cells
    risky = {cell for cell in cells if cell.startswith(("=", "+", "-", "@"))}
    assert risky == {"-0.25", "-1"}  # numbers: a difficulty, and the code for no choice


def test_the_files_at_the_top_of_an_export_are_the_class_as_it_stands(store, whole_week, tmp_path):
    zipfile.ZipFile(io.BytesIO(exports.export(whole_week))).extractall(tmp_path)
    room = Classroom.from_files(*(tmp_path / f"{name}.csv" for name in ("responses", "qmatrix", "prerequisites")))
    stored = store.classroom(store.add_course(whole_week))
    pd.testing.assert_frame_equal(room.answers().astype(object), stored.answers().astype(object))
    assert set(room.qmatrix().itertuples(index=False)) == set(stored.qmatrix().itertuples(index=False))
    assert set(room.graph.edges) == set(stored.graph.edges)


def test_the_roster_of_an_export_has_every_class(store, sheet):
    first = store.create_class("8B", [sheet("Test", "Ash", 2)])
    store.create_class("8C", [sheet("Test", "Oak", 1)], beside=first)
    with zipfile.ZipFile(io.BytesIO(exports.export(store.ledger(first)))) as archive:
        listed = pd.read_csv(archive.open("roster.csv"))
    assert dict(zip(listed.student, listed["class"], strict=True)) == {
        "Abe Ash": "8B",
        "Bea Ash": "8B",
        "Abe Oak": "8C",
    }


def with_a_link_reversed(text):
    step, dropped, first, then, weight = text.split()[-1].split(b",")
    return text + b",".join([step, dropped, then, first, weight])


@pytest.mark.parametrize(
    ("member", "edit", "message"),
    [
        ("records/class.csv", lambda text: text.replace(b"\n2,", b"\n3,"), "newer Trellis"),
        ("records/class.csv", lambda text: b"", "not a class that Trellis exported"),
        ("records/students.csv", lambda text: text.split(b"\n")[0], "records were changed"),
        ("records/answers-2.csv", lambda text: text.replace(b",1.0,1.0,", b",x,1.0,"), "records were changed"),
        ("records/answers-2.csv", lambda text: text.replace(b",1.0,1.0,", b",1.0,0,"), "records were changed"),
        ("records/history.csv", lambda text: text.replace(b"+", b"?").replace(b":", b"?"), "records were changed"),
        ("records/edges.csv", with_a_link_reversed, "cycle"),
    ],
)
def test_a_spoilt_export_is_refused_with_the_reason(whole_week, member, edit, message):
    spoilt = repacked(exports.export(whole_week), lambda name, text: edit(text) if name == member else text)
    with pytest.raises(DataError, match=message):
        restoring.restore(spoilt)


def test_a_file_that_is_no_zip_is_refused():
    with pytest.raises(DataError, match=r"marks\.zip is not a class"):
        restoring.restore(Upload("marks.zip", b"student,question"))


def test_an_export_past_the_limit_is_refused_before_it_is_parsed(whole_week, monkeypatch):
    export = Upload("8B.zip", exports.export(whole_week))
    stored = sum(map(len, whole_week.answers.values()))
    monkeypatch.setattr(limits, "ROWS", stored)
    restoring.restore(export)
    monkeypatch.setattr(limits, "ROWS", stored - 1)
    monkeypatch.setattr(pd, "read_csv", None)
    with pytest.raises(DataError, match=f"more answers than the limit of {stored - 1}"):
        restoring.restore(export)
