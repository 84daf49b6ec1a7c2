"""The error for bad data, and a collector that reports all of a file's problems at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

SHOWN_ROWS = 5
SHOWN_PROBLEMS = 20


class DataError(ValueError):
    """The user's data cannot be used. The message says where, why, and what to do."""


def excerpt(value: object, width: int = 60) -> str:
    """A cell's value in quotes, short enough for a message."""
    text = str(value)
    return f'"{text if len(text) <= width else text[: width - 1] + "…"}"'


@dataclass
class Problems:
    """What is wrong with one file or frame, called `source` in the message."""

    source: str
    found: list[str] = field(default_factory=list)

    def add(self, fault: str, remedy: str, rows: Sequence[object] = (), column: str | None = None) -> None:
        place = [self.source]
        if len(rows):
            place.append(f"{'row' if len(rows) == 1 else 'rows'} {listed(map(str, rows[:SHOWN_ROWS]), len(rows))}")
        if column is not None:
            place.append(f"column {excerpt(column)}")
        self.found.append(f"{', '.join(place)}: {fault}. {remedy}.")

    def raise_if_any(self) -> None:
        if self.found:
            more = len(self.found) - SHOWN_PROBLEMS
            raise DataError("\n".join(self.found[:SHOWN_PROBLEMS] + ([f"And {more:,} more."] if more > 0 else [])))


def listed(items: Iterable[str], total: int | None = None) -> str:
    """ "a, b and c", or "a, b and 7 more" when the items are the first of `total`."""
    words = list(items)
    if total is not None and total > len(words):
        words.append(f"{total - len(words):,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
