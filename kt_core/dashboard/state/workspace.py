"""All that the server holds in memory about a class, shared by every tab that has it open.

A workspace lasts exactly as long as the class's data stay the same. When they change, or a student or the class is
erased, its jobs are cancelled and it is dropped whole.
"""

import gc
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from kt_core.classroom import Classroom
from kt_core.dashboard.state.jobs import Job
from kt_core.store import ClassInfo, Store

T = TypeVar("T")


class Memo:
    """Keeps the `size` values that were last asked for."""

    def __init__(self, size: int) -> None:
        self._size, self._values, self._lock = size, OrderedDict[Hashable, Any](), threading.Lock()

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
class Workspace:
    store: Store
    id: str
    revision: int
    room: Classroom
    sections: pd.Series  # everyone on the roster: name -> section, or ""
    views: Memo = field(default_factory=lambda: Memo(8))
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
            self._jobs, self.views = {}, Memo(0)
        for job in jobs:
            job.cancel()
        return jobs


_open: dict[str, Workspace] = {}
_lock = threading.Lock()


def load(store: Store, class_id: str) -> Workspace | None:
    """The class as it is now; None while it has no answers."""
    revision, known = store.revision(class_id), _open.get(class_id)
    if known is not None and known.revision == revision:
        return known
    room = store.classroom(class_id)
    if room is None:
        _drop(class_id)
        return None
    fresh = Workspace(store, class_id, revision, room, store.roster(class_id).set_index("student").section)
    with _lock:
        known = _open.setdefault(class_id, fresh)
        if known.revision >= revision:
            return known
        if known.room.fingerprint == room.fingerprint and known.sections.equals(fresh.sections):
            known.revision = revision  # something that no result depends on, such as a group, has changed
            return known
        known.close()
        _open[class_id] = fresh
        return fresh


def sweep(store: Store, classes: list[ClassInfo]) -> None:
    """Forgets whatever is no longer in the store, whichever tab erased it."""
    present, before = {info.id for info in classes}, _people()
    for class_id in list(_open):
        if class_id in present:
            load(store, class_id)
        else:
            _drop(class_id)
    if _people() < before:
        gc.collect()  # cached results refer to one another, so they would linger until the next collection


def _people() -> int:
    return sum(len(space.sections) for space in list(_open.values()))


def close_all() -> None:
    """Gives running jobs a moment to stop, since ending the process inside a torch call can abort it."""
    for job in [job for class_id in list(_open) for job in _drop(class_id)]:
        job.wait(3)


def _drop(class_id: str) -> list[Job]:
    with _lock:
        gone = _open.pop(class_id, None)
    return [] if gone is None else gone.close()
