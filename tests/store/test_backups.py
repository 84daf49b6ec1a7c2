import datetime as dt
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from kt_core.records import roster
from kt_core.store import DamagedStoreError, Store, StoreError, backups, database


@pytest.fixture
def two(store, sheet):
    """Two courses, each backed up with one test and then given a second."""
    ids = [store.create_class(name, [sheet("Test 1", name)]) for name in ("Ash", "Oak")]
    store.back_up()
    for class_id, name in zip(ids, ("Ash", "Oak"), strict=True):
        store.add_files(class_id, [sheet("Test 2", name, topics=["Area"] * 5)])
    return ids


def quizzes(store):
    return {info.name: list(store.classroom(info.id).quizzes) for info in store.classes()}


def spoil(store, old, new):
    path = store.folder / "trellis.sqlite"
    path.write_bytes(path.read_bytes().replace(old, new))
    return Store(store.folder)


def test_a_change_is_backed_up_once_a_minute_has_passed(store, sheet, monkeypatch):
    class_id = store.create_class("8B", [sheet("Test", "Ash")])
    store.change(class_id, roster.add_student, "New Comer")
    assert len(store.backups()) == 1
    monkeypatch.setattr(database, "SECONDS_BETWEEN_BACKUPS", 0)
    store.set_setting(class_id, "model", "bkt")
    store.look_after()  # nothing has changed since
    assert [b"New Comer" in backup.path.read_bytes() for backup in store.backups()] == [True, False]


def test_the_last_few_and_one_a_day_are_kept():
    noon = dt.datetime(2027, 1, 20, 12, tzinfo=dt.UTC)
    times = [noon - dt.timedelta(days=day, hours=hour) for day in range(0, 16, 2) for hour in range(4)]
    found = [backups.Backup(time, "backup", Path(str(time))) for time in times]
    found.append(backups.Backup(noon - dt.timedelta(days=99), "before-upgrade", Path("old")))
    kept = [f"{own.taken:%d %H}" for own in found if own not in backups.surplus(found)]
    assert kept == ["20 12", "20 11", "20 10", "18 12", "16 12", "14 12", "12 12", "13 12"]


def test_a_restore_goes_back_and_can_itself_be_taken_back(store, two):
    other_process = Store(store.folder)
    now = quizzes(other_process)
    revision = store.revision(two[0])
    store.restore_backup(store.backups()[0])
    assert quizzes(other_process) == {"Ash": ["Test 1"], "Oak": ["Test 1"]}
    assert store.revision(two[0]) > revision
    assert store.backups()[0].kind == "before-restore"
    store.restore_backup(store.backups()[0])
    assert quizzes(other_process) == now


def test_damage_to_one_course_holds_up_no_other_and_only_it_goes_back(store, two):
    store = spoil(store, b"Abe Ash", b"Abe Asp")
    store.set_setting(two[1], "model", "bkt")
    with pytest.raises(DamagedStoreError):
        store.ledger(two[0])
    assert store.ledgers() == [store.ledger(two[1])]
    with pytest.raises(DamagedStoreError, match="Nothing was erased"):
        store.erase_class(two[1])
    with pytest.raises(DamagedStoreError):
        store.back_up()
    assert store.is_damaged()
    store.mend(store.backups()[0])
    assert quizzes(store) == {"Ash": ["Test 1"], "Oak": ["Test 1", "Test 2"]}
    assert (store.is_damaged(), store.setting(two[1], "model")) == (False, "bkt")
    (set_aside,) = store.folder.rglob("*-damaged.sqlite")
    assert b"Abe Asp" in set_aside.read_bytes()


@pytest.mark.parametrize("length", [0, 1, 5000])
def test_a_file_cut_short_is_mended_from_a_backup(store, two, length):
    path = store.folder / "trellis.sqlite"
    path.write_bytes(path.read_bytes()[:length])
    store = Store(store.folder)
    with pytest.raises(DamagedStoreError):
        store.classes()
    store.mend(store.backups()[0])
    assert quizzes(store) == {"Ash": ["Test 1"], "Oak": ["Test 1"]}


def test_whichever_page_is_destroyed_no_class_is_misread_and_a_mend_brings_back_both(store, two, contents):
    sound = (store.folder / "trellis.sqlite").read_bytes()
    expected = [contents(store.ledger(class_id)) for class_id in two]
    store.back_up()
    with closing(sqlite3.connect(store.folder / "trellis.sqlite")) as connection:
        (size,) = connection.execute("PRAGMA page_size").fetchone()
    for start in range(0, len(sound), size):
        (store.folder / "trellis.sqlite").write_bytes(sound[:start] + b"\xff" * size + sound[start + size :])
        store = Store(store.folder)
        for class_id, whole in zip(two, expected, strict=True):
            with suppress(DamagedStoreError):
                assert contents(store.ledger(class_id)) == whole
        store.mend(store.backups()[0])
        assert [contents(store.ledger(class_id)) for class_id in two] == expected


def test_a_damaged_model_costs_only_itself(store, two):
    for class_id in two:
        store.save_result(class_id, "model", "key", class_id.encode() * 1000, store.revision(class_id))
    (path,) = (path for path in store.folder.rglob("*.result") if two[0].encode() in path.read_bytes())
    path.write_bytes(path.read_bytes()[:4096] + bytes(4096) + path.read_bytes()[8192:])
    for class_id in two:
        store.set_setting(class_id, "model", "bkt")
    assert [store.result(class_id, "model") is None for class_id in two] == [True, False]


def test_a_damaged_backup_is_refused_and_changes_nothing(store, two):
    backup = store.backups()[0]
    backup.path.write_bytes(backup.path.read_bytes().replace(b"Abe Ash", b"Abe Asp"))
    before = quizzes(store)
    with pytest.raises(StoreError, match="That backup is damaged"):
        store.restore_backup(backup)
    assert quizzes(store) == before


def test_backups_outlast_a_deleted_database(store, two):
    (store.folder / "trellis.sqlite").unlink()
    store = Store(store.folder)
    store.look_after()
    assert store.classes() == []
    store.restore_backup(store.backups()[0])
    assert list(quizzes(store)) == ["Ash", "Oak"]
