"""A one-page report for each student, with the teacher's notes, and the mastery workbook."""

from collections.abc import Callable

import streamlit as st

from kt_core.dashboard.state import links
from kt_core.dashboard.widgets import edits, evidence, page, parts
from kt_core.errors import SHOWN_PROBLEMS, DataError, counted
from kt_core.records import notes, roster
from kt_core.records.grid_strokes import student_key
from kt_core.views.heatmap import by_name
from kt_core.views.report import Reports, file_names
from kt_core.views.workbook import mastery_workbook

view = page.with_mastery("Reports", "One page for each student or parent, with no other child's name or marks.")
standing = evidence.standing(view)
ledger = edits.ledger()

# A note can tell a class whose report it is on, so projector mode has none.
class_note = "" if view.projector else notes.class_note(ledger)
own_notes = (
    {} if view.projector else {roster.names(ledger)[own]: text for own, text in notes.student_notes(ledger).items()}
)
all_notes = class_note, tuple(own_notes.items())


def reports() -> Reports:
    return Reports(standing, view.name, class_note, own_notes, view.names)


def note_box(label: str, key: str, stored: str, save: Callable[[str], object], placeholder: str) -> None:
    """Each note has a box of its own, which saves when it is left. It shows what the store holds."""
    if key not in st.session_state or st.session_state.get(f"{key}-stored") != stored:
        st.session_state[key] = st.session_state[f"{key}-stored"] = stored
    st.text_area(
        label,
        key=key,
        on_change=parts.guarded(lambda: save(st.session_state[key])),
        max_chars=notes.NOTE_LENGTH,
        placeholder=placeholder,
        height=80,
    )


controls, preview = st.columns([2, 3], gap="medium")
if view.projector:
    controls.info("Names and notes are hidden in these files too. Turn off projector mode to hand them out.")

with controls.card("One student", icon=":material/person:", height="content"):
    student = links.pick("student", view.room.students[by_name(view.room.students)], width="stretch")
    if not view.projector:
        student_id = roster.ids(ledger)[student]
        note_box(
            f"A note for {parts.escape(student)}",
            f"note-{student_key(ledger, student_id)}",
            own_notes.get(student, ""),
            lambda text: edits.apply("", notes.set_student_note, student_id, text),
            "Optional. It is on this report alone.",
        )
    try:
        picture = view.cached(("report", standing, student, all_notes), lambda: reports().picture(student))
    except DataError as error:
        with preview:
            parts.problem(error)
    else:
        preview.container(border=True).image(picture, width="stretch", output_format="PNG")
        parts.download("Download this report", lambda: reports().pdf(student), file_names([student])[0], primary=True)

with controls.card("The whole class", icon=":material/groups:", height="content"):
    if not view.projector:
        note_box(
            "A note on every report",
            f"note-{view.scope}",
            class_note,
            lambda text: edits.apply("", notes.set_class_note, text),
            "Optional. Everyone gets the same words.",
        )
    key = "reports", standing, all_notes
    if (job := view.job(key)) is None:
        if st.button(f"Make {counted(len(view.room.students), 'report')}", icon=":material/print:"):
            printer = reports()
            view.start(key, lambda job: printer.bundle(job.report))
            st.rerun()
    elif parts.progress(job, "Making reports", "reports"):
        bundle = job.result
        if bundle.refusals:
            parts.problem("\n".join(bundle.refusals[:SHOWN_PROBLEMS]))
        if bundle.made:
            st.caption(f"Ready: {counted(bundle.made, 'report')}.")
            with st.container(horizontal=True):
                parts.download("A file each (zip)", lambda: bundle.archive, "reports.zip")
                if bundle.to_print is not None:
                    parts.download("One PDF to print", lambda: bundle.to_print, "reports.pdf")

with controls.card("For your gradebook", icon=":material/table:", height="content"):
    # Ids and emails identify a student as surely as a name does.
    details = view.sections.to_frame("section") if view.projector else roster.table(ledger).set_index("student")
    details = details.loc[:, (details != "").any()]
    parts.download("Download the workbook", lambda: mastery_workbook(standing, details), "mastery.xlsx")
