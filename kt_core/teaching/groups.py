"""Small groups to reteach, each of students who share a root gap."""

import heapq
from collections import defaultdict

import numpy as np
import pandas as pd

from kt_core.errors import DataError
from kt_core.teaching.standing import EVIDENCE, Standing
from kt_core.teaching.wording import marks

FEWEST_GROUPS = 3
MOST_GROUPS = 4  # that one teacher can get round in a lesson
NO_GROUP = 0


def make_groups(standing: Standing, size: int | None = None, number: int | None = None) -> pd.DataFrame:
    """student, group, concept: a row for every student, by group.

    There are three or four groups, unless the largest size or the number is given, and fewer only when pairs would
    have to be split. They count from 1, largest need first. Group 0, which has no concept, holds the students whose
    gaps no group covers, or who have none.
    """
    if size is not None and number is not None:
        raise DataError("Give the size of the groups or their number, not both.")
    if not all(isinstance(value, int | np.integer) and value >= 1 for value in (size, number) if value is not None):
        raise DataError("The size or number of groups must be a whole number from 1 up.")
    return groups_for(standing, standing.roots, size, number)


def groups_for(
    standing: Standing, roots: pd.DataFrame, size: int | None = None, number: int | None = None
) -> pd.DataFrame:
    """`make_groups`, for some of the rows of `standing.roots`."""
    pools = _pools(roots, number) if size or number else _usual_pools(roots)
    counts = np.array([len(students) for students in pools.values()], int)
    parts = -(-counts // size) if size else _share_out(counts, number or FEWEST_GROUPS)
    group = np.full(len(standing.room.students), NO_GROUP)
    names = [None]
    for (concept, pool), count in zip(pools.items(), parts, strict=True):
        alike_together = np.array(pool)[np.argsort(standing.mastery[pool, concept], kind="stable")]
        for students in np.array_split(alike_together, count):
            group[students] = len(names)
            names.append(standing.room.concepts[concept])
    concepts = pd.array(names, dtype="str")[group]
    return _by_group(pd.DataFrame({"student": standing.room.students, "group": group, "concept": concepts}))


def move_student(groups: pd.DataFrame, student: str, group: int) -> pd.DataFrame:
    """A copy of `groups` with the student in an existing group, whose concept they take on, or in group 0."""
    joined = groups.concept[groups.group == group]
    moved = groups.student == student
    if not moved.any() or (joined.empty and group != NO_GROUP):
        raise DataError("That student or group is no longer in the plan. Choose again.")
    concept = None if group == NO_GROUP else joined.iloc[0]
    return _by_group(groups.assign(group=groups.group.mask(moved, group), concept=groups.concept.mask(moved, concept)))


def group_members(standing: Standing, groups: pd.DataFrame) -> pd.DataFrame:
    """student, group, concept, points, maximum, answers, right, root, firm, own_gap: today's evidence for any plan.

    root is whether the group's concept is one of the student's root gaps, and own_gap is their first. A student whom
    the plan lacks is in group 0, and one who has left the class is dropped.
    """
    room = standing.room
    table = pd.DataFrame({"student": room.students}).merge(groups[["student", "group", "concept"]], how="left")
    at = pd.DataFrame({"student": table.index, "concept": room.concepts.get_indexer(table.concept)})
    cells = standing.cells.assign(root=standing.cells.index.isin(standing.roots.index))
    found = at.merge(cells, how="left")[[*EVIDENCE, "root", "firm"]].astype(float).fillna(0)
    first = standing.roots.groupby("student").concept.first()
    table = table.join(found.astype({"answers": int, "root": bool, "firm": bool})).assign(
        group=table.group.fillna(NO_GROUP).astype(int), own_gap=pd.Series(room.concepts[first], first.index)
    )
    return _by_group(table)


def group_reasons(standing: Standing, groups: pd.DataFrame) -> pd.DataFrame:
    """group, concept, students, points, maximum, marks (their ratio), firm, reason. A reason names no student."""
    members = group_members(standing, groups)
    by_group = members.assign(firm=members.root & members.firm, gap=members.own_gap.notna()).groupby(
        "group", sort=False
    )
    table = by_group[["points", "maximum", "root", "firm", "gap"]].sum()
    table = table.assign(concept=by_group.concept.first(), students=by_group.size()).reset_index()
    table["marks"] = table.points / table.maximum
    table = table.assign(reason=[_reason(row) for row in table.itertuples()], firm=2 * table.firm >= table.students)
    return table[["group", "concept", "students", "points", "maximum", "marks", "firm", "reason"]]


def group_title(group: int) -> str:
    return "In no group" if group == NO_GROUP else f"Group {group}"


def _usual_pools(roots: pd.DataFrame) -> dict[int, list[int]]:
    """Four pools, or three where the fourth would hold one student."""
    pools = _pools(roots, MOST_GROUPS)
    return pools if all(len(students) > 1 for students in pools.values()) else _pools(roots, FEWEST_GROUPS)


def _pools(roots: pd.DataFrame, most: int | None) -> dict[int, list[int]]:
    """The students to teach each concept to, largest pool first.

    Everyone starts at their first root gap. The smallest pools then close, while they hold one student or there are
    too many, and their students go to the next of their own gaps that is still open.
    """
    gaps = defaultdict(list)
    pools = defaultdict(list)
    for student, concept in zip(roots.student.tolist(), roots.concept.tolist(), strict=True):
        gaps[student].append(concept)
    for student, own in gaps.items():
        pools[own[0]].append(student)

    def elsewhere(student: int, concept: int) -> int | None:
        return next((other for other in gaps[student] if other != concept and other in pools), None)

    def close(concept: int) -> None:
        for student in pools.pop(concept):
            if (other := elsewhere(student, concept)) is not None:
                pools[other].append(student)

    for concept in sorted(pools, reverse=True):
        if len(pools[concept]) == 1 and elsewhere(pools[concept][0], concept) is not None:
            close(concept)
    while most is not None and len(pools) > most:
        close(min(pools, key=lambda concept: (len(pools[concept]), -concept)))
    return dict(sorted(pools.items(), key=lambda pool: (-len(pool[1]), pool[0])))


def _share_out(counts: np.ndarray, number: int) -> np.ndarray:
    """How many groups each pool gets: each spare one goes to the pool whose groups are largest."""
    parts = np.ones(len(counts), int)
    splits = [(-count / part, pool) for pool, count in enumerate(counts) for part in range(1, count // 2)]
    for _, pool in heapq.nsmallest(number - len(counts), splits):
        parts[pool] += 1
    return parts


def _by_group(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("student")
    return table.iloc[np.lexsort((table.group, table.group == NO_GROUP))].reset_index(drop=True)


def _reason(row: pd.Series) -> str:
    if row.group == NO_GROUP:
        with_gap = f"{row.gap:,} of them {'has' if row.gap == 1 else 'have'} a gap that no group here covers."
        return with_gap if row.gap else "No gap shows in their answers so far."
    if not row.maximum:
        return "Nobody here has answered a question on it yet."
    if row.firm:
        gap = f"The root gap for {_share(row.firm, row.students)}"
        gap += f", and perhaps for {row.root - row.firm:,} more" * (row.root > row.firm)
    elif row.root:
        gap = f"Check first: a possible gap for {_share(row.root, row.students)}"
    else:
        gap = "Not a root gap for anyone here now"
    return f"{gap}. They have {marks(row.points, row.maximum)} on it."


def _share(some: int, students: int) -> str:
    if some < students:
        return f"{some:,} of {students:,}"
    return {1: "this student", 2: "both"}.get(students, f"all {students:,}")
