"""The two questions before a lesson: what to reteach, and who needs me."""

import numpy as np
import pandas as pd

from kt_core.teaching.concept import concept_summary, held_back
from kt_core.teaching.standing import CHECK_THIS, ENOUGH, EVIDENCE, Standing

WHOLE_CLASS = "Whole class"
SMALL_GROUP = "Small group"
MOST_OF_A_GROUP = 0.4  # with a larger share in need of help, a concept is one for the whole class
FEWEST_STUDENTS = 5  # who must have answered before anything is said firmly about a class
MOST_NAMED = 5  # students whom a teacher can reach in one lesson
LOST_OVER_THIN_CONCEPTS = 5  # answers missed, at which several thin concepts together are firm


def reteach(standing: Standing) -> pd.DataFrame:
    """The rows of `concept_summary` on which two or more students who were taught it need help, best first.

    It adds firm, action and holds_back: how many later concepts are also weak for two or more of those students.

    Whole-class needs come first. Each student who needs help counts once, and again for every weak concept of theirs
    that builds on this one, so foundations come before what they hold back. The action is "Check this" with few
    students, about one answer each, or half the answers on flagged questions.
    """
    size = len(standing.room.students)
    in_need = np.bincount(standing.taught.concept, standing.taught.weak, len(standing.room.concepts))
    table = concept_summary(standing)[in_need >= min(2, size)]
    sound = table.answers - table.flagged_answers
    firm = (table.students >= min(FEWEST_STUDENTS, size)) & (sound > table.answers / 2)
    firm &= sound >= np.maximum(1.5 * table.students, ENOUGH)
    whole = firm & (table.needs_help >= MOST_OF_A_GROUP * table.students)
    table = table.assign(firm=firm, action=np.select([whole, firm], [WHOLE_CLASS, SMALL_GROUP], CHECK_THIS))
    behind = held_back(standing)
    table["holds_back"] = (behind >= min(2, size)).sum(axis=1)[table.index]
    worth = table.needs_help + behind.sum(axis=1)[table.index]
    return table.iloc[np.lexsort((-worth, ~whole, ~firm))].reset_index(drop=True)


def most_missed(standing: Standing) -> pd.DataFrame:
    """The rows of `question_analysis` to go over in place of concepts, for the latest quiz that has no tags.

    They are its unflagged questions on which a third or more of the marks were lost, hardest first.
    """
    room = standing.room
    table = standing.questions
    untagged = standing.untagged[room.tag_concept[room.tag_start[:-1]]][room.question]
    latest = untagged & (standing.timeline.occasion == standing.timeline.occasion[untagged].max(initial=-1))
    table = table[np.bincount(room.question[latest], minlength=len(table)) >= min(FEWEST_STUDENTS, len(room.students))]
    return table[(table.flag == "") & (table.facility <= 2 / 3)].sort_values("facility", ignore_index=True)


def needs_me(standing: Standing) -> pd.DataFrame:
    """student, weak, points, maximum, answers, right, firm, concept, firm_start, named: those with a weak concept.

    weak counts their concepts at Needs help, and the marks are those on them. named marks the few, listed first, with
    the most need that reteaching the whole class will not meet. concept is where to start with them: their first root
    gap, passing over what the whole class needs. firm_start is whether that one has enough evidence by itself.
    """
    cells = standing.taught[standing.taught.weak]
    shared = _for_everyone(standing)
    need = (standing.thresholds.secure - cells.mastery) * (cells.missed > 0)
    cells = cells.assign(need=need, own_need=need.where(~shared[cells.concept], 0))
    table = cells.groupby("student")[["weak", *EVIDENCE, "missed", "firm", "need", "own_need"]].sum()
    table["firm"] = (table.firm > 0) | (table.missed >= LOST_OVER_THIN_CONCEPTS)
    table = table[table.missed > 0].join(_starts(standing, shared))
    few = table[table.own_need > 0].sort_values(["firm", "own_need", "need"], ascending=False).head(MOST_NAMED)
    table["named"] = table.index.isin(few.index)
    table = table.reset_index().sort_values(["named", "firm", "need"], ascending=False)
    return standing.named(table[["student", "weak", *EVIDENCE, "firm", "concept", "firm_start", "named"]])


def _for_everyone(standing: Standing) -> np.ndarray:
    """[concepts]: true for those to reteach to the whole class. An untagged quiz is not a thing to reteach."""
    table = reteach(standing)
    return standing.room.concepts.isin(table.concept[table.action == WHOLE_CLASS]) & ~standing.untagged


def _starts(standing: Standing, shared: np.ndarray) -> pd.DataFrame:
    """concept, firm_start, by student: their first weak root gap outside the `shared` concepts, or else their first."""
    roots = standing.roots
    own_first = pd.concat([roots[roots.weak & ~shared[roots.concept]], roots])
    return own_first.groupby("student")[["concept", "firm"]].first().rename(columns={"firm": "firm_start"})
