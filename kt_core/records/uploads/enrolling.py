"""Writing a file's people into the roster, once the teacher has had a say about the new ones."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kt_core.errors import excerpt, listed
from kt_core.importing import Person
from kt_core.records import room, roster
from kt_core.records.ledger import Ledger
from kt_core.records.naming import typed_name
from kt_core.records.rows import Listing, Lookalikes, Student
from kt_core.records.uploads import newcomers
from kt_core.records.uploads.classes import label_key
from kt_core.records.uploads.matching import Matches
from kt_core.records.uploads.preview import MOST_QUERIES, Certainty, Interview, Topic

_NAMES_SHOWN = 5


class Enrolment(NamedTuple):
    records: list[int]  # each person's
    new: list[int]  # the students who were not in the course
    notes: list[str]
    has_news: bool  # whether it gives any student a name, id, email or section for the first time


def enrol(before: Ledger, matches: Matches, interview: Interview) -> tuple[Ledger, Enrolment]:
    ledger, notes = _with_merges_put_right(before, matches)
    people = _with_sections(ledger, matches, interview)
    said = newcomers.ask_who_they_are(ledger, matches, interview)
    head = roster.heads(ledger)
    # A match that may be wrong gets a record of its own, merged into the student, so that it can be undone.
    unsure = matches.presumed | said.keys()
    places = [place for place, known in enumerate(matches.known) if known is None or place in unsure]
    ledger, first = ledger.with_ids(len(places))
    made = {}
    for own, place in enumerate(places, first):
        known = matches.known[place]
        into = said[place].student if place in said else known and head[known]
        presumed = into is not None and place not in said
        made[place] = Student(own, matches.home[place], people[place].name, merged_into=into, presumed=presumed)
    records = [known if place not in made and known else made[place].id for place, known in enumerate(matches.known)]
    refused = [Lookalikes(made[place].id, other) for place, word in said.items() for other in word.refused]
    listings = (
        Listing(
            ledger.open_step, record, own.name, own.id, own.email, own.section, own.system, place in matches.corrected
        )
        for place, (record, own) in enumerate(zip(records, people, strict=True))
    )
    notes += _on_presumed_matches(ledger, made.values())
    ledger = _with_moves(ledger.put(*made.values(), *refused, *listings), matches, records, interview)
    aliases = roster.aliases(before)
    has_news = any(person not in aliases.get(record, ()) for record, person in zip(records, people, strict=True))
    return ledger, Enrolment(records, [own.id for own in made.values() if own.merged_into is None], notes, has_news)


def _on_presumed_matches(ledger: Ledger, made: Iterable[Student]) -> list[str]:
    pairs = [(own.name, roster.names(ledger)[own.merged_into]) for own in made if own.presumed and own.merged_into]
    lines = [f"{excerpt(in_file)} is {excerpt(known)}" for in_file, known in pairs if in_file != known]
    return [f"Taken as the same student: {listed(lines[:_NAMES_SHOWN], len(lines))}."] if lines else []


def _with_merges_put_right(ledger: Ledger, matches: Matches) -> tuple[Ledger, list[str]]:
    head = roster.heads(ledger)
    rows: list[Any] = []
    notes = []
    for record in sorted(matches.separated):
        own = ledger.students[record]
        rows += [own._replace(merged_into=None, presumed=False), Lookalikes(record, head[record])]
        other = ledger.students[head[record]]
        notes.append(
            f"{excerpt(own.name)} and {excerpt(other.name)} each have marks for this quiz, so they are two students."
        )
    for stray, student in matches.strays.items():
        own = ledger.students[stray]
        rows.append(own._replace(merged_into=head[student], presumed=True))
        notes.append(f"The attempt of {excerpt(own.name)} is that of {excerpt(roster.names(ledger)[head[student]])}.")
    return ledger.put(*rows), notes


def _with_sections(ledger: Ledger, matches: Matches, interview: Interview) -> list[Person]:
    """A class's own name is no section of it."""
    section = ""
    if not all(person.section for person in matches.people):
        section = interview.ask(Topic.SECTION, "", "Section", {}, "", Certainty.SURE)
        section = section and typed_name(section, "section")
    names = {label_key(own.name) for own in ledger.classes} if len(ledger.classes) > 1 else set()
    people = []
    for person, label in zip(matches.people, matches.labels, strict=True):
        own = section if not person.section or label_key(label) in names else label
        people.append(person if own == person.section else replace(person, section=own))
    return people


def _with_moves(ledger: Ledger, matches: Matches, records: Sequence[int], interview: Interview) -> Ledger:
    """Offers to move a student whom the file puts in a class that they have never been in."""
    if len(ledger.classes) == 1:
        return ledger
    head = roster.heads(ledger)
    ever = roster.classes_ever(ledger)
    class_name = room.class_names(ledger)
    elsewhere = [
        (head[record], home)
        for record, home, label in zip(records, matches.home, matches.labels, strict=True)
        if label and home not in ever[head[record]]
    ]
    name = roster.names(ledger) if elsewhere else {}
    moved = ledger
    for student, home in elsewhere[:MOST_QUERIES]:
        own = class_name[ledger.students[student].class_id]
        text = f"{excerpt(name[student])} is in {excerpt(own)}, and this file says {excerpt(class_name[home])}."
        options = {False: f"Keep in {own}", True: f"Move to {class_name[home]}"}
        if interview.ask(Topic.MOVE, name[student], text, options, False):
            moved = roster.move(moved, [student], home)
    return moved
