"""A student as one file knows them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kt_core.classroom.names import fold, unaccented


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


def name_key(name: str) -> str:
    """Equal for one name in any order, case or accent. A name with digits is an id, and keeps its order."""
    if any(character.isdigit() for character in name):
        return fold(name)
    return " ".join(sorted(re.split(r"[\s,.\-‐–]+", unaccented(name).replace("'", "")))).strip() or name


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
