"""One file's receipt: what was read, what it changes, what was assumed, and the means to correct each."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from kt_core.dashboard.state.binding import bound
from kt_core.dashboard.upload import corrections, queries, roles
from kt_core.dashboard.upload.batch import Step
from kt_core.dashboard.upload.pending import Pending
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError, counted, listed
from kt_core.importing import Receipt, Undecided, UnknownLayout
from kt_core.records.intake import KINDS, Reading
from kt_core.records.uploads.preview import NEW, Marks, Preview, Query, Topic

_PREVIEW_ROWS = 200
_NAMES_IN_A_LINE = 8
_MOST_NAMES = 400
_TABLE_HEIGHT = 250
_NOUNS = {"log": "answer", "qmatrix": "question", "prerequisites": "link", "concepts": "concept"}

Panels = dict[str, Callable[[], object]]


def show(step: Step, alone: bool) -> None:
    with st.container(border=True, gap="xsmall", key=f"receipt-{step.file.key}"):
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
            st.markdown(_title(step), width="content")
            st.markdown(_effect(step), width="content")
        if isinstance(step.result, DataError):
            _problem(step.file, step.result)
        elif step.reading is not None:
            _receipt(step, step.reading, step.result, alone or step.file.needed_the_teacher)


def _title(step: Step) -> str:
    file = step.file
    name = f":material/draft: **{parts.escape(file.upload.name)}**"
    name += f" ({parts.escape(file.sheet_name)})" if file.sheet_name else ""
    if step.reading is None:
        return name
    content = step.reading.content
    if not isinstance(content, Receipt):
        return f"{name} &nbsp;:gray-badge[{KINDS[step.reading.kind]}]"
    sizes = len(content.people), len(content.maxima), len(content.answers)
    counts = ", ".join(map(counted, sizes, ("student", "question", "answer")))
    return f"{name} &nbsp;:gray-badge[{parts.escape(content.layout)}] &nbsp;{counts}"


def _effect(step: Step) -> str:
    preview = step.result
    if isinstance(preview, DataError):
        return ":orange-badge[Needs you]"
    kind = str(step.file.kind)
    noun = _NOUNS[kind]
    if not (preview.changes_anything or step.needs_the_teacher):
        older = (query := preview.query(Topic.MARKS)) is not None and query.chosen == Marks.OLDER
        why = "Older than the marks in this class" if older else "Already in this class"
        return f":blue-badge[:material/done_all: {why}]"
    added = f"{counted(preview.added, noun)} tagged" if kind == "qmatrix" else counted(preview.added, f"new {noun}")
    badges = [
        ("orange", step.needs_the_teacher, "Needs you"),
        ("green", preview.added, added),
        ("orange", len(preview.changes), f"{counted(len(preview.changes), 'mark' if kind == 'log' else noun)} changed"),
        ("orange", len(preview.removed), f"{len(preview.removed):,} removed"),
        ("gray", preview.unchanged, f"{preview.unchanged:,} unchanged"),
        ("gray", kind == "qmatrix" and preview.waiting, f"{preview.waiting:,} not answered yet"),
    ]
    return " ".join(f":{colour}-badge[{text}]" for colour, shown, text in badges if shown)


def _problem(file: Pending, error: DataError) -> None:
    if isinstance(error, Undecided):
        corrections.answer(file, error)
    elif isinstance(error, UnknownLayout) and file.sheet is not None:
        st.markdown("Trellis cannot tell where the students and their marks are. Show it below, and it will remember.")
    else:
        parts.problem(error)
    if file.sheet is not None:
        roles.grid(file, file.sheet)
    with st.expander("Read it another way"):
        corrections.reading(file, None, error.option if isinstance(error, Undecided) else "")


def _receipt(step: Step, reading: Reading, preview: Preview, in_full: bool) -> None:
    file = step.file
    receipt = reading.content if isinstance(reading.content, Receipt) else None
    if file.sheet is not None and file.unsure:
        roles.question(file, file.sheet)
    asked = [] if file.unsure else queries.in_view(preview, in_full)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        queries.ask(file, asked)
        if receipt and not file.unsure:
            _dates(file, receipt, in_full)
    for name, offer in step.offers.items():
        st.checkbox(offer.text, **bound(f"{name}-{file.key}", name in file.accepted, partial(file.accept, name)))
    if not file.unsure and (notes := [*_summary(preview), *preview.notes, *reading.remarks()]):
        st.caption("  \n".join(map(parts.escape, notes)))

    rest = [query for query in preview.queries if query not in asked]
    panels = _panels(file, reading, preview, rest, in_full)
    # The browser takes longer to draw tables and forms than the file takes to read, so folded ones are not sent.
    fold = None if in_full else st.expander("The file, and corrections", key=f"more-{file.key}", on_change="rerun")
    if fold is None or fold.open:
        tabs = (fold or st).tabs(list(panels), key=f"panel-{file.key}", on_change="rerun")
        for tab, draw in zip(tabs, panels.values(), strict=True):
            if tab.open:
                with tab:
                    draw()


def _dates(file: Pending, receipt: Receipt, in_full: bool) -> None:
    assumed = {assumption.option for assumption in receipt.assumptions}
    if _takes_a_date(receipt) and in_full:
        corrections.date(file, receipt)
    if "day_first" in assumed:
        corrections.date_order(file, "assumed")


def _takes_a_date(receipt: Receipt) -> bool:
    return not receipt.stamped or any(assumption.option == "date" for assumption in receipt.assumptions)


def _summary(preview: Preview) -> list[str]:
    lines = []
    known = [query.chosen for query in preview.queries if query.topic == Topic.PAPER and query.chosen != NEW]
    if known:
        lines.append(f"Recognised as {_some(known)}, which the course has.")
    if new := [paper for paper in preview.papers if paper not in known]:
        lines.append(f"New {'quiz' if len(new) == 1 else 'quizzes'}: {_some(new)}.")
    if preview.new_students:
        lines.append(f"{counted(len(preview.new_students), 'new student')}: {_some(list(preview.new_students))}.")
    if preview.new_concepts:
        lines.append(f"{counted(len(preview.new_concepts), 'new concept')}: {_some(list(preview.new_concepts))}.")
    return [" ".join(lines)] if lines else []


def _some(names: list[str]) -> str:
    return listed(names[:_NAMES_IN_A_LINE], len(names))


def _panels(file: Pending, reading: Reading, preview: Preview, rest: list[Query], in_full: bool) -> Panels:
    """What would be lost or changed comes first."""
    content = reading.content
    panels: Panels = {}
    if len(preview.links):
        panels["Links"] = partial(_table, preview.links, "links", file)
    elif len(preview.removed) and not file.unsure:
        panels["Removed"] = partial(_table, preview.removed, "removed", file)
    if len(preview.changes) and not file.unsure:
        panels["What changes"] = partial(_table, preview.changes, "changes", file)
    about_students = [query for query in rest if query.topic == Topic.STUDENT]
    others = [query for query in rest if query.topic != Topic.STUDENT]
    if not isinstance(content, Receipt):
        panels["The file"] = partial(_table, _first_rows(content), "rows", file)
        panels["How it is read"] = partial(_reading, file, None, others, False)
        return panels
    if file.sheet is not None:
        panels["The sheet"] = partial(roles.grid, file, file.sheet)
    if preview.new_students or about_students:
        panels["Students"] = partial(_students, file, preview, about_students)
    if len(content.left_out):
        panels["Left out"] = partial(_table, content.left_out, "left-out", file)
    panels["Maxima"] = partial(corrections.maxima, file, content)
    panels["How it is read"] = partial(_reading, file, content, others, not in_full and _takes_a_date(content))
    return panels


def _students(file: Pending, preview: Preview, about: list[Query]) -> None:
    if new := preview.new_students:
        st.markdown(f"**New:** {parts.escape(listed(new[:_MOST_NAMES], len(new)))}")
    with st.container(horizontal=True):
        queries.ask(file, about)


def _reading(file: Pending, receipt: Receipt | None, asked: list[Query], with_date: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        queries.ask(file, asked)
        if receipt and with_date:
            corrections.date(file, receipt)
    corrections.reading(file, receipt)


def _table(rows: pd.DataFrame, stem: str, file: Pending) -> None:
    parts.table(rows, stem, key=f"{stem}-{file.key}", height=_TABLE_HEIGHT if len(rows) > 6 else "content")


def _first_rows(table: pd.DataFrame) -> pd.DataFrame:
    rows = table.head(_PREVIEW_ROWS).astype(object)
    return rows.mask(rows == "").dropna(axis="columns", how="all")
