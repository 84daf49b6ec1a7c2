"""What a file's paper shows about who its people are: names corrected since an earlier copy, and namesakes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from kt_core.classroom.names import fold
from kt_core.importing import name_key
from kt_core.records import replacing, roster
from kt_core.records.attempts import has_seconds
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import word_for_word
from kt_core.records.uploads.earlier import Earlier, Sat, attempts_of, grid_of
from kt_core.records.uploads.identity import could_be
from kt_core.records.uploads.matching import Matches
from kt_core.records.uploads.parts import Part
from kt_core.records.uploads.preview import Certainty
from kt_core.records.uploads.recognising import Placement

_MOST_COMPARED = 50  # new names, or names that are gone. More than that is no correction of a sheet.


def find_corrected_names(
    earlier: Earlier, matches: Matches, parts: Sequence[Part], placements: Sequence[Placement]
) -> None:
    """Enters them in `matches`."""
    ledger = earlier.ledger
    for part, placement in zip(parts, placements, strict=True):
        if (sat := placement.original) is None:
            continue
        for person, student in _same_attempts(earlier, matches, part, placement, sat):
            known = matches.known[person]
            if known is None:
                matches.known[person] = student
                matches.presumed.add(person)
                matches.corrected.add(person)
                matches.doubts.pop(person, None)
            elif _is_only_on(ledger, student, sat.paper):
                matches.strays[student] = known
        for person in np.unique(part.person[np.isin(earlier.student[part.person], sat.student)]).tolist():
            spellings = {listing.name for listing in roster.listings(ledger).get(earlier.student[person], ())}
            if spellings and matches.people[person].name not in spellings and part.timed == sat.timed:
                matches.corrected.add(person)


def find_namesakes(earlier: Earlier, matches: Matches, parts: Sequence[Part], placements: Sequence[Placement]) -> None:
    """A match that rests on the names alone is wrong if both have sat one paper, each with their own class."""
    ledger = earlier.ledger
    head = roster.heads(ledger)
    for part, placement in zip(parts, placements, strict=True):
        if not placement.other_students or placement.paper is None:
            continue
        steps = [sat.log.step for sat in earlier.sittings(placement.paper)]
        sat_as = {head[own]: own for step in steps for own in np.unique(ledger.answers[step].student).tolist()}
        for person in part.people.tolist():
            known = matches.known[person]
            if known is None or (other := sat_as.get(head[known])) is None:
                continue
            if person in matches.presumed:
                matches.presumed.remove(person)
                matches.known[person] = None
                matches.doubts[person] = [known], Certainty.LIKELY
            elif other != known:
                matches.separated.update([own for own in (other, known) if ledger.students[own].presumed][:1])


def _same_attempts(
    earlier: Earlier, matches: Matches, part: Part, placement: Placement, sat: Sat
) -> list[tuple[int, int]]:
    """(person, student) for each newcomer to the quiz who has the attempt of a student whom the file no longer has."""
    in_file = set(matches.students(earlier.ledger).tolist())
    gone = set(sat.student.tolist()) - in_file
    come = set(part.person[~np.isin(earlier.student[part.person], sat.student)].tolist())
    if not gone or not come:
        return []
    if part.timed and sat.timed and not placement.retimed:
        new, old = attempts_of(part, sat)
        at = defaultdict(list)
        for student, time in old:
            if student in gone:
                at[time].append(student)
        shared = Counter((person, student) for person, time in new if person in come for student in at[time])
        attempts = Counter(student for student, _ in old)
        pairs = {(person, student) for (person, student), count in shared.items() if 2 * count >= attempts[student]}
        if not (has_seconds(part.time) and has_seconds(sat.time)) or len(pairs) > len({own for own, _ in pairs}):
            pairs = _with_the_same_marks(pairs, earlier, part, placement, sat)
    elif max(len(gone), len(come)) <= _MOST_COMPARED:
        pairs = {
            (person, student)
            for person in come
            for student in gone
            if _may_be(earlier, matches, part, sat, person, student)
        }
        pairs = _with_the_same_marks(pairs, earlier, part, placement, sat)
    else:
        return []
    people = Counter(person for person, _ in pairs)
    students = Counter(student for _, student in pairs)
    return sorted((person, student) for person, student in pairs if people[person] == students[student] == 1)


def _with_the_same_marks(
    pairs: set[tuple[int, int]], earlier: Earlier, part: Part, placement: Placement, sat: Sat
) -> set[tuple[int, int]]:
    points, _ = grid_of(part, len(earlier.student))
    column = {question: place for place, question in enumerate(placement.columns)}

    def same(person: int, student: int) -> bool:
        own = sat.student == student
        before = dict(zip(sat.question[own].tolist(), sat.points[own], strict=True))
        return all(points[person, column[question]] == mark for question, mark in before.items() if question in column)

    return {pair for pair in pairs if same(*pair)}


def _may_be(earlier: Earlier, matches: Matches, part: Part, sat: Sat, person: int, student: int) -> bool:
    """With no times, the names must have something in common, or stand between the same neighbours."""
    new = matches.people[person]
    known = roster.aliases(earlier.ledger)[student]
    if not could_be(new, known):
        return False
    key = name_key(new.name)
    if any(word_for_word(key, name_key(old.name)) or set(key.split()) & set(fold(old.name).split()) for old in known):
        return True
    now = list(dict.fromkeys(part.person.tolist()))
    before = list(dict.fromkeys(sat.student.tolist()))
    return len(now) == len(before) and now.index(person) == before.index(student)


def _is_only_on(ledger: Ledger, student: int, paper: int) -> bool:
    listed = roster.listings(ledger)[student]
    return all(replacing.papers_in(ledger, listing.step) == {paper} for listing in listed)
