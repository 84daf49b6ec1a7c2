"""Who is in the class: the people of every upload, joined by matching and by the teacher's merges."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from kt_core.classroom.names import fold
from kt_core.errors import DataError, excerpt
from kt_core.importing import Person, display_names, match_people
from kt_core.store.ledger import (
    NO_SECTION,
    Ledger,
    Listing,
    Lookalikes,
    Member,
    Student,
    once,
    typed_name,
    within_limit,
)


@once
def heads(ledger: Ledger) -> dict[int, int]:
    """For each student's id, the id that stands for them once merges are followed."""
    into = {student.id: student.merged_into for student in ledger.students}
    result = {}
    for own in into:
        head, passed = own, {own}
        while (above := into[head]) is not None:
            if above in passed:
                raise DataError(f"{excerpt(ledger.name)}: two students are each merged into the other.")
            head = above
            passed.add(head)
        result[own] = head
    return result


@once
def listings(ledger: Ledger) -> dict[int, list[Listing]]:
    """Each student's listings, oldest first, including those of anyone merged into them."""
    head, grouped = heads(ledger), defaultdict(list)
    for listing in ledger.listings:
        grouped[head[listing.student]].append(listing)
    return dict(grouped)


def people(ledger: Ledger) -> dict[int, Person]:
    students = {student.id: student for student in ledger.students}
    return {head: _person(students[head], own) for head, own in listings(ledger).items()}


@once
def table(ledger: Ledger) -> pd.DataFrame:
    """student, section, email, id; indexed by the student's id in the ledger."""
    known = people(ledger)
    names = within_limit(display_names(list(known.values())))
    rows = [(name, p.section, p.email, p.id) for name, p in zip(names, known.values(), strict=True)]
    return pd.DataFrame(rows, pd.Index(list(known), dtype=int), ["student", "section", "email", "id"], dtype="str")


def enrol(ledger: Ledger, step: int, new: Sequence[Person]) -> tuple[Ledger, list[int]]:
    """Lists one upload's people, as known students where that is certain. Returns each one's id."""
    head = heads(ledger)
    aliases = list(dict.fromkeys((listing.student, listing.person) for listing in ledger.listings))
    # A match to the very record that has this spelling lets an undone merge take later answers back with it.
    matches = match_people(aliases, new)
    if any(student.merged_into for student in ledger.students):
        merged = match_people([(head[student], person) for student, person in aliases], new)
        matches = [own or other for own, other in zip(matches, merged, strict=True)]
    for position in _namesakes_in_other_sections(aliases, new, matches):
        matches[position] = None
    ledger, first = ledger.with_ids(matches.count(None))
    fresh = iter(range(first, ledger.next_id))
    ids = [next(fresh) if match is None else match for match in matches]
    return ledger.plus(
        students=map(Student, range(first, ledger.next_id)),
        listings=(Listing(step, s, p.name, p.id, p.email, p.section, p.system) for s, p in zip(ids, new, strict=True)),
    ), ids


def merge(ledger: Ledger, student: int, into: int) -> Ledger:
    """`student`'s answers become those of `into`, whose name stays."""
    student, into = head_of(ledger, student), head_of(ledger, into)
    return ledger if student == into else _edited(ledger, [student], merged_into=into)


def unmerge(ledger: Ledger, student: int) -> Ledger:
    was = head_of(ledger, student)
    return keep_apart(_edited(ledger, [student], merged_into=None), student, was)


def keep_apart(ledger: Ledger, first: int, second: int) -> Ledger:
    """Stops these two from being offered as a near match."""
    return ledger.plus(lookalikes=[Lookalikes(head_of(ledger, first), head_of(ledger, second))])


def merges(ledger: Ledger) -> list[tuple[int, str, str]]:
    """(id, own name, present name) for each student who was merged into another."""
    head, names = heads(ledger), table(ledger).student
    own = {listing.student: listing.name for listing in reversed(ledger.listings)}
    merged = [student for student in ledger.students if student.merged_into and student.id in own]
    return [(student.id, student.name or own[student.id], names[head[student.id]]) for student in merged]


def rename(ledger: Ledger, student: int, name: str) -> Ledger:
    return _edited(ledger, [head_of(ledger, student)], name=typed_name(name, "student"))


def set_section(ledger: Ledger, students: Iterable[int], section: str) -> Ledger:
    return _edited(ledger, set(students), section=typed_name(section.strip() or NO_SECTION, "section"))


def groups(ledger: Ledger) -> pd.DataFrame:
    head, names = heads(ledger), table(ledger).student.to_dict()
    rows = [(names[head[member.student]], member.team, member.concept or None) for member in ledger.members]
    saved = pd.DataFrame(rows, columns=["student", "group", "concept"])
    return saved.astype({"student": "str", "group": int, "concept": "str"}).drop_duplicates(
        "student", ignore_index=True
    )


def save_groups(ledger: Ledger, saved: pd.DataFrame) -> Ledger:
    ids = {name: student for student, name in table(ledger).student.items()}
    rows = zip(saved.student, saved.group, saved.concept.astype("str").fillna(""), strict=True)
    return ledger.having(members=[Member(ids[name], int(team), topic) for name, team, topic in rows if name in ids])


def head_of(ledger: Ledger, student: int) -> int:
    if (head := heads(ledger).get(student)) is None:
        raise DataError("That student is no longer in this class. Reload the page.")
    return head


def _edited(ledger: Ledger, students: Collection[int], **values: str | int | None) -> Ledger:
    return ledger.having(students=(s._replace(**values) if s.id in students else s for s in ledger.students))  # type: ignore[arg-type]


def _person(student: Student, own: list[Listing]) -> Person:
    """The first real name, id and email that the files gave, and the latest section, unless corrected."""
    in_order = sorted(own, key=lambda listing: listing.student != student.id)
    name = next((row.name for row in in_order if row.name not in (row.id, row.email)), in_order[0].name)
    section = next((row.section for row in reversed(own) if row.section), "")
    return Person(
        student.name or name,
        next((row.id for row in in_order if row.id), ""),
        next((row.email for row in in_order if row.email), ""),
        "" if student.section == NO_SECTION else student.section or section,
    )


def _namesakes_in_other_sections(
    aliases: list[tuple[int, Person]], new: Sequence[Person], matches: list[int | None]
) -> list[int]:
    """Positions of matches by name alone, in a section of newcomers, to a student who is in another section."""
    strangers: Counter[str] = Counter()
    for person, match in zip(new, matches, strict=True):
        strangers[person.section] += 1 if match is None else -1
    clues: dict[int, set[tuple[str, str]]] = defaultdict(set)
    for student, alias in aliases:
        clues[student] |= _clues(alias)
    return [
        position
        for position, (person, match) in enumerate(zip(new, matches, strict=True))
        if match is not None
        and person.section
        and strangers[person.section] > 0
        and any(kind == "section" for kind, _ in clues[match])
        and clues[match].isdisjoint(_clues(person))
    ]


def _clues(person: Person) -> set[tuple[str, str]]:
    return {(kind, fold(value)) for kind in ("id", "email", "section") if (value := getattr(person, kind))}
