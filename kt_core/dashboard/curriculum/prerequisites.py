"""The Prerequisites tab: the graph, built by hand or from suggestions, and what the answers say of it."""

from collections.abc import Collection
from functools import partial

import networkx as nx
import pandas as pd
import streamlit as st

from kt_core.dashboard.curriculum import model_menu, suggested_links
from kt_core.dashboard.state import kept, session, text_model
from kt_core.dashboard.state.view import ClassView
from kt_core.dashboard.widgets import components, edits, page, parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.prerequisites import edge_strength
from kt_core.prerequisites.strength import AGREE, CONTRADICT, MIXED
from kt_core.records import concepts, graph, room
from kt_core.records.graph import Pair
from kt_core.records.ledger import Ledger
from kt_core.views import cells, layout

_GRAPH_HEIGHT = 400
_DASHED = 3  # of the suggestions are drawn in the graph
_FOCUS = "graph-focus"
_VIEWS = ("Graph", "All links", "Rejected")


def tab(ledger: Ledger, view: ClassView | None) -> None:
    names = sorted(concepts.names(ledger), key=str.casefold)
    if len(names) < 2:
        parts.empty("Links need two concepts or more. Tag your questions, or add a file of links.", go="tags")
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", gap="xsmall"):
        chosen = st.segmented_control(
            "View", _VIEWS, required=True, label_visibility="collapsed", **kept.choice("links-view", _VIEWS)
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content", wrap=False):
            adding = _link_boxes(ledger, names)
    if adding:
        edits.change("", graph.link, [adding])
    if chosen == "Rejected":
        _rejected(ledger)
    elif chosen == "All links":
        _all_links(_scored(ledger, view))
    else:
        _graph(ledger, view, names)


def _scored(ledger: Ledger, view: ClassView | None) -> pd.DataFrame:
    if view is None or (course := room.classroom(ledger)) is None:
        return graph.edge_table(ledger).assign(verdict="")
    return view.cached("edges", partial(edge_strength, course))


def _link_boxes(ledger: Ledger, names: list[str]) -> Pair | None:
    before = _concept_box("Learn this first", names, "graph-before")
    st.markdown("→", width="content")
    after = _concept_box("Then this", names, "graph-after")
    present = (before, after) in graph.edges(ledger)
    label, icon = ("Linked", ":material/check:") if present else ("Add link", ":material/add:")
    clicked = st.button(label, "graph-add", icon=icon, disabled=not (before and after) or present)
    return (before, after) if clicked and before and after else None


def _concept_box(label: str, names: Collection[str], key: str) -> str | None:
    shown = {session.shown(name): name for name in names}
    binding = kept.choice(key, shown, optional=True)
    chosen = st.selectbox(label, shown, None, placeholder=label, label_visibility="collapsed", width=180, **binding)
    return shown.get(chosen or "")


def _graph(ledger: Ledger, view: ClassView | None, names: list[str]) -> None:
    scored = _scored(ledger, view)
    listing, picture = st.container(key="side-by-side").columns([9, 11])
    with picture.container(horizontal=True, vertical_alignment="center"):
        focus = _concept_box("Choose a concept", names, _FOCUS)
        st.caption("or click one. Dashed links are suggestions.")
    with listing.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("**Suggested links**", width="stretch")
            model_menu.draw(text_model.chosen(ledger))
        proposed = suggested_links.panel(ledger, focus, _GRAPH_HEIGHT - 40)[:_DASHED]
    with picture:
        _drawing(ledger, view, focus, proposed)
        if focus:
            _link_cards("Its links", scored[(scored.prerequisite == focus) | (scored.concept == focus)], 6)
        else:
            _link_cards("Links to check", scored[scored.verdict == CONTRADICT], 2)


def _drawing(ledger: Ledger, view: ClassView | None, focus: str | None, proposed: list[Pair]) -> None:
    place = st.container()
    mastery = page.mastery_so_far(view) if view else None
    colours = mastery and mastery.cached(
        "class cells", lambda: cells.of_class(mastery.room, mastery.mastery, mastery.thresholds)
    )
    whole = nx.DiGraph({name: [] for name in concepts.names(ledger)})
    whole.add_edges_from(graph.edges(ledger))
    selected = focus or (proposed[0][1] if proposed and len(whole) > layout.WHOLE_UP_TO else None)
    with place:
        components.concept_graph(
            nx.relabel_nodes(whole, session.shown),
            "prerequisite-graph",
            colours,
            selected=selected and session.shown(selected),
            proposed=[(session.shown(before), session.shown(after)) for before, after in proposed],
            height=_GRAPH_HEIGHT,
            on_click=lambda name: kept.remember(_FOCUS, [] if session.real(name) == focus else [name]),
        )
        if mastery:
            parts.legend(mastery.thresholds)


def _link_cards(title: str, rows: pd.DataFrame, most: int) -> None:
    if rows.empty:
        return
    st.markdown(f"**{title}**" + (f" · {most} of {len(rows):,}; see All links" if len(rows) > most else ""))
    for link in rows.head(most).itertuples():
        pair = link.prerequisite, link.concept
        with st.container(border=True, gap="xxsmall"):
            st.markdown(escape(session.shown(graph.arrow(pair))))
            if link.verdict == CONTRADICT:
                st.markdown(f":red-badge[Contradicted] {link.exceptions:,} students do well on only the second.")
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                _link_buttons([pair], str(hash(pair)))
                if link.verdict in (AGREE, MIXED, CONTRADICT):
                    st.caption(f"confidence {link.confidence:.0%}, support {link.support:.0%}")


def _link_buttons(pairs: list[Pair], key: str) -> None:
    for label, edit in (("Reverse", graph.reverse), ("Remove", graph.unlink)):
        if st.button(label, f"{label}-{key}", size="small"):
            edits.change("", edit, pairs)


def _all_links(scored: pd.DataFrame) -> None:
    if scored.empty:
        parts.empty("There are no links yet. Accept a suggestion, add one above, or add a file.", go="add_results")
    columns = {
        "prerequisite": st.column_config.TextColumn("Learn first"),
        "concept": st.column_config.TextColumn("Then"),
        "verdict": st.column_config.TextColumn("The answers"),
        "weight": st.column_config.NumberColumn("Weight", format="%g"),
    }
    table = scored.sort_values("verdict", key=lambda verdict: verdict != CONTRADICT, kind="stable")
    shown = [name for name in (*list(columns)[:3], "confidence", "support", "students", "weight") if name in table]
    actions = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", height=32, border=False)
    chosen = edits.ticked(table, shown, "prerequisites", percent=["confidence", "support"], column_config=columns)
    with actions:
        if chosen.empty:
            st.markdown("**Tick some links** to reverse or remove them, or to set their weight.")
        else:
            _link_buttons(graph.pairs_of(chosen), "ticked")
            _weight_buttons(chosen)
    st.caption(
        "**Confidence:** of the students with over half marks on the later concept, the share with over half on the "
        "first too. **Support:** of those who answered on both, the share with over half on both. "
        "**Weight:** how hard the link pulls on the model."
    )


def _weight_buttons(chosen: pd.DataFrame) -> None:
    weights = {"Weight 1": [1.0] * len(chosen)}
    if "earned" in chosen:
        weights["Weight from the answers"] = chosen.earned.fillna(1.0).tolist()
    for label, own in weights.items():
        if st.button(label, size="small"):
            edits.change("", graph.weigh, dict(zip(graph.pairs_of(chosen), own, strict=True)))


def _rejected(ledger: Ledger) -> None:
    verdicts = graph.decisions(ledger)
    rejected = verdicts[~verdicts.accepted].iloc[::-1]
    if rejected.empty:
        parts.empty("Suggestions that you reject are listed here, and are not offered again.")
    actions = st.container()
    pairs = graph.pairs_of(edits.ticked(rejected, ["prerequisite", "concept"], "rejected"))
    if actions.button("Offer the ticked ones again", disabled=not pairs):
        edits.change("", graph.offer_again, pairs)
