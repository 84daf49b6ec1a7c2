"""Which model deserves trust on this course's own answers, and whether its prerequisite graph helps."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kt_core.dashboard.state import links, training
from kt_core.dashboard.state.view import mastery_view
from kt_core.dashboard.widgets import evidence, experiments, page, parts
from kt_core.dashboard.widgets.model_settings import settings_form
from kt_core.models import TITLES
from kt_core.views.journey import Journey

view = page.with_class("Models", "Test the models on this class's own answers.", filters=False, mastery=True)


def side_by_side() -> None:
    student = links.pick("student", view.room.students)
    for side, column in enumerate(st.columns(2)):
        with column:
            name = st.selectbox(("One model", "Another")[side], TITLES, side, TITLES.__getitem__)
            job = training.fit(view, name)
            if parts.progress(job, f"Training {TITLES[name]}", f"side-{side}"):
                seen = mastery_view(view, job.result)
                journey = Journey.of(seen.model, evidence.standing(seen), student)
                parts.chart(journey.timeline(journey.weakest), f"timeline-{side}")
                st.caption(f"{journey.timeline_note()} {parts.escape(f'Trained on {seen.model.trained_on}.')}")
                page.caution(view, name)
    parts.legend(view.thresholds)


def parameters() -> None:
    if (seen := page.mastery_so_far(view)) is None:
        return
    tables = seen.cached("parameters", seen.model.parameters)
    if not tables:
        st.markdown(f"{parts.escape(seen.model_title)} has no parameters to show as tables.")
    for name, table in tables.items():
        st.subheader(parts.escape(name.capitalize()), anchor=False)
        parts.table(table.round(3), f"parameters-{name}")


def settings() -> None:
    chosen = training.chosen(view.id)
    name = st.selectbox("Settings of", TITLES, list(TITLES).index(chosen), TITLES.__getitem__, width=280)
    st.caption(
        parts.escape(f"Mastery comes from {TITLES[chosen]}. Saved settings also apply to comparisons and sweeps.")
    )
    settings_form(view.id, name)


TABS: dict[str, Callable[[], None]] = {
    "Comparison": partial(experiments.comparison, view),
    "Sweeps": partial(experiments.sweeps, view),
    "Side by side": side_by_side,
    "Parameters": parameters,
    "Settings": settings,
}
with st.container():
    experiments.progress(view)
for tab, draw in zip(st.tabs(list(TABS), key="models-tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
