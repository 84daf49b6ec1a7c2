"""One concept across the class: its spread, its trend, its questions and what it blocks."""

import streamlit as st

from kt_core import teaching
from kt_core.dashboard.state import links
from kt_core.dashboard.widgets import evidence, page, parts
from kt_core.dashboard.widgets.evidence import advice
from kt_core.errors import counted
from kt_core.teaching.levels import NOT_ASSESSED
from kt_core.views import markup
from kt_core.views.scale import percent
from kt_core.views.teaching_charts import spread_chart, trend_chart

MOST_LINKS = 12

view = page.with_mastery("Concept", "How the whole class stands on one concept, and what depends on it.")
with st.container(horizontal=True, vertical_alignment="center"):
    most_needed = next(iter(advice(view, teaching.reteach).concept), None)
    concept = links.pick("concept", view.room.concepts, most_needed, width=400)
    students = advice(view, teaching.spread, concept)
    if students.empty:
        st.markdown(parts.level_badge(NOT_ASSESSED))
    else:
        st.html(markup.level_counts(students), width="content")
        st.caption(f"among {counted(len(students), 'student')} with answers on it", width="content")

questions = advice(view, teaching.concept_questions, concept)
if (questions.flag != "").any():
    st.warning("Some of these answers are to a flagged question. Check it before you act.", icon=":material/flag:")
if students.empty:
    st.info("Nobody has answered a question on this concept, so Trellis says nothing about who knows it.")
else:
    left, right = st.columns(2)
    with left.card("The spread of the class"):
        parts.chart(spread_chart(students, view.thresholds), "spread")
    with right.card("Marks over time"):
        if len(trend := advice(view, teaching.trend, concept)) > 1:
            parts.chart(trend_chart(trend), "trend")
        else:
            for only in trend.itertuples():
                st.metric(parts.escape(only.quiz), percent(only.marks))
            st.caption("A trend appears once a second quiz has a question on this concept.")

left, right = st.columns(2)
with left.card("What it blocks"):
    blocked, needed = advice(view, teaching.blocked_by, concept), list(view.room.graph.predecessors(concept))
    if not blocked.empty:
        counts = blocked.set_index("concept")[["needs_help", "held_back"]].astype("Int64")
        counts.loc[blocked.students.to_numpy() == 0] = None  # not assessed, which is not the same as nobody in need
        evidence.table(counts.reset_index(), "what-it-blocks", rows=5)
    elif view.room.graph.edges:
        st.caption("No other concept builds on this one.")
    else:
        st.caption("Say which concepts come first, and Trellis will trace each gap back to its root.")
        links.to("prerequisites", "Add prerequisites")
    if needed:
        with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall"):
            st.caption("It builds on", width="content")
            for name in needed[:MOST_LINKS]:
                links.concept(name)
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
