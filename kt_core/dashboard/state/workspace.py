"""All that the server holds in memory about a course and its classes, shared by every tab that has one open.

A course's jobs, its fit among them, last as long as all that a model reads stays the same. When that changes, or a
student or a class is erased, they are cancelled and dropped whole. A note or a group changes nothing here.
"""

import gc
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from kt_core.classroom import Classroom
from kt_core.dashboard.state.jobs import Job
from kt_core.records import courses, roster
from kt_core.records.room import classroom
from kt_core.store import ClassInfo, Store, StoreError

T = TypeVar("T")

_VIEWS_KEPT = 8
_SECONDS_TO_STOP = 3


class Memo:
    """Keeps the `size` values that were last asked for."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values = OrderedDict[Hashable, Any]()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = make()  # outside the lock, so that one slow tab holds up no other
        with self._lock:
            value = self._values.setdefault(key, value)
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        return value


@dataclass(eq=False)
class CourseWork:
    """What a course's classes share."""

    revision: int
    room: Classroom
    workspaces: dict[str, tuple[int, "Workspace"]] = field(default_factory=dict)  # with the revision last checked
    _jobs: dict[Hashable, tuple[Hashable, Job]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def start(self, key: Hashable, work: Callable[[Job], Any], version: Hashable = None) -> Job:
        """The job with this key, started if need be. A new `version` cancels and replaces the one before."""
        with self._lock:
            if key in self._jobs and self._jobs[key][0] != version:
                self._jobs.pop(key)[1].cancel()
            if key not in self._jobs:
                self._jobs[key] = version, Job(work)
            return self._jobs[key][1]

    def job(self, key: Hashable) -> Job | None:
        return self._jobs.get(key, (None, None))[1]

    def close(self) -> list[Job]:
        with self._lock:
            jobs = [job for _, job in self._jobs.values()]
            self._jobs = {}
        for _, space in list(self.workspaces.values()):
            space.views = Memo(0)
        self.workspaces = {}
        for job in jobs:
            job.cancel()
        return jobs


@dataclass(eq=False)
class Workspace:
    """One class."""

    store: Store
    id: str
    shared: CourseWork
    course: Classroom  # every class of the course, which is what models are fitted on
    room: Classroom  # this class's part, with the same question and concept codes
    sections: pd.Series  # everyone on the roster: name -> section, or ""
    views: Memo = field(default_factory=lambda: Memo(_VIEWS_KEPT))

    def start(self, key: Hashable, work: Callable[[Job], Any], version: Hashable = None) -> Job:
        """A job of this class alone."""
        return self.shared.start((self.id, key), work, version)

    def job(self, key: Hashable) -> Job | None:
        return self.shared.job((self.id, key))

    def save_result(self, slot: str, key: str, content: bytes) -> None:
        """Keeps it with the course, unless the answers have changed since this workspace was made."""
        with suppress(StoreError):  # a result only saves time, so a full disk must not hide it
            if _course_work(self.store, self.store.info(self.id)) is self.shared:
                self.store.save_result(self.id, slot, key, content, self.shared.revision)


_open: dict[str, CourseWork] = {}
_lock = threading.Lock()


def load(store: Store, class_id: str) -> Workspace | None:
    """The class as it is now; None while it has no answers."""
    info = store.info(class_id)
    shared = _course_work(store, info)
    if shared is None:
        return None
    checked_at, known = shared.workspaces.get(class_id, (None, None))
    if checked_at == info.revision:
        return known
    ledger = store.ledger(class_id)
    course = classroom(ledger)
    room = courses.own_room(ledger)
    if course is None or room is None:
        return None
    if course is not shared.room and course.fingerprint != shared.room.fingerprint:
        return load(store, class_id)  # another tab has just changed it
    sections = roster.table(ledger).set_index("student").section
    if known is None or known.room is not room or not known.sections.equals(sections):
        known = Workspace(store, class_id, shared, course, room, sections)
    shared.workspaces[class_id] = info.revision, known
    return known


def sweep(store: Store, classes: list[ClassInfo]) -> None:
    """Forgets whatever is no longer in the store, whichever tab erased it, and takes any backup that is due."""
    present = {info.course: info for info in classes}
    before = _students()
    for course_id in list(_open):
        if course_id not in present:
            _drop(course_id)
            continue
        try:
            _refresh(store, present[course_id], {info.id for info in classes})
        except StoreError:
            _drop(course_id)  # its own pages will say why
    if _students() < before:
        gc.collect()  # cached results refer to one another, so they would linger until the next collection
    store.look_after()


def close_all() -> None:
    """Gives running jobs a moment to stop, since ending the process inside a torch call can abort it."""
    for job in [job for course_id in list(_open) for job in _drop(course_id)]:
        job.wait(_SECONDS_TO_STOP)


def _course_work(store: Store, info: ClassInfo) -> CourseWork | None:
    known = _open.get(info.course)
    if known is not None and known.revision >= info.revision:
        return known
    room = store.course(info.id)
    if room is None:
        _drop(info.course)
        return None
    with _lock:
        known = _open.setdefault(info.course, CourseWork(info.revision, room))
        if known.revision >= info.revision:
            return known
        if known.room is room or known.room.fingerprint == room.fingerprint:
            known.revision = info.revision
            known.room = room
            return known
        known.close()
        _open[info.course] = CourseWork(info.revision, room)
        return _open[info.course]


def _refresh(store: Store, info: ClassInfo, class_ids: set[str]) -> None:
    """A student with no marks leaves the course's work as it is, but their name is in their class's workspace."""
    if (shared := _course_work(store, info)) is not None:
        for class_id, (checked_at, _) in list(shared.workspaces.items()):
            if class_id not in class_ids or (checked_at != info.revision and load(store, class_id) is None):
                shared.workspaces.pop(class_id, None)


def _students() -> int:
    return sum(len(shared.room.students) for shared in list(_open.values()))


def _drop(course_id: str) -> list[Job]:
    with _lock:
        gone = _open.pop(course_id, None)
    return [] if gone is None else gone.close()
