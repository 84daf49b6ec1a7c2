"""How much an answer weighs, beside one right-or-wrong answer to a new question."""

import numpy as np
from numpy import ndarray

from kt_core.classroom import Classroom

HEAVIEST = 7.0
MARKS_POWER = 0.7  # the marks within a question hang together, so one out of 10 weighs 5
TRIES_POWER = 1.25  # so a second try weighs 0.42 of the first, and a third 0.25
LIGHTEST_TRY = 0.08


def fineness(room: Classroom) -> ndarray:
    """[questions]: how much less each one's credits vary than all-or-nothing ones with the same mean would.

    So 17 out of 20 says more than one right answer even where the maximum is unknown. It errs low, since students
    also truly differ.
    """
    count, credit, partial = (
        np.bincount(room.question, values, len(room.questions))
        for values in (None, room.credit, room.credit * (1 - room.credit))
    )
    all_or_nothing = credit - credit**2 / count.clip(1) + 0.25
    return 1 / (1 - partial / all_or_nothing).clip(1 / HEAVIEST)


def one_mark(room: Classroom) -> float:
    """What the course's smallest questions are out of. Five points for each right answer make none of them heavier."""
    return max(1.0, float(room.maximum.min()))


def weight(fineness: ndarray, marks: ndarray, tries: ndarray) -> ndarray:
    """`marks` is the maximum over `one_mark`. `tries` counts this one."""
    first_try = np.minimum(np.maximum(fineness, marks**MARKS_POWER), HEAVIEST)
    return first_try * np.maximum(tries**-TRIES_POWER, LIGHTEST_TRY)
