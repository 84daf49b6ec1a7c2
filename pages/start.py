"""The first screen: what Trellis does, and three ways in."""

from functools import partial

import streamlit as st

from kt_core.dashboard.state import links, samples, session
from kt_core.dashboard.upload.drop_zone import upload_panel
from kt_core.dashboard.widgets import components, parts
from kt_core.paths import ASSETS

session.require_main()
words, picture = st.columns([3, 2], vertical_alignment="center", gap="large")
with words.container(key="hero"):
    st.title("See who knows what, and what to teach next", anchor=False)
    st.container(key="promise").markdown(
        "Drop in the quiz results that you already have. Trellis works out each student's mastery of each concept, "
        "shows why, and traces a weakness back to the missing foundation."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Try the sample class", type="primary", icon=":material/play_arrow:"):
            session.switch_class(samples.sample_class(session.store()))
            links.go("class")
        st.caption("Simulated: two classes of invented students, and a term of fractions.")
picture.image(str(ASSETS / "hero.svg"), width="stretch")

if classes := session.classes():
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Your classes**", width="content")
        for info in reversed(classes):
            if st.button(parts.escape(info.name), key=f"open-{info.id}", icon=":material/grid_view:"):
                session.switch_class(info.id)
                links.go("class")

with st.card(
    "Start a class from your own results",
    icon=":material/upload:",
    caption="Everything stays on this computer.",
    height="content",
):
    if session.projector():
        st.markdown("A file's preview shows students' names. Turn projector mode off to add one.")
    else:
        upload_panel(None)

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.caption("No download to hand? Fill in a template:", width="content")
    for name, label in samples.FILES.items():
        parts.download(label, partial(samples.template, name), name)
components.preload()
