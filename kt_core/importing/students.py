"""Which columns say who a row is, and which rows of one file are the same student."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np

from kt_core.classroom import limits
from kt_core.classroom.names import fold
from kt_core.errors import excerpt, listed
from kt_core.importing import headings
from kt_core.importing.cells import Texts, combinations
from kt_core.importing.people import Person, name_key
from kt_core.importing.roles import Role
from kt_core.importing.table import Table

_NAME = r"[^\W\d_](?:[^\d,=+@<>()\[\]*/\\&;:!?\"]*)"
NAME = re.compile(_NAME)
_LAST_FIRST = re.compile(rf"({_NAME}),\s*(?!(?:jr|sr|ii|iii|iv)\.?$)({_NAME})", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^\d{1,3}[.)] (?=\D+ \D+$)")  # "12. Ann Roe" is 13 once somebody joins
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_NAME_WORDS = frozenset(headings.keys("name, names, nom, nombre, nome, naam, namn, navn, nimi, имя, фио"))
_FIRST_WORDS = frozenset(("given", *headings.FIRST_NAME))
_LAST_WORDS = frozenset(("family", *headings.LAST_NAME))
_SOMEONE_ELSE = frozenset(headings.keys("teacher, teachers, school, class, team, group, partner, parent, tutor, user"))


@dataclass(frozen=True)
class Who:
    """Column positions. The `name` columns are joined in order."""

    name: tuple[int, ...] = ()
    id: int | None = None
    email: int | None = None
    section: int | None = None
    one_row_each: bool = False  # as in a class list
    namesakes: bool = False  # whether rows with one name are different students

    @property
    def columns(self) -> list[int]:
        """Those that identify a student, the most readable first."""
        return [column for column in (*self.name, self.id, self.email) if column is not None]


def by_headings(table: Table, among: Iterable[int] | None = None, ids: tuple[str, ...] = headings.STUDENT_ID) -> Who:
    """The identity columns that have a usual heading."""
    among = list(table.columns if among is None else among)
    first, last, full, student = (
        table.find(*names, among=among)
        for names in (headings.FIRST_NAME, headings.LAST_NAME, headings.FULL_NAME, headings.STUDENT)
    )
    # "Name" beside "Vorname" is the surname, and "Nombre" beside "Apellidos" is the first name.
    parts = (full if first is None else first, full if last is None else last)
    name = tuple(dict.fromkeys(column for column in parts if column is not None))
    own_id = table.find(*ids, among=[column for column in among if table.keys[column] in ids and table.sample(column)])
    if student is not None and (not name or not table.mostly(student, re.compile(r"\d").search)):
        name = name if first is not None or last is not None else (student,)
    elif own_id is None:
        own_id = student
    email = table.find(*headings.EMAIL, among=among)
    return Who(name, own_id, email, table.find(*headings.SECTION, among=among))


def give_roles(table: Table, who: Who) -> None:
    """To these columns, unless the teacher has given the same role to others."""
    roles = table.column_roles
    for role, columns in ((Role.STUDENT, who.name), (Role.ID, (who.id, who.email)), (Role.CLASS, (who.section,))):
        for column in () if role in roles.chosen.values() and role != Role.STUDENT else columns:
            # A chosen column of surnames goes with the first names that were found.
            if role != Role.STUDENT or all(roles.chosen[c] != role or c in who.name for c in roles.chosen):
                roles.set(column, role)


def by_roles(table: Table) -> Who:
    roles, mapping = table.column_roles, table.options.mapping
    name, ids = roles.having(Role.STUDENT), roles.having(Role.ID)
    order = [column for column, role in roles.found.items() if role == Role.STUDENT]
    if mapping:
        order = [list(map(fold, table.form().columns)).index(fold(own)) for own in mapping.student]
    elif len(order) < len(name):
        order = list(by_headings(table, name).name)
    emails = [c for c in ids if table.keys[c] in headings.EMAIL or (len(ids) > 1 and table.mostly(c, _EMAIL.fullmatch))]
    own_id = next((column for column in ids if column not in emails[:1]), None)
    name = order if sorted(order) == name else name
    return Who(tuple(name), own_id, next(iter(emails), None), roles.first(Role.CLASS))


def with_email(table: Table, who: Who, among: Iterable[int]) -> Who:
    """Adds the column of emails whatever its heading."""
    email = next((column for column in among if table.mostly(column, _EMAIL.fullmatch)), who.email)
    return replace(who, email=email)


def by_form_questions(table: Table, asked: Mapping[int, bool]) -> Who:
    """The questions of a form that ask who is answering. `asked` says of each response column whether it is scored."""
    asking: dict[str, list[int]] = defaultdict(list)
    for column in sorted(asked, key=lambda column: len(table.header[column])):
        asking[_part_of_name(table.header[column], asked[column])].append(column)
    name = dict.fromkeys(column for part in ("first", "last") for column in (asking[part] or asking["full"])[:1])
    unscored = [column for column, scored in asked.items() if not scored]
    if not name and (likely := [column for column in unscored if _holds_names(table, column)]):
        name = {likely[0]: None}
        table.assume(f"The students' names were taken from {excerpt(table.header[likely[0]])}.", "columns")
    return replace(with_email(table, by_headings(table, unscored), unscored), name=tuple(name))


def _part_of_name(question: str, scored: bool) -> str:
    """Which it asks for: "first", "last", "full" or none. A question with points, like "Name a prime", is none."""
    question = re.sub(r"\d+$|^\d+\W+", "", question)
    words = set(headings.words(question))
    exact = re.sub("^(whatis|whats|enter|pleaseenter)?(your)?", "", headings.key(question))
    if scored and exact not in (*headings.FULL_NAME, "firstname", "lastname", "surname"):
        return ""
    if words & _SOMEONE_ELSE and "and" not in words:
        return ""
    is_first, is_last = (bool(words & known) for known in (_FIRST_WORDS, _LAST_WORDS))
    named = bool(words & _NAME_WORDS) or exact in (*headings.FULL_NAME, *headings.STUDENT)
    if is_first != is_last and (named or len(words) == 1 or not words & {"first", "last", "given", "family"}):
        return "first" if is_first else "last"
    return "full" if named else ""


def _holds_names(table: Table, column: int) -> bool:
    sample = table.sample(column)
    return len(set(sample)) > 0.7 * len(sample) and table.mostly(
        column, lambda text: NAME.fullmatch(text) and 1 < len(text.split()) < 5 and text.split()[-1][0].isupper()
    )


def names(table: Table, who: Who) -> Texts:
    """Each row's name as "First Last"."""
    texts = table.texts(who.name[0] if who.name else None)
    for column in who.name[1:]:
        texts = texts.joined(table.texts(column), "{} {}".format)
    return texts.renamed(lambda name: _first_last(name, turn=len(who.name) == 1))


def _first_last(name: str, turn: bool) -> str:
    if name.isalnum():
        return name
    name = _LIST_NUMBER.sub("", " ".join(name.split()))
    match = _LAST_FIRST.fullmatch(name) if turn and "," in name else None
    return f"{match[2]} {match[1].strip()}" if match else name


def told_apart(table: Table, who: Who) -> Texts:
    """The names. In a class list with no ids, namesakes in different sections become "Name (section)"."""
    name = names(table, who)
    if not who.columns and table.options.anonymous:
        filled = np.cumsum(table.kept & ~table.block(table.columns).blank.all(axis=1))
        return Texts(filled, [str(place) for place in range(filled.max(initial=0) + 1)])
    if who.namesakes:
        apart = told_apart(table, replace(who, namesakes=False))
        return apart.counted_within(np.where(table.kept, 0, table.rows))
    if not who.one_row_each or who.section is None or len(who.columns) > len(who.name):
        return name
    section = table.texts(who.section)
    sections = Counter(own for own, label in combinations(name, section)[1] if own and label)
    return name.joined(section, lambda own, label: f"{own} ({label})" if sections[own] > 1 and label else own)


def identify(table: Table, who: Who, system: str) -> tuple[np.ndarray, list[Person]]:
    """Each row's place in the list of people. A row that names nobody gets a person whose name is ""."""
    name, own_id = told_apart(table, who), table.texts(who.id).renamed(lambda text: text if text.strip("-") else "")
    email = table.texts(who.email).renamed(lambda text: text if "@" in text or who.columns == [who.email] else "")
    for column, texts in ((next(iter(who.name), None), name), (who.id, own_id), (who.email, email)):
        if column is not None:
            too_long = texts.where(lambda text: len(text) > limits.NAME_LENGTH)
            table.reject(too_long, column, f"is longer than {limits.NAME_LENGTH} characters", "Shorten it")
    codes, spellings = combinations(name, own_id, email, table.texts(who.section))
    # A label such as "MAX" must not lend its spelling to a student.
    labels = set(codes[~table.kept].tolist()) - set(codes[table.kept].tolist()) if who.one_row_each else set()
    people, places = _merge([_person(*spelling, system=system) for spelling in spellings], labels)
    merged = {(spelling[0], people[place].name) for spelling, place in zip(spellings, places, strict=True)}
    if others := sorted(f"{excerpt(a)} is {excerpt(b)}" for a, b in merged if a and a != b):
        table.assume(f"Going by ids, emails and spelling, {listed(others[:3], len(others))}.")
    return np.array(places, np.int32)[codes], people


def _person(*cells: str, system: str) -> Person:
    name, own_id, email, section = cells
    return Person(name, own_id, email or next(filter(_EMAIL.fullmatch, (own_id, name)), ""), section, system)


def _merge(spellings: list[Person], last: set[int]) -> tuple[list[Person], list[int]]:
    """Rows with an id go first, so that a row without one can join the only student whom it fits."""
    people: list[Person] = []
    places = [0] * len(spellings)
    index: dict[tuple[int, str], list[int]] = defaultdict(list)
    for position in sorted(
        range(len(spellings)), key=lambda i: (i in last, not spellings[i].id, not spellings[i].email)
    ):
        new = spellings[position]
        clues = [(kind, text) for kind, text in enumerate((new.id, fold(new.email), fold(new.name))) if text]
        fits = ([place for place in index.get(clue, ())[-50:] if _fits(new, people[place], clue[0])] for clue in clues)
        place = next((found[0] for found in fits if len(found) == 1), None)
        if place is None:
            # Rows that could be either of two namesakes stay together, as a third student.
            place = next(
                (p for clue in clues for p in index.get(clue, ())[-1:] if _same_clues(people[p], new)), len(people)
            )
        if place == len(people):
            people.append(new)
        elif (old := people[place]) != new:
            people[place] = Person(*(was or now for was, now in zip(astuple(old), astuple(new), strict=True)))
        for clue in clues:
            if place not in index[clue][-50:]:
                index[clue].append(place)
        places[position] = place
    return [person if person.name else replace(person, name=person.id or person.email) for person in people], places


def _fits(new: Person, old: Person, clue: int) -> bool:
    """Whether two rows that share an id (clue 0), an email (1) or a name (2) are one student."""
    words = [set(name_key(person.name).split()) for person in (new, old)]
    strangers = all(words) and words[0].isdisjoint(words[1])
    if clue == 0:  # two classes may both have a number 7
        return not strangers
    if clue == 1 and strangers and min(map(len, words)) > 1:  # two full names from one shared device
        return False
    differ = [
        bool(own and theirs and fold(own) != fold(theirs)) for own, theirs in ((new.id, old.id), (new.email, old.email))
    ]
    return not any(differ[:clue])


def _same_clues(one: Person, other: Person) -> bool:
    return (fold(one.name), one.id, one.email) == (fold(other.name), other.id, other.email)
