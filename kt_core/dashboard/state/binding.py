"""Ties a widget to a value that is kept elsewhere, and so outlasts the widget."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bound(key: str, value: Any, change: Callable[[Any], None]) -> dict[str, Any]:
    """The widget's `key` and `on_change`."""
    # Setting it when it is already right would overwrite what the teacher is typing.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}
