"""The flagged questions that the teacher has checked and found fine."""

import json
from hashlib import sha256

from kt_core.classroom.questions import Question
from kt_core.dashboard.state import session
from kt_core.dashboard.state.view import ClassView

_SETTING = "trusted-questions"


def names(view: ClassView) -> frozenset[str]:
    kept, room = _kept(view), view.room

    def find() -> frozenset[str]:
        return frozenset(room.questions[[_digest(question) in kept for question in room.sources]])

    return view.cached((_SETTING, kept), find) if kept else frozenset()


def add(view: ClassView, question: Question) -> None:
    session.store().set_setting(view.id, _SETTING, sorted(_kept(view) | {_digest(question)}))


def clear(view: ClassView) -> None:
    session.store().set_setting(view.id, _SETTING, [])


def _kept(view: ClassView) -> frozenset[str]:
    return frozenset(session.store().setting(view.id, _SETTING, []))


def _digest(question: Question) -> str:
    """A quiz's name can hold a student's, and erasing a student does not reach the settings."""
    return sha256(json.dumps(question.key).encode()).hexdigest()[:16]
