"""Beginning with the starter course, or matching the course's own concepts to it and taking its links."""

from functools import cache

import pandas as pd
import streamlit as st

from kt_core.dashboard.widgets import edits
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.records import concepts, graph, joining, settings
from kt_core.records.ledger import Ledger
from kt_core.store import course_file
from kt_core.suggesting import starter
from kt_core.suggesting.fitting import fitted

_LIST_HEIGHT = 300


def button(ledger: Ledger) -> None:
    if st.button("Starter course", icon=":material/school:"):
        own = concepts.names(ledger)
        edits.ask(escape(_course().name), _matching if own else _beginning, wide=bool(own))


def _beginning() -> None:
    course = _course()
    units = listed(dict.fromkeys(own.unit for own in course.concepts))
    st.markdown(
        f"{counted(len(course.concepts), 'concept')}, with descriptions, typical questions and "
        f"{counted(len(course.edges), 'link')}. Its units are {units}."
    )
    _about()
    if st.button("Begin with it", type="primary"):
        edits.change("The starter course is yours to change.", joining.adopt, course)


def _matching() -> None:
    ledger = edits.ledger()
    _about()
    left, right = st.columns([6, 5])
    with left:
        st.markdown("**Check the matches**")
        match = _matches(concepts.names(ledger))
    whole = st.checkbox(
        f"Also add its other {len(_course().concepts) - len(set(match.values()))} concepts, and their links"
    )
    course = fitted(_course(), match, whole)
    name = concepts.names_by_id(course)
    offered = set(joining.preview(ledger, course, ()).new_links)
    with right:
        st.markdown(f"**{counted(len(offered), 'link')} to add**")
        with st.container(height=_LIST_HEIGHT, gap="xxsmall"):
            for edge in course.edges:
                pair = name[edge.prerequisite], name[edge.concept]
                if pair in offered and not st.checkbox(escape(graph.arrow(pair)), True, f"starter-{pair}"):
                    course = course.drop(edge)
    st.caption("Your concepts keep their names, and take a unit and a description only where they have none.")
    if st.button("Use these", type="primary", disabled=not (match or whole)):
        edits.change("The starter course's links, units and descriptions are in.", joining.adopt, course, ())


def _matches(own: list[str]) -> dict[str, str]:
    theirs = starter.concepts().concept
    table = pd.DataFrame({"own": own, "theirs": theirs.reindex(starter.matches(own)).to_numpy()})
    columns = {
        "own": st.column_config.TextColumn("Yours", disabled=True),
        "theirs": st.column_config.SelectboxColumn("In the starter course", options=sorted(theirs)),
    }
    key = f"starter-matches-{hash(tuple(own))}"
    chosen = st.data_editor(table, height=_LIST_HEIGHT, hide_index=True, column_config=columns, key=key, placeholder="")
    return dict(chosen.dropna().to_numpy())


def _about() -> None:
    st.caption(escape(settings.get(_course(), course_file.ABOUT)))


@cache
def _course() -> Ledger:
    return course_file.read(starter.FILE)
