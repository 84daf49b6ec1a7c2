"""Typing that arrives from a browser, perhaps late or twice: from a stale tab, or after a restart.

A stroke names its cells by keys that fit only that student and that question, and says what each cell held. It lands
whole if all of that is still so, and is otherwise refused.
"""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2s
from typing import Any, NamedTuple

from kt_core.errors import DataError
from kt_core.records import roster, typed_marks
from kt_core.records.ledger import Ledger
from kt_core.records.typed_marks import ABSENT, Cell, Change, Stroke, Value

_GONE = "The student or the question is no longer on this sheet."
_CHANGED = "It was changed somewhere else after this page was drawn."


class Sent(NamedTuple):
    id: str
    cells: list[tuple[str, str, Value, Value]]  # the student's key, the question's key, what it held, and what it holds
    amends: bool = False


def parse(strokes: Any) -> list[Sent]:
    """From JSON. Raises ValueError, TypeError or KeyError for anything that the grid would not send."""
    return [
        Sent(
            str(stroke["id"]),
            [(str(row), str(column), _value(was), _value(now)) for row, column, was, now in stroke["cells"]],
            bool(stroke["amends"]),
        )
        for stroke in strokes
    ]


def student_key(ledger: Ledger, student: int) -> str:
    """Ids alone would not do: restoring a backup or joining two courses can give one to somebody else."""
    return _key(ledger, student, ledger.students[student].name)


def question_key(ledger: Ledger, question: int) -> str:
    asked = ledger.questions[question]
    return _key(ledger, question, f"{asked.paper}/{asked.label}")


def receive(ledger: Ledger, sent: Sequence[Sent]) -> tuple[Ledger, dict[str, str]]:
    """The ledger with every stroke that can land, and by its id the reason for each that cannot."""
    strokes, refused = _still_meant(ledger, sent)
    try:
        return typed_marks.enter(ledger, strokes.values()), refused
    except DataError:
        for own, stroke in strokes.items():
            try:
                ledger = typed_marks.enter(ledger, [stroke])
            except DataError as error:
                refused[own] = str(error)
        return ledger, refused


def _still_meant(ledger: Ledger, sent: Sequence[Sent]) -> tuple[dict[str, Stroke], dict[str, str]]:
    cell_of = _cells(ledger, sent)
    holds = typed_marks.values(ledger, set(cell_of.values()))
    to_come: dict[tuple[str, str], list[Value]] = defaultdict(list)
    for stroke in sent:
        for row, column, _, now in stroke.cells:
            to_come[row, column].append(now)
    strokes: dict[str, Stroke] = {}
    refused: dict[str, str] = {}
    for stroke in sent:
        changes = []
        for row, column, was, now in stroke.cells:
            cell = cell_of.get((row, column))
            if cell is None:
                refused[stroke.id] = _GONE
            elif holds[cell] not in to_come[row, column]:  # if it is, this change has landed before
                changes.append(Change(*cell, now))
                if holds[cell] != was:
                    refused[stroke.id] = _CHANGED
            to_come[row, column].pop(0)
        if changes and stroke.id not in refused:
            strokes[stroke.id] = Stroke(changes, stroke.amends)
            holds |= {change[:2]: change.value for change in changes}
    return strokes, refused


def _cells(ledger: Ledger, sent: Sequence[Sent]) -> dict[tuple[str, str], Cell]:
    head = roster.heads(ledger)
    members = set(roster.in_class(ledger))
    found = {}
    for row, column in {cell[:2] for stroke in sent for cell in stroke.cells}:
        student = _id_in(row)
        question = _id_in(column)
        known = head.get(student) in members and question in ledger.questions
        if known and (row, column) == (student_key(ledger, student), question_key(ledger, question)):
            found[row, column] = head[student], question
    return found


def _key(ledger: Ledger, own: int, name: str) -> str:
    handle = ledger.classes[ledger.class_id].handle
    return f"{own}-{blake2s(f'{handle}/{own}/{name}'.encode(errors='replace'), digest_size=4).hexdigest()}"


def _id_in(key: str) -> int:
    digits = key.partition("-")[0]
    return int(digits) if digits.isdecimal() else 0


def _value(given: Any) -> Value:
    if given is None or given == ABSENT:
        return given
    return float(given)
