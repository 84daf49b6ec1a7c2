"""Whether a file repeats marks that the ledger has, which copy is the later, and what a later copy takes away."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kt_core.errors import counted, listed
from kt_core.importing import quiz_name
from kt_core.records import marks, replacing, roster
from kt_core.records.answers import COLUMNS
from kt_core.records.attempts import DAY, has_own_times, pair_answers, stamps
from kt_core.records.ledger import Ledger
from kt_core.records.replacing import STANDING, WITHDRAWN
from kt_core.records.rows import Absence, Log
from kt_core.records.uploads.likeness import agreeing, likeness
from kt_core.records.uploads.preview import Certainty, Interview, Marks, Topic
from kt_core.records.uploads.recognising import STRAYS

_NEARLY_ALL = 0.75  # of an earlier file's answers: a file with fewer may be a selection, such as one section
_FEW_DUPLICATES = 2
_DOWNLOAD_NUMBER = re.compile(r"\((\d+)\)\.\w+$")
_WORDING = {
    Marks.LATER: "Later marks, which replace those",
    Marks.OLDER: "Older marks, so those stay",
    Marks.ANOTHER: "Another attempt, which counts as well",
}


@dataclass(frozen=True, eq=False)
class Comparison:
    """The open step's answers, and the uploads before it that have any of its papers."""

    ledger: Ledger  # with the step's answers and absences, and with `log` as it would be for a later copy
    log: Log
    rivals: list[Log]

    @cached_property
    def before(self) -> pd.DataFrame:
        """Every answer to these papers without the file. The index is as in `both`."""
        answers = replacing.every_answer(self.ledger, self.rivals)
        return answers[answers.paper.isin(self.new.paper.unique())]

    @cached_property
    def old(self) -> pd.DataFrame:
        """Those of them that stand."""
        return self.before[self.before.replaced_by == STANDING]

    @cached_property
    def both(self) -> pd.DataFrame:
        return replacing.every_answer(self.ledger, [*self.rivals, self.log])

    @cached_property
    def new(self) -> pd.DataFrame:
        return self.both.iloc[-len(self.ledger.answers[self.log.step]) :]

    @cached_property
    def pairs(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Row for row, the standing answers that the file has again, and the file's."""
        successor = self.both.replaced_by.to_numpy()[self.old.index]
        return self.old[successor >= 0], self.both.iloc[successor[successor >= 0]]

    @cached_property
    def changed(self) -> np.ndarray:
        """For each of `pairs`, whether its credit differs."""
        return ~np.isclose(*map(marks.credit, self.pairs), rtol=0)

    @cached_property
    def originals(self) -> list[Log]:
        return [self.ledger.logs[step] for step in self.pairs[0].step.unique().tolist()]

    @cached_property
    def lacking(self) -> pd.DataFrame:
        """The standing answers of the `originals` that the file does not have."""
        old = self.old.drop(self.pairs[0].index)
        return old[old.step.isin([log.step for log in self.originals])]

    @cached_property
    def by_time(self) -> bool:
        """Whether the pairs are of attempts at the same times."""
        return self.log.stamped and self.log.dated and all(log.stamped and log.dated for log in self.originals)

    @cached_property
    def timed(self) -> bool:
        return self.by_time and has_own_times(self.new.time.to_numpy(), self.new.student.to_numpy())


def settle(comparison: Comparison, recognised: bool, interview: Interview) -> tuple[Ledger, Log]:
    """Writes how the file stands to the marks before it. `recognised` says that it is known to be a copy."""
    ledger, log = comparison.ledger, comparison.log
    if comparison.pairs[0].empty:
        return ledger, log
    gone = _gone_on_evidence(comparison)
    likeliest, certainty = _relation(comparison, gone, recognised)
    options = {reply: text for reply, text in _WORDING.items() if reply != Marks.ANOTHER or not comparison.timed}
    text = "Some of these students have answered these questions before. What does this file hold?"
    if certainty is Certainty.OPEN and likeliest != Marks.ANOTHER:
        effect = f"change {counted(int(comparison.changed.sum()) + len(gone), 'mark')}"
        text = f"It would {effect} from an earlier file, and nothing in them shows which was exported later."
    relation = interview.ask(Topic.MARKS, "", text, options, likeliest, certainty)
    if relation == Marks.ANOTHER:
        log = log._replace(replaces=False)
    elif relation == Marks.OLDER:
        log = log._replace(older=True, every_attempt=any(own.every_attempt for own in comparison.originals))
    else:
        missing = gone if len(gone) or not log.whole_attempts else _whole_attempts_lacking(comparison)
        removes = len(missing) > 0 and _removes(ledger, missing, len(gone) > 0, interview)
        # It withdraws again what an earlier copy withdrew, so that undoing that one brings nothing back.
        withdrawn = [missing] if removes else []
        withdrawn += [_still_withdrawn(comparison)] if removes or comparison.lacking.empty else []
        if sum(map(len, withdrawn)):
            ledger, log = _without(comparison, pd.concat(withdrawn))
    return ledger.put(log), log


def _relation(comparison: Comparison, gone: pd.DataFrame, recognised: bool) -> tuple[Marks, Certainty]:
    if not (recognised or comparison.by_time) and (doubt := _another_attempt(comparison)):
        return Marks.ANOTHER, doubt
    changes = comparison.changed.any()
    same = not changes and comparison.lacking.empty
    if same and len(comparison.pairs[1]) == len(comparison.new):
        return Marks.LATER, Certainty.SURE
    downloads = {_downloaded_later(comparison, log) for log in comparison.originals}
    if _was_added_before(comparison) and downloads != {True}:
        return Marks.OLDER, Certainty.LIKELY
    if same:
        return Marks.LATER, Certainty.SURE
    if len(gone):
        # Only a time shows that an attempt was deleted. A sheet may be from before the student caught up.
        shown = comparison.timed or not changes or _has_more_papers(comparison) or downloads == {True}
        return Marks.LATER, Certainty.LIKELY if shown and False not in downloads else Certainty.OPEN
    old, _ = comparison.pairs
    disputed = set(old.step[comparison.changed]) if changes else set(old.step)
    verdicts = {_is_older(comparison, log) for log in comparison.originals if log.step in disputed}
    if verdicts == {True}:
        return Marks.OLDER, Certainty.LIKELY
    if verdicts == {False} or not changes or downloads == {True} or _has_more_papers(comparison):
        return Marks.LATER, Certainty.LIKELY if changes else Certainty.SURE
    return Marks.LATER, Certainty.OPEN


def _another_attempt(comparison: Comparison) -> Certainty | None:
    """How sure it is that answers with no times of their own are new ones. None if they are a copy."""
    old, new = comparison.pairs
    if _was_added_before(comparison):
        return None
    dated = comparison.log.dated and all(log.dated for log in comparison.originals)
    if dated and (abs(old.time.to_numpy() // DAY - new.time.to_numpy() // DAY) > 0).all():
        return Certainty.LIKELY
    if comparison.log.whole_attempts:
        # One or two in another class's file may have sat the paper with both classes.
        strays = old.student.nunique() <= STRAYS * comparison.new.student.nunique() and comparison.changed.any()
        return Certainty.OPEN if strays else None
    most = 2 * len(old) >= min(len(comparison.new), len(old) + len(comparison.lacking))
    agree = agreeing(*(own[name].to_numpy() for own in (old, new) for name in ("points", "maximum")))
    alike = likeness(agree, new.points.to_numpy(), new.student.to_numpy(), new.question.to_numpy())
    if (most or comparison.log.stamped) and (alike.identical or alike.conclusive):
        return None
    return Certainty.OPEN if most and alike.close else Certainty.LIKELY


def _was_added_before(comparison: Comparison) -> bool:
    answers = comparison.ledger.answers
    own = answers[comparison.log.step]
    names = [name for name in COLUMNS if name not in ("choice", "sat_in")]
    return any(
        len(other) == len(own)
        and all(np.array_equal(getattr(own, name), getattr(other, name), equal_nan=True) for name in names)
        for other in (answers[log.step] for log in comparison.rivals)
    )


def _downloaded_later(comparison: Comparison, other: Log) -> bool | None:
    """By the number that a browser gives a second download of one name, as in "Quiz (1).csv"."""
    files = [comparison.ledger.history[log.step].file for log in (comparison.log, other)]
    own, theirs = (int(match[1]) if (match := _DOWNLOAD_NUMBER.search(file)) else 0 for file in files)
    return own > theirs if own != theirs and quiz_name(files[0]) == quiz_name(files[1]) else None


def _has_more_papers(comparison: Comparison) -> bool:
    """A markbook grows to the right."""
    own = replacing.papers_in(comparison.ledger, comparison.log.step)
    return comparison.log.whole_attempts and all(
        replacing.papers_in(comparison.ledger, log.step) < own for log in comparison.originals
    )


def _is_older(comparison: Comparison, other: Log) -> bool | None:
    """Whether the file was exported before the other one. None if nothing shows it.

    The later file has the other's attempts and later ones, or all its answers and some more. Where the marks agree, the
    fuller file counts as the later, so that none is lost.
    """
    new = comparison.new
    known = comparison.both[comparison.both.step == other.step]
    stamped = comparison.log.stamped and other.stamped and not comparison.log.retimed
    dated = comparison.log.dated and other.dated
    here, there = pair_answers(new, known, stamped, dated)
    if stamped:
        times = new.time.to_numpy(), known.time.to_numpy()
        times = stamps(*times) if dated else times
        ends = [np.nanmax(own) for own in times]
        longer, time, paired = (known, times[1], there) if ends[0] < ends[1] else (new, times[0], here)
        shared = pd.Series(np.isin(np.arange(len(time)), paired)).groupby([longer.student.to_numpy(), time])
        # A file that lacks attempts from before its own last is a selection, such as one section, of any date.
        if ends[0] != ends[1] and shared.transform("any")[time < min(ends)].all():
            return bool(ends[0] < ends[1])
    if np.allclose(marks.credit(new)[here], marks.credit(known)[there]):
        return len(new) < len(known)
    # A short sheet may hold corrections, and a question may have been withdrawn: neither shows a file to be older.
    fewer, more = sorted((new, known), key=len)
    grown = len(fewer) == len(here) < len(more) < 2 * len(fewer) and fewer.question.nunique() == more.question.nunique()
    if stamped:
        attempts = [len(own[["student", "time"]].drop_duplicates()) for own in (fewer, more)]
        grown &= attempts[0] == attempts[1] or not comparison.log.whole_attempts
        grown &= fewer.student.nunique() == more.student.nunique()
    return fewer is new if grown else None


def _whole_attempts_lacking(comparison: Comparison) -> pd.DataFrame:
    """The lacking answers of attempts that the file has none of."""
    attempt = ["student", "paper", "time"] if comparison.by_time else ["student", "paper"]
    lacking = comparison.lacking
    return lacking[~_among(lacking, comparison.pairs[0], attempt)] if len(lacking) else lacking


def _still_withdrawn(comparison: Comparison) -> pd.DataFrame:
    """The answers of attempts that an earlier copy withdrew, and that this one lacks too."""
    attempt = ["student", "paper", "time"] if comparison.by_time else ["student", "paper"]
    withdrawn = comparison.before[comparison.before.replaced_by == WITHDRAWN]
    if withdrawn.empty:
        return withdrawn
    # Another class's answers, or another section's, are not this file's to withdraw.
    before = comparison.before
    withdrawn = withdrawn[withdrawn.step.isin(before.step[before.student.isin(comparison.new.student)])]
    others = comparison.old.drop(comparison.pairs[0].index)
    return withdrawn[~_among(withdrawn, comparison.new, attempt) & ~_among(withdrawn, others, ["student", "paper"])]


def _gone_on_evidence(comparison: Comparison) -> pd.DataFrame:
    """The answers of students who are now marked absent, and of attempts that have been deleted."""
    lacking = _whole_attempts_lacking(comparison)
    kept = comparison.pairs[0]
    # A sheet of late marks lists the whole class too, but repeats few of them.
    kept_by_paper = kept.paper.value_counts().reindex(lacking.paper, fill_value=0).to_numpy()
    lacking = lacking[kept_by_paper > lacking.groupby("paper").paper.transform("size").to_numpy()]
    if lacking.empty:
        return lacking
    if not comparison.timed or comparison.log.retimed:
        return lacking[_among(lacking, _absent(comparison), ["student", "paper"])]
    time, own_time = stamps(lacking.time.to_numpy(), comparison.new.time.to_numpy())
    repeats = _among(lacking, kept, ["student", "paper"])
    within = (time > np.nanmin(own_time)) & (time < np.nanmax(own_time))
    if not comparison.log.whole_attempts:  # a log may be cut at any date, or be of some students
        few = len(kept) >= _NEARLY_ALL * (len(kept) + len(comparison.lacking))
        return lacking[within & repeats & few]
    if (time > np.nanmax(own_time)).all() and not _are_a_few_duplicates(lacking[repeats], len(lacking), kept):
        return lacking[:0]  # it may be the older export
    absent = _among(lacking, _absent(comparison), ["student", "paper"])
    passed_on = np.isin(time, own_time)  # now under another student's name
    nearly_all = len(kept) >= _NEARLY_ALL * (len(kept) + len(lacking))
    deleted = nearly_all & (repeats | ~_in_other_groups(comparison, lacking))
    return lacking[
        absent | deleted | (passed_on & nearly_all) | (repeats & _are_a_few_duplicates(lacking, len(lacking), kept))
    ]


def _are_a_few_duplicates(attempts: pd.DataFrame, answers: int, kept: pd.DataFrame) -> bool:
    """Whether all the `answers` that a file lacks are in one or two second submissions, on the day of the first."""
    days = [own.assign(time=own.time // DAY) for own in (attempts, kept)]
    few = len(attempts[["student", "time"]].drop_duplicates()) <= _FEW_DUPLICATES
    return len(attempts) == answers and few and bool(_among(*days, ["student", "paper", "time"]).all())


def _in_other_groups(comparison: Comparison, lacking: pd.DataFrame) -> np.ndarray:
    """True where the file has nobody of the student's class and section."""
    ledger = comparison.ledger

    def group(student: int) -> tuple[int, str]:
        return ledger.students[student].class_id, roster.person(ledger, student).section

    present = {group(student) for student in comparison.new.student.unique().tolist()}
    return np.array([group(student) not in present for student in lacking.student.tolist()])


def _absent(comparison: Comparison) -> pd.DataFrame:
    head = roster.heads(comparison.ledger)
    rows = [(head[row.student], row.paper) for row in comparison.ledger.absences if row.step == comparison.log.step]
    return pd.DataFrame(rows, columns=["student", "paper"], dtype=int)


def _among(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    found = rows[list(columns)].merge(others[list(columns)].drop_duplicates(), how="left", indicator=True)
    return (found._merge == "both").to_numpy()


def _removes(ledger: Ledger, missing: pd.DataFrame, on_evidence: bool, interview: Interview) -> bool:
    names = [roster.names(ledger)[student] for student in missing.student.unique().tolist()]
    text = f"It no longer has {counted(len(missing), 'mark')} of {listed(names[:5], len(names))}. Remove them?"
    return bool(interview.ask(Topic.MISSING, "", text, {True: "Remove them", False: "Keep them"}, on_evidence))


def _without(comparison: Comparison, missing: pd.DataFrame) -> tuple[Ledger, Log]:
    still_there = _among(missing, comparison.new, ["student", "paper"])
    gone: Collection[tuple[int, int]] = set(
        zip(missing.student[~still_there], missing.paper[~still_there], strict=True)
    )
    absences = (Absence(comparison.log.step, int(student), int(paper), True) for student, paper in sorted(gone))
    return comparison.ledger.put(*absences), comparison.log._replace(every_attempt=bool(still_there.any()))


def decided(comparison: Comparison, ledger: Ledger, log: Log) -> Comparison:
    """The comparison with the file as it was settled. What stood without it is not worked out again."""
    if log == comparison.log and ledger.absences is comparison.ledger.absences:
        return comparison
    settled = replace(comparison, ledger=ledger, log=log)
    settled.__dict__["before"] = comparison.before
    return settled
