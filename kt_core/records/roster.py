"""Who is in each class: the people of every upload, joined by matching and by the teacher's merges."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import pandas as pd

from kt_core.classroom.names import fold
from kt_core.errors import DataError, counted, excerpt
from kt_core.importing.people import Person, display_names
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.naming import typed_name, within_limit
from kt_core.records.references import followed
from kt_core.records.rows import NO_SECTION, Listing, Lookalikes, Student


@derived("students")
def heads(ledger: Ledger) -> dict[int, int]:
    """For each student's id, the id that stands for them once merges are followed."""
    return followed({student.id: student.merged_into for student in ledger.students})


@derived("students", "listings")
def listings(ledger: Ledger) -> dict[int, list[Listing]]:
    """Each student's listings, oldest first, including those of anyone merged into them."""
    head = heads(ledger)
    grouped: dict[int, list[Listing]] = {own: [] for own in head if head[own] == own}
    for listing in ledger.listings:
        grouped[head[listing.student]].append(listing)
    return grouped


@derived("students", "listings", "classes")
def names(ledger: Ledger) -> dict[int, str]:
    """Each student's name in the Classroom. No two in a course are alike."""
    by_class: dict[int, dict[int, Person]] = defaultdict(dict)
    for student, own in listings(ledger).items():
        by_class[ledger.students[student].class_id][student] = _person(ledger, student, own)
    shown: dict[int, str] = {}
    for people in by_class.values():
        shown.update(zip(people, display_names(list(people.values())), strict=True))
    if len(by_class) > 1:
        shown = _told_apart_by_class(ledger, shown)
    return dict(zip(shown, within_limit(shown.values()), strict=True))


@derived("students", "listings")
def aliases(ledger: Ledger) -> dict[int, list[Person]]:
    """For each record, merged or not, every way in which files or the teacher have given them."""
    found: dict[int, list[Person]] = {student.id: [] for student in ledger.students}
    for record, name, number, email, section, system in dict.fromkeys(listing[1:7] for listing in ledger.listings):
        found[record].append(Person(name, number, email, section, system))
    for student in ledger.students:
        if typed := student.corrected_name or ("" if found[student.id] else student.name):
            found[student.id].append(Person(typed))
    return found


@derived("students")
def classes_ever(ledger: Ledger) -> dict[int, set[int]]:
    """The classes that each student is or has been in."""
    head = heads(ledger)
    found = defaultdict(set)
    for _, student, _ in ledger.students.versions:
        if student.id in head and not ledger.students[student.id].presumed:
            found[head[student.id]].add(student.class_id)
    return found


def person(ledger: Ledger, student: int) -> Person:
    return _person(ledger, student, listings(ledger)[student])


def ids(ledger: Ledger) -> dict[str, int]:
    return {name: student for student, name in names(ledger).items()}


def in_class(ledger: Ledger) -> list[int]:
    """The open class's students, with or without answers."""
    class_id = ledger.class_id
    return [student.id for student in ledger.students if student.class_id == class_id and student.merged_into is None]


def table(ledger: Ledger) -> pd.DataFrame:
    """student, section, email and id for the open class, indexed by the student's id in the ledger."""
    name = names(ledger)
    listed = listings(ledger)
    people = {student: _person(ledger, student, listed[student]) for student in in_class(ledger)}
    rows = [(name[student], own.section, own.email, own.id) for student, own in people.items()]
    return pd.DataFrame(rows, pd.Index(list(people), dtype=int), ["student", "section", "email", "id"], dtype="str")


def spellings(ledger: Ledger) -> dict[int, set[str]]:
    """Every name, id and email that each student of the course has gone by."""
    head = heads(ledger)
    found: dict[int, set[str]] = defaultdict(set)
    for _, student, _ in ledger.students.versions:
        if student.id in head:
            found[head[student.id]] |= {student.name, student.corrected_name}
    for listing in ledger.listings:
        found[head[listing.student]] |= {listing.name, listing.number, listing.email}
    return {student: texts - {""} for student, texts in found.items()}


def merges(ledger: Ledger) -> list[tuple[int, str, str]]:
    """(id, own name, present name) for each record in the open class that was merged into another."""
    head = heads(ledger)
    members = set(in_class(ledger))
    merged = [student for student in ledger.students if student.merged_into and head[student.id] in members]
    return [(own.id, own.corrected_name or own.name, names(ledger)[head[own.id]]) for own in merged]


@undoable("Added a student")
def add_student(ledger: Ledger, name: str) -> Ledger:
    name = typed_name(name, "student")
    if fold(name) in {fold(names(ledger)[student]) for student in in_class(ledger)}:
        raise DataError(f"{excerpt(name)} is in this class already. Add an initial to tell two students apart.")
    ledger, student = ledger.with_ids()
    return ledger.put(Student(student, ledger.class_id, name))


@undoable("Merged two students")
def merge(ledger: Ledger, student: int, into: int) -> Ledger:
    """`student`'s answers become those of `into`, whose name stays."""
    student = head_of(ledger, student)
    into = head_of(ledger, into)
    return ledger if student == into else _changed(ledger, [student], merged_into=into, presumed=False)


@undoable("Separated two students")
def unmerge(ledger: Ledger, student: int) -> Ledger:
    was = head_of(ledger, student)
    return keep_apart(_changed(ledger, [student], merged_into=None, presumed=False), student, was)


@undoable("Kept two students apart")
def keep_apart(ledger: Ledger, first: int, second: int) -> Ledger:
    """Stops these two from being offered as a near match."""
    return ledger.put(Lookalikes(head_of(ledger, first), head_of(ledger, second)))


@undoable("Corrected a student's name")
def rename(ledger: Ledger, student: int, name: str) -> Ledger:
    return _changed(ledger, [head_of(ledger, student)], corrected_name=typed_name(name, "student"))


@undoable("Set a section")
def set_section(ledger: Ledger, students: Iterable[int], section: str) -> Ledger:
    chosen = {head_of(ledger, student) for student in students}
    ledger = _changed(ledger, chosen, section=typed_name(section.strip() or NO_SECTION, "section"))
    return saying(ledger, f"Set the section of {counted(len(chosen), 'student')}")


@undoable("Moved students")
def move(ledger: Ledger, students: Iterable[int], class_id: int) -> Ledger:
    """They keep their marks, and each answer keeps the class that it was given in. They leave their groups."""
    if (target := ledger.classes.get(class_id)) is None:
        raise DataError("That class is no longer in this course. Reload the page.")
    head = heads(ledger)
    chosen = {head_of(ledger, student) for student in students}
    moving = {own for own in head if head[own] in chosen and ledger.students[head[own]].class_id != class_id}
    ledger = ledger.drop(*(member for member in ledger.members if member.student in moving))
    ledger = _changed(ledger, moving, class_id=class_id, section=NO_SECTION)
    return saying(ledger, f"Moved {counted(len(chosen), 'student')} to {excerpt(target.name)}")


def head_of(ledger: Ledger, student: int) -> int:
    if (head := heads(ledger).get(student)) is None:
        raise DataError("That student is no longer in this class. Reload the page.")
    return head


def _changed(ledger: Ledger, students: Collection[int], **values: Any) -> Ledger:
    return ledger.put(*(ledger.students[own]._replace(**values) for own in students))


def _person(ledger: Ledger, student: int, own: list[Listing]) -> Person:
    """The best name and the first id and email that the files gave, and the latest section, unless corrected."""
    row = ledger.students[student]
    number = email = section = ""
    for listing in own:
        number = number or listing.number
        email = email or listing.email
        section = listing.section or section
    section = "" if row.section == NO_SECTION else row.section or section
    return Person(row.corrected_name or _best_name(ledger, row, own), number, email, section)


def _best_name(ledger: Ledger, student: Student, own: list[Listing]) -> str:
    """Children type their names carelessly, so a whole name beats a part, and the commonest beats the first."""
    given = [listing.name for listing in own]
    if given.count(student.name) == len(given):
        return student.name
    times = Counter(given)

    def merit(listing: Listing) -> tuple[int, ...]:
        name = listing.name
        is_a_name = name not in (listing.number, listing.email)
        was_overruled = listing.student != student.id and not ledger.students[listing.student].presumed
        is_whole = sum(len(word.strip(".")) > 1 for word in name.split()) > 1
        corrected = listing.step if listing.corrects else 0
        return is_a_name, not was_overruled, is_whole, corrected, not (name.islower() or name.isupper()), times[name]

    return max(own, key=merit).name


def _told_apart_by_class(ledger: Ledger, shown: dict[int, str]) -> dict[int, str]:
    """Namesakes in two classes get their classes' names. Nobody gets one for the sake of an earlier year's student."""
    classes = {student: ledger.classes[ledger.students[student].class_id] for student in shown}
    everyone = Counter(map(fold, shown.values()))
    this_year = Counter(fold(name) for student, name in shown.items() if not classes[student].past)
    return {
        student: f"{name} ({classes[student].name})"
        if classes[student].name and (everyone if classes[student].past else this_year)[fold(name)] > 1
        else name
        for student, name in shown.items()
    }
