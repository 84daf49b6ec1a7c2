"""The roster, the history, classes and their course, exports and backups."""

import streamlit as st

from kt_core.dashboard.manage import backups, classes, history, sharing, students
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import edits, page

page.heading("Manage", "Your classes are kept on this computer, and nowhere else.")


def no_class() -> None:
    classes.new_class(None)
    sharing.opener()


if session.class_id() is None:
    tabs = {"Classes": no_class, "Backups": backups.tab}
else:
    ledger = edits.ledger()
    tabs = {
        "Students": lambda: students.tab(ledger),
        "History": lambda: history.tab(ledger),
        "Classes": lambda: classes.tab(ledger),
        "Export and share": lambda: sharing.tab(ledger),
        "Backups": backups.tab,
    }
for tab, draw in zip(st.tabs(list(tabs), **kept.choice("manage-tab", tabs)), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw()
