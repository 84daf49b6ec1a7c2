"""Next steps for one student."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.teaching.level_reasons import level_reasons
from kt_core.teaching.levels import SECURE
from kt_core.teaching.markbook import ratio
from kt_core.teaching.questions import ease
from kt_core.teaching.standing import ENOUGH, EVIDENCE, PLENTY, SURE, Standing, log_odds, of_student
from kt_core.teaching.wording import marks, some

JUST_RIGHT = 0.7  # the chance of success at which practice stretches a student without defeating them


def profile(standing: Standing, student: str) -> pd.DataFrame:
    """A row a concept, in order: concept, mastery, low, high, level, points, maximum, answers, right, and three notes.

    A concept that is not assessed has no mastery. thin marks one whose level is not sure yet, untaught one that the
    class has not been taught, and because says in a few words why a level differs from the marks beside it.
    """
    room = standing.room
    code = standing.student_code(student)
    own = _own(standing, student, standing.cells)
    known = standing.assessed
    numbers = {name: np.where(known, getattr(standing, name)[code], np.nan) for name in ("mastery", "low", "high")}
    concepts = np.arange(len(own))
    evidence = {
        "level": standing.thresholds.levels(numbers["mastery"]),
        "points": own.points,
        "maximum": own.maximum,
        "answers": own.answers,
        "right": own.right,
        "thin": known & (own.thin | (own.answers == 0)),
        "untaught": room.untaught[code],
        "because": level_reasons(room, np.full_like(concepts, code), concepts, numbers["mastery"], standing.thresholds),
    }
    return pd.DataFrame({"concept": room.concepts} | numbers | evidence)


def root_gaps(standing: Standing, student: str) -> pd.DataFrame:
    """concept, mastery, points, maximum, answers, right, firm, path, blocks, reason; the best suggestion first.

    blocks lists the weak concepts that build on the gap, and path runs from the gap through as many of them as one
    chain can. A gap that is not firm is a thing to check, not a verdict.
    """
    own = _own(standing, student, standing.taught)
    concepts = standing.room.concepts
    roots = standing.named(of_student(standing.roots, standing.student_code(student)))
    weak = set(concepts[own.weak])
    secure = set(concepts[own.secure])
    unsettled = nx.subgraph_view(standing.room.graph, filter_node=lambda concept: concept not in secure)
    reached = [concepts[concepts.isin(nx.descendants(unsettled, root))].tolist() for root in roots.concept]
    table = roots[["concept", "mastery", *EVIDENCE, "firm"]].assign(
        path=[_path(unsettled, [root, *later], weak) for root, later in zip(roots.concept, reached, strict=True)],
        blocks=[tuple(concept for concept in later if concept in weak) for later in reached],
    )
    return table.assign(reason=[_gap_reason(row) for _, row in table.iterrows()])


def ready_to_learn(standing: Standing, student: str) -> pd.DataFrame:
    """concept, mastery, prerequisites, firm, reason: not yet secure, with every prerequisite secure.

    It is firm when each prerequisite has enough answers of its own. A concept with no prerequisite is left out,
    as is one that the class has not been taught.
    """
    code = standing.student_code(student)
    own = _own(standing, student, standing.cells)
    before, after, _ = standing.room.edges
    mastery = np.where(standing.assessed, standing.mastery[code], np.nan)
    secure = standing.thresholds.levels(mastery) == SECURE
    thin = own.thin | (own.answers == 0)
    needs = np.bincount(after, minlength=len(own))
    unmet = np.bincount(after, ~secure[before], len(own))
    doubts = np.bincount(after, thin[before], len(own))
    table = pd.DataFrame({"concept": standing.room.concepts, "mastery": mastery, "firm": doubts == 0})
    table = table[(needs > 0) & (unmet == 0) & ~secure & ~standing.room.untaught[code]]
    table = table.sort_values(["firm", "mastery"], ascending=False, ignore_index=True)
    table["prerequisites"] = [tuple(standing.room.graph.predecessors(concept)) for concept in table.concept]
    table["reason"] = [
        f"Builds on {some(names)}, which {_verb(firm, len(names))} secure{'' if firm else ' on few answers'}."
        for names, firm in zip(table.prerequisites, table.firm, strict=True)
    ]
    return table[["concept", "mastery", "prerequisites", "firm", "reason"]]


def to_check(standing: Standing, student: str) -> pd.DataFrame:
    """concept, mastery, points, maximum, answers, right, ask, reason: where `ask` more questions settle a doubt."""
    own = _own(standing, student, standing.taught)
    code = standing.student_code(student)
    before, after, _ = standing.room.edges
    concepts = np.arange(len(own))
    risk = standing.risk((code, concepts), own.answers)
    suspected = np.isin(concepts, of_student(standing.roots, code).concept)
    under_weak = np.isin(concepts, before[own.weak[after]])
    shaky = standing.assessed & (risk > 1 - SURE) & ((own.sound < ENOUGH) | own.weak)
    doubtful = ~own.firm & (own.sound < PLENTY) & (suspected | shaky | (under_weak & (own.answers == 0)))
    doubtful &= ~standing.room.untaught[code]
    table = pd.DataFrame({name: own[name] for name in EVIDENCE}).assign(
        concept=standing.room.concepts,
        mastery=np.where(standing.assessed, standing.mastery[code], np.nan),
        ask=(ENOUGH - own.sound).clip(1, 2),
        flagged=own.answers > own.sound,
        under_weak=under_weak,
        worth=4 * suspected + 2 * under_weak + (own.answers > 0) + np.where(standing.assessed, risk, 0),
    )
    table = table[doubtful].sort_values("worth", ascending=False, kind="stable", ignore_index=True)
    table["reason"] = [_doubt_reason(row) for row in table.itertuples()]
    return table[["concept", "mastery", *EVIDENCE, "ask", "reason"]]


def to_practise(standing: Standing, student: str) -> list[str]:
    """The concepts short of secure on which the student has lost marks, weakest first, except doubtful weak ones."""
    own = _own(standing, student, standing.taught)
    codes = np.flatnonzero((own.missed > 0) & ~own.secure & (own.firm | ~own.weak))
    return standing.room.concepts[codes[np.argsort(own.mastery[codes], kind="stable")]].tolist()


def practice(standing: Standing, student: str, concept: str, top: int = 3) -> pd.DataFrame:
    """question, quiz, chance, tried: the concept's questions at about the right difficulty, nearest first.

    It leaves out flagged questions, and those that the student got right the last time.
    """
    room = standing.room
    code = standing.student_code(student)
    questions = standing.questions
    own = standing.questions_on(concept)
    answers = questions.answers.to_numpy()[own]
    right = np.nan_to_num(questions.facility.to_numpy()[own]) * answers
    usual = ratio(right.sum() + 0.5, answers.sum() + 1)
    # A question that few have answered counts as typical of its concept.
    easier = ease(right + 4 * usual, answers + 4) - ease((answers + 4) * usual, answers + 4)
    tags = room.tag_matrix[own]
    chance = expit(tags @ log_odds(standing.mastery[code]) / tags.sum(axis=1) + easier)
    mine = standing.answers_of(student)
    latest = dict(zip(room.question[mine].tolist(), room.credit[mine].tolist(), strict=True))
    last = np.array([latest.get(question, np.nan) for question in own])
    order = np.argsort(abs(chance - JUST_RIGHT), kind="stable")
    best = order[((questions.flag == "").to_numpy()[own] & (last != 1))[order]][:top]
    names = {name: questions[name].array[own[best]] for name in ("question", "quiz")}
    return pd.DataFrame(names | {"chance": chance[best], "tried": ~np.isnan(last[best])})


def answers_on(standing: Standing, student: str, concepts: Sequence[str]) -> pd.DataFrame:
    """concept, question, quiz, points, maximum, marks (the credit): the answers on each concept, oldest first."""
    alone = standing.room.of_students([standing.student_code(student)])
    answer, concept = alone.tagged
    rows = np.concatenate([np.flatnonzero(concept == standing.concept_code(name)) for name in concepts])
    table = alone.answers().iloc[answer[rows]].rename(columns={"credit": "marks"})
    table = table.assign(concept=concept[rows], points=alone.points[answer[rows]], maximum=alone.maximum[answer[rows]])
    return standing.named(table[["concept", "question", "quiz", "points", "maximum", "marks"]])


def _own(standing: Standing, student: str, cells: pd.DataFrame) -> np.recarray:
    """The student's rows of `cells`, with an entry for every concept."""
    rows = of_student(cells, standing.student_code(student)).to_records(index=False)
    own = np.zeros(len(standing.room.concepts), rows.dtype)
    own[rows.concept] = rows
    return own.view(np.recarray)


def _path(graph: nx.DiGraph, concepts: list[str], weak: set[str]) -> tuple[str, ...]:
    """The shortest chain from the first of `concepts`, which are in order, that meets the most weak ones."""
    # For each concept: the weak ones met on the way, minus the length, and the chain.
    best: dict[str, tuple[int, int, tuple[str, ...]]] = {concepts[0]: (0, 0, (concepts[0],))}
    for concept in concepts[1:]:
        met, length, chain = max(best[before] for before in graph.predecessors(concept) if before in best)
        best[concept] = (met + (concept in weak), length - 1, (*chain, concept))
    return max(best.values())[2]


def _gap_reason(gap: pd.Series) -> str:
    reason = marks(gap.points, gap.maximum) + ("." if gap.firm else ", which does not settle it.")
    return reason + (f" It {'is' if gap.firm else 'may be'} holding back {some(gap.blocks)}." if gap.blocks else "")


def _doubt_reason(row: pd.Series) -> str:
    so_far = marks(row.points, row.maximum).capitalize()
    if row.flagged:
        return f"{so_far}, counting a question that is flagged."
    return f"{so_far}, and a weak concept builds on it." if row.under_weak else f"{so_far}."


def _verb(firm: bool, count: int) -> str:
    return (("look", "looks"), ("are", "is"))[firm][count == 1]
