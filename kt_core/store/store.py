"""The courses and classes in one data folder."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Concatenate, NamedTuple, ParamSpec

import pandas as pd

from kt_core.classroom import Classroom, FilePath
from kt_core.classroom.names import forget_names
from kt_core.errors import DataError
from kt_core.importing import Source
from kt_core.records import courses, erasure, intake, joining, room, roster, settings
from kt_core.records.ledger import Ledger
from kt_core.store import backups, difficulties, results, tables
from kt_core.store.backups import Backup, Occasion
from kt_core.store.database import Database
from kt_core.store.errors import DamagedStoreError, DamageError, StoreError, explained
from kt_core.store.folder import data_folder
from kt_core.store.results import Saved

P = ParamSpec("P")


class ClassInfo(NamedTuple):
    id: str
    name: str
    revision: int  # rises with every change to the class's course
    course: str
    past: bool  # whether it is an earlier year's


@dataclass
class _Loaded:
    """A course as it is in the file."""

    digest: str
    ledger: Ledger
    opened: dict[str, Ledger] = field(default_factory=dict)

    def open(self, class_id: str) -> Ledger:
        own = next(own.id for own in self.ledger.classes if own.handle == class_id)
        return self.opened.setdefault(class_id, self.ledger.opened(own))


class Store:
    """Any number of threads and processes may use one folder. Each method that writes is one transaction."""

    def __init__(self, folder: FilePath | None = None) -> None:
        self.folder = data_folder() if folder is None else Path(folder)
        self._database = Database(self.folder)
        self._loaded: dict[str, _Loaded] = {}

    # Reading

    def classes(self) -> list[ClassInfo]:
        """Oldest first."""
        with self._database.reading() as connection:
            return _classes(connection)

    def info(self, class_id: str) -> ClassInfo:
        with self._database.reading() as connection:
            return _info(connection, class_id)

    def revision(self, class_id: str) -> int:
        return self.info(class_id).revision

    def ledger(self, class_id: str) -> Ledger:
        """The class's whole course, with this class open. The same object until the course changes."""
        with self._database.reading() as connection:
            return self._ledger(connection, class_id)

    def ledgers(self) -> list[Ledger]:
        """One for each course, but those that are damaged."""
        found = []
        for info in {info.course: info for info in self.classes()}.values():
            with suppress(DamagedStoreError):
                found.append(self.ledger(info.id))
        return found

    def course(self, class_id: str) -> Classroom | None:
        """The answers of every class in this one's course. None while no answers count."""
        return room.classroom(self.ledger(class_id))

    def classroom(self, class_id: str) -> Classroom | None:
        """This class's part of `course`."""
        return courses.own_room(self.ledger(class_id))

    def roster(self, class_id: str) -> pd.DataFrame:
        """student (as the Classroom names them), section, email, id."""
        return roster.table(self.ledger(class_id))

    def setting(self, class_id: str, name: str, default: Any = None) -> Any:
        return settings.get(self.ledger(class_id), name, default)

    # Editing

    def change(
        self, class_id: str, edit: Callable[Concatenate[Ledger, P], Ledger], *args: P.args, **kwargs: P.kwargs
    ) -> Ledger:
        """Applies `edit` to the course as it is at that moment, so that two tabs lose none of each other's work."""
        with self._database.writing() as connection:
            return self._apply(connection, class_id, lambda ledger: edit(ledger, *args, **kwargs))

    def set_setting(self, class_id: str, name: str, value: Any) -> None:
        """`value` is anything that JSON can hold, except a student's name, which an erasure would miss."""
        self.change(class_id, settings.put, name, value)

    def add_files(self, class_id: str, files: Iterable[Source], older: bool | None = None) -> None:
        """Logs, Q-matrices, graphs and concept lists, with the choices that a receipt would preselect.

        Raises `Undecided` if a log changes marks and nothing shows which export is the later. `older` then says.
        """
        self.change(class_id, intake.add_all, intake.read_all(self.ledger(class_id), files), older)

    # Classes and courses

    def create_class(self, name: str, files: Iterable[Source] = (), beside: str | None = None) -> str:
        """Returns its id. It has a course of its own, or else shares that of the class `beside`."""
        if beside is None:
            empty = Ledger.for_class(name)
            return self.add_course(intake.add_all(empty, intake.read_all(empty, files)))
        readings = intake.read_all(self.ledger(beside), files)
        taken = _current_names(self.classes())
        ledger = self.change(beside, lambda ledger: intake.add_all(courses.add_class(ledger, name, taken), readings))
        return ledger.classes[ledger.class_id].handle

    def add_course(self, ledger: Ledger) -> str:
        """Stores a new or restored course, and returns the id of its open class. A name that is taken gets a number."""
        with self._database.writing() as connection:
            ledger = courses.apart_from(ledger, _current_names(_classes(connection)))
            course_id = tables.new_course_id()
            tables.create(connection, course_id, ledger)
            self._remember(connection, course_id, ledger)
        return ledger.classes[ledger.class_id].handle

    def join(self, class_id: str, other_id: str, same: Collection[joining.Match] | None = None) -> None:
        """Brings the other class's whole course into this one's. `same` is from `joining.matches`."""
        with self._database.reading() as connection:
            _other_course(connection, class_id, other_id)
        self.back_up("before-join")
        with self._database.writing() as connection:
            other_course = _other_course(connection, class_id, other_id)
            other = self._ledger(connection, other_id)
            self._apply(connection, class_id, lambda ledger: joining.joined(ledger, other, same))
            connection.execute("DELETE FROM courses WHERE id = ?", [other_course])
        self._loaded.pop(other_course, None)

    # Erasing

    def erase_student(self, class_id: str, student: int, words: Collection[str] = ()) -> None:
        """`student` is from the roster's index. `words` are those of `erasure.lone_words` that go too."""
        with self._erasing(class_id) as connection:
            self._apply(connection, class_id, lambda ledger: erasure.erase_student(ledger, student, words))

    def erase_class(self, class_id: str, *more: str) -> None:
        """The classes share a course, which keeps what they showed of its questions, or goes with its last class."""
        gone = {class_id, *more}
        with self._erasing(class_id) as connection:
            course_id = _info(connection, class_id).course
            if all(info.id in gone for info in _classes(connection) if info.course == course_id):
                connection.execute("DELETE FROM courses WHERE id = ?", [course_id])
            else:
                self._apply(connection, class_id, lambda ledger: difficulties.leaving(ledger, gone))

    # Results

    def result(self, class_id: str, slot: str) -> Saved | None:
        """A model or other result of the class's course, even from earlier data."""
        return results.read(self.folder, self.info(class_id).course, slot)

    def save_result(self, class_id: str, slot: str, key: str, content: bytes, revision: int) -> bool:
        """Saves nothing if the course has moved on from `revision`, so that slow work never undoes newer work."""
        with explained(self._database.path), self._database.locked():
            current = [info for info in self.classes() if (info.id, info.revision) == (class_id, revision)]
            for info in current:
                results.write(self.folder, info.course, slot, Saved(key, content))
        return bool(current)

    # Backups

    def backups(self) -> list[Backup]:
        """Newest first."""
        return backups.listed(self.folder)

    def back_up(self, occasion: Occasion = "backup") -> None:
        self._database.back_up(occasion)

    def look_after(self) -> None:
        """Takes any backup that is due. Every write does so, and a program that runs for long should do it too."""
        self._database.look_after()

    def is_damaged(self) -> bool:
        """Checks the whole file, where a read checks only the course that it loads."""
        return self._database.is_damaged()

    def restore_backup(self, backup: Backup) -> None:
        """Every course goes back to how it was then. The file as it is now is backed up first."""
        self._database.restore(backup)
        self._loaded.clear()

    def mend(self, backup: Backup | None) -> None:
        """For a damaged file, which is set aside. Its whole courses stay, and the others come from `backup`."""
        self._database.mend(backup)
        self._loaded.clear()

    def _ledger(self, connection: Connection, class_id: str) -> Ledger:
        course_id = _info(connection, class_id).course
        digest = tables.recorded_digest(connection, course_id)
        known = self._loaded.get(course_id)
        if known is None or known.digest != digest:
            known = self._loaded[course_id] = _Loaded(digest, tables.load(connection, course_id))
        return known.open(class_id)

    def _apply(self, connection: Connection, class_id: str, edit: Callable[[Ledger], Ledger]) -> Ledger:
        course_id = _info(connection, class_id).course
        before = self._ledger(connection, class_id)
        tables.verify(connection, course_id)  # the ledger may come from memory, and hide damage done since
        after = edit(before)
        if not after.classes:
            raise DataError("That would take out the course's only class. Erase the class instead.")
        if tables.save(connection, course_id, before, after):
            self._remember(connection, course_id, after)
        return after

    def _remember(self, connection: Connection, course_id: str, ledger: Ledger) -> None:
        """Its unchanged tables are the very same objects, so whatever was worked out from them still holds."""
        self._loaded[course_id] = _Loaded(tables.recorded_digest(connection, course_id), ledger)

    @contextmanager
    def _erasing(self, class_id: str) -> Iterator[Connection]:
        with self._database.writing() as connection:
            course_id = _info(connection, class_id).course
            try:
                for other in set(tables.course_ids(connection)) - {course_id}:
                    tables.verify(connection, other)
            except DamageError:
                raise DamagedStoreError(
                    "Nothing was erased. An erasure deletes the backups, and another class is damaged and needs them. "
                    "Mend that first."
                ) from None
            yield connection
            connection.execute("INSERT INTO sweeps (course) VALUES (?)", [course_id])
        self._loaded.pop(course_id, None)
        forget_names()


def shared_store() -> Store:
    """One Store, and so one cache, for the whole process."""
    return _store_in(data_folder())


@cache
def _store_in(folder: Path) -> Store:
    return Store(folder)


def _classes(connection: Connection) -> list[ClassInfo]:
    query = "SELECT classes.id, name, revision, course, past FROM classes JOIN courses ON course = courses.id"
    found = map(ClassInfo._make, connection.execute(f"{query} ORDER BY created"))
    return [info._replace(past=bool(info.past)) for info in found]


def _other_course(connection: Connection, class_id: str, other_id: str) -> str:
    other = _info(connection, other_id).course
    if other == _info(connection, class_id).course:
        raise DataError("These classes already share a course.")
    return other


def _current_names(classes: list[ClassInfo]) -> list[str]:
    return [info.name for info in classes if not info.past]


def _info(connection: Connection, class_id: str) -> ClassInfo:
    for info in _classes(connection):
        if info.id == class_id:
            return info
    raise StoreError("This class has been erased, perhaps in another tab. Choose another class.")
