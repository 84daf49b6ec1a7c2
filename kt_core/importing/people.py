"""Who is who: a student as one file knows them, and the same student in another file."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from kt_core.classroom.names import fold

Key = TypeVar("Key", bound=Hashable)

# Letters that Unicode does not take apart into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": ""})
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Person:
    """`name` is "First Last", or the id or email where the file has no name. Unknown parts are ""."""

    name: str
    id: str = ""
    email: str = ""
    section: str = ""
    system: str = ""  # who issued the id: Canvas and ZipGrade number the same child differently

    @property
    def named(self) -> bool:
        return self.name not in (self.id, self.email)


def unaccented(text: str) -> str:
    text = fold(text)
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def name_key(name: str) -> str:
    """Equal for one name in any order, case or accent. A name with digits is an id, and keeps its order."""
    if any(character.isdigit() for character in name):
        return fold(name)
    return " ".join(sorted(re.split(r"[\s,.\-‐–]+", unaccented(name).translate(_PLAIN_LETTERS)))).strip() or name


def match_people(known: Iterable[tuple[Key, Person]], new: Sequence[Person]) -> list[Key | None]:
    """For each of one file's people, the known student that they certainly are, or None.

    A student may be known under several spellings and ids, each a pair with the same key. A match needs the same
    email, id or name, nothing that contradicts it, and no rival on either side. Two of `new` never share a match.
    """
    aliases: dict[Key, list[Person]] = defaultdict(list)
    for key, person in known:
        aliases[key].append(person)
    matches: list[Key | None] = [None] * len(new)
    for clues, allowed in _EVIDENCE:
        taken, index = set(matches), defaultdict(set)
        for key in aliases.keys() - taken:
            for alias in aliases[key]:
                for clue in clues(alias):
                    index[clue].add(key)
        fits = {
            position: {key for clue in clues(person) for key in index.get(clue, ()) if allowed(person, aliases[key])}
            for position, person in enumerate(new)
            if index and matches[position] is None
        }
        claims = Counter(key for keys in fits.values() for key in keys)
        for position, keys in fits.items():
            if len(keys) == 1 and claims[key := keys.pop()] == 1:
                matches[position] = key
    return matches


def display_names(people: Sequence[Person]) -> list[str]:
    """Each person's name, as "Name (id)" where several share it. No two are alike."""
    namesakes = Counter(fold(person.name) for person in people)
    return distinguished(
        f"{person.name} ({tag})"
        if namesakes[fold(person.name)] > 1 and person.named and (tag := person.id or person.email)
        else person.name
        for person in people
    )


def distinguished(names: Iterable[str]) -> list[str]:
    """The names, with " (2)", " (3)"... after each repeat."""
    result: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        unique = name
        while unique in result:
            repeats[name] += 1
            unique = f"{name} ({repeats[name] + 1})"
        result[unique] = None
    return list(result)


def _same_id_counts(person: Person, aliases: list[Person]) -> bool:
    # Id 7 may be only a place in a list, so the names must have something in common where there are any.
    words = {word for alias in aliases if alias.named for word in name_key(alias.name).split()}
    return not (person.named and words) or not words.isdisjoint(name_key(person.name).split())


def _same_name_counts(person: Person, aliases: list[Person]) -> bool:
    # A spreadsheet drops an id's leading zeros when it saves.
    ids = {fold(alias.id).lstrip("0") for alias in aliases if alias.id and alias.system == person.system}
    emails = {fold(alias.email) for alias in aliases if alias.email}
    other_id = person.id and ids and fold(person.id).lstrip("0") not in ids
    return not other_id and not (person.email and emails and fold(person.email) not in emails)


def _ids(person: Person) -> list[str]:
    return [fold(person.id)] if person.id else []


# Strongest first. The last step finds a log's bare "40110" among students who have that id and a name.
_EVIDENCE: list[tuple[Callable[[Person], list[str]], Callable[[Person, list[Person]], bool]]] = [
    (lambda person: [fold(person.email)] if person.email else [], lambda person, aliases: True),
    (_ids, _same_id_counts),
    (lambda person: [fold(person.name)], _same_name_counts),
    (lambda person: [name_key(person.name)], _same_name_counts),
    (
        lambda person: [fold(person.name), *_ids(person)],
        lambda person, aliases: any(
            (not bare.id and fold(bare.name) == fold(other.id))
            for alias in aliases
            for bare, other in ((person, alias), (alias, person))
        ),
    ),
]
