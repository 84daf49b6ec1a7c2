"""The controls with which a teacher corrects how a file is read."""

import datetime as dt
from typing import Any

import pandas as pd
import streamlit as st

from kt_core.dashboard.state.binding import bound
from kt_core.dashboard.upload.pending import Pending
from kt_core.dashboard.widgets import parts
from kt_core.importing import KeyNeeded, ReadOptions, Receipt, Undecided
from kt_core.importing.files.encodings import CODE_PAGES
from kt_core.records.intake import KINDS

_AUTOMATIC = "Worked out from the file"
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_DATE_ORDERS = {True: "Day first: 31/12", False: "Month first: 12/31"}
_HAVE_A_BOX = ("day_first", "separator", "sheet", "kind", "encoding")


def answer(file: Pending, question: Undecided) -> None:
    """Nothing is preselected: the file has two readings."""
    if isinstance(question, KeyNeeded):
        _key(file, question)
        return
    wording = {value: parts.escape(words) for words, value in question.choices.items()}
    state = _option(file, question.option, getattr(file.options, question.option), "answer")
    st.radio(parts.escape(str(question)), wording, None, wording.__getitem__, horizontal=True, **state)


def date(file: Pending, receipt: Receipt) -> None:
    st.date_input(
        "Date sat",
        None,
        dt.date.min,
        dt.date.max,
        format="YYYY-MM-DD",
        width=150,
        help="Puts this quiz in order among the others. With no date, it follows those added before it.",
        **_option(file, "date", file.options.date or (None if receipt.stamped else receipt.date)),
    )


def date_order(file: Pending, place: str) -> None:
    _choice(file, "Dates", "day_first", _DATE_ORDERS, place)


def maxima(file: Pending, receipt: Receipt) -> None:
    given = {**receipt.maxima, **file.options.maxima}
    names = list(given)
    key = f"maxima-{file.key}-{hash(tuple(given.items()))}"

    def apply() -> None:
        edits = {names[int(row)]: cells["maximum"] for row, cells in st.session_state[key]["edited_rows"].items()}
        file.correct(maxima={name: most for name, most in {**file.options.maxima, **edits}.items() if most is not None})

    st.caption("Double-click a maximum to correct it. 0 drops the question.")
    st.data_editor(
        pd.DataFrame({"question": names, "maximum": list(map(float, given.values()))}),
        key=key,
        on_change=apply,
        disabled=["question"],
        hide_index=True,
        height=250 if len(names) > 6 else "content",
        column_config={
            "question": st.column_config.TextColumn("Question", width="large"),
            "maximum": st.column_config.NumberColumn("Maximum", min_value=0.0, format="%g"),
        },
    )


def reading(file: Pending, receipt: Receipt | None, unanswered: str = "") -> None:
    """`unanswered` is an option that is being asked about elsewhere."""
    with st.container(horizontal=True):
        _choice(file, "This file holds", "kind", KINDS)
        sheets = receipt.sheets if receipt else (file.options.sheet,)
        if file.options.sheet or (len(sheets) > 1 and not file.sheet_name):
            _choice(file, "Sheet", "sheet", {sheet: str(sheet) for sheet in sheets})
        _choice(file, "Separator, in a text file", "separator", _SEPARATORS)
        _choice(file, "Encoding, if names look wrong", "encoding", CODE_PAGES)
        if file.kind == "log":
            date_order(file, "reading")
    for option, question in file.asked.items():
        if option not in (*_HAVE_A_BOX, unanswered):
            answer(file, question)
    if file.options != ReadOptions():
        st.button("Drop my corrections", f"reset-{file.key}", on_click=file.reset, icon=":material/undo:")


def _option(file: Pending, name: str, value: Any, place: str = "") -> dict[str, Any]:
    return bound(f"{name}-{place}-{file.key}", value, lambda new: file.correct(**{name: None if new == "" else new}))


def _choice(file: Pending, label: str, name: str, wording: dict[Any, str], place: str = "") -> None:
    wording = {"": _AUTOMATIC, **wording}
    value = getattr(file.options, name)
    state = _option(file, name, "" if value is None else value, place)
    st.selectbox(label, wording, format_func=wording.__getitem__, width=220, **state)


def _key(file: Pending, question: KeyNeeded) -> None:
    """The commonest option is not preselected, since on a hard question it is the wrong one."""
    options = question.options
    given = file.options.key
    with st.form(f"key-{file.key}", border=False):
        st.markdown("This file has the options that the students chose, and no key. Which were right?")
        key: Any
        if all(len(option) == 1 for own in options.values() for option in own):
            label = f"The right option for each of the {len(options)} questions, in order"
            key = st.text_input(label, given if isinstance(given, str) else "", placeholder="CABD…", width=420)
        else:
            with st.container(horizontal=True):
                chosen = {name: _right_option(file, name, sorted(own)) for name, own in options.items()}
            key = {name: option for name, option in chosen.items() if option}
        if st.form_submit_button("Mark it") and key:
            file.correct(key=key)
            st.rerun()


def _right_option(file: Pending, question: str, options: list[str]) -> str | None:
    known = None if isinstance(file.options.key, str) else file.options.key.get(question)
    options = list(dict.fromkeys([*options, *filter(None, [known])]))
    return st.selectbox(
        parts.escape(question),
        options,
        options.index(known) if known else None,
        key=f"right-{question}-{file.key}",
        accept_new_options=True,
        width=250,
    )
