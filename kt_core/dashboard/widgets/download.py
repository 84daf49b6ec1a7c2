"""The one way to download: a click runs the whole page again, and that run makes the file.

Streamlit's own button hands over what the run before the click prepared. That lacks whatever was typed just before
the click, and still holds whatever another tab has erased since.
"""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

import streamlit as st

from kt_core.dashboard.server import downloads, web
from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import scripts

Look = Literal["primary", "secondary", "tertiary"]

_ASKED = "asked-download"
_DIALOG = "last-dialog"
_PATIENCE = 30  # seconds for which a click waits for its button to be drawn again, as it does while a model trains


class _Click(NamedTuple):
    key: str
    run: int
    time: float
    in_fragment: bool = False


def button(label: str, make: Callable[[], bytes], file_name: str, key: str, look: Look) -> None:
    """Raises whatever `make` raises."""
    st.button(label, f"download-{key}", on_click=lambda: _note_click(key), type=look, icon=":material/download:")
    if _is_due(key):
        with st.spinner("Making the file"):
            try:
                st.session_state[f"ticket-{key}"] = downloads.offer(make(), file_name)
            finally:
                del st.session_state[_ASKED]
    # Sent until it lapses, since a run that follows at once could replace this one before the browser has seen it.
    if downloads.is_waiting(ticket := st.session_state.get(f"ticket-{key}", "")):
        scripts.run("save", f"save-{key}", web.download_path(ticket))


def shows_dialog(key: str, clicked: bool) -> bool:
    """Whether to draw a dialog that holds a download: at its button's click, and in the run that makes the file."""
    if clicked:
        st.session_state[_DIALOG] = key
    click = st.session_state.get(_ASKED)
    return clicked or (click is not None and click.in_fragment and st.session_state.get(_DIALOG) == key)


def _note_click(key: str) -> None:
    """A button's own value would be lost if the page called st.rerun before reaching it."""
    st.session_state[_ASKED] = _Click(key, session.run_number(), time.monotonic())


def _is_due(key: str) -> bool:
    click = st.session_state.get(_ASKED)
    if click is None or click.key != key or time.monotonic() > click.time + _PATIENCE:
        return False
    if click.run == session.run_number():
        st.session_state[_ASKED] = click._replace(in_fragment=True)
        st.rerun()  # only a fragment is running, with what an earlier run of the page gave it
    return True
