"""The advice panels: three questions on the Class page, and next steps on the Student page."""

from functools import partial

import pandas as pd

from kt_core import teaching
from kt_core.dashboard import evidence
from kt_core.dashboard.evidence import advice
from kt_core.dashboard.statements import Statement, card, cards
from kt_core.dashboard.view import MasteryView
from kt_core.teaching.lesson import FELL, NEW, ROSE, Changes
from kt_core.teaching.standing import CHECK_THIS
from kt_core.teaching.wording import counted, marks, some
from kt_core.views.charts import shorten
from kt_core.views.scale import percent

SHOWN = 3  # statements on a card
_NAME_WIDTH = 40


def three_questions(view: MasteryView) -> None:
    reteach, needs, changed = cards(3)
    with reteach:
        nothing = "No concept has two or more students who need help."
        card("What should I reteach?", "school", "reteach", _reteach(view), nothing)
    with needs:
        card("Who needs me?", "front_hand", "needs-me", _needs_me(view), "Nobody needs help on the evidence so far.")
    with changed:
        nothing = "These results have no dates or quiz names, so there is no last quiz to compare."
        card("What changed since the last quiz?", "trending_up", "changed", _changed(view), nothing)


def next_steps(view: MasteryView, student: str) -> None:
    start, ready, check, practise = cards(4)
    with start:
        card("Start here", "foundation", "root-gaps", _root_gaps(view, student), "No gap shows in the answers so far.")
    with ready:
        nothing = "Nothing new has all its prerequisites secure."
        nothing = nothing if view.room.graph.edges else "Add prerequisites to see what can come next."
        card("Ready to learn", "rocket_launch", "ready", _ready(view, student), nothing)
    with check:
        card(
            CHECK_THIS, "help", "to-check", _to_check(view, student), "There is no doubt that a question would settle."
        )
    with practise:
        card(
            "Questions to try", "edit_note", "practice", _practice(view, student), "No question on file fits just now."
        )


def gap_path(view: MasteryView, student: str) -> tuple[str, ...]:
    """From the student's first root gap through the weak concepts that it holds back."""
    return next(iter(advice(view, teaching.root_gaps, student).path), ())


def _reteach(view: MasteryView) -> list[Statement]:
    """A flagged key comes first, since it can make a concept look weak. An untagged quiz is retaught by question."""
    standing, table = evidence.standing(view), advice(view, teaching.reteach)
    flagged = standing.questions[standing.questions.flag != ""].sort_values("facility")
    statements = [_question(row, row.flag) for _, row in flagged.head(1).iterrows()]
    tagged = table[~table.concept.isin(view.room.concepts[standing.untagged])]
    statements += [_concept(view, row) for row in tagged.head(SHOWN).itertuples()]
    statements += [_question(row, "Go over") for _, row in advice(view, teaching.most_missed).head(SHOWN).iterrows()]
    return statements[:SHOWN]


def _concept(view: MasteryView, row: pd.Series) -> Statement:
    count = f"{row.needs_help:,} of {row.students:,} {'need' if row.firm else 'may need'} help"
    story = f"{count}, among those who have answered on it. They all scored {percent(row.marks)} between them."
    if row.root_for:
        story += f" For {row.root_for:,}, nothing earlier looks weak, so this is the place to start."
    if not row.firm:
        cause = "Some of those answers are to a flagged question" if row.flagged_answers else "There are few answers"
        story += f" {cause}, so ask another question or two before you reteach it."
    return Statement(row.concept, count, partial(evidence.of_concept, view, row.concept), row.action, story)


def _question(row: pd.Series, tag: str) -> Statement:
    detail = f"{percent(row.facility)} right, from {counted(row.students, 'student')}"
    return Statement(row.question, detail, partial(evidence.of_question, row), tag)


def _needs_me(view: MasteryView) -> list[Statement]:
    table, standing = advice(view, teaching.needs_me), evidence.standing(view)
    statements = []
    for row in table.head(SHOWN).itertuples():
        score = marks(row.right, row.answers)
        story = f"{'Needs' if row.firm else 'May need'} help with {counted(row.weak, 'concept')}, with {score}."
        detail = f"Start with {shorten(row.concept, _NAME_WIDTH)}"
        if standing.untagged[standing.concept_code(row.concept)]:
            detail = story = score.capitalize()
        show = partial(_among_others, view, row.student, table)
        statements.append(Statement(row.student, detail, show, "" if row.firm else CHECK_THIS, story))
    return statements


def _among_others(view: MasteryView, student: str, everyone: pd.DataFrame) -> None:
    evidence.of_student(view, student)
    evidence.of_needs(everyone)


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
    before = ", on a first quiz" if pd.isna(changes.marks_before) else f", after {percent(changes.marks_before)}"
    return f"The class scored {percent(changes.marks)}{before}" + (
        f" · {len(changes.absent):,} absent" if changes.absent else ""
    )


def _concept_change(view: MasteryView, row: pd.Series) -> Statement:
    detail = f"Tested for the first time, at {percent(row.after)}"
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
    """The best question for each of the concepts named on the other cards, and then the second best."""
    steps = teaching.root_gaps, teaching.to_check, teaching.ready_to_learn
    concepts = list(dict.fromkeys(name for step in steps for name in advice(view, step, student).concept[:SHOWN]))
    offers: dict[str, tuple[int, Statement]] = {}
    for concept in concepts[:SHOWN]:
        table = advice(view, teaching.practice, student, concept)
        for row in table.itertuples():
            story = f"The chance of getting it right is about {percent(row.chance)}. These suit {concept} best:"
            show = partial(evidence.of_practice, table)
            statement = Statement(row.question, f"On {shorten(concept, _NAME_WIDTH)}", show, story=story)
            offers.setdefault(row.question, (row.Index, statement))
    return [statement for _, statement in sorted(offers.values(), key=lambda offer: offer[0])[:SHOWN]]
