"""Say which concepts each question tests, and keep the class's concepts, maxima and quizzes in order."""

import pandas as pd
import streamlit as st

from kt_core.classroom import limits
from kt_core.classroom.names import fold
from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits, page, parts
from kt_core.errors import counted
from kt_core.records import concepts, papers, questions, summary, tags

page.heading("Concepts and tags", "Tag each question with what it tests. An untagged one counts towards its quiz.")
store, class_id = session.store(), page.require_class()
ledger = store.ledger(class_id)
known = sorted(concepts.names(ledger), key=str.casefold)


def matching(table: pd.DataFrame) -> pd.DataFrame:
    untagged = table.concepts == ""
    with st.container(horizontal=True, vertical_alignment="center"):
        quizzes = list(filter(None, table.quiz.unique()))
        quiz = st.selectbox("Quiz", quizzes, None, placeholder="All quizzes", label_visibility="collapsed", width=220)
        words = st.text_input(
            "Search", placeholder="Search", icon=":material/search:", label_visibility="collapsed", width=220
        )
        only_untagged = st.toggle("Only untagged", key="only-untagged")
        st.caption(f"{counted(len(table), 'question')}, {untagged.sum():,} untagged")
    keep = table.question.str.contains(words.strip(), case=False, regex=False) & (untagged | (not only_untagged))
    return table[keep & (table.quiz == quiz) if quiz else keep]


def tag_controls(chosen: pd.DataFrame) -> None:
    hint = "Choose, or type a new one"
    named = st.multiselect("Concepts", known, key=edits.fresh("concepts"), placeholder=hint, accept_new_options=True)
    with st.container(horizontal=True, gap="xsmall"):
        clicked = {
            "add": st.button("Add tags", type="primary", disabled=not named),
            "replace": st.button("Use only these", disabled=not named),
            "remove": st.button("Remove", disabled=not named),
        }
    for how in filter(clicked.get, clicked):
        edits.change("The tags are saved.", tags.tag_questions, chosen.id.tolist(), named, how)


def marking_controls(chosen: pd.DataFrame) -> None:
    ids, only = set(chosen.id), chosen.maximum.iloc[0] if chosen.maximum.nunique() == 1 else None
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        maximum = st.number_input(
            "Maximum", 0.0, value=only, step=1.0, format="%g", key=edits.fresh(f"most-{hash(frozenset(ids))}")
        )
        save = st.button("Set", disabled=maximum is None or maximum == only)
    if save:
        edits.change("The maximum is saved.", questions.set_maximum, ids, maximum)
    corrected = any(row.maximum_fixed for row in ledger.questions if row.id in ids)
    if corrected and st.button("Use the files' maximum", type="tertiary", icon=":material/undo:"):
        edits.change("The files' maximum is back.", questions.set_maximum, ids, None)
    if not chosen.left_out.all() and st.button("Leave out", icon=":material/block:", help="Its marks are kept."):
        edits.change("Left out of every figure.", questions.set_left_out, ids, True)
    if chosen.left_out.any() and st.button("Bring back", icon=":material/undo:"):
        edits.change("Brought back.", questions.set_left_out, ids, False)


def questions_tab() -> None:
    table = summary.questions(ledger)
    if table.empty:
        st.info("There are no questions yet. Add a quiz's results, or a file of concept tags, under Add results.")
        return
    table = matching(table)
    left, right = st.columns([3, 1])
    columns = {
        "question": st.column_config.TextColumn("Question", width=240),
        "concepts": st.column_config.TextColumn("Concepts", width=235),
        "quiz": st.column_config.TextColumn("Quiz", width=135),
        "maximum": st.column_config.NumberColumn("Out of", format="%g", width=55),
        "answers": st.column_config.TextColumn("Answers", width=70, alignment="right"),
    }
    with left:
        shown = table.assign(answers=table.answers.map("{:,}".format).mask(table.left_out, "left out"))
        chosen = edits.ticked(shown, list(columns), "questions", column_config=columns)
    with right.container(border=True):
        if chosen.empty:
            st.markdown("**Tick some questions** to tag them, change their maximum or leave them out.")
            st.caption("The box in the heading ticks all. Shift-click ticks a run.")
            return
        st.markdown(f"**{counted(len(chosen), 'question')} ticked**")
        if len(chosen) == 1:
            st.caption(parts.escape(chosen.question.iloc[0]))
        tag_controls(chosen)
        marking_controls(chosen)


def concepts_tab() -> None:
    left, right = st.columns([3, 1])
    with left:
        table = summary.concept_table(ledger, store.classroom(class_id))
        chosen = edits.ticked(table, list(table), "concepts", percent=["mean_credit"]).concept.tolist()
    with right.container(border=True):
        if not chosen:
            st.markdown("**Tick a concept** to rename or delete it, or several to merge them.")
            name = st.text_input("New concept", max_chars=limits.NAME_LENGTH, key=edits.fresh("new-concept"))
            if st.button("Add concept", icon=":material/add:"):
                edits.change("The concept is on the list.", concepts.describe, pd.DataFrame({"concept": [name]}))
            return
        st.markdown(f"**{counted(len(chosen), 'concept')} ticked**")
        name = st.text_input("Name", chosen[0], limits.NAME_LENGTH, key=edits.fresh(f"name-{chosen}"))
        if (count := len({*chosen, *(own for own in known if fold(own) == fold(name))})) == 1:
            if st.button("Rename", type="primary"):
                edits.change("Renamed.", concepts.rename, chosen, name)
        else:
            warning = f"The tags and edges of {count} concepts go to **{parts.escape(name)}**."
            if edits.confirmed("Merge", warning, "Merge them", "merge-concepts", ":material/merge:"):
                edits.change("Merged.", concepts.rename, chosen, name)
        warning = "Their tags and edges go too. The marks stay."
        if edits.confirmed("Delete", warning, "Delete them", "delete-concepts", ":material/delete:"):
            edits.change("Deleted.", concepts.remove, chosen)


def quizzes_tab() -> None:
    st.markdown("A quiz's name is also the concept that its untagged questions count towards.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = papers.names(ledger)
        quiz = st.selectbox("Quiz to rename", names, format_func=names.__getitem__, width=320)
        name = st.text_input(
            "New name", names.get(quiz), limits.NAME_LENGTH, key=edits.fresh(f"quiz-{quiz}"), width=320
        )
        rename = st.button("Rename the quiz", disabled=quiz is None)
    if rename:
        edits.change("Renamed.", papers.rename, quiz, name)


TABS = {"Questions": questions_tab, "Concepts": concepts_tab, "Quizzes": quizzes_tab}
for tab, draw in zip(st.tabs(list(TABS), key="tags-tab", on_change="rerun"), TABS.values(), strict=True):
    if tab.open:
        with tab:
            draw()
