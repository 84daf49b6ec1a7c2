"""Marks that the teacher types, and corrections to any mark. Both outrank every upload, earlier or later.

Typing into blank cells runs on as one step of the history. Each correction is a step of its own.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from kt_core.errors import DataError, counted, excerpt
from kt_core.records import marks, roster
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import LOOSE, MarkSheet, absences, classes_that_sat, last_tries, mark_sheet
from kt_core.records.rows import Entry, Mark, Sitting

ABSENT: Literal["absent"] = "absent"

Value = float | Literal["absent"] | None  # None is a blank
Cell = tuple[int, int]  # student, question
_Uploaded = dict[Cell, tuple[float, float]]  # points and maximum

_TYPED = "Typed marks for "
_CORRECTED = "Corrected "
_MOST_CELLS = 100_000


class Change(NamedTuple):
    student: int
    question: int
    value: Value


class Stroke(NamedTuple):
    """What one key or one paste changed."""

    changes: Sequence[Change]
    amends: bool = False  # whether it only finishes the mark before, as ".5" does after "2"


def enter(ledger: Ledger, strokes: Iterable[Stroke]) -> Ledger:
    """Makes the changes in order, or raises a DataError and makes none."""
    strokes = list(strokes)
    cells = {change[:2] for stroke in strokes for change in stroke.changes}
    _require_in_class(ledger, cells)
    before = values(ledger, cells)
    in_files = _in_files(ledger, cells)
    typing: list[Change] = []
    for stroke in strokes:
        changes = [change for change in stroke.changes if change.value != before[change[:2]]]
        for change in changes:
            _require_within_maximum(ledger, change, in_files)
        just_typed = stroke.amends and (bool(typing) or _last_summary(ledger).startswith(_TYPED))
        into_blanks = all(before[change[:2]] is None and change[:2] not in in_files for change in changes)
        if just_typed or (into_blanks and (typing or not _just_corrected(ledger, changes))):
            typing += changes
        else:
            ledger = _corrected(_typed(ledger, typing, in_files), changes, in_files)
            typing = []
        before |= {change[:2]: change.value for change in changes}
    return _typed(ledger, typing, in_files)


def values(ledger: Ledger, cells: Collection[Cell]) -> dict[Cell, Value]:
    """What these cells hold now."""
    asked = [ledger.questions[question] for question in {question for _, question in cells}]
    absent = absences(ledger, asked)
    standing = _last(marks.standing(ledger), cells)
    return {cell: standing[cell][0] if cell in standing else ABSENT if cell in absent else None for cell in cells}


def corrections(ledger: Ledger, step: int | None = None) -> dict[Cell, float]:
    """For each typed mark that differs from a file's, the file's. With `step`, only those that this upload gives."""
    head = roster.heads(ledger)
    typed = {(head[mark.student], mark.question): mark.points for mark in ledger.marks}
    in_files = _in_files(ledger, typed, step)
    return {cell: points for cell, (points, _) in in_files.items() if points != typed[cell]}


@undoable("Took a file's marks in place of typed ones")
def give_way(ledger: Ledger, cells: Collection[Cell]) -> Ledger:
    """Drops what was typed in these cells, so that the files' marks count."""
    head = roster.heads(ledger)
    wanted = set(cells)
    return ledger.drop(*(mark for mark in ledger.marks if (head[mark.student], mark.question) in wanted))


def blanks(sheet: MarkSheet) -> list[Cell]:
    """The empty cells of the students who have some marks. A sheet too large to type in has none."""
    if len(sheet.names) * len(sheet.questions) > _MOST_CELLS:
        return []
    empty = np.zeros((len(sheet.names), len(sheet.questions)), bool)
    empty[sheet.counted.row.unique()] = sheet.counts
    for filled in (sheet.cells, sheet.absent):
        empty[filled.row, filled.column] = False
    return [(int(sheet.students[row]), sheet.questions[column].id) for row, column in np.argwhere(empty)]


@undoable("Gave 0 for blanks")
def zero_blanks(ledger: Ledger, paper: int) -> Ledger:
    cells = blanks(mark_sheet(ledger, paper))
    ledger = _written(ledger, [Change(*cell, 0.0) for cell in cells], _in_files(ledger, cells))
    return saying(ledger, f"Gave 0 for {counted(len(cells), 'blank')} in {excerpt(ledger.papers[paper].name)}")


def last_step(ledger: Ledger, sheet: MarkSheet) -> Entry | None:
    """The latest step in which a mark on this sheet was typed or corrected."""
    students = set(sheet.students.tolist())
    asked = {own.id for own in sheet.questions}
    steps = [step for step, mark, _ in ledger.marks.versions if mark.student in students and mark.question in asked]
    return ledger.history.get(max(steps, default=None))


def _typed(ledger: Ledger, changes: Sequence[Change], in_files: _Uploaded) -> Ledger:
    if not changes:
        return ledger
    return undoable(_TYPED + _quiz(ledger, changes), continuing=True)(_written)(ledger, changes, in_files)


def _corrected(ledger: Ledger, changes: Sequence[Change], in_files: _Uploaded) -> Ledger:
    what = "a mark" if len(changes) == 1 else counted(len(changes), "mark")
    summary = f"{_CORRECTED}{what} in {_quiz(ledger, changes)}"
    return undoable(summary, continuing=_just_corrected(ledger, changes))(_written)(ledger, changes, in_files)


def _just_corrected(ledger: Ledger, changes: Sequence[Change]) -> bool:
    """Whether the last step corrected these very cells. Clearing a cell and then typing in it is one correction."""
    if not _last_summary(ledger).startswith(_CORRECTED):
        return False
    step = list(ledger.history)[-1].step
    return {version.row[:2] for version in ledger.marks.versions if version.step == step} == {
        own[:2] for own in changes
    }


def _written(ledger: Ledger, changes: Sequence[Change], in_files: _Uploaded) -> Ledger:
    """A value that the files give anyway needs no row, and later exports can then change it."""
    final = {change[:2]: change.value for change in changes}
    asked = [ledger.questions[question] for question in {question for _, question in final}]
    ledger = give_way(_dated(ledger, {own.paper for own in asked}), final)
    absent_in_files = absences(ledger, asked)
    rows = []
    for cell, value in final.items():
        given = in_files[cell][0] if cell in in_files else ABSENT if cell in absent_in_files else None
        if value != given:
            points = None if value is None or value == ABSENT else float(value)
            rows.append(Mark(*cell, points, ledger.class_id, absent=value == ABSENT))
    return ledger.put(*rows)


def _dated(ledger: Ledger, on_papers: Collection[int | None]) -> Ledger:
    """A quiz with no marks and no date was sat today, until the teacher says otherwise."""
    undated = [paper for paper in on_papers if paper is not None and (ledger.class_id, paper) not in ledger.sittings]
    new = [paper for paper in undated if ledger.class_id not in classes_that_sat(ledger, paper)]
    return ledger.put(*(Sitting(ledger.class_id, paper, dt.date.today().isoformat()) for paper in new))


def _in_files(ledger: Ledger, cells: Collection[Cell], step: int | None = None) -> _Uploaded:
    answers = marks.untyped(ledger)
    return _last(answers if step is None else answers[answers.step == step], cells)


def _last(answers: pd.DataFrame, cells: Collection[Cell]) -> _Uploaded:
    students, asked = np.array(list(cells), int).reshape(-1, 2).T
    tries = last_tries(answers[answers.student.isin(students) & answers.question.isin(asked)])
    rows = zip(*(tries[name].tolist() for name in ("student", "question", "points", "maximum")), strict=True)
    found = {(student, question): (points, maximum) for student, question, points, maximum in rows}
    return {cell: found[cell] for cell in cells if cell in found}


def _require_in_class(ledger: Ledger, cells: Collection[Cell]) -> None:
    if not {student for student, _ in cells} <= set(roster.in_class(ledger)):
        raise DataError("That student is no longer in this class. Reload the page.")
    if any(question not in ledger.questions for _, question in cells):
        raise DataError("That question is no longer in this course. Reload the page.")


def _require_within_maximum(ledger: Ledger, change: Change, in_files: _Uploaded) -> None:
    asked = ledger.questions[change.question]
    maximum = in_files[change[:2]][1] if change[:2] in in_files else asked.maximum
    if change.value is not None and change.value != ABSENT and not 0 <= change.value <= maximum:
        raise DataError(f"{excerpt(asked.label)} is out of {maximum:g}, so a mark cannot be {change.value:g}.")


def _last_summary(ledger: Ledger) -> str:
    return next((entry.summary for entry in reversed(list(ledger.history))), "")


def _quiz(ledger: Ledger, changes: Sequence[Change]) -> str:
    paper = ledger.questions[changes[0].question].paper
    return LOOSE.lower() if paper is None else excerpt(ledger.papers[paper].name)
