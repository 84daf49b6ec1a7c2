"""Taking things back: undoing an upload, and erasing a student."""

import datetime as dt
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kt_core.errors import DataError, listed
from kt_core.importing.people import distinguished
from kt_core.store import concepts, marks, roster
from kt_core.store.ledger import Ledger, Listing, within_limit
from kt_core.store.titles import WORD, words_of

ERASED = "(erased)"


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
    """Takes a student, under all their spellings, out of every upload, and out of every text that names them."""
    head = roster.head_of(ledger, student)
    family = {own for own, above in roster.heads(ledger).items() if above == head}
    theirs = [listing for listing in ledger.listings if listing.student in family]
    whole, parts = _traces(theirs, [s.name for s in ledger.students if s.id in family and s.name])
    kept = {step: records[~np.isin(records["student"], list(family))] for step, records in ledger.answers.items()}
    emptied = {step for step, records in kept.items() if not len(records)}
    ledger = ledger.having(listings=(listing for listing in ledger.listings if listing.student not in family))
    ledger = replace(ledger, answers=kept)
    for step in emptied:
        ledger = undo(ledger, step)
    return _blanked(_pruned(ledger), partial(_blank, whole), partial(_blank, whole | parts))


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


def _traces(listings: list[Listing], corrected: list[str]) -> tuple[set[str], set[str]]:
    """With no spaces, case or accents: what can only be this student, and the parts of their name.

    A short number is neither, or "Quiz 7" would lose its 7.
    """
    whole, parts = set[str](), set[str]()
    for name in {*corrected, *(row.name for row in listings if row.person.named)}:
        if words := ["".join(own) for word in name.split() if (own := words_of(word))]:
            first, last = words[0], words[-1]
            orders = {"".join(words), last + "".join(words[:-1])}
            if len(words) > 1:
                orders |= {first + last, last + first}
                parts |= {first[:1] + last, last + first[:1]} if len(first + last) > 7 else set()
            (whole if len(words) > 1 or len(words_of(name)) > 1 else parts).update(orders)
            parts |= {word for word in (*words, *words_of(name)) if word.isalpha() and len(word) > 2}
    for text in (text for row in listings for text in (row.id, row.email, row.email.partition("@")[0])):
        if len(key := "".join(words_of(text))) > 3 or not (key.isdigit() or key == ""):
            (whole if len(key) > 4 and len(words_of(text)) + key.isdigit() > 1 else parts).add(key)
    return whole, parts


def _blank(traces: set[str], text: str) -> str:
    """Puts ERASED in place of each run of words that spells one of `traces`."""
    marked, words = unicodedata.normalize("NFC", text), words_of(text)
    spans, hits = [match.span() for match in WORD.finditer(marked)], set[int]()
    for first in range(len(words)):
        run = ""
        for last in range(first, len(words)):
            run += words[last]
            if not any(trace.startswith(run) for trace in traces):
                break
            if run in traces:
                hits.update(range(first, last + 1))
    for at in sorted(hits, reverse=True):
        start = spans[at - 1][1] if at - 1 in hits else spans[at][0]
        marked = marked[:start] + ("" if at - 1 in hits else ERASED) + marked[spans[at][1] :]
    return marked if hits else text


def _blanked(ledger: Ledger, by_name: Callable[[str], str], by_word: Callable[[str], str]) -> Ledger:
    """Files and quizzes lose any word of the name, and other texts only the whole: Al Long is not Long division."""
    quizzes = _renamed([*ledger.quizzes, *(tag.quiz for tag in ledger.tags)], by_word, within_limit)
    labels = _renamed([row.label for rows in (ledger.questions, ledger.tags) for row in rows], by_name, distinguished)
    sections = [row.section or "" for rows in (ledger.students, ledger.listings) for row in rows]
    section, named = _renamed(sections, by_name, within_limit), concepts.ever_named(ledger)
    # An untagged quiz lends its name to a concept, which edges and groups may then mention.
    topics = quizzes | _renamed(named - quizzes.keys(), by_name, within_limit)
    ledger = concepts.respelt(ledger, lambda name: topics.get(name) or by_name(name))
    return replace(ledger, name=within_limit([by_name(ledger.name)])[0]).having(
        uploads=(entry._replace(file=by_word(entry.file)) for entry in ledger.uploads),
        questions=(row._replace(quiz=quizzes[row.quiz], label=labels[row.label]) for row in ledger.questions),
        tags=(tag._replace(quiz=quizzes[tag.quiz], label=labels[tag.label]) for tag in ledger.tags),
        concepts=(row._replace(description=by_name(row.description)) for row in ledger.concepts),
        students=(row._replace(section=row.section and section[row.section]) for row in ledger.students),
        listings=(row._replace(section=section[row.section]) for row in ledger.listings),
        mappings=(mapping for mapping in ledger.mappings if by_word(mapping.value) == mapping.value),
    )


def _renamed(
    texts: Iterable[str], blank: Callable[[str], str], unique: Callable[[Iterable[str]], list[str]]
) -> dict[str, str]:
    """Two texts that blanking would make alike stay two."""
    blanked = {text: blank(text) for text in {"", *texts}}
    in_order = sorted(blanked, key=lambda text: (blanked[text] != text, text))
    return dict(zip(in_order, unique(map(blanked.__getitem__, in_order)), strict=True))
