"""The evidence filter: a Gaussian belief about one student's concepts, which each answer updates in closed form."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import networkx as nx
import numba
import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64
from scipy import linalg, sparse

from kt_core.classroom import Classroom
from kt_core.models.threads import over_runs

REACH = 4.0  # how far along the graph knowledge is alike
SOFTEN = np.pi / 8  # a logistic curve averaged over a Gaussian of variance v is flatter by sqrt(1 + SOFTEN * v)
LOOKAHEAD = 5  # mastery keeps the part of a spell of form that would outlast this many more answers


class Learner(NamedTuple):
    """The fitted numbers that say how students differ and change, at their prior values. Variances are of logits."""

    general: float = 0.8  # variance of the ability that all concepts share
    graph: float = 0.3  # variance of the part that is smooth along the prerequisite graph
    own: float = 0.3  # variance of each concept's own part
    own_drift: float = 0.02  # variance that an answer adds to its concept
    general_drift: float = 0.002  # variance that a step adds to the shared ability
    gain: float = 0.02  # what a right answer teaches
    form: float = 0.3  # variance of a passing good or bad spell
    form_fade: float = 0.12  # the rate at which a spell fades, per step
    switch: float = 0.7  # the steps that a change of concept counts as, for a spell
    pause: float = 1.0  # the steps that a break counts as, per log hour
    pause_drift: float = 0.01  # variance that a break adds to each concept, per log hour
    guess: float = 0.05  # the floor and the ceiling of the chance, as odds
    slip: float = 0.01


class Difficulty(NamedTuple):
    """What is known of each answer's question, [answers]."""

    ease: ndarray
    doubt: ndarray  # the variance of that ease
    slope: ndarray  # how sharply the question tells strong students from weak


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
    links = sparse.csr_array((weight, (before, after)), (len(room.concepts),) * 2)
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

    def hindsight(self, learner: Learner, difficulty: Difficulty) -> Forecast:
        """Each answer forecast from all of its student's other answers, later ones included. Only fitting uses this.

        It joins the filter with the same filter run backwards. The first question of a test then says as much about
        its own ease and slope as the last.
        """
        room = self.room
        flipped = {name: getattr(room, name)[::-1].copy() for name in ("question", "credit", "quiz", "time")}
        mirror = Filter(replace(room, students=room.students[::-1], start=room.start[-1] - room.start[::-1], **flipped))
        back = mirror.forecast(learner._replace(gain=0.0), Difficulty(*(values[::-1] for values in difficulty)))
        ahead, mean, variance = self.forecast(learner, difficulty), back.mean[::-1], back.variance[::-1]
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
        over_runs(partial(_follow, *answers, *course, learner, *bounds(learner), out, paths), room.start)
        return Forecast(*out)


_COMPILE = {"fastmath": {"contract", "arcp", "nsz"}, "error_model": "numpy", "no_cfunc_wrapper": True}
_step = numba.njit(**_COMPILE, forceinline=True, no_cpython_wrapper=True)

# One student's belief lies in slots. Slot 0 is the spell of form. The answered concepts follow, the last to be
# answered first. Only a concept that will be answered again needs a row of the covariance, so the `live` rows are a
# shrinking prefix. `width` is the number of columns in use: the live ones, or all if the paths are wanted.
MEAN, VARIANCE, PULL = range(3)  # rows of `state`
SLOT, CONCEPT, FINAL = range(3)  # rows of `index`: a concept's slot, a slot's concept, and its last answer


@numba.njit(**_COMPILE, cache=True, nogil=True)
def _follow(
    start: ndarray, question: ndarray, credit: ndarray, opens: ndarray, pause: ndarray, tag_start: ndarray,
    tag_concept: ndarray, kinship: ndarray, difficulty: ndarray, h: Learner, floor: float, span: float, out: ndarray,
    paths: ndarray, first: int, stop: int,
) -> None:  # fmt: skip
    wanted = paths.shape[2]
    index, state = np.empty((3, len(kinship) + 1), np.int64), np.empty((3, len(kinship) + 1), f32)
    for student in range(first, stop):
        begin, end = start[student], start[student + 1]
        live, slots = _assign_slots(index, question, begin, end, tag_start, tag_concept, wanted)
        cov = np.empty((live, slots), f32)
        _start(state, cov, index, kinship, h)
        _record(paths, begin + student, state, index, 0.0)
        sitting = begin
        for t in range(begin, end):
            while index[FINAL, live - 1] < t:
                live -= 1
            width, tags = (
                u64(slots if wanted else live),
                tag_concept[tag_start[question[t]] : tag_start[question[t] + 1]],
            )
            if opens[t] and t > begin:  # nothing drifts within a sitting, so the last one's answers count now
                switched = 1.0
                for past in range(sitting, t):
                    for tag in range(tag_start[question[past]], tag_start[question[past] + 1]):
                        _practise(state, cov, index[SLOT, tag_concept[tag]], live, credit[past], h)
                        for concept in tags:
                            switched *= concept != tag_concept[tag]
                _drift(state, cov, live, width, t - sitting, pause[t], switched, h)
                sitting = t
            m, v = _project(state, cov, index, tags, width)
            slope = difficulty[2, t]
            scale = 1 / np.sqrt(1 + SOFTEN * (slope * slope * v + difficulty[1, t]))
            logit = scale * (slope * m + difficulty[0, t])
            out[0, t], out[1, t], out[2, t], out[3, t] = logit, scale, m, v
            unaided = 1 / (1 + np.exp(-logit))
            p, rise = floor + span * unaided, slope * scale * span * unaided * (1 - unaided)
            _update(state, cov, live, width, f32(rise * (credit[t] - p) / (p * (1 - p))), f32(rise**2 / (p * (1 - p))))
            if wanted:
                _record(paths, t + student + 1, state, index, np.exp(-h.form_fade * (LOOKAHEAD + t + 1 - sitting)))


@_step
def _assign_slots(
    index: ndarray, question: ndarray, begin: int, end: int, tag_start: ndarray, tag_concept: ndarray, wanted: int
) -> tuple[int, int]:
    """Returns the number of slots that need a row, and of all slots."""
    for k in range(index.shape[1]):
        index[SLOT, k] = 0
    index[FINAL, 0], live = end, 1
    for t in range(end - 1, begin - 1, -1):
        for tag in range(tag_start[question[t]], tag_start[question[t] + 1]):
            k = tag_concept[tag]
            if index[SLOT, k] == 0:
                index[SLOT, k], index[CONCEPT, live], index[FINAL, live] = live, k, t
                live += 1
    slots = live
    for k in range(wanted):
        if index[SLOT, k] == 0:
            index[SLOT, k], index[CONCEPT, slots] = slots, k
            slots += 1
    return live, slots


@_step
def _start(state: ndarray, cov: ndarray, index: ndarray, kinship: ndarray, h: Learner) -> None:
    live, slots = cov.shape
    for j in range(slots):
        state[MEAN, j], state[VARIANCE, j], cov[0, j] = 0, h.general + h.graph + h.own, 0
    cov[0, 0] = h.form
    for i in range(1, live):
        k = u64(index[CONCEPT, i])
        for j in range(u64(1), u64(slots)):
            cov[i, j] = h.general + h.graph * kinship[k, u64(index[CONCEPT, j])]
        cov[i, 0] = 0
        cov[i, i] += h.own


@_step
def _practise(state: ndarray, cov: ndarray, slot: int, live: int, credit: float, h: Learner) -> None:
    state[MEAN, slot] += h.gain * credit
    state[VARIANCE, slot] += h.own_drift
    if slot < live:
        cov[slot, slot] += h.own_drift


@_step
def _drift(
    state: ndarray, cov: ndarray, live: int, width: u64, answers: int, pause: float, switched: float, h: Learner
) -> None:
    """Between two sittings, the spell fades and everything grows less certain."""
    steps = answers + h.pause * pause
    keep = f32(np.exp(-h.form_fade * (steps + h.switch * switched)))
    shared, alone = f32(h.general_drift * steps), f32(h.pause_drift * pause)
    state[MEAN, 0] *= keep
    cov[0, 0] = keep * keep * (cov[0, 0] - h.form) + h.form
    for j in range(u64(1), width):
        cov[0, j] *= keep
        state[VARIANCE, j] += shared + alone
    for i in range(1, live):
        with_form = cov[i, 0]
        for j in range(width):
            cov[i, j] += shared
        cov[i, 0] = keep * with_form
        cov[i, i] += alone


@_step
def _project(state: ndarray, cov: ndarray, index: ndarray, tags: ndarray, width: u64) -> tuple[float, float]:
    """The mean and variance of the spell plus the mean of these concepts. PULL gets its covariance with each slot."""
    share, m = f32(1 / len(tags)), state[MEAN, 0]
    for j in range(width):
        state[PULL, j] = cov[0, j]
    for concept in tags:
        i = index[SLOT, concept]
        m += share * state[MEAN, i]
        for j in range(width):
            state[PULL, j] += share * cov[i, j]
    v = state[PULL, 0]
    for concept in tags:
        v += share * state[PULL, index[SLOT, concept]]
    return m, v


@_step
def _update(state: ndarray, cov: ndarray, live: int, width: u64, gradient: f32, information: f32) -> None:
    """Conditions on the answer, given the slope of its log likelihood and its Fisher information."""
    for j in range(width):
        state[MEAN, j] += gradient * state[PULL, j]
        state[VARIANCE, j] -= information * state[PULL, j] * state[PULL, j]
    for i in range(live):
        factor = information * state[PULL, i]
        for j in range(width):
            cov[i, j] -= factor * state[PULL, j]


@_step
def _record(paths: ndarray, row: int, state: ndarray, index: ndarray, lasting: float) -> None:
    spell = f32(lasting * state[MEAN, 0])
    for k in range(paths.shape[2]):
        slot = u64(index[SLOT, k])
        paths[0, row, k], paths[1, row, k] = state[MEAN, slot] + spell, state[VARIANCE, slot]
