"""A Ledger to and from the database's tables."""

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
    name, next_id = connection.execute("SELECT name, next_id FROM classes WHERE id = ?", [class_id]).fetchone()
    blobs = connection.execute("SELECT step, records FROM answers WHERE class = ? ORDER BY step", [class_id])
    try:
        answers = {step: np.frombuffer(zlib.decompress(records), ANSWER) for step, records in blobs}
    except (zlib.error, ValueError, TypeError) as error:
        raise DamageError from error
    ledger = Ledger(name, next_id, answers, **{table: _rows(connection, class_id, table) for table in TABLES})
    if not consistent(ledger):
        raise DamageError
    return ledger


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
        connection.execute(
            "UPDATE classes SET name = ?, next_id = ?, revision = revision + ?, edition = ? WHERE id = ?",
            [new.name, new.next_id, bool(changed - _ASIDE), secrets.token_hex(8), class_id],
        )


def consistent(ledger: Ledger) -> bool:
    """Whether every row that another row points to is there."""
    students, questions = {s.id for s in ledger.students}, {asked.id for asked in ledger.questions}
    listed = {listing.student for listing in ledger.listings}
    steps = [row.step for rows in (ledger.uploads, ledger.tags, ledger.concepts, ledger.edges) for row in rows]
    return (
        ledger.answers.keys() == {entry.step for entry in ledger.logs} == {row.step for row in ledger.listings}
        and all(0 < number < ledger.next_id for number in (*students, *questions, *steps))
        and listed | {member.student for member in ledger.members} <= students
        and {student.merged_into for student in ledger.students} <= {*students, None}
        and {tag.question for tag in ledger.tags} <= {*questions, None}
        and all(
            np.isin(records[column], list(known)).all()
            for records in ledger.answers.values()
            for column, known in (("student", listed), ("question", questions))
        )
    )


def _rows(connection: Connection, class_id: str, table: str) -> tuple[Any, ...]:
    columns = column_types(table)
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE class = ? ORDER BY position"
    rows = connection.execute(query, [class_id]).fetchall()
    if any(kind is bool for kind, _ in columns.values()):
        flags = [kind is bool for kind, _ in columns.values()]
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
