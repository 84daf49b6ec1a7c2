"""What can go wrong with the data folder, in words that say what to do."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kt_core.errors import DataError

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_PRIMARY_CODE = 0xFF  # the rest of an SQLite error code only refines it


class StoreError(DataError):
    """The data folder cannot be read or written. The message says why, and what to do."""


class DamagedStoreError(StoreError):
    """The database, or one course in it, is damaged. A backup mends it."""


class DamageError(Exception):
    """What a file holds makes no sense. `explained` turns this into a DamagedStoreError."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure while working on the database at `path` into a StoreError."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, OSError, UnicodeDecodeError, DamageError) as error:
        raise _explanation(error, path) from error


def _explanation(error: Exception, path: Path) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
    if code in _DAMAGE or not (code or isinstance(error, OSError)):
        return DamagedStoreError(
            f"{path} is damaged, or is not a Trellis database. Trellis has left it as it is. "
            "Mend it from a backup, on the Manage page."
        )
    unchanged = f"so nothing was changed in {path.parent}"
    if code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) == errno.ENOSPC:
        return StoreError(f"The disk is full, {unchanged}. Free some space, then try again.")
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) or isinstance(error, TimeoutError):
        return StoreError(f"Another program is using the database, {unchanged}. Close it, then try again.")
    reason = getattr(error, "strerror", None) or error
    return StoreError(
        f"The data folder cannot be used ({reason}), {unchanged}. "
        "Check that the disk is not full or read-only, then try again."
    )
