"""The weekly loop: plan a lesson, print its practice, record it, and see whether it worked."""

import streamlit as st

from kt_core.dashboard.plan import lesson, practice, readings, verdicts
from kt_core.dashboard.state import kept
from kt_core.dashboard.widgets import page
from kt_core.paths import ASSETS

view = page.with_mastery("Plan")
st.html(ASSETS / "plan.css")
tabs = st.tabs(readings.TABS, **kept.choice(readings.tab_key(view), readings.TABS))
for tab, part in zip(tabs, (lesson, verdicts, practice), strict=True):
    if tab.open:
        with tab:
            part.draw(view)
