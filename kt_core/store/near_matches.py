"""Pairs of students who may be one person under two spellings. They are only ever offered to the teacher."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from kt_core.classroom.names import fold
from kt_core.importing import name_key
from kt_core.store import roster
from kt_core.store.ledger import Ledger, Listing, once

_WORTH_A_LOOK = 70  # similarity of two whole names, out of 100
_SAME_WORD = 70  # Whitacre and Whitaker score 75
_LARGE_BLOCK = 100


class NearMatch(NamedTuple):
    newer: int
    older: int
    newer_name: str
    older_name: str


class _Spelling(NamedTuple):
    student: int
    key: str
    uploads: frozenset[int]


@once
def near_matches(ledger: Ledger) -> list[NearMatch]:
    """The likeliest first. Two who are in one file are two people, and a name with a digit is an id."""
    if len(ledger.answers) < 2:
        return []
    listed, head = roster.listings(ledger), roster.heads(ledger)
    settled = {frozenset(map(head.get, pair)) for pair in ledger.lookalikes}
    scores: dict[tuple[int, int], float] = {}
    for one, other in chain.from_iterable(map(_similar, _blocks(list(_spellings(listed))))):
        pair = max(one.student, other.student), min(one.student, other.student)
        if frozenset(pair) in settled or not _word_for_word(one.key, other.key):
            continue
        if one.key == other.key or not _identified_apart(listed[one.student], listed[other.student]):
            scores[pair] = max(scores.get(pair, 0), fuzz.ratio(one.key, other.key))
    names = roster.table(ledger).student.to_dict() if scores else {}
    ranked = sorted(scores, key=lambda pair: (-scores[pair], pair))
    return [NearMatch(newer, older, names[newer], names[older]) for newer, older in ranked]


def _spellings(listed: dict[int, list[Listing]]) -> Iterator[_Spelling]:
    for student, own in listed.items():
        uploads = frozenset(listing.step for listing in own)
        for name in {listing.name.partition("@")[0] for listing in own if listing.name != listing.id}:
            if name and not any(character.isdigit() for character in name):
                yield _Spelling(student, name_key(name.replace("_", " ")), uploads)


def _blocks(spellings: list[_Spelling]) -> Iterator[list[_Spelling]]:
    """Names with a word that starts alike. Where those are many, another word must have the same initial as well."""
    blocks: dict[str, list[_Spelling]] = defaultdict(list)
    for spelling in spellings:
        letters = 2 if spelling.key.isascii() else 1  # a Chinese name has only two or three
        for start in {word[:length] for word in spelling.key.split() for length in (letters, 2)}:
            blocks[start].append(spelling)
    for start, block in blocks.items():
        parts = defaultdict(list)
        for spelling in block:
            initials = {word[:1] for word in spelling.key.split() if not word.startswith(start)}
            for initial in (initials if len(block) > _LARGE_BLOCK else None) or {""}:
                parts[initial].append(spelling)
        yield from parts.values()


def _similar(block: list[_Spelling]) -> Iterator[tuple[_Spelling, _Spelling]]:
    """The pairs worth a closer look, among those that no upload holds together."""
    by_uploads = defaultdict(list)
    for spelling in block:
        by_uploads[spelling.uploads].append(spelling)
    for (uploads, own), (elsewhere, others) in combinations(by_uploads.items(), 2):
        if uploads.isdisjoint(elsewhere):
            keys = [s.key for s in own], [s.key for s in others]
            scores = process.cdist(*keys, scorer=fuzz.token_set_ratio, score_cutoff=_WORTH_A_LOOK, dtype=np.uint8)
            yield from ((own[row], others[column]) for row, column in np.argwhere(scores).tolist())


def _word_for_word(one: str, other: str) -> bool:
    """Whether each word of the shorter name is a word of the longer, misspelt or cut short."""
    shorter, longer = sorted((one.split(), other.split()), key=len)
    for word in sorted(shorter, key=len, reverse=True):
        closest = max(longer, key=lambda full: _likeness(word, full))
        if _likeness(word, closest) < _SAME_WORD:
            return False
        longer.remove(closest)
    return True


def _likeness(word: str, other: str) -> float:
    cut_short = word.startswith(other) or other.startswith(word)
    one_slip = min(len(word), len(other)) > 2 and Levenshtein.distance(word, other) == 1
    return max(fuzz.ratio(word, other), _SAME_WORD * (cut_short or one_slip))


def _identified_apart(one: list[Listing], other: list[Listing]) -> bool:
    """Whether one system gave them different ids, or they have different emails."""
    mine, theirs = _identities(one), _identities(other)
    return any(mine[issuer].isdisjoint(theirs[issuer]) for issuer in mine.keys() & theirs.keys())


def _identities(own: list[Listing]) -> dict[str | None, set[str]]:
    found = defaultdict(set)
    for listing in own:
        for issuer, value in ((listing.system, listing.id), (None, listing.email)):
            if value:
                found[issuer].add(fold(value))
    return found
