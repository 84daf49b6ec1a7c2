"""The database's formats. Each has a reader that gives ledgers, and any ledgers can be written as the current one."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kt_core.records.ledger import Ledger
from kt_core.store import backups, format_1, results, tables
from kt_core.store.errors import DamageError, StoreError
from kt_core.store.folder import connected
from kt_core.store.tables import FORMAT

_APPLICATION_ID = int.from_bytes(b"Trls")
_SCHEMA = Path(__file__).with_name("schema.sql")


class Reader(NamedTuple):
    course_ids: Callable[[sqlite3.Connection], list[str]]
    load: Callable[[sqlite3.Connection, str], Ledger]


class Course(NamedTuple):
    id: str
    ledger: Ledger


_READERS = {
    1: Reader(format_1.course_ids, format_1.load),
    2: Reader(tables.course_ids, tables.load),
}


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """A file of no bytes has no stamp either, so it counts as damaged."""
    application, version = connection.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != _APPLICATION_ID or version < 1:
        raise DamageError
    if version > FORMAT:
        raise StoreError(f"{path} was written by a newer Trellis. Upgrade Trellis to open it.")
    return version


def read_courses(connection: sqlite3.Connection, path: Path) -> tuple[list[Course], list[str]]:
    """The courses that can be read, and the ids of those that are damaged."""
    reader = _READERS[format_of(connection, path)]
    courses = []
    damaged = []
    for course_id in reader.course_ids(connection):
        try:
            courses.append(Course(course_id, reader.load(connection, course_id)))
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError) and hasattr(error, "sqlite_errorcode"):
                raise  # a busy or failing disk says nothing about the course
            damaged.append(course_id)
        except DamageError:
            damaged.append(course_id)
    return courses, damaged


@contextmanager
def built(courses: Iterable[Course]) -> Iterator[sqlite3.Connection]:
    """A database of the current format, in memory."""
    with connected(":memory:") as connection:
        connection.executescript(_SCHEMA.read_text(encoding="utf-8"))
        connection.executescript(f"PRAGMA application_id={_APPLICATION_ID}; PRAGMA user_version={FORMAT}")
        for course in courses:
            tables.create(connection, *course)
        yield connection


def migrate(path: Path) -> None:
    """Copies the old file, then overwrites it in one transaction, so a kill leaves it wholly old or wholly new.

    Hold the folder's lock.
    """
    with connected(path) as old:
        # An older Trellis that is still running must not write between the reading and the overwriting.
        old.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        if format_of(old, path) == FORMAT:
            return
        courses, damaged = read_courses(old, path)
        backups.take(path.parent, old, "before-upgrade")
        for course in courses:
            for slot, saved in format_1.saved_results(old, course.id):
                results.write(path.parent, course.id, slot, saved)
        with built(courses) as new:
            for course_id in damaged:
                tables.create_lost(new, course_id, format_1.name_only(old, course_id))
            old.execute("PRAGMA locking_mode=NORMAL")
            new.backup(old)
