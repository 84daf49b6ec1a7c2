"""The three questions before a lesson: what to reteach, who needs me, and what changed since the last quiz."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.teaching.concept import concept_summary, held_back
from kt_core.teaching.questions import ratio
from kt_core.teaching.standing import CHECK_THIS, ENOUGH, Standing

WHOLE_CLASS, SMALL_GROUP = "Whole class", "Small group"
MOST_OF_A_GROUP = 0.4  # with a larger share in need of help, a concept is one for the whole class
FEWEST_STUDENTS = 5  # who must have answered before anything is said firmly about a class
ROSE, FELL, STEADY, NEW = "Rose", "Fell", "No clear change", "New"
NOTICEABLE = 0.1  # a smaller change in marks is never reported, however many students show it


def reteach(standing: Standing) -> pd.DataFrame:
    """The rows of `concept_summary` on which two or more students need help, best first.

    It adds firm, action and holds_back: how many later concepts are also weak for two or more of those students.

    Whole-class needs come first. Each student who needs help counts once, and again for every weak concept of theirs
    that builds on this one, so foundations come before what they hold back. The action is "Check this" with few
    students, about one answer each, or half the answers on flagged questions.
    """
    table, size = concept_summary(standing), len(standing.room.students)
    table = table[table.needs_help >= min(2, size)]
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
    room, table = standing.room, standing.questions
    untagged = standing.untagged[room.tag_concept[room.tag_start[:-1]]][room.question]
    latest = untagged & (standing.timeline.occasion == standing.timeline.occasion[untagged].max(initial=-1))
    table = table[np.bincount(room.question[latest], minlength=len(table)) >= min(FEWEST_STUDENTS, len(room.students))]
    return table[(table.flag == "") & (table.facility <= 2 / 3)].sort_values("facility", ignore_index=True)


def needs_me(standing: Standing) -> pd.DataFrame:
    """student, weak, answers, right, firm, concept, firm_start: those with a weak concept, in most need first.

    weak counts their concepts at Needs help, and answers and right are their marks on those. Several thin concepts
    together are firm once five marks have been lost on them. concept is their first root gap, and firm_start whether
    that one has enough evidence by itself.
    """
    cells = standing.cells[standing.cells.weak]
    cells = cells.assign(need=(standing.thresholds.secure - cells.mastery) * (cells.missed > 0))
    table = cells.groupby("student")[["weak", "answers", "right", "missed", "firm", "need"]].sum()
    table = table.assign(firm=(table.firm > 0) | (table.missed >= 5))[table.missed > 0]
    first = standing.roots.groupby("student")[["concept", "firm"]].first()
    table = table.join(first.rename(columns={"firm": "firm_start"})).reset_index()
    table = table.sort_values(["firm", "need"], ascending=False)
    return standing.named(table[["student", "weak", "answers", "right", "firm", "concept", "firm_start"]])


class Changes(NamedTuple):
    """The last quiz against what came before. Marks are the mean credit, and never a model's estimate."""

    quiz: str | None  # None when the answers have neither quizzes nor dates
    concepts: pd.DataFrame  # concept, students, before, after, change, verdict: the largest real changes first
    students: pd.DataFrame  # student, answers, before, after, change, verdict: likewise
    absent: list[str]  # students with no answer in it
    marks: float  # the class's, in the last quiz
    marks_before: float  # in the one before it, or NaN


def changes(standing: Standing) -> Changes:
    """A verdict of Rose or Fell needs a change of ten points that chance would seldom give."""
    room, (labels, occasion) = standing.room, standing.timeline
    latest = (occasion == len(labels) - 1) & (occasion >= 0)
    previous = (occasion == len(labels) - 2) & (occasion >= 0)
    sat = np.bincount(room.student[latest], minlength=len(room.students)) > 0
    return Changes(
        labels[-1] if len(labels) else None,
        standing.named(_concept_changes(standing)),
        standing.named(_student_changes(standing, latest)),
        room.students[~sat].tolist() if len(labels) else [],
        *(float(ratio(room.credit[chosen].sum(), chosen.sum())) for chosen in (latest, previous)),
    )


def _concept_changes(standing: Standing) -> pd.DataFrame:
    """Each student's marks in the last quiz, against their own in the last earlier quiz that had the concept.

    Flagged questions are left out, since a wrong key would look like a slump.
    """
    room, (answer, concept) = standing.room, standing.room.tagged
    cell = room.student[answer].astype(np.int64) * len(room.concepts) + concept
    log = pd.DataFrame({"cell": cell, "occasion": standing.timeline.occasion[answer], "credit": room.credit[answer]})
    last = len(standing.timeline.labels) - 1
    tested_before = np.unique(concept[log.occasion != last])
    log = log[standing.sound[answer] & (log.occasion >= 0)]
    now = log.occasion == last
    pairs = log[now].groupby("cell").credit.mean().to_frame("after")
    log = log[~now & log.cell.isin(pairs.index)]
    pairs["before"] = log[log.occasion == log.groupby("cell").occasion.transform("max")].groupby("cell").credit.mean()
    pairs = pairs.assign(concept=pairs.index % len(room.concepts), change=pairs.after - pairs.before)
    pairs = pairs[pairs.before.notna() | (pairs.groupby("concept").before.transform("count") == 0)]
    by_concept = pairs.groupby("concept")
    table = by_concept[["before", "after", "change"]].mean()
    table.insert(0, "students", by_concept.size())
    # The floor keeps a few students who happen to agree from looking like certainty.
    error = by_concept.change.std().fillna(1).clip(lower=0.25) / np.sqrt(table.students)
    table = _judged(table, np.where(table.students >= ENOUGH, 2 * error, np.inf))
    return table.assign(verdict=table.verdict.mask(table.before.isna() & table.concept.isin(tested_before), STEADY))


def _student_changes(standing: Standing, latest: np.ndarray) -> pd.DataFrame:
    """Against the class's marks on the same questions, so that a hard quiz is not taken for everyone's slump."""
    room, occasion = standing.room, standing.timeline.occasion
    paper = pd.factorize(room.question.astype(np.int64) * 2 + latest)[0]
    lead = room.credit - (np.bincount(paper, room.credit) / np.bincount(paper))[paper]

    def means(chosen: np.ndarray) -> tuple[np.ndarray, ...]:
        count = np.bincount(room.student, chosen)
        return count, *(ratio(np.bincount(room.student, values * chosen), count) for values in (room.credit, lead))

    (answers, after, lead_after), (earlier, before, lead_before) = means(latest), means(~latest & (occasion >= 0))
    table = pd.DataFrame({"answers": answers.astype(int), "before": before, "after": after})
    table["change"] = lead_after - lead_before
    # Thirty students are thirty chances of a fluke, hence the wider margin. Their own marks must have moved too.
    margin = 2.5 * lead.std() * np.sqrt(ratio(answers + earlier, answers * earlier))
    clear = (np.minimum(answers, earlier) >= ENOUGH) & (np.sign(table.change) * (after - before) >= NOTICEABLE)
    return _judged(table.rename_axis("student")[answers > 0], np.where(clear, margin, np.inf)[answers > 0])


def _judged(table: pd.DataFrame, margin: np.ndarray) -> pd.DataFrame:
    real = table.change.abs() >= np.maximum(margin, NOTICEABLE)
    verdict = np.select([table.before.isna(), ~real, table.change > 0], [NEW, STEADY, ROSE], FELL)
    order = np.lexsort((table.after, -table.change.abs().fillna(1), ~real))
    return table.assign(verdict=verdict).iloc[order].reset_index()
