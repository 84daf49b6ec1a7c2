"""When two spellings name one concept, and which spelling is kept."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kt_core.classroom.names import fold, unaccented

_WORDS = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")
_LETTERS_A_SLIP = 5
_MOST_SLIPS = 2


def usual_spellings(names: Iterable[str], apart: Collection[str] = ()) -> dict[str, str]:
    """Maps each spelling to the commonest one that differs from it only in case or spacing. Those `apart` stay."""
    counts, usual = Counter(names), dict[str, str]()
    for name in sorted(counts, key=lambda name: (name not in apart, -counts[name])):
        usual.setdefault(fold(name), name)
    return {name: name if name in apart else usual[fold(name)] for name in counts}


def near_spellings(names: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """For each name that may be a known one misspelt, in the plural or with "&" for "and", that one."""
    if not names or not known:
        return {}
    ours = list(map(_letters, names))
    theirs = list(map(_letters, known))
    found = {}
    for name, own in zip(names, ours, strict=True):
        slips = min(len(own) // _LETTERS_A_SLIP, _MOST_SLIPS)
        # "Circles 1" and "Circles 2" are two concepts.
        near = process.extract(own, theirs, scorer=OSA.distance, score_cutoff=slips)
        if fitting := [at for other, _, at in near if _DIGITS.findall(other) == _DIGITS.findall(own)]:
            found[name] = known[fitting[0]]
    return found


def _letters(name: str) -> str:
    return " ".join(word.removesuffix("s") for word in _WORDS.findall(unaccented(name).replace("&", " and ")))


def twins(names: Iterable[str]) -> set[str]:
    """The names that differ from another of them only in case or spacing."""
    distinct = set(names)
    counts = Counter(map(fold, distinct))
    return {name for name in distinct if counts[fold(name)] > 1}


def told_apart(prerequisites: Iterable[object], concepts: Iterable[object]) -> set[str]:
    """The twins that a graph shows to be two concepts: one needs the other, or each is declared in a row of its own."""
    rows = [
        [name for name in row if isinstance(name, str) and name] for row in zip(prerequisites, concepts, strict=True)
    ]
    return twins(row[0] for row in rows if len(row) == 1).union(*map(twins, rows))
