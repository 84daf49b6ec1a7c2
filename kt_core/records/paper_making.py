"""Papers that are written in Trellis and not read from a file: making one, and changing what any paper asks."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kt_core.classroom import limits
from kt_core.classroom.names import fold, loosely
from kt_core.errors import DataError, excerpt
from kt_core.records import papers, questions, tags
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import LOOSE
from kt_core.records.naming import typed_name
from kt_core.records.references import drop_with_dependents
from kt_core.records.rows import Asked

MOST_QUESTIONS = 500
HIGHEST_MAXIMUM = 1000


class Draft(NamedTuple):
    """A question as the teacher describes it."""

    label: str
    maximum: float = 1.0
    concepts: Sequence[str] = ()
    text: str = ""
    key: str = ""
    same_as: int | None = None  # the course's question that this one sets again, whose tags it then has
    id: int | None = None  # if it is on the paper already


def add_paper(ledger: Ledger, name: str, drafts: Sequence[Draft], day: dt.date | None = None) -> tuple[Ledger, int]:
    """Adds a paper in the step that is open, and returns its id. A name that is taken gets a number."""
    drafts = _checked(drafts)
    ledger, paper = papers.add(ledger, name)
    ledger = _added(ledger, paper, list(enumerate(drafts)))
    return (ledger if day is None else papers.set_day(ledger, paper, day)), paper


@undoable("Made a paper")
def make_paper(ledger: Ledger, name: str, drafts: Sequence[Draft], day: dt.date | None = None) -> Ledger:
    name = typed_name(name, "paper")
    if fold(name) in {fold(paper.name) for paper in ledger.papers}:
        raise DataError(f"There is already a paper called {excerpt(name)}. Choose it from the list, or another name.")
    return saying(add_paper(ledger, name, drafts, day)[0], f"Made {excerpt(name)}")


def drafts_of(ledger: Ledger, asked: Sequence[Asked]) -> list[Draft]:
    tagged = tags.by_question(ledger)
    head = questions.heads(ledger)
    return [Draft(own.label, own.maximum, tuple(tagged.get(head[own.id], ())), own.text, id=own.id) for own in asked]


@undoable("Changed a paper's questions")
def revise(ledger: Ledger, paper: int | None, before: Sequence[Draft], after: Sequence[Draft]) -> Ledger:
    """Makes the changes between `before`, which is what the teacher was shown, and `after`. All else stays."""
    name = LOOSE if paper is None else papers.existing(ledger, paper).name
    after = _checked(after, unchanged=before)
    shown = {draft.id: draft for draft in before}
    if not shown.keys() <= {asked.id for asked in questions.on_paper(ledger, paper)}:
        raise DataError("This paper's questions have changed since the page was drawn. Reload the page.")
    kept = {draft.id for draft in after}
    ledger = _removed(ledger, [ledger.questions[own] for own in shown if own not in kept])
    for draft in after:
        if draft.id is not None:
            ledger = _revised(ledger, draft.id, shown[draft.id], draft)
    end = max((asked.position + 1 for asked in questions.on_paper(ledger, paper)), default=0)
    ledger = _added(ledger, paper, list(enumerate((draft for draft in after if draft.id is None), end)))
    return saying(ledger, f"Changed the questions of {excerpt(name)}")


@undoable("Deleted a paper")
def delete(ledger: Ledger, paper: int) -> Ledger:
    """Only one that nobody has sat."""
    name = papers.existing(ledger, paper).name
    ledger = _removed(ledger, questions.on_paper(ledger, paper))
    return saying(drop_with_dependents(ledger, {paper}), f"Deleted {excerpt(name)}")


def _checked(drafts: Sequence[Draft], unchanged: Sequence[Draft] = ()) -> list[Draft]:
    """Tidied, or a DataError with every problem. What a file gave, and the teacher left `unchanged`, passes."""
    if not drafts:
        raise DataError("A paper needs at least one question.")
    limits.require_within(len(drafts), max(MOST_QUESTIONS, len(unchanged)), "questions", "The paper", "Split it")
    before = {draft.id: draft for draft in unchanged}
    same_label = [draft.id in before and before[draft.id].label == draft.label for draft in drafts]
    tidy = [
        draft if same else draft._replace(label=" ".join(draft.label.split()))
        for draft, same in zip(drafts, same_label, strict=True)
    ]
    times = Counter(loosely(draft.label) for draft in tidy)
    problems = []
    for row, draft in enumerate(tidy, 1):
        if draft == before.get(draft.id):
            continue
        if not draft.label:
            problems.append(f"The question in row {row} needs a label, such as {row}.")
        elif times[loosely(draft.label)] > 1 and not same_label[row - 1]:
            problems.append(f"Two questions are called {excerpt(draft.label)}. Give each its own label.")
        if max(len(draft.label), len(draft.text)) > limits.QUESTION_LENGTH:
            problems.append(f"The question in row {row} is over {limits.QUESTION_LENGTH:,} characters. Shorten it.")
        if not 0 < draft.maximum <= HIGHEST_MAXIMUM:
            problems.append(f"The question in row {row} needs a maximum above 0, and up to {HIGHEST_MAXIMUM:,}.")
    if problems:
        raise DataError("\n".join(dict.fromkeys(problems)))
    return tidy


def _added(ledger: Ledger, paper: int | None, placed: Sequence[tuple[int, Draft]]) -> Ledger:
    head = questions.heads(ledger)
    repeats = [draft.same_as for _, draft in placed if draft.same_as is not None]
    if any(own not in head for own in repeats):
        raise DataError("That question is no longer in this course. Reload the page.")
    if len({head[own] for own in repeats}) < len(repeats):
        raise DataError("A paper cannot set the same question twice.")
    ledger, first = ledger.with_ids(len(placed))
    rows = []
    tagged = {}
    for own, (position, draft) in enumerate(placed, first):
        asked = Asked(own, paper, draft.label, position, draft.text, maximum=float(draft.maximum), key=draft.key)
        if draft.same_as is not None:
            asked = asked._replace(same_as=head[draft.same_as])
        elif draft.concepts:
            tagged[own] = draft.concepts
        rows.append(asked)
    ledger = ledger.put(*rows)
    return tags.set_tags(ledger, tagged) if tagged else ledger


def _revised(ledger: Ledger, question: int, before: Draft, after: Draft) -> Ledger:
    if after.label != before.label:
        if any(question in answers.questions for answers in ledger.answers.values()):
            raise DataError(
                f"{excerpt(before.label)} keeps its label, since later exports know it by that. "
                "Give it a wording instead."
            )
        ledger = ledger.put(ledger.questions[question]._replace(label=after.label))
    if after.text != before.text:
        # A Classroom quotes a question's first setting.
        for own in {question, questions.heads(ledger)[question]}:
            ledger = ledger.put(ledger.questions[own]._replace(text=after.text.strip()))
    if after.maximum != before.maximum:
        ledger = questions.set_maximum(ledger, [question], after.maximum)
    if tuple(after.concepts) != tuple(before.concepts):
        ledger = tags.set_tags(ledger, {question: after.concepts})
    return ledger


def _removed(ledger: Ledger, gone: Sequence[Asked]) -> Ledger:
    uploaded = set().union(*(answers.questions for answers in ledger.answers.values()))
    typed = {mark.question for mark in ledger.marks if mark.points is not None}
    for asked in gone:
        if asked.id in uploaded | typed:
            raise DataError(f"{excerpt(asked.label)} has marks, so it cannot be removed. Leave it out instead.")
    if not gone:
        return ledger
    ids = [asked.id for asked in gone]
    return drop_with_dependents(questions.split(ledger, ids), ids)  # its repeats keep the tags
