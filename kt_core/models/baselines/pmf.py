"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2008), with biases, by alternating least squares.

Credit is a question's mean, plus the student's vector times the question's, plus Gaussian noise. The first place of
every question's vector starts at one, and so acts as the student's bias. No student's vector is kept: anybody is
folded in from their own earlier answers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy import ndarray
from scipy import sparse

from kt_core.classroom import Classroom
from kt_core.models.base import Estimate, Model, Progress, Report, Settings, State, carry_over
from kt_core.models.compiled import kernel
from kt_core.models.readout import concept_means, in_blocks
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
        return Estimate(
            in_blocks(room, lambda part: self._read(part, _paths(part, questions)[part.last_rows], questions))
        )

    def _history(self, room: Classroom) -> ndarray:
        questions = self._questions_of(room)
        return self._read(room, _paths(room, questions), questions)

    def _questions_of(self, room: Classroom) -> ndarray:
        return carry_over(self.state["questions"], self.known_questions(room), self.state["prior"])

    def _read(self, room: Classroom, students: ndarray, questions: ndarray) -> ndarray:
        known, new = ((students @ of.T).clip(MARGIN, 1 - MARGIN) for of in (questions, self.state["prior"][None]))
        return concept_means(room, known, new)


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
            row, asked = t + student, questions[question[t]]
            error, variance = credit[t] - asked[size], NOISE
            for i in range(size):
                gain[i] = 0
                for j in range(size):
                    gain[i] += covariance[i, j] * asked[j]
                error -= paths[row, i] * asked[i]
                variance += gain[i] * asked[i]
            for i in range(size):
                paths[row + 1, i] = paths[row, i] + gain[i] * error / variance
                for j in range(size):
                    covariance[i, j] -= gain[i] * gain[j] / variance
