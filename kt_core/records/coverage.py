"""What each class has been taught, and where its marks suggest otherwise."""

from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from kt_core.classroom import RIGHT_ABOVE
from kt_core.errors import DataError, counted, excerpt
from kt_core.records import concepts, marks, questions, tags
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Coverage

LONG_PAPER_CONCEPTS = 6  # a paper is long if it tests this many concepts…
LONG_PAPER_MARKS = 20  # …for this many marks
FEWEST_STUDENTS = 5
MOST_PASSING = 0.2  # the share of the students with over half of the concept's marks
MOST_EARNED = 0.3  # the share of its marks that the class earned, which allows for guessing
MOST_OF_THE_REST = 0.6  # the same, as a share of what they earned on the rest of the paper


class Taught(NamedTuple):
    class_id: int
    concept: str


def untaught(ledger: Ledger) -> set[Taught]:
    return {key for key, row in _words(ledger).items() if not row.taught}


@undoable("Said what has been taught")
def set_taught(ledger: Ledger, taught: Collection[Taught] = (), not_yet: Collection[Taught] = ()) -> Ledger:
    """Records the teacher's word, after which Trellis offers nothing about these."""
    known = concepts.by_name(ledger)
    verdicts = dict.fromkeys(taught, True) | dict.fromkeys(not_yet, False)
    for class_id, concept in verdicts:
        if class_id not in ledger.classes or concept not in known:
            raise DataError(f"{excerpt(concept)} or its class is no longer in this course. Reload the page.")
    name = concepts.names_by_id(ledger)
    ledger = ledger.drop(*(row for row in ledger.coverage if (row.class_id, name[row.concept]) in verdicts))
    ledger = ledger.put(*(Coverage(key.class_id, known[key.concept].id, said) for key, said in verdicts.items()))
    named = sorted({key.concept for key in not_yet or taught})
    what = excerpt(named[0]) if len(named) == 1 else counted(len(named), "concept")
    return saying(ledger, f"Set {what} aside as not yet taught" if not_yet else f"Marked {what} as taught")


def offers(ledger: Ledger) -> list[Taught]:
    """Concepts that a class has met only in long papers, where nearly everyone failed them."""
    if not ledger.papers:
        return []  # at once, for a log of millions of answers
    said = _words(ledger)
    only_failed = _sittings(ledger).groupby(list(Taught._fields), sort=False).looks_untaught.all()
    current = {own.id for own in ledger.classes if not own.past}
    return [Taught(*key) for key in only_failed.index[only_failed] if key not in said and key[0] in current]


def taught_since(ledger: Ledger) -> list[Taught]:
    """Concepts that were set aside, and have since been in a quiz that looks as if they had been taught."""
    if not (aside := untaught(ledger)):
        return []
    name = concepts.names_by_id(ledger)
    said_in = {(row.class_id, name.get(row.concept)): step for step, row, _ in ledger.coverage.versions}
    table = _sittings(ledger)
    arrived = table[~table.looks_untaught].groupby(list(Taught._fields), sort=False).step.max()
    return [Taught(*key) for key, step in arrived.items() if key in aside and step > said_in[key]]


def _words(ledger: Ledger) -> dict[Taught, Coverage]:
    """Where merged concepts disagree, it has not been taught, as in the Classroom."""
    name = concepts.names_by_id(ledger)
    in_order = sorted(ledger.coverage, key=lambda row: not row.taught)
    return {Taught(row.class_id, name[row.concept]): row for row in in_order}


@derived(*marks.TABLES, "taggings", "concepts")
def _sittings(ledger: Ledger) -> pd.DataFrame:
    """class_id, paper, concept, step (of its first mark) and looks_untaught, for each concept of each quiz."""
    tagged = tags.by_question(ledger)
    pairs = [(own, name) for own, head in questions.heads(ledger).items() for name in tagged.get(head, ())]
    answers = marks.counting(ledger)[["sat_in", "paper", "student", "question", "points", "maximum", "step"]]
    answers = answers.rename(columns={"sat_in": "class_id"})
    quiz = ["class_id", "paper"]
    totals = ["points", "maximum"]
    whole = answers.groupby([*quiz, "student"])[totals].sum().groupby(quiz)
    papers = whole.sum().add_prefix("paper_").assign(length=whole.maximum.max())

    answers = answers.merge(pd.DataFrame(pairs, columns=["question", "concept"]).astype({"concept": "category"}))
    by_student = answers.groupby([*quiz, "concept", "student"], sort=False)
    students = by_student[totals].sum().assign(step=by_student.step.min())
    students["passed"] = students.points > RIGHT_ABOVE * students.maximum
    own = students.groupby([*quiz, "concept"], sort=False)
    table = own[totals].sum().assign(step=own.step.min(), passing=own.passed.mean(), students=own.size())
    table = table.reset_index().astype({"concept": "str"}).join(papers, on=quiz)

    breadth = table.groupby(quiz).concept.transform("size")
    long = (table.paper != NO_PAPER) & (breadth >= LONG_PAPER_CONCEPTS) & (table.length >= LONG_PAPER_MARKS)
    earned = table.points / table.maximum
    rest = (table.paper_points - table.points) / (table.paper_maximum - table.maximum)
    failed = (table.passing <= MOST_PASSING) & (earned <= MOST_EARNED) & (earned <= MOST_OF_THE_REST * rest)
    return table.assign(looks_untaught=long & failed & (table.students >= FEWEST_STUDENTS))
