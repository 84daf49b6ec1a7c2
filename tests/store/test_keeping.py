"""Restarts, formats and results."""

import os
import sqlite3
from contextlib import closing
from typing import NamedTuple

import pytest

from kt_core import DataError
from kt_core.records import roster
from kt_core.records.table import Version
from kt_core.store import Store, history, pieces


def test_everything_is_there_after_a_restart(store, rich, contents):
    assert [name for name, table in rich.tables.items() if not table] == []
    class_id = store.add_course(rich)
    assert contents(Store(store.folder).ledger(class_id)) == contents(rich)


def test_the_example_in_the_first_releases_docs_runs(store, week):
    class_id = store.create_class("8B", [week.monday, week.qmatrix])
    store.add_files(class_id, [week.friday])
    assert len(store.classroom(class_id).credit) == 270
    latest = store.ledger(class_id).uploads[-1]
    store.change(class_id, history.undo, latest.step)
    assert len(store.classroom(class_id).credit) == 260


def test_rows_stored_before_a_column_was_added_still_open():
    class Then(NamedTuple):
        id: int
        name: str

    class Now(NamedTuple):
        id: int
        colour: str | None = None
        name: str = ""

    stored = pieces.pack_versions(Then, [Version(3, Then(7, "Ratio"))])
    assert pieces.unpack_versions(Now, stored) == [Version(3, Now(7, None, "Ratio"))]


def test_a_column_added_to_the_database_is_no_damage(store, rich, contents):
    class_id = store.add_course(rich)
    with closing(sqlite3.connect(store.folder / "trellis.sqlite")) as connection:
        for table in ("courses", "classes", "pieces"):
            connection.execute(f"ALTER TABLE {table} ADD COLUMN later TEXT")
    assert contents(Store(store.folder).ledger(class_id)) == contents(rich)


def test_an_edit_rewrites_only_the_pieces_that_it_changes(store, rich):
    def stored():
        with closing(sqlite3.connect(store.folder / "trellis.sqlite")) as connection:
            return set(connection.execute("SELECT part, rowid FROM pieces"))

    class_id = store.add_course(rich)
    before = stored()
    store.change(class_id, roster.rename, roster.in_class(rich)[3], "New Name")
    assert {part for part, _ in stored() - before} == {"about", "history", "students"}


def test_classes_keep_apart_and_a_taken_name_gets_a_number(store, week):
    first = store.create_class("8B", [week.monday])
    second = store.create_class("8b")
    store.create_class("8B", beside=second)
    store.set_setting(first, "model", "bkt")
    assert [info.name for info in store.classes()] == ["8B", "8b (2)", "8B (3)"]
    assert (store.classroom(second), store.setting(second, "model", "none")) == (None, "none")
    with pytest.raises(DataError, match="needs a name"):
        store.create_class("  ")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_user_can_read_the_data(tmp_path, monkeypatch):
    monkeypatch.setenv("TRELLIS_HOME", str(home := tmp_path / "new" / "home"))
    store = Store()
    class_id = store.create_class("8B")
    store.save_result(class_id, "model", "key", b"weights", store.revision(class_id))
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (home, *home.rglob("*"))}
    assert store.backups() and modes == {(True, 0o700), (False, 0o600)}
    (home / "trellis.sqlite").chmod(0o644)
    Store().classes()
    assert (home / "trellis.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_result_is_kept_as_the_last_good_one_and_slow_work_never_overwrites_it(store, week):
    class_id = store.create_class("8B", [week.monday])
    monday = store.revision(class_id)
    assert store.save_result(class_id, "model", "monday", b"1", monday)
    store.add_files(class_id, [week.friday])
    assert Store(store.folder).result(class_id, "model").key == "monday"
    assert store.save_result(class_id, "model", "friday", b"2", store.revision(class_id))
    assert not store.save_result(class_id, "model", "monday", b"1", monday)
    assert store.result(class_id, "model").content == b"2"
