"""PDKT-C, as in Chen, Lu, Zheng and Pian, "Prerequisite-Driven Deep Knowledge Tracing" (ICDM 2018).

Equation numbers are the paper's. Eq. 2 to 5 are in `gru/`, and the weights of eq. 11 in `constraint.py`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from kt_core.classroom import Classroom
from kt_core.models.base import Report, State
from kt_core.models.neural import constraint
from kt_core.models.neural.gru import Entries, per_answer, read
from kt_core.models.neural.network import (
    Losses,
    Network,
    Sequences,
    entries,
    floats,
    parameter,
    right_or_wrong,
)
from kt_core.models.neural.recurrent import RecurrentModel
from kt_core.models.neural.settings import NetworkSettings
from kt_core.models.neural.training import Task


@dataclass(frozen=True)
class PDKTCSettings(NetworkSettings):
    constraint: str = "paper"  # eq. 11; or "hinge", which pays only where eq. 9 is broken
    constraint_weight: float = 0.01  # λ; an edge's own weight multiplies it

    choices = NetworkSettings.choices | {"constraint": ("paper", "hinge")}

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        yield from self.positive("constraint_weight", or_zero=True)


class Batch(NamedTuple):
    answers: Sequences
    tags: Entries  # each answer's concepts
    pair_weights: Tensor | None = None  # [tags], for eq. 11
    prerequisites: Entries | None = None  # of the answered concepts, for the hinge
    dependant: Tensor | None = None  # [prerequisites], the tag that needs each


class PDKTCNetwork(Network):
    def __init__(self, questions: int, concepts: int, hidden: int, rng: np.random.Generator) -> None:
        super().__init__(2 * questions, hidden, rng)
        self.c = parameter(rng.normal(0, 0.1, (concepts, hidden)))  # [concepts, H]
        self.b_m = parameter(np.zeros(1))

    def losses(self, batch: Batch) -> Losses:
        y = batch.answers.credit  # [answers]
        h, _ = self.states(batch.answers)  # [answers, H], eq. 2 to 5
        logit = read(h, self.c, batch.tags) + self.b_m  # [tags], eq. 6
        log_mastered = logsigmoid(logit)
        log_right = per_answer(log_mastered, batch.tags, len(y))  # [answers], eq. 7 and 8
        log_wrong = (1e-12 - log_right.expm1()).log()
        data = -torch.lerp(log_wrong, log_right, y).sum()  # eq. 10
        if batch.pair_weights is not None:
            return Losses(data, -(batch.pair_weights @ log_mastered))  # eq. 11
        if batch.prerequisites is not None:
            needed = read(h, self.c, batch.prerequisites) + self.b_m
            return Losses(data, constraint.hinge(logit[batch.dependant], needed, batch.prerequisites.weight))
        return Losses(data)


class PDKTC(RecurrentModel[PDKTCSettings]):
    name = "pdktc"
    title = "PDKT-C"
    settings_type = PDKTCSettings

    def batch(self, room: Classroom) -> Batch:
        answer, concept = room.tagged
        plain = Batch(self._sequences(room), entries((answer, concept, 1.0)))
        strength = self.settings.constraint_weight
        if not strength or not len(room.edges[0]):
            return plain
        if self.settings.constraint == "paper":
            return plain._replace(pair_weights=floats(strength * constraint.pair_weights(room)))
        tag, prerequisite, weight = constraint.incoming_edges(room)
        needed = entries((answer[tag], prerequisite, strength * weight))
        return plain._replace(prerequisites=needed, dependant=torch.from_numpy(tag))

    def _fit(self, room: Classroom, report: Report) -> State:
        def network(rng: np.random.Generator) -> Network:
            return PDKTCNetwork(len(room.questions), len(room.concepts), self.settings.hidden, rng)

        task = Task(network, lambda students: self.batch(room.of_students(students)), np.diff(room.start))
        return self._train(room, task, report, room.question)

    def _sequences(self, room: Classroom) -> Sequences:
        return Sequences.of(room, entries(*right_or_wrong(room, np.arange(len(room.credit)), room.question)))  # eq. 1

    def _input_codes(self, room: Classroom) -> np.ndarray:
        return self.known_questions(room)

    def _combine(self, room: Classroom, log_mastered: np.ndarray) -> np.ndarray:
        return np.exp(np.bincount(room.tagged[0], log_mastered))  # eq. 7
