"""The open class as one tab sees it: filtered, and in projector mode with every name already replaced."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, ranges
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.state.workspace import Memo, Workspace
from kt_core.models import TITLES, Model
from kt_core.teaching.levels import Thresholds, with_levels

T = TypeVar("T")

_SHUFFLE_SEED = secrets.randbits(64)  # new at every start, so a class cannot learn who is who


@dataclass(frozen=True)
class Filter:
    """No sections means all of them. The days are inclusive."""

    sections: tuple[str, ...] = ()
    days: tuple[date, date] | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, and its mastery for the whole class as it is now."""

    model: Model[Any]
    mastery: pd.DataFrame
    out_of_date: bool = False  # fitted on earlier data or with other settings


@dataclass(frozen=True, eq=False)
class ClassView:
    workspace: Workspace
    name: str
    room: Classroom
    thresholds: Thresholds
    filter: Filter
    aliases: pd.Series | None  # real name -> shown name, in projector mode
    _memo: Memo = field(default_factory=lambda: Memo(64), init=False)

    @property
    def id(self) -> str:
        return self.workspace.id

    @property
    def projector(self) -> bool:
        return self.aliases is not None

    @property
    def scope(self) -> str:
        """Part of the key of a widget whose state must not pass to another class, or into projector mode."""
        return f"{self.id}-{'hidden' if self.projector else 'named'}"

    @property
    def whole(self) -> Classroom | None:
        """The class that a filter shows a part of."""
        return None if self.filter == Filter() else self.workspace.room

    @cached_property
    def sections(self) -> pd.Series:
        """Each student's section, in the room's order."""
        return self.workspace.sections.reindex(self.real_students, fill_value="").set_axis(self.room.students)

    @cached_property
    def real_students(self) -> pd.Index:
        if self.aliases is None:
            return self.room.students
        return self.aliases.index[pd.Index(self.aliases).get_indexer(self.room.students)]

    def shown_name(self, real: str) -> str:
        return real if self.aliases is None else self.aliases.get(real, "A student")

    def real_name(self, shown: str) -> str:
        return shown if self.aliases is None else self.aliases.index[self.aliases == shown][0]

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, remembered for as long as everything in this view stays the same."""
        return self._memo.get(key, make)

    def start(self, key: Hashable, work: Callable[[Job], Any]) -> Job:
        return self.workspace.start(key, work)

    def job(self, key: Hashable) -> Job | None:
        return self.workspace.job(key)


@dataclass(frozen=True, eq=False)
class MasteryView(ClassView):
    model: Model[Any]
    mastery: pd.DataFrame  # with level and basis
    out_of_date: bool

    @property
    def model_title(self) -> str:
        return TITLES[self.model.name]


def class_view(space: Workspace, name: str, thresholds: Thresholds, chosen: Filter, projector: bool) -> ClassView:
    """Raises DataError if the filter leaves no answers."""

    def make() -> ClassView:
        room = _filtered(space, chosen)
        aliases = _aliases(space.sections.index.union(space.room.students)) if projector else None
        return ClassView(space, name, room if aliases is None else _renamed(room, aliases), thresholds, chosen, aliases)

    return space.views.get((name, thresholds, chosen, projector), make)


def mastery_view(view: ClassView, fitted: Fitted) -> MasteryView:
    def make() -> MasteryView:
        shared = {part.name: getattr(view, part.name) for part in fields(ClassView) if part.init}
        mastery = with_levels(_mastery(view, fitted), view.thresholds)
        return MasteryView(**shared, model=fitted.model, mastery=mastery, out_of_date=fitted.out_of_date)

    return view.cached(fitted, make)


def day_range(room: Classroom) -> tuple[date, date] | None:
    """The days of the first and last dated answers."""
    return (np.nanmin(room.time).item().date(), np.nanmax(room.time).item().date()) if room.dated else None


def _filtered(space: Workspace, chosen: Filter) -> Classroom:
    room = space.room
    keep = np.ones(len(room.credit), bool)
    if chosen.sections:
        keep &= space.sections.reindex(room.students).isin(chosen.sections).to_numpy()[room.student]
    if chosen.days:
        day = room.time.astype("datetime64[D]")
        keep &= (day >= np.datetime64(chosen.days[0])) & (day <= np.datetime64(chosen.days[1]))
    return room if keep.all() else room.where(keep)


def _aliases(names: pd.Index) -> pd.Series:
    numbers = np.random.default_rng(_SHUFFLE_SEED).permutation(len(names)) + 1
    return pd.Series([f"Student {number:0{len(str(len(names)))}}" for number in numbers], names, dtype="str")


def _renamed(room: Classroom, aliases: pd.Series) -> Classroom:
    """In the order of the aliases, which is a shuffle. The notes go too, since they may quote a name."""
    shown = pd.Index(aliases[room.students].to_numpy(), dtype="str")
    return replace(room, students=shown, notes=()).of_students(shown.argsort())


def _mastery(view: ClassView, fitted: Fitted) -> pd.DataFrame:
    """Only a choice of days changes the evidence. Otherwise each student keeps their rows of the whole class's."""
    whole, room = view.workspace.room, view.room
    if room is whole:
        return fitted.mastery
    if view.filter.days:
        return fitted.model.mastery(room)
    width = len(room.concepts)
    rows = ranges(whole.students.get_indexer(view.real_students) * width, np.full(len(room.students), width))
    student = pd.Categorical.from_codes(np.repeat(np.arange(len(room.students), dtype=np.int32), width), room.students)
    return fitted.mastery.take(rows).reset_index(drop=True).assign(student=student)
