"""The groups that a teacher has kept. A filter shows part of them, and saving leaves the other students' alone."""

import pandas as pd

from kt_core.dashboard.state import session
from kt_core.dashboard.state.view import ClassView
from kt_core.records import roster
from kt_core.teaching.groups import NO_GROUP


def kept(view: ClassView) -> pd.DataFrame | None:
    """student, group, concept, under the names that the view shows; None if it has none of these students."""
    saved = roster.groups(session.store().ledger(view.id))
    saved = saved[saved.student.isin(view.real_students)]
    shown = view.room.students[view.real_students.get_indexer(saved.student)]
    return None if saved.empty else saved.assign(student=shown)


def numbered_apart(view: ClassView, groups: pd.DataFrame) -> pd.DataFrame:
    """New groups, numbered on from those kept for other sections."""
    last = max(_others(view).group, default=NO_GROUP)
    return groups.assign(group=groups.group.where(groups.group == NO_GROUP, groups.group + last))


def keep(view: ClassView, groups: pd.DataFrame) -> None:
    real = view.real_students[view.room.students.get_indexer(groups.student)]
    own = groups[["student", "group", "concept"]].assign(student=real)
    session.store().change(view.id, roster.save_groups, pd.concat([_others(view), own], ignore_index=True))


def forget(view: ClassView) -> None:
    session.store().change(view.id, roster.save_groups, _others(view))


def _others(view: ClassView) -> pd.DataFrame:
    saved = roster.groups(session.store().ledger(view.id))
    return saved[~saved.student.isin(view.real_students)]
