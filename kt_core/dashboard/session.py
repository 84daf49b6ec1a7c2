"""What belongs to one browser tab: its open class and its projector switch. The address keeps both over a reload."""

import streamlit as st

from kt_core.store import ClassInfo, Store, shared_store

KEPT = "kept-"  # begins the key of any state that outlasts a change of class or of projector mode; never a name
_CLASS, _PROJECTOR, _SCOPE = (KEPT + key for key in ("class", "projector", "scope"))


def store() -> Store:
    return shared_store()


def class_id() -> str | None:
    return st.session_state.get(_CLASS)


def switch_class(new: str | None) -> None:
    st.session_state[_CLASS] = new


def projector() -> bool:
    return bool(st.session_state.get(_PROJECTOR))


def set_projector(on: bool) -> None:
    st.session_state[_PROJECTOR] = on


def address() -> dict[str, str]:
    """The query parameters that every link carries."""
    return {name: value for name, value in (("class", class_id()), ("projector", "on" * projector())) if value}


def resume(classes: list[ClassInfo]) -> None:
    """Runs before every page. A new tab follows its address, or else opens the newest class."""
    state, known = st.session_state, [info.id for info in classes]
    state.setdefault(_CLASS, st.query_params.get("class"))
    state.setdefault(_PROJECTOR, st.query_params.get("projector") == "on")
    if class_id() not in known:
        switch_class(known[-1] if known else None)
    wanted = address()
    if state.setdefault(_SCOPE, wanted) != wanted:
        _forget_page_state()
        state[_SCOPE] = wanted
    if any(st.query_params.get(name) != wanted.get(name) for name in ("class", "projector")):
        others = {name: value for name, value in st.query_params.items() if name not in ("class", "projector")}
        st.query_params.from_dict(wanted | others)


def _forget_page_state() -> None:
    """Pages' state may hold names, which belong to neither another class nor the projector."""
    for key in list(st.session_state):
        if not str(key).startswith(KEPT):
            del st.session_state[key]
