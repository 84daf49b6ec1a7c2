"""The file's own grid, on which the teacher sees and sets what each row and column is."""

import streamlit as st

from kt_core.dashboard.upload.pending import Pending
from kt_core.dashboard.widgets import components
from kt_core.errors import listed
from kt_core.importing import Sheet
from kt_core.views import sheet as sheet_view


def grid(file: Pending, sheet: Sheet) -> None:
    components.sheet(sheet_view.drawing(sheet), f"sheet-{file.key}", lambda choice: file.set_role(**choice))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if len(sheet.rows) < sheet.height or len(sheet.columns) < sheet.width:
            st.caption(f"Part of {sheet.height:,} rows and {sheet.width:,} columns. All of them are read.")
        if file.remembered:
            st.caption("The roles are those that you gave to an earlier sheet with these headings.")
        other_way = f"Read it with a {'row' if sheet.turned else 'column'} for each student"
        st.button(other_way, f"turn-{file.key}", on_click=file.turn, type="tertiary", icon=":material/rotate_right:")


def question(file: Pending, sheet: Sheet) -> None:
    """Asks about the rows and columns whose role is only the likelier one."""
    guesses = listed(sheet_view.guesses(sheet))
    with st.container(horizontal=True, vertical_alignment="center", key=f"unsure-{file.key}"):
        st.markdown(f"Trellis is not sure of those marked **?**. It would read {guesses}.")
        st.button("Yes, read it so", f"confirm-{file.key}", on_click=file.confirm, type="primary")
