"""What is offered when a file that Trellis wrote is dropped on it: a restore, or a colleague's course."""

import hashlib

import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.manage import matching
from kt_core.dashboard.state import links, session
from kt_core.dashboard.widgets import edits, parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import DataError, counted
from kt_core.importing import Upload
from kt_core.records import concepts, courses, graph, joining, settings, summary
from kt_core.records.ledger import Ledger
from kt_core.store import course_file, restoring

_READ = "own-files-read"


def is_own(upload: Upload) -> bool:
    """Whether it is an export or a course file. Both are told by a glance at their contents."""
    return restoring.is_export(upload) or course_file.is_course_file(upload)


def offer(upload: Upload, class_id: str | None) -> None:
    """Draws a card with what the file holds and a button that stores it. With no class, a course file starts one."""
    key = hashlib.blake2s(upload.content, digest_size=8).hexdigest()
    with st.card(escape(upload.name), icon=":material/unarchive:", height="content", key=f"own-file-{key}"):
        found = _read_once(upload, key)
        if isinstance(found, str):
            parts.problem(found)
        elif found.classes:
            _offer_restore(found, key)
        elif class_id is None:
            _offer_new_class(found, key)
        else:
            _offer_to_add(found, key)


def _read_once(upload: Upload, key: str) -> Ledger | str:
    """The ledger, or what is wrong with the file."""
    known = st.session_state.setdefault(_READ, {})
    if key not in known:
        try:
            with st.spinner("Reading the file"):
                is_course = course_file.is_course_file(upload)
                known[key] = course_file.read(upload) if is_course else restoring.restore(upload)
        except DataError as error:
            known[key] = str(error)
    return known[key]


def _offer_restore(ledger: Ledger, key: str) -> None:
    lines = ["Trellis exported this. It comes back with its whole history, and overwrites nothing here.", ""]
    for own in ledger.classes:
        counts = summary.counts(ledger.opened(own.id))
        lines.append(
            f"- **{escape(own.name)}**: {counted(counts.students, 'student')}, {counted(counts.answers, 'mark')}"
        )
    st.markdown("\n".join(lines))
    if st.button("Restore", f"restore-{key}", type="primary"):
        edits.attempt(lambda: _open(ledger, "class"), "")


def _offer_new_class(course: Ledger, key: str) -> None:
    _introduce(course)
    with edits.row():
        name = st.text_input("Class name", max_chars=limits.NAME_LENGTH, key=f"class-for-{key}", width=320)
        start = st.button("Start a class on this course", f"start-{key}", type="primary")
    if start:
        edits.attempt(lambda: _open(joining.adopt(Ledger.for_class(name), course), "add_results"), "")


def _offer_to_add(course: Ledger, key: str) -> None:
    _introduce(course)
    ledger = edits.ledger()
    same = matching.choose(ledger, course, f"adopt-{key}")
    preview = joining.preview(ledger, course, same)
    if not preview.changes_anything:
        st.markdown("This class already has everything in it.")
        return
    matching.describe(preview)
    st.caption("Your own tags and descriptions stay as they are.")
    if st.button("Add the course", f"adopt-{key}", type="primary"):
        edits.change("", joining.adopt, course, same)


def _introduce(course: Ledger) -> None:
    sizes = [
        counted(len(concepts.names(course)), "concept"),
        counted(len(graph.edges(course)), "link"),
        counted(len(course.papers), "paper"),
        counted(len(course.questions), "question"),
    ]
    st.markdown(f"A course file: **{escape(courses.title(course))}**, with {', '.join(sizes)}.")
    if about := settings.get(course, course_file.ABOUT):
        st.caption(escape(about))


def _open(ledger: Ledger, page: str) -> None:
    session.switch_class(session.store().add_course(ledger))
    st.session_state.pop(_READ, None)
    links.go(page)
