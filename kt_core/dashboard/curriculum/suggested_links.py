"""Suggested links: working them out in the background, and a list in which many are decided at once."""

import zlib
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from kt_core.classroom import Classroom
from kt_core.dashboard.state import session, text_model
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.widgets import edits, parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.prerequisites import Candidates, Queue, concept_table, shortlist
from kt_core.records import concepts, graph, room
from kt_core.records.graph import Pair
from kt_core.records.ledger import Ledger

SHOWN = 12
_BADGES = {0.3: ":green-badge[Likely]", 0.1: ":blue-badge[Possible]", 0: ":orange-badge[Long shot]"}
_PATIENCE = 0.3  # seconds before a progress bar appears
_WORK = "suggestion-work"
_VERDICTS = {"Accept": graph.accept, "Reject": graph.reject, "Other way round": graph.accept_reversed}


def panel(ledger: Ledger, focus: str | None, height: int) -> list[Pair]:
    """Draws the best suggestions, for the concept in focus or for all, and returns them."""
    found = _candidates(ledger)
    if found is None:
        return []
    best = Queue.of(found, graph.edge_table(ledger), graph.decisions(ledger)).next(SHOWN, focus)
    if best.empty:
        st.caption("Nothing is left to suggest here. You can still add a link yourself, above.")
        return []
    # A reason cuts long names short, and a name that is cut would not be recognised.
    _list(best.assign(reason="") if session.projector() else best, height)
    return graph.pairs_of(best)


@st.fragment
def _list(best: pd.DataFrame, height: int) -> None:
    """A tick redraws only this. Its key holds its pair, so that no click can decide a suggestion unseen."""
    keys = {pair: edits.fresh(f"suggested-{hash(pair)}") for pair in graph.pairs_of(best)}
    ticked = [pair for pair, key in keys.items() if st.session_state.get(key)]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        every = edits.fresh("all-suggested")
        st.session_state[every] = len(ticked) == len(keys)
        st.checkbox(
            "All",
            key=every,
            on_change=lambda: st.session_state.update(dict.fromkeys(keys.values(), st.session_state[every])),
        )
        clicked = [
            edit
            for label, edit in _VERDICTS.items()
            if st.button(label, type="primary" if label == "Accept" else "secondary", size="small")
        ]
    if clicked and ticked:
        edits.change("", clicked[0], ticked)
    elif clicked:
        st.toast("Tick the suggestions first.")
    with st.container(height=height, gap="xsmall", key="suggested-links"):
        for (pair, key), score, reason in zip(keys.items(), best.score, best.reason, strict=True):
            badge = next(badge for least, badge in _BADGES.items() if score >= least)
            why = f"  \n:small[{badge} :gray[{escape(reason)}]]" if reason else f" {badge}"
            st.checkbox(f"**{escape(session.shown(graph.arrow(pair)))}**{why}", key=key)


def _candidates(ledger: Ledger) -> Candidates | None:
    """Kept by the tab, since a class's other results are dropped whenever its graph changes."""
    given = concepts.described(ledger, concepts.names(ledger))
    course = room.classroom(ledger)
    model = text_model.chosen(ledger)
    stamp = _stamp(given, course), model
    old_stamp, work = st.session_state.get(_WORK, (None, None))
    if old_stamp != stamp:
        if isinstance(work, Job):
            work.cancel()
        work = Job(partial(_find, str(session.class_id()), given, course, model))
        work.wait(_PATIENCE)
    if isinstance(work, Job):
        st.session_state[_WORK] = stamp, work
        if not parts.progress(work, "Finding links", "suggestions"):
            return None
        work = work.result  # lets go of the answers
    st.session_state[_WORK] = stamp, work
    return work


def _find(class_id: str, given: pd.DataFrame, course: Classroom | None, model: str | None, job: Job) -> Candidates:
    def report(done: float) -> None:
        job.report(0.05 + 0.85 * done, "Reading the concepts")

    report(0)
    embed = None if model is None else partial(text_model.kept_vectors, session.store(), class_id, model, report)
    return shortlist(concept_table(course, given), course, embed)


def _stamp(given: pd.DataFrame, course: Classroom | None) -> tuple[int, ...]:
    """Changes with the concepts, tags and answers, but not with the graph, which only reorders the concepts."""
    tables = [given] if course is None else [given, course.qmatrix()]
    arrays = [] if course is None else [course.start, course.question, course.credit, course.quiz, course.time]
    return (
        *(int(pd.util.hash_pandas_object(table, index=False).sum()) for table in tables),
        *(zlib.crc32(np.ascontiguousarray(array).view(np.uint8).data) for array in arrays),
    )
