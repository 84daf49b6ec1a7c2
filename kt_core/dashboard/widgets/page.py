"""How a page begins: its title, its toolbar, and the class or mastery that it needs."""

import time

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kt_core.dashboard.state import session, training, workspace
from kt_core.dashboard.state.view import ClassView, Filter, MasteryView, class_view, mastery_view
from kt_core.dashboard.widgets import parts, toolbar
from kt_core.errors import DataError
from kt_core.models import TITLES
from kt_core.models.caution import too_few_students
from kt_core.views.charts import shorten

_PATIENCE = 0.8  # seconds: a model that is ready this soon after its start is shown without a progress bar first


def heading(title: str, lead: str = "") -> DeltaGenerator:
    """Both are Markdown. Returns the place for buttons, to the right of the title."""
    session.require_main()
    row = st.container(horizontal=True, vertical_alignment="top", key="page-heading")
    with row.container(gap=None):
        st.title(title, anchor=False)
        if lead:
            st.caption(lead)
    return row.container(horizontal=True, width="content", gap="xsmall", key="toolbar")


def class_title() -> str:
    return parts.escape(shorten(_class_name() or "Class", 44))


def require_class() -> str:
    class_id = session.class_id()
    if class_id is None:
        parts.empty("There is no class yet. Drop in a quiz download, or try the sample class.", go="start")
    return class_id


def with_class(title: str, lead: str = "", filters: bool = True, mastery: bool = False) -> ClassView:
    """For a page that can do without a model. Training starts all the same, ready for the next page.

    A page that shows `mastery_so_far` passes `mastery`, which adds the menus for the levels and the model.
    """
    view = _open(heading(title, lead), filters, mastery)
    training.fit(view, training.chosen(view.id))
    return view


def with_mastery(title: str, lead: str = "") -> MasteryView:
    view = mastery_so_far(_open(heading(title, lead), filters=True, mastery=True))
    if view is None:
        st.stop()
    return view


def mastery_so_far(view: ClassView) -> MasteryView | None:
    """The class model's mastery or, while that is unfinished, the last good one. Shows which it is."""
    name = training.chosen(view.id)
    job = training.fit(view, name)
    while job.partial is None and time.monotonic() < job.began + _PATIENCE and not job.wait(0.01):
        pass
    with st.container(key="training"):  # there even when empty, so that nothing below is drawn afresh as training ends
        fitted = job.partial
        if parts.progress(job, f"Training {TITLES[name]}", "training"):
            fitted = job.result
        elif fitted := fitted or (None if job.running else training.last_good(view)):
            title = parts.escape(TITLES[fitted.model.name])
            st.caption(f":orange-badge[Out of date] These numbers come from {title} as it was last trained.")
        elif job.running:
            st.caption("Trellis learns from this class's answers first. You can leave this page meanwhile.")
        if fitted is None:
            return None
        caution(view, fitted.model.name)
    return mastery_view(view, fitted)


def caution(view: ClassView, model: str) -> None:
    """Goes beside a model's numbers, and says so if there are too few students for that model."""
    if words := too_few_students(model, view.workspace.course):
        st.warning(parts.escape(words), icon=":material/warning:")


def _class_name() -> str:
    return next((info.name for info in session.classes() if info.id == session.class_id()), "")


def _open(buttons: DeltaGenerator, filters: bool, mastery: bool) -> ClassView:
    store, class_id = session.store(), require_class()
    space = workspace.load(store, class_id)
    if space is None:
        parts.empty("This class has no results yet.", go="add_results")
    with buttons:
        chosen = toolbar.filter_menu(space) if filters else Filter()
        thresholds = toolbar.thresholds(class_id)
        if mastery:
            toolbar.levels_menu(class_id, thresholds)
            toolbar.model_menu(class_id)
    try:
        return class_view(space, _class_name(), thresholds, chosen, session.current_disguise())
    except DataError:
        parts.empty("No answers match the filter. Widen it, at the top of the page.")
