"""Whether projector mode is on anywhere, so that a newly loaded page starts with it on.

A file in the data folder says so, which outlasts a restart. Only a click on the switch removes it.
"""

import threading
from pathlib import Path

from streamlit import runtime

MARKER = "projector-is-on"

_tabs: set[str] = set()
_lock = threading.Lock()


def is_on_anywhere(folder: Path) -> bool:
    return (folder / MARKER).exists()


def note_on(folder: Path, tab: str) -> None:
    with _lock:
        _tabs.add(tab)
        if not is_on_anywhere(folder):
            (folder / MARKER).touch(0o600)


def note_off(folder: Path, tab: str) -> None:
    """The mode stays on for new pages while another open tab has it on."""
    with _lock:
        still_open = {other for other in _tabs - {tab} if runtime.get_instance().is_active_session(other)}
        _tabs.intersection_update(still_open)
        if not _tabs:
            (folder / MARKER).unlink(missing_ok=True)
