"""A one-page report for each student, and the mastery workbook."""

import streamlit as st

from kt_core.dashboard.state import links, session
from kt_core.dashboard.widgets import evidence, page, parts
from kt_core.errors import SHOWN_PROBLEMS, DataError, counted
from kt_core.views.heatmap import by_name
from kt_core.views.report import NOTE_LENGTH, Reports, file_names
from kt_core.views.workbook import mastery_workbook

view = page.with_mastery("Reports", "One page for each student or parent, with no other child's name or marks.")
standing, store = evidence.standing(view), session.store()
controls, preview = st.columns([2, 3], gap="medium")
if view.projector:
    controls.info("Names are hidden in these files too. Turn off projector mode to hand them out.")

with controls.card("One student", icon=":material/person:", height="content"):
    student = links.pick("student", view.room.students[by_name(view.room.students)], width="stretch")
    note = st.text_area(
        "A note on every report",
        max_chars=NOTE_LENGTH,
        placeholder="Optional. Everyone gets the same words.",
        key=f"note-{view.scope}",
        height=80,
        persist_state="session",
    )
    try:
        picture = view.cached(
            ("report", standing, student, note), lambda: Reports(standing, view.name, note).picture(student)
        )
    except DataError as error:
        with preview:
            parts.problem(error)
    else:
        preview.container(border=True).image(picture, width="stretch", output_format="PNG")
        parts.download(
            "Download this report",
            lambda: Reports(standing, view.name, note).pdf(student),
            file_names([student])[0],
            primary=True,
        )

with controls.card("The whole class", icon=":material/groups:", height="content"):
    key = "reports", view.scope, view.name, view.filter, view.thresholds, view.model, standing.trusted, note
    if (job := view.job(key)) is None:
        if st.button(f"Make {counted(len(view.room.students), 'report')}", icon=":material/print:"):
            view.start(key, lambda job: Reports(standing, view.name, note).bundle(job.report))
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
    details = view.sections.to_frame("section") if view.projector else store.roster(view.id).set_index("student")
    details = details.loc[:, (details != "").any()]
    parts.download("Download the workbook", lambda: mastery_workbook(standing, details), "mastery.xlsx")
