"""One student: their graph and what to do next. The reasons for each number, and its history, are a click away."""

from functools import partial

import streamlit as st

from kt_core.dashboard.state import kept, links
from kt_core.dashboard.widgets import advice, components, evidence, page, parts
from kt_core.teaching.levels import NOT_ASSESSED
from kt_core.views import cells, heatmap, markup
from kt_core.views.journey import Journey, whole_parts

TODAY, THROUGH_TIME, CLASS_AVERAGE = SHOWN = ("Today", "Through time", "Class average")
ADVICE, WHY = PANELS = ("Advice", "Why?")
ROW = 30  # pixels

view = page.with_mastery("Student")
room = view.room
standing = evidence.standing(view)
names = view.cached("names", lambda: room.students[heatmap.by_name(room.students)].tolist())


def ask_why(concept: str) -> None:
    links.choose("concept", concept)
    kept.remember("student-panel", [WHY])


def moment() -> int:
    """How many of the student's answers count."""
    moments = journey.moments()
    if showing != THROUGH_TIME or len(moments) < 2:
        return journey.steps
    return st.select_slider(
        THROUGH_TIME,
        moments,
        journey.steps,
        lambda step: parts.escape(moments[step]),
        key=f"moment-{view.scope}-{place}-{journey.steps}",
        label_visibility="collapsed",
    )


def draw_graph() -> None:
    gap = path if showing != CLASS_AVERAGE and step == journey.steps else ()
    components.concept_graph(room.graph, f"graph-{view.scope}", drawn, concept, gap, height=470, on_click=ask_why)
    if gap:
        root, last = (parts.escape(advice.short_name(view, name)) for name in (gap[0], gap[-1]))
        verb = "is" if advice.gap_is_firm(view, student, gap[0]) else "may be"
        onward = f", which leads to {last}" if len(gap) > 1 else ""
        label = f":violet[**━**] The root gap {verb} **{root}**{onward}"
        st.button(label, type="tertiary", size="small", wrap=True, on_click=partial(ask_why, gap[0]))
    if standing.untagged.all():
        links.to("tags", "Tag the questions, to see mastery concept by concept")
    elif len(room.concepts) > 1 and not room.graph.edges:
        links.to("prerequisites", "Link the concepts, to trace a weakness back to its cause")


def explain() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        links.pick("concept", room.concepts, concept, width="stretch")
        links.concept(concept, "Whole class ›")
    cell = own.loc[concept]
    if step < journey.steps:
        st.badge(f"As it was after {parts.escape(journey.moments()[step])}", icon=":material/history:", color="gray")
    st.html(markup.estimate(cell, view.thresholds))
    if cell.basis != NOT_ASSESSED:
        explanation = view.cached(("why", student, step), lambda: journey.explanation(step))
        st.html(markup.reasons(whole_parts(explanation.loc[concept], cell.mastery)))
    if len(given := journey.answers_on(concept, step)):
        height = min(len(given) + 1, 6) * ROW + 3
        order = [name for name in ("marks", "question", "choice", "quiz") if name in given]
        parts.table(given, "answers", column_order=order, row_height=ROW, height=height)


bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
with bar:
    student = links.pick("student", names, width=270)
    place = names.index(student)
    for label, icon, other in ("Previous", "chevron_left", place - 1), ("Next", "chevron_right", place + 1):
        move = partial(links.choose, "student", names[other % len(names)])
        st.button(label, icon=f":material/{icon}:", type="tertiary", on_click=move, disabled=len(names) == 1)
    st.space("stretch")

journey = view.cached(("journey", standing, student), lambda: Journey.of(view.model, standing, student))
path = advice.gap_path(view, student)
concept = links.picked("concept", room.concepts.tolist(), path[0] if path else journey.weakest)
if (asked := st.query_params.get("concept")) != st.session_state.get("asked-concept"):
    st.session_state["asked-concept"] = asked
    kept.remember("student-panel", [WHY if asked else ADVICE])  # a link to one cell asks for its reasons

left, right = st.container(key="side-by-side").columns([7, 4])
with left, st.container(border=True, key="graph-card", gap="xsmall"):
    showing = st.segmented_control(
        "Show", SHOWN, required=True, label_visibility="collapsed", **kept.choice("graph-shows", SHOWN)
    )
    with st.container():
        step = moment()
    own = view.cached(("cells", journey, step), lambda: journey.cells_at(step))
    drawn = own
    if showing == CLASS_AVERAGE:
        drawn = view.cached("class cells", lambda: cells.of_class(room, view.mastery, view.thresholds))
    draw_graph()
    parts.legend(view.thresholds)
bar.html(markup.level_counts(own), width="content")

with right:
    steps, why = st.tabs(PANELS, **kept.choice("student-panel", PANELS))
    if why.open:
        with why, st.container(key="concept-card", gap="xsmall"):
            explain()
    else:
        with steps:
            advice.next_steps(view, student)

if (timeline := st.expander("Answer by answer", key="timeline-open", on_change="rerun")).open:
    with timeline:
        parts.chart(view.cached(("timeline", journey, concept), lambda: journey.timeline(concept)), "timeline")
        st.caption(journey.timeline_note())
if (everything := st.expander("Every concept, as a table", key="table-open", on_change="rerun")).open:
    with everything:
        table = own[cells.TABLE_COLUMNS].rename(columns={"look": "basis"})
        parts.table(table, "student-mastery", percent=["mastery", "low", "high"])
