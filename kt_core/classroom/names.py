"""When two spellings are one name, and which question labels are only a number."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_WORDS = (
    "q|qu|qn|question|item|task|ex|exercise|problem|part|no|nr|n°|#|f|frage|aufgabe|aufg|p|pregunta|ejercicio|ej|"
    "pergunta|questão|exercício|exercice|exo|domanda|esercizio|es|v|vraag|opgave|opg|oppgave|uppgift|fråga|tehtävä|"
    "zadanie|zad|pytanie|úloha|otázka|příklad|zadatak|naloga|feladat|kérdés|soru|uzdevums|užduotis|ülesanne|"
    "задание|задача|вопрос|завдання|ερώτηση|שאלה|س|سؤال|câu|soal|第|問|问题|题|題|문항|문제"
)
_NUMBERED = re.compile(
    rf"(?:(?:{_WORDS})[\s.#_-]*)?(?P<section>[a-e])?\s?(?P<number>\d{{1,3}}(?:[.-]\d{{1,3}})*)"
    r"[\s.]*\(?(?P<part>[a-z])?\)?\s*\(?(?P<subpart>[ivx]{1,4})?[).:]?"
    r"(?:题|題|問|번|feladat|kérdés|soru|uzdevums|užduotis)?"
)
_TYPOGRAPHY = str.maketrans("’‘“”–—−", "''\"\"---")  # what a word processor puts in place of the typed mark
# Letters that Unicode does not take apart into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ACCENTS = re.compile("[\u0300-\u036f]")


_caches: list[Any] = []


def remembered(read: Callable[P, T]) -> Callable[P, T]:
    """Caches a reading of a text that may be a child's name, until `forget_names`."""
    cached: Any = lru_cache(1 << 15)(read)
    _caches.append(cached)
    return cached


def forget_names() -> None:
    """For after an erasure."""
    for cached in _caches:
        cached.cache_clear()


@remembered
def fold(name: str) -> str:
    """The form in which names are compared: one case, single spaces, plain quotes and dashes."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_TYPOGRAPHY)
    return " ".join(name.casefold().split())


def unaccented(text: str) -> str:
    """`fold`, and with no accents."""
    text = fold(text)
    if text.isascii():
        return text
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_LETTERS)


@remembered
def question_number(label: str) -> str | None:
    """ "5a" for "Q. 5a" or "5 (a)"; None for a label that says more than the question's place in a quiz."""
    match = _NUMBERED.fullmatch(fold(label))
    if match is None:
        return None
    section, number, part, subpart = match.groups("")
    return section + (number.lstrip("0") or "0") + part + subpart


def loosely(label: str) -> str:
    """The form in which a typed question is matched to a file's: its number if it is only that, else `fold`."""
    return question_number(label) or fold(label)
