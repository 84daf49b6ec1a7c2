"""Did it work? The rechecks that wait for marks, and the verdict on each lesson."""

import math
from datetime import date, timedelta
from itertools import islice

import streamlit as st

from kt_core.dashboard.plan import readings, recording
from kt_core.dashboard.state import kept, links, session
from kt_core.dashboard.state.view import MasteryView
from kt_core.dashboard.widgets import edits, evidence, parts
from kt_core.dashboard.widgets.download import shows_dialog
from kt_core.dashboard.widgets.escaping import escape
from kt_core.dashboard.widgets.statements import badge
from kt_core.errors import counted, listed
from kt_core.records import lessons, questions
from kt_core.records.rows import Asked, Reteach
from kt_core.teaching.bank import Item
from kt_core.teaching.rechecks import QUESTIONS_A_CONCEPT, USUAL_LENGTH, settling
from kt_core.teaching.verdict import CANNOT_TELL, NOT_YET, WAITING, WORKED, Verdict
from kt_core.views.charts import shorten
from kt_core.views.gift import gift_file
from kt_core.views.handouts import recheck_pdf
from kt_core.views.report_text import day

LESSONS_A_PAGE = 6
MOST_FOLLOWED = 30  # of the latest lessons, which may ask for more questions
FOLLOWED_FOR = timedelta(weeks=16)
_MOST_NAMES = 12
_QUESTION_WIDTH = 60


def draw(view: MasteryView) -> None:
    rows = readings.recorded(view)
    waiting = [paper for paper in lessons.waiting_rechecks(edits.ledger()) if any(row.recheck == paper for row in rows)]
    for paper in waiting:
        _recheck(view, paper, [row for row in rows if row.recheck == paper])
    followed = [row for row in rows[:MOST_FOLLOWED] if row.recheck not in waiting]
    asking = st.container(key="asking")

    # A lesson with no marks yet is already in its recheck's box.
    rows = [row for row in rows if row.recheck not in waiting or readings.verdict(view, row).outcome != WAITING]
    cards = st.container()
    if not rows and not waiting:
        cards.markdown(
            "After a lesson, click **I taught this**. Trellis sets a short recheck, and says here whether it worked."
        )
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        if st.button("Record another lesson", icon=":material/add:", type="tertiary"):
            recording.other_lesson(view)
        pages = math.ceil(len(rows) / LESSONS_A_PAGE)
        number = st.pagination(pages, key=f"lessons-page-{pages}") if pages > 1 else 1
    for row in rows[(number - 1) * LESSONS_A_PAGE : number * LESSONS_A_PAGE]:
        with cards:
            _card(view, row, _wanted_questions(view, row) if row in followed else [])

    # Last, since it may have to judge many more lessons than the page shows.
    asks = ((row, codes) for row in followed if (codes := _wanted_questions(view, row)))
    if wanted := dict(islice(asks, USUAL_LENGTH // QUESTIONS_A_CONCEPT)):
        with asking:
            _ask_for_more(view, wanted)


def students_table(view: MasteryView, verdict: Verdict) -> None:
    table = verdict.students
    if view.filter.sections:
        table = table[table.student.isin(view.room.students)]
    headings = {"outcome": "Verdict", "expected": st.column_config.NumberColumn("Without the lesson", format="%.1f")}
    evidence.table(table, "verdicts", rows=10, column_config=headings)
    st.caption("The last column is the marks that each was forecast to get on these questions without the lesson.")


def _recheck(view: MasteryView, paper: int, rows: list[Reteach]) -> None:
    ledger = edits.ledger()
    title = session.shown(ledger.papers[paper].name)
    asked = questions.on_paper(ledger, paper)
    concepts = dict.fromkeys(readings.verdict(view, row).lesson.concept for row in rows)

    def printed() -> bytes:
        return recheck_pdf(_items(view, asked), asked, title, view.name, view.names)

    with st.container(key=f"recheck-{paper}", gap="xsmall"):
        with st.container(key=f"eyebrow-recheck-{paper}"):
            st.caption("Waiting for marks")
        st.subheader(escape(title), anchor=False)
        st.markdown(f"{counted(len(asked), 'question')}, to check {escape(listed(concepts))}.")
        with st.container(horizontal=True, vertical_alignment="center"):
            parts.download("Print the recheck", printed, f"{title}.pdf", f"recheck-{paper}", primary=True)
            if st.button("Type the marks", f"type-{paper}", icon=":material/edit:"):
                kept.put("quiz", paper)
                links.go("quizzes")
            parts.download(
                "GIFT for Moodle",
                lambda: gift_file(_items(view, asked), title, view.names),
                f"{title}.gift.txt",
                f"gift-{paper}",
                quiet=True,
            )
            if unmarked := [row for row in rows if readings.verdict(view, row).outcome == WAITING]:
                _remove_button(unmarked, f"remove-recheck-{paper}")


def _items(view: MasteryView, asked: list[Asked]) -> list[Item]:
    """One that the teacher has since added with no concept, or has left out, is not among the class's questions."""
    ledger = edits.ledger()
    head = questions.heads(ledger)
    code = {source.key: code for code, source in enumerate(view.workspace.room.sources)}
    codes = [code.get(questions.sources(ledger)[head[own.id]].key) for own in asked]
    bank = readings.bank(view)
    return [
        Item(own.label, own.text, (), (), None) if code is None else bank.item(code)
        for own, code in zip(asked, codes, strict=True)
    ]


def _wanted_questions(view: MasteryView, row: Reteach) -> list[int]:
    """Those that would say more about this lesson, if any would."""
    today = date.today()
    if date.fromisoformat(row.day) + FOLLOWED_FOR < today:
        return []
    verdict = readings.verdict(view, row)
    lesson = verdict.lesson
    if not verdict.wants_questions(today) or lesson.concept not in view.room.concepts:
        return []
    bank = readings.bank(view)
    known: dict[Reteach, list[int]] = view.cached(("settling", bank), dict)
    if row not in known:
        known[row] = settling(bank, lesson.concept, lesson.students)
    return known[row]


def _ask_for_more(view: MasteryView, wanted: dict[Reteach, list[int]]) -> None:
    rows = list(wanted)
    codes = list(dict.fromkeys(code for row in rows for code in wanted[row]))
    verdicts = [readings.verdict(view, row) for row in rows]
    lasting = dict.fromkeys(own.lesson.concept for own in verdicts if own.outcome == WORKED)
    unsure = dict.fromkeys(own.lesson.concept for own in verdicts if own.outcome != WORKED)
    aims = [f"whether the lesson on {listed(unsure)} worked"] * bool(unsure)
    aims += [f"whether the gain on {listed(lasting)} has lasted"] * bool(lasting)
    with st.container(horizontal=True, vertical_alignment="center", key="recheck-wanted"):
        st.markdown(f"{counted(len(codes), 'question')} would show {escape(', and '.join(aims))}.", width="stretch")
        if st.button("Set them as a recheck", type="primary"):
            asked = readings.real_questions(view, codes)
            edits.change("", lessons.set_recheck, [row.id for row in rows], asked, date.today())


def _card(view: MasteryView, row: Reteach, wanted: list[int]) -> None:
    verdict = readings.verdict(view, row)
    lesson = verdict.lesson
    with st.container(border=True, gap="xxsmall", key=f"verdict-{row.id}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"{badge(verdict.outcome)} **{escape(lesson.concept)}**", width="content")
            st.caption(f"{day(lesson.day)} · {counted(len(lesson.students), 'student')}", width="stretch")
            key = f"students-{row.id}"
            if shows_dialog(key, st.button("Each student", key, type="tertiary", icon=":material/table:")):
                st.dialog(escape(lesson.concept), width="medium")(_details)(view, row)
        st.markdown(verdict.reason)
        if verdict.later_reason:
            st.markdown(f"Weeks later: {badge(verdict.later)} {verdict.later_reason}")
        elif verdict.later_from is not None and date.today() < verdict.later_from:
            st.caption(f"From {day(verdict.later_from)}, Trellis will ask for a check that it has lasted.")
        behind = verdict.students.student[verdict.students.outcome == NOT_YET].tolist()
        if behind and verdict.outcome != NOT_YET:
            st.caption(f"**Not yet:** {escape(listed(behind[:_MOST_NAMES], len(behind)))}.")
        if wanted and CANNOT_TELL in (verdict.outcome, verdict.later):
            items = map(readings.bank(view).item, wanted)
            texts = [f"*{escape(shorten(item.text or item.title, _QUESTION_WIDTH))}*" for item in items]
            st.caption(f"**These would tell:** {' · '.join(texts)}")


def _details(view: MasteryView, row: Reteach) -> None:
    students_table(view, readings.verdict(view, row))
    _remove_button([row], "remove-lesson")


def _remove_button(rows: list[Reteach], key: str) -> None:
    if st.button("I did not teach this", key, type="tertiary", icon=":material/delete:"):
        edits.change("", lessons.remove, [row.id for row in rows])
