"""What two courses have in common, shown before one is brought into the other."""

from collections.abc import Sequence

import streamlit as st

from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.records import graph, joining
from kt_core.records.joining import Match, Preview
from kt_core.records.ledger import Ledger

_NAMES_SHOWN = 6
_MATCHES_WITHOUT_SCROLLING = 6
_QUESTIONS = {"concept": "Tick the concepts that are the same.", "paper": "Tick the papers that are the same."}


def choose(ledger: Ledger, other: Ledger, key: str) -> list[Match]:
    """Asks about each doubtful match, with the likelier answer preselected. Returns those that count."""
    offered = joining.matches(ledger, other)
    same = []
    for kind, question in _QUESTIONS.items():
        if not (own := [match for match in offered if match.kind == kind]):
            continue
        st.markdown(f"**{question}**")
        with st.container(height=220 if len(own) > _MATCHES_WITHOUT_SCROLLING else "content", gap="xxsmall"):
            same += [match for match in own if st.checkbox(_label(match), match.likely, f"{key}-{match.other}")]
    return same


def describe(preview: Preview) -> None:
    lines = [
        _line(preview.shared_concepts, "concept", "in both"),
        _line(preview.new_concepts, "concept", "to add"),
        _line(preview.new_papers, "paper", "to add"),
        _line(list(map(graph.arrow, preview.new_links)), "link", "to add"),
        _line(list(map(graph.arrow, preview.refused_links)), "link", "left out, to avoid a cycle"),
        f"- **{counted(preview.newly_tagged, 'question')} of yours to tag**" if preview.newly_tagged else "",
    ]
    st.markdown("\n".join(filter(None, lines)) or "It has no concepts, links or papers to add.")


def _label(match: Match) -> str:
    names = dict.fromkeys([match.own_name, match.other_name])
    warning = " :gray[· marked differently; this class's corrections would apply to both]"
    return " :gray[and] ".join(map(escape, names)) + warning * match.marked_differently


def _line(names: Sequence[str], noun: str, fate: str) -> str:
    if not names:
        return ""
    return f"- **{counted(len(names), noun)} {fate}:** {escape(listed(names[:_NAMES_SHOWN], len(names)))}"
