"""Blackboard Original's Download Results, by user (six numbered columns a question) or by question and user."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, without_html
from kt_core.importing.marks import Marks
from kt_core.importing.people import distinguished
from kt_core.importing.table import Table

TITLE = "Blackboard results"

_PARTS = headings.keys("Question ID, Question, Answer, Possible Points, Auto Score, Manual Score")
_UNANSWERED = re.compile(r"<[^\W\d][^\W\d_ ]{3,}(?: [^\W\d_]+)*>")  # "<Unanswered>", in any language


def fits(table: Table) -> bool:
    return bool(_slots(table))


def read(table: Table) -> Marks:
    wording, answer, possible, auto, manual = zip(*_slots(table), strict=True)
    who = students.by_headings(table, [column for column in table.columns if table.keys[column] not in _PARTS])
    if len(who.name) < 2 and min(wording) == 4:
        who = replace(who, name=(2, 1), id=0)
    automatic, by_hand = table.marks(auto)[0], table.marks(manual)[0]
    points = np.where(np.isnan(by_hand), automatic, by_hand)
    # An attempt with no score anywhere is still open, so its unanswered questions are not skips.
    attempt = np.arange(len(table)) if len(wording) > 1 else table.texts(next(iter(who.columns[::-1]), None)).codes
    submitted = np.isin(attempt, attempt[(~np.isnan(points)).any(axis=1)])
    skipped = table.block(answer).where(_UNANSWERED.fullmatch) & np.isnan(points) & submitted[:, None]
    choice = table.choices(answer)
    return Marks(
        who=who,
        question=_questions(table, table.block(wording)),
        points=np.where(skipped, 0, points),
        maximum=table.maxima(possible),
        choice=choice.without(np.isnan(automatic) | choice.where(_UNANSWERED.fullmatch)),
        essays=True,
    )


def _slots(table: Table) -> list[list[int]]:
    """The wording, answer, maximum and two scores of each question's place."""
    numbered: dict[str, dict[str, int]] = defaultdict(dict)
    for column, match in table.matching(r"(\D+?) ?(\d*)").items():
        numbered[match[2]][headings.key(match[1])] = column
    if slots := [[own[part] for part in _PARTS[1:]] for own in numbered.values() if set(_PARTS[1:]) <= own.keys()]:
        return slots
    # In another language: three columns of identity, then runs of six.
    runs = [list(own.values()) for place, own in numbered.items() if place]
    translated = all(run == list(range(3 + 6 * place, 9 + 6 * place)) for place, run in enumerate(runs))
    return [run[1:] for run in runs] if translated and runs and not table.mostly(4, str.isdigit) else []


def _questions(table: Table, wording: Texts) -> Texts:
    """A shuffled test puts different questions in one column, so a question is known by its wording."""
    labels = distinguished(without_html(text) or ("Question without words" if text else "") for text in wording.values)
    questions = Texts(wording.codes, labels).counted_within(np.arange(len(table))[:, None])
    if not set(questions.used()) <= set(labels):
        table.assume("Some questions have the same wording, and were told apart by their order.")
    return questions
