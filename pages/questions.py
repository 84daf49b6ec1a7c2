"""How each question behaved. A bad one can be left out, and brought back."""

import streamlit as st

from kt_core import teaching
from kt_core.classroom.questions import Question
from kt_core.dashboard.state import session, trusted
from kt_core.dashboard.widgets import edits, evidence, page, parts
from kt_core.errors import counted
from kt_core.records import questions as course_questions
from kt_core.teaching.questions import FEWEST_STUDENTS
from kt_core.views.charts import shorten

MOST_CARDS = 5

view = page.with_class("Questions", "Find a wrong key or a misleading question before it shapes your advice.")
store, fine = session.store(), trusted.names(view)
analysis = view.cached(("questions", fine), lambda: teaching.question_analysis(view.room, fine, view.whole))
questions = analysis[analysis.answers > 0]
flagged = questions[questions.flag != ""].sort_values("facility")


def leave_out_button(code: int, key: str) -> None:
    only_one = bool((view.workspace.room.question == code).all())
    st.button(
        "Leave out",
        key,
        "A class needs at least one question." if only_one else "Its answers stop counting. You can bring it back.",
        on_click=lambda: edits.apply("", course_questions.leave_out, view.workspace.room.sources[code]),
        icon=":material/block:",
        disabled=only_one,
    )


def title(question: Question) -> str:
    quiz = f" :gray[{parts.escape(question.quiz)}]" if question.quiz else ""
    return f"**{parts.escape(shorten(question.label, 200))}**{quiz}"


if flagged.empty and questions.weaker.isna().all():
    st.info(f"Trellis checks a question once {FEWEST_STUDENTS} students have answered it and some others.")
elif flagged.empty:
    st.success("No question looks faulty.", icon=":material/check_circle:")
else:
    advice = "If the key is wrong, mark the quiz again and add the new download. Until then, leave the question out."
    with st.card(f"{counted(len(flagged), 'question')} to look at", icon=":material/flag:", caption=advice):
        for row in flagged.head(MOST_CARDS).itertuples():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text = f":orange-badge[{row.flag}] {title(view.room.sources[row.Index])}  \n{row.reason}"
                st.markdown(text, width="stretch")
                source, why = view.workspace.room.sources[row.Index], "Removes the flag. Its answers count in full."
                st.button(
                    "It is fine",
                    f"fine-{source.key}",
                    why,
                    parts.guarded(trusted.add),
                    (view, source),
                    icon=":material/check:",
                )
                leave_out_button(row.Index, f"leave-out-{source.key}")

if fine:
    label = f"Look again at the {counted(len(fine), 'question')} that you marked as fine"
    st.button(label, on_click=parts.guarded(trusted.clear), args=(view,), type="tertiary", icon=":material/undo:")

if left_out := course_questions.left_out(store.ledger(view.id)):
    with st.card("Left out", icon=":material/block:", caption="These answers are kept, but count for nothing."):
        for question in left_out:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(title(question), width="stretch")
                if st.button("Bring back", f"back-{question.key}", icon=":material/undo:"):
                    edits.change("", course_questions.leave_out, question, False)

with st.card("All questions", caption="Hardest first. Click a heading to sort."):
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.selectbox(
            "Question to leave out",
            questions.question,
            index=None,
            format_func=lambda name: shorten(name, 200),
            placeholder="Choose any question to leave out",
            label_visibility="collapsed",
            width=460,
        )
        if name is not None:
            leave_out_button(view.room.questions.get_loc(name), "leave-out-chosen")
    evidence.question_table(questions.sort_values(["flag", "facility"], ascending=[False, True]), "questions", rows=10)
