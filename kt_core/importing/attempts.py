"""When an answer in one file is an answer already seen in another, so that a re-export never doubles a mark.

The frames here have student (any key, once people are matched), question (its label), time and correct.
"""

import numpy as np
import pandas as pd

# A re-marked export keeps most of its marks. Two different quizzes agree little more than chance would have them.
_REMARKED_BELOW = 0.4


def pair_answers(earlier: pd.DataFrame, later: pd.DataFrame, stamped: bool) -> tuple[np.ndarray, np.ndarray]:
    """Positions in `earlier` and in `later` of the answers that are the same, given that the quiz is.

    They have the same student and question, and are the same repeat of it. If both sides are `stamped`, they also
    have the same time to the minute, since a spreadsheet drops the seconds when it saves.
    """
    keys = [_keys(frame, stamped) for frame in (earlier, later)]
    if keys[0].time.dtype != keys[1].time.dtype:
        return np.empty(0, int), np.empty(0, int)
    pairs = keys[0].merge(keys[1], on=["student", "question", "time", "repeat"])
    return pairs.position_x.to_numpy(), pairs.position_y.to_numpy()


def is_reexport(earlier: pd.DataFrame, later: pd.DataFrame, stamped: bool) -> bool:
    """Whether `later` holds attempts that are in `earlier`, judging by the answers alone.

    A shared time of day settles it. Without one, the days must not differ, and the two must share most of the
    smaller one's answers, with marks much more alike than those of two different quizzes.
    """
    before, after = pair_answers(earlier, later, stamped)
    if not len(before):
        return False
    first, second = earlier.iloc[before], later.iloc[after]
    if first.time.dtype.kind == second.time.dtype.kind == "M":
        days = first.time.dt.normalize(), second.time.dt.normalize()
        if stamped and (first.time > days[0]).any():
            return True
        if (abs(days[0].to_numpy() - days[1].to_numpy()) > np.timedelta64(0)).all():
            return False
    elif stamped:
        return True
    old, new = first.correct.round(3), second.correct.round(3)
    changed = (old.to_numpy() != new.to_numpy()).mean()
    by_chance = 1 - (old.value_counts(normalize=True) * new.value_counts(normalize=True)).sum()
    return bool(2 * len(before) >= min(len(earlier), len(later)) and changed <= _REMARKED_BELOW * max(by_chance, 0))


def _keys(frame: pd.DataFrame, stamped: bool) -> pd.DataFrame:
    time = frame.time.to_numpy() if stamped else np.zeros(len(frame))
    if time.dtype.kind == "M":
        time = time.astype("datetime64[m]").astype(np.int64)
    keys = pd.DataFrame({"student": frame.student.array, "question": frame.question.array, "time": time})
    # An export may list the newest attempt first, so repeats are counted in the order in which they were sat.
    in_order = keys.iloc[np.argsort(frame.time.to_numpy(), kind="stable")]
    repeat = in_order.groupby(list(keys), sort=False, dropna=False).cumcount()
    return keys.assign(repeat=repeat, position=np.arange(len(keys)))
