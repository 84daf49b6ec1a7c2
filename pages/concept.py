"""One concept across the class: its spread, its trend, its questions and what it blocks."""

import streamlit as st

from kt_core import teaching
from kt_core.dashboard import evidence, links, page, widgets
from kt_core.dashboard.evidence import advice
from kt_core.teaching.levels import DEVELOPING, NEEDS_HELP, NOT_ASSESSED, SECURE
from kt_core.teaching.wording import counted, some
from kt_core.views.teaching_charts import spread_chart, trend_chart

view = page.with_mastery("Concept", "How the whole class stands on one concept, and what depends on it.")
with st.container(horizontal=True, vertical_alignment="center"):
    concept = links.pick("concept", view.room.concepts, next(iter(advice(view, teaching.reteach).concept), None))
    summary = advice(view, teaching.concept_summary).set_index("concept").loc[concept]
    students = advice(view, teaching.spread, concept)
    if students.empty:
        st.markdown(widgets.level_badge(NOT_ASSESSED))
    else:
        counts = {NEEDS_HELP: summary.needs_help, DEVELOPING: summary.developing, SECURE: summary.secure}
        badges = [f"{widgets.level_badge(level)} **{count:,.0f}**" for level, count in counts.items()]
        st.markdown(" &emsp; ".join([*badges, f":gray[among {counted(len(students), 'student')} who have answered]"]))

questions = advice(view, teaching.concept_questions, concept)
if summary.flagged_answers:
    st.warning("Some of these answers are to a flagged question. Check it before you act.", icon=":material/flag:")
if students.empty:
    st.info("Nobody has answered a question on this concept, so Trellis says nothing about who knows it.")
else:
    left, right = st.columns(2)
    with left.card("The spread of the class"):
        widgets.chart(spread_chart(students, view.thresholds), "spread")
    with right.card("Marks over time"):
        widgets.chart(trend_chart(advice(view, teaching.trend, concept)), "trend")

left, right = st.columns(2)
with left.card("What it blocks"):
    blocked, needed = advice(view, teaching.blocked_by, concept), list(view.room.graph.predecessors(concept))
    if not blocked.empty:
        evidence.table(blocked[["concept", "needs_help", "held_back"]], "what-it-blocks", rows=5)
    elif view.room.graph.edges:
        st.caption("No other concept builds on this one.")
    else:
        st.caption("Say which concepts come first, and Trellis will trace each gap back to its root.")
        links.to("prerequisites", "Add prerequisites")
    if needed:
        st.caption(widgets.escape(f"It builds on {some(needed)}."))
with right.card("Its questions, hardest first"):
    if questions.empty:
        st.caption("No question is tagged with this concept.")
        links.to("tags", "Tag questions")
    else:
        evidence.question_table(questions, "questions", brief=True, rows=5)

if not students.empty:
    with st.card("Students, weakest first", caption="Click a name to open that student."):
        event = evidence.student_table(
            students, "students", key=f"students-{view.scope}", on_select="rerun", selection_mode="single-cell"
        )
        for row, _ in event.selection.cells:
            links.go("student", students.student[row], concept)
