"""What the teaching order says about a pair of concepts. Only the order of the levels counts, not their units."""

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, owners
from kt_core.prerequisites.wording import Signals


class Order:
    def __init__(self, level: pd.Series, room: Classroom | None) -> None:
        self._first = level.rank(method="min").to_numpy(np.float32)
        self._last = level.rank(method="max").to_numpy(np.float32)
        crowd = pd.Series(self._last - self._first + 1)
        self._crowd = np.log(crowd.fillna(crowd.mean()).fillna(len(level)).to_numpy(np.float32))
        # To skip a level is rarer in a course of three broad stages than in one of many weeks.
        self._span = len(level) * min(max(level.nunique(), 1), 8) / 4
        self._asked = np.full(len(level), np.nan, np.float32)
        if room is not None:
            np.fmin.at(self._asked, room.tag_concept, owners(room.tag_start))

    def signals(self, rows: slice) -> Signals:
        own = self._first[rows, None]
        earlier, later = self._first < own, self._first > own
        return {
            "later": later,
            "unordered": ~(earlier | later),
            "asked_first": (self._first == own) * np.nan_to_num(np.sign(self._asked[rows, None] - self._asked)),
            "between": np.where(earlier, own - self._last - 1, 0) / self._span,
            "crowd": self._crowd,
        }
