"""The filter over a class's answers: the arrays that go into `kernel.py`, and those that come out."""

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from scipy import linalg

from kt_core.classroom import Classroom
from kt_core.models.asking import in_seconds
from kt_core.models.plus import kernel
from kt_core.models.plus.kernel import SOFTEN, Answers, Belief, Concepts, Dynamics
from kt_core.models.threads import over_runs

STRONGEST_LINK = 100  # beyond this two concepts are as one, and single precision fails
REACH = 8.0  # how far along the graph knowledge is alike
NO_PATHS = np.empty((2, 0, 0), f32)


class Difficulty(NamedTuple):
    """How each answer's question was met, [answers]."""

    ease: ndarray  # the logit for a middling student of the class: the question's own ease plus the class's standing
    doubt: ndarray  # the variance of that ease
    slope: ndarray  # how sharply the question tells strong students from weak
    luck: ndarray  # the noise in its credit, beside that of one right-or-wrong answer; 1 / its weight
    loosening: ndarray  # variance that a lesson since the last answer adds to its concepts


class Forecast(NamedTuple):
    """From the belief before each answer, [answers]."""

    logit: ndarray  # `chance` turns it into a probability
    mean: ndarray  # of what the answer observes
    variance: ndarray


class Paths(NamedTuple):
    """The belief about every concept, [answers + students, concepts]: before a student's answers, then after each."""

    mean: ndarray
    variance: ndarray


def softness(variance: ndarray | float) -> ndarray:
    return np.sqrt(1 + SOFTEN * variance)


def bounds(dynamics: Dynamics) -> tuple[float, float]:
    """The lowest chance, and the span from it to the highest."""
    span = 1 / (1 + dynamics.guess + dynamics.slip)
    return dynamics.guess * span, span


def chance(logit: ndarray, dynamics: Dynamics) -> ndarray:
    floor, span = bounds(dynamics)
    return floor + span / 2 * (1 + np.tanh(logit / 2))


def pause(seconds: ndarray) -> ndarray:
    """The length of a break, in log hours. An unknown one is none."""
    return np.log1p(np.abs(np.where(np.isnan(seconds), 0, seconds)) / 3600)


def packed(question: ndarray, credit: ndarray, opens: ndarray, pauses: ndarray, difficulty: Difficulty) -> Answers:
    """Always in the same types, since each new type would compile the kernels again."""
    return Answers(
        question.astype(np.int32),
        credit.astype(float),
        opens.astype(bool),
        pauses.astype(f32),
        np.array(difficulty, f32),
    )


_kinships: WeakKeyDictionary[nx.DiGraph, ndarray] = WeakKeyDictionary()


def kinship(room: Classroom) -> ndarray:
    """[concepts, concepts]: a correlation that fades with distance in the graph, and is never negative.

    It is that of a field whose precision is I + REACH * the graph's Laplacian.
    """
    if room.graph not in _kinships:
        before, after, weight = room.edges
        linked, ends = np.unique([before, after], return_inverse=True)
        precision = np.zeros((len(linked), len(linked)), f32)
        precision[tuple(ends.reshape(2, -1))] = -REACH * weight.clip(max=STRONGEST_LINK)
        precision += precision.T
        np.fill_diagonal(precision, 1 - precision.sum(0))
        covariance = linalg.inv(precision, overwrite_a=True, check_finite=False) if len(linked) else precision
        scale = covariance.diagonal() ** -0.5
        covariance *= scale
        covariance *= scale[:, None]
        covariance[covariance < 1e-6] = 0  # subnormal numbers are slow
        result = np.eye(len(room.concepts), dtype=f32)
        result[np.ix_(linked, linked)] = covariance
        _kinships[room.graph] = result
    return _kinships[room.graph]


def concepts_of(room: Classroom) -> Concepts:
    return Concepts(room.tag_start.astype(np.int64), room.tag_concept.astype(np.int32), kinship(room))


def ahead(
    belief: Belief, concepts: Concepts, dynamics: Dynamics, questions: ndarray, pauses: ndarray, difficulty: Difficulty
) -> ndarray:
    """The logit of each question, were it the student's next answer. `pauses` has just the one before it."""
    forecasts = np.empty((len(Forecast._fields), len(questions)), f32)
    unknown = np.empty(0)
    kernel.look_ahead(belief, packed(questions, unknown, unknown, pauses, difficulty), concepts, dynamics, forecasts)
    return Forecast(*forecasts).logit.astype(float)


class Filter:
    """The filter over one class's answers, ready to be run with any dynamics."""

    def __init__(self, room: Classroom, difficulty: Difficulty) -> None:
        self.room = room
        self.concepts = concepts_of(room)
        seconds = in_seconds(room.time)
        pauses = pause(np.diff(seconds, prepend=seconds[:1]))
        self.answers = packed(room.question, room.credit, room.opens_sitting, pauses, difficulty)

    def forecast(self, dynamics: Dynamics) -> Forecast:
        return self._run(dynamics, NO_PATHS)

    def paths(self, dynamics: Dynamics) -> tuple[Forecast, Paths]:
        room = self.room
        paths = np.empty((2, len(room.credit) + len(room.students), len(room.concepts)), f32)
        return self._run(dynamics, paths), Paths(*paths)

    def last_belief(self, student: int, dynamics: Dynamics, kept: ndarray, forecasts: ndarray) -> Belief:
        """After the student's last answer, ready to be asked about the `kept` concepts. Fills their `forecasts`."""
        begin, end = self.room.start[student : student + 2]
        belief = kernel.prior_belief(self.answers.question[begin:end], kept, self.concepts, dynamics, False)
        kernel.take_in(belief, self.answers, begin, end, self.concepts, dynamics, forecasts, NO_PATHS, 0)
        return belief

    def _run(self, dynamics: Dynamics, paths: ndarray) -> Forecast:
        start = self.room.start.astype(np.int64)
        forecasts = np.empty((len(Forecast._fields), len(self.room.credit)), f32)
        over_runs(partial(kernel.follow, start, self.answers, self.concepts, dynamics, forecasts, paths), start)
        return Forecast(*forecasts)
