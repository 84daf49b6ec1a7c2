"""One concept across the class: its spread, its trend, its questions and what it blocks."""

import streamlit as st

from kt_core import teaching
from kt_core.dashboard.quiz import opened
from kt_core.dashboard.state import links
from kt_core.dashboard.widgets import evidence, page, parts
from kt_core.dashboard.widgets.evidence import advice
from kt_core.errors import counted, listed
from kt_core.teaching.levels import NOT_ASSESSED
from kt_core.teaching.wording import percent, quoted
from kt_core.views import markup
from kt_core.views.charts import shorten
from kt_core.views.teaching_charts import spread_chart, trend_chart

MOST_LINKS = 12
MOST_WRONG_ANSWERS = 4
MOST_NAMED = 40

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
if view.room.untaught[:, view.room.concepts.get_loc(concept)].all():
    st.info("This class has not been taught this concept yet, so it stays out of the advice and the reports.")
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

wrong = view.cached(("wrong answers", concept), lambda: teaching.wrong_answers(view.room, concept, top=len(questions)))
wrong = wrong[wrong.question.isin(questions.question[questions.flag == ""])].head(MOST_WRONG_ANSWERS)
if not wrong.empty:
    with st.card("The commonest wrong answers", key="wrong-answers"):
        for row in wrong.itertuples():
            question = view.room.sources[view.room.questions.get_loc(row.question)]
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                asked = f"{shorten(quoted(question), 160)} · {row.answered:,} answered"
                st.markdown(f"**{parts.escape(shorten(row.text, 90))}** :gray[{parts.escape(asked)}]", width="stretch")
                if not view.projector:
                    with st.popover("Who?", type="tertiary"):
                        st.text(listed(row.students[:MOST_NAMED], len(row.students)), width=320)

left, right = st.columns(2)
with left.card("What it blocks"):
    blocked = advice(view, teaching.blocked_by, concept)
    needed = list(view.room.graph.predecessors(concept))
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
        if (questions.flag != "").any():
            flagged = view.workspace.room.sources[
                view.room.questions.get_loc(questions.question[questions.flag != ""].iloc[0])
            ]
            if st.button("Check the flagged question", type="tertiary", icon=":material/flag:"):
                opened.go_to_question(flagged)

if not students.empty:
    with st.card("Students, weakest first", caption="Click a name to open that student."):
        event = evidence.student_table(
            students, "students", key=f"students-{view.scope}", on_select="rerun", selection_mode="single-cell"
        )
        for row, _ in event.selection.cells:
            links.go("student", students.student[row], concept)
