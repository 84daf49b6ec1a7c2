"""The Concepts and Classes tabs: where the marks were lost, and how the other classes did on the same paper."""

import streamlit as st

from kt_core.dashboard.quiz.opened import OpenQuiz
from kt_core.dashboard.state import links
from kt_core.dashboard.widgets import parts
from kt_core.teaching import quiz as arithmetic
from kt_core.views import quiz_markup

MOST_CONCEPTS = 40  # drawn; the download has them all


def concepts(quiz: OpenQuiz) -> None:
    table = arithmetic.by_concept(quiz.sheet)
    if quiz.sheet.counted.empty:
        st.info("Once this quiz has marks, this shows where they were lost.")
    elif table.empty:
        st.info("Give these questions concepts, under **Set up**, to see where the marks were lost.")
    else:
        caption = "The most marks lost come first. A question with two concepts counts in both."
        with st.card("Marks lost on each concept", caption=caption, height="content"):
            st.html(quiz_markup.marks_lost(table.head(MOST_CONCEPTS), arithmetic.headings(quiz.sheet), quiz.untaught))
            with st.container(horizontal=True, vertical_alignment="center"):
                parts.csv_download(lambda: table.drop(columns="questions"), "marks-lost", "marks-lost")
                links.concept(table.concept[0], f"Open {table.concept[0]}")


def classes(quiz: OpenQuiz) -> None:
    with st.card("The same paper in each class", caption="Counting those who sat it.", height="content"):
        st.html(quiz_markup.by_class(quiz.classes, MOST_CONCEPTS))
