"""The course: its concepts, which of them each question tests, and what must be learnt before what."""

import streamlit as st

from kt_core.dashboard.curriculum import concept_list, prerequisites, tagging
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import edits, page
from kt_core.records import courses

TITLE = "Curriculum"
TAB = "curriculum-tab"
LEADS = {
    "Concepts": "What the course teaches, in units.",
    "Tags": "Which concepts each question tests. An untagged one counts towards its quiz.",
    "Prerequisites": "What must be learnt before what. Trellis follows these links to find root gaps.",
}

session.require_main()
bookmarked = (st.context.url or "").rpartition("/")[2] if session.run_number() == 1 else ""  # such as /prerequisites
if (asked_for := st.query_params.pop("tab", bookmarked).capitalize()) in LEADS:
    kept.remember(TAB, [asked_for])
binding = kept.choice(TAB, LEADS, default="Tags")
chosen = st.session_state[TAB]

# Only the graph shows mastery, so typing tags does not train a model at every key.
view = None
if chosen == "Prerequisites" and session.class_id() and courses.own_room(edits.ledger()) is not None:
    view = page.with_class(TITLE, LEADS[chosen], filters=False)
else:
    page.heading(TITLE, LEADS[chosen])
page.require_class()
ledger = edits.ledger()

draw = {
    "Concepts": lambda: concept_list.tab(ledger),
    "Tags": lambda: tagging.tab(ledger),
    "Prerequisites": lambda: prerequisites.tab(ledger, view),
}
with st.tabs(list(LEADS), **binding)[list(LEADS).index(chosen)]:
    draw[chosen]()
