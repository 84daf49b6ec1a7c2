"""Taking things back: undoing an upload, and erasing a student."""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.errors import DataError, listed
from kt_core.importing.people import unaccented
from kt_core.store import concepts, marks, roster
from kt_core.store.ledger import Ledger, Listing, within_limit

ERASED = "(erased)"
_WORD = re.compile(r"[^\W_]+")


def uploads(ledger: Ledger) -> pd.DataFrame:
    """added, file, layout, quiz, answers and how many of them are since replaced; newest first, indexed by step."""
    counting, quiz = marks.standing(ledger).step.value_counts(), {row.id: row.quiz for row in ledger.questions}
    rows = {}
    for entry in reversed(ledger.uploads):
        records = ledger.answers.get(entry.step)
        quizzes = (
            [] if records is None else list(dict.fromkeys(filter(None, map(quiz.get, pd.unique(records["question"])))))
        )
        counts = (None, None) if records is None else (len(records), len(records) - counting.get(entry.step, 0))
        rows[entry.step] = (
            dt.datetime.fromisoformat(entry.added),
            entry.file,
            entry.layout,
            listed(quizzes[:3], len(quizzes)),
            *counts,
        )
    columns = ["added", "file", "layout", "quiz", "answers", "replaced"]
    return pd.DataFrame(rows.values(), list(rows), columns).astype({"answers": "Int64", "replaced": "Int64"})


def undo(ledger: Ledger, step: int) -> Ledger:
    """Takes out all that one upload brought. What it replaced counts again; later uploads stay."""
    if step not in {entry.step for entry in ledger.uploads}:
        raise DataError("That upload has already been undone.")
    tables = "uploads", "listings", "tags", "concepts", "edges"
    ledger = ledger.having(**{table: [row for row in getattr(ledger, table) if row.step != step] for table in tables})
    answers = {own: records for own, records in ledger.answers.items() if own != step}
    return concepts.checked(_pruned(replace(ledger, answers=answers)))


def erase_student(ledger: Ledger, student: int) -> Ledger:
    """Takes a student, under all their spellings, out of every upload, and out of the names of files and quizzes."""
    head = roster.head_of(ledger, student)
    family = {own for own, above in roster.heads(ledger).items() if above == head}
    theirs = [listing for listing in ledger.listings if listing.student in family]
    blank = _blanker(_traces(theirs, [s.name for s in ledger.students if s.id in family and s.name]))
    kept = {step: records[~np.isin(records["student"], list(family))] for step, records in ledger.answers.items()}
    emptied = {step for step, records in kept.items() if not len(records)}
    ledger = ledger.having(listings=(listing for listing in ledger.listings if listing.student not in family))
    ledger = replace(ledger, answers=kept)
    for step in emptied:
        ledger = undo(ledger, step)
    return _blanked(_pruned(ledger), blank)


def _pruned(ledger: Ledger) -> Ledger:
    """Without the students and questions that no upload has any more. Such a question's tags wait for it again."""
    into, needed = {student.id: student.merged_into for student in ledger.students}, set()
    for listing in ledger.listings:
        own: int | None = listing.student
        while own is not None and own not in needed:
            needed.add(own)
            own = into[own]
    answered = {own for records in ledger.answers.values() for own in pd.unique(records["question"]).tolist()}
    heirs = {row.source.key: row.id for row in ledger.questions if row.id in answered}
    moved = {row.id: heirs.get(row.source.key) for row in ledger.questions if row.id not in answered}
    return ledger.having(
        students=(student for student in ledger.students if student.id in needed),
        lookalikes=(pair for pair in ledger.lookalikes if needed.issuperset(pair)),
        members=(member for member in ledger.members if member.student in needed),
        questions=(row for row in ledger.questions if row.id in answered),
        tags=(tag._replace(question=moved[tag.question]) if tag.question in moved else tag for tag in ledger.tags),
    )


def _traces(listings: list[Listing], corrected: list[str]) -> set[tuple[str, ...]]:
    """The runs of words that would give a student away. A short number, as in "Quiz 7", does not."""
    names = [*corrected, *(listing.name for listing in listings if listing.person.named)]
    runs = {_words(text) for row in listings for text in (row.name, row.id, row.email, row.email.partition("@")[0])}
    runs |= {(word,) for name in names for word in _words(name) if word.isalpha() and len(word) > 2}
    runs |= {("".join(order),) for words in map(_words, names) for order in (words, words[::-1])}
    return {run for run in runs if run and (len("".join(run)) > 3 or not "".join(run).isascii() or run[0].isalpha())}


def _words(text: str) -> tuple[str, ...]:
    return tuple(map(unaccented, _WORD.findall(unicodedata.normalize("NFC", text))))


def _blanker(traces: set[tuple[str, ...]]) -> Callable[[str], str]:
    def blank(text: str) -> str:
        whole = unicodedata.normalize("NFC", text)
        spans, words = [match.span() for match in _WORD.finditer(whole)], _words(whole)
        hits = {
            at + n
            for run in traces
            for at in range(len(words))
            if words[at : at + len(run)] == run
            for n in range(len(run))
        }
        for at in sorted(hits, reverse=True):
            start = spans[at - 1][1] if at - 1 in hits else spans[at][0]
            whole = whole[:start] + ("" if at - 1 in hits else ERASED) + whole[spans[at][1] :]
        return whole if hits else text

    return blank


def _blanked(ledger: Ledger, blank: Callable[[str], str]) -> Ledger:
    quizzes = sorted(
        {"", *ledger.quizzes, *(tag.quiz for tag in ledger.tags)}, key=lambda own: (blank(own) != own, own)
    )
    renamed = dict(zip(quizzes, within_limit(map(blank, quizzes)), strict=True))
    # An untagged quiz lends its name to a concept, which edges and groups may then mention.
    ledger = concepts.respelt(ledger, lambda name: renamed.get(name, name))
    return ledger.having(
        uploads=(entry._replace(file=blank(entry.file)) for entry in ledger.uploads),
        questions=(row._replace(quiz=renamed[row.quiz]) for row in ledger.questions),
        tags=(tag._replace(quiz=renamed[tag.quiz]) for tag in ledger.tags),
        mappings=(mapping for mapping in ledger.mappings if blank(mapping.value) == mapping.value),
    )
