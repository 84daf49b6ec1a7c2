"""PDKT-C+: a filter that is sound for one class, corrected by PDKT-C's network where the data allow.

Fitting:  sittings → layout → standings (traits, claims, gaussian) → regression, in turns with search; joined in fitting
Reading:  calibration → belief (kernel) → correction → guard, joined in reading; tracker does the same live

docs/models.md gives the method.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.classroom.background import KnownDifficulty
from kt_core.models.base import Estimate, Model, Progress, Report, State
from kt_core.models.learner import Tracker
from kt_core.models.neural.settings import NETWORK_STUDENTS, NetworkSettings
from kt_core.models.outline import Outline
from kt_core.models.plus import format_1, tables
from kt_core.models.plus.belief import chance
from kt_core.models.plus.calibration import Calibration
from kt_core.models.plus.changes import change_table
from kt_core.models.plus.fitting import fit_course
from kt_core.models.plus.reading import Reader
from kt_core.models.plus.tracker import PlusTracker
from kt_core.models.readout import CELLS_AN_ANSWER, blocks, in_blocks, vector_table
from kt_core.models.threads import loading, own_threads_only

COURSE_SHARE = 0.3  # of the progress bar, if a network follows


@dataclass(frozen=True)
class PlusSettings(NetworkSettings):
    """`epochs=0` leaves out the network, and `patience=None` trains it however few the students are.

    `level` (whether a class moves) and `guard` are there to measure what those parts add.
    """

    hidden: int = 16
    patience: int | None = 6
    constraint_weight: float = 0.01  # the hinge's λ
    level: bool = True
    guard: bool = True

    network_optional = True

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        yield from self.positive("constraint_weight", or_zero=True)

    def trains_network(self, students: int) -> bool:
        return self.epochs > 0 and (students >= NETWORK_STUDENTS or self.patience is None)


class PDKTCPlus(Model[PlusSettings]):
    name = "pdktc-plus"
    title = "PDKT-C+"
    settings_type = PlusSettings

    @property
    def has_network(self) -> bool:
        return "heads" in self.state

    def changes(self, room: Classroom) -> pd.DataFrame:
        if format_1.holds(self.state):
            return super().changes(room)
        outline = self.outline
        return change_table(self.state, outline, room)

    def parameters(self) -> dict[str, pd.DataFrame]:
        outline = self.outline
        found = {} if format_1.holds(self.state) else tables.parameter_tables(self.state, outline)
        if found and (ensemble := self._reader(outline.room).ensemble):
            found["concept_vectors"] = vector_table("concept", outline.concepts, ensemble.vectors)
        return found

    def difficulties(self) -> dict[tuple[str, str], KnownDifficulty]:
        outline = self.outline
        return {} if format_1.holds(self.state) else tables.known_difficulties(self.state, outline)

    def _fit(self, room: Classroom, report: Report) -> State:
        settings = self.settings
        with_network = settings.trains_network(len(room.students))
        share = COURSE_SHARE if with_network else 1.0

        def report_course(done: float) -> object:
            return report(Progress(share * done, "Weighing answers"))

        def report_network(step: Progress) -> object:
            return report(replace(step, fraction=share + (1 - share) * step.fraction))

        with own_threads_only():
            state, held_out = fit_course(room, settings.level, report_course)
            if not with_network:
                self.trained_on = "the CPU"
                return state
            with loading:
                from kt_core.models.plus.correction import fit_network  # loads torch

            calibration = Calibration(state, Outline.of(room), room)
            network, self.trained_on = fit_network(
                room, calibration, held_out, settings, settings.constraint_weight, report_network
            )
            return state | network

    def _predict(self, room: Classroom) -> np.ndarray:
        reader = self._reader(room)
        return np.concatenate([reader.predict(part) for part in blocks(room)])

    def _mastery(self, room: Classroom) -> Estimate:
        with own_threads_only():
            return Estimate(*in_blocks(room, self._reader(room).mastery, (3,), len(room.concepts) + CELLS_AN_ANSWER))

    def _history(self, room: Classroom) -> np.ndarray:
        reader = self._reader(room)
        return chance(reader.paths(room)[0], reader.dynamics)

    def _class_steps(self, room: Classroom) -> np.ndarray:
        reader = self._reader(room)
        with_class, alone = (chance(reader.paths(room, moves)[0], reader.dynamics) for moves in (True, False))
        return np.diff(with_class.astype(float) - alone, axis=0)

    def _forecast(self, room: Classroom, questions: np.ndarray, time: np.ndarray) -> np.ndarray:
        if format_1.holds(self.state):
            return super()._forecast(room, questions, time)
        reader = self._reader(room)
        tables = []
        first = 0
        for part in blocks(room):
            tables.append(reader.forecast(part, questions, time[first : first + len(part.students)]))
            first += len(part.students)
        return np.concatenate(tables)

    def _tracker(self, room: Classroom) -> Tracker:
        if format_1.holds(self.state):
            return super()._tracker(room)
        room = replace(room, quizzes=self.outline.quizzes)
        return PlusTracker(room, Calibration(self.state, self.outline, room), self.settings.guard)

    def _reader(self, room: Classroom) -> Reader:
        kind = format_1.OldCalibration if format_1.holds(self.state) else Calibration
        return Reader(kind(self.state, self.outline, room), self.settings.guard)
