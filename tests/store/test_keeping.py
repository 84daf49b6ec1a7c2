"""Restarts, formats, exports and erasure."""

import io
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from kt_core import Classroom, DataError
from kt_core.classroom.questions import Question
from kt_core.importing import ColumnForm, ColumnMapping, Upload
from kt_core.store import Store, StoreError, backup, concepts, history, marks, roster, settings, summary
from kt_core.store.ledger import TABLES, Ledger, column_types
from kt_core.store.placing import NEW_QUIZ

FORMAT_1 = Path(__file__).with_name("format-1")
AWKWARD = ["=1+1", "'=2", "NA", "007", "-", 'a "b", c', "x'); DROP TABLE classes;--", "李明", "@home", "nan"]


def contents(ledger):
    answers = {step: records.tobytes() for step, records in ledger.answers.items()}
    return ledger.next_id, answers, {table: getattr(ledger, table) for table in TABLES}


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


@pytest.fixture
def rich(whole_week, add):
    """A ledger with a row in every table, and names that a CSV, a spreadsheet or a query could mangle."""
    log = pd.DataFrame({"student": AWKWARD[:4], "question": "one third", "correct": 1 / 3}).to_csv(index=False)
    ledger = add(whole_week, log.splitlines(), "=cmd.csv").ledger
    ledger = concepts.describe(ledger, pd.DataFrame({"concept": AWKWARD, "description": "one\rline", "level": 0.1}))
    ledger = concepts.decide(concepts.change_edges(ledger, [("NA", "007", 1 / 3)], []), "nan", "-", False)
    ledger = marks.set_left_out(marks.set_maximum(ledger, [ledger.questions[0].id], 3), [ledger.questions[1].id], True)
    first, second = roster.table(ledger).index[:2].tolist()
    ledger = roster.set_section(roster.keep_apart(roster.rename(ledger, first, "+Vera"), first, second), [second], "")
    ledger = roster.save_groups(ledger, pd.DataFrame({"student": ["+Vera"], "group": [1], "concept": ["NA"]}))
    ledger = settings.remember_mapping(ledger, ColumnForm(("Kid", "Got"), ()), ColumnMapping(("Kid",), ("Got",)))
    return settings.put(ledger, "thresholds", {"secure": 0.9})


def test_everything_is_there_after_a_restart(store, rich):
    assert all(getattr(rich, table) for table in TABLES)
    class_id = store.add_class(rich)
    assert contents(Store(store.folder).ledger(class_id)) == contents(rich)


def test_the_schema_has_the_ledgers_columns(store):
    store.classes()
    with closing(sqlite3.connect(store.folder / "trellis.sqlite")) as connection:
        for table in TABLES:
            columns = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            assert columns == ["class", "position", *column_types(table)]


def test_classes_keep_apart_and_a_taken_name_gets_a_number(store, week):
    first, second = store.create_class("8B", [week.monday]), store.create_class("8b")
    store.set_setting(first, "model", "bkt")
    assert [info.name for info in store.classes()] == ["8B", "8b (2)"]
    assert (store.classroom(second), store.setting(second, "model", "none")) == (None, "none")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_user_can_read_the_data(tmp_path, monkeypatch):
    monkeypatch.setenv("TRELLIS_HOME", str(home := tmp_path / "new" / "home"))
    Store().create_class("8B")
    assert [path.stat().st_mode & 0o777 for path in (home, *home.iterdir())] == [0o700, 0o600]
    (home / "trellis.sqlite").chmod(0o644)
    Store().classes()
    assert (home / "trellis.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_database_and_an_export_of_format_1_open(tmp_path):
    shutil.copy(FORMAT_1 / "trellis.sqlite", tmp_path)
    store = Store(tmp_path)
    store.add_class(backup.restore(Upload.of(FORMAT_1 / "8B.zip")))
    for class_id, _, _ in store.classes():
        ledger = store.ledger(class_id)
        assert summary.counts(ledger) == (28, 18, 477, pytest.approx(311.83, abs=0.005))
        assert (len(store.classroom(class_id).qmatrix()), len(store.edges(class_id))) == (22, 12)
        assert store.setting(class_id, "model") == "bkt"
        assert store.groups(class_id).to_numpy().tolist() == [["Vera Penhale", 1, "Mixed numbers"]]
        assert store.decisions(class_id).to_numpy().tolist() == [["Mixed numbers", "Comparing fractions", False]]
        assert summary.counts(history.undo(ledger, ledger.logs[-1].step)).answers == 467
    assert len(store.classes()) == 2


def test_a_result_is_kept_as_the_last_good_one_and_slow_work_never_overwrites_it(store, week):
    class_id = store.create_class("8B", [week.monday])
    monday = store.revision(class_id)
    store.set_setting(class_id, "model", "bkt")
    assert store.save_result(class_id, "model", "monday", b"1", monday)
    store.add_files(class_id, [week.friday])
    assert Store(store.folder).result(class_id, "model").key == "monday"
    assert store.save_result(class_id, "model", "friday", b"2", store.revision(class_id))
    assert not store.save_result(class_id, "model", "monday", b"1", monday)
    assert store.result(class_id, "model").content == b"2"


def test_a_column_mapping_is_remembered_for_the_same_headings_in_any_case(store, rich):
    class_id = store.add_class(rich)
    assert store.mapping(ColumnForm(("GOT", "kid"), ())) == ColumnMapping(("kid",), ("GOT",))
    assert store.mapping(ColumnForm(("Kid", "Got", "More"), ())) is None
    store.erase_class(class_id)
    assert store.mapping(ColumnForm(("Kid", "Got"), ())) is None


def test_a_restore_is_exact(rich):
    assert contents(backup.restore(Upload("8B.zip", backup.export(rich)))) == contents(rich)
    assert contents(backup.restore(Upload("new.zip", backup.export(Ledger("New"))))) == contents(Ledger("New"))


def test_no_cell_of_an_export_is_a_formula(rich):
    with zipfile.ZipFile(io.BytesIO(backup.export(rich))) as archive:
        tables = [pd.read_csv(archive.open(name), dtype=str, na_filter=False) for name in archive.namelist()]
    cells = {cell for table in tables for cell in table.to_numpy().ravel()}
    assert "'=1+1" in cells
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []


def test_the_files_at_the_top_of_an_export_are_the_class_as_it_stands(store, whole_week, tmp_path):
    zipfile.ZipFile(io.BytesIO(backup.export(whole_week))).extractall(tmp_path)
    room = Classroom.from_files(*(tmp_path / f"{name}.csv" for name in ("responses", "qmatrix", "prerequisites")))
    stored = store.classroom(store.add_class(whole_week))
    pd.testing.assert_frame_equal(room.answers().astype(object), stored.answers().astype(object))
    assert set(room.qmatrix().itertuples(index=False)) == set(stored.qmatrix().itertuples(index=False))
    assert set(room.graph.edges) == set(stored.graph.edges)


@pytest.mark.parametrize(
    ("member", "edit", "message"),
    [
        ("records/class.csv", lambda text: text.replace(b"\n1,", b"\n2,"), "newer Trellis"),
        ("records/class.csv", lambda text: b"", "not a class that Trellis exported"),
        ("records/students.csv", lambda text: text.split(b"\n")[0], "records were changed"),
        ("records/answers-1.csv", lambda text: text.replace(b",1.0,1.0,", b",x,1.0,"), "records were changed"),
        ("records/edges.csv", lambda text: text + b"1,Mixed numbers,Mixed numbers,1\n", "cycle"),
    ],
)
def test_a_spoilt_export_is_refused_with_the_reason(whole_week, member, edit, message):
    spoilt = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(backup.export(whole_week))) as source, zipfile.ZipFile(spoilt, "w") as target:
        for name in source.namelist():
            target.writestr(name, edit(source.read(name)) if name == member else source.read(name))
    with pytest.raises(DataError, match=message):
        backup.restore(Upload("8B.zip", spoilt.getvalue()))


def test_a_file_that_is_no_zip_is_refused():
    with pytest.raises(DataError, match=r"marks\.zip is not a class"):
        backup.restore(Upload("marks.zip", b"student,question"))


def test_an_erased_student_leaves_no_trace_under_any_spelling(store, whole_week, add, id_of):
    sheet = ["Name,Q1,Q2", "Imogen Whitacre,1,0"]
    ledger = add(whole_week, sheet, "ImogenWhitacre_resit.csv", quiz=NEW_QUIZ).ledger
    ledger = add(ledger, [*sheet, "Vera Penhale,1,1"], "Imogen W and Vera.csv", quiz=NEW_QUIZ).ledger
    ledger = concepts.tag_questions(ledger, [Question("Q1", ledger.quizzes[-2])], ["Adding"])
    class_id, imogen = store.add_class(ledger), id_of(ledger, "Imogen Whitacre")
    for name in ("Immy Whitacre", "Imogen Whitacre"):
        store.change(class_id, roster.rename, imogen, name)
    store.save_groups(class_id, pd.DataFrame({"student": ["Imogen Whitacre"], "group": [1], "concept": [None]}))
    revision, email = store.revision(class_id), store.roster(class_id).email[imogen]
    store.save_result(class_id, "model", "key", b"fitted weights" * 2000, revision)
    traces = [b"imogen", b"immy", b"whitacre", b"whitaker", email.encode(), b"fitted weights"]
    assert sum(trace in everything_in(store.folder) for trace in traces) >= 5

    store.erase_student(class_id, imogen)
    assert not store.save_result(class_id, "model", "key", b"fitted weights", revision)
    assert [trace for trace in traces if trace in everything_in(store.folder)] == []
    after = Store(store.folder).ledger(class_id)
    assert summary.counts(after)[::2] == (27, 477 - 18 + 2)
    assert sum(map(len, after.answers.values())) == 260 + 207 + 270 - 28 + 2
    assert after.quizzes[-1] == "(erased) W and Vera"
    with closing(sqlite3.connect(store.folder / "trellis.sqlite")) as connection:
        assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Zoë Ann O'Neil", ["zoe o'neil", "O'NEIL, Zoë Ann", "ZoeONeil2", "z.oneil@school.example", "S40110"]),
        ("王小明", ["给王小明的"]),
    ],
)
def test_an_erased_student_is_taken_out_of_every_text(store, add, id_of, name, spellings):
    ledger = Ledger(f"{spellings[0]} and friends")
    for number, text in enumerate(spellings):
        question = f"Did {text} add up?"
        sheet = [f'Name,ID,Email,"{question}",Sums', f"{name},S40110,z.oneil@school.example,1,0", "Bo Ek,7,,1,1"]
        ledger = add(ledger, sheet, f"{text} {number}.csv", quiz=NEW_QUIZ, section=f"With {text}").ledger
        ledger = concepts.tag_questions(ledger, [Question(question), Question(f"Ask {text}")], [f"Talk by {text}"])
        ledger = concepts.describe(ledger, pd.DataFrame({"concept": [f"C{number}"], "description": [f"See {text}"]}))
    class_id = store.add_class(ledger)
    before = store.classroom(class_id).of_students([1])
    store.erase_student(class_id, id_of(ledger, name))
    left, after = everything_in(store.folder), store.classroom(class_id)
    assert [word for word in ("zoe", "zoë", "neil", "40110", "小明") if word.encode() in left] == []
    assert (len(after.questions), len(after.concepts)) == (len(before.questions), len(before.concepts))
    assert after.credit.tolist() == before.credit.tolist()


def test_an_erasure_leaves_a_question_or_concept_that_only_shares_a_word_with_the_name(add, id_of):
    ledger = add(
        Ledger("8B"), ["Name,Mark has 3 pens,Sums", "Topic,Long division,", "Mark Long,1,0", "Bo Ek,1,1"]
    ).ledger
    after = history.erase_student(ledger, id_of(ledger, "Mark Long"))
    assert (after.questions[0].label, concepts.names(after)) == ("Mark has 3 pens", ["Long division"])


def test_an_erased_class_leaves_no_trace_and_the_others_stay(store, rich, add):
    erased, kept = store.add_class(rich), store.add_class(add(Ledger("9C"), ["Name,Q1,Q2", "Ann Lee,1,0"]).ledger)
    store.save_result(erased, "model", "key", b"fitted weights", store.revision(erased))
    store.erase_class(erased)
    left = everything_in(store.folder)
    assert [trace for trace in (b"penhale", b"fraction", b"fitted weights", erased.encode()) if trace in left] == []
    assert list(store.classroom(kept).students) == ["Ann Lee"]
    with pytest.raises(StoreError, match="has been erased"):
        store.classroom(erased)
