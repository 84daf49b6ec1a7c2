"""One file's receipt: what was read, what it changes, what was assumed, and the means to correct each."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.upload import corrections as corrections
from kt_core.dashboard.upload.batch import Pending, Step, form_of
from kt_core.dashboard.upload.corrections import bound
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError, counted
from kt_core.importing import Receipt, Undecided, UnknownLayout
from kt_core.store.intake import KINDS, Reading
from kt_core.store.placing import NEW_QUIZ, Outcome

_PREVIEW_STUDENTS, _PREVIEW_QUESTIONS, _PREVIEW_ROWS = 40, 30, 200
_TABLE_HEIGHT = 250
_LATER, _OLDER = "Later marks, which replace those", "Older marks, so those stay"
_ANOTHER = "Another attempt, which counts as well"
_NOUNS = {"log": "answer", "qmatrix": "question", "prerequisites": "edge", "concepts": "concept"}


def show(step: Step, alone: bool) -> None:
    with st.container(border=True, gap="xsmall", key=f"receipt-{step.file.key}"):
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
            st.markdown(_title(step), width="content")
            if isinstance(step.result, Outcome):
                st.markdown(_effect(str(step.file.kind), step.result), width="content")
        if isinstance(step.result, DataError):
            _problem(step, step.result)
        elif step.reading is not None:
            _receipt(step.file, step.reading, step.result, alone)


def _title(step: Step) -> str:
    name, content = f"**{parts.escape(step.file.upload.name)}**", step.reading and step.reading.content
    name += f" ({parts.escape(step.file.sheet)})" if step.file.sheet else ""
    if isinstance(step.result, DataError):
        return f":material/draft: {name} &nbsp;:orange-badge[Needs you]"
    if not isinstance(content, Receipt):
        return f":material/draft: {name} &nbsp;:gray-badge[{KINDS[str(step.file.kind)]}]"
    sizes = len(content.people), len(content.maxima), len(content.answers)
    counts = ", ".join(map(counted, sizes, ("student", "question", "answer")))
    return f":material/draft: {name} &nbsp;:gray-badge[{parts.escape(content.layout)}] &nbsp;{counts}"


def _problem(step: Step, error: DataError) -> None:
    file = step.file
    if isinstance(error, Undecided):
        st.text(str(error))
        if step.reading is None:
            corrections.answer(file, error)
        else:
            _pick_quiz(file, "Its question numbers belong to", list(error.choices), None, "A quiz still to come")
        return
    if isinstance(error, UnknownLayout):
        st.markdown("Trellis does not know this layout. Say which column holds what, and it will remember.")
        corrections.mapping_form(file, error.form)
    else:
        parts.problem(error)
    with st.expander("Read it another way"):
        corrections.reading(file, None)


def _receipt(file: Pending, reading: Reading, outcome: Outcome, alone: bool) -> None:
    content = reading.content
    receipt = content if isinstance(content, Receipt) else None
    if receipt is None:
        _placing_of_table(file, outcome)
        notes = list(content.attrs.get("notes", ()))  # type: ignore[union-attr]
    else:
        _placing_of_log(file, receipt, outcome)
        notes = receipt.remarks()
    if file.remembered:
        notes.append("The columns are read as you mapped them for an earlier file.")
    if notes:
        st.caption("  \n".join(f":material/info: {parts.escape(note)}" for note in notes))

    panels: dict[str, Callable[[], object]] = {}
    if len(outcome.changes):
        panels[f"What changes ({len(outcome.changes):,})"] = lambda: _table(outcome.changes, "changes", file)
    panels["Preview"] = lambda: st.dataframe(
        _preview(content), hide_index=True, height=_height(content), placeholder=""
    )
    if receipt is not None:
        if len(receipt.left_out):
            panels[f"Left out ({len(receipt.left_out):,})"] = lambda: _table(receipt.left_out, "left-out", file)
        panels["Maxima"] = lambda: corrections.maxima(file, receipt)
    panels["How it is read"] = lambda: corrections.reading(file, receipt)
    if form := form_of(reading):
        panels["Columns"] = lambda: corrections.mapping_form(file, form)
    # The browser takes longer to draw tables and forms than the file takes to read, so folded ones are not sent.
    folded = None if alone else st.expander("Preview and corrections", key=f"more-{file.key}", on_change="rerun")
    if folded is None or folded.open:
        for tab, draw in zip((folded or st).tabs(list(panels)), panels.values(), strict=True):
            with tab:
                draw()


def _placing_of_log(file: Pending, receipt: Receipt, outcome: Outcome) -> None:
    settled = outcome.choices
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if settled.quiz is not None and outcome.quizzes:
            _pick_quiz(file, "A new quiz, or which existing one?", outcome.quizzes, settled.quiz, "A new quiz")
        if settled.name is not None:
            name = bound(file, file.choose, "name", settled.name)
            st.text_input("Name of the quiz", max_chars=limits.NAME_LENGTH, width=260, **name)
        if not receipt.stamped or "date" in {assumption.option for assumption in receipt.assumptions}:
            corrections.date(file, receipt)
        if not all(person.section for person in receipt.people):
            section = bound(file, file.choose, "section", file.choices.section)
            st.text_input("Section", max_chars=limits.NAME_LENGTH, placeholder="Optional", width=150, **section)
    if settled.replaces is not None or settled.older is not None or outcome.undecided:
        _which_marks_count(file, outcome)
    if settled.takes_tags is not None:
        label = f"Give {counted(outcome.waiting, 'question')} the tags that an earlier file has for their numbers"
        st.checkbox(label, **bound(file, file.choose, "takes_tags", settled.takes_tags))


def _which_marks_count(file: Pending, outcome: Outcome) -> None:
    """Nothing is preselected where the files do not show which is the later."""
    settled = outcome.choices
    held = _ANOTHER if settled.replaces is False else _OLDER if settled.older else _LATER

    def choose(holds: str) -> None:
        file.choose(replaces=holds != _ANOTHER, older=holds == _OLDER)

    st.radio(
        "Some of these students have answered these questions before. This file holds",
        [_LATER, _OLDER] if settled.replaces is None else [_LATER, _OLDER, _ANOTHER],
        None,
        horizontal=True,
        **bound(file, choose, "holds", None if outcome.undecided else held),
    )


def _placing_of_table(file: Pending, outcome: Outcome) -> None:
    if outcome.choices.quiz is not None and outcome.quizzes != ("",):
        _pick_quiz(
            file, "Its question numbers belong to", outcome.quizzes, outcome.choices.quiz, "A quiz still to come"
        )
    if outcome.choices.replaces is not None:
        wording = {False: "Add to it", True: "Replace it"}
        state = bound(file, file.choose, "replaces", outcome.choices.replaces)
        st.radio("This class has a graph already", wording, format_func=wording.__getitem__, horizontal=True, **state)


def _pick_quiz(file: Pending, label: str, quizzes: Any, chosen: str | None, new: str) -> None:
    names = {NEW_QUIZ: new, **{quiz: quiz or "The answers with no quiz" for quiz in reversed(quizzes)}}
    index = None if chosen is None else 0  # with None, the box could be cleared
    st.selectbox(label, names, index, names.__getitem__, width=280, **bound(file, file.choose, "quiz", chosen))


def _effect(kind: str, outcome: Outcome) -> str:
    noun = _NOUNS[kind]
    if not outcome.added and not len(outcome.changes):
        why = "Older than the marks in this class" if outcome.choices.older else "Already in this class"
        return f":blue-badge[:material/done_all: {why}]"
    added = f"{counted(outcome.added, noun)} tagged" if kind == "qmatrix" else counted(outcome.added, f"new {noun}")
    badges = [
        ("orange", outcome.undecided, "Needs you"),
        ("green", outcome.added, added),
        ("orange", len(outcome.changes), f"{counted(len(outcome.changes), 'mark' if kind == 'log' else noun)} changed"),
        ("gray", outcome.unchanged, f"{outcome.unchanged:,} unchanged"),
        ("blue", outcome.new_students, counted(outcome.new_students, "new student")),
        ("gray", kind == "qmatrix" and outcome.waiting, f"{outcome.waiting:,} not answered yet"),
    ]
    return " ".join(f":{colour}-badge[{text}]" for colour, shown, text in badges if shown)


def _table(rows: pd.DataFrame, stem: str, file: Pending) -> None:
    parts.table(rows, stem, key=f"{stem}-{file.key}", height=_height(rows))


def _height(content: Receipt | pd.DataFrame) -> Any:
    return _TABLE_HEIGHT if len(content.people if isinstance(content, Receipt) else content) > 6 else "content"


def _preview(content: Receipt | pd.DataFrame) -> pd.DataFrame:
    """A log's first students and questions as a mark sheet, with each student's last mark."""
    if not isinstance(content, Receipt):
        rows = content.head(_PREVIEW_ROWS).astype(object)
        return rows.mask(rows == "").dropna(axis="columns", how="all").rename(columns=str.capitalize)
    answers = content.answers.head(_PREVIEW_STUDENTS * _PREVIEW_ROWS)
    students = answers.student.drop_duplicates().head(_PREVIEW_STUDENTS).astype("str")
    questions = answers.question.drop_duplicates().head(_PREVIEW_QUESTIONS).astype("str")
    marks = answers.astype({"student": "str", "question": "str"}).groupby(["student", "question"]).points.last()
    sheet = marks.unstack().reindex(index=students, columns=questions)
    sheet.columns = [f"{at}. {label[:21]}…" if len(label) > 24 else label for at, label in enumerate(questions, 1)]
    return sheet.rename_axis(" Student").reset_index()
