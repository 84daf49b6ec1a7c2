"""The class: what to do next, and every student's mastery of every concept."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from kt_core.dashboard.state import links
from kt_core.dashboard.widgets import advice, components, page, parts
from kt_core.dashboard.widgets.escaping import escape_lines
from kt_core.views import heatmap

view = page.with_mastery(page.class_title())
room = view.room
table = view.cached("heatmap", lambda: heatmap.Heatmap.of(room, view.mastery, view.thresholds))
order_key = f"order-{view.scope}"


def follow(choice: dict[str, str]) -> None:
    if "sort" in choice:
        st.session_state[order_key] = (choice["sort"],)
    else:
        links.go("student" if "student" in choice else "concept", **choice)


def page_of(codes: np.ndarray, size: int, what: str) -> np.ndarray:
    pages = heatmap.pages(codes, size)
    if len(pages) == 1:
        return codes
    with pagers.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        st.caption(f"{len(codes):,} {what}", width="content")
        return pages[st.pagination(len(pages), max_visible_pages=5, key=f"{what}-page-{len(pages)}") - 1]


advice.three_questions(view)

source = f"By the {view.model_title} model, trained on {view.model.trained_on}"
card = st.card("Mastery", caption=parts.escape(source), height="content")
many_concepts = len(room.concepts) > heatmap.CONCEPTS_A_PAGE
with card.header_extras:
    orders: Sequence[heatmap.Order] = [*heatmap.ORDERS, *((concept,) for concept in room.concepts)]
    search = st.text_input(
        "Find a student",
        placeholder="Find a student",
        icon=":material/search:",
        key=f"find-{view.scope}",
        label_visibility="collapsed",
        autocomplete="off",
        width=190,
    )
    order = st.selectbox(
        "Order",
        orders,
        format_func=heatmap.order_name,
        key=order_key,
        icon=":material/sort:",
        label_visibility="collapsed",
        width=250,
    )
with card:
    if room.notes:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(escape_lines("\n".join(room.notes)))
            links.to("tags", "Tag the questions")
    topic, weakest_first = "", False
    if many_concepts:
        with st.container(horizontal=True, vertical_alignment="center"):
            topic = st.text_input(
                "Find a concept",
                placeholder="Find a concept",
                icon=":material/search:",
                label_visibility="collapsed",
                width=260,
            )
            weakest_first = st.toggle("Weakest concepts first")
    students = view.cached(("students", search, order), lambda: table.students(search, order))
    concepts = table.concepts(topic, weakest_first)
    if len(students) and len(concepts):
        pagers = st.container(horizontal=True, horizontal_alignment="distribute", key="pagers")
        students = page_of(students, heatmap.STUDENTS_A_PAGE, "students")
        concepts = page_of(concepts, heatmap.CONCEPTS_A_PAGE, "concepts")
        parts.legend(view.thresholds)
        components.heatmap(table.drawing(students, concepts, order), f"heatmap-{view.scope}", follow)
    else:
        st.markdown("Nothing matches that search.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "Each number is the chance, today, of getting a question on the concept right. Click one to see why."
        )
        parts.csv_download(lambda: view.mastery, "mastery", "mastery-csv")

components.preload()
