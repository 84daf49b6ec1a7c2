"""Bringing another course into this one: whole, with its classes and history, or as a course file gives it."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np

from kt_core.classroom import limits
from kt_core.classroom.graph import cycle_closed_by
from kt_core.classroom.runs import compact
from kt_core.errors import excerpt
from kt_core.records import concepts, courses, graph, history, overlap, questions, tags
from kt_core.records.answers import Answers
from kt_core.records.ledger import Ledger
from kt_core.records.naming import free_name
from kt_core.records.overlap import Match, matches
from kt_core.records.references import renumbered
from kt_core.records.rows import Asked
from kt_core.records.table import UNRECORDED, Version

__all__ = ["Match", "Preview", "adopt", "joined", "matches", "preview"]


class Preview(NamedTuple):
    shared_concepts: list[str]  # spelt alike, and so one concept whatever is chosen
    new_concepts: list[str]
    new_links: list[graph.Pair]
    refused_links: list[graph.Pair]  # each would close a cycle
    new_papers: list[str]
    newly_tagged: int  # of this course's questions
    changes_anything: bool


def preview(ledger: Ledger, other: Ledger, same: Collection[Match] | None = None) -> Preview:
    after = adopt(ledger, other, same)
    known = set(concepts.names(ledger))
    number = _Numbering(ledger, other, same)
    name = concepts.names_by_id(after)
    theirs = {own: name[number(own)] for own in concepts.heads(other)}
    pairs = dict.fromkeys((theirs[edge.prerequisite], theirs[edge.concept]) for edge in other.edges)
    return Preview(
        [ledger.concepts[own].name for own in overlap.same_concepts(ledger, other).values()],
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
        shared = overlap.shared_ids(ledger, other, same)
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
    both = both.put(*_relabelled(both, ledger, other))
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
    firsts = {
        overlap.wording(asked): asked.id for asked in ledger.questions if not asked.same_as and overlap.is_worded(asked)
    }
    tagged = tags.by_question(both)
    for asked in both.questions:
        first = firsts.get(overlap.wording(asked))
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


def _relabelled(both: Ledger, ledger: Ledger, other: Ledger) -> Iterator[Asked]:
    """With no paper to tell them apart, two questions that stay apart need labels that do."""
    sources = questions.sources(both)
    taken = {source.key for own, source in sources.items() if own in ledger.questions}
    for own, source in sources.items():
        if own not in ledger.questions and source.key in taken and both.questions[own].paper is None:
            yield both.questions[own]._replace(label=f"{source.label} ({courses.title(other)})")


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
