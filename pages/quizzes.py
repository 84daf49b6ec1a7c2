"""One quiz in real marks: the grid, the wrong answers and flags, and what to hand back."""

import streamlit as st

from kt_core.dashboard.quiz import grid, questions, setup, summary
from kt_core.dashboard.quiz.opened import OpenQuiz
from kt_core.dashboard.state import disguise, kept, session
from kt_core.dashboard.widgets import edits, page, parts
from kt_core.errors import counted
from kt_core.paths import ASSETS
from kt_core.records import papers, practice
from kt_core.records.mark_sheet import LOOSE, papers_by_recency
from kt_core.records.replacing import NO_PAPER
from kt_core.teaching import quiz as arithmetic
from kt_core.views.charts import shorten
from kt_core.views.quiz_workbook import quiz_workbook
from kt_core.views.report import file_stem
from kt_core.views.report_text import day
from kt_core.views.slips import slips_pdf

toolbar = page.heading("Quizzes")
class_id = page.require_class()
ledger = edits.ledger()
sat, waiting = papers_by_recency(ledger)
titles = {paper or NO_PAPER: shorten(session.shown(papers.names(ledger).get(paper, LOOSE)), 70) for paper in sat}
titles |= {paper: f"{shorten(session.shown(papers.names(ledger)[paper]), 56)} · no marks yet" for paper in waiting}


def chosen_paper() -> int:
    """The teacher's last choice, unless a newer quiz has come in since. It never changes while the page is open."""
    newest = next(iter(titles))
    chosen = kept.get("quiz")
    arriving = st.session_state.get("quiz-run") != session.run_number() - 1
    chosen_before, newest_before = kept.get("quiz-before", (None, None))
    if chosen not in titles or (arriving and chosen == chosen_before and newest != newest_before):
        chosen = newest
    st.session_state["quiz-run"] = session.run_number()
    st.session_state["quiz-box"] = chosen
    kept.put("quiz", chosen)
    kept.put("quiz-before", (chosen, newest))
    return chosen


def slips(quiz: OpenQuiz) -> bytes:
    flagged = set(quiz.analysis.index[quiz.analysis.flag != ""])
    names = disguise.of_class(session.store(), class_id).names
    links = {session.shown(concept): texts for concept, texts in practice.links(ledger).items()}
    return slips_pdf(quiz.sheet, quiz.class_name, flagged, quiz.untaught, links, names)


def facts(quiz: OpenQuiz) -> str:
    sheet = quiz.sheet
    students = (arithmetic.totals(sheet).maximum > 0).sum()
    found = [day(sheet.day)] if sheet.day else []
    found.append(f"{students:,} of {counted(len(sheet.names), 'student')}")
    if sheet.paper is None:
        found.append("each student's latest try")
    elif sheet.paper.pitch:
        found.append(f"{sheet.paper.pitch} than usual")
    flags = sum(map(bool, quiz.flags_if_quick))
    return " · ".join(found) + f" :orange-badge[⚑ {counted(flags, 'question')} to look at]" * bool(flags)


if not session.projector() and (kept.get("making-paper") or not titles):
    setup.new_paper(ledger)
    st.stop()
if not titles:
    parts.empty("This class has no quizzes yet.")

st.html(ASSETS / "quizzes.css")
quiz = OpenQuiz(ledger, chosen_paper() or None)
with st.container(horizontal=True, vertical_alignment="center", key="quiz-choice"):
    st.selectbox(
        "Quiz",
        titles,
        format_func=titles.__getitem__,
        key="quiz-box",
        on_change=lambda: kept.put("quiz", st.session_state["quiz-box"]),
        label_visibility="collapsed",
        icon=":material/quiz:",
        width=380,
    )
    st.caption(facts(quiz), width="stretch")

tabs = {"Marks": grid.draw, "Questions": questions.draw, "Concepts": summary.concepts}
if set(quiz.classes) - {quiz.class_name}:
    tabs["Other classes"] = summary.classes
tabs["Set up"] = setup.draw
for tab, draw in zip(st.tabs(list(tabs), **kept.choice("quiz-tab", tabs)), tabs.values(), strict=True):
    if tab.open:
        with tab:
            draw(quiz)

with toolbar:
    if not session.projector():
        st.button("New paper", on_click=kept.put, args=("making-paper", True), icon=":material/add:")
    if not quiz.sheet.cells.empty:
        stem = file_stem(f"{quiz.class_name} {quiz.sheet.title}", "Quiz")
        parts.download("Feedback slips", lambda: slips(quiz), f"{stem} slips.pdf")
        parts.download(
            "Workbook", lambda: quiz_workbook(quiz.sheet, quiz.analysis.flag.tolist(), quiz.classes), f"{stem}.xlsx"
        )
