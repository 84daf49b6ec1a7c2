"""Asking who a file's new or doubtful people are."""

from typing import NamedTuple

from kt_core.errors import excerpt
from kt_core.importing import display_names
from kt_core.records import near_matches, roster
from kt_core.records.ledger import Ledger
from kt_core.records.uploads import classes
from kt_core.records.uploads.identity import email_spells_the_name
from kt_core.records.uploads.matching import Matches
from kt_core.records.uploads.preview import MOST_QUERIES, NEW, Certainty, Interview, Topic


class Said(NamedTuple):
    """The teacher's word on one person."""

    student: int | None  # None for a new one
    refused: list[int]  # the students whom they resemble and are not


def ask_who_they_are(ledger: Ledger, matches: Matches, interview: Interview) -> dict[int, Said]:
    """By the person's position, for those whom the teacher has replied about."""
    unsure = matches.presumed | matches.doubts.keys()
    places = [place for place, known in enumerate(matches.known) if known is None or place in unsure]
    if not places or not ledger.students or not (free := _not_in_the_file(ledger, matches, unsure)):
        return {}
    if len(places) > MOST_QUERIES:
        places = sorted(unsure)[:MOST_QUERIES]
    head = roster.heads(ledger)
    name = roster.names(ledger)
    everyone = sorted((name[student] for student in free), key=str.casefold)
    with_vacancies = {ledger.students[student].class_id for student in free}
    in_file = display_names(matches.people)
    resembled = near_matches.resembling(ledger, [matches.people[place] for place in places], free)
    said = {}
    for place, alike in zip(places, resembled, strict=True):
        known = matches.known[place]
        others, certainty = matches.doubts.get(place, ([], Certainty.LIKELY))
        near = list(dict.fromkeys(head[own] for own in (known, *others, *alike) if own))
        if _is_shown(ledger, matches, place) or not (near or matches.home[place] in with_vacancies):
            certainty = Certainty.SURE
        text = f"Who is {excerpt(in_file[place])}?"
        if certainty is Certainty.OPEN:
            text = f"Hardly anybody else in it is known. Is {excerpt(in_file[place])} the student whom the class has?"
        options = {NEW: "A new student", **{own: own for own in (*(name[student] for student in near), *everyone)}}
        likeliest = name[near[0]] if known else NEW
        reply = interview.ask(Topic.STUDENT, in_file[place], text, options, likeliest, certainty, len(near))
        if not interview.queries[Topic.STUDENT, in_file[place]].replied:
            continue
        if reply == NEW:
            said[place] = Said(None, near)
        elif reply != likeliest or place in matches.presumed:
            said[place] = Said(roster.ids(ledger)[reply], [])
    return said


def _not_in_the_file(ledger: Ledger, matches: Matches, unsure: set[int]) -> list[int]:
    head = roster.heads(ledger)
    in_use = set(classes.in_use(ledger))
    present = {head[known] for place, known in enumerate(matches.known) if known and place not in unsure}
    students = (own for own in ledger.students if own.merged_into is None and own.class_id in in_use)
    return [own.id for own in students if own.id not in present]


def _is_shown(ledger: Ledger, matches: Matches, place: int) -> bool:
    """Whether their attempt or their email shows who they are."""
    if (known := matches.known[place]) is None:
        return False
    return place in matches.corrected or email_spells_the_name(matches.people[place], roster.aliases(ledger)[known])
