"""Files that leave Trellis and come back: an export with everything, and a course file with no child in it."""

import datetime as dt

import streamlit as st

from kt_core.dashboard.manage import own_files
from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits, parts
from kt_core.errors import listed
from kt_core.importing import Upload
from kt_core.records import courses
from kt_core.records.ledger import Ledger
from kt_core.store import course_file, exports
from kt_core.views.report import file_stem


def tab(ledger: Ledger) -> None:
    left, right = st.columns(2)
    with left, st.card("Export", icon=":material/archive:"):
        _export(ledger)
    with right, st.card("Share with a colleague", icon=":material/share:"):
        st.markdown(
            "A course file has the concepts, links, papers, tags and practice questions, and how hard each question "
            "is. It has **no student's name, mark or answer.**"
        )
        st.caption("Where a title or a question names one of your students, the file says “(a student)”.")
        name = file_stem(courses.title(ledger), "Course") + course_file.SUFFIX
        parts.download("Download the course file", lambda: course_file.write(ledger), name)
    opener()


def opener() -> None:
    with st.card("Open an export or a course file", icon=":material/unarchive:", height="content"):
        label = "A zip that Trellis exported, or a course file"
        file = st.file_uploader(label, key=edits.fresh("own-file"), label_visibility="collapsed")
    if file is not None:
        own_files.offer(Upload(file.name, file.getvalue()), session.class_id())


def _export(ledger: Ledger) -> None:
    st.markdown(
        "Everything, **with names and marks,** as plain CSVs in one zip. Keep one away from this computer, or use it "
        "to move to another."
    )
    name = f"{file_stem(courses.title(ledger), 'Export')} {dt.date.today()}.zip"
    if len(ledger.classes) == 1:
        parts.download("Export the class", lambda: exports.export(ledger), name)
        return
    st.caption(f"It holds {parts.escape(listed(own.name for own in ledger.classes))}.")
    parts.download("Export the course", lambda: exports.export(ledger), name)
