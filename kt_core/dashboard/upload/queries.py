"""The questions that adding a file raises, each with its likelier reply preselected."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.state.binding import bound
from kt_core.dashboard.upload.pending import Pending
from kt_core.dashboard.widgets import parts
from kt_core.records.uploads.preview import NEW, Certainty, Preview, Query, Topic

_A_FEW = 6  # new students. Among more, resemblances are to be expected, so they are asked about in a tab.
_AS_RADIO = (Topic.MARKS, Topic.MISSING, Topic.GRAPH, Topic.TAGS, Topic.MOVE)
_NAMING = (Topic.PAPER, Topic.PAPER_NAME, Topic.CLASS_NAME)


def in_view(preview: Preview, alone: bool) -> list[Query]:
    """Among several files, a quiz's name and the like are told in a line, and corrected a click away."""
    pressing = [query for query in preview.queries if _is_pressing(query, alone)]
    if len(preview.new_students) <= _A_FEW:
        return pressing
    return [query for query in pressing if query.topic != Topic.STUDENT or query.certainty is Certainty.OPEN]


def ask(file: Pending, queries: Iterable[Query]) -> None:
    for query in queries:
        _ask(file, query)


def _is_pressing(query: Query, alone: bool) -> bool:
    if query.certainty is Certainty.OPEN:
        return True
    if query.topic == Topic.STUDENT:  # a likely match is told in a note, and a mere resemblance is put to the teacher
        return query.near > 0 and (query.chosen == NEW or query.replied)
    return query.certainty is Certainty.LIKELY and (alone or query.topic not in _NAMING)


def _ask(file: Pending, query: Query) -> None:
    """An open query has nothing preselected."""
    key = f"{query.topic}-{query.about}-{file.key}"
    state = bound(key, None if query.open else query.chosen, partial(file.reply, query.key))
    label = parts.escape(query.text)
    if not query.options:
        st.text_input(label, max_chars=limits.NAME_LENGTH, width=260, **state)
    elif query.topic in _AS_RADIO:
        wording = {reply: parts.escape(words) for reply, words in query.options.items()}
        st.radio(label, wording, None, wording.__getitem__, horizontal=True, width="stretch", **state)
    else:
        label += _resemblance(query)
        st.selectbox(label, query.options, None if query.open else 0, query.options.__getitem__, width=330, **state)


def _resemblance(query: Query) -> str:
    if query.topic != Topic.STUDENT or not query.near or query.chosen != NEW:
        return ""
    return f" Perhaps {parts.escape(list(query.options.values())[1])}."
