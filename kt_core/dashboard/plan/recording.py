"""Recording a lesson: the one in the plan, or any other."""

from collections.abc import Collection
from datetime import date

import streamlit as st

from kt_core.dashboard.plan import readings
from kt_core.dashboard.state import session
from kt_core.dashboard.state.view import ClassView, MasteryView
from kt_core.dashboard.widgets import edits
from kt_core.dashboard.widgets.escaping import escape
from kt_core.errors import counted
from kt_core.records import lessons
from kt_core.records.plans import Plan
from kt_core.teaching.sequence import quizzes_either_side

_RECORD = "Record the lesson"


@st.dialog("I taught this")
def planned_lesson(view: MasteryView, plan: Plan) -> None:
    everyone = sorted(view.room.students)
    planned = plan.lessons(everyone)
    taught = {}
    with st.container(gap="xxsmall"):
        for number, (concept, students) in enumerate(planned.items()):
            who = "everyone" if concept == plan.concept else counted(len(students), "student")
            if st.checkbox(f"**{escape(concept)}**, to {who}", True, f"taught-{number}"):
                taught[concept] = students
    day = _day()
    away = st.multiselect("Who was away?", everyone, placeholder="Nobody")
    earlier = _earlier_quizzes(view, day, taught)

    # The sheets kept clear of the whole plan's recheck, so a smaller lesson takes a part of that one.
    standing = readings.bank(view).standing
    dropped = {code for concept in planned.keys() - taught for code in standing.questions_on(concept)}
    dropped -= {code for concept in taught for code in standing.questions_on(concept)}
    codes = [code for code in readings.recheck(view, plan) if code not in dropped]
    wanted = bool(codes) and st.checkbox(f"Set a recheck of {counted(len(codes), 'question')}", True)

    if st.button(_RECORD, type="primary", disabled=not taught):
        present = {concept: [name for name in students if name not in away] for concept, students in taught.items()}
        asked = readings.real_questions(view, codes if wanted else [])
        if edits.apply("", lessons.record, day, _real(present), earlier, asked, ends_plan_of=view.real_students):
            readings.turn_to(view, readings.VERDICTS)
            st.rerun()


@st.dialog("Record another lesson")
def other_lesson(view: ClassView) -> None:
    everyone = sorted(view.room.students)
    concept = st.selectbox("Concept", readings.teachable(view), None, placeholder="Choose one")
    day = _day()
    students = st.multiselect("Students", everyone, placeholder="Everyone")
    taught = {} if concept is None else {concept: students or everyone}
    earlier = _earlier_quizzes(view, day, taught)
    if st.button(_RECORD, type="primary", disabled=not taught):
        edits.change("", lessons.record, day, _real(taught), earlier)


def _day() -> date:
    return st.date_input("Date", date.today(), max_value=date.today(), format="YYYY-MM-DD")


def _earlier_quizzes(view: ClassView, day: date, concepts: Collection[str]) -> list[str]:
    """Asks where the dates cannot say. A quiz whose marks are already in most likely came first."""
    quizzes = quizzes_either_side(view.workspace.room, day, [session.real(concept) for concept in concepts])
    if not quizzes:
        return []
    label = "Was any of these quizzes sat after the lesson?"
    later = st.multiselect(label, quizzes, format_func=session.shown, placeholder="No, before it")
    return [quiz for quiz in quizzes if quiz not in later]


def _real(taught: dict[str, list[str]]) -> dict[str, list[str]]:
    return {session.real(concept): list(map(session.real, students)) for concept, students in taught.items()}
