"""Copies of the database: rolling backups, the file as it was before a migration, and a damaged file set aside."""

import datetime as dt
import re
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from kt_core.store.folder import connected, copy_database, drafting, make_private

Occasion = Literal["backup", "before-join", "before-restore", "before-undo", "before-upgrade", "damaged"]

LATEST_KEPT = 3
DAYS_KEPT = 5  # the last backup of each of this many days on which something changed
_SUBFOLDER = "trellis-backups"
_STAMP = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(r"(\d{8}T\d{6}\.\d{6}Z)-(backup|before-[a-z]+)\.sqlite")


class Backup(NamedTuple):
    taken: dt.datetime  # in this computer's time zone
    kind: str
    path: Path

    def class_names(self) -> list[str]:
        """None at all if it cannot be read. Every format has this table."""
        with suppress(sqlite3.Error, UnicodeDecodeError):
            if self.path.exists():
                with connected(self.path) as connection:
                    return [name for (name,) in connection.execute("SELECT name FROM classes ORDER BY created")]
        return []


def listed(folder: Path) -> list[Backup]:
    """Those that can be restored, newest first."""
    found = []
    for path in _every_file(folder):
        if named := _NAME.fullmatch(path.name):
            taken = dt.datetime.strptime(named[1], _STAMP).replace(tzinfo=dt.UTC)
            found.append(Backup(taken.astimezone(), named[2], path))
    return sorted(found, reverse=True)


def new_path(folder: Path, kind: Occasion) -> Path:
    make_private(folder / _SUBFOLDER)
    return folder / _SUBFOLDER / f"{dt.datetime.now(dt.UTC):{_STAMP}}-{kind}.sqlite"


def take(folder: Path, source: sqlite3.Connection, kind: Occasion) -> None:
    """Hold the folder's lock. The caller checks `source` first, so that damage never pushes out a good backup."""
    for unfinished in (folder / _SUBFOLDER).glob("*.part"):
        unfinished.unlink()
    with drafting(new_path(folder, kind)) as draft:
        copy_database(source, draft)
    for backup in surplus(listed(folder)):
        backup.path.unlink()


def surplus(newest_first: list[Backup]) -> list[Backup]:
    """Those to delete. The file from before a migration stays, since it is the only way back to the old release."""
    rolling = [backup for backup in newest_first if backup.kind == "backup"]
    last_of_day = {backup.taken.date(): backup for backup in reversed(rolling)}
    kept = {*rolling[:LATEST_KEPT], *sorted(last_of_day.values())[-DAYS_KEPT:]}
    precautions = [backup for backup in newest_first if backup.kind not in ("backup", "before-upgrade")]
    originals = [backup for backup in newest_first if backup.kind == "before-upgrade"]
    return [backup for backup in rolling if backup not in kept] + precautions[LATEST_KEPT:] + originals[1:]


def remove_all(folder: Path) -> None:
    for path in _every_file(folder):
        path.unlink()


def _every_file(folder: Path) -> list[Path]:
    return list((folder / _SUBFOLDER).glob("*.sqlite*"))
