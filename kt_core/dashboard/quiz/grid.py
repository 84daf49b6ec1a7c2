"""The Marks tab: the grid in which marks are read, typed and corrected."""

import streamlit as st

from kt_core.dashboard.quiz.opened import BY_LAST_NAME, OpenQuiz
from kt_core.dashboard.server import web
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import download, edits, scripts
from kt_core.errors import counted
from kt_core.records import grid_strokes, roster, typed_marks
from kt_core.records.history import saying, undoable
from kt_core.records.ledger import Ledger
from kt_core.teaching import quiz as arithmetic
from kt_core.views.charts import shorten
from kt_core.views.mark_grid import MOST_COLUMNS, MOST_ROWS, mark_grid
from kt_core.views.quiz_workbook import blank_mark_sheet
from kt_core.views.report import file_stem

_SCRIPTS = ("outbox", "sheet", "pasting", "typist", "table", "grid")


def draw(quiz: OpenQuiz) -> None:
    sheet = quiz.sheet
    if not sheet.names:
        st.info("This class has no students yet. Add them, and the grid will be ready for their marks.")
        _add_students()
        return
    # Whatever comes and goes above the grid stays inside this container, or the grid would be mounted afresh.
    with st.container(key="marks-window", horizontal=True):
        rows = _window("Students", sheet.names, MOST_ROWS, quiz)
        columns = _window("Questions", arithmetic.headings(sheet), MOST_COLUMNS, quiz)
    _mount(quiz, rows, columns)
    if not session.projector():
        with st.container(horizontal=True, vertical_alignment="center", gap="small", key="under-marks"):
            _tools(quiz)


def _window(what: str, names: list[str], size: int, quiz: OpenQuiz) -> range:
    if len(names) <= size:
        return range(len(names))
    firsts = range(0, len(names), size)
    first = st.selectbox(
        what,
        firsts,
        format_func=lambda at: f"{shorten(names[at], 22)} to {shorten(names[min(at + size, len(names)) - 1], 22)}",
        width=400,
        **kept.choice(f"marks-{what}-{quiz.paper}", firsts),
    )
    return range(first, min(first + size, len(names)))


def _mount(quiz: OpenQuiz, rows: range, columns: range) -> None:
    ledger = quiz.ledger
    sheet = quiz.sheet
    editable = not session.projector()
    students = sheet.students[rows.start : rows.stop].tolist() if editable else []
    asked = sheet.questions[columns.start : columns.stop] if editable else []
    data = mark_grid(sheet, rows, columns, quiz.flags_if_quick, typed_marks.corrections(ledger) if editable else {})
    data |= {
        "identity": f"{session.class_id()}/{quiz.paper}/{rows.start}/{columns.start}/{editable}",
        "address": web.marks_path(),
        "classId": session.class_id(),
        "version": ledger.next_id,
        "rowKeys": [grid_strokes.student_key(ledger, student) for student in students],
        "columnKeys": [grid_strokes.question_key(ledger, own.id) for own in asked],
        "takesFocus": sheet.cells.empty,
    }
    scripts.component("marks", *_SCRIPTS)(key="marks", data=data, on_saved_change=edits.withdraw_undo)


def _tools(quiz: OpenQuiz) -> None:
    ledger = quiz.ledger
    sheet = quiz.sheet
    if (entry := typed_marks.last_step(ledger, sheet)) is not None:
        st.caption(entry.summary.partition(' "')[0].removesuffix(" in").removesuffix(" for"), width="content")
        edits.undo_button(entry.step, f"undo-marks-{entry.step}")
    st.space("stretch")
    other_order = f"Sort by {'first' if quiz.by_last_name else 'last'} name"
    sorting = BY_LAST_NAME, not quiz.by_last_name
    st.button(other_order, on_click=kept.put, args=sorting, type="tertiary", icon=":material/sort_by_alpha:")
    if quiz.paper is None:
        return
    if blanks := len(typed_marks.blanks(sheet)):
        why = "A total is out of the questions that have a mark. Students with no marks at all stay as they are."
        if st.button(
            f"Give 0 for {counted(blanks, 'blank')}", help=why, type="tertiary", icon=":material/format_color_fill:"
        ):
            edits.change("", typed_marks.zero_blanks, quiz.paper)
    with st.popover("Add students", icon=":material/person_add:", type="tertiary", key=edits.fresh("add-students")):
        _add_students()
    file_name = f"{file_stem(sheet.title, 'Quiz')}.xlsx"
    download.button("Blank mark sheet", lambda: _blank_sheet(quiz), file_name, "blank-sheet", "tertiary")


def _blank_sheet(quiz: OpenQuiz) -> bytes:
    return blank_mark_sheet(quiz.sheet, roster.table(quiz.ledger).loc[quiz.sheet.students])


def _add_students() -> None:
    if session.projector():
        return
    names = st.text_area("Names, one a line", key=edits.fresh("new-students"), width=340)
    if st.button("Add to the class", type="primary"):
        edits.change("", _with_students, [name for name in names.splitlines() if name.strip()] or [""])


@undoable("Added students")
def _with_students(ledger: Ledger, names: list[str]) -> Ledger:
    for name in names:
        ledger = roster.add_student(ledger, name)
    return saying(ledger, f"Added {counted(len(names), 'student')}")
