"""A course's classes: adding one, a new year, and what is left when some are erased."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from kt_core.classroom import Classroom
from kt_core.classroom.runs import compact
from kt_core.errors import DataError, excerpt, listed
from kt_core.records import erasure, room, roster
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import EDIT, Ledger, new_handle
from kt_core.records.naming import free_name, typed_name, within_limit
from kt_core.records.references import by_id, forgotten
from kt_core.records.rows import Class, Entry

_NAMES_IN_A_TITLE = 3
_parts: WeakKeyDictionary[Classroom, dict[str, Classroom | None]] = WeakKeyDictionary()


def title(ledger: Ledger) -> str:
    """A course that nobody has named goes by its classes."""
    names = [own.name for own in ledger.classes if not own.past] or [own.name for own in ledger.classes]
    return ledger.name or within_limit([listed(names[:_NAMES_IN_A_TITLE], len(names))])[0]


def rename_course(ledger: Ledger, name: str) -> Ledger:
    return replace(ledger, name=typed_name(name, "course"))


def class_sizes(ledger: Ledger) -> Counter[int]:
    return Counter(student.class_id for student in ledger.students if student.merged_into is None)


def own_room(ledger: Ledger) -> Classroom | None:
    """The open class's part of the course's Classroom, with the same codes. None if it has no answers."""
    course = room.classroom(ledger)
    if course is None or len(ledger.classes) == 1:
        return course
    parts = _parts.setdefault(course, {})
    name = room.class_names(ledger)[ledger.class_id]
    if name not in parts:
        parts[name] = course.of_class(name) if name in course.classes[course.student_class] else None
    return parts[name]


@undoable("Added a class")
def add_class(ledger: Ledger, name: str, taken: Sequence[str] = ()) -> Ledger:
    """Opens the new class, which has the course's concepts, graph, papers and tags at once.

    `taken`, here and below, has the names of other courses' classes.
    """
    name = _free_class_name(ledger, name, taken)
    ledger, class_id = ledger.with_ids()
    return saying(ledger.put(Class(class_id, name, new_handle())), f"Added the class {excerpt(name)}").opened(class_id)


@undoable("Renamed a class")
def rename_class(ledger: Ledger, name: str, taken: Sequence[str] = ()) -> Ledger:
    own = ledger.classes[ledger.class_id]
    name = _free_class_name(ledger, name, taken, but=own.id)
    return saying(ledger.put(own._replace(name=name)), f"Renamed the class {excerpt(own.name)} to {excerpt(name)}")


@undoable("Began a new year")
def new_year(ledger: Ledger, names: Sequence[str], taken: Sequence[str] = ()) -> Ledger:
    """Today's classes become an earlier year's, and go on informing the course. The first new one is opened."""
    if not names:
        raise DataError("Name at least one of the new year's classes.")
    ledger = ledger.put(*(own._replace(past=True) for own in ledger.classes if not own.past))
    added = []
    for name in names:
        ledger = add_class(ledger, name, taken)
        added.append(ledger.class_id)
    return ledger.opened(added[0])


def apart_from(ledger: Ledger, taken: Sequence[str]) -> Ledger:
    """With new handles for its classes, and a number after any name that is taken."""
    names = list(taken)
    changes: dict[int, dict[str, str]] = {}
    for own in ledger.classes:
        name = typed_name(own.name, "class")
        if not own.past:
            name = free_name(name, names)
            names.append(name)
        changes[own.id] = {"name": name} if name != own.name else {}
    versions = ledger.classes.versions
    # Even a class that an undo might bring back gets a new handle, since the same export can be restored twice.
    handles = {version.row.id: new_handle() for version in versions}
    renamed = [
        version._replace(row=version.row._replace(handle=handles[version.row.id], **changes.get(version.row.id, {})))
        for version in versions
    ]
    ledger = ledger.with_tables({"classes": ledger.classes.with_versions(renamed)})
    if ledger.open_class in ledger.classes:
        return ledger
    return ledger.opened(min(ledger.classes, key=lambda own: own.past).id)


def without_classes(ledger: Ledger, gone: Collection[int]) -> Ledger:
    """Erases these classes and their students. The course keeps its concepts, graph, papers and tags."""
    theirs = [own.id for own in ledger.students if own.merged_into is None and own.class_id in gone]
    their_steps = {entry.step for entry in ledger.history if entry.class_id in gone}
    ledger = _with_movers_settled(erasure.erase_students(ledger, theirs), gone)
    owned = [
        row.id for table in (ledger.groups, ledger.lessons) for _, row, _ in table.versions if row.class_id in gone
    ]
    ledger = _with_steps_unnamed(forgotten(ledger, {*gone, *owned}), their_steps)
    return ledger.opened(min(ledger.classes, key=lambda own: own.past).id)


def _free_class_name(ledger: Ledger, name: str, taken: Sequence[str], but: int | None = None) -> str:
    """Last year's 8B does not stand in the way of this year's."""
    current = [own.name for own in ledger.classes if not own.past and own.id != but]
    return free_name(typed_name(name, "class"), [*taken, *current])


def _with_movers_settled(ledger: Ledger, gone: Collection[int]) -> Ledger:
    """A student who left one of these classes keeps every mark, as if they had always been where they are now."""
    present = {own: ledger.students[head].class_id for own, head in roster.heads(ledger).items()}

    def settled(row: Any) -> Any:
        student = row[0]  # the first field of both a Student and a Mark
        return row._replace(class_id=present[student]) if row.class_id in gone and student in present else row

    tables: dict[str, Any] = {
        name: table.with_versions(version._replace(row=settled(version.row)) for version in table.versions)
        for name, table in (("students", ledger.students), ("marks", ledger.marks))
    }
    answers = dict(ledger.answers)
    for step, own in ledger.answers.items():
        if (moved := np.isin(own.sat_in, list(gone))).any():
            answers[step] = replace(
                own, sat_in=compact(np.where(moved, by_id(ledger, present)[own.student], own.sat_in))
            )
    tables["logs"] = ledger.logs.with_versions(ledger.logs.versions)  # readings of the answers go by this table
    return replace(ledger.with_tables(tables), answers=answers)


def _with_steps_unnamed(ledger: Ledger, steps: Collection[int]) -> Ledger:
    """Of an erased class's steps, only those that built the course stay, and they lose their files' names."""
    tables = [table for name, table in ledger.tables.items() if name != "history"]
    in_use = {version.step for table in tables for version in table.versions}

    def unnamed(entry: Entry) -> Entry:
        if entry.step not in steps or entry.kind != "log" or entry.step in ledger.answers:
            return entry
        return entry._replace(kind=EDIT, summary="Added papers for a class that has been erased", file="", layout="")

    kept = (version for version in ledger.history.versions if version.step in in_use or version.step not in steps)
    history = ledger.history.with_versions(version._replace(row=unnamed(version.row)) for version in kept)
    return ledger.with_tables({"history": history})
