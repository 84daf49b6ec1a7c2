"""The course's questions: which are one question set again, and the teacher's corrections to them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from kt_core.classroom.questions import Question
from kt_core.errors import DataError, counted, excerpt
from kt_core.records import marks, papers
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger, derived
from kt_core.records.references import followed
from kt_core.records.rows import Asked


@derived("questions")
def heads(ledger: Ledger) -> dict[int, int]:
    """For each question's id, that of its first setting."""
    return followed({asked.id: asked.same_as for asked in ledger.questions})


@derived("questions")
def by_paper(ledger: Ledger) -> dict[int | None, list[Asked]]:
    found = defaultdict(list)
    for asked in sorted(ledger.questions, key=lambda asked: asked.position):
        found[asked.paper].append(asked)
    return dict(found)


def on_paper(ledger: Ledger, paper: int | None) -> list[Asked]:
    """In the paper's order."""
    return by_paper(ledger).get(paper, [])


@derived("questions", "papers")
def sources(ledger: Ledger) -> dict[int, Question]:
    """Each question as a Classroom knows it, by its id in `heads`."""
    quiz = papers.names(ledger)
    head = heads(ledger)
    firsts = {asked.id: asked for asked in ledger.questions if asked.same_as is None}
    for asked in ledger.questions:  # one that was tagged ahead is known by the first paper to set it
        if asked.paper is not None and firsts[head[asked.id]].paper is None:
            firsts[head[asked.id]] = asked
    namesakes = Counter(asked.label for asked in firsts.values())
    found = {}
    for own, asked in firsts.items():
        plain = Question(asked.label, quiz.get(asked.paper, ""))
        apart = namesakes[asked.label] > 1 and not plain.key[0]
        found[own] = Question(plain.label, plain.quiz, apart, asked.text, asked.key)
    return found


def ids_of(ledger: Ledger, question: Question) -> list[int]:
    """Every setting of a Classroom's question."""
    same = {own for own, source in sources(ledger).items() if source.key == question.key}
    if not same:
        raise DataError(f"{excerpt(question.label)} is no longer a question of this course. Reload the page.")
    return [own for own, head in heads(ledger).items() if head in same]


@derived("questions", "logs", "marks")
def answered(ledger: Ledger) -> frozenset[int]:
    """The questions that any upload or typed mark is for, even one since replaced."""
    uploaded = (answers.questions for answers in ledger.answers.values())
    return frozenset(mark.question for mark in ledger.marks).union(*uploaded)


@derived("questions", "logs", "marks")
def papers_answered(ledger: Ledger) -> frozenset[int | None]:
    return frozenset(ledger.questions[own].paper for own in answered(ledger))


@derived("questions")
def repeated(ledger: Ledger) -> frozenset[int]:
    """The questions that another one sets again."""
    return frozenset(asked.same_as for asked in ledger.questions if asked.same_as is not None)


def stands_in(ledger: Ledger, asked: Asked) -> bool:
    """Whether it is on no paper, and only holds the tags of a question that is, or is for practice."""
    if asked.paper is not None or asked.id in answered(ledger):
        return False
    return asked.practice or asked.id in repeated(ledger)


def is_unclaimed(ledger: Ledger, asked: Asked) -> bool:
    """Whether a Q-matrix has tagged it, and it waits for a file that has it."""
    return asked.paper is None and asked.id not in answered(ledger) and not stands_in(ledger, asked)


def unclaimed(ledger: Ledger) -> list[Asked]:
    return [asked for asked in on_paper(ledger, None) if is_unclaimed(ledger, asked)]


def left_out(ledger: Ledger) -> list[Question]:
    out = dict.fromkeys(heads(ledger)[asked.id] for asked in ledger.questions if asked.left_out)
    return [sources(ledger)[own] for own in out]


def leave_out(ledger: Ledger, question: Question, out: bool = True) -> Ledger:
    """Leaves a Classroom's question out of every paper that sets it, or puts it back."""
    return set_left_out(ledger, ids_of(ledger, question), out)


@undoable("Left questions out")
def set_left_out(ledger: Ledger, chosen: Collection[int], out: bool) -> Ledger:
    verb = "Left out" if out else "Brought back"
    return saying(_changed(ledger, chosen, left_out=out), f"{verb} {_named(ledger, chosen)}")


@undoable("Checked questions")
def set_checked(ledger: Ledger, chosen: Collection[int], checked: bool) -> Ledger:
    summary = f"Found {_named(ledger, chosen)} fine" if checked else f"Let {_named(ledger, chosen)} be flagged again"
    return saying(_changed(ledger, chosen, checked=checked), summary)


@undoable("Corrected a maximum")
def set_maximum(ledger: Ledger, chosen: Collection[int], maximum: float | None) -> Ledger:
    """Marks are then out of `maximum`, whatever the files say. None goes back to the files."""
    if maximum is None:
        in_files: dict[int, float] = {}
        for answers in ledger.answers.values():
            in_files |= {own: answers.maximum[answers.question == own][-1] for own in answers.questions & {*chosen}}
        rows = _existing(ledger, chosen)
        return ledger.put(
            *(row._replace(maximum=float(in_files.get(row.id, row.maximum)), maximum_fixed=False) for row in rows)
        )
    standing = marks.standing(ledger)
    highest = np.max(standing.points[standing.question.isin(chosen)].to_numpy(), initial=0)
    if not 0 < maximum < np.inf or maximum < highest:
        raise DataError(f"A maximum must be above 0, and at least the highest mark, which is {highest:g}.")
    ledger = _changed(ledger, chosen, maximum=float(maximum), maximum_fixed=True)
    return saying(ledger, f"Made {_named(ledger, chosen)} out of {maximum:g}")


@undoable("Joined questions")
def join(ledger: Ledger, chosen: Collection[int]) -> Ledger:
    """Makes these one question, set several times. The earliest one's tags count, if it has any."""
    head = heads(ledger)
    first, *others = sorted({head[asked.id] for asked in _existing(ledger, chosen)})
    family = [asked for asked in ledger.questions if head[asked.id] in {first, *others} and asked.paper is not None]
    if len({asked.paper for asked in family}) < len(family):
        raise DataError("Two questions of one paper cannot be the same question. Choose one from each paper.")
    return saying(_changed(ledger, others, same_as=first), f"Joined {counted(len(others) + 1, 'question')} as one")


@undoable("Split questions")
def split(ledger: Ledger, chosen: Collection[int]) -> Ledger:
    """Makes each of these a question of its own, with the tags that it has now."""
    for asked in _existing(ledger, chosen):
        head = heads(ledger)
        first = head[asked.id]
        rest = [own for own in head if head[own] == first and own != asked.id]
        if rest:
            heir = first if first != asked.id else min(rest)
            tags = [tagging for tagging in ledger.taggings if tagging.question == first]
            ledger = _changed(_changed(ledger, rest, same_as=heir), [asked.id, heir], same_as=None)
            ledger = ledger.put(*(tagging._replace(question=own) for tagging in tags for own in (asked.id, heir)))
    return saying(ledger, f"Split off {_named(ledger, chosen)}")


def _existing(ledger: Ledger, chosen: Collection[int]) -> list[Asked]:
    if any(own not in ledger.questions for own in chosen):
        raise DataError("That question is no longer in this course. Reload the page.")
    return [ledger.questions[own] for own in chosen]


def _changed(ledger: Ledger, chosen: Collection[int], **values: Any) -> Ledger:
    return ledger.put(*(asked._replace(**values) for asked in _existing(ledger, chosen)))


def _named(ledger: Ledger, chosen: Collection[int]) -> str:
    distinct = {heads(ledger)[asked.id] for asked in _existing(ledger, chosen)}
    return excerpt(ledger.questions[min(distinct)].label) if len(distinct) == 1 else counted(len(distinct), "question")
