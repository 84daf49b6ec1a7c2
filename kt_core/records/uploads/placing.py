"""Putting a file's quizzes and questions into the course."""

from collections import Counter
from collections.abc import Sequence

from kt_core.classroom.names import fold, loosely, question_number
from kt_core.errors import counted, excerpt
from kt_core.records import papers, questions
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked
from kt_core.records.uploads import labels
from kt_core.records.uploads.parts import Part
from kt_core.records.uploads.preview import NEW, Certainty, Interview, Topic
from kt_core.records.uploads.recognising import Placement, new_paper


def confirmed(
    ledger: Ledger, parts: Sequence[Part], found: Sequence[Placement], interview: Interview
) -> list[Placement]:
    """The placements, once the teacher has had a say."""
    name = papers.names(ledger)
    ids = {own: paper for paper, own in name.items()}
    options = {NEW: "A new quiz", **{own: own for own in reversed(ids)}}
    placements = []
    for part, placement in zip(parts, found, strict=True):
        likeliest = NEW if placement.paper is None else name[placement.paper]
        chosen = likeliest
        if part.name and ids:
            certainty = placement.certainty
            if certainty is Certainty.OPEN and placement.paper and interview.has_reply(Topic.MARKS):
                certainty = Certainty.LIKELY  # to call a file later or older is to say that it is a copy
            text = _paper_question(part, placement, likeliest)
            chosen = interview.ask(Topic.PAPER, part.name, text, options, likeliest, certainty)
        if chosen == NEW and likeliest != NEW:
            placement = new_paper(part, Certainty.SURE)
        elif chosen != likeliest and (paper := ids[chosen]) is not None:
            columns = labels.by_label(ledger, part, paper)
            if not labels.count(columns):
                columns = labels.with_rest_in_order(columns, questions.on_paper(ledger, paper))
            placement = Placement(paper, columns, Certainty.SURE)
        placements.append(placement)
    return placements


def _paper_question(part: Part, placement: Placement, likeliest: str) -> str:
    if placement.certainty is not Certainty.OPEN:
        return f"Is {excerpt(part.title)} a new quiz, or one that the course has?"
    if placement.original:
        return f"Its marks are much like those of {excerpt(likeliest)}. Is it a copy of that quiz, or a new quiz?"
    return f"These students have other marks for a quiz called {excerpt(part.title)}. Is this that quiz, or a new one?"


def place(
    ledger: Ledger, parts: Sequence[Part], placements: Sequence[Placement], interview: Interview
) -> tuple[Ledger, list[list[int]]]:
    """Adds the papers and questions that are new. Returns the question of each part's labels."""
    waiting = _waiting_numbers(ledger, parts, placements, interview)
    course = ledger
    brought: dict[tuple[str, str], int] = {}  # by label and vendor's id, this file's first setting of a question
    new: list[Asked] = []
    placed = []
    for part, placement in zip(parts, placements, strict=True):
        paper = placement.paper
        if paper is None and part.name:
            ledger, paper = _added_paper(ledger, part, interview)
        repeats = labels.set_before(course, part, placement.columns)
        start = max((own.position + 1 for own in questions.on_paper(course, paper)), default=0)
        unknown = [column for column, known in enumerate(placement.columns) if known is None]
        ledger, first = ledger.with_ids(len(unknown))
        fresh = {column: own for own, column in enumerate(unknown, first)}
        for column, own in fresh.items():
            label = part.labels[column]
            same_as = repeats[column] or waiting.get((part.name, label))
            if same_as is None and labels.identifies(part, label):
                same_as = brought.setdefault((label, part.vendor_ids[column]), own)
            asked = Asked(own, paper, label, start + column, same_as=None if same_as == own else same_as)
            new.append(
                asked._replace(vendor_id=part.vendor_ids[column], maximum=part.maxima[column], key=part.keys[column])
            )
        placed.append([known or fresh[column] for column, known in enumerate(placement.columns)])
    return ledger.put(*new), placed


def _added_paper(ledger: Ledger, part: Part, interview: Interview) -> tuple[Ledger, int]:
    title = part.title
    if part.sheet:
        # "Exit ticket 19-10-2026" says more than "Exit ticket (2)".
        if papers.named(ledger, title) and fold(title) in fold(part.name):
            title = part.name
        title = interview.ask(Topic.PAPER_NAME, part.name, "Name of the quiz", {}, papers.free(ledger, title))
    return papers.add(ledger, title, part.name)


def _waiting_numbers(
    ledger: Ledger, parts: Sequence[Part], placements: Sequence[Placement], interview: Interview
) -> dict[tuple[str, str], int]:
    """By quiz and label, the bare numbers of an earlier Q-matrix whose tags these questions take."""
    bare = {loosely(asked.label): asked.id for asked in questions.unclaimed(ledger) if question_number(asked.label)}
    if not bare:
        return {}
    numbered = [
        (part.name, label)
        for part, placement in zip(parts, placements, strict=True)
        for label, known in zip(part.labels, placement.columns, strict=True)
        if part.name and known is None and question_number(label)
    ]
    times = Counter(loosely(label) for _, label in numbered)
    found = {key: bare[number] for key in numbered if (number := loosely(key[1])) in bare and times[number] == 1}
    if not found:
        return {}
    text = f"Give {counted(len(found), 'question')} the tags that an earlier file has for their numbers?"
    meant = len(found) in (len(numbered), len(bare))
    return found if interview.ask(Topic.TAGS, "", text, {True: "Yes", False: "No"}, meant) else {}
