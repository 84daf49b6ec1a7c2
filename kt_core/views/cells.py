"""A mastery as it is shown anywhere: its colour, its figure and its evidence in words."""

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.teaching.level_reasons import level_reasons
from kt_core.teaching.levels import INFERRED, LEVELS, MEASURED, NOT_ASSESSED, SYMBOLS, Thresholds, without_unassessed
from kt_core.teaching.standing import Standing
from kt_core.teaching.wording import marks, percent
from kt_core.views.scale import colours

# What a cell's `look` can be, besides its basis.
NOT_SURE = "Not sure yet"
NOT_TAUGHT = "Not yet taught"

TABLE_COLUMNS = ["concept", "mastery", "low", "high", "level", "look", "points", "maximum", "because"]
_NUMBERS = ("mastery", "low", "high")
_NO_ANSWERS = {"answers": 0, "points": 0.0, "maximum": 0.0, "thin": False}


def of_students(
    standing: Standing, students: np.ndarray, concepts: np.ndarray, among: Classroom | None = None
) -> pd.DataFrame:
    """A row for each of these students and concepts, given as codes.

    `among` is the class whose marks explain a surprising level, where `standing` is of one student in it.
    """
    room = standing.room
    student = np.repeat(students, len(concepts))
    concept = np.tile(concepts, len(students))
    rows = _evidence(standing, student, concept)
    rows["concept"] = room.concepts[concept]
    for name in _NUMBERS:
        rows[name] = getattr(standing, name)[student, concept]
    rows["basis"] = np.select([rows.answers > 0, standing.assessed[concept]], [MEASURED, INFERRED], NOT_ASSESSED)
    rows["untaught"] = room.untaught[student, concept]
    among = among or room
    student = among.students.get_indexer(room.students[student])
    rows["because"] = level_reasons(among, student, concept, rows.mastery.to_numpy(), standing.thresholds)
    return describe(rows, standing.thresholds)


def of_student(standing: Standing, student: str, among: Classroom | None = None) -> pd.DataFrame:
    """Indexed by concept."""
    room = standing.room
    cells = of_students(standing, room.student_codes([student]), np.arange(len(room.concepts)), among)
    return cells.set_axis(room.concepts)


def of_class(room: Classroom, mastery: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """The class's mean, indexed by concept."""
    answer, concept = room.tagged
    size = len(room.concepts)
    columns = {
        "mastery": mastery.mastery.to_numpy().reshape(-1, size).mean(0, dtype=float),
        "answers": np.bincount(concept, minlength=size),
        "points": np.bincount(concept, room.points[answer], size),
        "maximum": np.bincount(concept, room.maximum[answer], size),
        "untaught": room.untaught.all(0),
    }
    rows = pd.DataFrame(columns, room.concepts).assign(low=np.nan, high=np.nan, thin=False, because="")
    return describe(rows.assign(basis=np.where(rows.answers > 0, MEASURED, NOT_ASSESSED)), thresholds)


def of_unit(cells: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """One cell for each value of the index: the mean of those of its cells that are assessed and taught."""
    counted = cells[~cells.look.isin([NOT_ASSESSED, NOT_TAUGHT])]
    groups = counted.groupby(level=0)
    rows = groups.agg({"mastery": "mean", "answers": "sum"}).reindex(cells.index.unique())
    rows["basis"] = np.select([rows.answers > 0, rows.mastery.notna()], [MEASURED, INFERRED], NOT_ASSESSED)
    rows["untaught"] = cells.untaught.groupby(level=0).all()
    rows["thin"] = ~(counted.look == MEASURED).groupby(level=0).any().reindex(rows.index, fill_value=False)
    unit = describe(rows.assign(low=np.nan, high=np.nan, points=0.0, maximum=0.0, because=""), thresholds)
    size = groups.size().reindex(rows.index, fill_value=0)
    tips = [f"The mean of {count:,} of its concepts" if count else "" for count in size]
    return unit.assign(tip=unit.tip.str.partition("\n")[0] + "\n" + tips)


def describe(rows: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """Adds look, level, symbol, fill, evidence and tip. A cell that is not assessed loses its numbers."""
    cells = without_unassessed(rows)
    unsure = cells.thin & (cells.basis == MEASURED)
    cells["look"] = np.select([cells.untaught, unsure], [NOT_TAUGHT, NOT_SURE], cells.basis.astype(str))
    cells["level"] = np.array(LEVELS)[thresholds.codes(cells.mastery.to_numpy())]
    cells["symbol"] = cells.level.map(SYMBOLS).mask(unsure, "?").mask(cells.untaught, "")
    cells["fill"] = colours(cells.mastery.to_numpy(), thresholds)
    cells["evidence"] = list(map(_in_words, cells.basis, cells.points, cells.maximum))
    cells["tip"] = list(map(_tip, cells.itertuples()))
    return cells


def _evidence(standing: Standing, student: np.ndarray, concept: np.ndarray) -> pd.DataFrame:
    answered = standing.cells
    answered = answered[np.isin(answered.student, student)].set_index(["student", "concept"])
    wanted = pd.MultiIndex.from_arrays([student, concept])
    columns = {name: answered[name].reindex(wanted, fill_value=none).to_numpy() for name, none in _NO_ANSWERS.items()}
    return pd.DataFrame(columns)


def _in_words(basis: str, points: float, maximum: float) -> str:
    if basis == NOT_ASSESSED:
        return "Nobody has answered a question on it"
    return "No answers: inferred" if basis == INFERRED else marks(points, maximum)


def _tip(cell: pd.Series) -> str:
    if cell.look in (NOT_ASSESSED, NOT_TAUGHT):
        return f"{cell.look}\n{cell.evidence}"
    level = f"{NOT_SURE} (perhaps {cell.level})" if cell.look == NOT_SURE else cell.level
    because = f" ({cell.because})" if cell.because else ""
    likely = "" if np.isnan(cell.low) else f"\nLikely between {percent(cell.low)} and {percent(cell.high)}"
    return f"{percent(cell.mastery)} · {level}\n{cell.evidence}{because}{likely}"
