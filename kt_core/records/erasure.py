"""Taking students out of the ledger and its history for good, and out of every text that names them."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from kt_core.classroom.mentions import Mention, NameFinder, replaced
from kt_core.classroom.names import fold
from kt_core.importing.people import distinguished
from kt_core.records import roster
from kt_core.records.answers import Answers
from kt_core.records.ledger import Ledger
from kt_core.records.naming import within_limit
from kt_core.records.references import columns, without
from kt_core.records.rows import Asked, Class, Concept, Entry, Listing, Paper, Setting, SheetRoles, Student
from kt_core.records.table import Table, Version

ERASED = "(erased)"

# Text that is other students' own, or that no person wrote.
_NOT_SEARCHED = {
    Student: {"name", "corrected_name"},
    Listing: {"name", "number", "email", "system"},
    Class: {"handle"},
    Entry: {"kind", "added", "layout"},
    Paper: {"pitch"},
    Setting: {"name", "value"},
    SheetRoles: {"signature", "value"},
}
_NEVER_SEARCHED = {"day", "recorded", "media_type"}
_MUST_DIFFER = {Paper: "name", Concept: "name", Asked: "label"}


class LoneWord(NamedTuple):
    """A text with one word of the student's name in it, which may or may not mean them."""

    text: str
    erased: str  # how it would read
    likely: bool  # whether the word reads as a person, as in "Grace retake" and not "Long division"


def lone_words(ledger: Ledger, student: int) -> list[LoneWord]:
    """The texts that `erase_student` leaves for the teacher to choose from."""
    find = _mentions_of(ledger, {roster.head_of(ledger, student)})
    found = []
    for text in dict.fromkeys(_texts(ledger)):
        if doubtful := [mention for mention in find(text) if mention.kind != "full"]:
            likely = any(mention.kind == "part" for mention in doubtful)
            found.append(LoneWord(text, _blanked(text, find(text)), likely))
    files = {entry.file for entry in ledger.history}
    titles = [fold(word.text) for word in found if word.text not in files]
    # A file's name follows the title that it holds, so the teacher is asked only once.
    return [word for word in found if word.text not in files or not any(own in fold(word.text) for own in titles)]


def erase_student(ledger: Ledger, student: int, words: Collection[str] = ()) -> Ledger:
    return erase_students(ledger, [student], words)


def erase_students(ledger: Ledger, students: Collection[int], words: Collection[str] = ()) -> Ledger:
    """Takes out their marks under every spelling, and their full names, ids and emails wherever they stand.

    `words` are those of the texts in `lone_words` that the teacher says mean the student. Papers and tags stay.
    """
    heads = {roster.head_of(ledger, student) for student in students}
    gone = {own for own, head in roster.heads(ledger).items() if head in heads}
    find = _mentions_of(ledger, heads)
    # A file's name and the history's summaries repeat a title, so the teacher's word on it holds for them too.
    chosen = {fold(text) for text in words}

    @cache
    def blank(text: str) -> str:
        mentions = find(text)
        meant = mentions and any(own in fold(text) for own in chosen)
        return _blanked(text, [mention for mention in mentions if meant or mention.kind == "full"])

    answers = {step: _without_students(own, gone, blank) for step, own in ledger.answers.items()}
    emptied = {step for step, own in answers.items() if not len(own)}
    tables = {name: _scrubbed(table, gone | emptied, blank) for name, table in ledger.tables.items()}
    roles = [version for version in ledger.sheet_roles.versions if not find(_plain(version.row.value))]
    tables["sheet_roles"] = ledger.sheet_roles.with_versions(roles)
    # An upload that held nobody else keeps its step, since its paper and tags belong to that.
    tables["history"] = _scrubbed(ledger.history, gone, blank)
    return replace(
        ledger.with_tables(tables),
        name=blank(ledger.name),
        answers={step: own for step, own in answers.items() if step not in emptied},
    )


def _mentions_of(ledger: Ledger, students: set[int]) -> Callable[[str], list[Mention]]:
    """The whole roster is searched for, so that "Grace Kim" is known to be somebody else."""
    finder = NameFinder(dict(roster.spellings(ledger).items()))
    return cache(lambda text: [mention for mention in finder.find(text) if mention.students & students])


def _blanked(text: str, mentions: list[Mention]) -> str:
    return replaced(text, [(mention, ERASED) for mention in mentions])


def _plain(stored: str) -> str:
    return json.dumps(json.loads(stored), ensure_ascii=False)


def _searched(kind: Any) -> list[str]:
    skipped = _NEVER_SEARCHED | _NOT_SEARCHED.get(kind, set())
    return [column.name for column in columns(kind) if column.kind is str and column.name not in skipped]


def _texts(ledger: Ledger) -> Iterator[str]:
    """Every text but the history's summaries, which only repeat the others."""
    yield ledger.name
    for table in ledger.tables.values():
        for name in _searched(table.kind):
            for version in table.versions if name != "summary" else ():
                value = getattr(version.row, name)
                yield from value if isinstance(value, tuple) else [value]
    for answers in ledger.answers.values():
        yield from answers.choices


def _without_students(answers: Answers, gone: set[int], blank: Callable[[str], str]) -> Answers:
    theirs = np.isin(answers.student, list(gone))
    answers = answers.where(~theirs) if theirs.any() else answers
    choices = tuple(map(blank, answers.choices))
    return answers if choices == answers.choices else replace(answers, choices=choices)


def _scrubbed(table: Table[Any], gone: set[int], blank: Callable[[str], str]) -> Table[Any]:
    rows = ((version, without(version.row, gone)) for version in table.versions)
    versions = [version._replace(row=row) for version, row in rows if row is not None]
    for name in _searched(table.kind):
        new = _kept_distinct(versions, name, blank) if _MUST_DIFFER.get(table.kind) == name else blank
        versions = [_rewritten(version, name, new) for version in versions]
    return table.with_versions(versions)


def _rewritten(version: Version, name: str, new: Callable[[str], str]) -> Version:
    old = getattr(version.row, name)
    value = tuple(map(new, old)) if isinstance(old, tuple) else new(old)
    return version if value == old else version._replace(row=version.row._replace(**{name: value}))


def _kept_distinct(versions: list[Version], name: str, blank: Callable[[str], str]) -> Callable[[str], str]:
    """Two names that blanking would make alike stay two."""
    texts = sorted({getattr(version.row, name) for version in versions}, key=lambda text: (blank(text) != text, text))
    unique = distinguished if name == "label" else within_limit
    return dict(zip(texts, unique(map(blank, texts)), strict=True)).__getitem__
