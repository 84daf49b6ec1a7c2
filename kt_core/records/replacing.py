"""Which uploaded answers still stand. Uploads are kept whole and this is worked out, so any of them can be undone."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from kt_core.classroom.runs import compact, offsets, repeated
from kt_core.records import roster
from kt_core.records.answers import COLUMNS, NO_CHOICE, Answers
from kt_core.records.attempts import pair_answers, rest_of_attempts
from kt_core.records.ledger import Ledger, derived
from kt_core.records.references import by_id
from kt_core.records.rows import Log

STANDING = -1
WITHDRAWN = -2
NO_PAPER = 0


def every_answer(ledger: Ledger, logs: Sequence[Log]) -> pd.DataFrame:
    """The answers of these uploads, in order, with merges followed and corrected maxima applied.

    step, student, question, paper, sat_in, points, maximum, choice, time, and `replaced_by`: the position of the row
    that took its place, or STANDING, or WITHDRAWN.
    """
    uploads = [ledger.answers[log.step] for log in logs]
    columns = {name: _end_to_end([getattr(own, name) for own in uploads], kind) for name, kind in COLUMNS.items()}
    columns["step"] = _end_to_end([repeated(np.int32(log.step), len(ledger.answers[log.step])) for log in logs], "<i4")
    columns["paper"] = compact(paper_of(ledger)[columns["question"]])
    if any(student.merged_into for student in ledger.students):
        columns["student"] = by_id(ledger, roster.heads(ledger))[columns["student"]]
    if fixed := {asked.id: asked.maximum for asked in ledger.questions if asked.maximum_fixed}:
        corrected = by_id(ledger, fixed, float)[columns["question"]]
        columns["maximum"] = np.where(corrected > 0, corrected, columns["maximum"])
    answers = pd.DataFrame({**columns, "choice": _choices(uploads)}, copy=False)
    return pd.DataFrame({**answers, "replaced_by": _replacements(ledger, logs, answers)}, copy=False)


@derived("questions")
def paper_of(ledger: Ledger) -> np.ndarray:
    """By a question's id."""
    return by_id(ledger, {asked.id: asked.paper or NO_PAPER for asked in ledger.questions})


def papers_in(ledger: Ledger, step: int) -> set[int]:
    return set(paper_of(ledger)[list(ledger.answers[step].questions)].tolist())


def logs_of(ledger: Ledger, papers: Collection[int]) -> list[Log]:
    """The uploads that have answers to any of these papers."""
    wanted = {asked.id for asked in ledger.questions if (asked.paper or NO_PAPER) in papers}
    return [log for log in ledger.logs if not wanted.isdisjoint(ledger.answers[log.step].questions)]


def _end_to_end(columns: list[np.ndarray], kind: str) -> np.ndarray:
    """One upload's column is not copied: it may have ten million rows."""
    return columns[0] if len(columns) == 1 else np.concatenate([np.empty(0, kind), *columns])


def _choices(uploads: Sequence[Answers]) -> pd.Categorical:
    codes: dict[str, int] = {}
    columns = []
    for answers in uploads:
        if answers.choices:
            shared = [codes.setdefault(choice, len(codes)) for choice in answers.choices]
            columns.append(np.array([*shared, NO_CHOICE], np.int32)[answers.choice])
        else:
            columns.append(answers.choice)
    return pd.Categorical.from_codes(_end_to_end(columns, "<i4"), pd.Index(list(codes), dtype="str"), validate=False)


def _replacements(ledger: Ledger, logs: Sequence[Log], answers: pd.DataFrame) -> np.ndarray:
    if len(logs) < 2:
        return repeated(np.int32(STANDING), len(answers))
    replaced_by = np.full(len(answers), STANDING, np.int32)
    start = offsets([len(ledger.answers[log.step]) for log in logs])
    student = answers.student.to_numpy()
    sat = student.astype(np.int64) * ledger.next_id + answers.paper.to_numpy()
    absent = _absences(ledger)
    earlier: dict[int, set[int]] = defaultdict(set)  # by paper, the positions of its uploads so far
    for position, log in enumerate(logs):
        papers = papers_in(ledger, log.step)
        others = sorted(set().union(*(earlier[paper] for paper in papers)))
        for paper in papers:
            earlier[paper].add(position)
        if not (log.replaces and others):
            continue
        own = np.arange(start[position], start[position + 1])
        rivals = np.concatenate([np.arange(start[other], start[other + 1]) for other in others])
        rivals = rivals[(replaced_by[rivals] == STANDING) & np.isin(student[rivals], student[own])]
        if len(rivals):
            _settle(ledger, log, answers, own, rivals, replaced_by)
        if log.older:
            gone = [key for other in others for key in absent[logs[other].step]]
            replaced_by[own[np.isin(sat[own], gone) & (replaced_by[own] == STANDING)]] = WITHDRAWN
        elif gone := absent[log.step]:
            before = np.flatnonzero(np.isin(sat[: start[position]], gone))
            replaced_by[before[replaced_by[before] == STANDING]] = WITHDRAWN
    return replaced_by


def _absences(ledger: Ledger) -> dict[int, list[int]]:
    """By upload, a key for each student and paper whose marks it withdraws."""
    head = roster.heads(ledger)
    keys = defaultdict(list)
    for absence in ledger.absences:
        if absence.withdraws:
            keys[absence.step].append(head[absence.student] * ledger.next_id + absence.paper)
    return keys


def _settle(
    ledger: Ledger, log: Log, answers: pd.DataFrame, own: np.ndarray, rivals: np.ndarray, replaced_by: np.ndarray
) -> None:
    """Marks in `replaced_by` whichever of an upload's rows and their rivals are the older copies."""
    step = answers.step.to_numpy()
    same_clock = {other.step: other.stamped and other.dated == log.dated for other in ledger.logs}
    no_clock = {other.step: not other.stamped for other in ledger.logs}
    timed = by_id(ledger, same_clock, bool)[step[rivals]] & log.stamped
    untimed = by_id(ledger, no_clock, bool)[step[rivals]] | (not log.stamped) | log.retimed
    unpaired = own
    paired_uploads: set[int] = set()
    for stamped, earlier in ((True, rivals[timed]), (False, rivals[untimed])):
        earlier = earlier[replaced_by[earlier] == STANDING]
        if len(earlier) and len(unpaired):
            old, new = pair_answers(answers.iloc[earlier], answers.iloc[unpaired], stamped, log.dated)
            if log.older:
                replaced_by[unpaired[new]] = earlier[old]
            else:
                replaced_by[earlier[old]] = unpaired[new]
            paired_uploads.update(np.unique(step[earlier[old]]).tolist())
            unpaired = np.delete(unpaired, new)
    copies = rivals[np.isin(step[rivals], list(paired_uploads))]
    losers, winners = (own, copies) if log.older else (copies, own)
    left = replaced_by[losers] == STANDING
    if not left.any():
        return
    if log.every_attempt:
        lacking = np.isin(answers.student.to_numpy()[losers], answers.student.to_numpy()[winners])
        lacking &= np.isin(answers.paper.to_numpy()[losers], answers.paper.to_numpy()[winners])
        replaced_by[losers[left & lacking]] = WITHDRAWN
    elif log.whole_attempts:
        replaced_by[losers[rest_of_attempts(answers.iloc[losers], ~left)]] = WITHDRAWN
