"""Add files to the open class, see what it holds, and undo any upload."""

import pandas as pd
import streamlit as st

from kt_core.dashboard.manage.students import offer_near_matches
from kt_core.dashboard.state import session
from kt_core.dashboard.upload import follow_up
from kt_core.dashboard.upload.drop_zone import upload_panel
from kt_core.dashboard.widgets import edits, page, parts
from kt_core.errors import listed
from kt_core.records import summary, undo

LATEST = 10

class_id = session.class_id()
page.heading("Add results", "You see a receipt before anything is stored, and any upload can be undone.")
if class_id is None:
    upload_panel(None)
    st.stop()

ledger = session.store().ledger(class_id)
counts = summary.counts(ledger)
follow_up.show(ledger)
upload_panel(class_id)
offer_near_matches(ledger)

uploads = undo.steps(ledger).loc[undo.uploads_of_class(ledger)]
if len(uploads):
    st.subheader("Uploads so far", anchor=False)
    st.container(key="class-counts").caption(f"The class has {listed(counts.in_words)}.")
    everything = len(uploads) <= LATEST or st.toggle(f"Show all {len(uploads):,}")
    rows = st.container(key="rows-uploads", gap=None)
    for upload in (uploads if everything else uploads.head(LATEST)).itertuples():
        details = [edits.when(upload.added), upload.layout, upload.quiz]
        if pd.notna(upload.answers):
            details.append(f"{upload.answers:,} answers")
            details.append(f"{upload.replaced:,} since replaced" if upload.replaced else "")
        with rows.container(horizontal=True, vertical_alignment="center", key=f"upload-{upload.Index}"):
            with st.container(gap=None):
                st.markdown(f"**{parts.escape(upload.file)}**")
                st.caption(parts.escape(" · ".join(filter(None, details))))
            edits.undo_button(upload.Index, f"undo-{upload.Index}")
