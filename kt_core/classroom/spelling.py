"""When two spellings name one concept, and which spelling is kept."""

from collections import Counter
from collections.abc import Collection, Iterable

from kt_core.classroom.names import fold


def usual_spellings(names: Iterable[str], apart: Collection[str] = ()) -> dict[str, str]:
    """Maps each spelling to the commonest one that differs from it only in case or spacing. Those `apart` stay."""
    counts, usual = Counter(names), dict[str, str]()
    for name in sorted(counts, key=lambda name: (name not in apart, -counts[name])):
        usual.setdefault(fold(name), name)
    return {name: name if name in apart else usual[fold(name)] for name in counts}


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
