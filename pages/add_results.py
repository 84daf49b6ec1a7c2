"""Add files to the open class, see what it holds, and undo any upload."""

import pandas as pd
import streamlit as st

from kt_core.dashboard.state import session
from kt_core.dashboard.upload.drop_zone import upload_panel
from kt_core.dashboard.widgets import edits, page, parts
from kt_core.records import summary, undo

LATEST = 10

class_id = session.class_id()
page.heading("Add results", "You see a receipt before anything is stored, and any upload can be undone.")
if class_id is None:
    upload_panel(None)
    st.stop()

ledger = session.store().ledger(class_id)
counts = summary.counts(ledger)
with st.container(horizontal=True, key="class-counts"):
    st.metric("Students", f"{counts.students:,}")
    st.metric("Questions", f"{counts.questions:,}")
    st.metric("Answers", f"{counts.answers:,}")
    st.metric("Total credit", f"{counts.credit:,.2f}", help="Each answer's marks over its maximum, added up.")

upload_panel(class_id)

uploads = undo.steps(ledger).loc[[own.step for own in ledger.uploads[::-1] if own.class_id == ledger.class_id]]
if len(uploads):
    st.subheader("Uploads so far", anchor=False)
    everything = len(uploads) <= LATEST or st.toggle(f"Show all {len(uploads):,}")
    for upload in (uploads if everything else uploads.head(LATEST)).itertuples():
        details = [f"{upload.added.day} {upload.added:%b %Y, %H:%M}", upload.layout, upload.quiz]
        if pd.notna(upload.answers):
            details.append(f"{upload.answers:,} answers")
            details.append(f"{upload.replaced:,} since replaced" if upload.replaced else "")
        with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"upload-{upload.Index}"):
            with st.container(gap=None):
                st.markdown(f"**{parts.escape(upload.file)}**")
                st.caption(parts.escape(" · ".join(filter(None, details))))
            edits.undo_button(upload.Index, f"undo-{upload.Index}")
