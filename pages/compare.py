"""The course's classes side by side: what is weak everywhere, and what is weak in one class."""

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


def listing(finding: str) -> bool:
    assert comparison is not None
    found = class_comparison.findings(comparison, finding)
    if found:
        st.caption(class_comparison.MEANINGS[finding])
    for concept, detail in list(found.items())[:MOST_LISTED]:
        st.markdown(f"**{parts.escape(concept)}**  \n:small[{parts.escape(detail)}]")
    if len(found) > MOST_LISTED:
        st.caption(f"The table below has {len(found) - MOST_LISTED:,} more.")
    return bool(found)


everywhere, one_class = st.container(key="side-by-side").columns(2)
with everywhere.card("Weak everywhere", icon=":material/menu_book:", key="weak-everywhere"), st.container(gap="xsmall"):
    if not listing(WEAK_EVERYWHERE):
        st.caption("No concept is weak in every class.")
with one_class.card("Weak in one class", icon=":material/groups:", key="weak-in-one"), st.container(gap="xsmall"):
    listed = [listing(finding) for finding in (BEHIND, CAUGHT_UP, COULD_BE_CHANCE)]
    if not any(listed):
        st.caption("No class is further behind on a concept than it is in general.")

card = st.card("Every shared concept", caption=parts.escape(class_comparison.standings(comparison)), height="content")
with card.header_extras:
    measure = st.segmented_control(
        "Show", MEASURES, required=True, label_visibility="collapsed", **kept.choice("measure", MEASURES)
    )
with card:
    table = class_comparison.table(comparison)
    parts.chart(
        class_comparison.chart(comparison, measure.lower(), table.concept.head(MOST_CHARTED).tolist()), "classes"
    )
    parts.table(table, "classes", key="classes-table", percent=table.columns[2:].tolist())
    parts.download("Download the workbook", lambda: class_comparison.workbook(comparison), "classes.xlsx")
