"""What Add results offers once the files are stored: tags for their questions, and concepts to set aside."""

import streamlit as st

from kt_core.dashboard.state import links
from kt_core.dashboard.upload.batch import Batch
from kt_core.dashboard.widgets import offers, parts, tag_grid
from kt_core.errors import listed
from kt_core.records import concepts, coverage

_JUST_ADDED = "just-added"
_FILES_NAMED = 3


def next_page(batch: Batch) -> str:
    """The class itself, unless there is something to offer. A course with no concepts has no tag to suggest."""
    ledger = batch.after
    new = [asked for asked in tag_grid.listed(ledger) if asked.id not in batch.before.questions]
    to_tag = tag_grid.untagged(ledger, new) if concepts.names(ledger) else []
    if ledger.answers and not (to_tag or coverage.offers(ledger) or coverage.taught_since(ledger)):
        return "class"
    files = list(dict.fromkeys(step.file.upload.name for step in batch.steps))
    st.session_state[_JUST_ADDED] = listed(files[:_FILES_NAMED], len(files)), {asked.paper for asked in to_tag}
    return "add_results"


def show(any_results: bool) -> None:
    if _JUST_ADDED in st.session_state:
        files, papers = st.session_state[_JUST_ADDED]
        with st.container(horizontal=True, vertical_alignment="center", key="just-added"):
            st.markdown(f":material/check_circle: Added {parts.escape(files)}.")
            if any_results and st.button("See the class", icon=":material/arrow_forward:"):
                del st.session_state[_JUST_ADDED]
                links.go("class")
        offers.tags(papers)
    offers.not_yet_taught()
