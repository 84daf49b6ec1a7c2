"""The Questions tab: the flags, how one question's answers split, and every question's facility."""

import pandas as pd
import streamlit as st

from kt_core.dashboard.quiz.opened import OpenQuiz
from kt_core.dashboard.state import kept, session
from kt_core.dashboard.widgets import edits, parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.errors import counted, listed
from kt_core.records import papers, questions, remarking
from kt_core.records.rows import Asked
from kt_core.teaching import quiz as arithmetic
from kt_core.teaching.wording import marks, percent
from kt_core.views import quiz_markup
from kt_core.views.charts import shorten

MOST_FLAGS = 5
MOST_TO_JOIN = 2000  # questions of other papers, the newest first
TITLE_WIDTH = 160


def draw(quiz: OpenQuiz) -> None:
    table = arithmetic.by_question(quiz.sheet).join(quiz.analysis)
    table["title"] = [shorten(title, TITLE_WIDTH) for title in arithmetic.titles(quiz.sheet)]
    flagged = table[table.flag != ""].sort_values("facility")
    if len(flagged):
        with st.card(f"{counted(len(flagged), 'question')} to look at", icon=":material/flag:", key="flags"):
            for column, row in flagged.head(MOST_FLAGS).iterrows():
                _flag(quiz, quiz.sheet.questions[column], row)
    with st.container(border=True):
        _one_question(quiz, table)
    with st.card("Every question", caption="Click a heading to sort."):
        _every_question(quiz, table)


def _flag(quiz: OpenQuiz, asked: Asked, row: pd.Series) -> None:
    likely = f" The key may be **{escape(shorten(row.likely_key, 80))}**." if row.likely_key else ""
    st.markdown(f":orange-badge[{row.flag}] **{escape(row.title)}**  \n{row.reason}{likely}")
    with st.container(horizontal=True, gap="xsmall"):
        if row.likely_key:
            _remarking_buttons(quiz, asked, row.likely_key, "flag", primary=True)
        why = "Removes the flag. Its answers count in full."
        if st.button("It is fine", f"fine-{asked.id}", why, icon=":material/check:"):
            edits.change("", questions.set_checked, [asked.id], True)
        _leave_out_button(asked, "flag")


def _remarking_buttons(quiz: OpenQuiz, asked: Asked, choice: str, where: str, primary: bool = False) -> None:
    others = " Every class that sat this paper is re-marked." if len(quiz.classes) > 1 else ""
    shown = escape(shorten(choice, 24))
    key = f"{where}-{asked.id}-{kept.digest(choice)}"  # a late click cannot act on another answer
    why = f"Only this answer earns the marks.{others}"
    if st.button(f"Re-mark with {shown} as the key", f"key-{key}", why, type="primary" if primary else "secondary"):
        edits.change("", remarking.mark_against, asked.id, session.real(choice))
    if st.button(f"Accept {shown} too", f"accept-{key}", f"What earns the marks now still does.{others}"):
        edits.change("", remarking.accept_too, asked.id, session.real(choice))


def _leave_out_button(asked: Asked, where: str) -> None:
    if asked.left_out:
        if st.button("Bring back", f"back-{where}-{asked.id}", icon=":material/undo:"):
            edits.change("", questions.set_left_out, [asked.id], False)
        return
    why = "Its marks are kept, but count for nothing. You can bring it back."
    if st.button("Leave out", f"leave-out-{where}-{asked.id}", why, icon=":material/block:"):
        edits.change("", questions.set_left_out, [asked.id], True)


def _one_question(quiz: OpenQuiz, table: pd.DataFrame) -> None:
    column_of = {asked.id: column for column, asked in enumerate(quiz.sheet.questions)}
    key = f"question-{quiz.paper}"
    if not kept.recall(key, column_of):  # the hardest at first, and it stays open when a re-marking makes it easier
        kept.remember(key, [quiz.sheet.questions[table.facility.fillna(1).argmin()].id])
    chosen = st.selectbox(
        "Question",
        column_of,
        format_func=lambda own: table.title[column_of[own]],
        label_visibility="collapsed",
        **kept.choice(key, column_of),
    )
    column = column_of[chosen]
    asked = quiz.sheet.questions[column]
    st.markdown(_facts(quiz, asked, column, table.loc[column]))
    split = quiz.choices(column)
    if split is not None:
        st.html(quiz_markup.choice_split(split, names=not session.projector()))
    elif table.students[column]:
        st.html(quiz_markup.mark_split(quiz.sheet, column, names=not session.projector()))
    with st.container(horizontal=True, gap="xsmall"):
        if split is not None and remarking.can_be_marked_again(quiz.ledger, asked.id):
            _change_the_key(quiz, asked, split)
        _leave_out_button(asked, "one")
        if asked.checked and st.button("Let it be flagged again", f"unchecked-{asked.id}", icon=":material/flag:"):
            edits.change("", questions.set_checked, [asked.id], False)
        if asked.paper is not None:
            _repeats(quiz, asked)


def _facts(quiz: OpenQuiz, asked: Asked, column: int, row: pd.Series) -> str:
    badges = [":gray-badge[Left out]"] * asked.left_out + [":blue-badge[Re-marked]"] * bool(asked.accepted)
    if row.students:
        facts = (
            f"{counted(row.students, 'student')} scored **{percent(row.facility)}**: {marks(row.points, row.possible)}."
        )
    else:
        facts = "Nobody has a mark for it yet."
    concepts = quiz.sheet.concepts[column]
    return " ".join([*badges, facts, *[f":gray[{escape(listed(concepts))}]"] * bool(concepts)])


def _change_the_key(quiz: OpenQuiz, asked: Asked, split: pd.DataFrame) -> None:
    answers = split[split.choice != ""].sort_values("credit", kind="stable").choice.unique()
    with st.popover("Change the key", icon=":material/key:", key=edits.fresh(f"key-{asked.id}")):
        choice = st.selectbox("Answer", answers, key=edits.fresh(f"answer-{asked.id}"), width=360)
        _remarking_buttons(quiz, asked, choice, "one")
        if asked.accepted and st.button("Go back to the file's marking", f"as-filed-{asked.id}", type="tertiary"):
            edits.change("", remarking.mark_as_in_files, asked.id)


def _repeats(quiz: OpenQuiz, asked: Asked) -> None:
    """Where else the question was set, and the ways to say that it was or was not."""
    ledger = quiz.ledger
    head = questions.heads(ledger)
    paper = papers.names(ledger)
    elsewhere = [own for own in ledger.questions if own.paper not in (None, asked.paper)]
    if not elsewhere:
        return
    same = [session.shown(paper[own.paper]) for own in elsewhere if head[own.id] == head[asked.id]]
    label = f"Also in {counted(len(same), 'other paper')}" if same else "Set before?"
    box = st.popover(label, icon=":material/repeat:", key=edits.fresh(f"repeats-{asked.id}"), on_change="rerun")
    if not box.open:
        return
    with box:
        if same:
            st.markdown(f"Trellis takes it for the question in {escape(listed(same[:4], len(same)))}.", width=420)
            if st.button("It is a different question", f"split-{asked.id}", icon=":material/call_split:"):
                edits.change("", questions.split, [asked.id])
        offered = {
            own.id: shorten(session.shown(f"{paper[own.paper]}: {own.text or own.label}"), TITLE_WIDTH)
            for own in elsewhere[::-1][:MOST_TO_JOIN]
            if head[own.id] != head[asked.id]
        }
        why = "A question that is set again has one difficulty and one set of concepts, so it measures a real change."
        key = edits.fresh(f"join-{asked.id}")
        other = st.selectbox("It is the same question as", offered, None, offered.__getitem__, key, why, width=420)
        if st.button("Join them", f"joined-{asked.id}", disabled=other is None, icon=":material/call_merge:"):
            edits.change("", questions.join, [asked.id, other])


def _every_question(quiz: OpenQuiz, table: pd.DataFrame) -> None:
    frame = pd.DataFrame({"question": table.title, "maximum": table.maximum, "facility": table.facility})
    frame["discrimination"] = table.discrimination.round(2)
    frame["commonest_wrong_answer"] = quiz.wrong_answers()
    frame["flag"] = table.flag.where(quiz.sheet.counts, "Left out")
    frame["concepts"] = list(map("; ".join, quiz.sheet.concepts))
    frame = frame.loc[:, (frame != "").any()]
    number = st.column_config.NumberColumn
    long = table.title.str.len().max() > TITLE_WIDTH / 4
    headings = {
        "question": st.column_config.Column("Question", width=300 if long else None),
        "maximum": number("Out of"),
        "facility": number("Scored", format="%.0f%%", help="The share of its marks that were gained (facility)."),
        "discrimination": number(
            "Tells students apart",
            format="%.2f",
            help="From -1 to 1: whether those who did well elsewhere did well here (discrimination). Over 0.3 is good.",
        ),
    }
    parts.table(frame, "questions", percent=["facility"], column_config=headings)
