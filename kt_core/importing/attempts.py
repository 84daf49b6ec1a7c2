"""When an answer in one file is an answer already seen in another, so that a re-export never doubles a mark.

The frames here have student (any key, once people are matched), question (its label), time and correct. `stamped`
says that both sides' times are the students' own.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kt_core.classroom.names import fold

# A re-marked export keeps most of its marks. Two different quizzes agree little more than chance would have them.
_REMARKED_BELOW = 0.4


def pair_answers(earlier: pd.DataFrame, later: pd.DataFrame, stamped: bool) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `earlier` and in `later` of the answers that are the same, given that the quiz is.

    They have the same student, question and (if `stamped`) time, and are the same repeat of that.
    """
    times = earlier.time.to_numpy(), later.time.to_numpy()
    if stamped and times[0].dtype.kind != times[1].dtype.kind:
        return np.empty(0, int), np.empty(0, int)
    columns = [(earlier.student, later.student), (_any_case(earlier.question), _any_case(later.question))]
    key = np.zeros(len(earlier) + len(later), np.int64)
    for first, second in [*columns, _stamps(*times)] if stamped else columns:
        codes = _shared_codes(first, second)
        key = pd.factorize(key * (codes.max(initial=0) + 1) + codes)[0]
    old, new = (
        own * len(key) + _repeats(own, time) for own, time in zip(np.split(key, [len(earlier)]), times, strict=True)
    )
    match = pd.Index(new).get_indexer(old)
    return np.flatnonzero(match >= 0), match[match >= 0]


def is_reexport(earlier: pd.DataFrame, later: pd.DataFrame, stamped: bool) -> bool:
    """Whether `later` holds attempts that are in `earlier`, judging by the answers alone.

    A shared time of day settles it. Without one, the days must not differ, and the marks must be much more alike than
    those of two different quizzes. With no times at all, the two must also share most of the smaller one's answers.
    """
    before, after = pair_answers(earlier, later, stamped)
    if not len(before) or (not stamped and 2 * len(before) < min(len(earlier), len(later))):
        return False
    first, second = earlier.time.to_numpy()[before], later.time.to_numpy()[after]
    if first.dtype.kind == second.dtype.kind == "M":
        days = first.astype("datetime64[D]"), second.astype("datetime64[D]")
        if stamped and (first > days[0]).any():
            return True
        if (abs(days[0] - days[1]) > np.timedelta64(0, "D")).all():
            return False
    marks = _shared_codes(earlier.correct.to_numpy()[before].round(3), later.correct.to_numpy()[after].round(3))
    old, new = np.split(marks, 2)
    shares = [np.bincount(own, minlength=marks.max() + 1) / len(own) for own in (old, new)]
    return bool((old != new).mean() <= _REMARKED_BELOW * max(1 - float(shares[0] @ shares[1]), 0))


def is_older(new: pd.DataFrame, known: pd.DataFrame, stamped: bool) -> bool | None:
    """Whether `new` was exported before `known`, for two whole files that share attempts. None if nothing shows it.

    The later file has the other's attempts and later ones, or all its answers and some more. Where the marks agree, the
    fuller file counts as the later, so that none is lost.
    """
    here, there = pair_answers(new, known, stamped)
    if stamped:
        times = _stamps(new.time.to_numpy(), known.time.to_numpy())
        ends = [np.nanmax(own) for own in times]
        longer, time, paired = (known, times[1], there) if ends[0] < ends[1] else (new, times[0], here)
        shared = pd.Series(np.isin(np.arange(len(time)), paired)).groupby([longer.student.to_numpy(), time])
        # A file that lacks attempts from before its own last is a selection, such as one section, of any date.
        if ends[0] != ends[1] and shared.transform("any")[time < min(ends)].all():
            return bool(ends[0] < ends[1])
    if np.allclose(new.correct.to_numpy()[here], known.correct.to_numpy()[there]):
        if len(new) != len(known) or np.isclose(new.correct.sum(), known.correct.sum()):
            return len(new) < len(known)
        return None
    # A short sheet may hold corrections, and a question may have been withdrawn: neither shows a file to be older.
    fewer, more = sorted((new, known), key=len)
    grown = len(fewer) == len(here) < len(more) < 2 * len(fewer) and fewer.question.nunique() == more.question.nunique()
    if stamped:
        grown &= fewer.student.nunique() == more.student.nunique()
    return fewer is new if grown else None


def rest_of_attempts(
    earlier: pd.DataFrame, paired: np.ndarray, attempt: Sequence[str] = ("student", "time")
) -> np.ndarray:
    """True for the answers left over from an attempt of which a quiz's re-export has replaced more than half.

    They go too, or a question that was reworded between the two exports would count twice. The columns `attempt`
    tell one attempt from another.
    """
    attempts = earlier.assign(paired=paired).groupby(list(attempt), sort=False, dropna=False)
    return ~paired & (attempts.paired.transform("mean").to_numpy() > 0.5)


def _any_case(labels: pd.Series) -> pd.Series | pd.Categorical:
    if labels.dtype.kind != "O":
        return labels
    codes, distinct = pd.factorize(labels)
    folded, names = pd.factorize(np.array([fold(str(label)) for label in distinct], object))
    return pd.Categorical.from_codes(folded[codes], names)


def _stamps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At the precision that both have: a spreadsheet drops the seconds when it saves."""
    if first.dtype.kind != "M":
        return first, second
    to_the_second = all((times > times.astype("datetime64[m]")).any() for times in (first, second))
    unit = "datetime64[s]" if to_the_second else "datetime64[m]"
    return first.astype(unit).view(np.int64), second.astype(unit).view(np.int64)


def _shared_codes(first: pd.Series | np.ndarray, second: pd.Series | np.ndarray) -> np.ndarray:
    """Both columns end to end, with equal codes for equal values."""
    (old, old_values), (new, new_values) = (pd.factorize(own, use_na_sentinel=False) for own in (first, second))
    codes = pd.factorize(np.concatenate([np.asarray(old_values), np.asarray(new_values)]), use_na_sentinel=False)[0]
    return np.concatenate([codes[old], codes[len(old_values) + new]])


def _repeats(key: np.ndarray, time: np.ndarray) -> np.ndarray:
    """How many answers with the same key came before each. An export may list the newest attempt first."""
    order = np.lexsort((time, key))
    repeats = np.empty(len(key), np.int64)
    repeats[order] = np.arange(len(key)) - np.searchsorted(key[order], key[order])
    return repeats
