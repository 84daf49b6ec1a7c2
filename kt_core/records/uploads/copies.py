"""Whether a file repeats marks that the ledger has, and which copy is the later."""

import numpy as np
import pandas as pd

from kt_core.errors import counted
from kt_core.records import marks, replacing
from kt_core.records.answers import COLUMNS
from kt_core.records.attempts import DAY, pair_answers, stamps
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Log
from kt_core.records.uploads import withdrawals
from kt_core.records.uploads.likeness import agreeing, likeness
from kt_core.records.uploads.overlap import Overlap
from kt_core.records.uploads.preview import Certainty, Interview, Marks, Topic
from kt_core.records.uploads.recognising import STRAYS

_FEW_BLANKS = 0.1  # of a sheet's marks
_WORDING = {
    Marks.LATER: "Later marks, which replace those",
    Marks.OLDER: "Older marks, so those stay",
    Marks.ANOTHER: "Another attempt, which counts as well",
}


def settle(overlap: Overlap, recognised: bool, interview: Interview) -> tuple[Ledger, Log]:
    """Writes how the file stands to the marks before it. `recognised` says that it is known to be a copy."""
    ledger, log = overlap.ledger, overlap.log
    if overlap.pairs[0].empty:
        return ledger, log
    gone = withdrawals.gone_on_evidence(overlap)
    likeliest, certainty = _relation(overlap, gone, recognised)
    options = {reply: text for reply, text in _WORDING.items() if reply != Marks.ANOTHER or not overlap.timed}
    text = "Some of these students have answered these questions before. What does this file hold?"
    if certainty is Certainty.OPEN and likeliest != Marks.ANOTHER:
        effect = _effect(overlap, gone)
        text = f"It would {effect} from an earlier file, and nothing in them shows which was exported later."
    relation = interview.ask(Topic.MARKS, "", text, options, likeliest, certainty)
    if relation == Marks.ANOTHER:
        log = log._replace(replaces=False)
    elif relation == Marks.OLDER:
        log = log._replace(older=True, every_attempt=any(own.every_attempt for own in overlap.originals))
    else:
        ledger, log = withdrawals.withdraw(overlap, gone, interview)
    return ledger.put(log), log


def _effect(overlap: Overlap, gone: pd.DataFrame) -> str:
    """Of taking the file for the later one."""
    changed = int(overlap.changed.sum())
    if len(gone) and not changed:
        return f"remove {withdrawals.whose(overlap.ledger, gone)}"
    return f"change {counted(changed + len(gone) or len(overlap.lacking), 'mark')}"


def _relation(overlap: Overlap, gone: pd.DataFrame, recognised: bool) -> tuple[Marks, Certainty]:
    if not (recognised or overlap.by_time) and (doubt := _another_attempt(overlap)):
        return Marks.ANOTHER, doubt
    changes = overlap.changed.any()
    same = not changes and overlap.lacking.empty
    if same and len(overlap.pairs[1]) == len(overlap.new):
        return Marks.LATER, Certainty.SURE
    downloads = overlap.downloaded_later
    if _was_added_before(overlap) and downloads != {True}:
        return Marks.OLDER, Certainty.LIKELY
    if same:
        return Marks.LATER, Certainty.SURE
    if len(gone):
        # Only a time shows that an attempt was deleted. A sheet may be from before the student caught up.
        shown = overlap.timed and withdrawals.shows_a_deletion(overlap, gone)
        shown = shown or _has_more_papers(overlap) or downloads == {True}
        return Marks.LATER, Certainty.LIKELY if shown and False not in downloads else Certainty.OPEN
    old, _ = overlap.pairs
    disputed = set(old.step[overlap.changed]) if changes else set(old.step)
    verdicts = {_is_older(overlap, log) for log in overlap.originals if log.step in disputed}
    if verdicts == {True} and _has_a_few_blanks(overlap):
        return Marks.LATER, Certainty.LIKELY if downloads == {True} else Certainty.OPEN
    if verdicts == {True}:
        return Marks.OLDER, Certainty.LIKELY
    if verdicts == {False} or not changes or downloads == {True} or _has_more_papers(overlap):
        return Marks.LATER, Certainty.LIKELY if changes else Certainty.SURE
    return Marks.LATER, Certainty.OPEN


def _another_attempt(overlap: Overlap) -> Certainty | None:
    """How sure it is that answers with no times of their own are new ones. None if they are a copy."""
    old, new = overlap.pairs
    if _was_added_before(overlap):
        return None
    dated = overlap.log.dated and all(log.dated for log in overlap.originals)
    if dated and (abs(old.time.to_numpy() // DAY - new.time.to_numpy() // DAY) > 0).all():
        return Certainty.LIKELY
    if overlap.log.whole_attempts:
        # One or two in another class's file may have sat the paper with both classes.
        strays = old.student.nunique() <= STRAYS * overlap.new.student.nunique() and overlap.changed.any()
        return Certainty.OPEN if strays else None
    most = 2 * len(old) >= min(len(overlap.new), len(old) + len(overlap.lacking))
    agree = agreeing(*(own[name].to_numpy() for own in (old, new) for name in ("points", "maximum")))
    alike = likeness(agree, new.points.to_numpy(), new.student.to_numpy(), new.question.to_numpy())
    if (most or overlap.log.stamped) and (alike.identical or alike.conclusive):
        return None
    return Certainty.OPEN if most and alike.close else Certainty.LIKELY


def _was_added_before(overlap: Overlap) -> bool:
    answers = overlap.ledger.answers
    own = answers[overlap.log.step]
    names = [name for name in COLUMNS if name not in ("choice", "sat_in")]
    return any(
        len(other) == len(own)
        and all(np.array_equal(getattr(own, name), getattr(other, name), equal_nan=True) for name in names)
        for other in (answers[log.step] for log in overlap.rivals)
    )


def _has_a_few_blanks(overlap: Overlap) -> bool:
    """Whether a sheet lacks only a mark here and there, which may have been rubbed out or not yet entered."""
    lacking = overlap.lacking
    scattered = lacking.student.isin(overlap.new.student).all() and lacking.question.isin(overlap.new.question).all()
    is_a_sheet = overlap.log.whole_attempts and not overlap.timed
    return bool(is_a_sheet and scattered and 0 < len(lacking) <= _FEW_BLANKS * len(overlap.new))


def _has_more_papers(overlap: Overlap) -> bool:
    """A markbook grows to the right, and a log grows downwards."""
    own = replacing.papers_in(overlap.ledger, overlap.log.step)
    return (overlap.log.whole_attempts or not overlap.timed) and all(
        replacing.papers_in(overlap.ledger, log.step) < own for log in overlap.originals
    )


def _is_older(overlap: Overlap, other: Log) -> bool | None:
    """Whether the file was exported before the other one. None if nothing shows it.

    The later file has the other's attempts and later ones, or all its answers and some more. Where the marks agree, the
    fuller file counts as the later, so that none is lost.
    """
    new = overlap.new
    known = overlap.both[overlap.both.step == other.step]
    stamped = overlap.log.stamped and other.stamped and not overlap.log.retimed
    dated = overlap.log.dated and other.dated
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
        grown &= attempts[0] == attempts[1] or not overlap.log.whole_attempts
        grown &= fewer.student.nunique() == more.student.nunique()
    return fewer is new if grown else None
