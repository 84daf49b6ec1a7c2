"""Small parts that every page uses, so that all of them look and behave alike."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd
import streamlit as st

from kt_core.dashboard.state import links, session
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.widgets import download as downloading
from kt_core.dashboard.widgets.escaping import escape, escape_lines
from kt_core.errors import DataError
from kt_core.spreadsheet import csv_bytes
from kt_core.teaching.levels import DEVELOPING, NEEDS_HELP, SECURE, SYMBOLS, Thresholds
from kt_core.views import markup

if TYPE_CHECKING:
    import plotly.graph_objects as go

__all__ = ["chart", "download", "empty", "escape", "legend", "level_badge", "problem", "progress", "table"]

_POLL = 0.25  # seconds
_BADGES = {NEEDS_HELP: "orange", DEVELOPING: "yellow", SECURE: "blue"}
_ROWS_SENT_AT_ONCE = 1000


def problem(error: object) -> None:
    st.error(escape_lines(session.shown(str(error))), icon=":material/error:")


def guarded(callback: Callable[..., object]) -> Callable[..., None]:
    """For a callback that stores something. It runs before the page, where nothing else turns errors into messages."""

    def run(*args: object) -> None:
        try:
            callback(*args)
        except DataError as error:
            problem(error)

    return run


def empty(sentence: str, go: str | None = None) -> NoReturn:
    """Says what is missing, in Markdown, offers the page that supplies it, and ends this one."""
    with st.container(key="empty-state", horizontal_alignment="center"):
        st.markdown(sentence, text_alignment="center")
        if go is not None:
            links.to(go)
    st.stop()


def level_badge(level: str) -> str:
    return f":{_BADGES.get(level, 'gray')}-badge[{SYMBOLS[level]} {level}]"


def legend(thresholds: Thresholds) -> None:
    st.html(markup.legend(thresholds))


def chart(figure: "go.Figure", key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False, "showTips": False}, **options)


def download(
    label: str,
    make: Callable[[], bytes],
    file_name: str,
    key: str | None = None,
    primary: bool = False,
    quiet: bool = False,
) -> None:
    """`make` is called only after a click, with what is on the screen and in the store at that moment."""
    _download(label, make, file_name, key or label, "primary" if primary else "tertiary" if quiet else "secondary")


def csv_download(make: Callable[[], pd.DataFrame], stem: str, key: str, label: str = "Download CSV") -> None:
    _download(label, lambda: csv_bytes(make()), f"{stem}.csv", key, "tertiary")


def table(frame: pd.DataFrame, stem: str, key: str | None = None, percent: Sequence[str] = (), **options: Any) -> Any:
    """A table and its download. `percent` names the columns that hold shares from 0 to 1."""
    key = key or stem
    if (worn := session.current_disguise()) is not None:
        frame = worn.table(frame)
    shares = [name for name in percent if name in frame]
    columns: dict[str, Any] = {
        name: st.column_config.NumberColumn(_heading(name), format="%.0f%%")
        if name in shares
        else st.column_config.Column(_heading(name))
        for name in map(str, frame.columns)
    }
    # The browser would receive every category of a column, not only those in these rows.
    named = {name: column.cat.remove_unused_categories() for name, column in frame.select_dtypes("category").items()}
    shown = frame.assign(**named, **{name: (frame[name] * 100).round() for name in shares})
    lazy = len(frame) > _ROWS_SENT_AT_ONCE and "on_select" not in options
    usual: dict[str, Any] = {"hide_index": True, "placeholder": "", "lazy": lazy}
    options = usual | options
    options["column_config"] = columns | options.get("column_config", {})
    with st.container(gap="xxsmall"):
        event = st.dataframe(shown, key=key, **options)
        csv_download(lambda: frame, stem, f"{key}-csv")
    return event


def progress(job: Job, title: str, key: str) -> bool:
    """Shows how a job stands, and reruns the page when it has something new. True once it has its result."""
    if job.running:
        _watch(job, title, key, job.partial)
    elif job.result is None:
        with st.container(horizontal=True, vertical_alignment="center", key=f"stopped-{key}"):
            if job.error:
                problem(f"{title} failed. {job.error}")
            else:
                st.info(f"{escape(title)} was cancelled.", icon=":material/pause_circle:")
            st.button("Try again", key=f"{key}-retry", icon=":material/refresh:", on_click=job.retry)
    else:
        return True
    return False


@st.fragment(run_every=_POLL)
def _watch(job: Job, title: str, key: str, partial: object) -> None:
    if not job.running or job.partial is not partial:
        st.rerun()
    stage = "Stopping" if job.cancelled else job.stage
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"running-{key}"):
        st.progress(job.fraction, escape(title if title.startswith(stage) else f"{title} · {stage}"))
        st.button("Cancel", key=f"{key}-cancel", on_click=job.cancel, disabled=job.cancelled, size="small")


def _download(label: str, make: Callable[[], bytes], file_name: str, key: str, look: downloading.Look) -> None:
    try:
        downloading.button(label, make, session.shown(file_name), key, look)
    except DataError as error:
        problem(error)


def _heading(column: str) -> str:
    return column[:1].upper() + column[1:].replace("_", " ")
