"""The network of PDKT-C+: PDKT-C's GRU, fed with what the filter saw and trained to correct it.

Everything read from the state is a weighted sum of rows of one table, `heads`, which starts at zero:
four rows that all questions share, then two for each concept, then one for each question. The first of the shared rows
and of a concept's rows make eq. 6's vector, the mastery head. The others serve only the very next answer.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy

from kt_core.classroom import Classroom, ranges
from kt_core.models.base import Progress, Report, State, carry_over
from kt_core.models.neural import constraint
from kt_core.models.neural.gru import Entries, embed, read
from kt_core.models.neural.network import (
    Losses,
    Network,
    Sequences,
    advanced,
    entries,
    floats,
    follow,
    parameter,
    right_or_wrong,
    tag_shares,
)
from kt_core.models.neural.settings import NetworkSettings
from kt_core.models.neural.training import Task, train
from kt_core.models.plus.belief import Difficulty, Filter, Forecast, Paths, bounds, chance, softness
from kt_core.models.plus.calibration import Calibration
from kt_core.models.plus.format_1 import OldCalibration
from kt_core.models.plus.kernel import Dynamics

HORIZON = 10  # the mastery head is trained on this many coming answers, one drawn for each step
AHEAD_SHARE = 0.3  # of the loss
SIGNALS, SHARED = 6, 4  # the rows of `w`, and of `heads`, that come before the concepts'
# Every row of `heads` has a standard normal prior, so these are the prior widths of what the rows stand for.
SHARED_WIDTH, CONCEPT_WIDTH, QUESTION_WIDTH = 0.3, 0.1, 0.18
# The network is small, and learns all that it can from this much of a district's data.
MOST_ANSWERS, MOST_CELLS = 1_000_000, 500_000_000

Entry = tuple[np.ndarray, np.ndarray | int, np.ndarray | float]  # answers, rows and weights


class Head(NamedTuple):
    """Logits: the filter's, plus the rows read from the state."""

    rows: Entries
    base: Tensor


class Batch(NamedTuple):
    answers: Sequences
    next: Head
    ahead: Head
    ahead_credit: Tensor
    dependants: Head | None = None  # these two have one entry for each prerequisite of each answered concept
    prerequisites: Head | None = None
    edge_weights: Tensor | None = None


class CorrectionNetwork(Network):
    def __init__(self, room: Classroom, hidden: int, dynamics: Dynamics, rng: np.random.Generator) -> None:
        super().__init__(SIGNALS + 2 * len(room.concepts), hidden, rng, spread=0)
        self.heads = parameter(np.zeros((SHARED + 2 * len(room.concepts) + len(room.questions), hidden)))
        self.bounds, self.training_answers = bounds(dynamics), len(room.credit)
        with torch.no_grad():
            self.w[:SIGNALS] = floats(rng.normal(0, 0.3, (SIGNALS, 3 * hidden)))
            # From the start, the units remember over spans from one answer to about ten.
            self.b[hidden : 2 * hidden] = torch.linspace(-2, 1, hidden)

    def losses(self, batch: Batch) -> Losses:
        h, _ = self.states(batch.answers)
        floor, span = self.bounds

        def log_loss(head: Head, credit: Tensor) -> Tensor:
            logit = head.base + _summed(h, self.heads, head.rows)
            return binary_cross_entropy(floor + span * logit.nan_to_num().sigmoid(), credit, reduction="sum")

        now, later = log_loss(batch.next, batch.answers.credit), log_loss(batch.ahead, batch.ahead_credit)
        penalty = self.heads.square().sum() * (0.5 * len(h) / self.training_answers)
        if batch.dependants is not None and batch.prerequisites is not None and batch.edge_weights is not None:
            vectors = _mastery_vectors(self.heads)
            own, needed = (head.base + read(h, vectors, head.rows) for head in (batch.dependants, batch.prerequisites))
            penalty = penalty + constraint.hinge(own, needed, batch.edge_weights)
        return Losses(torch.lerp(now, later, AHEAD_SHARE), penalty)


def fit_network(
    room: Classroom, calibration: Calibration, held_out: Difficulty, settings: NetworkSettings, strength: float,
    report: Report,
) -> tuple[State, str]:  # fmt: skip
    """The weights of each member of the ensemble, and where they trained. None if validation finds no gain."""
    count = np.diff(room.start)
    rng = np.random.default_rng(settings.seed)
    chosen = rng.permutation(len(count))
    most = min(MOST_ANSWERS, MOST_CELLS // len(room.concepts))
    chosen = np.sort(chosen[: max(2, np.searchsorted(count[chosen].cumsum(), most, "right"))])
    sample = room.of_students(chosen)

    def network(rng: np.random.Generator) -> CorrectionNetwork:
        return CorrectionNetwork(sample, settings.hidden, calibration.dynamics, rng)

    def batch(students: np.ndarray) -> Batch:
        report(Progress(0.0, "Preparing the network"))  # a chance to cancel
        codes = chosen[students]
        rows = ranges(room.start[codes], count[codes])
        difficulty = Difficulty(*(values[rows] for values in held_out))
        return training_batch(room.of_students(codes), calibration, difficulty, strength, rng)

    trained = train(Task(network, batch, count[chosen]), settings, report, ensemble=True)
    names = trained.networks[0] if trained.epochs else ()
    return {name: np.stack([member[name] for member in trained.networks]) for name in names}, trained.device


def training_batch(
    room: Classroom, calibration: Calibration, difficulty: Difficulty, strength: float, rng: np.random.Generator
) -> Batch:
    """`strength` is the hinge's λ."""
    forecast, paths = Filter(room, difficulty).paths(calibration.dynamics)
    every = np.arange(len(room.credit))
    ahead = every + rng.integers(np.minimum(HORIZON, room.start[room.student + 1] - every))
    answer, concept, share = tag_shares(room, room.question[ahead])
    mean, variance = (np.bincount(answer, share * path[answer + room.student[answer], concept]) for path in paths)
    ease, doubt, slope = (values[ahead] for values in difficulty[:3])
    logit = (slope * mean + ease) / softness(slope**2 * (variance + calibration.dynamics.form) + doubt)
    batch = Batch(
        _sequences(room, forecast, difficulty, calibration.dynamics),
        Head(_next_rows(room, forecast), floats(forecast.logit)),
        Head(entries((every, 0, SHARED_WIDTH), (answer, SHARED + 2 * concept, CONCEPT_WIDTH * share)), floats(logit)),
        floats(room.credit[ahead]),
    )
    return _with_hinge(batch, room, calibration, paths, strength) if strength and len(room.edges[0]) else batch


def _with_hinge(batch: Batch, room: Classroom, calibration: Calibration, paths: Paths, strength: float) -> Batch:
    tag, prerequisite, weight = constraint.incoming_edges(room)
    answer, dependant = (codes[tag] for codes in room.tagged)

    def mastery_of(concept: np.ndarray) -> Head:
        mean, variance = (path[answer + room.student[answer], concept] for path in paths)
        logit = (mean + calibration.last_standing[room.sat_in[answer], concept]) / softness(
            variance + calibration.noise
        )
        return Head(entries((answer, SHARED + 2 * concept, 1.0)), floats(logit))

    sides = mastery_of(dependant), mastery_of(prerequisite)
    return batch._replace(dependants=sides[0], prerequisites=sides[1], edge_weights=floats(strength * weight))


class Ensemble:
    """The trained networks, in the codes of one class. Nothing is added for a new question or concept of its own."""

    def __init__(self, calibration: Calibration | OldCalibration) -> None:
        state = calibration.state
        self.dynamics = calibration.dynamics
        self.members: list[State] = []
        pairs = np.where(
            calibration.concepts[:, None] >= 0, 2 * calibration.concepts[:, None] + np.arange(2), -1
        ).ravel()
        for member in range(len(state["w"])):
            w, heads = state["w"][member], state["heads"][member]
            on_question = heads[SHARED + len(w) - SIGNALS :]
            w = np.r_[w[:SIGNALS], carry_over(w[SIGNALS:], pairs, 0)]
            heads = np.r_[
                heads[:SHARED], carry_over(heads[SHARED:], pairs, 0), carry_over(on_question, calibration.questions, 0)
            ]
            self.members.append({name: state[name][member] for name in ("u", "b", "h0")} | {"w": w, "heads": heads})
        self._heads = np.array([member["heads"] for member in self.members])
        vectors = [
            _mastery_vectors(floats(member["heads"]))[SHARED : SHARED + len(pairs) : 2] for member in self.members
        ]
        self.vectors = torch.cat(vectors, 1).numpy() / np.float32(len(vectors))

    def for_answers(self, room: Classroom, forecast: Forecast, difficulty: Difficulty) -> np.ndarray:
        """[answers]: what to add to the filter's logit."""
        answers, rows = _sequences(room, forecast, difficulty, self.dynamics), _next_rows(room, forecast)
        return np.mean([_summed(floats(follow(m, answers)[0]), floats(m["heads"]), rows) for m in self.members], 0)

    def last_states(self, room: Classroom, forecast: Forecast, difficulty: Difficulty) -> np.ndarray:
        """[members, students, H]"""
        answers = _sequences(room, forecast, difficulty, self.dynamics)
        return np.array([follow(member, answers)[1] for member in self.members])

    def first_states(self) -> np.ndarray:
        """[members, 1, H], for a student with no answers."""
        return np.array([[member["h0"]] for member in self.members])

    def advance(self, states: np.ndarray, room: Classroom, forecast: Forecast, difficulty: Difficulty) -> None:
        """Moves one student's `states` on, in place, by the room's only answer."""
        answers = _sequences(room, forecast, difficulty, self.dynamics)
        for member, state in zip(self.members, states, strict=True):
            state[0] = advanced(member, state[0], answers)

    def for_mastery(self, states: np.ndarray) -> np.ndarray:
        """[rows, concepts]: what to add to the logit of the mastery, given states [members, rows, H]."""
        return np.hstack(list(states)) @ self.vectors.T

    def for_questions(
        self, room: Classroom, states: np.ndarray, last_question: np.ndarray, questions: np.ndarray, logit: np.ndarray
    ) -> np.ndarray:
        """[students, questions]: what to add to the filter's `logit`, were each question the next answer."""
        student = np.repeat(np.arange(len(last_question)), len(questions))
        rows = _next_entries(room, np.tile(questions, len(last_question)), last_question[student], logit.ravel())
        added = np.zeros(logit.size)
        for answer, row, weight in rows:
            each = np.einsum(
                "mah,mah->a", states[:, student[answer]], self._heads[:, np.broadcast_to(row, len(answer))]
            )
            added += np.bincount(answer, weight * each, len(added))
        return added.reshape(logit.shape) / len(states)

    def for_paths(self, room: Classroom, forecast: Forecast, difficulty: Difficulty) -> np.ndarray:
        """What to add to the logit of each concept's mastery, laid out as `Paths`."""
        answers, states = _sequences(room, forecast, difficulty, self.dynamics), []
        for member in self.members:
            before, last = follow(member, answers)
            states.append(np.insert(before, room.start[1:], last, axis=0))
        return self.for_mastery(np.array(states))


def _sequences(room: Classroom, forecast: Forecast, difficulty: Difficulty, dynamics: Dynamics) -> Sequences:
    """The surprise dominates: it is all that the filter has not already explained."""
    surprise = room.credit - chance(forecast.logit, dynamics)
    context = forecast.logit / 10, difficulty.ease / 10, forecast.variance / 5, forecast.mean / 5
    every, (answer, concept, share) = np.arange(len(room.credit)), tag_shares(room)
    signals = [(every, row, signal) for row, signal in enumerate((6 * surprise, 2 * room.credit - 1, *context))]
    return Sequences.of(room, entries(*signals, *right_or_wrong(room, answer, SIGNALS // 2 + concept, 0.3 * share)))


def _next_rows(room: Classroom, forecast: Forecast) -> Entries:
    previous = np.roll(room.question, 1)
    previous[room.start[:-1]] = -1
    return entries(*_next_entries(room, room.question, previous, forecast.logit))


def _next_entries(room: Classroom, question: np.ndarray, previous: np.ndarray, logit: np.ndarray) -> list[Entry]:
    """The rows of `heads` that are read for answers to these questions. `previous` is -1 for a student's first."""
    every = np.arange(len(question))
    answer, concept, share = tag_shares(room, question)
    main = room.tag_concept[room.tag_start[:-1]]
    stayed = (main[question] == main[previous]) & (previous >= 0)
    return [
        *((every, row, SHARED_WIDTH * weight) for row, weight in enumerate((1.0, 1.0, logit / 2, stayed))),
        *((answer, SHARED + 2 * concept + side, CONCEPT_WIDTH * share) for side in (0, 1)),
        (every, SHARED + 2 * len(room.concepts) + question, QUESTION_WIDTH),
    ]


def _summed(states: Tensor, heads: Tensor, rows: Entries) -> Tensor:
    return torch.linalg.vecdot(states, embed(heads, rows, len(states)))


def _mastery_vectors(heads: Tensor) -> Tensor:
    """Eq. 6's vector for concept k is row SHARED + 2k of this."""
    return SHARED_WIDTH * heads[0] + CONCEPT_WIDTH * heads
