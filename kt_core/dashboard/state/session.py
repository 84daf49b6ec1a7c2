"""What belongs to one browser tab: its open class and its projector switch. The address keeps both over a reload."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kt_core.dashboard.state import disguise
from kt_core.dashboard.state import projector as everywhere
from kt_core.dashboard.state.disguise import Disguise
from kt_core.store import ClassInfo, Store, StoreError, shared_store

KEPT = "kept-"  # begins the key of any state that outlasts a change of class or of projector mode; never a name
_CLASS = f"{KEPT}class"
_PROJECTOR = f"{KEPT}projector"
_SCOPE = f"{KEPT}scope"
_NEWS = f"{KEPT}news"
_RUN = f"{KEPT}run"
_DISGUISE = "disguise"
_UNGUARDED = "This page was opened without the guard that keeps classes private. Start Trellis with `trellis`."


def enter() -> None:
    """Begins every run that comes through `main`."""
    st.session_state[_RUN] = st.session_state.get(_RUN, 0) + 1


def require_main() -> None:
    """Ends a page that Streamlit is running by itself, as it would if it ever failed to find the `st.App`."""
    if get_script_run_ctx(suppress_warning=True) is not None and _RUN not in st.session_state:
        st.error(_UNGUARDED)
        st.stop()


def run_number() -> int:
    """Counts the runs of a whole page. A fragment's runs do not count."""
    return st.session_state[_RUN]


def store() -> Store:
    require_main()
    return shared_store()


def classes() -> list[ClassInfo]:
    """With the names that this tab may show."""
    present = store().classes()
    if not projector():
        return present
    return [info._replace(name=_disguised_name(info)) for info in present]


def tell(news: str) -> None:
    """Says `news` at the start of the next run."""
    st.session_state[_NEWS] = shown(news)


def class_id() -> str | None:
    require_main()
    return st.session_state.get(_CLASS)


def switch_class(new: str | None) -> None:
    st.session_state[_CLASS] = new


def projector() -> bool:
    return bool(st.session_state.get(_PROJECTOR))


def set_projector(on: bool) -> None:
    """For the switch alone: nothing else may bring names back."""
    st.session_state[_PROJECTOR] = on
    if not on:
        everywhere.note_off(store().folder, _tab())


def current_disguise() -> Disguise | None:
    """The one that the screen was drawn with, in projector mode."""
    return st.session_state.get(_DISGUISE)


def shown(text: str) -> str:
    """A name or any other text from the store, as this tab may show it."""
    worn = current_disguise()
    return text if worn is None else worn.shown(text)


def real(text: str) -> str:
    """A student, concept, quiz, question or choice on the screen, as the store knows it."""
    worn = current_disguise()
    return text if worn is None else worn.real(text)


def address() -> dict[str, str]:
    """The query parameters that every link carries."""
    return {name: value for name, value in (("class", class_id()), ("projector", "on" * projector())) if value}


def resume(present: list[ClassInfo]) -> None:
    """Runs before every page. A new tab follows its address, or else opens the newest class."""
    known = [info.id for info in present]
    _resume_projector()
    _resume_class(present)
    if news := st.session_state.pop(_NEWS, None):
        st.toast(news)
    wanted = address()
    if st.session_state.setdefault(_SCOPE, wanted) != wanted:
        _forget_page_state()
        st.session_state[_SCOPE] = wanted
    disguise.sweep(store(), known)
    open_id = class_id()
    st.session_state[_DISGUISE] = disguise.of_class(store(), open_id) if open_id and projector() else None
    if any(st.query_params.get(name) != wanted.get(name) for name in ("class", "projector")):
        others = {name: value for name, value in st.query_params.items() if name not in ("class", "projector")}
        st.query_params.from_dict(wanted | others)


def _resume_projector() -> None:
    folder = store().folder
    if _PROJECTOR not in st.session_state:
        st.session_state[_PROJECTOR] = st.query_params.get("projector") == "on" or everywhere.is_on_anywhere(folder)
    if projector():
        everywhere.note_on(folder, _tab())


def _resume_class(present: list[ClassInfo]) -> None:
    asked = st.session_state.setdefault(_CLASS, st.query_params.get("class"))
    if any(info.id == asked for info in present):
        return
    likeliest = [info for info in present if not info.past] or present
    switch_class(likeliest[-1].id if likeliest else None)
    if asked is not None:
        tell("The class that was open here has been erased.")
        _forget_page_state()
        st.rerun()  # drops the click that was meant for it


def _disguised_name(info: ClassInfo) -> str:
    try:
        return disguise.of_class(store(), info.id).title(info.name)
    except StoreError:
        return "A class that cannot be read"


def _forget_page_state() -> None:
    """Pages' state may hold names, which belong to neither another class nor the projector."""
    for key in list(st.session_state):
        if not str(key).startswith(KEPT):
            del st.session_state[key]


def _tab() -> str:
    context = get_script_run_ctx()
    assert context is not None
    return context.session_id
