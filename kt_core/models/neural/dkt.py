"""DKT (Piech et al., 2015), as the PDKT-C paper runs it: a GRU fed with each answer's concepts and result."""

from typing import NamedTuple

import numpy as np

from kt_core.classroom import Classroom
from kt_core.models.base import Report, State
from kt_core.models.neural.gru import Entries, per_answer, read
from kt_core.models.neural.network import (
    Losses,
    Network,
    Sequences,
    entries,
    parameter,
    right_or_wrong,
    tag_shares,
)
from kt_core.models.neural.recurrent import RecurrentModel
from kt_core.models.neural.settings import NetworkSettings
from kt_core.models.neural.training import Task


class Batch(NamedTuple):
    answers: Sequences
    tags: Entries  # each answer's concepts, which share a weight of 1


class DKTNetwork(Network):
    def __init__(self, concepts: int, hidden: int, rng: np.random.Generator) -> None:
        super().__init__(2 * concepts, hidden, rng)
        self.c = parameter(rng.normal(0, 0.1, (concepts, hidden)))  # [concepts, H]
        self.b_m = parameter(np.zeros(concepts))

    def losses(self, batch: Batch) -> Losses:
        y, tags = batch.answers.credit, batch.tags
        h, _ = self.states(batch.answers)
        mastered = (read(h, self.c, tags) + self.b_m[tags.row]).sigmoid()
        p = per_answer(mastered * tags.weight, tags, len(y)).clamp(1e-7, 1 - 1e-7)
        return Losses(-(y * p.log() + (1 - y) * (-p).log1p()).sum())


class DKT(RecurrentModel[NetworkSettings]):
    """A question with several concepts is one input, and its chance is the mean of theirs."""

    name = "dkt"
    title = "DKT"
    settings_type = NetworkSettings

    def _fit(self, room: Classroom, report: Report) -> State:
        def batch(students: np.ndarray) -> Batch:
            part = room.of_students(students)
            return Batch(self._sequences(part), entries(tag_shares(part)))

        task = Task(lambda rng: DKTNetwork(len(room.concepts), self.settings.hidden, rng), batch, np.diff(room.start))
        return self._train(room, task, report, room.tagged[1])

    def _sequences(self, room: Classroom) -> Sequences:
        return Sequences.of(room, entries(*right_or_wrong(room, *tag_shares(room))))

    def _input_codes(self, room: Classroom) -> np.ndarray:
        return self.known_concepts(room)

    def _combine(self, room: Classroom, log_mastered: np.ndarray) -> np.ndarray:
        answer, _, share = tag_shares(room)
        return np.bincount(answer, share * np.exp(log_mastered)).clip(0, 1)
