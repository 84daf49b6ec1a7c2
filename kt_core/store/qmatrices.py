"""Adds a Q-matrix to a ledger."""

import pandas as pd

from kt_core.classroom import frames
from kt_core.classroom.names import fold
from kt_core.errors import DataError, excerpt, listed
from kt_core.importing import Undecided
from kt_core.importing.marks import quiz_name
from kt_core.store import concepts, placing, tags
from kt_core.store.ledger import Entry, Ledger, Tag
from kt_core.store.placing import NEW_QUIZ, Choices, Outcome


def add(ledger: Ledger, entry: Entry, qmatrix: pd.DataFrame, choices: Choices) -> Outcome:
    """The questions that it names get its tags in place of their own. The others keep theirs."""
    names = {"", *map(fold, ledger.quizzes)}
    new = [  # a Q-matrix may name a quiz by its file
        tag if fold(tag.quiz) in names else tag._replace(quiz=quiz_name(tag.quiz))
        for tag in waiting_tags(ledger, entry.step, qmatrix)
    ]
    bare = [tag for tag in new if tags.is_bare(tag)]
    quizzes = placing.quizzes_for_numbers(ledger, bare)
    if len(quizzes) > 1 and _numbered_throughout(ledger, bare):
        quiz, quizzes, numbered = NEW_QUIZ, {}, list(ledger.questions)
    else:
        quiz = choices.quiz if choices.quiz in (*quizzes, NEW_QUIZ) else _quiz_of_numbers(ledger, entry, bare, quizzes)
        numbered = list(tags.in_quiz(ledger.questions, quiz))
    after = ledger.plus(uploads=[entry], tags=new)
    after = tags.place(after, after.questions, lambda tag: tag.step == entry.step and not tags.is_bare(tag))
    after = tags.place(after, numbered, lambda tag: tag.step == entry.step and tags.is_bare(tag))

    old, now = tags.by_question(ledger), tags.by_question(after)
    own = {question.key: tag for question, tag in tags.current(after) if tag.step == entry.step}
    changed = [key for key in own if key in old and set(old[key]) != set(now[key])]
    rows = [(*key, "; ".join(old[key]), "; ".join(now[key])) for key in changed]
    return Outcome(
        after,
        Choices(quiz=quiz if quizzes else None),
        added=len(own.keys() - old.keys()),
        unchanged=len(own.keys() & old.keys()) - len(changed),
        changes=pd.DataFrame(rows, columns=["quiz", "question", "before", "after"]),
        waiting=sum(tag.question is None for tag in own.values()),
        quizzes=tuple(quizzes),
    )


def waiting_tags(ledger: Ledger, step: int, qmatrix: pd.DataFrame) -> list[Tag]:
    table = frames.clean_qmatrix(qmatrix).astype("str").fillna("")
    usual = concepts.spelling(ledger, table.concept)
    return [Tag(step, None, label, quiz, usual[name]) for label, name, quiz in table.itertuples(index=False)]


def _numbered_throughout(ledger: Ledger, bare: list[Tag]) -> bool:
    """Whether the numbers run on from quiz to quiz, so that none fits two."""
    try:
        tags.fits(bare, ledger.questions)
    except DataError:
        return False
    return True


def _quiz_of_numbers(ledger: Ledger, entry: Entry, bare: list[Tag], quizzes: dict[str, int]) -> str:
    """The quiz that has these very tags, or else the only untagged one with most of the numbers, or the only one."""
    tagged, numbers = tags.by_question(ledger), {(tag.label, tag.concept) for tag in bare}
    likely = [quiz for quiz, count in quizzes.items() if 2 * count > len(bare) or not quiz]
    have = {quiz: _tags_found(ledger, bare, quiz, tagged) for quiz in likely}
    if same := [quiz for quiz in likely if have[quiz] == numbers]:
        return same[-1]
    fitting = [quiz for quiz in likely if not have[quiz]] or likely or list(quizzes)
    if len(fitting) > 1:
        where = listed(map(excerpt, fitting[:3]), len(fitting))
        message = f'{entry.file}: its question numbers fit {where}. Say which quiz is meant, or add a "quiz" column.'
        raise Undecided(message, "quiz", {quiz: quiz for quiz in quizzes})
    return fitting[0] if fitting else NEW_QUIZ


def _tags_found(ledger: Ledger, bare: list[Tag], quiz: str, tagged: dict[tags.Key, list[str]]) -> set[tuple[str, str]]:
    """(number, concept) for the tags that the quiz's questions with these numbers have now."""
    asked = {row.id: row for row in tags.in_quiz(ledger.questions, quiz)}
    found = tags.fits(bare, list(asked.values())).items()
    return {
        (bare[at].label, name) for at, ids in found for own in ids for name in tagged.get(asked[own].source.key, ())
    }
