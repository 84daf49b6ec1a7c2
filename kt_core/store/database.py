"""The SQLite file: checked before every write, changed only by whole transactions, and backed up as it changes."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kt_core.store import backups, migrations, results, tables
from kt_core.store.backups import Backup
from kt_core.store.errors import DamagedStoreError, DamageError, StoreError, explained
from kt_core.store.folder import DATABASE, PRIVATE_FILE, connected, copy_database, drafting, locked, make_private
from kt_core.store.migrations import Course

SECONDS_BETWEEN_BACKUPS = 60
_OTHERS_MAY_USE = 0o077


class Database:
    """Each transaction has a connection of its own, so threads and processes can share the file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / DATABASE
        self._last_attempt = 0.0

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
            _require_sound_pages(connection)
            yield connection
            connection.execute("COMMIT")
        self.look_after()

    def look_after(self) -> None:
        """Finishes any erasure, and takes a backup if one is due. What fails now is tried again later."""
        with suppress(StoreError):
            self._sweep()
        with suppress(StoreError):
            if self._backup_is_due():
                self._last_attempt = time.time()
                self.back_up("backup")

    def back_up(self, kind: backups.Occasion) -> None:
        with explained(self.path), self.locked(), self.reading() as connection:
            _take_backup(self.folder, connection, kind)

    def is_damaged(self) -> bool:
        try:
            with self.reading() as connection:
                _require_sound(connection)
        except DamagedStoreError:
            return True
        return False

    def restore(self, backup: Backup) -> None:
        self.look_after()  # an erasure that was cut short takes the backups with it, and stays done
        with explained(self.path), self.locked(), connected(self.path) as present:
            courses = _courses_in(backup)
            _take_backup(self.folder, present, "before-restore")
            with migrations.built(courses) as restored:
                restored.backup(present)

    def mend(self, backup: Backup | None) -> None:
        self.look_after()
        with explained(self.path), locked(self.folder):
            from_backup = [] if backup is None else _courses_in(backup)
            with connected(self.path) as damaged:
                courses = _with_salvage(from_backup, damaged, self.path)
            self._set_aside()
            self._create(courses)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with explained(self.path):
            if not self.path.exists():
                make_private(self.folder)
                with locked(self.folder):
                    if not self.path.exists():
                        self._create([])
            with connected(self.path) as connection:
                if migrations.format_of(connection, self.path) < tables.FORMAT:
                    with locked(self.folder):
                        migrations.migrate(self.path)
                if os.name == "posix" and self.path.stat().st_mode & _OTHERS_MAY_USE:  # as after a copy by hand
                    with suppress(PermissionError):
                        self.path.chmod(PRIVATE_FILE)
                yield connection

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The folder's lock, once the file is made and migrated, both of which need that lock too."""
        with self._connected(), locked(self.folder):
            yield

    def _create(self, courses: list[Course]) -> None:
        with migrations.built(courses) as new, drafting(self.path) as draft:
            copy_database(new, draft)

    def _set_aside(self) -> None:
        """Someone may yet get more out of the damaged file. Its journal must not be applied to the new one."""
        with drafting(backups.new_path(self.folder, "damaged")) as draft:
            draft.write_bytes(self.path.read_bytes())
        self.path.with_name(f"{DATABASE}-journal").unlink(missing_ok=True)

    def _backup_is_due(self) -> bool:
        with explained(self.path):
            taken = [backup.taken.timestamp() for backup in backups.listed(self.folder) if backup.kind == "backup"]
            newest = max(taken, default=0)
            changed = self.path.stat().st_mtime > newest
        return changed and time.time() - max(newest, self._last_attempt) > SECONDS_BETWEEN_BACKUPS

    def _sweep(self) -> None:
        """Removes an erasure's traces. The request is stored with the erasure, so a kill only puts this off."""
        with self.reading() as connection:
            if not connection.execute("SELECT count(*) FROM sweeps").fetchone()[0]:
                return
        with self.locked(), self._connected() as connection:
            erased = dict(connection.execute("SELECT id, course FROM sweeps"))
            backups.remove_all(self.folder)
            results.keep_only(self.folder, set(tables.course_ids(connection)) - set(erased.values()))
            connection.execute("VACUUM")  # rows that SQLite once moved can leave copies inside live pages
            connection.execute("DELETE FROM sweeps WHERE id <= ?", [max(erased, default=0)])
        self._last_attempt = 0.0


def _require_sound_pages(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise DamageError


def _require_sound(connection: sqlite3.Connection) -> None:
    _require_sound_pages(connection)
    for course_id in tables.course_ids(connection):
        tables.verify(connection, course_id)


def _take_backup(folder: Path, connection: sqlite3.Connection, kind: backups.Occasion) -> None:
    """Neither a damaged file nor an empty one may push out a good backup."""
    _require_sound(connection)
    if tables.course_ids(connection):
        backups.take(folder, connection, kind)


def _courses_in(backup: Backup) -> list[Course]:
    if not backup.path.exists():
        raise StoreError("That backup has made way for a newer one. Choose another.")
    try:
        with explained(backup.path), connected(backup.path) as connection:
            courses, damaged = migrations.read_courses(connection, backup.path)
            if damaged and backup.kind != "before-upgrade":
                raise DamageError
    except DamagedStoreError as error:
        raise StoreError("That backup is damaged, so nothing was changed. Choose another.") from error
    return courses


def _with_salvage(from_backup: list[Course], damaged: sqlite3.Connection, path: Path) -> list[Course]:
    """The damaged file's whole courses, which are newer, and the backup's for the classes that those lack."""
    whole: list[Course] = []
    with suppress(DamagedStoreError), explained(path):
        whole, _ = migrations.read_courses(damaged, path)
    kept = {own.handle for course in whole for own in course.ledger.classes} | {course.id for course in whole}
    missing = [
        course for course in from_backup if kept.isdisjoint([course.id, *(own.handle for own in course.ledger.classes)])
    ]
    return missing + whole
