"""A class from a format 1 database, checked against format 1's digest."""

import hashlib
import json
import sqlite3
import zlib
from contextlib import suppress
from typing import Any

import numpy as np

from kt_core.records.ledger import Ledger
from kt_core.records.rows import Class
from kt_core.store.errors import DamageError
from kt_core.store.format_1.conversion import converted
from kt_core.store.format_1.rows import ANSWER, TABLES, OldClass
from kt_core.store.pieces import typed_rows
from kt_core.store.results import Saved


def course_ids(connection: sqlite3.Connection) -> list[str]:
    """A class's id becomes its course's too."""
    return [class_id for (class_id,) in connection.execute("SELECT id FROM classes ORDER BY created")]


def load(connection: sqlite3.Connection, class_id: str) -> Ledger:
    def select(query: str) -> list[Any]:
        return connection.execute(query, [class_id]).fetchall()

    ((name, next_id, digest),) = select("SELECT name, next_id, digest FROM classes WHERE id = ?")
    blobs = select("SELECT step, records FROM answers WHERE class = ? ORDER BY step")
    cells = {
        table: select(f"SELECT {', '.join(kind._fields)} FROM {table} WHERE class = ? ORDER BY position")
        for table, kind in TABLES.items()
    }
    try:
        covered = [[name, next_id], [[step, len(blob)] for step, blob in blobs], *cells.values()]
        answers = {step: np.frombuffer(zlib.decompress(blob), ANSWER) for step, blob in blobs}
    except (zlib.error, TypeError) as error:
        raise DamageError from error
    if hashlib.sha256(json.dumps(covered, default=repr).encode()).hexdigest() != digest:
        raise DamageError
    rows = {table: typed_rows(kind, kind._fields, cells[table]) for table, kind in TABLES.items()}
    return converted(OldClass(name, next_id, answers, **rows), class_id)


def name_only(connection: sqlite3.Connection, class_id: str) -> Ledger:
    (name,) = connection.execute("SELECT name FROM classes WHERE id = ?", [class_id]).fetchone()
    return Ledger().put(Class(1, name, class_id))


def saved_results(connection: sqlite3.Connection, class_id: str) -> list[tuple[str, Saved]]:
    """By slot. One that is damaged is left behind, since it only saves time."""
    found = []
    query = "SELECT slot, key, checksum, content FROM results WHERE class = ?"
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        for slot, key, checksum, content in connection.execute(query, [class_id]):
            if isinstance(content, bytes) and zlib.crc32(content) == checksum:
                found.append((slot, Saved(key, content)))
    return found
