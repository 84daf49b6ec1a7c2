"""Making a paper, and the Set up tab: a paper's name, date, pitch, grade boundaries and questions."""

import datetime as dt
import re
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from kt_core.dashboard.quiz.opened import OpenQuiz
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import edits, parts
from kt_core.errors import DataError, excerpt
from kt_core.records import concepts, grading, paper_making, papers
from kt_core.records.ledger import Ledger
from kt_core.records.mark_sheet import classes_that_sat
from kt_core.records.paper_making import MOST_QUESTIONS, Draft

_PITCHES = {"easier": "Easier", "usual": "As usual", "harder": "Harder"}
_EARLIEST = dt.date(1990, 1, 1)
_DRAFTS = "new-paper-drafts"


def new_paper(ledger: Ledger) -> None:
    with st.card("New paper", icon=":material/note_add:", height="content"):
        with st.container(horizontal=True):
            name = st.text_input("Name", key=edits.fresh("paper-name"), placeholder="Test 4 Equations", width=320)
            day = st.date_input("Sat on", key=edits.fresh("paper-day"), min_value=_EARLIEST, width=150)
            typed = st.text_input("Marks for each question", key=edits.fresh("paper-maxima"), placeholder="1 1 2 3 5")
        try:
            drafts = _numbered(typed)
        except DataError as error:
            parts.problem(error)
            drafts = []
        if drafts:
            st.caption("Change any label, and give the concepts now or later. You can paste from a spreadsheet.")
            drafts = _edited(ledger, _first_shown(typed, drafts), f"new-paper-{typed}")
            st.session_state[edits.fresh(_DRAFTS)] = drafts
        with st.container(horizontal=True):
            if st.button("Make the paper", type="primary") and edits.apply(
                "", paper_making.make_paper, name, drafts, day
            ):
                kept.put("quiz", max(paper.id for paper in edits.ledger().papers))
                kept.put("making-paper", None)
                kept.put("quiz-tab", None)
                edits.withdraw_undo()
                edits.start_afresh()
            if ledger.papers:
                st.button("Cancel", on_click=kept.put, args=("making-paper", None), type="tertiary")


def draw(quiz: OpenQuiz) -> None:
    if session.projector():
        st.info("Turn off projector mode to change this paper.")
        return
    if quiz.paper is not None:
        left, right = st.columns([3, 2])
        with left.card("The quiz"):
            _details(quiz, quiz.paper)
        with right.card("Grade boundaries", caption="Optional. Each grade, and the fewest marks that earn it."):
            _boundaries(quiz, quiz.paper)
    with st.card("Questions", caption="Every class that sits this paper has these.", height="content"):
        before = paper_making.drafts_of(quiz.ledger, quiz.sheet.questions)
        after = _edited(quiz.ledger, before, f"paper-{hash(tuple(before))}", grows=quiz.paper is not None)
        with st.container(horizontal=True):
            if st.button("Save the questions", type="primary"):
                edits.change("", paper_making.revise, quiz.paper, before, after)
            if quiz.paper is not None and not classes_that_sat(quiz.ledger, quiz.paper):  # noqa: SIM102
                if st.button("Delete this paper", f"delete-{quiz.paper}", icon=":material/delete:"):
                    edits.change("", paper_making.delete, quiz.paper)


def _details(quiz: OpenQuiz, paper: int) -> None:
    own = quiz.ledger.papers[paper]
    with edits.row():
        name = st.text_input("Name", own.name, key=edits.fresh(f"name-{paper}-{own.name}"))
        if st.button("Rename", f"rename-{paper}"):
            edits.change("", papers.rename, paper, name)
    with edits.row():
        why = "Answers that came with the students' own times keep them."
        key = edits.fresh(f"day-{paper}-{quiz.sheet.day}")
        day = st.date_input("Sat on", quiz.sheet.day, _EARLIEST, key=key, help=why, width=170)
        if st.button("Save the date", f"date-{paper}") and day is not None:
            edits.change("", papers.set_day, paper, day)
    pitch = st.segmented_control(
        "How hard was this paper?",
        _PITCHES,
        default=own.pitch or "usual",
        required=True,
        format_func=_PITCHES.__getitem__,
        key=edits.fresh(f"pitch-{paper}-{own.pitch}"),
        help="Trellis then puts low marks on a harder paper, or high marks on an easier one, down to the paper and "
        "not the class. No mark changes.",
    )
    if pitch != (own.pitch or "usual"):
        edits.change("", grading.set_pitch, paper, "" if pitch == "usual" else pitch)


def _boundaries(quiz: OpenQuiz, paper: int) -> None:
    now: list[tuple[str | None, float | None]] = [(row.grade, row.points) for row in quiz.sheet.boundaries]
    frame = pd.DataFrame(now or [(None, None)], columns=["grade", "points"]).astype({"grade": "str", "points": float})
    table = st.data_editor(
        frame,
        key=edits.fresh(f"boundaries-{paper}-{now}"),
        num_rows="dynamic",
        hide_index=True,
        placeholder="",
        column_config={"grade": "Grade", "points": st.column_config.NumberColumn("From", min_value=0)},
    ).dropna(how="all")
    if st.button("Save the boundaries"):
        edits.change("", grading.set_boundaries, paper, list(zip(table.grade.fillna(""), table.points, strict=True)))


def _numbered(typed: str) -> list[Draft]:
    """ "1 1 2" or "1, 1, 2": the questions 1, 2 and 3."""
    words = re.split(r"[\s,;]+", typed.strip(" ,;\t")) if typed.strip(" ,;\t") else []
    if odd := [word for word in words if not re.fullmatch(r"\d+(\.\d+)?", word)]:
        raise DataError(
            f"{excerpt(odd[0])} is not a number of marks. Type a number for each question, such as 1 1 2 3."
        )
    if len(words) > MOST_QUESTIONS:
        raise DataError(f"A paper can have up to {MOST_QUESTIONS} questions.")
    return [Draft(str(number), float(word)) for number, word in enumerate(words, 1)]


def _first_shown(typed: str, numbered: list[Draft]) -> list[Draft]:
    """What the table starts from. When the maxima are typed again, the labels and concepts already given stay."""
    key = edits.fresh(f"{_DRAFTS}-from")
    if st.session_state.get(key, (None,))[0] != typed:
        earlier = st.session_state.get(edits.fresh(_DRAFTS), [])
        carried = [old._replace(maximum=new.maximum) for old, new in zip(earlier, numbered, strict=False)]
        st.session_state[key] = typed, [*carried, *numbered[len(carried) :]]
    return st.session_state[key][1]


def _edited(ledger: Ledger, drafts: Sequence[Draft], key: str, grows: bool = True) -> list[Draft]:
    frame = pd.DataFrame(drafts, columns=list(Draft._fields))[["label", "maximum", "concepts", "text", "id"]]
    frame["concepts"] = frame.concepts.map(list)
    config = st.column_config
    table = st.data_editor(
        frame.astype({"id": "Int64"}),
        key=edits.fresh(key),
        num_rows="dynamic" if grows else "fixed",
        hide_index=True,
        placeholder="",
        column_config={
            "label": config.TextColumn("Question"),
            "maximum": config.NumberColumn("Out of", min_value=0, default=1, width=70),
            "concepts": config.MultiselectColumn(
                "Concepts", options=concepts.names(ledger), accept_new_options=True, width="medium"
            ),
            "text": config.TextColumn("Wording (optional)", width="large"),
            "id": None,
        },
    ).fillna({"label": "", "text": ""})
    return [
        Draft(
            row.label,
            float(row.maximum),
            tuple(row.concepts) if pd.api.types.is_list_like(row.concepts) else (),
            row.text,
            id=None if pd.isna(row.id) else int(row.id),
        )
        for row in table.itertuples()
    ]
