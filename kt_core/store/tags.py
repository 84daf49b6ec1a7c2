"""Which concepts each question tests. A tag may arrive before its question, and then waits for it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import pandas as pd

from kt_core.classroom import questions
from kt_core.classroom.names import fold, question_number
from kt_core.classroom.questions import Question
from kt_core.errors import DataError, excerpt
from kt_core.store.ledger import Asked, Ledger, Tag, once, typed_name

Key = tuple[str, str]


@once
def current(ledger: Ledger) -> list[tuple[Question, Tag]]:
    """The tags in force, each with its question.

    For each question the latest step wins, except that the skills which a log carries never override anything.
    """
    asked, carried = {row.id: row.source for row in ledger.questions}, ledger.answers.keys()
    pairs = [(Question(t.label, t.quiz) if t.question is None else asked[t.question], t) for t in ledger.tags]
    ranked = [(question.key, -tag.step if tag.step in carried else tag.step) for question, tag in pairs]
    best = dict(sorted(ranked))
    return [pair for pair, (key, rank) in zip(pairs, ranked, strict=True) if best[key] == rank and pair[1].concept]


@once
def by_question(ledger: Ledger) -> dict[Key, list[str]]:
    found: dict[Key, dict[str, None]] = defaultdict(dict)
    for question, tag in current(ledger):
        found[question.key][tag.concept] = None
    return {key: list(concepts) for key, concepts in found.items()}


def waiting(ledger: Ledger) -> list[Question]:
    """The tagged questions that nobody has answered yet."""
    return list({question.key: question for question, tag in current(ledger) if tag.question is None}.values())


def is_bare(tag: Tag) -> bool:
    """Whether it waits for a number that could be any quiz's."""
    return tag.question is None and not tag.quiz and question_number(tag.label) is not None


def fits(tags: Sequence[Tag], among: Sequence[Asked]) -> dict[int, list[int]]:
    """For the position of each tag that describes some of these questions, their ids."""
    rows = [(tag.label, position, tag.quiz) for position, tag in enumerate(tags)]
    qmatrix = pd.DataFrame(rows, columns=["question", "concept", "quiz"], dtype=object)
    qmatrix.attrs["source"] = "The Q-matrix"
    distinct = list({asked.source.key: asked for asked in reversed(among)}.values())
    found = defaultdict(list)
    for code, positions in questions.tag([asked.source for asked in distinct], qmatrix).concepts.items():
        for position in positions if code < len(distinct) else ():
            found[int(position)].append(distinct[code].id)
    return dict(found)


def place(ledger: Ledger, among: Sequence[Asked], chosen: Callable[[Tag], bool]) -> Ledger:
    """Gives the `chosen` waiting tags to the questions that they describe. Bare numbers need `among` to be one quiz."""
    positions = [position for position, tag in enumerate(ledger.tags) if tag.question is None and chosen(tag)]
    if not positions or not among:
        return ledger
    found = {positions[at]: ids for at, ids in fits([ledger.tags[at] for at in positions], among).items()}
    rows = enumerate(ledger.tags)
    return ledger.having(tags=(tag._replace(question=own) for at, tag in rows for own in found.get(at, [tag.question])))


def retag(ledger: Ledger, chosen: Iterable[Question], edit: Callable[[list[str]], Iterable[str]]) -> Ledger:
    """Gives each question the concepts that `edit` makes of its present ones."""
    wanted, present = {question.key: question for question in chosen}, by_question(ledger)
    ids = {asked.source.key: asked.id for asked in reversed(ledger.questions)}
    ledger, step = ledger.with_ids()
    return ledger.plus(
        tags=(
            Tag(step, ids.get(key), question.label, question.quiz, concept)
            for key, question in wanted.items()
            for concept in dict.fromkeys(edit(present.get(key, []))) or [""]
        )
    )


def rename_quiz(ledger: Ledger, quiz: str, name: str) -> Ledger:
    name = typed_name(name, "quiz")
    if any(fold(other) == fold(name) for other in ledger.quizzes if other != quiz):
        raise DataError(f"There is already a quiz called {excerpt(name)}. Choose another name.")
    ledger = ledger.having(
        questions=(asked._replace(quiz=name) if asked.quiz == quiz else asked for asked in ledger.questions),
        tags=(tag._replace(quiz=name) if tag.quiz == quiz else tag for tag in ledger.tags),
    )
    return place(ledger, in_quiz(ledger.questions, name), lambda tag: bool(tag.quiz))


def in_quiz(among: Collection[Asked], quiz: str) -> list[Asked]:
    return [asked for asked in among if asked.quiz == quiz]
