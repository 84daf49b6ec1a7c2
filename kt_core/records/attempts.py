"""When an answer in one upload is an answer already seen in another.

The frames here have student, question and time. `stamped` says that both sides' times are the students' own.
"""

import numpy as np
import pandas as pd

SECOND = 1e6  # times are in microseconds
MINUTE = 60 * SECOND
DAY = 24 * 60 * MINUTE


def pair_answers(
    earlier: pd.DataFrame, later: pd.DataFrame, stamped: bool, dated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `earlier` and in `later` of the answers that are the same.

    They have the same student, question and (if `stamped`) time, and are the same repeat of that.
    """
    times = earlier.time.to_numpy(), later.time.to_numpy()
    columns = [(earlier[name].to_numpy(), later[name].to_numpy()) for name in ("student", "question")]
    if stamped:
        columns.append(stamps(*times) if dated else times)
    key = np.zeros(len(earlier) + len(later), np.int64)
    for both in columns:
        codes = pd.factorize(np.concatenate(both), use_na_sentinel=False)[0]
        key = pd.factorize(key * (codes.max(initial=0) + 1) + codes)[0]
    keys = np.split(key, [len(earlier)])
    old, new = (own * len(key) + _repeats(own, time) for own, time in zip(keys, times, strict=True))
    match = pd.Index(new).get_indexer(old)
    return np.flatnonzero(match >= 0), match[match >= 0]


def stamps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At the precision that both have: a spreadsheet drops the seconds when it saves."""
    unit = SECOND if has_seconds(first) and has_seconds(second) else MINUTE
    return np.floor(first / unit), np.floor(second / unit)


def has_seconds(time: np.ndarray) -> bool:
    return bool((time % MINUTE > 0).any())


def has_own_times(time: np.ndarray, student: np.ndarray) -> bool:
    """Whether these are times of day, and not a lesson's one time given to the whole class."""
    if not (time % DAY > 0).any():
        return False
    return bool(np.nanmin(time) < np.nanmax(time)) or len(pd.unique(student)) < 3


def rest_of_attempts(earlier: pd.DataFrame, paired: np.ndarray) -> np.ndarray:
    """True for the answers left over from an attempt of which a quiz's re-export has replaced more than half.

    They go too, or a question that was replaced between the two exports would count twice.
    """
    attempts = earlier.assign(paired=paired).groupby(["step", "student", "paper", "time"], sort=False, dropna=False)
    return ~paired & (attempts.paired.transform("mean").to_numpy() > 0.5)


def _repeats(key: np.ndarray, time: np.ndarray) -> np.ndarray:
    """How many answers with the same key came before each. An export may list the newest attempt first."""
    order = np.lexsort((time, key))
    repeats = np.empty(len(key), np.int64)
    repeats[order] = np.arange(len(key)) - np.searchsorted(key[order], key[order])
    return repeats
