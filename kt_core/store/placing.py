"""Where a new file belongs in a class: the teacher's choices, and what Trellis preselects for those left open."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kt_core.classroom.names import fold, loosely, question_number
from kt_core.importing import Receipt, is_reexport
from kt_core.importing.people import distinguished
from kt_core.store import marks, tags
from kt_core.store.ledger import Asked, Entry, Ledger, Tag, within_limit

NEW_QUIZ = " "  # names are trimmed, so no quiz has this one; "" is the answers that belong to no quiz
DAY = 86_400e6  # microseconds


@dataclass(frozen=True)
class Choices:
    """None leaves a choice to Trellis."""

    quiz: str | None = None  # a log's quiz, or that of a Q-matrix's bare numbers: one of the class's, or NEW_QUIZ
    name: str | None = None  # for a new quiz
    replaces: bool | None = None  # as in `Entry`
    older: bool | None = None  # as in `Entry`
    takes_tags: bool | None = None  # whether a log's numbered questions take the tags that wait for those numbers
    section: str = ""  # for the students to whom a log gives none


@dataclass(frozen=True)
class Outcome:
    """What adding one file does."""

    ledger: Ledger  # the very ledger that was given, if the file changes nothing
    choices: Choices  # as they were settled; None where the question does not arise
    added: int = 0  # answers, tagged questions, edges or concepts
    unchanged: int = 0
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)  # the last two columns are `before` and `after`
    new_students: int = 0
    waiting: int = 0  # a log: questions whose numbers have tags waiting; a Q-matrix: questions with no answers yet
    quizzes: tuple[str, ...] = ()  # what `choices.quiz` may be, besides NEW_QUIZ
    undecided: bool = False  # whether the teacher must give `choices.older` before this may be stored


def free_name(name: str, taken: Sequence[str]) -> str:
    """`name`, with a number after it if it is taken in any case or spacing."""
    unique = distinguished([*map(fold, taken), fold(name)])[-1]
    return within_limit([*taken, name + unique.removeprefix(fold(name))])[-1]


def quizzes_on_offer(ledger: Ledger) -> tuple[str, ...]:
    """Those that only tags name so far, as after a copy from another class, and then those with answers."""
    answered = set(map(fold, ledger.quizzes))
    awaited = {fold(own.quiz): own.quiz for own in tags.waiting(ledger) if own.quiz and fold(own.quiz) not in answered}
    return (*awaited.values(), *ledger.quizzes)


def quiz_of_log(ledger: Ledger, stored: pd.DataFrame, new: pd.DataFrame, entry: Entry, receipt: Receipt) -> str:
    """The stored quiz that a one-quiz log belongs to, or NEW_QUIZ. In `new`, a question is its label."""
    new = new.assign(question=new.question.map(loosely).astype(object))
    labels, name = set(new.question.unique()), fold(receipt.answers.quiz.iloc[0])
    codes, fallback = marks.quiz_codes(ledger)[stored.question], NEW_QUIZ
    for code, quiz in reversed(list(enumerate(ledger.quizzes))):
        asked = {row.id: loosely(row.label) for row in tags.in_quiz(ledger.questions, quiz)}
        same_name = fold(quiz) == name
        if same_name and receipt.names_quizzes:
            return quiz
        if not (common := labels & set(asked.values())):
            continue
        old = stored[codes == code]
        near_in_time = may_share_a_day(old, new)
        if near_in_time and repeats(ledger, old.assign(question=old.question.map(asked).astype(object)), new, entry):
            return quiz
        if fallback != NEW_QUIZ or 2 * len(common) <= max(len(labels), len(asked)):
            continue
        worded = not any(map(question_number, common))
        other_students = not old.student.isin(new.student).any()
        remarked = same_name and near_in_time and entry.dated and not entry.stamped and old.time.notna().all()
        if (worded and (entry.stamped or other_students)) or (same_name and other_students) or remarked:
            fallback = quiz
    return fallback


def repeats(ledger: Ledger, old: pd.DataFrame, new: pd.DataFrame, entry: Entry) -> bool:
    """Whether `new` exports again some of the attempts in `old`."""
    return is_reexport(marks.comparable(old, entry), marks.comparable(new, entry), all_stamped(ledger, old, entry))


def all_stamped(ledger: Ledger, old: pd.DataFrame, entry: Entry) -> bool:
    steps = set(old.step.unique())
    return entry.stamped and all(earlier.stamped for earlier in ledger.logs if earlier.step in steps)


def may_share_a_day(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    days = [np.unique(answers.time.to_numpy() // DAY) for answers in (old, new)]
    return any(np.isnan(own).any() for own in days) or bool(np.isin(days[0], days[1]).any())


def waiting_numbers(ledger: Ledger, asked: Sequence[Asked]) -> tuple[int, bool]:
    """How many of one quiz's new questions have a bare number's tags waiting, and whether those seem meant for it."""
    bare = [tag for tag in ledger.tags if tags.is_bare(tag)]
    if not bare or len({row.quiz for row in asked}) != 1:
        return 0, False
    found = tags.fits(bare, asked)
    count = len({own for ids in found.values() for own in ids})
    whole_quiz = count == sum(question_number(row.label) is not None for row in asked)
    return count, count > 0 and (whole_quiz or len(found) == len(bare) or not asked[0].quiz)


def quizzes_for_numbers(ledger: Ledger, bare: Sequence[Tag]) -> dict[str, int]:
    """How many of a Q-matrix's bare numbers each quiz has, for those that have any. "" is the answers with no quiz."""
    labels = defaultdict(set)
    for asked in ledger.questions:
        labels[asked.quiz].add(loosely(asked.label))
    numbers = Counter(loosely(tag.label) for tag in bare)
    counts = {quiz: sum(numbers[label] for label in own) for quiz, own in labels.items()}
    return {quiz: count for quiz, count in counts.items() if count}
