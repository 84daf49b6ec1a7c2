"""The menus at the top of a class's pages: the filter, the levels and the model."""

from datetime import date

import streamlit as st

from kt_core.dashboard.state import links, session, training
from kt_core.dashboard.state.view import Filter, day_range
from kt_core.dashboard.state.workspace import Workspace
from kt_core.dashboard.widgets import parts
from kt_core.errors import listed
from kt_core.models import TITLES
from kt_core.teaching.levels import DEVELOPING, NEEDS_HELP, SECURE, Thresholds
from kt_core.views.charts import shorten
from kt_core.views.scale import points

_STEP = 5  # percentage points
_ABOUT = {
    "pdktc-plus": "Made for a single class. Shows how sure it is.",
    "pdktc": "The published model. Needs hundreds of students.",
    "dkt": "A plain neural network. Needs hundreds of students.",
    "bkt": "The classic. Looks at each concept by itself.",
    "pmf": "Finds students and questions that behave alike.",
    "logistic": "Counts right and wrong answers. Quick and simple.",
}


def filter_menu(space: Workspace) -> Filter:
    """The tab's filter, which follows it from page to page. Nothing is drawn for a class with nothing to filter by."""
    sections, span = sorted(set(space.sections) - {""}), day_range(space.room)
    span = None if span is None or span[0] == span[1] else span
    saved = f"{session.KEPT}filter-{space.id}"
    kept: Filter = st.session_state.get(saved, Filter())
    chosen = Filter(tuple(name for name in kept.sections if name in sections), kept.days if span else None)
    if not sections and span is None:
        return chosen

    def update() -> None:
        first, last = st.session_state.get("filter-from"), st.session_state.get("filter-to")
        days = (first or date.min, last or date.max) if first or last else None
        st.session_state[saved] = Filter(tuple(st.session_state.get("filter-sections", ())), days)

    active = chosen != Filter()
    label, kind = parts.escape(_describe(chosen)), "primary" if active else "secondary"
    with st.popover(label, icon=":material/filter_list:", type=kind, key="filter-menu"):  # type: ignore[arg-type]
        if sections:
            st.session_state["filter-sections"] = list(chosen.sections)
            st.multiselect("Sections", sections, key="filter-sections", placeholder="All sections", on_change=update)
        if span is not None:
            with st.container(horizontal=True, width=340):
                for end, day in zip(("From", "To"), chosen.days or (date.min, date.max), strict=True):
                    key = f"filter-{end.lower()}"
                    st.session_state[key] = None if day in (date.min, date.max) else day
                    st.date_input(end, None, date(1970, 1, 1), date(2200, 1, 1), key, on_change=update)
            st.caption(
                f"Results run from {_day(span[0])} to {_day(span[1])}. Only answers in your dates count.", width=340
            )
        st.button("Show everything", disabled=not active, on_click=st.session_state.update, args=[{saved: Filter()}])
    return chosen


def thresholds(class_id: str) -> Thresholds:
    return Thresholds(**session.store().setting(class_id, "thresholds", {}))


def levels_menu(class_id: str, current: Thresholds) -> None:
    @parts.guarded
    def update() -> None:
        developing, secure = st.session_state["levels"]
        secure = max(secure, 2 * _STEP)
        developing = min(developing, secure - _STEP)  # the two handles can meet, but the levels cannot
        session.store().set_setting(class_id, "thresholds", {"developing": developing / 100, "secure": secure / 100})

    with st.popover("Levels", icon=":material/tune:", key="levels-menu"):
        st.session_state["levels"] = low, high = points(current.developing), points(current.secure)
        label = f"Where {DEVELOPING} and {SECURE} begin"
        st.slider(label, _STEP, 100, step=_STEP, format="%d%%", key="levels", on_change=update, width=340)
        st.markdown(
            f"{parts.level_badge(NEEDS_HELP)} below {low}%  \n{parts.level_badge(DEVELOPING)} from {low}%  \n"
            f"{parts.level_badge(SECURE)} from {high}%"
        )
        st.caption("Mastery is the chance, today, of getting a question on the concept right.", width=340)


def model_menu(class_id: str) -> None:
    name = st.session_state["model-switch"] = training.chosen(class_id)
    with st.popover(f"Model: {parts.escape(TITLES[name])}", icon=":material/neurology:", key="model-menu"):
        st.radio(
            "Mastery is worked out by",
            TITLES,
            format_func=TITLES.__getitem__,
            captions=[_ABOUT.get(model, "") for model in TITLES],
            key="model-switch",
            on_change=parts.guarded(lambda: training.choose(class_id, st.session_state["model-switch"])),
        )
        links.to("models", "Compare the models on this class")


def _describe(chosen: Filter) -> str:
    parts = [shorten(listed(chosen.sections[:2], len(chosen.sections)), 24)] if chosen.sections else []
    if chosen.days:
        first, last = chosen.days
        parts.append(
            " ".join([f"from {_day(first)}"] * (first != date.min) + [f"to {_day(last)}"] * (last != date.max))
        )
    return ", ".join(parts) or "Filter"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
