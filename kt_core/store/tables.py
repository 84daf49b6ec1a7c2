"""A Ledger to and from the database's tables."""

import hashlib
import json
import secrets
import zlib
from sqlite3 import Connection
from typing import Any

import numpy as np

from kt_core.store.database import DamageError
from kt_core.store.ledger import ANSWER, TABLES, Ledger, column_types

# A change to these alone leaves the Classroom and the roster as they were, so the revision stays.
_ASIDE = {"lookalikes", "decisions", "members", "settings", "mappings"}


def create(connection: Connection, ledger: Ledger) -> str:
    class_id = secrets.token_hex(6)
    connection.execute(
        "INSERT INTO classes SELECT ?, coalesce(max(created), 0) + 1, '', 1, 0, '' FROM classes", [class_id]
    )
    save(connection, class_id, Ledger(""), ledger)
    return class_id


def load(connection: Connection, class_id: str) -> Ledger:
    (name, next_id), _, *stored = verified(connection, class_id)
    blobs = connection.execute("SELECT step, records FROM answers WHERE class = ? ORDER BY step", [class_id])
    try:
        answers = {step: np.frombuffer(zlib.decompress(records), ANSWER) for step, records in blobs}
    except (zlib.error, TypeError) as error:
        raise DamageError from error
    return Ledger(
        name, next_id, answers, **{table: _typed(table, rows) for table, rows in zip(TABLES, stored, strict=True)}
    )


def verified(connection: Connection, class_id: str) -> list[Any]:
    """The class's rows, checked against their digest. SQLite checks the shape of its pages, but not what they say."""
    contents = _contents(connection, class_id)
    if (_digest(contents),) != connection.execute("SELECT digest FROM classes WHERE id = ?", [class_id]).fetchone():
        raise DamageError
    return contents


def save(connection: Connection, class_id: str, old: Ledger, new: Ledger) -> None:
    """Writes what differs between the two."""
    changed = {table for table in TABLES if getattr(old, table) != getattr(new, table)}
    for table in changed:
        _save_rows(connection, class_id, table, getattr(old, table), getattr(new, table))
    for step in old.answers.keys() | new.answers.keys():
        if old.answers.get(step) is not new.answers.get(step):
            changed.add("answers")
            connection.execute("DELETE FROM answers WHERE class = ? AND step = ?", [class_id, step])
            if step in new.answers:
                records = zlib.compress(new.answers[step].tobytes(), 1)
                connection.execute("INSERT INTO answers VALUES (?, ?, ?)", [class_id, step, records])
    if changed or old.name != new.name:
        update = "UPDATE classes SET name = ?, next_id = ?, revision = revision + ? WHERE id = ?"
        connection.execute(update, [new.name, new.next_id, bool(changed - _ASIDE), class_id])
        digest = _digest(_contents(connection, class_id))
        connection.execute("UPDATE classes SET digest = ? WHERE id = ?", [digest, class_id])


def _contents(connection: Connection, class_id: str) -> list[Any]:
    queries = [f"SELECT {', '.join(TABLES[t]._fields)} FROM {t} WHERE class = ? ORDER BY position" for t in TABLES]
    queries.insert(0, "SELECT step, length(records) FROM answers WHERE class = ? ORDER BY step")
    about = connection.execute("SELECT name, next_id FROM classes WHERE id = ?", [class_id]).fetchone()
    return [about, *(connection.execute(query, [class_id]).fetchall() for query in queries)]


def _digest(contents: list[Any]) -> str:
    return hashlib.sha256(json.dumps(contents, default=repr).encode()).hexdigest()


def _typed(table: str, rows: list[Any]) -> tuple[Any, ...]:
    if any(flags := [kind is bool for kind, _ in column_types(table).values()]):
        rows = [[bool(value) if flag else value for value, flag in zip(row, flags, strict=True)] for row in rows]
    return tuple(map(TABLES[table]._make, rows))


def _save_rows(connection: Connection, class_id: str, table: str, old: tuple[Any, ...], new: tuple[Any, ...]) -> None:
    kept = next(
        (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), min(len(old), len(new))
    )
    columns = TABLES[table]._fields
    connection.execute(f"DELETE FROM {table} WHERE class = ? AND position >= ?", [class_id, kept])
    connection.executemany(
        f"INSERT INTO {table} (class, position, {', '.join(columns)}) VALUES (?, ?{', ?' * len(columns)})",
        ((class_id, position, *row) for position, row in enumerate(new[kept:], kept)),
    )
