"""Cutting a text into the words that names are made of."""

from collections.abc import Container, Iterator
from typing import NamedTuple

import regex

from kt_core.classroom.names import unaccented

# Scripts that put no space between words, or that join a name to the particle after it.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUN = regex.compile(
    rf"(?V1)(?P<unspaced>[{_UNSPACED}]+)|\d+|[\p{{L}}--[{_UNSPACED}]][[\p{{L}}\p{{M}}\p{{Cf}}]--[{_UNSPACED}]]*"
)
_NEXT_CAPITAL = regex.compile(r"(?<=\p{Ll}\p{M}*)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})")  # "AnnLee", "ALee"
_UNSEEN = regex.compile(r"[\p{Cf}\u0591-\u05c7\u064b-\u065f]")  # invisible marks, and Hebrew and Arabic vowel points
_LONGEST_UNSPACED = 24  # characters of a name


class Word(NamedTuple):
    start: int
    end: int
    key: str  # with no case or accent
    lower: bool  # written with a small first letter
    gap: str  # what stands between it and the word before


def key_of(word: str) -> str:
    return unaccented(word if word.isascii() else _UNSEEN.sub("", word))


def is_unspaced(word: str) -> bool:
    return (run := _RUN.fullmatch(word)) is not None and run["unspaced"] is not None


def runs_of(text: str) -> list[str]:
    """Each run of letters or of digits, as written."""
    return [run[0] for run in _RUN.finditer(text)]


def at_capitals(run: str) -> list[str]:
    return _NEXT_CAPITAL.split(run)


def words_of(text: str, known: Container[str]) -> list[Word]:
    """A run of letters is cut at its inner capitals unless it is `known`, and an unspaced one around what is."""
    words: list[Word] = []
    end = 0
    for run in _RUN.finditer(text):
        start = run.start()
        for piece in _pieces(run[0], known, unspaced=run["unspaced"] is not None):
            words.append(Word(start, start + len(piece), key_of(piece), piece[0].islower(), text[end:start]))
            start = end = start + len(piece)
    return words


def _pieces(run: str, known: Container[str], unspaced: bool) -> Iterator[str]:
    if key_of(run) in known:
        yield run
    elif not unspaced:
        yield from at_capitals(run)
    else:
        at = 0
        while at < len(run):
            longest_first = (run[at : at + size] for size in range(min(_LONGEST_UNSPACED, len(run) - at), 1, -1))
            piece = next((piece for piece in longest_first if key_of(piece) in known), run[at])
            yield piece
            at += len(piece)
