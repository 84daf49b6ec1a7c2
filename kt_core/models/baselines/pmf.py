"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2008), with biases, by alternating least squares.

Credit is a question's mean, plus the student's vector times the question's, plus Gaussian noise. The first place of
every question's vector starts at one, and so acts as the student's bias. No student's vector is kept: anybody is
folded in from their own earlier answers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy import ndarray
from scipy import sparse

from kt_core.classroom import Classroom
from kt_core.models.base import Estimate, Model, Progress, Report, Settings, State, carry_over
from kt_core.models.compiled import kernel
from kt_core.models.learner import Answer, Tracker
from kt_core.models.readout import concept_means, in_blocks, vector_table
from kt_core.models.threads import over_runs

NOISE = 0.16  # the variance of an answer about its expected credit
BIAS_WIDTH, FACTOR_WIDTH, MEAN_WIDTH = 0.15, 0.05, 0.2  # on the scale of credit; a student's places have width 1
MARGIN = 0.01  # a linear model can leave 0 to 1, and is held this far inside


@dataclass(frozen=True)
class PMFSettings(Settings):
    factors: int = 4
    iterations: int = 12

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        yield from self.positive("factors", "iterations", whole=True)


class PMF(Model[PMFSettings]):
    """`questions` has each question's vector and then its mean, and `prior` the same for a new one."""

    name = "pmf"
    title = "PMF"
    settings_type = PMFSettings

    def _fit(self, room: Classroom, report: Report) -> State:
        size, cells = self.settings.factors, (room.student, room.question)
        shape = len(room.students), len(room.questions)
        count, credit = (
            sparse.csr_array((values, cells), shape) for values in (np.ones(len(room.credit)), room.credit)
        )
        prior = np.r_[BIAS_WIDTH, np.zeros(size - 1), room.credit.mean()]
        precision = np.r_[np.full(size, FACTOR_WIDTH**-2), MEAN_WIDTH**-2]
        questions = np.tile(prior, (shape[1], 1))
        questions[:, 1:size] = np.random.default_rng(self.settings.seed).normal(0, FACTOR_WIDTH, (shape[1], size - 1))
        for iteration in range(self.settings.iterations):
            report(Progress(iteration / self.settings.iterations, "Fitting"))
            vectors, means = questions[:, :size], questions[:, size:]
            students, doubt = _regress(
                count @ _squares(vectors), credit @ vectors - count @ (means * vectors), np.ones(size)
            )
            # Counting the doubt about each student keeps a small class from being fitted to its noise.
            padded = np.c_[students, np.ones(shape[0])]
            squares = _squares(padded) + np.pad(doubt, ((0, 0), (0, 1), (0, 1))).reshape(shape[0], -1)
            questions, _ = _regress(count.T @ squares, credit.T @ padded + NOISE * precision * prior, precision)
        return {"questions": questions, "prior": prior}

    def _predict(self, room: Classroom) -> ndarray:
        questions = self._questions_of(room)
        before = np.delete(_paths(room, questions), room.last_rows, axis=0)
        return np.einsum("ij,ij->i", before, questions[room.question]).clip(MARGIN, 1 - MARGIN)

    def _mastery(self, room: Classroom) -> Estimate:
        questions = self._questions_of(room)
        prior = self.state["prior"]
        return Estimate(
            in_blocks(room, lambda part: _read(part, _paths(part, questions)[part.last_rows], questions, prior))
        )

    def _history(self, room: Classroom) -> ndarray:
        questions = self._questions_of(room)
        return _read(room, _paths(room, questions), questions, self.state["prior"])

    def _forecast(self, room: Classroom, questions: ndarray, time: ndarray) -> ndarray:
        vectors = self._questions_of(room)
        return _chances(_paths(room, vectors)[room.last_rows], vectors[questions])

    def _tracker(self, room: Classroom) -> Tracker:
        return _VectorTracker(room, self._questions_of(room), self.state["prior"])

    def parameters(self) -> dict[str, pd.DataFrame]:
        table = vector_table("question", self.outline.questions, self.state["questions"][:, :-1])
        return {"question_vectors": table.assign(mean=self.state["questions"][:, -1])}

    def _questions_of(self, room: Classroom) -> ndarray:
        return carry_over(self.state["questions"], self.known_questions(room), self.state["prior"])


class _VectorTracker(Tracker):
    def __init__(self, room: Classroom, questions: ndarray, prior: ndarray) -> None:
        self._room = room
        self._questions = questions
        self._prior = prior
        self._vector = np.r_[np.zeros(len(prior) - 1), 1]
        self._covariance = np.eye(len(prior) - 1)
        self.memory = {"vector": self._vector, "covariance": self._covariance}

    def observe(self, answer: Answer) -> None:
        gain = np.empty(len(self._covariance))
        _absorb(self._vector, self._vector, self._covariance, gain, self._questions[answer.question], answer.credit)

    def mastery(self) -> Estimate:
        return Estimate(_read(self._room, self._vector[None], self._questions, self._prior)[0])

    def chances(self, questions: ndarray, time: float, dated: bool) -> ndarray:
        return _chances(self._vector, self._questions[questions])


def _chances(students: ndarray, questions: ndarray) -> ndarray:
    return (students @ questions.T).clip(MARGIN, 1 - MARGIN)


def _read(room: Classroom, students: ndarray, questions: ndarray, prior: ndarray) -> ndarray:
    return concept_means(room, _chances(students, questions), _chances(students, prior[None]))


def _squares(vectors: ndarray) -> ndarray:
    """Each row's outer product with itself, flattened."""
    return (vectors[:, :, None] * vectors[:, None, :]).reshape(len(vectors), -1)


def _regress(squares: ndarray, products: ndarray, precision: ndarray) -> tuple[ndarray, ndarray]:
    """A ridge regression for each row. Returns the coefficients and their covariance."""
    size = len(precision)
    covariance = np.linalg.inv(squares.reshape(-1, size, size) / NOISE + np.diag(precision))
    return np.einsum("ijk,ik->ij", covariance, products) / NOISE, covariance


def _paths(room: Classroom, questions: ndarray) -> ndarray:
    """Each student's vector, followed by a one, before any answer and then after each."""
    paths = np.zeros((len(room.credit) + len(room.students), questions.shape[1]))
    paths[:, -1] = 1
    over_runs(partial(_fold_in, room.start, room.question, room.credit, questions, paths), room.start)
    return paths


@kernel
def _fold_in(
    start: ndarray, question: ndarray, credit: ndarray, questions: ndarray, paths: ndarray, first: int, stop: int
) -> None:
    """Recursive least squares: the same vector as `_regress` gives, after every answer."""
    size = questions.shape[1] - 1
    covariance, gain = np.empty((size, size)), np.empty(size)
    for student in range(first, stop):
        for i in range(size):
            for j in range(size):
                covariance[i, j] = i == j
        for t in range(start[student], start[student + 1]):
            _absorb(paths[t + student], paths[t + student + 1], covariance, gain, questions[question[t]], credit[t])


@kernel
def _absorb(before: ndarray, after: ndarray, covariance: ndarray, gain: ndarray, asked: ndarray, credit: float) -> None:
    """One answer takes the vector from `before` to `after`. `gain` is room to work in."""
    size = len(gain)
    error = credit - asked[size]
    variance = NOISE
    for i in range(size):
        gain[i] = 0
        for j in range(size):
            gain[i] += covariance[i, j] * asked[j]
        error -= before[i] * asked[i]
        variance += gain[i] * asked[i]
    for i in range(size):
        after[i] = before[i] + gain[i] * error / variance
        for j in range(size):
            covariance[i, j] -= gain[i] * gain[j] / variance
