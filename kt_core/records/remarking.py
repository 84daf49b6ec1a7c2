"""Marking a question again from the students' choices, and noticing when an export has done so."""

import pandas as pd

from kt_core.classroom.choices import plainly
from kt_core.errors import DataError, excerpt
from kt_core.records import marks
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import STANDING
from kt_core.records.rows import Asked


@undoable("Re-marked a question")
def mark_against(ledger: Ledger, question: int, choice: str) -> Ledger:
    """This answer alone earns the marks, in every class that sat the paper."""
    asked = _with_choice(ledger, question, choice)
    ledger = ledger.put(asked._replace(key=choice, accepted=(choice,), left_out=False))
    return saying(ledger, f"Re-marked {excerpt(asked.label)} against another key")


@undoable("Accepted another answer")
def accept_too(ledger: Ledger, question: int, choice: str) -> Ledger:
    """This answer earns the marks, and so do those that earn them now."""
    asked = _with_choice(ledger, question, choice)
    given = _given(ledger, question)
    right = asked.accepted or (*filter(None, [asked.key]), *given.choice[given.points == given.maximum].unique())
    accepted = tuple(dict.fromkeys([*right, choice]))
    ledger = ledger.put(asked._replace(accepted=accepted, left_out=False))
    return saying(ledger, f"Accepted another answer to {excerpt(asked.label)}")


@undoable("Went back to the file's marking")
def mark_as_in_files(ledger: Ledger, question: int) -> Ledger:
    asked = _existing(ledger, question)
    earlier = (version.row for version in ledger.questions.versions if version.row.id == question)
    key = [row.key for row in earlier if not row.accepted][-1:] or [asked.key]
    ledger = ledger.put(asked._replace(key=key[0], accepted=()))
    return saying(ledger, f"Went back to the file's marking of {excerpt(asked.label)}")


def can_be_marked_again(ledger: Ledger, question: int) -> bool:
    """Only a question with choices and no part marks has a key."""
    given = _given(ledger, question)
    return len(given) > 0 and bool(((given.points == 0) | (given.points >= given.maximum)).all())


def left_out_and_remarked(ledger: Ledger, step: int) -> list[Asked]:
    """The questions that are left out, and whose marks this upload has changed. The receipt offers them back."""
    out = [asked.id for asked in ledger.questions if asked.left_out]
    if not out:
        return []
    answers = marks.every_answer(ledger)
    old = answers[answers.question.isin(out) & (answers.replaced_by > STANDING)]
    new = answers.iloc[old.replaced_by]
    changed = (new.step.to_numpy() == step) & (new.points.to_numpy() != old.points.to_numpy())
    return [ledger.questions[own] for own in old.question[changed].unique().tolist()]


def _given(ledger: Ledger, question: int) -> pd.DataFrame:
    """Its uploaded answers that have a choice."""
    answers = marks.uploaded(ledger)
    answers = answers[answers.question.to_numpy() == question]
    return answers[answers.choice.notna()]


def _existing(ledger: Ledger, question: int) -> Asked:
    if (asked := ledger.questions.get(question)) is None:
        raise DataError("That question is no longer in this course. Reload the page.")
    return asked


def _with_choice(ledger: Ledger, question: int, choice: str) -> Asked:
    asked = _existing(ledger, question)
    if not can_be_marked_again(ledger, question):
        raise DataError(f"{excerpt(asked.label)} has part marks or no choices, so it has no key. Correct its marks.")
    if plainly(choice) not in map(plainly, _given(ledger, question).choice.unique()):
        raise DataError(f"Nobody gave {excerpt(choice)} as their answer to {excerpt(asked.label)}.")
    return asked
