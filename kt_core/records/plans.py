"""The plan for a class's next lesson. It is kept once the teacher changes or prints it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

import pandas as pd

from kt_core.errors import DataError
from kt_core.records import concepts, roster
from kt_core.records.history import undoable
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Group, Member

MOST_GROUPS = 50


@dataclass(frozen=True)
class Plan:
    """A group may be empty, and a student who is not in `members` is in none."""

    concept: str | None = None  # for everyone
    groups: Mapping[int, str] = field(default_factory=dict)  # by its number, each one's concept, or "" for none
    members: Mapping[str, int] = field(default_factory=dict)  # each student's group

    def frame(self) -> pd.DataFrame:
        """student, group, concept, as `teaching.group_members` and `teaching.group_reasons` take them."""
        table = pd.DataFrame({"student": list(self.members), "group": list(self.members.values())})
        return table.assign(concept=[*map(self.concept_of, self.members)]).astype({"student": "str", "concept": "str"})

    def students(self, group: int) -> list[str]:
        return sorted(student for student, own in self.members.items() if own == group)

    def concept_of(self, student: str) -> str | None:
        return self.groups[self.members[student]] or None if student in self.members else None

    def lessons(self, everyone: Collection[str]) -> dict[str, list[str]]:
        """The students who are to be taught each concept."""
        taught = {} if self.concept is None else {self.concept: list(everyone)}
        for group, concept in self.groups.items():
            if concept not in (self.concept, "") and (students := self.students(group)):
                taught[concept] = [*taught.get(concept, []), *students]
        return taught

    def with_group(self, group: int, concept: str, students: Collection[str]) -> Self:
        """Adds the group or changes it. These students leave any other."""
        if group not in self.groups and len(self.groups) >= MOST_GROUPS:
            raise DataError(f"A plan holds {MOST_GROUPS} groups at most. Remove one first.")
        members = {**self.without_group(group).members, **dict.fromkeys(students, group)}
        return replace(self, groups={**self.groups, group: concept}, members=members)

    def without_group(self, group: int) -> Self:
        groups = {number: concept for number, concept in self.groups.items() if number != group}
        return replace(self, groups=groups, members={name: own for name, own in self.members.items() if own != group})

    def renamed(self, new: Callable[[str], str]) -> Self:
        """With every student and concept under another name."""
        groups = {number: concept and new(concept) for number, concept in self.groups.items()}
        members = {new(student): group for student, group in self.members.items()}
        return replace(self, concept=self.concept and new(self.concept), groups=groups, members=members)

    def within(self, students: Collection[str], concepts: Collection[str]) -> Self:
        """Without any other student or concept."""
        groups = {number: concept if concept in concepts else "" for number, concept in self.groups.items()}
        members = {name: group for name, group in self.members.items() if name in students}
        return replace(self, concept=self.concept if self.concept in concepts else None, groups=groups, members=members)

    def numbered_apart(self, taken: Collection[int]) -> Self:
        """With the lowest numbers that are free."""
        number = dict(zip(self.groups, (free for free in count(1) if free not in taken), strict=False))
        groups = {number[group]: concept for group, concept in self.groups.items()}
        return replace(self, groups=groups, members={name: number[own] for name, own in self.members.items()})


def kept(ledger: Ledger, students: Collection[str]) -> Plan | None:
    """These students' plan, with the groups that are empty."""
    own, others = _members(ledger, students)
    if not own:
        return None
    concept = concepts.names_by_id(ledger)
    groups = {row.id: row for row in _groups_for(ledger, own, others)}
    head = roster.heads(ledger)
    name = roster.names(ledger)
    return Plan(
        next((concept[row.concept] for row in own if row.concept is not None), None),
        dict(sorted((row.number, "" if row.concept is None else concept[row.concept]) for row in groups.values())),
        {name[head[row.student]]: groups[row.group].number for row in own if row.group in groups},
    )


def numbers_taken(ledger: Ledger, students: Collection[str]) -> set[int]:
    """The numbers of the groups that only the rest of the class is in."""
    own, others = _members(ledger, students)
    elsewhere = {row.group for row in others} - {row.group for row in own}
    return {row.number for row in ledger.groups if row.id in elsewhere}


def is_behind(ledger: Ledger, students: Collection[str]) -> bool:
    """Whether these students' class has had new marks since their plan was last changed."""
    own = {row.student for row in _members(ledger, students)[0]}
    changed = max((version.step for version in ledger.members.versions if version.row.student in own), default=0)
    typed = (version.step for version in ledger.marks.versions if version.row.class_id == ledger.class_id)
    later_uploads = (answers for step, answers in ledger.answers.items() if step > changed)
    return any(step > changed for step in typed) or any(ledger.class_id in own.sat_in for own in later_uploads)


@undoable("Changed the plan")
def keep(ledger: Ledger, students: Collection[str], plan: Plan) -> Ledger:
    """Makes this the plan for these students. The rest of the class keeps theirs."""
    if kept(ledger, students) == plan:
        return ledger
    ledger = forget(ledger, students)
    group_id = {row.number: row.id for row in ledger.groups if row.class_id == ledger.class_id}
    for number, name in plan.groups.items():
        ledger, concept = concepts.ensured(ledger, filter(None, [name]))
        if number not in group_id:
            ledger, group_id[number] = ledger.with_ids()
        ledger = ledger.put(Group(group_id[number], ledger.class_id, number, *concept))
    ledger, for_everyone = concepts.ensured(ledger, filter(None, [plan.concept]))
    group_of = {student: group_id[number] for student, number in plan.members.items()}
    ids = roster.ids(ledger)
    return ledger.put(*(Member(ids[name], group_of.get(name), *for_everyone) for name in students if name in ids))


@undoable("Started the plan again")
def forget(ledger: Ledger, students: Collection[str]) -> Ledger:
    own, others = _members(ledger, students)
    in_use = {row.group for row in others}
    return ledger.drop(*own, *(row for row in _groups_for(ledger, own, others) if row.id not in in_use))


def _members(ledger: Ledger, students: Collection[str]) -> tuple[list[Member], list[Member]]:
    """The rows of these students, and those of the rest of the class."""
    head = roster.heads(ledger)
    name = roster.names(ledger)
    in_class = set(roster.in_class(ledger))
    rows = [row for row in ledger.members if head[row.student] in in_class]
    own = [row for row in rows if name[head[row.student]] in students]
    return own, [row for row in rows if name[head[row.student]] not in students]


def _groups_for(ledger: Ledger, own: list[Member], others: list[Member]) -> list[Group]:
    elsewhere = {row.group for row in others} - {row.group for row in own}
    return [row for row in ledger.groups if row.class_id == ledger.class_id and row.id not in elsewhere]
