"""Which class each group of a file's students is: by the rosters, by its name, or else a new one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kt_core.classroom.names import fold
from kt_core.errors import counted, excerpt
from kt_core.records import room
from kt_core.records.ledger import Ledger, new_handle
from kt_core.records.naming import free_name, typed_name
from kt_core.records.rows import Class
from kt_core.records.uploads.preview import MOST_QUERIES, NEW, Certainty, Interview, Topic

SEVERAL = 3  # students of one class in a file show that the class sat the quiz. Fewer may be namesakes.
_A_CLASS = 10  # students. A smaller group is more likely a section, or a class that was mistyped.


class Group(NamedTuple):
    """The people to whom a file gives one class, or none."""

    label: str
    people: list[int]  # positions among the file's
    known: Counter[int]  # how many of them each class has


def label_key(label: str) -> str:
    """ "9 x1" is "9X1"."""
    return "".join(fold(label).split())


def in_use(ledger: Ledger) -> list[int]:
    """This year's classes, or the earlier years' if one of those is open."""
    past = ledger.classes[ledger.class_id].past
    return [own.id for own in ledger.classes if own.past == past]


def homes(
    ledger: Ledger, groups: Sequence[Group], interview: Interview, split: bool | None
) -> tuple[Ledger, list[int]]:
    """Each group's class, which is made if need be."""
    name = room.class_names(ledger)
    existing = {name[own]: own for own in in_use(ledger)}
    by_key = {label_key(own): class_id for own, class_id in existing.items() if own}
    found = [_recognised(group, by_key) for group in groups]
    # A class that nobody is in yet takes the first group that has no other.
    vacant = ledger.class_id not in {*found, *(student.class_id for student in ledger.students)}
    options = {NEW: "A new class", **{own: own or "This class" for own in existing}}
    chosen = []
    for group, class_id in zip(groups, found, strict=True):
        own_class = bool(group.label) and (len(group.people) >= _A_CLASS if split is None else split)
        if class_id is not None:
            likeliest = name[class_id]
        else:
            likeliest = NEW if own_class and not vacant else name[ledger.class_id]
        fills = vacant and class_id is None and (own_class or len(groups) == 1)
        reply = likeliest
        if len(groups) <= MOST_QUERIES and (ledger.students or len(existing) > 1 or len(groups) > 1):
            who = f"of {excerpt(group.label)}" if group.label else "in this file"
            text = f"Which class is that of the {counted(len(group.people), 'student')} {who}?"
            certainty = Certainty.LIKELY if class_id is None and not fills else Certainty.SURE
            reply = interview.ask(Topic.CLASS, group.label, text, options, likeliest, certainty)
        if reply == NEW:
            ledger, class_id = _added(ledger, group.label, interview)
        else:
            class_id = existing[reply]
        if fills and class_id == ledger.class_id:
            vacant = False
            if group.label and not name[class_id] and split is not False:
                ledger = ledger.put(ledger.classes[class_id]._replace(name=typed_name(group.label, "class")))
        chosen.append(class_id)
    return ledger, chosen


def _recognised(group: Group, by_key: dict[str, int]) -> int | None:
    """A roster outweighs a name, since a file may be named after the wrong class."""
    named = by_key.get(label_key(group.label))
    for class_id, count in group.known.most_common(1):
        if 2 * count >= len(group.people) and (named is None or count >= max(SEVERAL, group.known[named] + 1)):
            return class_id
        if named is None and count >= SEVERAL and 2 * group.known.total() >= len(group.people):
            return class_id  # several classes, which the file does not tell apart
    return named


def _added(ledger: Ledger, label: str, interview: Interview) -> tuple[Ledger, int]:
    past = ledger.classes[ledger.class_id].past
    name = interview.ask(Topic.CLASS_NAME, label, "Name of the class", {}, label or "New class")
    name = free_name(typed_name(name, "class"), [own.name for own in ledger.classes if own.past == past])
    ledger, class_id = ledger.with_ids()
    return ledger.put(Class(class_id, name, new_handle(), past)), class_id
