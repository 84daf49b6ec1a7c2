"""The controls with which a teacher corrects how a file is read."""

import datetime as dt
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from kt_core.dashboard.upload.batch import Pending
from kt_core.dashboard.widgets import parts
from kt_core.importing import ColumnForm, ColumnMapping, ReadOptions, Receipt, Undecided
from kt_core.importing.files.encodings import CODE_PAGES
from kt_core.records.intake import KINDS

_AUTOMATIC = "Worked out from the file"
_SEPARATORS = {"": _AUTOMATIC, ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar"}
_DATE_ORDERS = {"": _AUTOMATIC, True: "Day first: 31/12", False: "Month first: 12/31"}
_WIDE, _LONG = "a student, with a column for each question", "one answer"


def bound(file: Pending, apply: Callable[..., None], name: str, value: Any) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and calls `apply(name=...)` when the teacher changes it."""
    key = f"{name}-{file.key}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: apply(**{name: st.session_state[key]})}


def answer(file: Pending, question: Undecided) -> None:
    """Nothing is preselected: the file has two readings."""
    wording = {value: parts.escape(words) for words, value in question.choices.items()}
    state = bound(file, file.correct, question.option, getattr(file.options, question.option))
    st.radio("Which is it?", wording, None, wording.__getitem__, horizontal=True, **state)


def date(file: Pending, receipt: Receipt) -> None:
    shown = file.options.date or (None if receipt.stamped else receipt.date)
    st.date_input(
        "Date sat",
        None,
        dt.date.min,
        dt.date.max,
        format="YYYY-MM-DD",
        width=150,
        help="Puts this quiz in order among the others. With no date, it follows those added before it.",
        **bound(file, file.correct, "date", shown),
    )


def maxima(file: Pending, receipt: Receipt) -> None:
    given = {**receipt.maxima, **file.options.maxima}
    names, key = list(given), f"maxima-{file.key}-{hash(tuple(given.items()))}"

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


def reading(file: Pending, receipt: Receipt | None) -> None:
    def choice(label: str, name: str, wording: dict[Any, str]) -> None:
        def apply(**chosen: Any) -> None:
            file.correct(**{name: None if chosen[name] == "" else chosen[name]})

        value = getattr(file.options, name)
        state = bound(file, apply, name, "" if value is None else value)
        st.selectbox(label, wording, format_func=wording.__getitem__, width=220, **state)

    with st.container(horizontal=True):
        kind = bound(file, file.read_as, "kind", file.kind or "log")
        st.selectbox("This file holds", KINDS, format_func=KINDS.__getitem__, width=220, **kind)
        if file.options.sheet or (receipt is not None and len(receipt.sheets) > 1 and not file.sheet):
            sheets = receipt.sheets if receipt else (file.options.sheet,)
            choice("Sheet", "sheet", {"": _AUTOMATIC, **{sheet: str(sheet) for sheet in sheets}})
        choice("Separator, in a text file", "separator", _SEPARATORS)
        choice("Encoding, if names look wrong", "encoding", {"": _AUTOMATIC, **CODE_PAGES})
        if file.kind == "log":
            choice("Dates", "day_first", _DATE_ORDERS)
    for option, question in file.offered.items():
        if option not in ("day_first", "separator", "sheet"):
            st.text(str(question))
            answer(file, question)
    if file.options != ReadOptions():
        st.button("Drop my corrections", f"reset-{file.key}", on_click=file.reset, icon=":material/undo:")


def mapping_form(file: Pending, form: ColumnForm) -> None:
    now, columns = file.options.mapping or ColumnMapping((), ()), list(form.columns)
    key = f"map-{file.key}-{form.signature}"

    def one(label: str, chosen: str, placeholder: str = "None") -> str:
        index = columns.index(chosen) if chosen in columns else None
        return st.selectbox(label, columns, index, key=f"{key}-{label}", placeholder=placeholder) or ""

    def several(label: str, chosen: tuple[str, ...], hint: str) -> tuple[str, ...]:
        default = [column for column in chosen if column in columns]
        return tuple(st.multiselect(label, columns, default, key=f"{key}-{label}", placeholder=hint))

    st.dataframe(pd.DataFrame(form.preview[:4], columns=columns), hide_index=True)
    long = st.radio("Each row is", [_WIDE, _LONG], int(bool(now.question)), horizontal=True, key=key) == _LONG
    with st.container(horizontal=True):
        student = several("Student's name", now.student, "First name, then last, or one column")
        question = one("Question", now.question, "Choose") if long else ""
        if long:
            marks: tuple[str, ...] = (one("Mark", "".join(now.marks[:1]), "Choose"),)
        else:
            marks = several("Marks", now.marks, "A column for each question")
    with st.container(horizontal=True):
        maximum = one("Out of", now.maximum) if long else ""
        extras = one("Student's id", now.student_id), one("Date or time", now.time), one("Quiz", now.quiz)
    mapping = ColumnMapping(student, marks, question, maximum, *extras)
    complete = bool(student and marks and all(marks) and (question or not long))
    st.button(
        "Read it this way",
        f"{key}-go",
        on_click=lambda: file.correct(mapping=mapping),
        disabled=not complete or mapping == now,
    )
