"""Titles that give a student away, such as a quiz named after the file "Ann Lee retake.csv"."""

import re
import unicodedata

from kt_core.importing.people import unaccented
from kt_core.store import concepts, roster
from kt_core.store.ledger import Ledger, once

CLASS = "class"
# A Chinese, Japanese or Korean character, a number, or letters up to the next capital in "annLee".
WORD = re.compile(r"[\u2e80-\ud7ff]|\d+|(?:[^\W\d_\u2e80-\ud7ff](?!(?<=[a-z])[A-Z]))*[^\W\d_\u2e80-\ud7ff]")


@once
def naming_a_student(ledger: Ledger) -> list[str]:
    """Which of class, quiz, concept and section have a title with a student's whole name in it, in any order."""
    people = roster.table(ledger)
    spelt = {*people.student, *(listing.name for listing in ledger.listings)}
    # An id or an initial is no name, and would match "Quiz 1" or "Part A".
    names = {tuple(sorted(words_of(name))) for name in spelt if len(name) > 1 and not re.search(r"\d", name)} - {()}
    lengths = set(map(len, names))

    def holds_one(title: str) -> bool:
        words = words_of(title)
        return any(tuple(sorted(words[at : at + size])) in names for size in lengths for at in range(len(words)))

    titles = {
        CLASS: [ledger.name],
        "quiz": ledger.quizzes,
        "concept": concepts.names(ledger),
        "section": people.section.unique(),
    }
    return [kind for kind, own in titles.items() if any(map(holds_one, own))]


def words_of(text: str) -> list[str]:
    """Without case or accents."""
    return [unaccented(word) for word in WORD.findall(unicodedata.normalize("NFC", text))]
