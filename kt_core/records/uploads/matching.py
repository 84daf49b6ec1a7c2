"""Who each of a file's people is, and in which class. Nothing about them is written yet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from kt_core.classroom.names import fold
from kt_core.classroom.runs import compact, repeated
from kt_core.importing import Person, Receipt
from kt_core.importing.titles import title_of
from kt_core.records import roster
from kt_core.records.ledger import Ledger, derived
from kt_core.records.uploads import classes
from kt_core.records.uploads.classes import SEVERAL, Group, label_key
from kt_core.records.uploads.earlier import NOBODY
from kt_core.records.uploads.identity import could_be, is_identified, match_people
from kt_core.records.uploads.parts import is_sheet
from kt_core.records.uploads.preview import MOST_QUERIES, Certainty, Interview

_FEW = 0.25  # of both a file's students and a class's: so small an overlap may be two sets with a namesake


@dataclass
class Matches:
    """Each list has an entry for each person, and each set or dict is by a person's position."""

    people: list[Person]  # those with marks, then those who are only listed
    labels: list[str]  # the class that the file gives them
    known: list[int | None]  # their record in the ledger
    home: list[int] = field(default_factory=list)  # the class of their group
    class_of_label: dict[str, int] = field(default_factory=dict)  # by `label_key`
    presumed: set[int] = field(default_factory=set)  # the match may be wrong, so it is made as a merge
    corrected: set[int] = field(default_factory=set)  # the file corrects their name
    doubts: dict[int, tuple[list[int], Certainty]] = field(default_factory=dict)  # who else they may be
    separated: set[int] = field(default_factory=set)  # records whose presumed merge this file disproves
    strays: dict[int, int] = field(default_factory=dict)  # records that were only a wrong name for another student

    def students(self, ledger: Ledger) -> np.ndarray:
        head = roster.heads(ledger)
        return np.array([NOBODY if own is None else own if own in self.separated else head[own] for own in self.known])

    def sat_in(self, ledger: Ledger, receipt: Receipt, records: Sequence[int]) -> np.ndarray:
        """Each answer's class. A student who has changed class sat an old paper in the old one."""
        answers = receipt.answers
        if len(ledger.classes) == 1:
            return repeated(np.int32(ledger.class_id), len(answers))
        head = roster.heads(ledger)
        ever = roster.classes_ever(ledger)
        own_class = [
            home if home in ever[head[record]] else ledger.students[head[record]].class_id
            for record, home in zip(records, self.home, strict=True)
        ]
        person = answers.student.array.codes
        label = answers["class"].array.codes
        by_label = np.array([*(self.class_of_label[label_key(own)] for own in answers["class"].cat.categories), 0])
        elsewhere = (by_label[label] != np.array(self.home)[person]) & (label >= 0)
        return compact(np.where(elsewhere, by_label[label], np.array(own_class)[person]).astype(np.int32))


def match(ledger: Ledger, receipt: Receipt, interview: Interview, split: bool | None) -> tuple[Ledger, Matches]:
    """Adds the classes that are new."""
    sheet = is_sheet(receipt)
    people = [*receipt.people, *(receipt.absent if sheet else ())]
    in_use = set(classes.in_use(ledger))
    head = roster.heads(ledger)
    records = {
        own: known for own, known in roster.aliases(ledger).items() if ledger.students[head[own]].class_id in in_use
    }
    side_by_side = _side_by_side(ledger, records, people)
    aliases: dict[int, list[Person]] = defaultdict(list)
    for record, known in records.items():
        aliases[record if record in side_by_side else head[record]] += known

    labels = [person.section or receipt.class_name for person in people]
    matches = Matches(people, labels, _matched(aliases, aliases.keys(), people))
    matches.separated = {own for own in side_by_side if ledger.students[own].presumed}
    groups = _groups(ledger, matches, receipt)
    ledger, homes = classes.homes(ledger, groups, interview, split)
    matches.class_of_label = {label_key(group.label): home for group, home in zip(groups, homes, strict=True)}
    usual = {label_key(group.label): group.label for group in groups}
    keys = {label: label_key(label) for label in set(labels)}
    matches.labels = [usual[keys[label]] for label in labels]
    matches.home = [matches.class_of_label[keys[label]] for label in labels]
    if aliases:
        if len(in_use) > 1:
            _match_within_classes(ledger, matches, aliases)
        _tell_namesakes_apart(ledger, matches, aliases)
        for group, home in zip(groups, homes, strict=True):
            _doubt_names_alone(ledger, matches, aliases, group, home, sheet)
        _choose_records(ledger, matches, records)
    return ledger, matches


def _matched(aliases: dict[int, list[Person]], among: Collection[int], people: Sequence[Person]) -> list[int | None]:
    return match_people(((student, alias) for student in among for alias in aliases[student]), people)


def _side_by_side(ledger: Ledger, records: dict[int, list[Person]], people: Sequence[Person]) -> set[int]:
    """The merged records that this file names beside another spelling of the same student."""
    head = roster.heads(ledger)
    merged = {head[own] for own in records if head[own] != own}
    names = {fold(person.name) for person in people} if merged else set()
    spelt: dict[int, dict[int, set[str]]] = defaultdict(dict)
    for record, known in records.items():
        if head[record] in merged:
            spelt[head[record]][record] = names & {fold(alias.name) for alias in known}
    return {
        record
        for student, family in spelt.items()
        for record, own in family.items()
        if record != student and own and any(other - own for other in family.values())
    }


def _groups(ledger: Ledger, matches: Matches, receipt: Receipt) -> list[Group]:
    groups: dict[str, Group] = {}
    spellings = Counter(matches.labels)
    keys = {label: label_key(label) for label in spellings}
    for position, (label, student) in enumerate(zip(matches.labels, matches.known, strict=True)):
        if (group := groups.get(key := keys[label])) is None:
            group = groups[key] = Group(label, [], Counter())
        group.people.append(position)
        if student is not None:
            group.known[ledger.students[student].class_id] += 1
    for label in receipt.answers["class"].cat.categories:
        groups.setdefault(label_key(label), Group(label, [], Counter()))
    # The commonest spelling names a class.
    usual = {label_key(label): label for label, _ in reversed(spellings.most_common())}
    return [group._replace(label=usual.get(key, group.label)) for key, group in groups.items()]


def _match_within_classes(ledger: Ledger, matches: Matches, aliases: dict[int, list[Person]]) -> None:
    """A name in the person's own class comes before a namesake in another."""
    members = defaultdict(list)
    for student in aliases:
        for class_id in roster.classes_ever(ledger)[roster.heads(ledger)[student]]:
            members[class_id].append(student)
    settled = {
        position: student
        for position, student in enumerate(matches.known)
        if student is not None and is_identified(matches.people[position], aliases[student])
    }
    by_home = defaultdict(list)
    for position, home in enumerate(matches.home):
        if position not in settled:
            by_home[home].append(position)
    taken = set(settled.values())
    for home, positions in by_home.items():
        free = [student for student in members[home] if student not in taken]
        found = _matched(aliases, free, [matches.people[position] for position in positions])
        settled |= {position: student for position, student in zip(positions, found, strict=True) if student}
        taken.update(filter(None, found))
    matches.known = [settled.get(place, None if own in taken else own) for place, own in enumerate(matches.known)]


def _tell_namesakes_apart(ledger: Ledger, matches: Matches, aliases: dict[int, list[Person]]) -> None:
    """By their sections, then by whom they have shared a file with, and then by their order in the list."""
    taken = set(matches.known)
    unmatched = defaultdict(list)
    for position, person in enumerate(matches.people):
        if matches.known[position] is None:
            unmatched[fold(person.name)].append(position)
    namesakes = defaultdict(list)
    for student in aliases.keys() - taken if unmatched else ():
        for name in {fold(alias.name) for alias in aliases[student]} & unmatched.keys():
            namesakes[name].append(student)
    company = (
        Counter(listing.step for listing in ledger.listings if listing.student in taken) if namesakes else Counter()
    )
    steps = (
        {own: [listing.step for listing in listed] for own, listed in roster.listings(ledger).items()}
        if namesakes
        else {}
    )

    for name, students in namesakes.items():
        positions = unmatched[name]
        free = sorted(students)
        for position in positions:
            person = matches.people[position]
            merit = {
                student: (
                    ledger.students[student].class_id == matches.home[position],
                    bool(person.section)
                    and any(fold(alias.section) == fold(person.section) for alias in aliases[student]),
                    max((company[step] for step in steps.get(student, ())), default=0) >= SEVERAL,
                )
                for student in free
                if could_be(person, aliases[student])
            }
            best = [student for student in merit if merit[student] == max(merit.values())]
            waiting = sum(matches.known[other] is None for other in positions)
            alike = all(matches.people[other] == person for other in positions)
            # A bare name that fits two students, or one who fits two people with ids, matches nobody.
            if best and (
                len(best) == waiting or (alike and len(best) < waiting) or (len(best) == 1 and len(merit) > 1)
            ):
                matches.known[position] = best[0]
                free.remove(best[0])
            if merit and (len(best) > 1 or matches.known[position] is None):
                matches.doubts[position] = list(merit), Certainty.LIKELY


def _doubt_names_alone(
    ledger: Ledger, matches: Matches, aliases: dict[int, list[Person]], group: Group, home: int, sheet: bool
) -> None:
    """Among strangers, or in another class, a known name may well be another child's."""
    found = {position: student for position in group.people if (student := matches.known[position])}
    by_class = Counter(ledger.students[student].class_id for student in found.values())
    among_strangers = 2 * len(found) < len(group.people)
    for position, student in found.items():
        person = matches.people[position]
        class_id = ledger.students[student].class_id
        at_home = home in roster.classes_ever(ledger)[roster.heads(ledger)[student]]
        if (at_home and not among_strangers) or is_identified(person, aliases[student]):
            continue
        if not at_home:
            if by_class[class_id] >= SEVERAL and 2 * by_class[home] >= SEVERAL:
                continue  # a file of both classes
            if 2 * by_class[home] >= len(group.people):  # they have probably changed class
                matches.presumed.add(position)
                continue
            certainty: Certainty | None = Certainty.LIKELY
        else:
            certainty = _in_another_set(ledger, matches, aliases[student], position, group, len(found), sheet)
        if certainty is not None:
            matches.known[position] = None
            matches.doubts[position] = [student], certainty


def _in_another_set(
    ledger: Ledger, matches: Matches, known: list[Person], position: int, group: Group, overlap: int, sheet: bool
) -> Certainty | None:
    """How sure it is that this is a namesake in a set of newcomers. None if it is the known student."""
    person = matches.people[position]
    sections = {label_key(alias.section) for alias in known} - {""}
    if person.section and sections:
        return None if label_key(person.section) in sections else Certainty.LIKELY
    if overlap > _FEW * min(len(group.people), _class_sizes(ledger)[matches.home[position]]):
        return None
    listed = roster.listings(ledger).get(matches.known[position] or 0, [])
    named_after = {label_key(title_of([], ledger.history[own.step].file).class_name) for own in listed}
    labels = (sections | named_after) - {""}
    if group.label and labels:
        return None if label_key(group.label) in labels else Certainty.LIKELY
    # Strangers with one word for a name are more likely the class itself, under nicknames.
    some = group.people[:MOST_QUERIES] if sheet else []
    whole_names = sum(len(matches.people[other].name.split()) > 1 for other in some)
    return Certainty.OPEN if 2 * whole_names > len(some) else None


@derived("students")
def _class_sizes(ledger: Ledger) -> Counter[int]:
    return Counter(student.class_id for student in ledger.students if student.merged_into is None)


def _choose_records(ledger: Ledger, matches: Matches, records: dict[int, list[Person]]) -> None:
    """The very record that has this spelling, so that an undone merge takes later answers back with it."""
    head = roster.heads(ledger)
    family = defaultdict(list)
    matched = set(matches.known)
    for record in records:
        if record not in matched or head[record] == record:
            family[head[record]].append(record)
    for position, student in enumerate(matches.known):
        if student is None:
            continue
        person = matches.people[position]
        own = sorted(family.get(student, [student]), key=lambda record: record != student)
        if len(own) == 1 and person in records[student]:
            continue
        spelt = [record for record in own if any(fold(alias.name) == fold(person.name) for alias in records[record])]
        identified = [record for record in own if is_identified(person, records[record])]
        best = [record for record in spelt if record in identified] or identified or spelt
        if best:
            elsewhere = [record for record in best if ledger.students[record].presumed]
            if position in matches.presumed and elsewhere:  # the same doubt was met before
                best = elsewhere
                matches.presumed.remove(position)
            matches.known[position] = best[0]
        else:
            matches.presumed.add(position)
