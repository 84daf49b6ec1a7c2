"""The data folder: private to its user, with files that appear whole or not at all."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

DATABASE = "trellis.sqlite"
PRIVATE_FILE = 0o600
_PRIVATE_FOLDER = 0o700
_LOCK = "trellis.lock"
_SECONDS_TO_WAIT = 120  # for another tab's write, which may be a district's import


def data_folder() -> Path:
    chosen = os.environ.get("TRELLIS_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("trellis", appauthor=False)


def make_private(folder: Path) -> None:
    folder.mkdir(mode=_PRIVATE_FOLDER, parents=True, exist_ok=True)
    if not any(folder.iterdir()):  # a folder that also holds other things is not ours to lock
        with suppress(PermissionError):
            folder.chmod(_PRIVATE_FOLDER)


def locked(folder: Path) -> FileLock:
    """Held while files are made, replaced or removed. Take it before a transaction, and never inside one."""
    return FileLock(folder / _LOCK, timeout=_SECONDS_TO_WAIT, mode=PRIVATE_FILE)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yields an empty private file, which takes the place of `path` unless the block fails. Hold the lock."""
    draft = path.with_name(f"{path.name}.part")
    draft.unlink(missing_ok=True)
    draft.touch(mode=PRIVATE_FILE)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def connected(path: Path | str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT, isolation_level=None)) as connection:
        # Deleted rows are zeroed, and nothing spills into the system's folder of temporary files.
        connection.executescript("PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY; PRAGMA foreign_keys=ON")
        yield connection


def copy_database(source: sqlite3.Connection, draft: Path) -> None:
    """With SQLite's backup call, which sees one whole state of `source` whoever else is writing."""
    with connected(draft) as copy:
        copy.execute("PRAGMA journal_mode=OFF")  # a draft that is cut short is thrown away
        source.backup(copy)
