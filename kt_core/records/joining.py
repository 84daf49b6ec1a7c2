"""Bringing another course into this one: whole, with its classes and history, or as a course file gives it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import networkx as nx
import numpy as np
from rapidfuzz import fuzz, process

from kt_core.classroom import limits
from kt_core.classroom.graph import cycle_closed_by
from kt_core.classroom.names import fold, loosely, unaccented
from kt_core.classroom.runs import compact
from kt_core.errors import excerpt
from kt_core.records import concepts, courses, graph, history, questions, tags
from kt_core.records.answers import Answers
from kt_core.records.ledger import Ledger
from kt_core.records.naming import free_name
from kt_core.records.references import renumbered
from kt_core.records.rows import Asked, Paper
from kt_core.records.table import UNRECORDED, Version
from kt_core.records.wording import says_something

_NEAR = 85  # the likeness, out of 100, from which two concepts' names are worth a question


class Match(NamedTuple):
    """Something that both courses seem to have."""

    kind: Literal["concept", "paper"]
    own: int
    other: int
    own_name: str
    other_name: str
    likely: bool  # whether it counts unless the teacher says otherwise
    marked_differently: bool = False  # for papers: whether joining them puts the other's marks under these corrections


class Preview(NamedTuple):
    shared_concepts: list[str]  # spelt alike, and so one concept whatever is chosen
    new_concepts: list[str]
    new_links: list[graph.Pair]
    refused_links: list[graph.Pair]  # each would close a cycle
    new_papers: list[str]
    newly_tagged: int  # of this course's questions
    changes_anything: bool


def matches(ledger: Ledger, other: Ledger) -> list[Match]:
    """What the teacher has a say in: concepts with near spellings, and papers with the same questions."""
    return [*_near_concepts(ledger, other), *_same_papers(ledger, other)]


def preview(ledger: Ledger, other: Ledger, same: Collection[Match] | None = None) -> Preview:
    after = adopt(ledger, other, same)
    known = set(concepts.names(ledger))
    number = _Numbering(ledger, other, same)
    name = concepts.names_by_id(after)
    theirs = {own: name[number(own)] for own in concepts.heads(other)}
    pairs = dict.fromkeys((theirs[edge.prerequisite], theirs[edge.concept]) for edge in other.edges)
    return Preview(
        [ledger.concepts[own].name for own in _same_concepts(ledger, other).values()],
        [own for own in concepts.names(after) if own not in known],
        [pair for pair in graph.edges(after) if pair not in graph.edges(ledger)],
        [pair for pair in pairs if pair not in graph.edges(after) and pair[0] != pair[1]],
        [paper.name for paper in after.papers if paper.id not in ledger.papers],
        len((tags.by_question(after).keys() - tags.by_question(ledger).keys()) & questions.heads(ledger).keys()),
        after is not ledger,
    )


def joined(ledger: Ledger, other: Ledger, same: Collection[Match] | None = None) -> Ledger:
    """Both courses as one. Every step of either can still be undone. `same` defaults to the likely `matches`."""
    total = sum(len(answers) for course in (ledger, other) for answers in course.answers.values())
    limits.require_within(total, limits.ROWS, "answers", "The joined course", "Erase an earlier year's classes first")
    number = _Numbering(ledger, other, same)
    arriving = _arriving(ledger, other, number)
    tables = {name: table.with_versions((*table.versions, *arriving[name])) for name, table in ledger.tables.items()}
    answers = {number(step): _renumbered_answers(own, number.table) for step, own in other.answers.items()}
    both = replace(ledger.with_tables(tables), name=ledger.name or other.name, answers={**ledger.answers, **answers})
    return _reconciled(both.with_ids(other.next_id)[0], ledger, other, number)


def adopt(ledger: Ledger, other: Ledger, same: Collection[Match] | None = None) -> Ledger:
    """Adds what another course has and this one lacks, but none of its classes, as one step."""
    number = _Numbering(ledger, other, same)
    arriving = _arriving(ledger, other, number)
    after = history.begin(
        ledger.with_ids(other.next_id)[0], f"Added the course {excerpt(courses.title(other))}", "copy"
    )
    for name in COURSE_TABLES:
        after = after.put(*ledger.tables[name].with_versions(arriving[name]))
    after = _reconciled(after, ledger, other, number)
    return history.end(after) if history.differs(ledger, after) else ledger


COURSE_TABLES = (
    *("concepts", "edges", "decisions", "resources"),
    *("papers", "boundaries", "questions", "pictures", "taggings", "difficulties"),
    "settings",
)


class _Numbering:
    """The id that each of the other course's ids has in the joined one."""

    def __init__(self, ledger: Ledger, other: Ledger, same: Collection[Match] | None) -> None:
        offered = matches(ledger, other)
        chosen = [match for match in offered if (match.likely if same is None else match in same)]
        shared = _same_concepts(ledger, other) | {match.other: match.own for match in chosen}
        for match in chosen:
            if match.kind == "paper":
                own = {loosely(asked.label): asked.id for asked in questions.on_paper(ledger, match.own)}
                shared |= {asked.id: own[loosely(asked.label)] for asked in questions.on_paper(other, match.other)}
        loose = {_wording(asked): asked.id for asked in questions.on_paper(ledger, None) if _says_something(asked)}
        shared |= {
            asked.id: loose[key] for asked in questions.on_paper(other, None) if (key := _wording(asked)) in loose
        }
        resources = {(row.concept, row.text): row.id for row in ledger.resources}
        shared |= {
            row.id: resources[key]
            for row in other.resources
            if (key := (shared.get(row.concept), row.text)) in resources
        }
        self.shared = shared
        self.table = np.arange(other.next_id, dtype=np.int32) + ledger.next_id
        self.table[list(shared)] = list(shared.values())
        self.table[UNRECORDED] = UNRECORDED

    def __call__(self, other_id: int) -> int:
        return int(self.table[other_id])


def _arriving(ledger: Ledger, other: Ledger, number: _Numbering) -> dict[str, list[Version]]:
    """The other course's rows, renumbered. Where both courses have a row, this one's stands."""
    arriving = {}
    for name, table in other.tables.items():
        versions = [Version(number(step), renumbered(row, number), dropped) for step, row, dropped in table.versions]
        own = ledger.tables[name]
        arriving[name] = [version for version in versions if own.key(version.row) not in own]
    head = questions.heads(ledger)
    tagged = tags.by_question(ledger)
    arriving["taggings"] = [own for own in arriving["taggings"] if head.get(own.row.question) not in tagged]
    return arriving


def _renumbered_answers(answers: Answers, table: np.ndarray) -> Answers:
    ids = {name: compact(table[getattr(answers, name)]) for name in ("student", "question", "sat_in")}
    return replace(answers, **ids)  # type: ignore[arg-type]


def _reconciled(both: Ledger, ledger: Ledger, other: Ledger, number: _Numbering) -> Ledger:
    limits.require_within(len(concepts.by_name(both)), limits.CONCEPTS, "concepts", "The course", "Merge related ones")
    both = both.put(*_filled_in(ledger, other, number), *_repeats(both, ledger), *_renamed(both, ledger))
    return both.drop(*_closing_a_cycle(both, ledger))


def _filled_in(ledger: Ledger, other: Ledger, number: _Numbering) -> Iterator[tuple[object, ...]]:
    """A concept that both have takes the other's details where it has none."""
    for theirs in other.concepts:
        if theirs.id in number.shared:
            own = ledger.concepts[number(theirs.id)]
            blanks = [name for name in ("description", "unit", "wording") if not getattr(own, name)]
            filled = own._replace(**{name: getattr(theirs, name) for name in blanks})
            if filled != own:
                yield filled


def _repeats(both: Ledger, ledger: Ledger) -> Iterator[Asked]:
    """The other's questions that this course has set too, in the same words, on another paper."""
    firsts = {_wording(asked): asked.id for asked in ledger.questions if not asked.same_as and _says_something(asked)}
    tagged = tags.by_question(both)
    for asked in both.questions:
        first = firsts.get(_wording(asked))
        if first is None or asked.id in ledger.questions or asked.same_as is not None:
            continue
        if first not in tagged or asked.id not in tagged or set(tagged[first]) == set(tagged[asked.id]):
            yield asked._replace(same_as=first)


def _renamed(both: Ledger, ledger: Ledger) -> Iterator[tuple[object, ...]]:
    """Papers and classes that stay apart need names that tell them apart."""
    for name in ("papers", "classes"):
        current = [row for row in both.tables[name] if not getattr(row, "past", False)]
        taken = [row.name for row in current if row.id in ledger.tables[name]]
        for row in current:
            if row.id not in ledger.tables[name]:
                taken.append(free_name(row.name, taken))
                if taken[-1] != row.name:
                    yield row._replace(name=taken[-1])


def _closing_a_cycle(both: Ledger, ledger: Ledger) -> Iterator[tuple[object, ...]]:
    """This course's links come first."""
    if nx.is_directed_acyclic_graph(nx.DiGraph(list(graph.edges(both)))):
        return
    name = concepts.names_by_id(both)
    kept = nx.DiGraph(list(graph.edges(ledger)))
    for edge in both.edges:
        pair = name[edge.prerequisite], name[edge.concept]
        if pair[0] != pair[1] and cycle_closed_by(kept, *pair):
            yield edge
        elif pair[0] != pair[1]:
            kept.add_edge(*pair)


def _same_concepts(ledger: Ledger, other: Ledger) -> dict[int, int]:
    exact = concepts.by_name(ledger)
    folded = {fold(name): concept for name, concept in exact.items()}
    found = {row.id: exact.get(name) or folded.get(fold(name)) for name, row in concepts.by_name(other).items()}
    return {theirs: own.id for theirs, own in found.items() if own is not None}


def _near_concepts(ledger: Ledger, other: Ledger) -> Iterator[Match]:
    """None is likely: "Fractions 1" and "Fractions 2" are as near as a slip of the pen."""
    shared = _same_concepts(ledger, other)
    taken = set(shared.values())
    own = {row.id: unaccented(row.name) for row in concepts.listed(ledger) if row.id not in taken}
    for theirs in concepts.listed(other):
        if theirs.id not in shared:
            best = process.extractOne(unaccented(theirs.name), own, scorer=fuzz.token_sort_ratio, score_cutoff=_NEAR)
            if best is not None:
                yield Match("concept", best[2], theirs.id, ledger.concepts[best[2]].name, theirs.name, False)


def _same_papers(ledger: Ledger, other: Ledger) -> Iterator[Match]:
    """Numbers alone prove nothing, so their papers are likely the same only if the names are, and no tags differ."""
    free: dict[frozenset[str], list[Paper]] = {}
    for paper in ledger.papers:
        free.setdefault(_labels(ledger, paper), []).append(paper)
    for theirs in other.papers:
        asked = questions.on_paper(other, theirs.id)
        labels = _labels(other, theirs)
        alike = free.get(labels, []) if 0 < len(labels) == len(asked) else []
        named = [own for own in alike if _plain_name(ledger, own) == _plain_name(other, theirs)]
        worded = any(map(_says_something, asked))
        same_words = [own for own in alike if worded and _texts(ledger, own) == _texts(other, theirs)]
        if candidates := [own for own in named if own in same_words] or same_words or named:
            own = candidates[0]
            alike.remove(own)
            differently = bool(other.classes) and _corrections(ledger, own) != _corrections(other, theirs)
            sure = own in same_words or (not worded and _agree(ledger, own, other, theirs))
            yield Match("paper", own.id, theirs.id, own.name, theirs.name, sure and not differently, differently)


def _labels(ledger: Ledger, paper: Paper) -> frozenset[str]:
    return frozenset(loosely(asked.label) for asked in questions.on_paper(ledger, paper.id))


def _texts(ledger: Ledger, paper: Paper) -> set[tuple[str, str]]:
    return {(loosely(asked.label), fold(asked.text)) for asked in questions.on_paper(ledger, paper.id)}


def _corrections(ledger: Ledger, paper: Paper) -> set[tuple[object, ...]]:
    """All that the teacher has done to the paper that decides a mark."""
    return {
        (loosely(asked.label), asked.maximum_fixed and asked.maximum, asked.accepted, asked.left_out)
        for asked in questions.on_paper(ledger, paper.id)
    }


def _agree(ledger: Ledger, own: Paper, other: Ledger, theirs: Paper) -> bool:
    """Whether two numbered papers have the same maxima, and mostly the same tags where both have any."""
    maxima = [
        {loosely(asked.label): asked.maximum for asked in questions.on_paper(course, paper.id)}
        for course, paper in ((ledger, own), (other, theirs))
    ]
    return maxima[0] == maxima[1] and _tags_agree(_tags_on(ledger, own), _tags_on(other, theirs))


def _plain_name(ledger: Ledger, paper: Paper) -> list[str]:
    """ "9X1 Test 2" is "Test 2"."""
    classes = {word for own in ledger.classes for word in fold(own.name).split() if not word.isdigit()}
    return [word for word in fold(paper.name).split() if word not in classes]


def _tags_on(ledger: Ledger, paper: Paper) -> dict[str, set[str]]:
    head = questions.heads(ledger)
    tagged = tags.by_question(ledger)
    asked = [own for own in questions.on_paper(ledger, paper.id) if head[own.id] in tagged]
    return {loosely(own.label): set(map(fold, tagged[head[own.id]])) for own in asked}


def _tags_agree(own: Mapping[str, set[str]], theirs: Mapping[str, set[str]]) -> bool:
    common = own.keys() & theirs.keys()
    return 2 * sum(own[label].isdisjoint(theirs[label]) for label in common) <= len(common)


def _wording(asked: Asked) -> tuple[object, ...]:
    return fold(asked.label), fold(asked.text), asked.vendor_id, asked.maximum


def _says_something(asked: Asked) -> bool:
    return says_something(asked.text or asked.label)
