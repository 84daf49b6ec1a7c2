"""Where a class stands: its mastery beside the evidence for it. All advice starts here."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri

from kt_core.classroom import Classroom, owners
from kt_core.errors import DataError, excerpt
from kt_core.teaching.levels import LEVELS, NEEDS_HELP, SECURE, USUAL, Thresholds, assessed
from kt_core.teaching.markbook import ratio, total
from kt_core.teaching.questions import question_analysis
from kt_core.teaching.roots import find_roots
from kt_core.teaching.timeline import Timeline, timeline

ENOUGH = 3  # answers on a concept, below which nothing is said firmly about a student
PLENTY = 8  # answers, past which one or two more would settle nothing
SURE = 0.75  # the chance of being below Developing that a verdict needs
CHECK_THIS = "Check this"
EVIDENCE = ("points", "maximum", "answers", "right")  # the columns that go with any advice about a student
_NUMBERS = ("mastery", "low", "high")

Cells = tuple[np.ndarray | int, ...]  # student and concept codes, as an index into a table of both


class Standing:
    """A Classroom, its frame from `model.mastery`, and the teacher's thresholds. Keep it: it remembers its work.

    The frame may be in any order and may hold further students, so one frame serves every section. `trusted` names
    the questions that the teacher has checked, which are never flagged. `whole` is the class that `room` is a part of,
    and `course` holds every class that shares its questions.
    """

    def __init__(
        self,
        room: Classroom,
        mastery: pd.DataFrame,
        thresholds: Thresholds = USUAL,
        trusted: Collection[str] = (),
        whole: Classroom | None = None,
        course: Classroom | None = None,
    ) -> None:
        self.room = room
        self.thresholds = thresholds
        self.trusted = frozenset(trusted)
        self.course = course or whole or room
        rows = _rows(room, mastery)
        shape = len(room.students), len(room.concepts)
        self.mastery, self.low, self.high = (mastery[name].to_numpy()[rows].reshape(shape) for name in _NUMBERS)
        if np.isnan(self.mastery).any():
            raise DataError("The mastery frame has blanks. Pass the frame from model.mastery(room).")
        self.assessed = assessed(room)

    @cached_property
    def questions(self) -> pd.DataFrame:
        return question_analysis(self.room, self.trusted, None if self.course is self.room else self.course)

    @cached_property
    def flagged(self) -> list[int]:
        """The codes of the flagged questions."""
        return np.flatnonzero(self.questions.flag != "").tolist()

    @cached_property
    def sound(self) -> np.ndarray:
        """[answers]: false for one to a flagged question."""
        return (self.questions.flag == "").to_numpy()[self.room.question]

    @cached_property
    def timeline(self) -> Timeline:
        return timeline(self.room)

    @cached_property
    def untagged(self) -> np.ndarray:
        """[concepts]: true for one that only stands in for a quiz whose questions have no tags."""
        return self.room.stand_ins

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each student and concept (as codes, sorted) with an answer of its own.

        points and maximum are the marks; answers counts the answers, and right sums their credit. sound, missed,
        sound_points and sound_maximum leave out flagged questions, on which no verdict rests.

        weak and secure are the level, and risk is the chance of truly being below Developing. firm marks a weak cell
        with enough evidence to say so, unsettled a Developing one that could yet prove weak, and thin any whose level
        is not sure yet. untaught marks a concept that the student's class has not been taught.
        """
        table = self._evidence()
        at = table.student.to_numpy(), table.concept.to_numpy()
        table["mastery"] = self.mastery[at]
        table["untaught"] = self.room.untaught[at]
        table["risk"] = self.risk(at, table.answers.to_numpy())
        level = self.thresholds.codes(table.mastery)
        table["weak"] = level == LEVELS.index(NEEDS_HELP)
        table["secure"] = level == LEVELS.index(SECURE)
        developing = ~table.weak & ~table.secure
        table["unsettled"] = developing & ((table.sound <= PLENTY) | (table.risk > 1 - SURE))

        sound_share = ratio(table.sound_points.to_numpy(), table.sound_maximum.to_numpy())
        held_down_by_a_flag = (table.answers > table.sound) & ~table.secure
        held_down_by_a_flag &= self.thresholds.codes(np.nan_to_num(sound_share)) > level
        convincing = (table.sound >= ENOUGH) & (table.risk >= SURE) | (table.sound >= PLENTY)
        table["firm"] = table.weak & convincing & (table.missed >= ENOUGH / 2) & ~held_down_by_a_flag
        table["thin"] = np.where(table.weak, ~table.firm, table.sound < ENOUGH) | held_down_by_a_flag
        return table

    @cached_property
    def taught(self) -> pd.DataFrame:
        """The cells that advice may rest on: nobody is behind on a concept that they have not been taught."""
        return self.cells[~self.cells.untaught] if self.cells.untaught.any() else self.cells

    @cached_property
    def roots(self) -> pd.DataFrame:
        """The cells that are root gaps, each student's best suggestion first."""
        return find_roots(self.room, self.taught)

    def risk(self, at: Cells, answers: np.ndarray) -> np.ndarray:
        """The chance that the true mastery of these cells is below Developing."""
        return ndtr((logit(self.thresholds.developing) - log_odds(self.mastery[at])) / self.doubt(at, answers))

    def doubt(self, at: Cells, answers: np.ndarray | None = None) -> np.ndarray:
        """The standard deviation of these cells' log odds, read off the model's 80% interval.

        For a model with none, it narrows with the number of answers as a binomial's would.
        """
        low = log_odds(self.low[at])
        high = log_odds(self.high[at])
        answers = self.room.tally()[at] if answers is None else answers
        return np.where(high > low, (high - low) / (2 * ndtri(0.9)), 1 / np.sqrt(0.7 + 0.2 * answers))

    def student_code(self, student: str) -> int:
        return int(self.room.student_codes([student])[0])

    def concept_code(self, concept: str) -> int:
        if concept not in self.room.concepts:
            raise DataError(f"{excerpt(concept)} is not a concept of this class. Check the spelling.")
        return int(self.room.concepts.get_loc(concept))

    def answers_of(self, student: str) -> slice:
        code = self.student_code(student)
        return slice(self.room.start[code], self.room.start[code + 1])

    def questions_on(self, concept: str) -> np.ndarray:
        return owners(self.room.tag_start)[self.room.tag_concept == self.concept_code(concept)]

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` with names for its student and concept codes, numbered from 0."""
        names = {"student": self.room.students, "concept": self.room.concepts}
        columns = {name: index[table[name].to_numpy(int)] for name, index in names.items() if name in table}
        return table.assign(**columns).reset_index(drop=True)

    def _evidence(self) -> pd.DataFrame:
        """The columns of `cells` that come from the answers alone."""
        room = self.room
        answer, concept = room.tagged
        cell, keys = pd.factorize(room.student[answer].astype(np.int64) * len(room.concepts) + concept, sort=True)
        student, concept = np.divmod(keys, len(room.concepts))
        sound = self.sound[answer]
        credit = room.credit[answer]
        table = pd.DataFrame({"student": student, "concept": concept})
        table["answers"] = np.bincount(cell)
        table["right"] = np.bincount(cell, credit)
        table["sound"] = np.bincount(cell, sound).astype(int)
        table["missed"] = np.bincount(cell, sound * (1 - credit))
        for name, values in ("points", room.points[answer]), ("maximum", room.maximum[answer]):
            table[name] = total(cell, values)
            table[f"sound_{name}"] = total(cell, sound * values)
        return table


def of_student(table: pd.DataFrame, code: int) -> pd.DataFrame:
    """One student's rows of a table that is sorted by student code."""
    first, last = table.student.to_numpy().searchsorted([code, code + 1])
    return table.iloc[first:last]


def log_odds(mastery: np.ndarray) -> np.ndarray:
    return logit(np.clip(mastery, 0.001, 0.999))


def _rows(room: Classroom, mastery: pd.DataFrame) -> np.ndarray | slice:
    """Each cell's position in the frame, student by student. A frame that is already in order is not copied."""
    if missing := [name for name in ("student", "concept", *_NUMBERS) if name not in mastery]:
        raise DataError(f'The mastery frame has no "{missing[0]}" column. Pass the frame from model.mastery(room).')
    student, concept = _codes(mastery.student, room.students), _codes(mastery.concept, room.concepts)
    width = len(room.concepts)
    if np.array_equal(student * width + concept, np.arange(len(room.students) * width, dtype=np.int32)):
        return slice(None)
    # Names that the class lacks get the code -1, which lands in a spare last row or column.
    rows = np.full((len(room.students) + 1, width + 1), -1, np.int32)
    rows[student, concept] = np.arange(len(mastery))
    if rows[:-1, :-1].min() < 0:
        raise DataError("The mastery frame lacks some of this class's students or concepts. Pass model.mastery(room).")
    return rows[:-1, :-1]


def _codes(column: pd.Series, names: pd.Index) -> np.ndarray:
    values = column.astype("category").array
    return np.append(names.get_indexer(values.categories), -1).astype(np.int32)[values.codes]
