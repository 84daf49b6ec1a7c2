"""The flagged questions that the teacher has checked and found fine."""

from kt_core.dashboard.state import session
from kt_core.dashboard.state.view import ClassView
from kt_core.records import questions


def names(view: ClassView) -> frozenset[str]:
    ledger = session.store().ledger(view.id)
    sources = questions.sources(ledger)
    head = questions.heads(ledger)
    keys = {sources[head[asked.id]].key for asked in ledger.questions if asked.checked}
    return frozenset(view.room.questions[[question.key in keys for question in view.workspace.room.sources]])
