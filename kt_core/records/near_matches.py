"""Pairs of students who may be one person under two spellings. They are only ever offered to the teacher."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from kt_core.classroom.names import fold
from kt_core.importing import Person, name_key
from kt_core.records import roster
from kt_core.records.ledger import Ledger, derived

_SAME_WORD = 70  # out of 100: Whitacre and Whitaker score 75
_WORTH_A_LOOK = 50  # for two whole names
_OFFERED = 3  # of the names nearest to each
_LOOKED_AT = 6
_ROWS_AT_ONCE = 2000


class NearMatch(NamedTuple):
    newer: int
    older: int
    newer_name: str
    older_name: str


@derived("students", "listings", "lookalikes", "classes")
def near_matches(ledger: Ledger) -> list[NearMatch]:
    """The likeliest first. Two who are in one file are two people, and a name with a digit is an id."""
    head = roster.heads(ledger)
    settled = {frozenset(map(head.get, pair)) for pair in ledger.lookalikes}
    known = _people(ledger)
    by_uploads = defaultdict(list)
    for student, listed in roster.listings(ledger).items():
        if not ledger.classes[ledger.students[student].class_id].past:
            by_uploads[frozenset(listing.step for listing in listed)].append(student)
    scores: dict[tuple[int, int], float] = {}
    for own, others in _never_together(by_uploads):
        for one, other, score in _alike(
            {student: known[student] for student in own}, {student: known[student] for student in others}
        ):
            if frozenset((one, other)) not in settled:
                scores[max(one, other), min(one, other)] = score
    name = roster.names(ledger) if scores else {}
    ranked = sorted(scores, key=lambda pair: (-scores[pair], pair))
    return [NearMatch(newer, older, name[newer], name[older]) for newer, older in ranked]


def resembling(ledger: Ledger, people: Sequence[Person], among: Collection[int]) -> list[list[int]]:
    """For each of these people, the students whom they may be, the likeliest first."""
    known = _people(ledger)
    pairs = _alike({place: [person] for place, person in enumerate(people)}, {own: known[own] for own in among})
    found: list[list[int]] = [[] for _ in people]
    for place, student, _ in sorted(pairs, key=lambda pair: -pair[2]):
        found[place].append(student)
    return found


def word_for_word(one: str, other: str) -> bool:
    """Whether each word of the shorter name is a word of the longer, misspelt or cut short. Both are `name_key`s."""
    shorter, longer = sorted((one.split(), other.split()), key=len)
    for word in sorted(shorter, key=len, reverse=True):
        closest = max(longer, key=lambda full: _likeness(word, full))
        if _likeness(word, closest) < _SAME_WORD:
            return False
        longer.remove(closest)
    return True


def _people(ledger: Ledger) -> dict[int, list[Person]]:
    head = roster.heads(ledger)
    found: dict[int, list[Person]] = defaultdict(list)
    for record, aliases in roster.aliases(ledger).items():
        found[head[record]] += aliases
    return found


def _never_together(by_uploads: dict[frozenset[int], list[int]]) -> Iterator[tuple[list[int], list[int]]]:
    """Each set of students, with all those of earlier sets whom no upload holds together with them."""
    others: dict[frozenset[int], list[int]] = defaultdict(list)
    for earlier, later in combinations(by_uploads, 2):
        if earlier.isdisjoint(later):
            others[later] += by_uploads[earlier]
    return ((by_uploads[uploads], students) for uploads, students in others.items())


def _alike(new: dict[int, list[Person]], old: dict[int, list[Person]]) -> list[tuple[int, int, float]]:
    """(new, old, score) for each new name's nearest few. Only a handful get the slow look, word by word."""
    ours = list(_spellings(new))
    theirs = list(_spellings(old))
    if not ours or not theirs:
        return []
    keys = [key for _, key in theirs]
    scores: dict[tuple[int, int], float] = {}
    for start in range(0, len(ours), _ROWS_AT_ONCE):
        some = ours[start : start + _ROWS_AT_ONCE]
        for (one, key), nearest in zip(some, _nearest([key for _, key in some], keys), strict=True):
            fitting = (theirs[column] for column in nearest if word_for_word(key, keys[column]))
            allowed = [
                (other, own) for other, own in fitting if own == key or not _identified_apart(new[one], old[other])
            ]
            for other, own in allowed[:_OFFERED]:
                scores[one, other] = max(scores.get((one, other), 0), fuzz.ratio(key, own))
    return [(*pair, score) for pair, score in scores.items()]


def _nearest(keys: Sequence[str], others: Sequence[str]) -> Iterator[list[int]]:
    """For each key, the positions of the closest few others, and of those that have it or its longest word whole."""
    by_word = defaultdict(list)
    by_longest_word = defaultdict(list)
    for position, other in enumerate(others):
        by_longest_word[max(other.split(), key=len), _is_cut_short(other)].append(position)
        for word in other.split():
            by_word[word].append(position)
    table = process.cdist(keys, others, scorer=fuzz.ratio, score_cutoff=_WORTH_A_LOOK, dtype=np.uint8)
    count = min(_LOOKED_AT, len(others))
    closest = np.argpartition(table, -count, axis=1)[:, -count:]
    for key, scores, found in zip(keys, table, closest, strict=True):
        positions = {position for position in found.tolist() if scores[position]}
        if _is_cut_short(key):
            positions.update(by_word[max(key.split(), key=len)][: _LOOKED_AT * 5])
        for word in key.split():
            positions.update(by_longest_word[word, True][: _LOOKED_AT * 5])
        yield sorted(positions, key=lambda position: (-int(scores[position]), position))


def _is_cut_short(key: str) -> bool:
    """As "Imogen" and "Imogen W" are."""
    return sum(len(word) > 1 for word in key.split()) < 2


def _spellings(people: dict[int, list[Person]]) -> Iterator[tuple[int, str]]:
    for student, aliases in people.items():
        for name in dict.fromkeys(alias.name.partition("@")[0] for alias in aliases if alias.name != alias.id):
            if not any(map(str.isdigit, name)) and (key := name_key(name.replace("_", " "))).strip():
                yield student, key


def _likeness(word: str, other: str) -> float:
    cut_short = word.startswith(other) or other.startswith(word)
    one_slip = min(len(word), len(other)) > 2 and Levenshtein.distance(word, other) == 1
    return max(fuzz.ratio(word, other), _SAME_WORD * (cut_short or one_slip))


def _identified_apart(one: Iterable[Person], other: Iterable[Person]) -> bool:
    """Whether one system gave them different ids, or they have different emails."""
    mine = _identities(one)
    theirs = _identities(other)
    return any(mine[issuer].isdisjoint(theirs[issuer]) for issuer in mine.keys() & theirs.keys())


def _identities(aliases: Iterable[Person]) -> dict[str | None, set[str]]:
    found = defaultdict(set)
    for alias in aliases:
        for issuer, value in ((alias.system, alias.id), (None, alias.email)):
            if value:
                found[issuer].add(fold(value))
    return found
