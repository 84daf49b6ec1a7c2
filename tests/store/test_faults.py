"""Kills, rival writers, a full disk and a damaged file."""

import os
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kt_core.importing import Upload
from kt_core.records import graph, summary
from kt_core.store import Store, StoreError

# Forks, since starting Python a hundred times would take minutes. A fresh interpreter has no threads to trip a fork.
KILLER = """
import os, random, signal, sys, time
from pathlib import Path
from kt_core.importing import Upload
from kt_core.store import Store
from kt_core.store import history
from kt_core.records import summary

folder, dice, STUDENTS = Path(sys.argv[1]), random.Random(0), 40
class_id = Store(folder).create_class("8B")

def sheet(number):
    rows = [f"pupil {number}-{row},1,0" for row in range(STUDENTS)]
    heading = f"Name,What is {number} + 1?,What is {number} + 2?"
    return Upload(f"{number}.csv", "\\n".join([heading, "Out of,1,1", *rows]).encode())

def journal():
    return any(folder.glob("*-journal"))

Store(folder.with_name("warm")).create_class("8B", [sheet(0), sheet(1)])  # or each child would import it all
began = time.perf_counter()
Store(folder).add_files(class_id, [sheet(0)])
usual, stored, absent, torn = time.perf_counter() - began, 0, 0, 0
for number in range(1, 101):
    if (child := os.fork()) == 0:
        try:
            Store(folder).add_files(class_id, [sheet(number)])
            time.sleep(60)
        finally:
            os._exit(1)
    if number % 2:
        time.sleep(dice.uniform(0, 2 * usual))
    else:  # the write itself is a small part of an import, so half of the kills wait for it
        began = time.perf_counter()
        while not journal() and time.perf_counter() - began < 2:
            time.sleep(0.0001)
        time.sleep(dice.uniform(0, 0.002))
        while number % 20 == 0 and journal() and time.perf_counter() - began < 10:  # a few fall just after it
            time.sleep(0.0001)
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    torn += journal()
    store = Store(folder)
    ledger = store.ledger(class_id)
    files = len(ledger.uploads)
    assert summary.counts(ledger) == (STUDENTS * files, 2 * files, 2 * STUDENTS * files, STUDENTS * files)
    assert (len(ledger.students), len(ledger.questions)) == (STUDENTS * files, 2 * files)
    assert [entry.file for entry in ledger.uploads] in (["0.csv"], ["0.csv", f"{number}.csv"])
    stored, absent = stored + (files == 2), absent + (files == 1)
    if files == 2:
        store.change(class_id, history.undo, ledger.uploads[-1].step)
    store.set_setting(class_id, "round", number)
print(stored, absent, torn)
"""

WRITER = """
import sys
from kt_core.records import graph
from kt_core.store import Store
store, class_id, name = Store(sys.argv[1]), sys.argv[2], sys.argv[3]
print(flush=True), sys.stdin.readline()
for number in range(20):
    store.change(class_id, graph.change_edges, add=[(name, f"{name} {number}")])
"""


def sheet(number):
    return Upload(
        f"{number}.csv",
        f"Name,What is {number} + 1?,What is {number} + 2?\nOut of,1,1\nAnn Lee,1,0\nBo Chan,0,1".encode(),
    )


@pytest.fixture
def filled(store, whole_week):
    """The database's path, and the id of the one class in it."""
    return store.folder / "trellis.sqlite", store.add_course(whole_week)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_hundred_kills_leave_each_upload_wholly_there_or_wholly_absent(tmp_path):
    done = subprocess.run([sys.executable, "-c", KILLER, tmp_path / "home"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    stored, absent, torn = map(int, done.stdout.split())
    print(f"{stored} stored, {absent} absent, {torn} killed in the middle of a transaction")
    assert stored + absent == 100
    assert min(stored, absent, torn) > 0


def test_tabs_that_write_at_once_lose_nothing_and_double_nothing(store):
    class_id = store.create_class("8B")
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda number: store.add_files(class_id, [sheet(number // 2)]), range(16)))
    assert summary.counts(store.ledger(class_id)) == (2, 16, 32, 16)


def test_two_processes_that_write_at_once_lose_nothing(store):
    class_id, pipes = store.create_class("8B"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, store.folder, class_id, name], **pipes) for name in "AB"]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda writer: writer.communicate(b"\n"), writers))
    assert len(graph.edges(store.ledger(class_id))) == 40


def test_tabs_that_open_a_new_folder_at_once_share_one_database(tmp_path):
    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(lambda _: Store(tmp_path / "home").create_class("8B"), range(6)))
    assert len({info.name for info in Store(tmp_path / "home").classes()}) == 6


def test_a_full_disk_is_named_and_changes_nothing(store, filled, monkeypatch):
    path, class_id = filled
    before, connect = path.read_bytes(), sqlite3.connect
    big = Upload("big.csv", "\n".join(["Name,Q1,Q2", *(f"pupil {n},1,0" for n in range(2000))]).encode())

    def cramped(*args, **options):
        connection = connect(*args, **options)
        connection.execute("PRAGMA max_page_count=1")  # SQLite then fails to grow just as it does on a full disk
        return connection

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="The disk is full, so nothing was changed"):
        patch.setattr(sqlite3, "connect", cramped)
        store.add_files(class_id, [big])
    assert path.read_bytes() == before
    assert summary.counts(store.ledger(class_id)).answers == 477
    store.add_files(class_id, [big])
    assert summary.counts(store.ledger(class_id)).answers == 4477


def test_a_write_that_the_system_cuts_short_changes_nothing(store, filled):
    resource = pytest.importorskip("resource")
    path, class_id = filled
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 10_000, limits[1]))
    try:
        with pytest.raises(StoreError, match="disk is not full"):
            store.set_setting(class_id, "long", "x" * 100_000)
        with pytest.raises(StoreError, match="disk is not full"):
            store.save_result(class_id, "model", "key", bytes(len(before) + 100_000), store.revision(class_id))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (store.result(class_id, "model"), store.setting(class_id, "long")) == (None, None)
    assert path.read_bytes() == before


DAMAGE = {
    "another kind of file": lambda data: b"Dear parents," * 100,
    "no bytes": lambda data: b"",
    "one byte": lambda data: b"x",
    "cut short": lambda data: data[: len(data) // 2],
    "header overwritten": lambda data: bytes(100) + data[100:],
    "a page overwritten": lambda data: data[:-4096] + random.Random(0).randbytes(4096),
    "another program's database": lambda data: data[:68] + bytes(4) + data[72:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_named_and_never_written_to(filled, damage):
    path, _ = filled
    path.write_bytes(damaged := DAMAGE[damage](path.read_bytes()))
    with pytest.raises(StoreError, match=r"trellis\.sqlite is damaged.*left it as it is"):
        Store(path.parent).create_class("9C")
    assert path.read_bytes() == damaged


def test_one_flipped_bit_in_the_marks_is_noticed(filled):
    path, class_id = filled
    with closing(sqlite3.connect(path)) as connection:
        (records,) = connection.execute("SELECT content FROM pieces WHERE part = 'answers'").fetchone()
    data = bytearray(path.read_bytes())
    data[data.index(records[-30:])] ^= 1
    path.write_bytes(data)
    with pytest.raises(StoreError, match="is damaged"):
        Store(path.parent).classroom(class_id)


def test_a_changed_letter_is_noticed_even_by_a_store_that_has_the_class_in_memory(store, filled):
    path, class_id = filled
    store.ledger(class_id)
    path.write_bytes(damaged := path.read_bytes().replace(b"Penhale", b"Penhalf", 1))
    with pytest.raises(StoreError, match="is damaged"):
        store.set_setting(class_id, "model", "bkt")
    assert path.read_bytes() == damaged


def test_a_database_from_a_newer_trellis_is_left_alone(filled):
    path, class_id = filled
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version=3")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer Trellis"):
        Store(path.parent).erase_class(class_id)
    assert path.read_bytes() == before


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="data folder cannot be used"):
        Store(tmp_path / "file" / "home").classes()
