"""Small groups to reteach, by shared root gap. The teacher can move students, keep the groups and print them."""

import pandas as pd
import streamlit as st

from kt_core import teaching
from kt_core.dashboard.state import group_plan, links
from kt_core.dashboard.widgets import evidence, page, parts
from kt_core.dashboard.widgets.evidence import advice
from kt_core.errors import DataError, counted
from kt_core.teaching.groups import MOST_GROUPS, NO_GROUP, group_title
from kt_core.views.charts import shorten
from kt_core.views.handouts import MOST_PRINTED, groups_pdf

MOST_CARDS, MOST_NAMES, ACROSS = 24, 15, 4
BY_SIZE, BY_NUMBER = "Most in a group", "Number of groups"

view = page.with_mastery("Groups", "Students who share a root gap: the earliest weak concept behind their trouble.")
standing, groups = evidence.standing(view), group_plan.kept(view)
keep, forget = parts.guarded(group_plan.keep), parts.guarded(group_plan.forget)
bar = st.container(horizontal=True, vertical_alignment="center")

with bar:
    if groups is None:
        by = st.segmented_control(
            "Group by", [BY_SIZE, BY_NUMBER], default=BY_NUMBER, required=True, label_visibility="collapsed"
        )
        count = st.number_input(by, 1, 1000, MOST_GROUPS, label_visibility="collapsed", width=130)
        choice = (count, None) if by == BY_SIZE else (None, count)
        groups = group_plan.numbered_apart(view, advice(view, teaching.make_groups, *choice))
        if (groups.group == NO_GROUP).all():
            parts.empty("No gap shows in anyone's answers so far, so there is nothing to reteach in groups.")
        st.button("Keep these groups", on_click=keep, args=(view, groups), icon=":material/push_pin:")
    else:
        st.markdown(":material/push_pin: **Your groups are kept.** New results will not change them.")
        with st.popover("Start again", icon=":material/refresh:"):
            st.caption("This drops your changes and suggests groups from today's results.")
            st.button("Suggest new groups", on_click=forget, args=(view,), type="primary")

members, reasons = teaching.group_members(standing, groups), teaching.group_reasons(standing, groups)
titles = {row.group: f"{group_title(row.group)}: {row.concept}" for row in reasons.itertuples() if row.group}
titles[NO_GROUP] = group_title(NO_GROUP)


def move(student: str, group: int) -> None:
    keep(view, teaching.move_student(members, student, group))


with bar:
    st.space("stretch")
    with st.popover("Move a student", icon=":material/swap_horiz:", key="move-menu"):
        student = st.selectbox("Student", members.student.sort_values(), None, key=f"mover-{view.scope}", width=340)
        target = st.selectbox("To", titles, None, format_func=titles.__getitem__, key=f"to-{view.scope}", width=340)
        ready = student is not None and target is not None
        st.button("Move", type="primary", disabled=not ready, on_click=move, args=(student, target))
    if len(members) <= MOST_PRINTED:
        try:
            plan = "groups-pdf", standing, tuple(members.student), tuple(members.group), tuple(titles.values())
            sheet = view.cached(plan, lambda: groups_pdf(standing, members, view.name))
            parts.download("Print (PDF)", lambda: sheet, "groups.pdf", primary=True)
        except DataError as error:
            parts.problem(error)
    else:
        st.caption(f"To print, filter to {MOST_PRINTED} students or fewer.", width="content")


def roll(students: pd.DataFrame, ungrouped: bool) -> None:
    with st.container(gap=None, horizontal=ungrouped):
        for row in students.head(MOST_NAMES * (1 + ungrouped)).itertuples():
            concept = row.own_gap if ungrouped else row.concept
            links.student(row.student, None if pd.isna(concept) else concept, shorten(row.student, 30))
    if len(students) > MOST_NAMES * (1 + ungrouped):
        st.caption("The table below has the rest.")


formed = list(reasons[reasons.group != NO_GROUP].head(MOST_CARDS).itertuples())
for first in range(0, len(formed), ACROSS):
    for column, group in zip(st.columns(ACROSS), formed[first : first + ACROSS], strict=False):
        with column.container(border=True, height="stretch", gap="xxsmall", key=f"group-{group.group}"):
            st.badge(f"{group_title(group.group)} · {counted(group.students, 'student')}", color="green")
            st.markdown(f"**{parts.escape(group.concept)}**")
            st.caption(group.reason)
            roll(members[members.group == group.group], ungrouped=False)
if len(titles) - 1 > MOST_CARDS:
    st.caption(f"These are the first {MOST_CARDS} of {len(titles) - 1:,} groups. The table below has them all.")
for group in reasons[reasons.group == NO_GROUP].itertuples():
    with st.container(border=True, gap="xxsmall", key="group-0"):
        st.markdown(f"**{group_title(NO_GROUP)}** &ensp; :small[{group.reason}]")
        roll(members[members.group == NO_GROUP], ungrouped=True)

if standing.untagged.any():
    links.to("tags", "Tag questions with concepts, to group by what students lack and not by quiz")
with st.expander("The evidence for each student", expanded=len(reasons) > MOST_CARDS):
    columns = ["student", "group", "concept", "points", "maximum", "firm", "own_gap"]
    evidence.table(members[columns], "groups", rows=10)
