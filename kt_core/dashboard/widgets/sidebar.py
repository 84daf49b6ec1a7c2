"""The class picker, the links to the pages, and the projector switch."""

from collections import Counter
from contextlib import suppress

import streamlit as st

from kt_core.dashboard.state import disguise, links, session
from kt_core.records.naming import within_limit
from kt_core.store import ClassInfo, StoreError


def draw(current: links.Place) -> None:
    classes = session.classes()
    if classes:
        _class_picker(classes)
    course = next((info.course for info in classes if info.id == session.class_id()), None)
    _navigation(current, sum(info.course == course for info in classes))
    _projector_switch()


def class_labels(classes: list[ClassInfo]) -> dict[str, str]:
    """By id, in the picker's order: a course's classes together, and earlier years' last. No two are alike."""
    sizes = Counter(info.course for info in classes)
    courses = list(sizes)
    in_order = sorted(classes, key=lambda info: (info.past, courses.index(info.course)))
    labels = []
    for info in in_order:
        course = _course_name(info) if len(courses) > 1 and sizes[info.course] > 1 else ""
        labels.append(" · ".join(filter(None, [info.name, "earlier year" * info.past, course])))
    return dict(zip((info.id for info in in_order), within_limit(labels), strict=True))


def _course_name(info: ClassInfo) -> str:
    store = session.store()
    with suppress(StoreError):  # a damaged course must not keep the teacher from the others
        name = store.ledger(info.id).name
        return disguise.of_class(store, info.id).title(name) if session.projector() else name
    return ""


def _class_picker(classes: list[ClassInfo]) -> None:
    labels = class_labels(classes)
    st.session_state["class-box"] = session.class_id()
    st.selectbox(
        "Open class",
        labels,
        format_func=labels.__getitem__,
        key="class-box",
        on_change=lambda: session.switch_class(st.session_state["class-box"]),
        label_visibility="collapsed",
    )


def _navigation(current: links.Place, classes_in_course: int) -> None:
    with st.container(key="navigation", gap=None):
        group = ""
        for name, place in links.PLACES.items():
            if classes_in_course < place.fewest_classes and place is not current:
                continue
            if place.group != group:
                st.caption(group := place.group)
            with st.container(key=f"{'here' if place is current else 'nav'}-{name}"):
                links.to(name)


def _projector_switch() -> None:
    st.session_state["projector-switch"] = session.projector()
    st.toggle(
        "Projector mode",
        key="projector-switch",
        on_change=lambda: session.set_projector(st.session_state["projector-switch"]),
        help="Hides every student's name and shuffles the rows, so that the class can look at the screen. "
        "Every page that you load starts with it on, until you turn it off here.",
    )
