"""The menus at the top of a class's pages: the filter, the levels and the model."""

from datetime import date

import streamlit as st

from kt_core.dashboard.state import kept, links, session, training
from kt_core.dashboard.state.view import Filter, day_range
from kt_core.dashboard.state.workspace import Workspace
from kt_core.dashboard.widgets import parts
from kt_core.errors import listed
from kt_core.models import TITLES
from kt_core.models.neural.settings import NETWORK_STUDENTS
from kt_core.teaching.levels import DEVELOPING, NEEDS_HELP, SECURE, Thresholds
from kt_core.teaching.wording import whole_percent
from kt_core.views.charts import shorten

_SECTIONS = "filter-sections"
_FROM = "filter-from"
_TO = "filter-to"
_EARLIEST = date(1970, 1, 1)
_LATEST = date(2200, 1, 1)
_STEP = 5  # percentage points
_ABOUT = {
    "pdktc-plus": (
        "Made for a single class. Shows how sure it is. "
        f"With under {NETWORK_STUDENTS} students its neural network would add nothing, so it is left out."
    ),
    "pdktc": "The published model. Needs hundreds of students.",
    "dkt": "A plain neural network. Needs hundreds of students.",
    "bkt": "The classic. Looks at each concept by itself.",
    "pmf": "Finds students and questions that behave alike.",
    "logistic": "Counts right and wrong answers. Quick and simple.",
}


def filter_menu(space: Workspace) -> Filter:
    """The filter follows the teacher from page to page. Nothing is drawn for a class with nothing to filter by."""
    sections = sorted(set(space.sections) - {""})
    span = day_range(space.room)
    if span is not None and span[0] == span[1]:
        span = None
    chosen = Filter(tuple(kept.recall(_SECTIONS, sections)), _kept_days() if span else None)
    if not sections and span is None:
        return chosen
    active = chosen != Filter()
    label = parts.escape(_describe(chosen))
    with st.popover(label, icon=":material/filter_list:", type="primary" if active else "secondary", key="filter-menu"):
        if sections:
            choices = kept.choices(_SECTIONS, sections)
            st.multiselect("Sections", sections, format_func=session.shown, placeholder="All sections", **choices)
        if span is not None:
            with st.container(horizontal=True, width=340):
                st.date_input("From", None, _EARLIEST, _LATEST, **kept.value(_FROM, None))
                st.date_input("To", None, _EARLIEST, _LATEST, **kept.value(_TO, None))
            st.caption(
                f"Results run from {_day(span[0])} to {_day(span[1])}. Only answers in your dates count.", width=340
            )
        st.button("Show everything", disabled=not active, on_click=_clear_filter)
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
        low = int(whole_percent(current.developing))
        high = int(whole_percent(current.secure))
        st.session_state["levels"] = low, high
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


def _kept_days() -> tuple[date, date] | None:
    days = kept.get(_FROM, date.min), kept.get(_TO, date.max)
    return None if days == (date.min, date.max) else days


def _clear_filter() -> None:
    for key in _SECTIONS, _FROM, _TO:
        kept.put(key, None)


def _describe(chosen: Filter) -> str:
    sections = listed(map(session.shown, chosen.sections[:2]), len(chosen.sections)) if chosen.sections else ""
    first, last = chosen.days or (date.min, date.max)
    ends = []
    if first != date.min:
        ends.append(f"from {_day(first)}")
    if last != date.max:
        ends.append(f"to {_day(last)}")
    return ", ".join(filter(None, [shorten(sections, 24), " ".join(ends)])) or "Filter"


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
