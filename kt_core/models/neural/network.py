"""What the three recurrent models share: their settings, the recurrent layer, and sparse inputs from a class."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from kt_core.classroom import Classroom
from kt_core.models.base import State
from kt_core.models.neural.gru import Entries, ragged_gru


class Sequences(NamedTuple):
    """Some students' answers, as a recurrent layer takes them."""

    start: Tensor  # [students + 1]
    inputs: Entries  # rows of W
    credit: Tensor  # [answers]

    @classmethod
    def of(cls, room: Classroom, inputs: Entries) -> "Sequences":
        return cls(torch.tensor(room.start), inputs, floats(room.credit))


class Losses(NamedTuple):
    """Each a sum over a batch's answers."""

    data: Tensor  # the log loss, by which validation judges
    penalty: Tensor | float = 0.0


class Network(nn.Module):
    """The GRU of eq. 2 to 5. A subclass adds what is read from its state, and the loss.

    Each row of `w` is the input's share of the three gates, with the bias added, for one kind of input.
    """

    def __init__(self, inputs: int, hidden: int, rng: np.random.Generator, spread: float = 0.1) -> None:
        super().__init__()
        self.w = parameter(rng.normal(0, spread, (inputs, 3 * hidden)))  # [inputs, 3H]
        self.u = parameter(rng.uniform(-1, 1, (hidden, 3 * hidden)) / np.sqrt(hidden))  # [H, 3H]
        self.b = parameter(np.zeros(3 * hidden))  # [3H]
        self.h0 = parameter(np.zeros(hidden))  # [H], one for all students

    def states(self, answers: Sequences) -> tuple[Tensor, Tensor]:
        """The state before each answer [answers, H], and after each student's last [students, H]."""
        return ragged_gru(answers.inputs, len(answers.credit), answers.start, self.w, self.u, self.b, self.h0)

    def losses(self, batch: Any) -> Losses:
        raise NotImplementedError

    def arrays(self) -> State:
        return {name: value.detach().cpu().numpy().copy() for name, value in self.named_parameters()}


def follow(weights: State, answers: Sequences) -> tuple[np.ndarray, np.ndarray]:
    """`Network.states` for weights that are already learnt. It runs on the CPU, so a saved model serves anywhere."""
    w, u, b, h0 = (floats(weights[name]) for name in ("w", "u", "b", "h0"))
    before, last = ragged_gru(answers.inputs, len(answers.credit), answers.start, w, u, b, h0)
    return before.numpy(), last.numpy()


def advanced(weights: State, state: np.ndarray, answer: Sequences) -> np.ndarray:
    """One student's state [H] after one more answer. Unlike `follow`, it copies no weights."""
    w, u, b, h0 = map(torch.from_numpy, (weights["w"], weights["u"], weights["b"], state))
    return ragged_gru(answer.inputs, 1, answer.start, w, u, b, h0)[1].numpy()[0]


def parameter(values: np.ndarray) -> nn.Parameter:
    return nn.Parameter(floats(values))


def floats(values: np.ndarray) -> Tensor:
    return torch.from_numpy(np.array(values, np.float32, order="C"))


def entries(*parts: tuple[np.ndarray, np.ndarray | int, np.ndarray | float]) -> Entries:
    """Joins (answer, row, weight) triples."""
    answer, row, weight = map(np.concatenate, zip(*(np.broadcast_arrays(*part) for part in parts), strict=True))
    order = np.argsort(answer, kind="stable")  # so that the kernels pass through memory once
    answers, rows = (torch.from_numpy(codes[order].astype(np.int32)) for codes in (answer, row))
    return Entries(answers, rows, floats(weight[order]))


def right_or_wrong(
    room: Classroom, answer: np.ndarray, code: np.ndarray, weight: np.ndarray | float = 1.0
) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Eq. 1: row 2 * code for a right answer and the next row for a wrong one. Partial credit mixes the two."""
    credit = room.credit[answer]
    sides = [(2 * code, weight * credit), (2 * code + 1, weight * (1 - credit))]
    return [(answer[share > 0], row[share > 0], share[share > 0]) for row, share in sides]


def tag_shares(room: Classroom, questions: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(answer, concept, weight), where each answer's concepts share a weight of 1. `questions` replaces the room's."""
    answer, concept = room.tagged if questions is None else room.tags_of(questions)
    return answer, concept, 1 / np.bincount(answer)[answer]
