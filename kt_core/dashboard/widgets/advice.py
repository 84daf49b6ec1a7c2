"""The advice panels: three questions on the Class page, and next steps on the Student page."""

from datetime import date
from functools import partial
from itertools import islice

import pandas as pd
import streamlit as st

from kt_core import teaching
from kt_core.dashboard.plan import readings
from kt_core.dashboard.plan.verdicts import students_table
from kt_core.dashboard.state import links
from kt_core.dashboard.state.view import MasteryView
from kt_core.dashboard.widgets import evidence
from kt_core.dashboard.widgets.escaping import escape
from kt_core.dashboard.widgets.evidence import advice
from kt_core.dashboard.widgets.statements import Statement, card
from kt_core.errors import counted
from kt_core.teaching.change import FELL, NEW, ROSE, STEADY, Changes
from kt_core.teaching.levels import NEEDS_HELP
from kt_core.teaching.questions import CHECK_KEY
from kt_core.teaching.standing import CHECK_THIS
from kt_core.teaching.verdict import FADED, WAITING, WORKED, Verdict
from kt_core.teaching.wording import marks, percent, question_title, some
from kt_core.views.charts import short_names

SHOWN = 3  # statements on a card
STEPS_SHOWN = 4
_NAME_WIDTH = 40


def three_questions(view: MasteryView) -> None:
    reteach, needs, changed = st.columns(3)
    with reteach:
        table = advice(view, teaching.reteach)
        more = _more("Concepts to reteach", table, ["concept", "action", "needs_help", "students", "marks"])
        card("What should I reteach?", "school", "reteach", _reteach(view), "No concept stands out so far.", more)
    with needs:
        table = advice(view, teaching.needs_me).rename(columns={"concept": "start_with"})
        nothing = "Nobody needs help on the evidence so far."
        if len(table):
            nothing = "Reteaching the whole class covers everyone's weak concepts."
        columns = ["student", "weak", "points", "maximum", "firm", "start_with"]
        more = _more("Students whom the class's reteach will not cover", table[table.named], columns)
        card("Who needs me?", "front_hand", "needs-me", _needs_me(view), nothing, more)
    with changed:
        _third_card(view)


def next_steps(view: MasteryView, student: str) -> None:
    """One card, with a line a concept: root gaps, then what the student is ready for, then doubts and practice."""
    by_concept: dict[str, Statement] = {}
    for kind in (_root_gaps, _ready, _to_check, _to_practise):
        for statement in kind(view, student):
            by_concept.setdefault(statement.subject, statement)
    steps = list(by_concept.values())
    table = pd.DataFrame([(step.subject, step.tag, step.story) for step in steps], columns=["concept", "step", "why"])
    more = _more("Next steps", table, list(table), STEPS_SHOWN)
    card("Next steps", "footprint", "next-steps", steps[:STEPS_SHOWN], "No gap shows so far.", more)


def gap_path(view: MasteryView, student: str) -> tuple[str, ...]:
    """From the student's first root gap through the weak concepts that it holds back. An untagged quiz is no root."""
    standing = evidence.standing(view)
    path = next(iter(advice(view, teaching.root_gaps, student).path), ())
    return () if path and standing.untagged[standing.concept_code(path[0])] else path


def gap_is_firm(view: MasteryView, student: str, root: str) -> bool:
    return bool(advice(view, teaching.root_gaps, student).set_index("concept").firm[root])


def short_name(view: MasteryView, concept: str) -> str:
    return view.cached("short names", lambda: short_names(view.room.concepts, _NAME_WIDTH))[concept]


def _more(title: str, table: pd.DataFrame, columns: list[str], shown: int = SHOWN) -> Statement | None:
    show = partial(evidence.table, table[columns], "all-advice", rows=10)
    return Statement(title, "The most useful come first.", show, f"All {len(table):,}") if len(table) > shown else None


def _third_card(view: MasteryView) -> None:
    """The latest lessons' verdicts or, with none, what changed."""
    changes = "What changed since the last quiz?"
    nothing = "These results have no dates or quiz names, so there is no last quiz to compare."
    verdicts = (readings.verdict(view, row) for row in readings.recorded(view))
    latest = [_verdict(view, own) for own in islice((own for own in verdicts if own.outcome != WAITING), SHOWN)]
    if latest:
        more = Statement(changes, "", partial(_list_changes, view, nothing), "Last quiz")
        card(readings.VERDICTS, "task_alt", "verdicts", latest, "", more)
    else:
        card(changes, "trending_up", "changed", _changed(view), nothing)


def _list_changes(view: MasteryView, nothing: str) -> None:
    statements = _changed(view)
    for statement in statements:
        st.markdown(f"**{escape(statement.subject)}:** {escape(statement.story or statement.detail)}")
    if statements:
        statements[0].evidence()
    else:
        st.caption(nothing)


def _verdict(view: MasteryView, verdict: Verdict) -> Statement:
    def show() -> None:
        students_table(view, verdict)
        if st.button("Open in Plan", icon=links.PLACES["plan"].icon, type="tertiary"):
            readings.turn_to(view, readings.VERDICTS)
            links.go("plan")

    day = verdict.lesson.day
    detail = f"Retaught on {day.day} {day:%b}"
    if verdict.outcome == WORKED and verdict.wants_questions(date.today()):
        detail += " · has it lasted?"
    story = verdict.reason
    if verdict.later_reason:
        story += f" Weeks later: {verdict.later.lower()}. {verdict.later_reason}"
    tag = FADED if verdict.later == FADED else verdict.outcome
    return Statement(verdict.lesson.concept, detail, show, tag, story)


def _reteach(view: MasteryView) -> list[Statement]:
    """Concepts, then the questions of an untagged quiz. A flagged key takes a line only where one is spare."""
    standing = evidence.standing(view)
    table = advice(view, teaching.reteach)
    tagged = table[~table.concept.isin(view.room.concepts[standing.untagged])]
    statements = [_concept(view, row) for row in tagged.head(SHOWN).itertuples()]
    statements += [_question(row, "Go over") for _, row in advice(view, teaching.most_missed).head(SHOWN).iterrows()]
    flagged = standing.questions[standing.questions.flag == CHECK_KEY].sort_values("facility")
    statements += [_question(row, row.flag) for _, row in flagged.head(1).iterrows()]
    return statements[:SHOWN]


def _concept(view: MasteryView, row: pd.Series) -> Statement:
    count = f"{row.needs_help:,} of {row.students:,} {'need' if row.firm else 'may need'} help"
    story = f"Of the {row.students:,} students who have answered on it, {row.needs_help:,} are at {NEEDS_HELP}."
    story += f" The class has {percent(row.marks)} of the marks."
    if row.holds_back:
        count += f" · blocks {row.holds_back:,} more"
        story += f" Some of them are also weak on {counted(row.holds_back, 'later concept')}, which it may explain."
    if row.root_for:
        story += f" It is the root gap for {row.root_for:,}."
    if not row.firm:
        cause = "Some of those answers are to a flagged question" if row.flagged_answers else "There are few answers"
        story += f" {cause}, so ask another question or two before you reteach it."
    return Statement(row.concept, count, partial(evidence.of_concept, view, row.concept), row.action, story)


def _question(row: pd.Series, tag: str) -> Statement:
    detail = f"{counted(row.students, 'student')} scored {percent(row.facility)}"
    return Statement(question_title(row.question, row.quiz), detail, partial(evidence.of_question, row), tag)


def _needs_me(view: MasteryView) -> list[Statement]:
    table = advice(view, teaching.needs_me)
    standing = evidence.standing(view)
    statements = []
    for row in table[table.named].head(SHOWN).itertuples():
        score = marks(row.points, row.maximum)
        story = f"{'Needs' if row.firm else 'May need'} help with {counted(row.weak, 'concept')}, with {score}."
        start = short_name(view, row.concept)
        detail = f"Start with {start}" if row.firm_start else f"Check {start} first"
        tag = counted(row.weak, "weak concept")
        if standing.untagged[standing.concept_code(row.concept)]:
            where = f" in {start if row.weak == 1 else counted(row.weak, 'weak area')}" * (len(view.room.concepts) > 1)
            detail = score + where
            story = tag = ""
        show = partial(evidence.of_student, view, row.student)
        statements.append(Statement(row.student, detail, show, tag if row.firm else CHECK_THIS, story))
    return statements


def _changed(view: MasteryView) -> list[Statement]:
    standing = evidence.standing(view)
    changes = view.cached(("changes", standing), lambda: teaching.changes(standing, evidence.moves(view)))
    if changes.quiz is None:
        return []
    everything = partial(evidence.of_changes, changes)
    concepts = changes.concepts[~changes.concepts.concept.isin(view.room.concepts[standing.untagged])]
    concepts = concepts[concepts.verdict != STEADY]
    moved = [_concept_change(view, row) for row in concepts[concepts.verdict != NEW].head(SHOWN).itertuples()]
    first = [_concept_change(view, row) for row in concepts[concepts.verdict == NEW].head(SHOWN).itertuples()]
    students = [
        Statement(some(names.tolist()), f"Did much {way} than usual", everything)
        for verdict, way in ((FELL, "worse"), (ROSE, "better"))
        if len(names := changes.students.student[changes.students.verdict == verdict])
    ]
    overall = Statement(changes.quiz, _overall(changes), everything)
    return [overall, *moved[:1], *students[:1], *moved[1:], *students[1:], *first][:SHOWN]


def _overall(changes: Changes) -> str:
    before = "" if pd.isna(changes.marks_before) else f" ({percent(changes.marks_before)} on the same questions before)"
    absent = f" · {len(changes.absent):,} absent" if changes.absent else ""
    return f"The class scored {percent(changes.marks)}{before}{absent}"


def _concept_change(view: MasteryView, row: pd.Series) -> Statement:
    show = partial(evidence.of_trend, view, row.concept)
    if row.verdict == NEW:
        return Statement(row.concept, f"First tested, and scored {percent(row.after)}", show, NEW)
    moved = f"Marks {'rose' if row.change > 0 else 'fell'} from {percent(row.before)} to {percent(row.after)}"
    if row.verdict in (ROSE, FELL):
        story = f"{moved}. The questions do not explain it, so the change is real."
        return Statement(row.concept, moved, show, "↑ Real rise" if row.verdict == ROSE else "↓ Real fall", story)
    detail = f"{moved}, but the questions were new"
    story = (
        f"{detail}, and may just be {'easier' if row.change > 0 else 'harder'}. To tell, set a few earlier ones again."
    )
    return Statement(row.concept, detail, show, story=story)


def _root_gaps(view: MasteryView, student: str) -> list[Statement]:
    statements: list[Statement] = []
    for gap in advice(view, teaching.root_gaps, student).itertuples():
        held = f" · {'holds' if gap.firm else 'may hold'} back {len(gap.blocks):,}" if gap.blocks else ""
        story = gap.reason + (f" The path: {' → '.join(gap.path)}." if len(gap.path) > 1 else "")
        show = partial(evidence.of_step, view, student, (gap.concept, *gap.blocks))
        tag = "Work on" if statements else "Start here"
        detail = marks(gap.points, gap.maximum) + held
        statements.append(Statement(gap.concept, detail, show, tag if gap.firm else CHECK_THIS, story))
    return statements


def _ready(view: MasteryView, student: str) -> list[Statement]:
    return [
        Statement(
            row.concept,
            "Its prerequisites are secure" if row.firm else "Its prerequisites look secure",
            partial(evidence.of_step, view, student, (row.concept, *row.prerequisites)),
            "Ready to learn",
            row.reason,
        )
        for row in advice(view, teaching.ready_to_learn, student).itertuples()
    ]


def _to_check(view: MasteryView, student: str) -> list[Statement]:
    return [
        Statement(
            row.concept,
            f"{marks(row.points, row.maximum).capitalize()} · ask {row.ask} more",
            partial(evidence.of_step, view, student, (row.concept,)),
            CHECK_THIS,
            f"{row.reason} {counted(row.ask, 'more question')} would help to settle it.",
        )
        for row in advice(view, teaching.to_check, student).itertuples()
    ]


def _to_practise(view: MasteryView, student: str) -> list[Statement]:
    own = advice(view, teaching.profile, student).set_index("concept")
    statements = []
    for row in own.loc[advice(view, teaching.to_practise, student)].itertuples():
        detail = marks(row.points, row.maximum)
        show = partial(evidence.of_step, view, student, (row.Index,))
        statements.append(Statement(row.Index, detail, show, "Practise", f"{row.level}, with {detail}."))
    return statements
