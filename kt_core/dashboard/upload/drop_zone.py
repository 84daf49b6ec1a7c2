"""The drop zone: several files of any kind, a receipt for each, and one button that stores them all."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kt_core.classroom import limits
from kt_core.dashboard.state import links, session
from kt_core.dashboard.upload import batch, receipt
from kt_core.dashboard.upload.batch import Pending, Plan
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError, counted, listed
from kt_core.importing import Receipt, Upload, sheets_to_read
from kt_core.records import summary
from kt_core.records.ledger import Ledger

_DEFAULT_NAME = "My class"


def upload_panel(class_id: str | None = None) -> None:
    """With no class, storing the files makes one. Nothing is stored until the teacher clicks the button."""
    files = _dropped(f"drop-{class_id}")
    if not files:
        return
    store = session.store()
    before = Ledger.for_class("") if class_id is None else store.ledger(class_id)
    with st.spinner("Reading"):
        read = batch.read_all(store, before, files)
        plan = batch.plan(before, read)
    name = _store_bar(plan, before, class_id)
    if name is not None:
        try:
            if class_id is None:
                session.switch_class(store.add_course(_named(plan.ledger, name)))
            else:
                store.change(class_id, lambda now: (plan if now is before else _again(now, read)).ledger)
        except DataError as error:
            parts.problem(error)
        else:
            del st.session_state[f"drop-{class_id}-files"]
            st.session_state["drop-round"] = st.session_state.get("drop-round", 0) + 1
            links.go("class" if plan.ledger.answers else "add_results")
    for step in plan.steps:
        receipt.show(step, alone=len(plan.steps) == 1)


def _dropped(key: str) -> list[Pending]:
    state = st.session_state
    dropped = st.file_uploader(
        "Quiz downloads or your own mark sheets. Concept tags and prerequisites too, if you have them",
        accept_multiple_files=True,
        key=f"{key}-{state.get('drop-round', 0)}",
        help="CSV, TSV, xlsx, xls or ods from Moodle, Canvas, Google Forms, Microsoft Forms, Gradescope, ZipGrade, "
        "Kahoot, Blackboard and others. Trellis tells the files apart by what is in them.",
    )
    known = state.get(f"{key}-files", {})
    state[f"{key}-files"] = files = {file.file_id: known.get(file.file_id) or _sheets(file) for file in dropped}
    return [sheet for sheets in files.values() for sheet in _wanted(sheets)]


def _sheets(file: UploadedFile) -> list[Pending]:
    upload = Upload(Path(file.name).name, file.getvalue())
    quizzes, doubtful = sheets_to_read(upload)
    sheets = enumerate([*quizzes, *doubtful])
    return [Pending(f"{file.file_id}-{at}", upload, sheet, doubtful=sheet in doubtful) for at, sheet in sheets]


def _wanted(sheets: list[Pending]) -> list[Pending]:
    if len(sheets) == 1:
        return sheets
    label, names = f"Sheets to read in {parts.escape(sheets[0].upload.name)}", [own.sheet for own in sheets]
    chosen = st.multiselect(
        label, names, [own.sheet for own in sheets if not own.doubtful], key=f"sheets-{sheets[0].key}"
    )
    if unread := [parts.escape(str(own.sheet)) for own in sheets if own.doubtful and own.sheet not in chosen]:
        st.caption(f"Not read, since they may be totals: {listed(unread)}. Add any that is a quiz above.")
    return [own for own in sheets if own.sheet in chosen]


def _store_bar(plan: Plan, before: Ledger, class_id: str | None) -> str | None:
    """The class's name once the button is clicked."""
    idle = plan.ledger is before
    with st.container(horizontal=True, vertical_alignment="center", key="store-bar"):
        name = before.name
        if class_id is None:
            name = st.text_input(
                "Class name",
                max_chars=limits.NAME_LENGTH,
                placeholder=f"Class name: {_suggested_name(plan)}",
                label_visibility="collapsed",
                width=260,
            ).strip() or _suggested_name(plan)
        label = "Create the class" if class_id is None else "Add to this class"
        clicked = st.button(label, type="primary", icon=":material/check:", disabled=idle or plan.stuck)
        if plan.stuck:
            st.markdown("Settle the point below, or take that file out with its ✕.")
        elif idle:
            st.markdown("This class has all of that already, so there is nothing to add.")
        else:
            after = summary.counts(plan.ledger)
            totals = map(counted, after[:3], ("student", "question", "answer"))
            st.markdown("The class will have **{}**, **{}** and **{}**.".format(*totals))
    return name if clicked and not (idle or plan.stuck) else None


def _again(now: Ledger, read: batch.Read) -> Plan:
    """The same files and choices, for a class that another tab changed a moment ago."""
    plan = batch.plan(now, read)
    if plan.stuck:
        raise DataError("The class has just changed in another tab. Check the receipts again.")
    return plan


def _named(ledger: Ledger, name: str) -> Ledger:
    """The class has had its name from the start, so undoing an upload does not take it away."""
    own = ledger.class_id
    versions = (v._replace(row=v.row._replace(name=name)) if v.row.id == own else v for v in ledger.classes.versions)
    return ledger.with_tables({"classes": ledger.classes.with_versions(versions)})


def _suggested_name(plan: Plan) -> str:
    if name := plan.ledger.classes[plan.ledger.class_id].name:
        return name
    receipts = [step.reading.content for step in plan.steps if step.reading]
    sections = {person.section for own in receipts if isinstance(own, Receipt) for person in own.people}
    return (sections.pop() if len(sections) == 1 else "") or _DEFAULT_NAME
