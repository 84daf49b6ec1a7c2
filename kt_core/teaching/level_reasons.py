"""A few words for a level that seems to deny the marks beside it, such as "Secure, 4 of 8"."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.teaching.levels import USUAL, Thresholds
from kt_core.teaching.markbook import ratio
from kt_core.teaching.wording import whole_percent

MARGIN = 5  # percentage points by which the marks must lie outside their level before it needs a reason
NOTICEABLE = 0.1  # a smaller difference in marks explains nothing
FEW = 4  # answers, up to which the student's other work can outweigh them

# For each cause, the words when the level is above the marks, and when it is below.
_LATELY = ("better lately", "weaker lately")
_PITCH = ("the questions were hard", "the questions were easy")
_FEW_AND_ELSEWHERE = ("few answers, and stronger elsewhere", "few answers so far")
_ELSEWHERE = ("stronger on other concepts", "weaker on other concepts")
_MOST_QUESTIONS = ("most questions went well", "most questions went badly")
_CLASS = ("the class does well on it", "the class finds it hard")
_FEW = ("few answers so far",) * 2
_OTHERWISE = ("judged with all other work",) * 2

_CLASS_MARKS = WeakKeyDictionary[Classroom, tuple[np.ndarray, float]]()  # a set of reports asks once for each student


def level_reasons(
    room: Classroom, students: np.ndarray, concepts: np.ndarray, mastery: np.ndarray, thresholds: Thresholds = USUAL
) -> np.ndarray:
    """A reason for each cell, or "" where its level and marks agree or it has no marks.

    The cells are given by three arrays of one length: student codes, concept codes and masteries. Each reason is a
    fact about the marks, so it holds whichever model gave the mastery.
    """
    reasons = np.full(len(students), "", object)
    people, person = np.unique(students, return_inverse=True)
    few = room.of_students(people)
    facility, usual_share = _class_marks(room)
    cells = _cell_marks(few, facility).reindex(person.astype(np.int64) * len(room.concepts) + concepts)
    side = _side(ratio(cells.points.to_numpy(), cells.maximum.to_numpy()), np.asarray(mastery), thresholds)
    odd = side != 0
    cells = cells[odd]
    side = side[odd]

    share = cells.points / cells.maximum
    lately = side * (cells.last_points / cells.last_maximum - share)
    pitch = side * (usual_share - cells.expected / cells.maximum)
    by_question = side * (cells.credit / cells.answers - share)  # one long question can outweigh several short ones
    other_points = np.bincount(few.student, few.points)[person[odd]] - cells.points.to_numpy()
    other_maximum = np.bincount(few.student, few.maximum)[person[odd]] - cells.maximum.to_numpy()
    elsewhere = side * (ratio(other_points, other_maximum.round(9)) - share) >= NOTICEABLE
    causes = {
        _LATELY: (lately >= NOTICEABLE) & (lately >= pitch),
        _PITCH: pitch >= NOTICEABLE,
        _MOST_QUESTIONS: (by_question >= NOTICEABLE) & (side * (cells.credit / cells.answers - 0.5) > 0),
        _FEW_AND_ELSEWHERE: (cells.answers <= FEW) & elsewhere,
        _ELSEWHERE: elsewhere,
        _CLASS: (-pitch >= NOTICEABLE / 2) & (side * (cells.expected / cells.maximum - share) > 0),
        _FEW: cells.answers <= FEW,
    }
    cause = np.select(list(causes.values()), np.arange(len(causes)), len(causes))
    reasons[odd] = np.array([*causes, _OTHERWISE], object)[cause, (side < 0).astype(int)]
    return reasons


def _side(share: np.ndarray, mastery: np.ndarray, thresholds: Thresholds) -> np.ndarray:
    """1 where the level is well above the marks, -1 where it is well below, and otherwise 0."""
    begins = whole_percent([0, thresholds.developing, thresholds.secure, np.nan])
    ends = whole_percent([thresholds.developing, thresholds.secure, np.inf, np.nan])
    level = thresholds.codes(mastery)
    marks = whole_percent(share)
    return (marks <= begins[level] - MARGIN).astype(int) - (marks >= ends[level] + MARGIN)


def _class_marks(room: Classroom) -> tuple[np.ndarray, float]:
    """The share of the marks that the class gained on each question, and on all."""
    if room not in _CLASS_MARKS:
        points = np.bincount(room.question, room.points, len(room.questions))
        maximum = np.bincount(room.question, room.maximum, len(room.questions))
        _CLASS_MARKS[room] = ratio(points, maximum), points.sum() / maximum.sum()
    return _CLASS_MARKS[room]


def _cell_marks(room: Classroom, facility: np.ndarray) -> pd.DataFrame:
    """Indexed by student × concepts + concept: the marks in all, lately, and that a typical student would have got.

    "Lately" is the sittings that hold the last third of the answers. Within a sitting, order is not time.
    """
    answer, concept = room.tagged
    log = pd.DataFrame(
        {
            "answers": 1,
            "credit": room.credit[answer],
            "points": room.points[answer],
            "maximum": room.maximum[answer],
            "expected": (facility[room.question] * room.maximum)[answer],
        },
        room.student[answer].astype(np.int64) * len(room.concepts) + concept,
    )
    sitting = pd.Series(np.cumsum(room.opens_sitting)[answer], log.index)
    by_cell = sitting.groupby(level=0)
    in_last_third = by_cell.cumcount(ascending=False) <= (by_cell.transform("size") - 1) // 3
    late = sitting >= sitting.where(in_last_third).groupby(level=0).transform("min")
    log["last_points"] = log.points * late
    log["last_maximum"] = log.maximum * late
    return log.groupby(level=0).sum()
