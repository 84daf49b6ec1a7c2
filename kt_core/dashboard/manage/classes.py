"""The open class and its course: naming, adding and joining classes, a new year, and erasure."""

import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.manage import matching
from kt_core.dashboard.state import links, session
from kt_core.dashboard.widgets import edits
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.records import courses, joining
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Class
from kt_core.store import ClassInfo

_KEEPS = "The course keeps its concepts, links, papers and tags, and how hard each question was if ten or more sat it."


def tab(ledger: Ledger) -> None:
    left, right = st.columns(2)
    with left:
        _this_class(ledger)
        if len(ledger.classes) > 1:
            _course(ledger)
    with right:
        new_class(ledger)
        if others := _elsewhere(ledger):
            _join(others)
        _new_year()


def new_class(ledger: Ledger | None) -> None:
    with st.card("Add a class", icon=":material/add:", height="content"):
        with edits.row():
            name = st.text_input("Name of the new class", max_chars=limits.NAME_LENGTH, key=edits.fresh("new-class"))
            create = st.button("Create the class")
        beside = None
        if ledger is not None:
            same = f"It sits the same papers as {escape(_open_class(ledger).name)}"
            beside = session.class_id() if st.checkbox(same, True, "same-course") else None
            st.caption("It then has the same concepts, links and tags, and each class improves the other's figures.")
        if create:
            edits.attempt(lambda: _start(name, beside), "")


def _start(name: str, beside: str | None) -> None:
    session.switch_class(session.store().create_class(name, beside=beside))
    links.go("add_results")


def _this_class(ledger: Ledger) -> None:
    own = _open_class(ledger)
    with st.card("This class", icon=":material/school:", height="content"):
        with edits.row():
            name = st.text_input("Class name", own.name, limits.NAME_LENGTH, key=edits.fresh("class-name"))
            rename = st.button("Rename the class")
        if rename:
            edits.change("", courses.rename_class, name, _names_elsewhere(ledger))
        if st.button("Erase the class", icon=":material/delete_forever:", type="tertiary"):
            edits.ask("Erase this class?", lambda: _confirm_erasure([own]))


def _course(ledger: Ledger) -> None:
    caption = "These classes share concepts, links, papers and tags."
    with st.card("Its course", icon=":material/menu_book:", caption=caption, height="content"):
        sizes = courses.class_sizes(ledger)
        past = [own for own in ledger.classes if own.past]
        lines = [
            f"- **{escape(own.name)}**, {counted(sizes[own.id], 'student')}" + own.past * " :gray-badge[Earlier year]"
            for own in sorted(ledger.classes, key=lambda own: own.past)
        ]
        st.markdown("\n".join(lines))
        with edits.row():
            key = edits.fresh("course-name")
            name = st.text_input("Course name", ledger.name, limits.NAME_LENGTH, key, placeholder="Year 9 maths")
            rename = st.button("Name the course")
        if rename:
            edits.change("The course has its new name.", courses.rename_course, name)
        if past and st.button("Erase the earlier years", icon=":material/delete_forever:", type="tertiary"):
            edits.ask("Erase the earlier years?", lambda: _confirm_erasure(past))


def _confirm_erasure(gone: list[Class]) -> None:
    names = listed(f"**{escape(own.name)}**" for own in gone)
    st.markdown(f"The students and marks of {names} go for good, from the history and the backups too.")
    if {own.id for own in edits.ledger().classes} <= {own.id for own in gone}:
        st.markdown("So do the concepts, links, papers and tags. To keep those, download a course file first.")
    else:
        st.markdown(_KEEPS)
    st.caption("This cannot be undone. Files that you have downloaded still hold them.")
    if st.button("Erase for good", type="primary"):
        edits.attempt(lambda: _erase([own.handle for own in gone]), f"Erased {counted(len(gone), 'class', 'classes')}.")


def _erase(handles: list[str]) -> None:
    staying = [own for own in edits.ledger().classes if own.handle not in handles]
    session.store().erase_class(*handles)
    if session.class_id() in handles:
        session.switch_class(min(staying, key=lambda own: own.past).handle if staying else None)


def _join(others: list[ClassInfo]) -> None:
    names = {info.id: info.name for info in others if not info.past} or {info.id: info.name for info in others}
    caption = "For a class that you set up by itself, but that sits the same papers."
    with st.card("Join another class", icon=":material/join:", caption=caption, height="content"), edits.row():
        other = st.selectbox("Class to join", names, None, names.__getitem__, edits.fresh("join"), placeholder="Choose")
        if st.button("See what matches", disabled=other is None):
            edits.ask("Join them in one course?", lambda: _confirm_join(str(other)), wide=True)


def _confirm_join(other_id: str) -> None:
    store = session.store()
    ledger = edits.ledger()
    other = store.ledger(other_id)
    names = listed(f"**{escape(own.name)}**" for course in (ledger, other) for own in course.classes)
    st.markdown(f"{names} keep their own students and marks, and share the rest.")
    same = matching.choose(ledger, other, f"join-{other_id}")
    matching.describe(joining.preview(ledger, other, same))
    st.caption("Trellis takes a backup first. To go back, restore it under Backups.")
    if st.button("Join them", type="primary"):
        edits.attempt(lambda: store.join(str(session.class_id()), other_id, same), "They now share a course.")


def _new_year() -> None:
    caption = "Keeps the concepts, links, papers and tags for next year's classes."
    with st.card("New year", icon=":material/event_repeat:", caption=caption, height="content"):
        if st.button("Begin a new year"):
            edits.ask("Begin a new year?", _confirm_new_year)


def _confirm_new_year() -> None:
    ledger = edits.ledger()
    current = [own.name for own in ledger.classes if not own.past]
    if current:
        names = listed(f"**{escape(name)}**" for name in current)
        st.markdown(f"You can still open {names}. Their marks go on showing Trellis how hard each question is.")
    typed = st.text_area("The new classes, one a line", "\n".join(current), key=edits.fresh("new-year"))
    if st.button("Begin the year", type="primary"):
        edits.attempt(lambda: _begin_year([line for line in typed.splitlines() if line.strip()]), "")


def _begin_year(names: list[str]) -> None:
    ledger = session.store().change(str(session.class_id()), courses.new_year, names, _names_elsewhere(edits.ledger()))
    session.switch_class(_open_class(ledger).handle)
    links.go("add_results")


def _open_class(ledger: Ledger) -> Class:
    return ledger.classes[ledger.class_id]


def _elsewhere(ledger: Ledger) -> list[ClassInfo]:
    """The classes of other courses."""
    own = {row.handle for row in ledger.classes}
    return [info for info in session.classes() if info.id not in own]


def _names_elsewhere(ledger: Ledger) -> list[str]:
    return [info.name for info in _elsewhere(ledger) if not info.past]
