"""What belongs to one browser tab: its open class and its projector switch. The address keeps both over a reload."""

import streamlit as st

from kt_core.store import ClassInfo, Store, shared_store, titles

KEPT = "kept-"  # begins the key of any state that outlasts a change of class or of projector mode; never a name
_CLASS, _PROJECTOR, _SCOPE, _NEWS = (KEPT + key for key in ("class", "projector", "scope", "news"))


def store() -> Store:
    return shared_store()


def classes() -> list[ClassInfo]:
    """In projector mode, a class that is named after a student gets a number."""
    return [
        info._replace(name=f"Class {number}") if projector() and titles.CLASS in named_titles(info.id) else info
        for number, info in enumerate(store().classes(), 1)
    ]


def named_titles(of_class: str) -> list[str]:
    return titles.naming_a_student(store().ledger(of_class))


def tell(news: str) -> None:
    """Says `news`, which holds no name, at the start of the next run."""
    st.session_state[_NEWS] = news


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


def resume(present: list[ClassInfo]) -> None:
    """Runs before every page. A new tab follows its address, or else opens the newest class."""
    state, known = st.session_state, [info.id for info in present]
    state.setdefault(_CLASS, st.query_params.get("class"))
    state.setdefault(_PROJECTOR, st.query_params.get("projector") == "on")
    if (asked := class_id()) not in known:
        switch_class(known[-1] if known else None)
        if asked is not None:
            tell("The class that was open here has been erased.")
            st.rerun()  # drops the click that was meant for it
    if news := state.pop(_NEWS, None):
        st.toast(news)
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
