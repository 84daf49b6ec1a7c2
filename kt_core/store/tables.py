"""A ledger to and from the database's tables. A write touches only the pieces that differ."""

import hashlib
import json
import secrets
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from sqlite3 import Connection

from kt_core.records.ledger import TABLES, Ledger
from kt_core.records.references import columns
from kt_core.store import pieces
from kt_core.store.errors import DamageError

FORMAT = 2
LOST = ""  # the digest of a course that was already damaged when it was migrated
_VERSIONS_A_PIECE = 256
_ABOUT = "about"
_ANSWERS = "answers"

Piece = tuple[str, int, bytes | None]  # part, number, and content or None to delete it


def new_course_id() -> str:
    return secrets.token_hex(6)


def create(connection: Connection, course_id: str, ledger: Ledger) -> None:
    connection.execute("INSERT INTO courses VALUES (?, 0, '')", [course_id])
    save(connection, course_id, Ledger(next_id=0), ledger)


def create_lost(connection: Connection, course_id: str, ledger: Ledger) -> None:
    """Lists the classes of a course that cannot be read, so that it does not vanish unremarked."""
    connection.execute("INSERT INTO courses VALUES (?, 0, ?)", [course_id, LOST])
    _list_classes(connection, course_id, ledger)


def save(connection: Connection, course_id: str, old: Ledger, new: Ledger) -> bool:
    """Whether there was anything to write."""
    written = False
    for part, number, content in _differences(old, new):
        written = True
        if content is None:
            deletion = "DELETE FROM pieces WHERE course = ? AND part = ? AND number = ?"
            connection.execute(deletion, [course_id, part, number])
        else:
            row = [course_id, part, number, zlib.crc32(content), content]
            connection.execute("REPLACE INTO pieces VALUES (?, ?, ?, ?, ?)", row)
    if written:
        _list_classes(connection, course_id, new)
        # Revisions follow the clock, so that they still rise when a backup is restored.
        update = "UPDATE courses SET revision = max(revision + 1, ?), digest = ? WHERE id = ?"
        connection.execute(update, [time.time_ns() // 1000, _digest(connection, course_id), course_id])
    return written


def load(connection: Connection, course_id: str) -> Ledger:
    parts: dict[str, dict[int, bytes]] = defaultdict(dict)
    for part, number, content in _verified(connection, course_id):
        parts[part][number] = content
    about = json.loads(parts[_ABOUT][0])
    answers = {step: pieces.unpack_answers(content) for step, content in parts[_ANSWERS].items()}
    ledger = Ledger(about["name"], about["next_id"], answers)
    tables = {}
    for name, table in ledger.tables.items():
        runs = [pieces.unpack_versions(table.kind, content) for content in parts[name].values()]
        tables[name] = table.with_versions(version for run in runs for version in run)
    return ledger.with_tables(tables)


def verify(connection: Connection, course_id: str) -> None:
    for _ in _verified(connection, course_id):
        pass


def recorded_digest(connection: Connection, course_id: str) -> str:
    return connection.execute("SELECT digest FROM courses WHERE id = ?", [course_id]).fetchone()[0]


def course_ids(connection: Connection) -> list[str]:
    """Oldest first, without the lost ones."""
    return [own for (own,) in connection.execute("SELECT id FROM courses WHERE digest != ? ORDER BY rowid", [LOST])]


def _verified(connection: Connection, course_id: str) -> Iterator[tuple[str, int, bytes]]:
    """SQLite checks the shape of its pages, but not what they say."""
    if recorded_digest(connection, course_id) != _digest(connection, course_id):
        raise DamageError
    query = "SELECT part, number, checksum, content FROM pieces WHERE course = ? ORDER BY part, number"
    for part, number, checksum, content in connection.execute(query, [course_id]):
        if not isinstance(content, bytes) or zlib.crc32(content) != checksum:
            raise DamageError
        yield part, number, content


def _digest(connection: Connection, course_id: str) -> str:
    """Of what is stored, and not of the row types as they are today, so that a new column is no damage."""
    queries = [
        "SELECT part, number, checksum FROM pieces WHERE course = ? ORDER BY part, number",
        "SELECT id, name, past FROM classes WHERE course = ? ORDER BY id",
    ]
    contents = [connection.execute(query, [course_id]).fetchall() for query in queries]
    return f"{FORMAT}:{hashlib.sha256(json.dumps(contents, default=repr).encode()).hexdigest()}"


def _differences(old: Ledger, new: Ledger) -> Iterator[Piece]:
    if (old.name, old.next_id) != (new.name, new.next_id):
        yield _ABOUT, 0, pieces.json_bytes({"name": new.name, "next_id": new.next_id})
    for step in old.answers.keys() - new.answers.keys():
        yield _ANSWERS, step, None
    for step, answers in new.answers.items():
        if answers is not old.answers.get(step):
            yield _ANSWERS, int(step), pieces.pack_answers(answers)
    for name in TABLES:
        if getattr(old, name) is not getattr(new, name):
            yield from _table_differences(name, old, new)


def _table_differences(name: str, old: Ledger, new: Ledger) -> Iterator[Piece]:
    kind = TABLES[name]
    has_pictures = any(column.kind is bytes for column in columns(kind))
    size = 1 if has_pictures else _VERSIONS_A_PIECE
    before = getattr(old, name).versions
    after = getattr(new, name).versions
    for number, start in enumerate(range(0, max(len(before), len(after)), size)):
        run = after[start : start + size]
        if run != before[start : start + size]:
            yield name, number, pieces.pack_versions(kind, run) if run else None


def _list_classes(connection: Connection, course_id: str, ledger: Ledger) -> None:
    listed = set(connection.execute("SELECT id, course, name, past FROM classes WHERE course = ?", [course_id]))
    present = [(own.handle, course_id, own.name, own.past) for own in ledger.classes]
    gone = {row[0] for row in listed} - {own.handle for own in ledger.classes}
    connection.executemany("DELETE FROM classes WHERE id = ?", [(handle,) for handle in gone])
    connection.executemany(
        "INSERT INTO classes VALUES (?, ?, (SELECT coalesce(max(created), 0) + 1 FROM classes), ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET course = excluded.course, name = excluded.name, past = excluded.past",
        [row for row in present if row not in listed],
    )
