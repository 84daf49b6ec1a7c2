"""What every page that edits shares: making a change and offering its undo, confirming one, and picking rows."""

import datetime as dt
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError
from kt_core.records import consequences, undo
from kt_core.records.ledger import Ledger

_TABLE_HEIGHT = 470
_ROWS_WITHOUT_SCROLLING = 12
_ROUND = "edit-round"
_LAST = "last-edit"


class _Made(NamedTuple):
    """The edit that this tab has just made."""

    words: str
    step: int
    page: str | None = None  # where its undo was first offered


def ledger() -> Ledger:
    """The open class's course."""
    return session.store().ledger(str(session.class_id()))


def change(done: str, edit: Callable[..., Ledger], *args: Any, **kwargs: Any) -> None:
    """Applies `edit` to the open class, and reruns the page with empty inputs. A problem shows in place.

    The page then says `done`, or else the step's own summary, and offers to undo it.
    """
    if apply(done, edit, *args, **kwargs):
        start_afresh()


def apply(done: str, edit: Callable[..., Ledger], *args: Any, **kwargs: Any) -> bool:
    """`change` with no rerun, for a callback. Whether it went through."""
    next_ids = []

    def noting(before: Ledger) -> Ledger:
        next_ids.append(before.next_id)
        return edit(before, *args, **kwargs)

    try:
        after = session.store().change(str(session.class_id()), noting)
    except DataError as error:
        parts.problem(error)
        return False
    new = [entry for entry in after.history if entry.step >= next_ids[0]]
    st.session_state.pop(_LAST, None)
    if len(new) == 1:
        st.session_state[_LAST] = _Made(done or new[0].summary, new[0].step)
    elif done:
        session.tell(done)
    return True


def attempt(action: Callable[[], object], done: str) -> None:
    """For what is no edit of the ledger. Shows the problem in place, or reruns the page and says `done`."""
    try:
        action()
    except DataError as error:
        parts.problem(error)
    else:
        st.session_state.pop(_LAST, None)
        session.tell(done)
        start_afresh()


def undo_button(step: int, key: str) -> None:
    """It first shows what undoing the step would change."""
    if st.button("Undo", key, icon=":material/undo:", type="tertiary"):
        ask("Undo this?", lambda: _confirm_undo(step))


def offer_undo(page: str) -> None:
    """A bar at the foot of the window, which stays until the next edit or another page."""
    made: _Made | None = st.session_state.get(_LAST)
    history = ledger().history  # any damage then shows before the page has drawn a thing
    with st.container(key="undo-place"):
        if made is None or made.page not in (None, page) or made.step not in history:
            st.session_state.pop(_LAST, None)
            return
        st.session_state[_LAST] = made._replace(page=page)
        with st.container(key="undo-bar", horizontal=True, vertical_alignment="center", width="content", wrap=False):
            st.markdown(parts.escape(session.shown(made.words)), width="content")
            # The key holds the step, so that a late click cannot undo a later edit.
            if st.button("Undo", f"undo-last-{made.step}", icon=":material/undo:", type="tertiary"):
                change("Undone.", undo.undo, made.step)
            st.button("Close", on_click=withdraw_undo, type="tertiary")


def withdraw_undo() -> None:
    """For when something else has been stored since, which the teacher might take the bar to be about."""
    st.session_state.pop(_LAST, None)


def fresh(key: str) -> str:
    """A widget key that is new after each change, so that no tick or text outlasts what it was for."""
    return f"{key}-{st.session_state.get(_ROUND, 0)}"


def confirmed(label: str, warning: str, yes: str, key: str, icon: str) -> bool:
    """A button that asks first. `warning` is Markdown."""
    with st.popover(label, icon=icon, key=fresh(key)):
        st.markdown(warning, width=340)
        return st.button(yes, fresh(f"{key}-yes"), type="primary")


def ask(title: str, draw: Callable[[], None], wide: bool = False) -> None:
    """Opens a dialog, for a confirmation that takes some working out. `draw` runs again at each click inside it."""

    @st.dialog(title, width="medium" if wide else "small")
    def dialog() -> None:
        try:
            draw()
        except DataError as error:
            parts.problem(error)

    dialog()


def row() -> DeltaGenerator:
    """For a box and the button that saves it."""
    return st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False)


def when(moment: dt.datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M}"


def ticked(table: pd.DataFrame, shown: list[str], stem: str, **options: Any) -> pd.DataFrame:
    """Draws the `shown` columns, and returns the rows that are ticked. Ticks go when the rows change."""
    rows = hash(tuple(table[shown[0]].items()))
    height = _TABLE_HEIGHT if len(table) > _ROWS_WITHOUT_SCROLLING else "content"
    options |= {"on_select": "rerun", "selection_mode": "multi-row"}
    event = parts.table(table[shown], stem, fresh(f"{stem}-{rows}"), height=height, **options)
    return table.iloc[event.selection.rows]


def _confirm_undo(step: int) -> None:
    before = ledger()
    changes = consequences.between(before, undo.undo(before, step))
    entry = before.history[step]
    st.markdown(f"**{parts.escape(session.shown(entry.file or entry.summary))}**")
    st.markdown("\n".join(f"- {parts.escape(session.shown(own))}" for own in changes) or "No mark changes.")
    st.caption("Everything that you did later stays. Trellis takes a backup first.")
    if st.button("Undo it", type="primary"):
        session.store().back_up("before-undo")
        change("Undone.", undo.undo, step)


def start_afresh() -> None:
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()
