"""The open class as one tab sees it: filtered, and in projector mode with every name already replaced."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, ranges
from kt_core.classroom.mentions import NameFinder
from kt_core.dashboard.state.disguise import Disguise, of_class
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.state.workspace import Memo, Workspace
from kt_core.models import TITLES, Model
from kt_core.teaching.levels import Thresholds, with_levels

T = TypeVar("T")


@dataclass(frozen=True)
class Filter:
    """No sections means all of them. The days are inclusive."""

    sections: tuple[str, ...] = ()
    days: tuple[date, date] | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, and its mastery for the whole course as it is now."""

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
    disguise: Disguise | None  # in projector mode
    _memo: Memo = field(default_factory=lambda: Memo(64), init=False)

    @property
    def id(self) -> str:
        return self.workspace.id

    @property
    def projector(self) -> bool:
        return self.disguise is not None

    @property
    def scope(self) -> str:
        """Part of the key of a widget whose state must not pass to another class, or into projector mode."""
        return f"{self.id}-{'hidden' if self.projector else 'named'}"

    @property
    def names(self) -> NameFinder:
        """Finds the students in a text that is to be printed."""
        return of_class(self.workspace.store, self.id).names

    @cached_property
    def whole(self) -> Classroom | None:
        """The class that a filter shows a part of."""
        return None if self.filter == Filter() else _shown(self.workspace.room, self.disguise)

    @cached_property
    def course(self) -> Classroom:
        """Every class of the course, with no filter. Its question and concept codes are the room's."""
        if self.workspace.course is self.workspace.room and self.filter == Filter():
            return self.room
        return _shown(self.workspace.course, self.disguise)

    @cached_property
    def sections(self) -> pd.Series:
        """Each student's section, in the room's order."""
        sections = self.workspace.sections.reindex(self.real_students, fill_value="").set_axis(self.room.students)
        return sections if self.disguise is None else sections.map(self.disguise.title)

    @cached_property
    def real_students(self) -> pd.Index:
        return self.room.students if self.disguise is None else self.room.students.map(self.disguise.real)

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


def class_view(
    space: Workspace, name: str, thresholds: Thresholds, chosen: Filter, disguise: Disguise | None
) -> ClassView:
    """Raises DataError if the filter leaves no answers."""

    def make() -> ClassView:
        return ClassView(space, name, _shown(_filtered(space, chosen), disguise), thresholds, chosen, disguise)

    return space.views.get((name, thresholds, chosen, disguise), make)


def mastery_view(view: ClassView, fitted: Fitted) -> MasteryView:
    def make() -> MasteryView:
        shared = {part.name: getattr(view, part.name) for part in fields(ClassView) if part.init}
        model = fitted.model if view.disguise is None else fitted.model.renamed(view.disguise.title)
        mastery = model.mastery(view.room) if view.filter.days else _own_rows(view, fitted.mastery)
        return MasteryView(
            **shared, model=model, mastery=with_levels(mastery, view.thresholds), out_of_date=fitted.out_of_date
        )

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


def _shown(room: Classroom, disguise: Disguise | None) -> Classroom:
    return room if disguise is None else disguise.room(room)


def _own_rows(view: ClassView, mastery: pd.DataFrame) -> pd.DataFrame:
    """Only a choice of days changes the evidence. Otherwise each student keeps their rows of the whole course's."""
    course = view.workspace.course
    room = view.room
    if room is course:
        return mastery
    width = len(room.concepts)
    rows = ranges(course.students.get_indexer(view.real_students) * width, np.full(len(room.students), width))
    own = mastery.take(rows).reset_index(drop=True)
    student = pd.Categorical.from_codes(np.repeat(np.arange(len(room.students), dtype=np.int32), width), room.students)
    return own.assign(student=student, concept=own.concept.cat.rename_categories(room.concepts))
