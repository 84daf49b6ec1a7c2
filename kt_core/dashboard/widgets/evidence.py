"""The evidence behind a piece of advice: the tables and charts that a statement opens, and that pages reuse."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from kt_core import teaching
from kt_core.dashboard.state import links, trusted
from kt_core.dashboard.state.view import MasteryView
from kt_core.dashboard.widgets import parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted
from kt_core.teaching.change import Changes
from kt_core.teaching.levels import SYMBOLS
from kt_core.teaching.wording import out_of, question_title
from kt_core.views.teaching_charts import trend_chart

T = TypeVar("T")

_ROWS_IN_VIEW = 7
_ROW_HEIGHT = 33
_SHARES = ("mastery", "facility", "chance", "marks", "before", "after")
_HEADINGS = {
    "firm": "Enough evidence",
    "weak": "Weak concepts",
    "needs_help": "Need help",
    "held_back": "Need help with both",
    "tried": "Missed before",
    "verdict": "Change",
    "own_gap": "Own first gap",
    "scored": "Marks",
}


def standing(view: MasteryView) -> teaching.Standing:
    fine = trusted.names(view)
    return view.cached(
        ("standing", fine),
        lambda: teaching.Standing(view.room, view.mastery, view.thresholds, fine, course=view.course),
    )


def advice(view: MasteryView, function: Callable[..., T], *about: Hashable) -> T:
    """`function(standing, *about)`, remembered."""
    now = standing(view)
    return view.cached((function, now, *about), lambda: function(now, *about))


def moves(view: MasteryView) -> pd.DataFrame | None:
    """The model's word on which of the class's changes are real. It does not hold for a part of the class."""
    return view.model.changes(view.room) if view.whole is None else None


def table(frame: pd.DataFrame, stem: str, rows: int = _ROWS_IN_VIEW, **options: Any) -> Any:
    """A table no taller than `rows`, with shares as percentages, marks as "3 of 5" and a symbol for each level."""
    if "level" in frame:
        frame = frame.assign(level=frame.level.cat.rename_categories(lambda level: f"{SYMBOLS[level]} {level}"))
    if "points" in frame:
        scored = list(map(out_of, frame.points, frame.maximum))
        frame = frame.assign(points=scored).rename(columns={"points": "scored"}).drop(columns="maximum")
    height = "auto" if len(frame) <= rows else _ROW_HEIGHT * (rows + 1) + _ROW_HEIGHT // 2
    # A long name would push the figures out of sight. A double click shows all of it.
    long = [name for name in ("student", "concept", "question") if name in frame and (frame[name].str.len() > 44).any()]
    narrowed = {name: st.column_config.Column(name.capitalize(), width=250) for name in long}
    options["column_config"] = _HEADINGS | narrowed | options.get("column_config", {})
    return parts.table(frame, stem, percent=_SHARES, height=height, **options)


def question_table(questions: pd.DataFrame, stem: str, brief: bool = False, **options: Any) -> Any:
    number = st.column_config.NumberColumn
    headings = {
        "facility": number("Scored", format="%.0f%%", help="The share of its marks that were gained (facility)."),
        "discrimination": number(
            "Tells students apart",
            format="%.2f",
            help="From -1 to 1: whether those who did well elsewhere did well here (discrimination). Over 0.3 is good.",
        ),
    } | ({} if brief else {"question": st.column_config.Column("Question", width=400)})
    if brief:
        questions = questions.assign(question=list(map(question_title, questions.question, questions.quiz)))
    columns = ["question", "quiz", "answers", "facility", "discrimination", "flag"]
    unwanted = ["quiz"] * bool((questions.quiz == "").all()) + ["quiz", "discrimination"] * brief
    unwanted += ["flag"] * (brief and bool((questions.flag == "").all()))
    return table(questions[[name for name in columns if name not in unwanted]], stem, column_config=headings, **options)


def student_table(students: pd.DataFrame, stem: str, **options: Any) -> Any:
    """From the frame of `teaching.spread`."""
    students = students.assign(because=students.because.mask(students.thin, "not sure yet"))
    columns = ["student", "level", "mastery", "points", "maximum", *["because"] * any(students.because)]
    return table(students[columns], stem, **options)


def of_concept(view: MasteryView, concept: str) -> None:
    left, right = st.columns(2)
    with left:
        st.markdown("**Students, weakest first**")
        student_table(advice(view, teaching.spread, concept), "students-on-concept")
    with right:
        st.markdown("**Questions, hardest first**")
        question_table(advice(view, teaching.concept_questions, concept), "questions-on-concept", brief=True)
    with st.container(horizontal=True):
        links.concept(concept, "Open this concept")
        links.to("plan", "Plan the lesson")
        links.to("quizzes", "Check the questions")


def of_question(question: pd.Series) -> None:
    if question.flag:
        st.warning(f"**{question.flag}.** {question.reason}", icon=":material/flag:")
    question_table(pd.DataFrame([question]), "question")
    links.to("quizzes", "Open Quizzes, where you can re-mark it or leave it out")


def of_student(view: MasteryView, student: str) -> None:
    own = advice(view, teaching.profile, student)
    own = own[(own.answers > 0) & ~own.untaught].sort_values("mastery")
    table(_levels(own), "concepts-of-student")
    links.student(student, label="Open this student")


def of_step(view: MasteryView, student: str, concepts: tuple[str, ...]) -> None:
    """The student's level on each of these concepts, their answers on them, and questions to try on the first."""
    own = advice(view, teaching.profile, student).set_index("concept")
    left, right = st.columns(2)
    with left:
        table(_levels(own.loc[list(concepts)].reset_index()), "concepts-behind")
    with right:
        answers = teaching.answers_on(standing(view), student, concepts).drop(columns="marks")
        order = ["scored", "question", "concept", "quiz"]  # long names would push the marks out of sight
        table(answers, "answers-behind", rows=4, column_order=order)
    questions = advice(view, teaching.practice, student, concepts[0])
    if len(questions):
        st.markdown("**Questions to try**", help="Those that the student has nearest a 70% chance on come first.")
        table(questions, "questions-to-try")
    links.concept(concepts[0], "See this concept across the class")


def of_trend(view: MasteryView, concept: str) -> None:
    parts.chart(trend_chart(advice(view, teaching.trend, concept)), "evidence-trend")
    st.caption("A change compares the same students' marks, on the same questions where they were set before.")
    links.concept(concept, "Open this concept")


def of_changes(changes: Changes) -> None:
    left, right = st.columns(2)
    with left:
        st.markdown("**Marks by concept, before and in this quiz**")
        table(changes.concepts[["concept", "before", "after", "verdict"]], "concept-changes")
    with right:
        st.markdown("**Marks by student, before and in this quiz**")
        table(changes.students[["student", "before", "after", "verdict"]], "student-changes")
    st.caption("On a few questions, even a large change can be chance. A student's allows for how the class did.")
    if changes.absent:
        st.markdown(f"**{counted(len(changes.absent), 'student')} did not sit {escape(changes.quiz)}**")
        table(pd.DataFrame({"student": changes.absent}), "absent", rows=3)


def _levels(profile: pd.DataFrame) -> pd.DataFrame:
    """From rows of `teaching.profile`."""
    return profile[["concept", "level", "mastery", "points", "maximum", *["because"] * any(profile.because)]]
