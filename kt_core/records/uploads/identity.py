"""When a person in a file is a student who is already known: by email, by id or by name, with no rival."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from kt_core.classroom.names import fold, unaccented
from kt_core.importing.people import Person, name_key
from kt_core.records.near_matches import word_for_word

Key = TypeVar("Key", bound=Hashable)


def match_people(known: Iterable[tuple[Key, Person]], new: Sequence[Person]) -> list[Key | None]:
    """For each of one file's people, the known student that they are, or None.

    A student may be known under several spellings and ids, each a pair with the same key. A match needs the same
    email, id or name, nothing that contradicts it, and no rival on either side. Two of `new` never share a match.
    """
    aliases: dict[Key, list[Person]] = defaultdict(list)
    for key, person in known:
        aliases[key].append(person)
    matches: list[Key | None] = [None] * len(new)
    for clues, allowed in _EVIDENCE:
        unmatched = [position for position, match in enumerate(matches) if match is None]
        index = defaultdict(set)
        for key in aliases.keys() - set(matches) if unmatched else ():
            for alias in aliases[key]:
                for clue in clues(alias):
                    index[clue].add(key)
        fits = {
            position: {
                key
                for clue in clues(new[position])
                for key in index.get(clue, ())
                if allowed(new[position], aliases[key])
            }
            for position in (unmatched if index else ())
        }
        claims = Counter(key for keys in fits.values() for key in keys)
        for position, keys in fits.items():
            if len(keys) == 1 and claims[key := keys.pop()] == 1:
                matches[position] = key
    return matches


def is_identified(person: Person, aliases: Iterable[Person]) -> bool:
    """Whether an email or an id shows who they are, and not a name alone. A name with a digit is an id."""
    own = _identifiers(person)
    return any(not own.isdisjoint(_identifiers(alias)) for alias in aliases)


def could_be(person: Person, aliases: list[Person]) -> bool:
    """Whether no id or email shows that they are somebody else."""
    # A spreadsheet drops an id's leading zeros when it saves.
    ids = {fold(alias.id).lstrip("0") for alias in aliases if alias.id and alias.system == person.system}
    emails = {fold(alias.email) for alias in aliases if alias.email}
    other_id = person.id and ids and fold(person.id).lstrip("0") not in ids
    return not other_id and not (person.email and emails and fold(person.email) not in emails)


def _identifiers(person: Person) -> set[str]:
    name = person.name if any(map(str.isdigit, person.name)) else ""
    return {fold(person.email), fold(person.id).lstrip("0"), fold(name)} - {""}


def _same_id_counts(person: Person, aliases: list[Person]) -> bool:
    # Id 7 may be only a place in a list, so the names must have something in common where there are any.
    words = {word for alias in aliases if alias.named for word in name_key(alias.name).split()}
    return not (person.named and words) or not words.isdisjoint(name_key(person.name).split())


def _is_a_bare_id(person: Person, aliases: list[Person]) -> bool:
    """A log's "40110" is the student who has that id and a name."""
    pairs = (pair for alias in aliases for pair in ((person, alias), (alias, person)))
    return any(not bare.id and fold(bare.name) == fold(other.id) for bare, other in pairs)


def _ids(person: Person) -> list[str]:
    return [fold(person.id)] if person.id else []


def _mailbox(person: Person) -> str:
    return re.sub(r"[\W\d_]", "", unaccented(person.email.partition("@")[0]))


def _mailboxes(person: Person) -> list[str]:
    """Their own, and those that a school would make of their name: jhall, jackhall, hallj and halljack."""
    words = [re.sub(r"[\W_]", "", word) for word in unaccented(person.name).split()] if person.named else []
    if len(words) < 2 or min(len(words[0]), len(words[-1])) < 2:
        return [_mailbox(person)] if person.email else []
    first, last = words[0], words[-1]
    made = [first[0] + last, first + last, last + first[0], last + first]
    return [*made, _mailbox(person)] if person.email else made


def email_spells_the_name(person: Person, aliases: list[Person]) -> bool:
    """ "Jack H" with jhall@school.example is the markbook's Jack Hall."""
    pairs = (pair for alias in aliases for pair in ((person, alias), (alias, person)))
    return could_be(person, aliases) and any(
        typed.email
        and typed.named
        and not listed.email
        and _mailbox(typed) in _mailboxes(listed)
        and word_for_word(name_key(typed.name), name_key(listed.name))
        for typed, listed in pairs
    )


class _Evidence(NamedTuple):
    clues: Callable[[Person], list[str]]  # two people who share one are worth a look
    allowed: Callable[[Person, list[Person]], bool]


# Strongest first.
_EVIDENCE = [
    _Evidence(lambda person: [fold(person.email)] if person.email else [], lambda person, aliases: True),
    _Evidence(_ids, _same_id_counts),
    _Evidence(lambda person: [fold(person.name)], could_be),
    _Evidence(lambda person: [name_key(person.name)], could_be),
    _Evidence(lambda person: [fold(person.name), *_ids(person)], _is_a_bare_id),
    _Evidence(_mailboxes, email_spells_the_name),
]
