"""The classes in one data folder."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Concatenate, NamedTuple, ParamSpec

import pandas as pd

from kt_core.classroom import Classroom, FilePath, names
from kt_core.classroom.questions import Question
from kt_core.importing import ColumnForm, ColumnMapping, headings
from kt_core.importing.upload import Source
from kt_core.store import concepts, history, intake, marks, placing, room, roster, settings, tables
from kt_core.store.database import Database, StoreError, data_folder
from kt_core.store.ledger import Ledger, frame, typed_name

P = ParamSpec("P")


class ClassInfo(NamedTuple):
    id: str
    name: str
    revision: int  # rises whenever the class's Classroom, roster or concept list may have changed


class Saved(NamedTuple):
    key: str
    revision: int
    content: bytes


class Store:
    """Any number of threads and processes may use one folder. Each method that writes is one transaction."""

    def __init__(self, folder: FilePath | None = None) -> None:
        self.folder = data_folder() if folder is None else Path(folder)
        self._database = Database(self.folder)
        self._ledgers: dict[str, tuple[tuple[str, int], Ledger]] = {}
        self._rooms: dict[str, tuple[int, Classroom | None]] = {}

    def classes(self) -> list[ClassInfo]:
        """Oldest first."""
        with self._database.reading() as connection:
            return _classes(connection)

    def revision(self, class_id: str) -> int:
        with self._database.reading() as connection:
            return _version(connection, class_id)[1]

    def ledger(self, class_id: str) -> Ledger:
        with self._database.reading() as connection:
            return self._load(connection, class_id)[1]

    def change(
        self, class_id: str, edit: Callable[Concatenate[Ledger, P], Ledger], *args: P.args, **kw: P.kwargs
    ) -> None:
        """Applies `edit` to the class as it is at that moment, so that two tabs lose none of each other's work."""
        with self._database.writing() as connection:
            self._apply(connection, class_id, lambda ledger: edit(ledger, *args, **kw))

    def add_class(self, ledger: Ledger) -> str:
        """Returns its id. A name that is taken gets a number."""
        with self._database.writing() as connection:
            name = placing.free_name(typed_name(ledger.name, "class"), [info.name for info in _classes(connection)])
            return tables.create(connection, replace(ledger, name=name))

    def create_class(self, name: str, files: Iterable[Source] = ()) -> str:
        empty = Ledger(name)
        return self.add_class(intake.add_all(empty, intake.read_all(empty, files)))

    def add_files(self, class_id: str, files: Iterable[Source], older: bool | None = None) -> None:
        """Logs, Q-matrices, graphs and concept lists, with the choices that a receipt would preselect.

        Raises `Undecided` if a log changes marks and nothing shows which export is the later. `older` then says.
        """
        self.change(class_id, intake.add_all, intake.read_all(self.ledger(class_id), files), older)

    def rename_class(self, class_id: str, name: str) -> None:
        others = [info.name for info in self.classes() if info.id != class_id]
        self.change(class_id, lambda ledger: replace(ledger, name=placing.free_name(typed_name(name, "class"), others)))

    def erase_class(self, class_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM classes WHERE id = ?", [class_id])
            self._leave_no_trace(connection, class_id)

    def erase_student(self, class_id: str, student: int) -> None:
        """`student` is from the roster's index. The class's results go too, since those marks shaped them."""
        with self._database.writing() as connection:
            self._apply(connection, class_id, lambda ledger: history.erase_student(ledger, student))
            self._leave_no_trace(connection, class_id)

    def classroom(self, class_id: str) -> Classroom | None:
        """None while no answers count. The same object until the revision moves."""
        with self._database.reading() as connection:
            revision, ledger = self._load(connection, class_id)
        known = self._rooms.get(class_id)
        if known is None or known[0] != revision:
            known = self._rooms[class_id] = revision, room.classroom(ledger)
        return known[1]

    def roster(self, class_id: str) -> pd.DataFrame:
        """student (as the Classroom names them), section, email, id."""
        return roster.table(self.ledger(class_id)).copy()

    def setting(self, class_id: str, name: str, default: Any = None) -> Any:
        return settings.get(self.ledger(class_id), name, default)

    def set_setting(self, class_id: str, name: str, value: Any) -> None:
        """`value` is anything that JSON can hold, except a student's name, which an erasure would miss."""
        self.change(class_id, settings.put, name, value)

    def mapping(self, form: ColumnForm) -> ColumnMapping | None:
        """The column mapping that any class remembers for these headings."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT class FROM mappings WHERE name = ?", [form.signature]).fetchall()
        return settings.latest_mapping([self.ledger(class_id) for (class_id,) in rows], form)

    def result(self, class_id: str, slot: str) -> Saved | None:
        """A fitted model or other result, even from earlier data. One that is damaged is as good as absent."""
        with self._database.reading() as connection:
            query = "SELECT checksum, key, revision, content FROM results WHERE class = ? AND slot = ?"
            row = connection.execute(query, [class_id, slot]).fetchone()
        return Saved(*row[1:]) if row and zlib.crc32(row[-1]) == row[0] else None

    def save_result(self, class_id: str, slot: str, key: str, content: bytes, revision: int) -> bool:
        """Saves nothing if the class has moved on from `revision`, so that slow work never undoes newer work."""
        with self._database.writing() as connection:
            saved = connection.execute(
                "REPLACE INTO results SELECT id, ?, ?, revision, ?, ? FROM classes WHERE id = ? AND revision = ?",
                [slot, key, zlib.crc32(content), content, class_id, revision],
            )
            return saved.rowcount > 0

    def edges(self, class_id: str) -> pd.DataFrame:
        """prerequisite, concept, weight."""
        return concepts.edge_table(self.ledger(class_id))

    def change_edges(
        self, class_id: str, add: Iterable[Sequence[Any]] = (), remove: Iterable[tuple[str, str]] = ()
    ) -> None:
        """An edge to add is (prerequisite, concept), with or without a weight."""
        self.change(class_id, concepts.change_edges, add, remove)

    def decisions(self, class_id: str) -> pd.DataFrame:
        """prerequisite, concept, accepted."""
        return frame("decisions", self.ledger(class_id).decisions)

    def decide(self, class_id: str, prerequisite: str, concept: str, accepted: bool | None) -> None:
        """Records the verdict on a suggestion, or with None forgets it. It does not change the graph."""
        self.change(class_id, concepts.decide, prerequisite, concept, accepted)

    def concepts(self, class_id: str) -> pd.DataFrame:
        """concept, description, level: for every concept of the Classroom, in its order."""
        ledger, current = self.ledger(class_id), self.classroom(class_id)
        return concepts.described(ledger, concepts.names(ledger) if current is None else current.concepts)

    def describe_concepts(self, class_id: str, table: pd.DataFrame) -> None:
        self.change(class_id, concepts.describe, table)

    def left_out(self, class_id: str) -> list[Question]:
        return list({row.source.key: row.source for row in self.ledger(class_id).questions if row.left_out}.values())

    def leave_out(self, class_id: str, question: Question, out: bool = True) -> None:
        self.change(class_id, marks.leave_out, question, out)

    def groups(self, class_id: str) -> pd.DataFrame:
        """student, group, concept."""
        return roster.groups(self.ledger(class_id))

    def save_groups(self, class_id: str, groups: pd.DataFrame) -> None:
        self.change(class_id, roster.save_groups, groups)

    def _load(self, connection: Connection, class_id: str) -> tuple[int, Ledger]:
        version, known = _version(connection, class_id), self._ledgers.get(class_id)
        if known is None or known[0] != version:
            known = self._ledgers[class_id] = version, tables.load(connection, class_id)
        return version[1], known[1]

    def _apply(self, connection: Connection, class_id: str, edit: Callable[[Ledger], Ledger]) -> None:
        ledger = self._load(connection, class_id)[1]
        tables.verified(connection, class_id)  # the ledger may come from memory, and hide damage done since
        tables.save(connection, class_id, ledger, edit(ledger))

    def _leave_no_trace(self, connection: Connection, class_id: str) -> None:
        connection.execute("DELETE FROM results WHERE class = ?", [class_id])
        connection.execute("INSERT INTO sweeps DEFAULT VALUES")
        self._ledgers.pop(class_id, None)
        self._rooms.pop(class_id, None)
        for remembers_names in (names.fold, names.question_number, headings.key):
            remembers_names.cache_clear()


def shared_store() -> Store:
    """One Store, and so one cache, for the whole process."""
    return _store_in(data_folder())


@cache
def _store_in(folder: Path) -> Store:
    return Store(folder)


def _classes(connection: Connection) -> list[ClassInfo]:
    return list(map(ClassInfo._make, connection.execute("SELECT id, name, revision FROM classes ORDER BY created")))


def _version(connection: Connection, class_id: str) -> tuple[str, int]:
    """The digest of the class's rows, and its revision."""
    row = connection.execute("SELECT digest, revision FROM classes WHERE id = ?", [class_id]).fetchone()
    if row is None:
        raise StoreError("This class has been erased, perhaps in another tab. Choose another class.")
    return row
