"""The evidence filter: a Gaussian belief about one student's concepts, which each answer updates in closed form."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import networkx as nx
import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from scipy import linalg, sparse

from kt_core.classroom import Classroom
from kt_core.models.plus.kernel import SOFTEN, Learner, follow
from kt_core.models.threads import over_runs

STRONGEST_LINK = 100  # beyond this two concepts are as one, and single precision fails
REACH = 8.0  # how far along the graph knowledge is alike


class Difficulty(NamedTuple):
    """What is known of each answer's question, [answers]."""

    ease: ndarray
    doubt: ndarray  # the variance of that ease
    slope: ndarray  # how sharply the question tells strong students from weak
    luck: ndarray  # the variance of its marks, as a share of what it would be if they were all or nothing


class Forecast(NamedTuple):
    """From the belief before each answer, [answers]."""

    logit: ndarray  # `chance` turns it into a probability
    scale: ndarray  # how much of a change in ease reaches the logit
    mean: ndarray
    variance: ndarray


class Paths(NamedTuple):
    """The belief about every concept, [answers + students, concepts]: before a student's answers, then after each."""

    mean: ndarray
    variance: ndarray


def softness(variance: ndarray | float) -> ndarray:
    return np.sqrt(1 + SOFTEN * variance)


def bounds(learner: Learner) -> tuple[float, float]:
    """The lowest chance, and the span from it to the highest."""
    span = 1 / (1 + learner.guess + learner.slip)
    return learner.guess * span, span


def chance(logit: ndarray, learner: Learner) -> ndarray:
    floor, span = bounds(learner)
    return floor + span / 2 * (1 + np.tanh(logit / 2))


def laplacian(room: Classroom) -> sparse.csr_array:
    before, after, weight = room.edges
    links = sparse.csr_array((weight.clip(max=STRONGEST_LINK), (before, after)), (len(room.concepts),) * 2)
    return sparse.csr_array(sparse.diags_array((links + links.T).sum(0)) - links - links.T)


_kinships: WeakKeyDictionary[nx.DiGraph, ndarray] = WeakKeyDictionary()


def kinship(room: Classroom) -> ndarray:
    """[concepts, concepts]: a correlation that fades with distance in the graph, and is never negative."""
    if room.graph not in _kinships:
        result, graph = np.eye(len(room.concepts), dtype=f32), laplacian(room)
        linked = np.flatnonzero(graph.diagonal())
        precision = (sparse.eye_array(len(linked)) + REACH * graph[linked][:, linked]).astype(f32).toarray()
        covariance = linalg.inv(precision, overwrite_a=True, check_finite=False)
        scale = covariance.diagonal() ** -0.5
        covariance *= scale
        covariance *= scale[:, None]
        covariance[covariance < 1e-6] = 0  # subnormal numbers are slow
        result[np.ix_(linked, linked)] = covariance
        _kinships[room.graph] = result
    return _kinships[room.graph]


class Filter:
    """The filter over one class's answers, ready to be run with any numbers."""

    def __init__(self, room: Classroom) -> None:
        gap = np.diff(room.time, prepend=room.time[:1])
        hours = gap / (np.timedelta64(1, "h") if gap.dtype.kind == "m" else 3600)
        self.room, self._kinship, self._pause = room, kinship(room), np.log1p(np.abs(np.nan_to_num(hours))).astype(f32)

    def forecast(self, learner: Learner, difficulty: Difficulty) -> Forecast:
        return self._run(learner, difficulty, np.empty((2, 0, 0), f32))

    def hindsight(self, ahead: Forecast, learner: Learner, difficulty: Difficulty) -> Forecast:
        """Each answer forecast from all of its student's other answers, later ones included. Only fitting uses this.

        It joins the `ahead` forecast with the same filter run backwards. The slope of a test's first question can then
        be told as well as that of its last.
        """
        room = self.room
        flipped = {name: getattr(room, name)[::-1].copy() for name in ("question", "credit", "quiz", "time")}
        mirror = Filter(replace(room, students=room.students[::-1], start=room.start[-1] - room.start[::-1], **flipped))
        back = mirror.forecast(learner._replace(gain=0.0), Difficulty(*(values[::-1] for values in difficulty)))
        mean, variance = back.mean[::-1], back.variance[::-1]
        prior = learner.general + learner.form + (learner.own + learner.graph) / np.diff(room.tag_start).astype(f32)
        added = (1 / variance - 1 / prior[room.question]).clip(0)  # both runs start from the prior, which counts once
        joint = 1 / (1 / ahead.variance + added)
        mean = joint * (ahead.mean / ahead.variance + (added > 0) * mean / variance)
        scale = 1 / softness(difficulty.slope**2 * joint + difficulty.doubt)
        return Forecast(scale * (difficulty.slope * mean + difficulty.ease), scale, mean, joint)

    def paths(self, learner: Learner, difficulty: Difficulty) -> tuple[Forecast, Paths]:
        room = self.room
        paths = np.empty((2, len(room.credit) + len(room.students), len(room.concepts)), f32)
        return self._run(learner, difficulty, paths), Paths(*paths)

    def _run(self, learner: Learner, difficulty: Difficulty, paths: ndarray) -> Forecast:
        room, out = self.room, np.empty((len(Forecast._fields), len(self.room.credit)), f32)
        answers = room.start, room.question, room.credit, room.opens_sitting, self._pause
        course = room.tag_start, room.tag_concept, self._kinship, np.array(difficulty, f32)
        over_runs(partial(follow, *answers, *course, learner, *bounds(learner), out, paths), room.start)
        return Forecast(*out)
