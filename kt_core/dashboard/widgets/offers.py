"""What Trellis offers once marks have arrived: tags for new questions, and concepts that may not have been taught."""

from collections.abc import Collection

import streamlit as st

from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits, tag_grid
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.records import coverage
from kt_core.records import tags as tagging
from kt_core.records.coverage import Taught
from kt_core.records.ledger import Ledger

_OFFERED = "offered-for-tagging"


def tags(papers: Collection[int | None] | None = None) -> bool:
    """A grid of these papers' untagged questions. It stays when they are tagged, so that a slip can be put right."""
    ledger = edits.ledger()
    on_papers = [asked for asked in tagging.taggable(ledger) if papers is None or asked.paper in papers]
    waiting = tagging.untagged(ledger, on_papers)
    offered = st.session_state.setdefault(_OFFERED, set())
    offered.update(asked.id for asked in waiting)
    if not (shown := [asked for asked in on_papers if asked.id in offered]):
        return False
    with st.container(border=True, gap="xsmall", key="offered-tags"):
        left = f"{counted(len(waiting), 'question')} to tag" if waiting else "All tagged"
        st.markdown(f"**What does each question test?** :gray[{left}]")
        tag_grid.draw(ledger, shown, "offered-tags-grid", height="22rem")
    return True


def not_yet_taught() -> bool:
    """For every class of the course. It also asks about those that were set aside and have been assessed since."""
    ledger = edits.ledger()
    failed = coverage.offers(ledger)
    assessed = coverage.taught_since(ledger)
    if failed:
        with st.container(border=True, gap="xsmall", key="not-yet-taught"):
            st.markdown(
                "**Have these been taught yet?** Nearly everyone failed them, and they have only come up in a long "
                "paper. A concept that is set aside keeps its marks, and stays out of advice and reports."
            )
            aside = _ticked(ledger, failed, "aside")
            with st.container(horizontal=True, gap="xsmall"):
                if st.button("Set aside as not yet taught", type="primary", disabled=not aside):
                    edits.change("", coverage.set_taught, set(failed) - set(aside), aside)
                if st.button("They have been taught"):
                    edits.change("", coverage.set_taught, failed)
    if assessed:
        with st.container(border=True, gap="xsmall", key="taught-since"):
            st.markdown("**Have these been taught now?** They are set aside, but a quiz has tested them since.")
            back = _ticked(ledger, assessed, "back")
            if st.button("Mark as taught", type="primary", disabled=not back):
                edits.change("", coverage.set_taught, back)
    return bool(failed or assessed)


def _ticked(ledger: Ledger, offered: list[Taught], key: str) -> list[Taught]:
    """A box for each concept. It names the classes if the course has several."""
    chosen = []
    with st.container(horizontal=True, gap="small"):
        for place, concept in enumerate(dict.fromkeys(own.concept for own in offered)):
            own = [one for one in offered if one.concept == concept]
            classes = escape(session.shown(listed(ledger.classes[one.class_id].name for one in own)))
            label = escape(session.shown(concept)) + f" :gray[({classes})]" * (len(ledger.classes) > 1)
            if st.checkbox(label, True, edits.fresh(f"{key}-{place}")):
                chosen += own
    return chosen
