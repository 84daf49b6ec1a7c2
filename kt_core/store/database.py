"""The SQLite file: private to its user, checked before every write, and changed only by whole transactions."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from kt_core.errors import DataError

FORMAT = 1
FILE_NAME = "trellis.sqlite"
_APPLICATION_ID = int.from_bytes(b"Trls")
_SECONDS_TO_WAIT = 120  # for another tab's write, which may be a district's import
_SCHEMA = Path(__file__).with_name("schema.sql")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


class StoreError(DataError):
    """The data folder cannot be read or written. The message says why, and what to do."""


class DamageError(Exception):
    """What the file holds makes no sense. A transaction turns this into a StoreError."""


def data_folder() -> Path:
    chosen = os.environ.get("TRELLIS_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("trellis", appauthor=False)


class Database:
    """Each transaction has a connection of its own, so threads and processes can share the file."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Holds the write lock from the first read on. An exception leaves the file as it was."""
        with self._connected() as connection:
            connection.execute("BEGIN IMMEDIATE")
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise DamageError
            yield connection
            connection.execute("COMMIT")
            _sweep(connection)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self._make_private_file()
            with closing(sqlite3.connect(self.path, timeout=_SECONDS_TO_WAIT, isolation_level=None)) as connection:
                # Deleted rows are zeroed, and nothing spills into the system's folder of temporary files.
                connection.executescript("PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY; PRAGMA foreign_keys=ON")
                self._require_format(connection)
                yield connection
        except (sqlite3.Error, OSError, UnicodeDecodeError, DamageError) as error:
            if isinstance(error, sqlite3.ProgrammingError):
                raise
            raise StoreError(self._explain(error)) from error

    def _make_private_file(self) -> None:
        folder = self.path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # a folder that also holds other things is not ours to lock
            with suppress(PermissionError):
                folder.chmod(0o700)
        # Closing a descriptor drops the whole process's locks on the file, so only the thread that makes it opens it.
        with suppress(FileExistsError):
            self.path.touch(mode=0o600, exist_ok=False)

    def _require_format(self, connection: sqlite3.Connection) -> None:
        if _stamp(connection) == (0, 0, 0):
            self._create_tables(connection)
        application, version, _ = _stamp(connection)
        if application != _APPLICATION_ID or version < 1:
            raise DamageError
        if version > FORMAT:
            raise StoreError(f"{self.path} was written by a newer Trellis. Upgrade Trellis to open it.")
        if os.name == "posix" and self.path.stat().st_mode & 0o077:  # as after a copy from a backup
            with suppress(PermissionError):
                self.path.chmod(0o600)

    def _create_tables(self, connection: sqlite3.Connection) -> None:
        if self.path.stat().st_size == 1:  # SQLite takes a file of one byte for an empty one
            raise DamageError
        stamp = f"PRAGMA application_id={_APPLICATION_ID}; PRAGMA user_version={FORMAT};"
        connection.executescript(f"BEGIN IMMEDIATE; {_SCHEMA.read_text(encoding='utf-8')} {stamp} COMMIT")

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE or not (code or isinstance(error, OSError)):
            return (
                f"{self.path} is damaged, or is not a Trellis database. Trellis has left it as it is. Put a backup in "
                "its place, or move it to another folder and restore your classes from their exports."
            )
        if code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) == errno.ENOSPC:
            fault, remedy = "The disk is full", "Free some space"
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            fault, remedy = "Another program is using the database", "Close it"
        else:
            reason = getattr(error, "strerror", None) or error
            fault, remedy = f"The data folder cannot be used ({reason})", "Check that the disk is not full or read-only"
        return f"{fault}, so nothing was changed in {self.path.parent}. {remedy}, then try again."


def _stamp(connection: sqlite3.Connection) -> tuple[int, int, int]:
    """Whose file this is, its format, and how many tables and indexes it has."""
    return connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()


def _sweep(connection: sqlite3.Connection) -> None:
    """Rebuilds the file after an erasure, since rows that SQLite once moved can leave copies inside live pages.

    The request is stored with the erasure, so a sweep that is cut short is done after the next write.
    """
    if last := connection.execute("SELECT max(id) FROM sweeps").fetchone()[0]:
        with suppress(sqlite3.OperationalError):
            connection.execute("VACUUM")
            connection.execute("DELETE FROM sweeps WHERE id <= ?", [last])
