"""A mastery as it is shown anywhere: its colour, its figure and its evidence in words."""

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.teaching.levels import INFERRED, LEVELS, MEASURED, NOT_ASSESSED, SYMBOLS, Thresholds
from kt_core.teaching.wording import marks
from kt_core.views.scale import colours, percent

TABLE_COLUMNS = ["concept", "mastery", "low", "high", "level", "basis", "right", "answers"]


def grid(room: Classroom, mastery: pd.DataFrame, column: str = "mastery") -> np.ndarray:
    """[students, concepts]: one column of the whole class's mastery frame."""
    return mastery[column].to_numpy().reshape(len(room.students), len(room.concepts))


def of_students(
    room: Classroom, mastery: pd.DataFrame, students: np.ndarray, concepts: np.ndarray, thresholds: Thresholds
) -> pd.DataFrame:
    """A row for each of these students and concepts, given as codes. `mastery` has levels."""
    rows = mastery.iloc[(students[:, None] * len(room.concepts) + concepts).ravel()]
    few = room.of_students(students)
    return describe(rows, few.tally(few.credit)[:, concepts].ravel(), thresholds)


def of_student(room: Classroom, mastery: pd.DataFrame, student: str, thresholds: Thresholds) -> pd.DataFrame:
    """Indexed by concept."""
    cells = of_students(room, mastery, room.student_codes([student]), np.arange(len(room.concepts)), thresholds)
    return cells.set_axis(room.concepts)


def of_class(room: Classroom, mastery: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The class's mean, indexed by concept."""
    answer, concept = room.tagged
    answers = np.bincount(concept, minlength=len(room.concepts))
    mean = grid(room, mastery).mean(0, dtype=float)
    rows = pd.DataFrame({"mastery": mean, "low": np.nan, "high": np.nan, "answers": answers}, room.concepts)
    rows["basis"] = np.where(answers > 0, MEASURED, NOT_ASSESSED)
    return describe(rows, np.bincount(concept, room.credit[answer], len(room.concepts)), thresholds)


def describe(rows: pd.DataFrame, right: np.ndarray, thresholds: Thresholds) -> pd.DataFrame:
    """`right` is each row's total credit. Adds it, level, symbol, fill, evidence and tip."""
    assessed = (rows.basis != NOT_ASSESSED).to_numpy()  # the rest lose their numbers
    cells = rows.assign(**{name: np.where(assessed, rows[name], np.nan) for name in ("mastery", "low", "high")})
    cells["right"] = right.round(2)
    cells["level"] = np.array(LEVELS)[thresholds.codes(cells.mastery.to_numpy())]
    cells["symbol"] = cells.level.map(SYMBOLS)
    cells["fill"] = colours(cells.mastery.to_numpy(), thresholds)
    cells["evidence"] = list(map(_evidence, cells.basis, cells.right, cells.answers))
    cells["tip"] = list(map(_tip, cells.level, cells.mastery, cells.low, cells.high, cells.evidence))
    return cells


def _evidence(basis: str, right: float, answers: int) -> str:
    if basis == NOT_ASSESSED:
        return "Nobody has answered a question on it"
    return "No answers: inferred" if basis == INFERRED else marks(right, answers)


def _tip(level: str, mastery: float, low: float, high: float, evidence: str) -> str:
    if level == NOT_ASSESSED:
        return f"{level}\n{evidence}"
    likely = "" if np.isnan(low) else f"\nLikely between {percent(low)} and {percent(high)}"
    return f"{percent(mastery)} · {level}\n{evidence}{likely}"
