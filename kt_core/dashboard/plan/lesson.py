"""The next lesson: what to teach everyone, the groups, and the ways to change and print them."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from kt_core import teaching
from kt_core.dashboard.plan import readings, recording
from kt_core.dashboard.state import links, session
from kt_core.dashboard.state.view import MasteryView
from kt_core.dashboard.widgets import edits, evidence, parts
from kt_core.dashboard.widgets.download import shows_dialog
from kt_core.dashboard.widgets.escaping import escape
from kt_core.errors import counted, listed
from kt_core.records import plans
from kt_core.records.plans import Plan
from kt_core.teaching.groups import NO_GROUP, group_title
from kt_core.teaching.plan import class_reason, groups_around, slips
from kt_core.teaching.sheets import PART_LENGTH
from kt_core.teaching.wording import some
from kt_core.views.charts import shorten
from kt_core.views.handouts import groups_pdf, lesson_pdf

MOST_NAMES = 16  # on a group's card
_QUESTION_WIDTH = 70


def draw(view: MasteryView) -> None:
    plan, is_kept = readings.proposal(view)
    standing = evidence.standing(view)
    if is_kept and plans.is_behind(edits.ledger(), view.real_students):
        with st.container(horizontal=True, vertical_alignment="center", key="plan-behind"):
            st.markdown("New marks have come in since you made this plan.", width="stretch")
            _start_again(view, "Propose a new one")
    _for_everyone(view, plan)
    reasons = teaching.group_reasons(standing, plan.frame()).set_index("group").reason
    with st.container(horizontal=True, key="plan-groups"):
        for group in plan.groups:
            _group(view, plan, group, reasons.get(group, "Nobody is in it yet."))
    if plan.groups and NO_GROUP in reasons:
        left = sorted(set(view.room.students) - plan.members.keys())
        with st.container(key="group-0"):
            st.caption(f"**{group_title(NO_GROUP)}:** {_names(left)}. {reasons[NO_GROUP]}")

    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Add a group", icon=":material/add:", type="tertiary"):
            _edit_group(view, plan, None)
        if plan.groups:
            parts.download("Print the groups", lambda: _groups_pdf(view, plan), "groups.pdf", quiet=True)
            if shows_dialog("group-evidence", st.button("See the evidence", icon=":material/table:", type="tertiary")):
                _evidence(view, plan)
        if is_kept:
            _start_again(view, "Start again")
    _short_of_questions(view, plan)
    if standing.untagged.any():
        links.to("tags", "Tag questions with concepts, to group by what students lack and not by quiz")


def _for_everyone(view: MasteryView, plan: Plan) -> None:
    with st.container(horizontal=True, key="plan-everyone", gap="medium"):
        with st.container(gap="xxsmall", key="plan-proposal"):
            with st.container(horizontal=True, vertical_alignment="center", key="eyebrow-everyone"):
                st.caption("Reteach to everyone", width="content")
                if st.button("Change", "change-everyone", type="tertiary"):
                    _edit_everyone(view, plan)
            if plan.concept is None:
                st.subheader("Nothing for the whole class", anchor=False)
                st.markdown("The groups below have the gaps." if plan.groups else "No gap needs a lesson just now.")
            else:
                st.subheader(escape(plan.concept), anchor=False)
                st.markdown(class_reason(evidence.standing(view), plan.concept))
                _wrong_answers(view, plan.concept, None, 2)
        with st.container(width=230, gap="xsmall", key="plan-actions"):
            parts.download("Print the sheets", lambda: _sheets(view, plan), "practice sheets.pdf", primary=True)
            st.caption("A starter, a sheet each, and answers", text_alignment="center")
            nothing = not plan.lessons(view.room.students)
            if st.button("I taught this", icon=":material/check:", disabled=nothing):
                recording.planned_lesson(view, plan)


def _group(view: MasteryView, plan: Plan, group: int, reason: str) -> None:
    students = plan.students(group)
    with st.container(border=True, gap="xxsmall", key=f"group-{group}"):
        with st.container(horizontal=True, vertical_alignment="center", key=f"eyebrow-{group}"):
            st.caption(group_title(group), width="content")
            if st.button("Change", f"change-group-{group}", type="tertiary"):
                _edit_group(view, plan, group)
        st.markdown(f"**{escape(plan.groups[group] or 'No concept yet')}**")
        if students:
            st.markdown(_names(students))
        st.caption(reason if plan.groups[group] else "Click Change to give it one.")
        if students and plan.groups[group]:
            _wrong_answers(view, plan.groups[group], students, 1)


def _names(students: list[str]) -> str:
    """A line breaks between names, and not inside one."""
    whole = [escape(name).replace(" ", "\N{NO-BREAK SPACE}") for name in students[:MOST_NAMES]]
    return listed(whole, len(students))


def _wrong_answers(view: MasteryView, concept: str, students: list[str] | None, most: int) -> None:
    table = evidence.advice(view, slips, concept, None if students is None else tuple(students)).head(most)
    for code, gave in zip(view.room.questions.get_indexer(table.question), table.text, strict=True):
        question = shorten(view.room.sources[code].text or readings.bank(view).title(code), _QUESTION_WIDTH)
        st.caption(f"*{escape(question)}* &nbsp;**{escape(shorten(gave, _QUESTION_WIDTH))}**")


def _short_of_questions(view: MasteryView, plan: Plan) -> None:
    """A concept needs some for its recheck, and others for the sheets."""
    bank = readings.bank(view)
    real = set(view.room.concepts[~bank.standing.untagged])
    concepts = [concept for concept in plan.lessons(view.room.students) if concept in real]
    if few := [concept for concept in concepts if bank.on(concept).worded.sum() <= PART_LENGTH]:
        st.caption(
            f"Trellis has few questions on {escape(some(few))}, so the sheets lean on links and past questions. "
            f"Add more under {readings.PRACTICE}."
        )


def _sheets(view: MasteryView, plan: Plan) -> bytes:
    """Printing keeps the plan, so that "I taught this" records what was handed out."""
    pdf = lesson_pdf(readings.bank(view), plan, view.name, readings.recheck(view, plan), view.names)
    session.store().change(view.id, readings.keeping(view, plan))
    return pdf


def _groups_pdf(view: MasteryView, plan: Plan) -> bytes:
    pdf = groups_pdf(evidence.standing(view), plan.frame(), view.name)
    session.store().change(view.id, readings.keeping(view, plan))
    return pdf


def _start_again(view: MasteryView, label: str) -> None:
    if st.button(label, icon=":material/refresh:", type="tertiary"):
        edits.change("This plan is from today's marks.", plans.forget, view.real_students)


@st.dialog("For everyone")
def _edit_everyone(view: MasteryView, plan: Plan) -> None:
    concept = _concept_box(view, plan.concept, "Nothing", clearable=True)
    regroup = st.checkbox("Propose new groups to go with it", True)
    number = st.number_input("How many groups", 1, plans.MOST_GROUPS, None, placeholder="3 or 4", disabled=not regroup)
    if st.button("Save", type="primary"):
        around = readings.numbered(view, groups_around(evidence.standing(view), concept, number))
        edits.change("", readings.keeping(view, around if regroup else replace(plan, concept=concept)))


@st.dialog("Group")
def _edit_group(view: MasteryView, plan: Plan, group: int | None) -> None:
    def with_group(student: str) -> str:
        own = plan.members.get(student, group)
        return student if own in (None, group) else f"{student} ({group_title(own)})"

    concept = _concept_box(view, plan.groups.get(group or NO_GROUP), "Choose one")
    present = plan.students(group or NO_GROUP)
    everyone = sorted(view.room.students)
    students = st.multiselect("Students", everyone, present, format_func=with_group, placeholder="Nobody yet")
    st.caption("A student whom you add leaves their other group.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save", type="primary", disabled=concept is None):
            taken = {NO_GROUP, *plan.groups, *plans.numbers_taken(edits.ledger(), view.real_students)}
            changed = plan.with_group(group or max(taken) + 1, str(concept), students)
            edits.change("", readings.keeping(view, changed))
        if group is not None and st.button("Remove this group", type="tertiary", icon=":material/delete:"):
            edits.change("", readings.keeping(view, plan.without_group(group)))


def _concept_box(view: MasteryView, chosen: str | None, placeholder: str, clearable: bool = False) -> str | None:
    summary = evidence.advice(view, teaching.concept_summary).set_index("concept")
    options: list[str | None] = [*[None] * clearable, *readings.teachable(view)]

    def described(concept: str | None) -> str:
        if concept is None:
            return placeholder
        return f"{concept} ({counted(summary.needs_help[concept], 'needs', 'need')} help)"

    place = options.index(chosen) if chosen in options else None
    return st.selectbox("Concept", options, place, format_func=described, placeholder=placeholder)


@st.dialog("The evidence for each student", width="large")
def _evidence(view: MasteryView, plan: Plan) -> None:
    members = teaching.group_members(evidence.standing(view), plan.frame())
    members["group"] = pd.array(members.group, "Int64")
    members.loc[members.group == NO_GROUP, "group"] = pd.NA
    evidence.table(members[["student", "group", "concept", "points", "maximum", "firm", "own_gap"]], "groups", rows=12)
