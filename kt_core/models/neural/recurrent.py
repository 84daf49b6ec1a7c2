"""Serving a trained network whose mastery is σ(h·c + b), as that of PDKT-C and DKT is."""

from abc import abstractmethod
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from kt_core.classroom import Classroom
from kt_core.models.asking import as_answers
from kt_core.models.base import Estimate, Model, Report, State
from kt_core.models.learner import Answer, Tracker
from kt_core.models.neural.network import Sequences, advanced, follow
from kt_core.models.neural.settings import NETWORK_STUDENTS, NetworkSettings
from kt_core.models.neural.training import Task, train
from kt_core.models.readout import blocks, in_blocks, vector_table

N = TypeVar("N", bound=NetworkSettings)


class RecurrentModel(Model[N]):
    """`state` has the network's weights. Its per-question and per-concept tables end in one extra row, the prior."""

    fewest_students = NETWORK_STUDENTS

    @property
    def has_network(self) -> bool:
        return bool(self.state)

    @classmethod
    def saved_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"epochs": settings["epochs"] or 1}  # format 1 allowed 0

    @abstractmethod
    def _sequences(self, room: Classroom) -> Sequences:
        """The answers, with inputs in the room's own codes."""

    @abstractmethod
    def _input_codes(self, room: Classroom) -> np.ndarray:
        """For each of those codes, the fitted class's, or -1."""

    @abstractmethod
    def _combine(self, room: Classroom, log_mastered: np.ndarray) -> np.ndarray:
        """[answers]: the chance of a right answer, given the log mastery for each entry of `room.tagged`."""

    def _train(self, room: Classroom, task: Task, report: Report, inputs_met: np.ndarray) -> State:
        trained = train(task, self.settings, report)
        self.trained_on, [weights] = trained.device, trained.networks
        return weights | {
            "w": _with_prior(weights["w"].reshape(-1, 2, 3 * self.settings.hidden), inputs_met),
            "c": _with_prior(weights["c"], room.tagged[1]),
            "b_m": _with_prior(np.broadcast_to(weights["b_m"], len(room.concepts)), room.tagged[1]),
        }

    def _predict(self, room: Classroom) -> np.ndarray:
        weights, chances = self._weights(room), []
        for part in blocks(room):
            (answer, concept), (before, _) = part.tagged, follow(weights, self._sequences(part))
            logit = np.einsum("ij,ij->i", before[answer], weights["c"][concept]) + weights["b_m"][concept]
            chances.append(self._combine(part, log_expit(logit.astype(float))))
        return np.concatenate(chances)

    def _mastery(self, room: Classroom) -> Estimate:
        weights = self._weights(room)
        return Estimate(in_blocks(room, lambda part: _mastered(follow(weights, self._sequences(part))[1], weights)))

    def _history(self, room: Classroom) -> np.ndarray:
        weights = self._weights(room)
        return _mastered(np.concatenate(follow(weights, self._sequences(room))), weights)

    def _forecast(self, room: Classroom, questions: np.ndarray, time: np.ndarray) -> np.ndarray:
        weights = self._weights(room)
        asked = as_answers(room, questions)
        states = np.concatenate([follow(weights, self._sequences(part))[1] for part in blocks(room)])
        return np.array([self._chances(asked, state, weights) for state in states])

    def _chances(self, asked: Classroom, state: np.ndarray, weights: State) -> np.ndarray:
        """Of each of the room's answers, from one state."""
        concept = asked.tagged[1]
        return self._combine(asked, log_expit((weights["c"][concept] @ state + weights["b_m"][concept]).astype(float)))

    def _tracker(self, room: Classroom) -> Tracker:
        return _StateTracker(self, room)

    def parameters(self) -> dict[str, pd.DataFrame]:
        table = vector_table("concept", self.outline.concepts, self.state["c"][:-1])
        return {"concept_vectors": table.assign(bias=self.state["b_m"][:-1].astype(float))}

    def _weights(self, room: Classroom) -> State:
        """In the room's codes. Code -1 picks the last row, which is the prior."""
        state, concepts = self.state, self.known_concepts(room)
        w = state["w"][self._input_codes(room)].reshape(-1, 3 * self.settings.hidden)
        return state | {"w": w, "c": state["c"][concepts], "b_m": state["b_m"][concepts]}


class _StateTracker(Tracker):
    def __init__(self, model: RecurrentModel[Any], room: Classroom) -> None:
        self._model = model
        self._room = room
        self._weights = model._weights(room)
        self._state = self._weights["h0"].copy()
        self.memory = {"state": self._state}

    def observe(self, answer: Answer) -> None:
        alone = as_answers(self._room, np.array([answer.question]), np.array([answer.credit]))
        self._state[:] = advanced(self._weights, self._state, self._model._sequences(alone))

    def mastery(self) -> Estimate:
        return Estimate(_mastered(self._state, self._weights))

    def chances(self, questions: np.ndarray, time: float, dated: bool) -> np.ndarray:
        return self._model._chances(as_answers(self._room, questions), self._state, self._weights)


def _mastered(states: np.ndarray, weights: State) -> np.ndarray:
    return expit(states @ weights["c"].T + weights["b_m"])  # eq. 6


def _with_prior(table: np.ndarray, met: np.ndarray) -> np.ndarray:
    """Appends the mean of the rows that training met, and puts it in place of the rest, which are still random."""
    count = np.bincount(met, minlength=len(table) + 1)
    extended = np.concatenate([table, table[:1]])
    extended[count == 0] = extended[count > 0].mean(0)
    return extended
