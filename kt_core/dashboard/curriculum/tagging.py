"""The Tags tab."""

import streamlit as st

from kt_core.classroom.names import fold
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import parts, tag_grid, word_grid
from kt_core.errors import counted
from kt_core.records import papers, tags
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked

_ONLY_UNTAGGED = "only-untagged"
_SEEN_UNTAGGED = "seen-untagged"


def tab(ledger: Ledger) -> None:
    every = tags.taggable(ledger)
    if not every:
        parts.empty("There are no questions yet. Add a quiz's results, or a file of tags.", go="add_results")
    untagged = tags.untagged(ledger, every)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        shown = _matching(ledger, _of_chosen_paper(ledger, every))
        if st.toggle("Only untagged", **kept.value(_ONLY_UNTAGGED, False)):
            # A question stays once it is tagged, so that the rows do not move while the teacher types.
            seen = st.session_state.setdefault(_SEEN_UNTAGGED, set())
            seen.update(asked.id for asked in untagged)
            shown = [asked for asked in shown if asked.id in seen]
        else:
            st.session_state.pop(_SEEN_UNTAGGED, None)
        st.caption(f"{len(untagged):,} of {counted(len(every), 'question')} untagged", width="stretch")
        parts.csv_download(lambda: tags.qmatrix(ledger).map(session.shown), "tags", "tags-csv")
    if not shown:
        parts.empty("No question matches.")
    tag_grid.draw(ledger, shown, "tag-grid", marking=True)
    if len(shown) > word_grid.MOST_ROWS:
        st.caption(f"These are the first {word_grid.MOST_ROWS:,} of {len(shown):,}. Choose a paper or search for more.")


def _of_chosen_paper(ledger: Ledger, every: list[Asked]) -> list[Asked]:
    names = papers.names(ledger)
    offered = [paper for paper in dict.fromkeys(asked.paper for asked in every) if paper is not None]
    title = {session.shown(names[paper]): paper for paper in offered}
    binding = kept.choice("tags-paper", title, optional=True)
    chosen = st.selectbox(
        "Paper", title, None, placeholder="All papers", label_visibility="collapsed", width=230, **binding
    )
    return every if chosen is None else [asked for asked in every if asked.paper == title[chosen]]


def _matching(ledger: Ledger, among: list[Asked]) -> list[Asked]:
    if not (wanted := word_grid.search("tags-search")):
        return among
    return [own for own in among if wanted in fold(" ".join([own.label, own.text, *tags.of(ledger, own.id)]))]
