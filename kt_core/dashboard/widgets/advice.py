"""The advice panels: three questions on the Class page, and next steps on the Student page."""

from functools import partial

import pandas as pd

from kt_core import teaching
from kt_core.dashboard.state.view import MasteryView
from kt_core.dashboard.widgets import evidence
from kt_core.dashboard.widgets.evidence import advice
from kt_core.dashboard.widgets.statements import Statement, card, cards
from kt_core.errors import counted
from kt_core.teaching.lesson import FELL, NEW, ROSE, Changes
from kt_core.teaching.levels import NEEDS_HELP
from kt_core.teaching.questions import CHECK_KEY
from kt_core.teaching.standing import CHECK_THIS
from kt_core.teaching.wording import marks, question_title, some
from kt_core.views.charts import short_names
from kt_core.views.scale import percent

SHOWN = 3  # statements on a card
_NAME_WIDTH = 40
_WHY = ["concept", "mastery", "reason"]


def three_questions(view: MasteryView) -> None:
    reteach, needs, changed = cards(3)
    with reteach:
        nothing, table = "No concept stands out as one to reteach.", advice(view, teaching.reteach)
        more = _more("Concepts to reteach", table, ["concept", "action", "needs_help", "students", "marks"])
        card("What should I reteach?", "school", "reteach", _reteach(view), nothing, more)
    with needs:
        nothing, table = "Nobody needs help on the evidence so far.", advice(view, teaching.needs_me)
        table = table.rename(columns={"concept": "start_with"})
        more = _more("Students who may need help", table, ["student", "weak", "right", "answers", "firm", "start_with"])
        card("Who needs me?", "front_hand", "needs-me", _needs_me(view), nothing, more)
    with changed:
        nothing = "These results have no dates or quiz names, so there is no last quiz to compare."
        card("What changed since the last quiz?", "trending_up", "changed", _changed(view), nothing)


def next_steps(view: MasteryView, student: str) -> None:
    start, ready, check, practise = cards(4)
    with start:
        more = _more("Root gaps", advice(view, teaching.root_gaps, student), _WHY)
        card("Start here", "foundation", "root-gaps", _root_gaps(view, student), "No gap shows so far.", more)
    with ready:
        nothing = "Nothing new has all its prerequisites secure."
        nothing = nothing if view.room.graph.edges else "Add prerequisites to see what can come next."
        more = _more("Ready to learn", advice(view, teaching.ready_to_learn, student), _WHY)
        card("Ready to learn", "rocket_launch", "ready", _ready(view, student), nothing, more)
    with check:
        more = _more("Concepts to check", advice(view, teaching.to_check, student), _WHY)
        card(CHECK_THIS, "help", "to-check", _to_check(view, student), "No possible gap needs checking.", more)
    with practise:
        card(
            "Questions to try", "edit_note", "practice", _practice(view, student), "No question on file fits just now."
        )


def gap_path(view: MasteryView, student: str) -> tuple[str, ...]:
    """From the student's first root gap through the weak concepts that it holds back. An untagged quiz is no root."""
    standing, path = evidence.standing(view), next(iter(advice(view, teaching.root_gaps, student).path), ())
    return () if path and standing.untagged[standing.concept_code(path[0])] else path


def gap_is_firm(view: MasteryView, student: str, root: str) -> bool:
    return bool(advice(view, teaching.root_gaps, student).set_index("concept").firm[root])


def short_name(view: MasteryView, concept: str) -> str:
    return view.cached("short names", lambda: short_names(view.room.concepts, _NAME_WIDTH))[concept]


def _more(title: str, table: pd.DataFrame, columns: list[str]) -> Statement | None:
    show = partial(evidence.table, table[columns], title.lower().replace(" ", "-"), rows=10)
    return Statement(title, "The most useful come first.", show, f"All {len(table):,}") if len(table) > SHOWN else None


def _reteach(view: MasteryView) -> list[Statement]:
    """A flagged key comes first, since it can make a concept look weak. An untagged quiz is retaught by question."""
    standing, table = evidence.standing(view), advice(view, teaching.reteach)
    flagged = standing.questions[standing.questions.flag == CHECK_KEY].sort_values("facility")
    statements = [_question(row, row.flag) for _, row in flagged.head(1).iterrows()]
    tagged = table[~table.concept.isin(view.room.concepts[standing.untagged])]
    statements += [_concept(view, row) for row in tagged.head(SHOWN).itertuples()]
    statements += [_question(row, "Go over") for _, row in advice(view, teaching.most_missed).head(SHOWN).iterrows()]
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
    table, standing = advice(view, teaching.needs_me), evidence.standing(view)
    statements = []
    for row in table.head(SHOWN).itertuples():
        score = marks(row.right, row.answers)
        story = f"{'Needs' if row.firm else 'May need'} help with {counted(row.weak, 'concept')}, with {score}."
        start = short_name(view, row.concept)
        detail = f"Start with {start}" if row.firm_start else f"Check {start} first"
        tag = counted(row.weak, "weak concept")
        if standing.untagged[standing.concept_code(row.concept)]:
            where = f" in {start if row.weak == 1 else counted(row.weak, 'weak area')}" * (len(view.room.concepts) > 1)
            detail, story, tag = score + where, "", ""
        show = partial(evidence.of_student, view, row.student)
        statements.append(Statement(row.student, detail, show, tag if row.firm else CHECK_THIS, story))
    return statements


def _changed(view: MasteryView) -> list[Statement]:
    changes = advice(view, teaching.changes)
    if changes.quiz is None:
        return []
    standing, everything = evidence.standing(view), partial(evidence.of_changes, changes)
    concepts = changes.concepts[~changes.concepts.concept.isin(view.room.concepts[standing.untagged])]
    moved = [
        _concept_change(view, row) for row in concepts[concepts.verdict.isin([ROSE, FELL])].head(SHOWN).itertuples()
    ]
    first = [_concept_change(view, row) for row in concepts[concepts.verdict == NEW].head(SHOWN).itertuples()]
    students = [
        Statement(some(names.tolist()), f"Did much {way} than usual", everything)
        for verdict, way in ((FELL, "worse"), (ROSE, "better"))
        if len(names := changes.students.student[changes.students.verdict == verdict])
    ]
    overall = Statement(changes.quiz, _overall(changes), everything)
    return [overall, *moved[:1], *students[:1], *moved[1:], *students[1:], *first][:SHOWN]


def _overall(changes: Changes) -> str:
    before = "" if pd.isna(changes.marks_before) else f" (last time {percent(changes.marks_before)})"
    absent = f" · {len(changes.absent):,} absent" if changes.absent else ""
    return f"The class scored {percent(changes.marks)}{before}{absent}"


def _concept_change(view: MasteryView, row: pd.Series) -> Statement:
    detail = f"First tested, and scored {percent(row.after)}"
    if row.verdict != NEW:
        detail = f"Marks {row.verdict.lower()} from {percent(row.before)} to {percent(row.after)}"
    tag = {ROSE: "↑ Up", FELL: "↓ Down"}.get(row.verdict, NEW)
    return Statement(row.concept, detail, partial(evidence.of_trend, view, row.concept), tag)


def _root_gaps(view: MasteryView, student: str) -> list[Statement]:
    statements = []
    for gap in advice(view, teaching.root_gaps, student).head(SHOWN).itertuples():
        held = f" · {'holds' if gap.firm else 'may hold'} back {len(gap.blocks):,}" if gap.blocks else ""
        story = gap.reason + (f" The path: {' → '.join(gap.path)}." if len(gap.path) > 1 else "")
        show = partial(evidence.of_answers, view, student, (gap.concept, *gap.blocks))
        tag = "" if gap.firm else CHECK_THIS
        statements.append(Statement(gap.concept, marks(gap.right, gap.answers) + held, show, tag, story))
    return statements


def _ready(view: MasteryView, student: str) -> list[Statement]:
    table = advice(view, teaching.ready_to_learn, student)
    table = table[~table.concept.isin(advice(view, teaching.root_gaps, student).concept)]
    return [
        Statement(
            row.concept,
            "Its prerequisites are secure" if row.firm else "Its prerequisites look secure",
            partial(evidence.of_answers, view, student, (row.concept, *row.prerequisites)),
            story=row.reason,
        )
        for row in table.head(SHOWN).itertuples()
    ]


def _to_check(view: MasteryView, student: str) -> list[Statement]:
    return [
        Statement(
            row.concept,
            f"{marks(row.right, row.answers).capitalize()} · ask {row.ask} more",
            partial(evidence.of_answers, view, student, (row.concept,)),
            story=f"{row.reason} {counted(row.ask, 'more question')} would help to settle it.",
        )
        for row in advice(view, teaching.to_check, student).head(SHOWN).itertuples()
    ]


def _practice(view: MasteryView, student: str) -> list[Statement]:
    """The best question for each concept to work on or, with none, to check or practise; and then the second best."""
    gaps, ready, doubts = (
        advice(view, step, student).concept.tolist()
        for step in (teaching.root_gaps, teaching.ready_to_learn, teaching.to_check)
    )
    concepts = list(dict.fromkeys(gaps + ready or doubts or advice(view, teaching.to_practise, student)))
    offers: dict[str, tuple[int, Statement]] = {}
    for concept in concepts[:SHOWN]:
        table = advice(view, teaching.practice, student, concept)
        for row in table.itertuples():
            story = f"The chance of getting it right is about {percent(row.chance)}. These suit {concept} best:"
            show = partial(evidence.of_practice, table)
            statement = Statement(
                question_title(row.question, row.quiz), f"On {short_name(view, concept)}", show, story=story
            )
            offers.setdefault(row.question, (row.Index, statement))
    return [statement for _, statement in sorted(offers.values(), key=lambda offer: offer[0])[:SHOWN]]
