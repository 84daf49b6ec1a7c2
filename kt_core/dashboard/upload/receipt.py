"""One file's receipt: what was read, what it changes, what was assumed, and the means to correct each."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.upload import corrections as corrections
from kt_core.dashboard.upload.batch import Pending, Step, form_of
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError, counted
from kt_core.importing import Receipt, Undecided, UnknownLayout
from kt_core.records.intake import KINDS, Reading
from kt_core.records.uploads.preview import Certainty, Marks, Preview, Query, Topic

_PREVIEW_STUDENTS, _PREVIEW_QUESTIONS, _PREVIEW_ROWS = 40, 30, 200
_TABLE_HEIGHT = 250
_NOUNS = {"log": "answer", "qmatrix": "question", "prerequisites": "link", "concepts": "concept"}


def show(step: Step, alone: bool) -> None:
    with st.container(border=True, gap="xsmall", key=f"receipt-{step.file.key}"):
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
            st.markdown(_title(step), width="content")
            if isinstance(step.result, Preview):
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
        corrections.answer(file, error)
        return
    if isinstance(error, UnknownLayout):
        st.markdown("Trellis does not know this layout. Say which column holds what, and it will remember.")
        corrections.mapping_form(file, error.form)
    else:
        parts.problem(error)
    with st.expander("Read it another way"):
        corrections.reading(file, None)


def _receipt(file: Pending, reading: Reading, outcome: Preview, alone: bool) -> None:
    content = reading.content
    receipt = content if isinstance(content, Receipt) else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for query in outcome.queries:
            if query.topic != Topic.STUDENT or query.near or query.certainty is Certainty.OPEN:
                _ask(file, query)
        if receipt and (not receipt.stamped or "date" in {assumption.option for assumption in receipt.assumptions}):
            corrections.date(file, receipt)
    notes = [*outcome.notes, *reading.remarks()]
    if file.remembered:
        notes.append("The columns are read as you mapped them for an earlier file.")
    if notes:
        st.caption("  \n".join(f":material/info: {parts.escape(note)}" for note in notes))

    panels: dict[str, Callable[[], object]] = {}
    if len(outcome.changes):
        panels[f"What changes ({len(outcome.changes):,})"] = lambda: _table(outcome.changes, "changes", file)
    if len(outcome.links):
        panels["Links"] = lambda: _table(outcome.links, "links", file)
    elif len(outcome.removed):
        panels[f"Removed ({len(outcome.removed):,})"] = lambda: _table(outcome.removed, "removed", file)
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


def _ask(file: Pending, query: Query) -> None:
    """An open query has nothing preselected."""
    key = f"{query.topic}-{query.about}-{file.key}"
    st.session_state[key] = None if query.open else query.chosen
    state: dict[str, Any] = {"key": key, "on_change": lambda: file.replies.update({query.key: st.session_state[key]})}
    label = parts.escape(query.text)
    if not query.options:
        st.text_input(label, max_chars=limits.NAME_LENGTH, width=260, **state)
    elif query.topic in (Topic.MARKS, Topic.MISSING, Topic.GRAPH, Topic.TAGS):
        st.radio(label, query.options, None, query.options.__getitem__, horizontal=True, **state)
    else:
        st.selectbox(label, query.options, None if query.open else 0, query.options.__getitem__, width=320, **state)


def _effect(kind: str, outcome: Preview) -> str:
    noun = _NOUNS[kind]
    if not (outcome.changes_anything or outcome.undecided):
        older = (query := outcome.query(Topic.MARKS)) is not None and query.chosen == Marks.OLDER
        why = "Older than the marks in this class" if older else "Already in this class"
        return f":blue-badge[:material/done_all: {why}]"
    added = f"{counted(outcome.added, noun)} tagged" if kind == "qmatrix" else counted(outcome.added, f"new {noun}")
    badges = [
        ("orange", outcome.undecided, "Needs you"),
        ("green", outcome.added, added),
        ("orange", len(outcome.changes), f"{counted(len(outcome.changes), 'mark' if kind == 'log' else noun)} changed"),
        ("orange", len(outcome.removed), f"{len(outcome.removed):,} removed"),
        ("gray", outcome.unchanged, f"{outcome.unchanged:,} unchanged"),
        ("blue", outcome.new_students, counted(len(outcome.new_students), "new student")),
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
