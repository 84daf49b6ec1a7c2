"""The course's practice: links to the school's own resources, and questions with their answers and pictures."""

from collections.abc import Collection, Sequence

import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.names import fold
from kt_core.classroom.questions import Question
from kt_core.errors import DataError, counted, excerpt
from kt_core.importing.pictures import Picture
from kt_core.records import concepts, questions, rows, tags
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.naming import typed_name
from kt_core.records.references import drop_with_dependents
from kt_core.records.rows import Asked, Resource
from kt_core.records.wording import says_something, wording_of


@derived("resources", "concepts")
def links(ledger: Ledger) -> dict[str, tuple[str, ...]]:
    """By concept."""
    name = concepts.names_by_id(ledger)
    found: dict[str, dict[str, None]] = {}
    for row in ledger.resources:
        found.setdefault(name[row.concept], {})[row.text] = None
    return {concept: tuple(own) for concept, own in found.items()}


@derived("pictures", "questions", "papers")
def pictures(ledger: Ledger) -> dict[Question, Picture]:
    head = questions.heads(ledger)
    source = questions.sources(ledger)
    return {source[head[row.question]]: Picture(row.content, row.media_type) for row in ledger.pictures}


@undoable("Changed a concept's links")
def set_links(ledger: Ledger, concept: str, texts: Sequence[str]) -> Ledger:
    wanted = [text for text in dict.fromkeys(" ".join(text.split()) for text in texts) if text]
    limits.require_within(len(wanted), limits.LINKS, "links", excerpt(concept), "Keep the most useful")
    for text in wanted:
        limits.require_within(len(text), limits.LINK_LENGTH, "characters", excerpt(text), "Use a shorter link")
    ledger, (own,) = concepts.ensured(ledger, [typed_name(concept, "concept")])
    present = [row for row in ledger.resources if concepts.heads(ledger)[row.concept] == own]
    new = [text for text in wanted if text not in {row.text for row in present}]
    ledger, first = ledger.drop(*(row for row in present if row.text not in wanted)).with_ids(len(new))
    return ledger.put(*(Resource(number, own, text) for number, text in enumerate(new, first)))


@undoable("Added a practice question")
def add_question(ledger: Ledger, concept: str, text: str, answer: str = "", picture: Picture | None = None) -> Ledger:
    """Without a picture, the wording of a question that the course has means that question."""
    ledger, (question,) = _added(ledger, [(concept, _wording(text), _answer(answer))], always_new=picture is not None)
    return ledger if picture is None else ledger.put(rows.Picture(question, *picture))


@undoable("Added practice")
def add_table(ledger: Ledger, table: pd.DataFrame) -> Ledger:
    """From the frame of `read_practice`. Adding it again changes only the answers that differ."""
    given = [typed_name(name, "concept") for name in table.concept]
    ledger, ids = concepts.ensured(ledger, given, former_names=True)
    table = table.assign(concept=[ledger.concepts[own].name for own in ids])
    before = len(ledger.questions), len(ledger.resources)
    for concept, texts in table[table.link != ""].groupby("concept", sort=False).link:
        ledger = set_links(ledger, str(concept), [*links(ledger).get(str(concept), ()), *texts])
    asked = table[table.question != ""].itertuples()
    ledger, _ = _added(ledger, [(row.concept, _wording(row.question), _answer(row.answer)) for row in asked])
    new_questions = counted(len(ledger.questions) - before[0], "practice question")
    return saying(ledger, f"Added {new_questions} and {counted(len(ledger.resources) - before[1], 'link')}")


@undoable("Changed a practice question")
def revise(ledger: Ledger, question: int, text: str, answer: str, picture: Picture | None) -> Ledger:
    """For any of the course's questions. It changes what is printed, and never a mark."""
    asked = _first_setting(ledger, question)
    text = _wording(text)
    if asked.practice and text != asked.text:
        taken = {fold(other.label) for other in ledger.questions if other.id != asked.id}
        asked = asked._replace(label=_free_label(text, taken))
    if text != wording_of(questions.sources(ledger)[asked.id]):
        asked = asked._replace(text=text)
    head = questions.heads(ledger)
    ledger = ledger.drop(*(row for row in ledger.pictures if head[row.question] == asked.id))
    ledger = ledger.put(asked._replace(key=_answer(answer)))
    return ledger if picture is None else ledger.put(rows.Picture(asked.id, *picture))


@undoable("Removed a practice question")
def remove(ledger: Ledger, question: int) -> Ledger:
    if not can_remove(ledger, question):
        raise DataError("That question has been set on a paper, so it stays. To stop using it, leave it out there.")
    return drop_with_dependents(ledger, {question})


def can_remove(ledger: Ledger, question: int) -> bool:
    set_again = any(other.same_as == question for other in ledger.questions)
    return _first_setting(ledger, question).practice and not set_again and question not in questions.answered(ledger)


def _added(ledger: Ledger, new: list[tuple[str, str, str]], always_new: bool = False) -> tuple[Ledger, list[int]]:
    """Takes concept, wording and answer. A paper's question keeps the tags that it has."""
    known = {} if always_new else _by_wording(ledger)
    taken = {fold(asked.label) for asked in ledger.questions}
    tagged = tags.by_question(ledger)
    written: dict[int, Asked] = {}
    new_tags: dict[int, list[str]] = {}
    ids = []
    for concept, text, answer in new:
        if (asked := known.get(_identity(text, answer))) is None:
            ledger, own = ledger.with_ids()
            asked = Asked(own, None, _free_label(text, taken), text=text, practice=True)
            taken.add(fold(asked.label))
        known[_identity(text, answer)] = written[asked.id] = asked._replace(key=answer or asked.key)
        present = new_tags.get(asked.id) or tagged.get(asked.id, [])
        if asked.practice or not present:
            new_tags[asked.id] = [*present, typed_name(concept, "concept")]
        ids.append(asked.id)
    return tags.written(ledger.put(*written.values()), new_tags), ids


def _by_wording(ledger: Ledger) -> dict[tuple[str, str], Asked]:
    return {
        _identity(wording_of(source), source.right_answer): ledger.questions[own]
        for own, source in questions.sources(ledger).items()
        if own not in ledger.pictures
    }


def _identity(text: str, answer: str) -> tuple[str, str]:
    """A wording such as "Which is correct?" is not enough to know a question by."""
    return " ".join(text.split()), "" if says_something(text) else answer


def _free_label(text: str, taken: Collection[str]) -> str:
    """A question is known by its label, so two that differ only in their pictures need two."""
    label = text
    number = 1
    while fold(label) in taken:
        number += 1
        label = f"{text} ({number})"
    return label


def _first_setting(ledger: Ledger, question: int) -> Asked:
    if question not in ledger.questions:
        raise DataError("That question is no longer in this course. Reload the page.")
    return ledger.questions[questions.heads(ledger)[question]]


def _wording(text: str) -> str:
    if not (text := " ".join(text.split())):
        raise DataError("The question needs its wording.")
    limits.require_within(len(text), limits.PRACTICE_LENGTH, "characters", excerpt(text), "Shorten it")
    return text


def _answer(text: str) -> str:
    text = " ".join(text.split())
    limits.require_within(len(text), limits.PRACTICE_LENGTH, "characters", excerpt(text), "Shorten it")
    return text
