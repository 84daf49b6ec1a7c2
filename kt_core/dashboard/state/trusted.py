"""The flagged questions that the teacher has checked and found fine."""

from kt_core.classroom.questions import Question
from kt_core.dashboard.state import session
from kt_core.dashboard.state.view import ClassView
from kt_core.records import questions
from kt_core.records.ledger import Ledger


def names(view: ClassView) -> frozenset[str]:
    ledger = session.store().ledger(view.id)
    keys = {questions.sources(ledger)[questions.heads(ledger)[own]].key for own in _checked(ledger)}
    return frozenset(view.room.questions[[question.key in keys for question in view.workspace.room.sources]])


def add(view: ClassView, question: Question) -> None:
    """`question` is from the workspace's room, where no name is hidden."""
    session.store().change(view.id, lambda own: questions.set_checked(own, questions.ids_of(own, question), True))


def clear(view: ClassView) -> None:
    session.store().change(view.id, lambda own: questions.set_checked(own, _checked(own), False))


def _checked(ledger: Ledger) -> list[int]:
    return [asked.id for asked in ledger.questions if asked.checked]
