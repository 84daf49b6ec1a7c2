"""A card of advice: short statements, each of which opens the evidence behind it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from kt_core.dashboard.widgets.download import shows_dialog
from kt_core.dashboard.widgets.parts import escape
from kt_core.paths import ASSETS
from kt_core.teaching.verdict import FADED, LASTED, NOT_YET, WORKED
from kt_core.views.charts import shorten

_SUBJECT_WIDTH = 60
_TAG_COLOURS = {"Check": "orange", "↑": "green", "↓": "red"}  # by the tag, or by its first word
_TAG_COLOURS |= dict.fromkeys((WORKED, LASTED), "green") | dict.fromkeys((NOT_YET, FADED), "orange")


class Statement(NamedTuple):
    """`subject` and `detail` are plain text. `evidence` draws what they rest on."""

    subject: str
    detail: str
    evidence: Callable[[], object]
    tag: str = ""
    story: str = ""  # a fuller `detail`, above the evidence


def card(
    title: str, icon: str, key: str, statements: Sequence[Statement], otherwise: str, more: Statement | None = None
) -> None:
    """`otherwise` stands in for no statements. `more` is the whole list, under its `tag` in the header."""
    box = st.card(title, icon=f":material/{icon}:", key=key)
    if more is not None and shows_dialog(key, box.header_extras.button(more.tag, f"more-{key}", type="tertiary")):
        _open(more)
    st.html(ASSETS / "advice.css")
    with box, st.container(gap="xxsmall"):
        for number, statement in enumerate(statements):
            own = f"statement-{key}-{number}"
            if shows_dialog(own, st.button(_label(statement), own, type="tertiary", width="stretch", wrap=True)):
                _open(statement)
        if not statements:
            st.caption(otherwise)


def badge(tag: str) -> str:
    colour = _TAG_COLOURS.get(tag) or _TAG_COLOURS.get(tag.partition(" ")[0], "gray")
    return f":{colour}-badge[{tag}]"


def _label(statement: Statement) -> str:
    tag = f"{badge(statement.tag)} " if statement.tag else ""
    return f"**{escape(shorten(statement.subject, _SUBJECT_WIDTH))}**  \n{tag}:small[{escape(statement.detail)}]"


def _open(statement: Statement) -> None:
    st.dialog(escape(shorten(statement.subject, 2 * _SUBJECT_WIDTH)), width="large")(_evidence)(statement)


def _evidence(statement: Statement) -> None:
    st.markdown(escape(statement.story or statement.detail))
    statement.evidence()
