"""Writing a file's people into the roster, once the teacher has had a say about the new ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kt_core.errors import excerpt, listed
from kt_core.importing import Person, display_names
from kt_core.records import near_matches, room, roster
from kt_core.records.ledger import Ledger
from kt_core.records.naming import typed_name
from kt_core.records.rows import Listing, Lookalikes, Student
from kt_core.records.uploads import classes
from kt_core.records.uploads.classes import label_key
from kt_core.records.uploads.identity import email_spells_the_name
from kt_core.records.uploads.matching import Matches
from kt_core.records.uploads.preview import MOST_QUERIES, NEW, Certainty, Interview, Topic

_NAMES_SHOWN = 5


class Enrolment(NamedTuple):
    records: list[int]  # each person's
    new: list[int]  # the students who were not in the course
    notes: list[str]
    has_news: bool  # whether it gives any student a name, id, email or section for the first time


def enrol(before: Ledger, matches: Matches, interview: Interview) -> tuple[Ledger, Enrolment]:
    ledger, notes = _with_merges_put_right(before, matches)
    people = _with_sections(ledger, matches, interview)
    said = _ask_who_they_are(ledger, matches, interview)
    head = roster.heads(ledger)
    rows: list[Any] = []
    records = []
    new = []
    presumed = []
    ledger, next_id = ledger.with_ids(matches.known.count(None) + len(matches.presumed | said.keys()))
    for position, (person, known) in enumerate(zip(people, matches.known, strict=True)):
        if known is not None and position not in matches.presumed and position not in said:
            records.append(known)
            continue
        into = said.get(position, known and head[known])
        is_presumed = into is not None and position not in said
        rows.append(Student(next_id, matches.home[position], person.name, merged_into=into, presumed=is_presumed))
        if into is None:
            new.append(next_id)
            refused = [known] if known else matches.doubts.get(position, ([], None))[0]
            rows += [Lookalikes(next_id, head[other]) for other in refused if position in said]
        elif is_presumed and person.name != roster.names(before)[roster.heads(before)[into]]:
            presumed.append(f"{excerpt(person.name)} is {excerpt(roster.names(before)[roster.heads(before)[into]])}")
        records.append(next_id)
        next_id += 1
    if presumed:
        notes.append(f"Taken as the same student: {listed(presumed[:_NAMES_SHOWN], len(presumed))}.")
    listings = [
        Listing(
            ledger.open_step, record, own.name, own.id, own.email, own.section, own.system, place in matches.corrected
        )
        for place, (record, own) in enumerate(zip(records, people, strict=True))
    ]
    aliases = roster.aliases(before)
    has_news = any(person not in aliases.get(record, ()) for record, person in zip(records, people, strict=True))
    ledger = _with_moves(ledger.put(*rows, *listings), matches, records, interview)
    return ledger, Enrolment(records, new, notes, has_news)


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


def _ask_who_they_are(ledger: Ledger, matches: Matches, interview: Interview) -> dict[int, int | None]:
    """By position, what the teacher has said: a student, or None for a new one."""
    head = roster.heads(ledger)
    unsure = matches.presumed | matches.doubts.keys()
    doubtful = [place for place, known in enumerate(matches.known) if known is None or place in unsure]
    if not doubtful or not ledger.students:
        return {}
    in_use = set(classes.in_use(ledger))
    present = {head[known] for place, known in enumerate(matches.known) if known and place not in unsure}
    name = roster.names(ledger)
    free = {own: name[own] for own in name if own not in present and ledger.students[own].class_id in in_use}
    if len(doubtful) > MOST_QUERIES:
        doubtful = sorted(unsure)[:MOST_QUERIES]
    near = near_matches.resembling(ledger, [matches.people[place] for place in doubtful], free.keys())
    everyone = {own: own for own in sorted(free.values(), key=str.casefold)}
    ids = roster.ids(ledger)
    in_file = display_names(matches.people)
    said: dict[int, int | None] = {}
    for place, alike in zip(doubtful, near, strict=True) if free else ():
        known = matches.known[place]
        others, certainty = matches.doubts.get(place, ([], Certainty.LIKELY))
        first = [name[head[own]] for own in (known, *others, *alike) if own]
        if not first and not any(ledger.students[own].class_id == matches.home[place] for own in free):
            certainty = Certainty.SURE
        if known and (
            place in matches.corrected or email_spells_the_name(matches.people[place], roster.aliases(ledger)[known])
        ):
            certainty = Certainty.SURE
        text = f"Who is {excerpt(in_file[place])}?"
        if certainty is Certainty.OPEN:
            text = f"Hardly anybody else in it is known. Is {excerpt(in_file[place])} the student whom the class has?"
        options = {NEW: "A new student", **{own: own for own in first}, **everyone}
        likeliest = first[0] if known else NEW
        reply = interview.ask(Topic.STUDENT, in_file[place], text, options, likeliest, certainty, len(set(first)))
        if interview.queries[Topic.STUDENT, in_file[place]].replied and (
            reply != likeliest or reply == NEW or place in matches.presumed
        ):
            said[place] = None if reply == NEW else ids[reply]
            if reply == NEW and alike:
                matches.doubts[place] = [*others, *alike], certainty
    return said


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
    name = roster.names(ledger)
    moved = ledger
    for student, home in elsewhere[:MOST_QUERIES]:
        own = class_name[ledger.students[student].class_id]
        text = f"{excerpt(name[student])} is in {excerpt(own)}, and this file says {excerpt(class_name[home])}."
        options = {False: f"Keep in {own}", True: f"Move to {class_name[home]}"}
        if interview.ask(Topic.MOVE, name[student], text, options, False):
            moved = roster.move(moved, [student], home)
    return moved
