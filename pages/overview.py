"""The class: what to do next, and every student's mastery of every concept."""

import math
from collections.abc import Sequence
from typing import TypeVar

import streamlit as st

from kt_core.dashboard.state import kept, links
from kt_core.dashboard.widgets import advice, components, evidence, page, parts
from kt_core.dashboard.widgets.escaping import escape_lines
from kt_core.errors import counted
from kt_core.teaching.levels import without_unassessed
from kt_core.views import heatmap

T = TypeVar("T")

view = page.with_mastery(page.class_title())
room = view.room
standing = evidence.standing(view)
table = view.cached(("heatmap", standing), lambda: heatmap.Heatmap.of(standing, view.mastery))
units = table.units.unique().tolist()
folded = table.folded_at_first if kept.get("folded") is None else kept.recall("folded", units)


def follow(choice: dict[str, str]) -> None:
    if "sort" in choice:
        kept.remember("order", [(choice["sort"],)])
    elif "unit" in choice:
        kept.remember("folded", set(folded) ^ {choice["unit"]})
    else:
        links.go("student" if "student" in choice else "concept", **choice)


def search_box(what: str) -> str:
    label = f"Find a {what}"
    return st.text_input(
        label,
        placeholder=label,
        icon=":material/search:",
        key=f"find-{what}-{view.scope}",
        label_visibility="collapsed",
        autocomplete="off",
        width=190,
    )


def page_of(items: Sequence[T], size: int, what: str) -> Sequence[T]:
    pages = math.ceil(len(items) / size)
    if pages == 1:
        return items
    with pagers.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        st.caption(f"{len(items):,} {what}", width="content")
        number = st.pagination(pages, max_visible_pages=5, key=f"{what}-page-{pages}")
    return items[(number - 1) * size : number * size]


advice.three_questions(view)

source = f"By the {view.model_title} model, trained on {view.model.trained_on}"
with st.card("Mastery", caption=parts.escape(source), height="content"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        student_search = search_box("student")
        orders: Sequence[heatmap.Order] = [*heatmap.ORDERS, *((concept,) for concept in room.concepts)]
        order = st.selectbox(
            "Order",
            orders,
            format_func=heatmap.order_name,
            icon=":material/sort:",
            label_visibility="collapsed",
            width=230,
            **kept.choice("order", orders),
        )
        many = len(room.concepts) > heatmap.COLUMNS_A_PAGE
        concept_search = search_box("concept") if many else ""
        weakest_first = many and st.toggle("Weakest concepts first", **kept.value("weakest-first", False))
        hidden = int((~standing.assessed).sum())
        label = f"Show {counted(hidden, 'concept')} not assessed"
        unassessed = hidden > 0 and st.toggle(label, **kept.value("unassessed", False))
    if room.notes:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(escape_lines("\n".join(room.notes)))
            links.to("tags", "Tag the questions")
    students = view.cached(
        ("students", table, student_search, order), lambda: table.students(student_search, order).tolist()
    )
    columns = table.columns(concept_search, weakest_first, unassessed, folded)
    if students and columns:
        pagers = st.container(horizontal=True, horizontal_alignment="distribute", key="pagers")
        rows = page_of(students, heatmap.STUDENTS_A_PAGE, "students")
        drawing = table.drawing(rows, page_of(columns, heatmap.COLUMNS_A_PAGE, "columns"), order)
        parts.legend(view.thresholds)
        components.heatmap(drawing, f"heatmap-{view.scope}", follow)
    else:
        st.markdown("Nothing matches that search.")
    with st.container(horizontal=True, vertical_alignment="center"):
        key = "Each number is the chance, today, of getting a typical question right. Click one to see why."
        st.caption(f"{key} A grey cell has not been taught yet." if room.untaught.any() else key)
        parts.csv_download(lambda: without_unassessed(view.mastery), "mastery", "mastery-csv")

components.preload()
