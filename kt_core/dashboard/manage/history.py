"""Every upload and edit of the course, newest first. Any of them can be undone."""

import pandas as pd
import streamlit as st

from kt_core.dashboard.widgets import edits
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted
from kt_core.records import undo
from kt_core.records.ledger import Ledger

_AT_ONCE = 12
_SHOWN = "steps-shown"


def tab(ledger: Ledger) -> None:
    steps = undo.steps(ledger)
    if steps.empty:
        st.info("Each upload and each change will be listed here, where you can undo it.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Undo any of these, in any order. The later ones stay.", width="stretch")
        words = st.text_input(
            "Search", placeholder="Search", icon=":material/search:", label_visibility="collapsed", width=240
        )
    steps = steps.sort_values("added", ascending=False, kind="stable")  # a joined course's come after this one's
    steps = steps.assign(of_class=[_class_name(ledger, step) for step in steps.index])
    found = steps[_holding(steps, words.strip())]
    count = st.session_state.get(_SHOWN, _AT_ONCE)
    with st.container(key="rows-history", gap=None):
        for step, row in found.head(count).iterrows():
            _step(int(str(step)), row)
    if found.empty:
        st.markdown("Nothing in the history has those words.")
    if len(found) > count:
        more = f"Show earlier ones ({len(found) - count:,})"
        st.button(more, on_click=lambda: st.session_state.update({_SHOWN: 2 * count}), type="tertiary")


def _holding(steps: pd.DataFrame, words: str) -> pd.Series:
    text = steps.summary + " " + steps.file + " " + steps.quiz + " " + steps.of_class
    return text.str.contains(words, case=False, regex=False)


def _class_name(ledger: Ledger, step: int) -> str:
    own = ledger.classes.get(ledger.history[step].class_id)
    return own.name if own is not None and len(ledger.classes) > 1 else ""


def _step(step: int, row: pd.Series) -> None:
    details = [edits.when(row.added), row.of_class, row.file]
    if pd.notna(row.answers):
        details.append(counted(row.answers, "mark") + (f", {row.replaced:,} since replaced" if row.replaced else ""))
    title = f"{row.summary}: {row.quiz}" if row.quiz and row.quiz not in row.summary else row.summary
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"step-{step}"):
        st.markdown(f"{escape(title)}  \n:small[:gray[{escape(' · '.join(filter(None, details)))}]]", width="stretch")
        edits.undo_button(step, f"undo-{step}")
