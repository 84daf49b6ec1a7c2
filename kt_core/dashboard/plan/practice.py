"""The course's practice, a concept at a time: its questions and its links."""

import math

import streamlit as st

from kt_core.classroom import limits
from kt_core.dashboard.plan import readings
from kt_core.dashboard.state import kept, links, samples, session
from kt_core.dashboard.state.view import MasteryView
from kt_core.dashboard.widgets import edits, parts
from kt_core.dashboard.widgets.download import shows_dialog
from kt_core.dashboard.widgets.escaping import escape
from kt_core.errors import DataError, counted
from kt_core.importing import Upload
from kt_core.importing.pictures import Picture, read_picture
from kt_core.importing.practice import read_practice
from kt_core.records import concepts, practice, questions
from kt_core.teaching.bank import Item
from kt_core.teaching.wording import some

QUESTIONS_A_PAGE = 12
_PICTURES = ["png", "jpg", "jpeg", "gif", "webp"]
_PREVIEW_ROWS = 200
_MEGABYTE = 1_000_000


def draw(view: MasteryView) -> None:
    bank = readings.bank(view)
    names = view.room.concepts[~bank.standing.untagged].tolist()
    if not names:
        st.markdown("Practice belongs to concepts, and this course has none yet.")
        links.to("tags", "Tag the questions")
        return
    planned = [name for name in readings.proposal(view).plan.lessons(view.room.students) if name in names]
    with st.container(horizontal=True, vertical_alignment="center"):
        choice = kept.choice("practice-concept", names, next(iter(planned), None))
        concept = st.selectbox("Concept", names, label_visibility="collapsed", **choice)
        if st.button("Add a question", icon=":material/add:", type="primary", disabled=view.projector):
            _edit_question(concept, None, None)
        if shows_dialog("upload-practice", st.button("Upload many", icon=":material/upload:", disabled=view.projector)):
            _upload(concept)
    with st.container(key="side-by-side"):
        left, right = st.columns([2, 1])
    with left.container(border=True, gap="xsmall", key="practice-questions"):
        _questions(view, concept)
    with right.container(border=True, gap="xsmall", key="practice-links"):
        _links(view, concept)


def _questions(view: MasteryView, concept: str) -> None:
    bank = readings.bank(view)
    codes = bank.standing.questions_on(concept).tolist()
    st.markdown(f"**{counted(len(codes), 'question')}**")
    if not codes:
        st.caption("Add a few, and they will appear on the sheets of the students who need them.")
    pages = math.ceil(len(codes) / QUESTIONS_A_PAGE)
    rows = st.container(gap=None)
    number = st.pagination(pages, key=f"practice-page-{kept.digest(concept)}-{pages}") if pages > 1 else 1
    newest_first = sorted(codes, key=lambda code: (bool(view.room.sources[code].quiz), -code))
    for code in newest_first[(number - 1) * QUESTIONS_A_PAGE : number * QUESTIONS_A_PAGE]:
        item = bank.item(code)
        with rows.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"practice-row-{code}"):
            st.markdown(_line(item, bank.why_not_used(code)), width="stretch")
            if st.button("Edit", f"edit-question-{code}", type="tertiary", disabled=view.projector):
                ledger = edits.ledger()
                question = questions.heads(ledger)[questions.ids_of(ledger, view.room.sources[code])[0]]
                _edit_question(concept, question, item)


def _line(item: Item, why_not_used: str) -> str:
    answer = f"Answer: {' or '.join(item.answers)}" if item.answers else "No answer yet"
    notes = [answer if item.text else "No wording yet", "With a picture" * bool(item.picture), why_not_used]
    return f"{escape(item.text or item.title)}  \n:small[:gray[{escape(' · '.join(filter(None, notes)))}]]"


def _links(view: MasteryView, concept: str) -> None:
    st.markdown("**Links and codes**")
    own = readings.bank(view).materials.links.get(concept, ())
    if view.projector:
        st.text("\n".join(own) or "None yet.")
        return
    typed = st.text_area(
        "Links and codes",
        "\n".join(own),
        key=edits.fresh(f"links-{kept.digest(repr((view.id, concept, own)))}"),
        placeholder="One to a line, such as a web address or Textbook p. 42",
        label_visibility="collapsed",
        height=150,
    )
    st.caption("They print on the sheets as text. Trellis never opens them.")
    if st.button("Save the links"):
        edits.change("", practice.set_links, concept, typed.splitlines())


@st.dialog("Question")
def _edit_question(concept: str, question: int | None, item: Item | None) -> None:
    st.caption(escape(concept if item is None or item.text else item.title))
    text = st.text_area("Question", item.text if item else "", max_chars=limits.PRACTICE_LENGTH)
    answer = st.text_input("Answer", " | ".join(item.answers) if item else "", autocomplete="off")
    picture = item.picture if item else None
    if picture is not None:
        st.html(f'<img class="question-picture" alt="The picture" src="{picture.address}">')
        picture = picture if st.checkbox("Keep this picture", True) else None
    file = st.file_uploader("Picture, if it needs one", _PICTURES, max_upload_size=limits.PICTURE_BYTES // _MEGABYTE)
    try:
        new: Picture | None = None if file is None else read_picture(Upload(file.name, file.getvalue()))
    except DataError as error:
        parts.problem(error)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save the question", type="primary"):
            if question is None:
                edits.change("", practice.add_question, concept, text, answer, new)
            else:
                edits.change("", practice.revise, question, text, answer, new or picture)
        removable = question is not None and practice.can_remove(edits.ledger(), question)
        if removable and st.button("Remove this question", type="tertiary", icon=":material/delete:"):
            edits.change("", practice.remove, question)


@st.dialog("Upload practice", width="medium")
def _upload(concept: str) -> None:
    st.markdown("A CSV or a workbook, with the columns **concept**, **question**, **answer** and **link**.")
    file = st.file_uploader("File of practice", label_visibility="collapsed")
    if file is None:
        parts.download("An example", lambda: samples.template("practice.csv"), "practice.csv", quiet=True)
        return
    before = edits.ledger()
    try:
        table = read_practice(Upload(file.name, file.getvalue()), session.real(concept))
        after = practice.add_table(before, table)
    except DataError as error:
        parts.problem(error)
        return
    st.dataframe(table.head(_PREVIEW_ROWS), hide_index=True, height=220)
    if after is before:
        st.info("The course has all of this already.")
        return
    if new := [name for name in concepts.by_name(after) if name not in concepts.by_name(before)]:
        st.warning(f"This makes {counted(len(new), 'new concept')}: {escape(some(new))}. Check the spelling.")
    if st.button(f"Add {counted(len(table), 'row')}", type="primary"):
        edits.change("", practice.add_table, table)
