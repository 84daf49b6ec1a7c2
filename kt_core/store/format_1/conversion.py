"""A format 1 class as a ledger. Each row goes under the step that made it, so every step can still be undone."""

import datetime as dt
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import UNTAGGED
from kt_core.classroom.questions import Question
from kt_core.classroom.runs import compact, repeated
from kt_core.records import rows
from kt_core.records.answers import NO_CHOICE, Answers
from kt_core.records.ledger import EDIT, TABLES, Ledger
from kt_core.records.references import followed, ids_in
from kt_core.records.table import UNRECORDED, Version
from kt_core.store.format_1.rows import OldClass, Tag

_CHECKED_QUESTIONS = "trusted-questions"
_SUMMARIES = {
    "log": "Added results",
    "qmatrix": "Added concept tags",
    "prerequisites": "Added prerequisites",
    "concepts": "Added a concept list",
    "copy": "Copied another class's concepts",
}

Key = tuple[str, str]


def converted(old: OldClass, handle: str) -> Ledger:
    return _Conversion(old, handle).ledger()


class _Conversion:
    """Steps, students and questions keep their ids. What had only a name gets the ids that follow."""

    def __init__(self, old: OldClass, handle: str) -> None:
        self.old = old
        self.handle = handle
        self.ids = count(old.next_id)
        self.class_id = next(self.ids)
        self.concept_ids: dict[str, int] = defaultdict(self.ids.__next__)
        self.paper_ids: dict[str, int] = defaultdict(self.ids.__next__)
        self.sources = {row.id: Question(row.label, row.quiz) for row in old.questions}
        self.heads: dict[Key, int] = {}  # the first question answered with each key, which the others repeat
        for _, records in sorted(old.answers.items()):
            for question in pd.unique(records["question"]).tolist():
                self.heads.setdefault(self.sources[question].key, question)
        for tag in old.tags:
            if (source := self._source(tag)).key not in self.heads:
                self.heads[source.key] = next(self.ids)
                self.sources[self.heads[source.key]] = source

    def ledger(self) -> Ledger:
        parts = (self._history, self._students, self._questions, self._concepts, self._taggings, self._edges)
        versions = [version for part in parts for version in part()]
        versions += [Version(UNRECORDED, row) for row in self._outside_the_history()]
        by_kind = defaultdict(list)
        for version in versions:
            by_kind[type(version.row)].append(version)
        answers = {step: self._answers(records) for step, records in self.old.answers.items()}
        ledger = Ledger(next_id=next(self.ids), answers=answers, open_class=self.class_id)
        tables = {name: table.with_versions(by_kind[TABLES[name]]) for name, table in ledger.tables.items()}
        return _without_replaced_concepts(ledger.with_tables(tables), {row.concept for row in self.old.concepts})

    def _answers(self, records: np.ndarray) -> Answers:
        columns: dict[str, Any] = {name: compact(records[name].copy()) for name in records.dtype.names or ()}
        sat_in = repeated(np.int32(self.class_id), len(records))
        return Answers(sat_in=sat_in, choice=repeated(np.int32(NO_CHOICE), len(records)), **columns)

    def _history(self) -> Iterator[Version]:
        """An edit by hand had a step but no time, so it takes that of the upload before it."""
        old = self.old
        by_hand = {row.step: "Edited the concept list" for row in old.concepts}
        by_hand |= {row.step: "Changed the links" for row in old.edges}
        by_hand |= {row.step: "Tagged questions" for row in old.tags}
        uploads = {upload.step: upload for upload in old.uploads}
        added = old.uploads[0].added if old.uploads else dt.datetime.now().astimezone().isoformat(timespec="seconds")
        for step in sorted(by_hand.keys() | uploads.keys()):
            if (upload := uploads.get(step)) is None:
                yield Version(step, rows.Entry(step, self.class_id, EDIT, by_hand[step], added))
                continue
            added = upload.added
            summary = _SUMMARIES[upload.kind]
            yield Version(
                step, rows.Entry(step, self.class_id, upload.kind, summary, added, upload.file, upload.layout)
            )
            if upload.kind == "log":
                flags = upload.stamped, upload.dated, upload.whole_attempts, upload.replaces, upload.older
                yield Version(step, rows.Log(step, *flags))

    def _students(self) -> Iterator[Version]:
        first_listings = {listing.student: listing for listing in reversed(self.old.listings)}
        for student in self.old.students:
            # Undoing an upload can leave a student with no listing, if someone else was merged into them.
            listing = first_listings.get(student.id) or first_listings[self._listed_spelling(student.id)]
            corrections = student.name or "", student.section or "", student.merged_into
            yield Version(listing.step, rows.Student(student.id, self.class_id, listing.name, *corrections))
        for listing in self.old.listings:
            yield Version(listing.step, rows.Listing(*listing))

    def _listed_spelling(self, student: int) -> int:
        into = {row.id: row.merged_into for row in self.old.students}
        for listing in self.old.listings:
            above: int | None = listing.student
            for _ in into:
                above = above and into[above]
                if above == student:
                    return listing.student
        raise LookupError(student)

    def _questions(self) -> Iterator[Version]:
        first_steps, maxima = self._first_steps_and_maxima()
        corrected = {row.id: row for row in self.old.questions}
        checked = json.loads(dict(self.old.settings).get(_CHECKED_QUESTIONS, "[]"))
        on_paper: dict[str, list[int]] = defaultdict(list)
        for question, source in self.sources.items():
            old = corrected.get(question)
            fixed = old and old.maximum
            head = self.heads[source.key]
            # Wording that waits for its answers may turn up on any paper.
            quiz = source.quiz if old else source.key[0]
            asked = rows.Asked(
                question,
                self.paper_ids[quiz] if quiz else None,
                source.label,
                position=len(on_paper[quiz]),
                maximum=fixed or maxima.get(question, 1.0),
                maximum_fixed=bool(fixed),
                left_out=bool(old and old.left_out),
                checked=_digest(source) in checked,
                same_as=None if head == question else head,
            )
            on_paper[quiz].append(first_steps[question])
            yield Version(first_steps[question], asked)
        for quiz, paper in self.paper_ids.items():
            yield Version(min(on_paper[quiz]), rows.Paper(paper, quiz, quiz))

    def _first_steps_and_maxima(self) -> tuple[dict[int, int], dict[int, float]]:
        steps = defaultdict(list)
        maxima = {}
        for step, records in sorted(self.old.answers.items()):
            seen = pd.Series(records["maximum"]).groupby(records["question"]).last().to_dict()
            maxima.update(seen)
            for question in seen:
                steps[question].append(step)
        for tag in self.old.tags:
            steps[self.heads[self._source(tag).key]].append(tag.step)
        return {question: min(own) for question, own in steps.items()}, maxima

    def _concepts(self) -> Iterator[Version]:
        old = self.old
        mentions = [(tag.step, tag.concept) for tag in old.tags if tag.concept]
        mentions += [(edge.step, name) for edge in old.edges for name in (edge.prerequisite, edge.concept)]
        mentions += [(row.step, row.concept) for row in old.concepts]
        first_steps: dict[str, int] = {}
        for step, name in mentions:
            first_steps[name] = min(step, first_steps.get(name, step))
        for name, step in first_steps.items():
            yield Version(step, rows.Concept(self.concept_ids[name], name))
        for row in old.concepts:
            yield Version(row.step, rows.Concept(self.concept_ids[row.concept], *row[1:]))
        # A group can work on what stands in for a quiz's untagged questions.
        stand_ins = {UNTAGGED, *(row.quiz for row in old.questions)} - {"", *first_steps}
        for name in sorted(stand_ins & {member.concept for member in old.members}):
            yield Version(UNRECORDED, rows.Concept(self.concept_ids[name], name))

    def _taggings(self) -> Iterator[Version]:
        """The last version counts. That was the latest step's, but of the tags inside logs it was the earliest's."""
        names: dict[tuple[int, int], list[str]] = defaultdict(list)
        for tag in self.old.tags:
            names[tag.step, self.heads[self._source(tag).key]].append(tag.concept)
        logs = self.old.answers
        for step, question in sorted(names, key=lambda own: -own[0] if own[0] in logs else own[0]):
            concepts = tuple(self.concept_ids[name] for name in dict.fromkeys(names[step, question]) if name)
            yield Version(step, rows.Tagging(question, step in logs, concepts))

    def _edges(self) -> Iterator[Version]:
        by_step = defaultdict(list)
        for edge in self.old.edges:
            pair = self.concept_ids[edge.prerequisite], self.concept_ids[edge.concept]
            by_step[edge.step].append(rows.Edge(*pair, edge.weight))
        replacing = {upload.step for upload in self.old.uploads if upload.kind == "prerequisites" and upload.replaces}
        earlier: dict[tuple[int, int], rows.Edge] = {}
        for step in sorted(by_step.keys() | replacing):
            own = {(edge.prerequisite, edge.concept): edge for edge in by_step[step]}
            if step in replacing:
                yield from (Version(step, edge, dropped=True) for pair, edge in earlier.items() if pair not in own)
            yield from (Version(step, edge) for edge in own.values())
            earlier |= own

    def _outside_the_history(self) -> Iterator[Any]:
        old = self.old
        concept_ids = dict(self.concept_ids)
        yield rows.Class(self.class_id, old.name, self.handle)
        yield from (rows.Lookalikes(*pair) for pair in old.lookalikes)
        for first, second, accepted in old.decisions:
            if first in concept_ids and second in concept_ids:
                yield rows.Decision(concept_ids[first], concept_ids[second], accepted)
        topics = {member.team: member.concept for member in old.members if member.team}
        groups = {team: next(self.ids) for team in topics}
        for team, topic in topics.items():
            yield rows.Group(groups[team], self.class_id, team, concept_ids.get(topic))
        in_groups = set()
        into = followed({student.id: student.merged_into for student in old.students})
        for member in old.members:
            if into[member.student] not in in_groups:  # of two who were since merged, the first counted
                in_groups.add(into[member.student])
                yield rows.Member(member.student, groups.get(member.team))
        yield from (rows.Setting(None, *setting) for setting in old.settings if setting.name != _CHECKED_QUESTIONS)
        for signature, value in old.mappings:
            mapping = json.loads(value)
            as_roles = {"saved": mapping["saved"], "roles": mapping["columns"]}
            yield rows.SheetRoles(signature, json.dumps(as_roles, ensure_ascii=False))

    def _source(self, tag: Tag) -> Question:
        return Question(tag.label, tag.quiz) if tag.question is None else self.sources[tag.question]


def _without_replaced_concepts(ledger: Ledger, on_the_list: set[str]) -> Ledger:
    """In format 1 a concept went with its last tag or edge, as when a corrected Q-matrix mended its spelling.

    It is dropped in the step that replaced them. If several steps did, it stays, since undoing any must find it.
    """
    replaced_in = defaultdict(set)
    for table in (ledger.taggings, ledger.edges):
        latest: dict[Any, Version] = {}
        for version in table.versions:
            if (earlier := latest.get(table.key(version.row))) and not earlier.dropped:
                for own in ids_in(earlier.row):
                    replaced_in[own].add(version.step)
            latest[table.key(version.row)] = version
    users = (*ledger.taggings, *ledger.edges, *ledger.decisions, *ledger.groups)
    in_use = {own for row in users for own in ids_in(row)}
    unused = [row for row in ledger.concepts if row.id not in in_use and row.name not in on_the_list]
    drops = [Version(min(steps), row, True) for row in unused if len(steps := replaced_in[row.id]) == 1]
    return ledger.with_tables({"concepts": ledger.concepts.with_versions([*ledger.concepts.versions, *drops])})


def _digest(question: Question) -> str:
    """How format 1 listed the questions that the teacher had checked."""
    return hashlib.sha256(json.dumps(question.key).encode()).hexdigest()[:16]
