"""The marks that a later copy takes away: of a student who is now absent, or of an attempt that was deleted."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from kt_core.errors import counted, listed
from kt_core.records import roster
from kt_core.records.attempts import DAY, stamps
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import WITHDRAWN
from kt_core.records.rows import Absence, Log
from kt_core.records.uploads.overlap import Overlap
from kt_core.records.uploads.preview import Interview, Topic

_NEARLY_ALL = 0.75  # of an earlier file's answers: a file with fewer may be a selection, such as one section
_FEW_DUPLICATES = 2


def withdraw(overlap: Overlap, gone: pd.DataFrame, interview: Interview) -> tuple[Ledger, Log]:
    """What is `gone` goes unless the teacher keeps it. Anything else that a sheet lacks stays unless they remove it."""
    missing = gone if len(gone) or not overlap.log.whole_attempts else _whole_attempts_lacking(overlap)
    removes = len(missing) > 0 and _removes(overlap.ledger, missing, len(gone) > 0, interview)
    withdrawn = [missing] if removes else []
    # It withdraws again what an earlier copy withdrew, so that undoing that one brings nothing back.
    if removes or overlap.lacking.empty:
        withdrawn.append(_still_withdrawn(overlap))
    return _without(overlap, pd.concat(withdrawn)) if any(map(len, withdrawn)) else (overlap.ledger, overlap.log)


def _whole_attempts_lacking(overlap: Overlap) -> pd.DataFrame:
    """The lacking answers of attempts that the file has none of."""
    attempt = ["student", "paper", "time"] if overlap.by_time else ["student", "paper"]
    lacking = overlap.lacking
    return lacking[~_among(lacking, overlap.pairs[0], attempt)] if len(lacking) else lacking


def _still_withdrawn(overlap: Overlap) -> pd.DataFrame:
    """The answers of attempts that an earlier copy withdrew, and that this one lacks too."""
    attempt = ["student", "paper", "time"] if overlap.by_time else ["student", "paper"]
    withdrawn = overlap.before[overlap.before.replaced_by == WITHDRAWN]
    if withdrawn.empty:
        return withdrawn
    # Another class's answers, or another section's, are not this file's to withdraw.
    before = overlap.before
    withdrawn = withdrawn[withdrawn.step.isin(before.step[before.student.isin(overlap.new.student)])]
    others = overlap.old.drop(overlap.pairs[0].index)
    return withdrawn[~_among(withdrawn, overlap.new, attempt) & ~_among(withdrawn, others, ["student", "paper"])]


def gone_on_evidence(overlap: Overlap) -> pd.DataFrame:
    """The answers of students who are now marked absent, and of attempts that have been deleted."""
    lacking = _whole_attempts_lacking(overlap)
    kept = overlap.pairs[0]
    # A sheet of late marks lists the whole class too, but repeats few of them.
    kept_by_paper = kept.paper.value_counts().reindex(lacking.paper, fill_value=0).to_numpy()
    lacking = lacking[kept_by_paper > lacking.groupby("paper").paper.transform("size").to_numpy()]
    if lacking.empty:
        return lacking
    if not overlap.timed or overlap.log.retimed:
        return lacking[_among(lacking, _absent(overlap), ["student", "paper"])]
    time, own_time = stamps(lacking.time.to_numpy(), overlap.new.time.to_numpy())
    repeats = _among(lacking, kept, ["student", "paper"])
    within = (time > np.nanmin(own_time)) & (time < np.nanmax(own_time))
    if not overlap.log.whole_attempts:  # a log may be cut at any date, or be of some students
        few = len(kept) >= _NEARLY_ALL * (len(kept) + len(overlap.lacking))
        return lacking[within & repeats & few]
    duplicates = repeats.all() and len(lacking[["student", "time"]].drop_duplicates()) <= _FEW_DUPLICATES
    if (time > np.nanmax(own_time)).all() and not duplicates and overlap.downloaded_later != {True}:
        return lacking[:0]  # it may be the older export
    absent = _among(lacking, _absent(overlap), ["student", "paper"])
    passed_on = np.isin(time, own_time)  # now under another student's name
    nearly_all = len(kept) >= _NEARLY_ALL * (len(kept) + len(lacking))
    deleted = nearly_all & (repeats | ~_in_other_groups(overlap, lacking))
    return lacking[absent | deleted | (passed_on & nearly_all) | duplicates]


def shows_a_deletion(overlap: Overlap, gone: pd.DataFrame) -> bool:
    """A file that lacks only second attempts from a later day may as well be from before they were made."""
    return bool(gone.time.min() // DAY <= overlap.new.time.max() // DAY)


def _in_other_groups(overlap: Overlap, lacking: pd.DataFrame) -> np.ndarray:
    """True where the file has nobody of the student's class and section."""
    ledger = overlap.ledger

    def group(student: int) -> tuple[int, str]:
        return ledger.students[student].class_id, roster.person(ledger, student).section

    present = {group(student) for student in overlap.new.student.unique().tolist()}
    return np.array([group(student) not in present for student in lacking.student.tolist()])


def _absent(overlap: Overlap) -> pd.DataFrame:
    head = roster.heads(overlap.ledger)
    rows = [(head[row.student], row.paper) for row in overlap.ledger.absences if row.step == overlap.log.step]
    return pd.DataFrame(rows, columns=["student", "paper"], dtype=int)


def _among(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    found = rows[list(columns)].merge(others[list(columns)].drop_duplicates(), how="left", indicator=True)
    return (found._merge == "both").to_numpy()


def whose(ledger: Ledger, answers: pd.DataFrame) -> str:
    """Such as "5 marks of Ben Ek"."""
    names = [roster.names(ledger)[student] for student in answers.student.unique().tolist()]
    return f"{counted(len(answers), 'mark')} of {listed(names[:5], len(names))}"


def _removes(ledger: Ledger, missing: pd.DataFrame, on_evidence: bool, interview: Interview) -> bool:
    text = f"It no longer has {whose(ledger, missing)}. Remove them?"
    return bool(interview.ask(Topic.MISSING, "", text, {True: "Remove them", False: "Keep them"}, on_evidence))


def _without(overlap: Overlap, missing: pd.DataFrame) -> tuple[Ledger, Log]:
    still_there = _among(missing, overlap.new, ["student", "paper"])
    gone: Collection[tuple[int, int]] = set(
        zip(missing.student[~still_there], missing.paper[~still_there], strict=True)
    )
    absences = (Absence(overlap.log.step, int(student), int(paper), True) for student, paper in sorted(gone))
    return overlap.ledger.put(*absences), overlap.log._replace(every_attempt=bool(still_there.any()))
