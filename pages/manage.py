"""The roster and its sections; making, renaming, exporting, restoring and erasing classes."""

import datetime as dt
import re

import pandas as pd
import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.state import links, session
from kt_core.dashboard.widgets import edits, page, parts
from kt_core.errors import counted
from kt_core.importing import Upload
from kt_core.store import backup, roster, summary
from kt_core.store.ledger import Ledger

store, class_id = session.store(), session.class_id()
page.heading("Manage classes", f"Your classes are kept on this computer, in {parts.escape(str(store.folder))}")


def section_controls(chosen: pd.DataFrame, sections: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        key = edits.fresh("section")
        section = st.selectbox(
            "Section", sections, None, key=key, placeholder="Choose or type", accept_new_options=True
        )
        move = st.button("Move", disabled=section is None)
    if move:
        edits.change("The section is saved.", roster.set_section, chosen.index.tolist(), section)
    if (chosen.section != "").any() and st.button("Take out of their section", type="tertiary"):
        edits.change("The section is saved.", roster.set_section, chosen.index.tolist(), "")


def one_student_controls(open_id: str, student: int, name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        new = st.text_input("Name", name, limits.NAME_LENGTH, key=edits.fresh(f"name-{student}"))
        rename = st.button("Rename")
    if rename:
        edits.change("Renamed. Files with the old name still match.", roster.rename, student, new)
    warning = (
        f"Every mark and detail of **{parts.escape(name)}** is erased from this class for good, and the model is "
        "trained afresh. Exports that you have downloaded still hold them."
    )
    if edits.confirmed("Erase student", warning, "Erase for good", f"erase-{student}", ":material/delete_forever:"):
        edits.attempt(lambda: store.erase_student(open_id, student), "The student is erased.")


def merge_controls(names: dict[int, str]) -> None:
    keep = st.selectbox("If they are one student, keep the name", names, format_func=names.__getitem__)
    if st.button("Merge", icon=":material/merge:"):
        edits.change("Merged.", roster.merge, *(names.keys() - {keep}), keep)


def roster_tab(open_id: str, ledger: Ledger) -> None:
    table = summary.students(ledger)
    if table.empty:
        st.info("The roster fills itself as you add results.")
        return
    edits.offer_near_matches(ledger)
    left, right = st.columns([5, 2])
    with left:
        shown = [column for column in table if column in ("student", "section") or (table[column] != "").any()]
        chosen = edits.ticked(table, shown, "roster")
    with right.container(border=True):
        if chosen.empty:
            st.markdown(
                "**Tick some students** to put them in a section, two to merge them, or one to rename or erase."
            )
        else:
            st.markdown(f"**{counted(len(chosen), 'student')} ticked**")
            section_controls(chosen, sorted(set(table.section) - {""}))
        if len(chosen) == 1:
            one_student_controls(open_id, int(chosen.index[0]), chosen.student.iloc[0])
        elif len(chosen) == 2:
            merge_controls(chosen.student.sort_index().to_dict())
    for student, was, now in roster.merges(ledger):
        with right.container(border=True, gap="xsmall"):
            st.markdown(f"{parts.escape(was)} is merged into **{parts.escape(now)}**.")
            if st.button("Undo the merge", f"unmerge-{student}", type="tertiary", icon=":material/undo:"):
                edits.change("They are two students again.", roster.unmerge, student)


def class_tab(open_id: str, ledger: Ledger) -> None:
    with st.card("Name", icon=":material/edit:", height="content"):
        with st.container(horizontal=True):
            name = st.text_input("Class name", ledger.name, limits.NAME_LENGTH, label_visibility="collapsed", width=320)
            rename = st.button("Rename the class")
        if rename:
            edits.attempt(lambda: store.rename_class(open_id, name), "Renamed.")
    export, erase = st.columns(2)
    with export, st.card("Export", icon=":material/archive:"):
        st.markdown("The whole class as plain CSVs in one zip, to keep as a backup or to move to another computer.")
        stem = re.sub(r"\W+", "-", ledger.name).strip("-") or "class"
        parts.download(
            "Export the class", lambda: backup.export(store.ledger(open_id)), f"{stem}-{dt.date.today()}.zip"
        )
    with erase, st.card("Erase", icon=":material/delete_forever:"):
        st.markdown(
            "Its marks, roster, tags and models leave no trace in the data folder. Export it first if in doubt."
        )
        warning = f"**{parts.escape(ledger.name)}** is erased for good."
        if edits.confirmed("Erase the class", warning, "Erase for good", "erase-class", ":material/delete_forever:"):
            edits.attempt(lambda: erase_class(open_id), "The class is erased.")


def another_tab() -> None:
    new, restore = st.columns(2)
    with new, st.card("Start an empty class", icon=":material/add:"):
        name = st.text_input("Name of the new class", max_chars=limits.NAME_LENGTH, key=edits.fresh("new-class"))
        if st.button("Create the class", type="primary"):
            edits.attempt(lambda: start(name), "")
    with restore, st.card("Restore a class", icon=":material/unarchive:"):
        file = st.file_uploader("A zip that Trellis exported", "zip", key=edits.fresh("restore"))
        st.caption("It comes back as a class of its own, so nothing here is overwritten.")
        if file is not None and st.button("Restore", type="primary"):
            upload = Upload(file.name, file.getvalue())
            edits.attempt(
                lambda: session.switch_class(store.add_class(backup.restore(upload))), "The class is restored."
            )


def erase_class(open_id: str) -> None:
    store.erase_class(open_id)
    session.switch_class(None)


def start(name: str) -> None:
    session.switch_class(store.create_class(name))
    links.go("add_results")


if class_id is None:
    another_tab()
else:
    people, this, another = st.tabs(["Roster", "This class", "New or restored class"], key="manage-tab")
    with people:
        roster_tab(class_id, store.ledger(class_id))
    with this:
        class_tab(class_id, store.ledger(class_id))
    with another:
        another_tab()
