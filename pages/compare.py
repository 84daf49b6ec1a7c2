"""The course's classes side by side: what is weak everywhere, and what is weak in one class."""

from functools import partial

import numpy as np
import streamlit as st

from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import page, parts
from kt_core.teaching.classes import (
    BEHIND,
    CAUGHT_UP,
    COULD_BE_CHANCE,
    WEAK_EVERYWHERE,
    ClassComparison,
    compare_classes,
)
from kt_core.views import class_comparison

MOST_LISTED = 6
MOST_CHARTED = 40
MEASURES = ("Marks", "Mastery")

view = page.mastery_so_far(
    page.with_class(
        "Compare classes", "Concept by concept, on the questions that they shared.", filters=False, mastery=True
    )
)
if view is None:
    st.stop()
course = view.course
classes = course.classes[np.unique(course.student_class)].sort_values().tolist()
if len(classes) < 2:
    parts.empty("Only one class in this course has results so far.", go="add_results")
past = {info.name for info in session.classes() if info.past}
current = [name for name in classes if name not in past]
chosen = classes
if len(classes) > 2:
    chosen = st.multiselect(
        "Classes", classes, **kept.choices("compared", classes, current if len(current) > 1 else classes)
    )


def compared() -> ClassComparison | None:
    assert view is not None
    part = course.of_students(np.flatnonzero(course.classes[course.student_class].isin(chosen)))
    return compare_classes(part, view.model.mastery(part), view.thresholds)


if len(chosen) < 2:
    parts.empty("Choose two classes or more.")
comparison = view.cached(("classes", *chosen), compared)
if comparison is None:
    parts.empty("These classes have not sat any of the same questions yet.", go="add_results")


def list_findings(found: list[class_comparison.Finding], otherwise: str) -> None:
    for concept, kind, detail in found[:MOST_LISTED]:
        badge = f" :gray-badge[{kind}]" if kind in (CAUGHT_UP, COULD_BE_CHANCE) else ""
        st.markdown(f"**{parts.escape(concept)}**{badge}  \n:small[{parts.escape(detail)}]")
    if len(found) > MOST_LISTED:
        st.caption(f"The table below has {len(found) - MOST_LISTED:,} more.")
    if not found:
        st.markdown(otherwise)


everywhere, one_class = st.container(key="side-by-side").columns(2)
with everywhere.card("Weak everywhere", caption="Look at how the course teaches these.", key="weak-everywhere"):
    list_findings(class_comparison.findings(comparison, [WEAK_EVERYWHERE]), "No concept is weak in every class.")
with one_class.card("Weak in one class", caption="After allowing for its general standing.", key="weak-in-one"):
    in_one = class_comparison.findings(comparison, [BEHIND, CAUGHT_UP, COULD_BE_CHANCE])
    list_findings(in_one, "No class is further behind on a concept than it is in general.")

card = st.card("Every shared concept", caption=parts.escape(class_comparison.standings(comparison)), height="content")
with card.header_extras:
    measure = st.segmented_control(
        "Show", MEASURES, required=True, label_visibility="collapsed", **kept.choice("measure", MEASURES)
    )
table = class_comparison.table(comparison)
with card:
    charted = table.concept.head(MOST_CHARTED).tolist()
    parts.chart(class_comparison.chart(comparison, measure.lower(), charted), "classes")
    parts.download("Download the workbook", partial(class_comparison.workbook, comparison), "classes.xlsx")
with st.expander("As a table"):
    shares = table.columns[2:].tolist()
    parts.table(table[["concept", *shares, "finding"]], "classes", key="classes-table", percent=shares)
