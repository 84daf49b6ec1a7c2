"""What the Plan page reads, under the names that the view shows, and the way back to the ledger's."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from kt_core import teaching
from kt_core.classroom.questions import Question
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.state.view import ClassView, MasteryView
from kt_core.dashboard.widgets import edits, evidence
from kt_core.records import lessons, plans, practice, roster
from kt_core.records.ledger import Ledger
from kt_core.records.plans import Plan
from kt_core.records.room import as_lesson
from kt_core.records.rows import Reteach
from kt_core.teaching.bank import Bank, Materials
from kt_core.teaching.verdict import Verdict

TABS = NEXT_LESSON, VERDICTS, PRACTICE = "Next lesson", "Did it work?", "Practice"


class Proposal(NamedTuple):
    plan: Plan
    is_kept: bool


def tab_key(view: ClassView) -> str:
    """A new quiz, unless it is a recheck, brings the page back to the proposal."""
    ledger = edits.ledger()
    rechecks = {ledger.papers[row.recheck].name for row in ledger.lessons if row.recheck is not None}
    room = view.workspace.room
    return f"plan-tab-{len(set(room.quizzes[np.unique(room.quiz[room.quiz >= 0])]) - rechecks)}"


def turn_to(view: ClassView, tab: str) -> None:
    kept.remember(tab_key(view), [tab])


def bank(view: MasteryView) -> Bank:
    ledger = edits.ledger()
    standing = evidence.standing(view)

    def make() -> Bank:
        links = {session.shown(name): tuple(map(session.shown, own)) for name, own in practice.links(ledger).items()}
        stored = practice.pictures(ledger)
        both = zip(view.workspace.room.sources, view.room.sources, strict=True)
        pictures = {shown: stored[real] for real, shown in both if real in stored}
        return Bank(standing, view.model, Materials(links, pictures))

    return view.cached(("bank", standing, ledger.resources, ledger.pictures), make)


def teachable(view: ClassView) -> list[str]:
    """The concepts that the class has been taught, in their order."""
    return view.room.concepts[~view.room.untaught.all(axis=0)].tolist()


def proposal(view: MasteryView) -> Proposal:
    """The plan that the teacher has kept or, with none, today's."""
    own = plans.kept(edits.ledger(), view.real_students)
    if own is None:
        return Proposal(numbered(view, evidence.advice(view, teaching.propose, date.today())), False)
    return Proposal(own.renamed(session.shown).within(view.room.students, teachable(view)), True)


def numbered(view: ClassView, plan: Plan) -> Plan:
    """With numbers that no other section's groups have."""
    return plan.numbered_apart(plans.numbers_taken(edits.ledger(), view.real_students))


def keeping(view: ClassView, plan: Plan) -> partial[Ledger]:
    """The edit that keeps this plan."""
    return partial(plans.keep, students=view.real_students, plan=plan.renamed(session.real))


def recheck(view: MasteryView, plan: Plan) -> list[int]:
    """The questions that will check this plan. The sheets keep clear of them."""
    own = bank(view)
    taught = plan.lessons(view.room.students)
    key = "recheck", own, tuple((concept, *sorted(students)) for concept, students in taught.items())
    return view.cached(key, lambda: teaching.recheck(own, taught))


def real_questions(view: ClassView, codes: Sequence[int]) -> list[Question]:
    return [view.workspace.room.sources[code] for code in codes]


def recorded(view: ClassView) -> list[Reteach]:
    """The lessons that any of the view's students had, latest first."""
    ledger = edits.ledger()
    rows = [row for row in lessons.of_class(ledger) if row.students]  # all of a lesson's may have been erased
    if not view.filter.sections:
        return rows
    head = roster.heads(ledger)
    in_view = {own for own, name in roster.names(ledger).items() if name in view.real_students}
    return [row for row in rows if any(head[own] in in_view for own in row.students)]


def verdict(view: MasteryView, row: Reteach) -> Verdict:
    """It rests on every class's marks, whatever the filter."""
    standing = evidence.standing(view)
    known: dict[Reteach, Verdict] = view.cached(("verdicts", standing), dict)
    if row not in known:
        lesson = as_lesson(edits.ledger(), row)
        found = teaching.judge(view.workspace.course, lesson, view.thresholds, standing.flagged)
        known[row] = found.renamed(session.shown)
    return known[row]
