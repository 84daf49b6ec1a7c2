"""The open class's roster: sections, names, merges, moves and erasure."""

import pandas as pd
import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.records import erasure, roster, summary
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches

_MATCHES_SHOWN = 3
_TEXTS_WITHOUT_SCROLLING = 5


def tab(ledger: Ledger) -> None:
    table = summary.students(ledger)
    offer_near_matches(ledger)
    left, right = st.columns([5, 4])
    with left:
        if table.empty:
            st.info("The roster fills itself as you add results.")
            chosen = table
        else:
            shown = [column for column in table if (table[column] != "").any()]
            chosen = edits.ticked(table, shown, "roster")
    with right.container(border=True):
        if chosen.empty:
            _add_student(has_students=not table.empty)
        else:
            st.markdown(f"**{counted(len(chosen), 'student')} ticked**")
            _actions(ledger, chosen, sorted(set(table.section) - {""}))
    with right:
        _merges(ledger)


def _add_student(has_students: bool) -> None:
    if has_students:
        st.markdown("**Tick a student** to rename, move or erase them, or two to merge them.")
    name = st.text_input("New student", max_chars=limits.NAME_LENGTH, key=edits.fresh("new-student"))
    if st.button("Add to the roster", icon=":material/person_add:"):
        edits.change("", roster.add_student, name)


def _actions(ledger: Ledger, chosen: pd.DataFrame, sections: list[str]) -> None:
    students = chosen.index.tolist()
    if len(students) == 1:
        _rename(students[0], chosen.student.iloc[0])
    if len(students) == 2:
        _merge(chosen.student.sort_index().to_dict())
    _section(chosen, sections)
    _move(ledger, students)
    if len(students) == 1 and st.button("Erase student", icon=":material/delete_forever:", type="tertiary"):
        edits.ask("Erase this student?", lambda: _confirm_erasure(students[0]))


def _rename(student: int, name: str) -> None:
    with edits.row():
        new = st.text_input("Name", name, limits.NAME_LENGTH, key=edits.fresh(f"name-{student}"))
        rename = st.button("Rename")
    if rename:
        edits.change("Renamed. Files with the old name still match.", roster.rename, student, new)


def _merge(names: dict[int, str]) -> None:
    with edits.row():
        keep = st.selectbox("If they are one student, keep", names, format_func=names.__getitem__)
        merge = st.button("Merge")
    if merge:
        edits.change("", roster.merge, *(names.keys() - {keep}), keep)


def _section(chosen: pd.DataFrame, sections: list[str]) -> None:
    with edits.row():
        key = edits.fresh("section")
        hint = "Choose or type"
        section = st.selectbox("Section", sections, None, key=key, placeholder=hint, accept_new_options=True)
        save = st.button("Set", disabled=section is None)
    if save:
        edits.change("", roster.set_section, chosen.index.tolist(), section)
    if (chosen.section != "").any() and st.button("Take out of their section", type="tertiary"):
        edits.change("", roster.set_section, chosen.index.tolist(), "")


def _move(ledger: Ledger, students: list[int]) -> None:
    others = {own.id: own.name for own in ledger.classes if own.id != ledger.class_id and not own.past}
    if not others:
        return
    with edits.row():
        hint = "They keep their marks"
        target = st.selectbox("Another class", others, None, others.__getitem__, edits.fresh("move"), placeholder=hint)
        move = st.button("Move", disabled=target is None)
    if move:
        edits.change("", roster.move, students, target)


def _confirm_erasure(student: int) -> None:
    ledger = edits.ledger()
    name = roster.names(ledger)[roster.head_of(ledger, student)]
    st.markdown(f"Every mark and detail of **{escape(name)}** goes for good, from the history and the backups too.")
    words = _chosen_words(erasure.lone_words(ledger, student))
    st.caption("This cannot be undone. Files that you have downloaded still hold them.")
    if st.button("Erase for good", type="primary"):
        class_id = str(session.class_id())
        edits.attempt(lambda: session.store().erase_student(class_id, student, words), "The student is erased.")


def _chosen_words(found: list[erasure.LoneWord]) -> list[str]:
    if not found:
        return []
    st.markdown("Part of their name is also in these. **Tick those that mean this student.**")
    chosen = []
    with st.container(height=240 if len(found) > _TEXTS_WITHOUT_SCROLLING else "content", gap="xsmall"):
        for word in found:
            label = f"{escape(word.text)} :gray[→ {escape(word.erased)}]"
            if st.checkbox(label, word.likely, edits.fresh(f"word-{word.text}")):
                chosen.append(word.text)
    return chosen


def _merges(ledger: Ledger) -> None:
    if not (merges := roster.merges(ledger)):
        return
    with st.expander(counted(len(merges), "merged name")):
        for student, was, now in merges:
            st.markdown(f"{escape(was)} is **{escape(now)}**.")
            if st.button("They are two students", f"unmerge-{student}", type="tertiary", icon=":material/call_split:"):
                edits.change("", roster.unmerge, student)


def offer_near_matches(ledger: Ledger) -> None:
    if not (matches := near_matches(ledger)):
        return
    with st.card("Names that look alike", icon=":material/person_search:", height="content"):
        for match in matches[:_MATCHES_SHOWN]:
            pair = match.newer, match.older
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                names = listed(f"**{escape(name)}**" for name in (match.newer_name, match.older_name))
                st.markdown(f"Are {names} the same student?", width="stretch")
                if st.button("Same student", f"same-{pair}"):
                    edits.change("", roster.merge, *pair)
                if st.button("Different students", f"different-{pair}"):
                    edits.change("", roster.keep_apart, *pair)
        if len(matches) > _MATCHES_SHOWN:
            st.caption(f"{len(matches) - _MATCHES_SHOWN:,} more follow these.")
