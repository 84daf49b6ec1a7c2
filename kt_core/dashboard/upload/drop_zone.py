"""The drop zone: several files of any kind, a receipt for each, and one button that stores them all."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kt_core.dashboard.manage import own_files
from kt_core.dashboard.upload import follow_up, receipt
from kt_core.dashboard.upload.destination import Destination, NewClass, OpenClass
from kt_core.dashboard.upload.pending import Pending
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError, listed
from kt_core.importing import Upload, sheets_to_read
from kt_core.paths import ASSETS

_STATE = "drop-zone"
_ROUND = "drop-round"


def upload_panel(class_id: str | None = None) -> None:
    """With no class, storing the files makes one. Nothing is stored until the teacher clicks the button."""
    st.html(ASSETS / "upload.css")
    files = _dropped(class_id)
    if not files:
        return
    state = st.session_state[_STATE]
    destination: Destination = state.setdefault("to", NewClass() if class_id is None else OpenClass(class_id))
    with st.container(horizontal=True, vertical_alignment="center", key="store-bar"):
        batch = destination.choose(files)
        ready = not (batch.idle or batch.stuck)
        label = destination.label(batch)
        clicked = st.button(label, "store", type="primary", icon=":material/check:", disabled=not ready)
        if batch.stuck:
            st.markdown("Settle the point below, or take that file out with its ✕.")
        elif batch.idle:
            st.markdown("All of that is here already, so there is nothing to add.")
        else:
            st.markdown(destination.outcome(batch))
    if clicked and ready:
        try:
            destination.store(batch)
        except DataError as error:
            parts.problem(error)
        else:
            st.session_state.pop(_STATE, None)
            st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
            follow_up.go_on(batch)
    for step in batch.steps:
        step.file.needed_the_teacher |= step.needs_the_teacher
    for step in sorted(batch.steps, key=lambda step: not step.file.needed_the_teacher):
        receipt.show(step, alone=len(batch.steps) == 1)


def _dropped(class_id: str | None) -> list[Pending]:
    """Trellis's own exports and course files get a card of their own, and are left out."""
    key = f"drop-{class_id}-{st.session_state.get(_ROUND, 0)}"
    dropped = st.file_uploader(
        "Quiz downloads or your own mark sheets. Concept tags and prerequisites too, if you have them",
        accept_multiple_files=True,
        key=key,
        help="CSV, TSV, xlsx, xls or ods from Moodle, Canvas, Google Forms, Microsoft Forms, Gradescope, ZipGrade, "
        "Kahoot, Blackboard and others, or a file that Trellis saved. They are told apart by what is in them.",
    )
    if not dropped or st.session_state.get(_STATE, {}).get("key") != key:
        st.session_state[_STATE] = {"key": key, "files": {}}
    state = st.session_state[_STATE]
    state["files"] = {file.file_id: state["files"].get(file.file_id) or _opened(file) for file in dropped}
    files = []
    for opened in state["files"].values():
        if isinstance(opened, Upload):
            own_files.offer(opened, class_id)
        else:
            files += _wanted(opened)
    return files


def _opened(file: UploadedFile) -> Upload | list[Pending]:
    upload = Upload(Path(file.name).name, file.getvalue())
    if own_files.is_own(upload):
        return upload
    quizzes, doubtful = sheets_to_read(upload)
    sheets = enumerate([*quizzes, *doubtful])
    return [Pending(f"{file.file_id}-{place}", upload, sheet, sheet in doubtful) for place, sheet in sheets]


def _wanted(sheets: list[Pending]) -> list[Pending]:
    if len(sheets) == 1:
        return sheets
    label = f"Sheets to read in {parts.escape(sheets[0].upload.name)}"
    usual = [own.sheet_name for own in sheets if not own.doubtful]
    chosen = st.multiselect(label, [own.sheet_name for own in sheets], usual, key=f"sheets-{sheets[0].key}")
    if unread := [parts.escape(str(own.sheet_name)) for own in sheets if own.doubtful and own.sheet_name not in chosen]:
        st.caption(f"Not read, since they may be totals: {listed(unread)}. Add any that is a quiz above.")
    return [own for own in sheets if own.sheet_name in chosen]
