"""Putting something else where a text mentions a student."""

from collections.abc import Hashable, Iterable
from string import ascii_uppercase

from kt_core.classroom.mentions.finder import Mention, NameFinder


def replaced(text: str, replacements: Iterable[tuple[Mention, str]]) -> str:
    """`text` with each of these mentions, which are in order, replaced."""
    pieces = []
    end = 0
    for mention, stand_in in replacements:
        pieces += [text[end : mention.start], stand_in]
        end = mention.end
    return "".join(pieces) + text[end:]


class Mask:
    """Replaces every student but `reader` by "Student A", "Student B"..., with the same letter in every text.

    The letters go by first appearance, and are never the numbers of projector mode's rows: a class that remembers
    who was in a question would learn that student's row.
    """

    def __init__(self, finder: NameFinder, reader: Hashable = None) -> None:
        self._finder = finder
        self._reader = reader
        self._places: dict[frozenset[Hashable], int] = {}

    def __call__(self, text: str) -> str:
        others = [mention for mention in self._finder.find(text) if self._hides(mention)]
        return replaced(text, [(mention, self._stand_in(mention)) for mention in others])

    def _hides(self, mention: Mention) -> bool:
        return mention.kind != "word" and self._reader not in mention.students

    def _stand_in(self, mention: Mention) -> str:
        place = self._places.setdefault(mention.students, len(self._places))
        laps, letter = divmod(place, len(ascii_uppercase))
        return f"Student {ascii_uppercase[letter]}{laps or ''}"
