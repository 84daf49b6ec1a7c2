"""Build the prerequisite graph: by hand, from suggestions or from a file, and see what the answers say of it."""

from functools import partial

import networkx as nx
import pandas as pd
import streamlit as st

from kt_core.classroom.limits import QUESTION_LENGTH
from kt_core.dashboard.state import graph_edits, links, session
from kt_core.dashboard.widgets import components, edits, page, parts, suggestions
from kt_core.dashboard.widgets.parts import escape
from kt_core.prerequisites import concept_table, edge_strength
from kt_core.prerequisites.strength import AGREE, CONTRADICT, MIXED
from kt_core.records import concepts
from kt_core.records.graph import arrow, decisions, edge_table
from kt_core.spreadsheet import csv_bytes
from kt_core.views import cells, layout

TITLE, LEAD = "Prerequisites", "Say what must be learnt before what. Trellis follows these links to find root gaps."
GRAPH_HEIGHT, TABLE_HEIGHT = 400, 450
FOCUS = "graph-focus"

store, open_class = session.store(), session.class_id()
answered = open_class and store.classroom(open_class)
view = page.with_class(TITLE, LEAD, filters=False, mastery=True) if answered else None
if view is None:
    page.heading(TITLE, LEAD)
class_id = page.require_class()
room = view.workspace.course if view else None
ledger = store.ledger(class_id)
given = graph_edits.described(ledger)
edges = edge_table(ledger)
names = sorted(given.concept, key=str.casefold)
scored = view.cached("edges", partial(edge_strength, view.workspace.course)) if view else edges.assign(verdict="")
doubtful = scored[scored.verdict == CONTRADICT]


def editor() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        before = concept_box("Learn this first", "graph-before")
        st.markdown("→", width="content")
        after = concept_box("Then this", "graph-after")
        present = (before, after) in graph_edits.pairs_of(edges)
        st.button(
            "Linked" if present else "Add link",
            "graph-add",
            on_click=graph_edits.add,
            args=((before, after),),
            icon=":material/check:" if present else ":material/add:",
            disabled=not (before and after) or present,
        )
        last = graph_edits.last_change(ledger)
        step = last.step if last else 0
        st.caption(escape(session.shown(last.summary if last else "")), width="stretch", text_alignment="right")
        st.button(
            "Undo", f"undo-{step}", on_click=lambda: graph_edits.undo(step), icon=":material/undo:", disabled=not last
        )
    with st.container(key="graph-refusal"):
        if refusal := graph_edits.refusal():
            parts.problem(refusal)


def concept_box(label: str, key: str, width: int = 220) -> str | None:
    return st.selectbox(label, names, None, key=key, placeholder=label, label_visibility="collapsed", width=width)


def link_buttons(chosen: pd.DataFrame, key: str) -> None:
    pairs = graph_edits.pairs_of(chosen)
    st.button("Reverse", f"reverse-{key}", on_click=graph_edits.reverse, args=(chosen,), size="small")
    st.button("Remove", f"remove-{key}", on_click=graph_edits.remove, args=(pairs,), size="small")


def link_rows(title: str, rows: pd.DataFrame, most: int) -> None:
    if rows.empty:
        return
    st.markdown(f"**{title}**" + (f" · {most} of {len(rows):,}; all are under Links" if len(rows) > most else ""))
    for place, link in enumerate(rows.head(most).itertuples()):
        pair = link.prerequisite, link.concept
        with st.container(border=True, gap="xxsmall"):
            st.markdown(escape(arrow(pair)))
            if link.verdict == CONTRADICT:
                st.markdown(f":red-badge[Contradicted] {link.exceptions:,} students do well on only the second.")
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                link_buttons(rows.iloc[[place]], str(pair))
                if link.verdict in (AGREE, MIXED, CONTRADICT):
                    st.caption(f"confidence {link.confidence:.0%}, support {link.support:.0%}")


def graph_tab() -> None:
    if len(names) < 2:
        parts.empty("Links need two concepts or more. Tag your questions, or import a graph.", go="tags")
    left, right = st.columns([3, 2])
    with left.container(horizontal=True, vertical_alignment="center"):
        focus = concept_box("Choose a concept", FOCUS, 220)
        st.caption("or click one, to work on its links. Dashed links are suggestions.")
    with right.container(gap="xsmall"):
        own = scored[(scored.prerequisite == focus) | (scored.concept == focus)]
        with st.container(gap="xsmall"):
            link_rows(*(("Its links", own, 6) if focus else ("Links to check", doubtful, 2)))
        proposed = suggestions.panel(class_id, room, focus)
    with left:
        drawing = st.container()
        mastery = page.mastery_so_far(view) if view else None
        colours = mastery and mastery.cached(
            "class cells", lambda: cells.of_class(mastery.room, mastery.mastery, mastery.thresholds)
        )
        graph = room.graph if room else nx.DiGraph({name: [] for name in names})
        if room is None:
            graph.add_edges_from(graph_edits.pairs_of(edges))
        with drawing:
            components.concept_graph(
                graph,
                "prerequisite-graph",
                colours,
                selected=focus or (proposed[0][1] if proposed and len(graph) > layout.WHOLE_UP_TO else None),
                proposed=proposed,
                height=GRAPH_HEIGHT,
                on_click=lambda name: st.session_state.update({FOCUS: None if name == focus else name}),
            )
            if mastery:
                parts.legend(mastery.thresholds)


def links_tab() -> None:
    if edges.empty:
        parts.empty("There are no links yet. Accept a suggestion, add one above, or import a file.")
    columns = {
        "prerequisite": st.column_config.TextColumn("Learn first"),
        "concept": st.column_config.TextColumn("Then"),
        "verdict": st.column_config.TextColumn("The answers"),
        "weight": st.column_config.NumberColumn("Weight", format="%g"),
    }
    table = scored.sort_values("verdict", key=lambda verdict: verdict != CONTRADICT, kind="stable")
    shown = [name for name in (*list(columns)[:3], "confidence", "support", "students", "weight") if name in table]
    actions = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", height=32, border=False)
    chosen = edits.ticked(table, shown, "links", percent=["confidence", "support"], column_config=columns)
    with actions:
        if chosen.empty:
            st.markdown("**Tick some links** to reverse or remove them, or to set their weight.")
        else:
            link_buttons(chosen, "ticked")
            weight_buttons(chosen)
    st.caption(
        "**Confidence:** of the students with over half marks on the later concept, the share with over half on the "
        "first too. **Support:** of those who answered on both, the share with over half on both. "
        "**Weight:** how hard the link pulls on the model."
    )


def weight_buttons(chosen: pd.DataFrame) -> None:
    weights = {"Weight 1": 1.0} | ({"Weight from the answers": chosen.earned} if "earned" in chosen else {})
    for label, weight in weights.items():
        st.button(label, on_click=graph_edits.weigh, args=(chosen.assign(weight=weight),), size="small")


def concepts_tab() -> None:
    if given.empty:
        parts.empty("There are no concepts yet. Tag your questions, or import a list.", go="tags")
    st.caption(
        "A sentence on each concept makes the suggestions much better. The level is when you teach it: a week, a year "
        "or any rising number. Until you set it, it follows the order in which the concepts were first assessed. "
        "Changes are saved as you go."
    )
    table = concept_table(room, given).set_index("concept").loc[names].reset_index()
    columns = {
        "concept": st.column_config.TextColumn("Concept", disabled=True, width=260),
        "description": st.column_config.TextColumn("Description", max_chars=QUESTION_LENGTH, width=640),
        "level": st.column_config.NumberColumn("Level", format="%g", width=70),
    }
    key = f"descriptions-{hash(tuple(names))}"
    edited = st.data_editor(table, height=TABLE_HEIGHT, hide_index=True, column_config=columns, key=key, placeholder="")
    if not edited.equals(table):
        # Levels mean something only beside each other, so changing one fixes them all.
        same_levels = edited.level.equals(table.level)
        store.change(class_id, concepts.describe, edited.drop(columns="level") if same_levels else edited)


def rejected_tab() -> None:
    verdicts = decisions(ledger)
    rejected = verdicts[~verdicts.accepted].iloc[::-1]
    if rejected.empty:
        parts.empty("Suggestions that you reject are listed here, and are not offered again.")
    actions = st.container()
    pairs = graph_edits.pairs_of(edits.ticked(rejected, ["prerequisite", "concept"], "rejected"))
    actions.button("Offer the ticked ones again", on_click=graph_edits.offer_again, args=(pairs,), disabled=not pairs)


def files_tab() -> None:
    with st.container(horizontal=True, gap="xsmall"):
        parts.download("Download the links", partial(csv_bytes, edges), "prerequisites.csv")
        parts.download("Download the concepts", partial(csv_bytes, given), "concepts.csv")
    st.markdown("A file of links or of concepts goes in like any other, with a receipt first.")
    links.to("add_results")


editor()
TABS = {
    "Graph": graph_tab,
    "Links": links_tab,
    "Descriptions and levels": concepts_tab,
    "Rejected": rejected_tab,
    "Import and export": files_tab,
}
for tab, draw in zip(st.tabs(list(TABS), key="graph-tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
