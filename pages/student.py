"""One student: their graph, the reasons for each number, what to do next, and how they got here."""

from functools import partial

import streamlit as st

from kt_core.dashboard.state import links
from kt_core.dashboard.widgets import advice, components, evidence, page, parts
from kt_core.teaching.levels import NOT_ASSESSED
from kt_core.views import cells, heatmap, markup
from kt_core.views.journey import Journey, whole_parts

CLASS_AVERAGE = "Class average"
ROW = 30  # pixels

view = page.with_mastery("Student")
room, thresholds = view.room, view.thresholds
names = view.cached("names", lambda: room.students[heatmap.by_name(room.students)].tolist())

bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
with bar:
    student = links.pick("student", names, width=270)
    place = names.index(student)
    for label, icon, other in ("Previous", "chevron_left", place - 1), ("Next", "chevron_right", place + 1):
        move = partial(links.choose, "student", names[other % len(names)])
        st.button(label, icon=f":material/{icon}:", type="tertiary", on_click=move, disabled=len(names) == 1)

journey = view.cached(("journey", student), lambda: Journey.of(view.model, room, view.mastery, student, thresholds))
path = advice.gap_path(view, student)
concept = links.picked("concept", room.concepts.tolist(), path[0] if path else journey.weakest)
with bar:
    st.space("stretch")
    st.html(markup.level_counts(journey.now), width="content")

left, right = st.columns([7, 4])
with left:
    card = st.card(f"Mastery, by the {parts.escape(view.model_title)} model", key="graph-card")
    with card.header_extras:
        whose = st.segmented_control(
            "Show", ["This student", CLASS_AVERAGE], default="This student", required=True, label_visibility="collapsed"
        )
    with card:
        graph = st.container(gap="xsmall")
        moments, step = journey.moments(), journey.steps
        if whose != CLASS_AVERAGE and len(moments) > 1:
            step = st.select_slider(
                "Through time",
                moments,
                step,
                lambda step: parts.escape(moments[step]),
                key=f"moment-{view.scope}-{place}-{journey.steps}",
                label_visibility="collapsed",
            )
        parts.legend(thresholds)
    shown = view.cached(("cells", student, step), lambda: journey.cells_at(step))
    with graph:
        average = whose == CLASS_AVERAGE
        path = () if average or step < journey.steps else path
        components.concept_graph(
            room.graph,
            f"graph-{view.scope}",
            view.cached("class cells", lambda: cells.of_class(room, view.mastery, thresholds)) if average else shown,
            selected=concept,
            path=path,
            height=430,
            on_click=partial(links.choose, "concept"),
        )
        if path:
            root, last = (parts.escape(advice.short_name(view, name)) for name in (path[0], path[-1]))
            verb = "is" if advice.gap_is_firm(view, student, path[0]) else "may be"
            label = f":violet[**━**] The root gap {verb} **{root}**" + f", which leads to {last}" * (len(path) > 1)
            st.button(label, type="tertiary", size="small", on_click=partial(links.choose, "concept", path[0]))
        if evidence.standing(view).untagged.all():
            links.to("tags", "Tag the questions, to see mastery concept by concept")
        elif len(room.concepts) > 1 and not room.graph.edges:
            links.to("prerequisites", "Link the concepts, to trace a weakness back to its cause")

with right, st.container(border=True, height="stretch", key="concept-card", gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        links.pick("concept", room.concepts, concept, width="stretch")
        links.concept(concept, "Whole class ›")
    cell = shown.loc[concept]
    if step < journey.steps:
        st.badge(f"As it was after {parts.escape(moments[step])}", icon=":material/history:", color="gray")
    st.html(markup.estimate(cell, thresholds))
    if cell.basis != NOT_ASSESSED:
        st.markdown("**Why?**", help="Where the student started, and what their answers added or took away, in points.")
        explanation = view.cached(("why", student, step), lambda: journey.explanation(step))
        st.html(markup.reasons(whole_parts(explanation.loc[concept], cell.mastery)))
    given = journey.answers_on(concept, step)
    if len(given):
        columns = [name for name in ("marks", "question", "quiz") if name in given]
        height = min(len(given) + 1, 6) * ROW + 3
        parts.table(given, "answers", percent=["marks"], column_order=columns, row_height=ROW, height=height)

advice.next_steps(view, student)


@st.fragment
def history() -> None:
    timeline, everything = st.tabs(["Answer by answer", "Every concept"], key="student-tabs", on_change="rerun")
    if everything.open:
        with everything:
            parts.table(shown[cells.TABLE_COLUMNS], "student-mastery", percent=["mastery", "low", "high"])
        return
    with timeline:
        # The chart takes as long to draw as all the rest of the page, and starts below the foot of the screen.
        if components.scrolled_to(f"timeline-{view.scope}-{place}", height=400):
            parts.chart(view.cached(("timeline", student, concept), lambda: journey.timeline(concept)), "timeline")
            st.caption(journey.timeline_note())


history()
