"""Logistic regression on the question, its concepts, and log counts of earlier right and wrong answers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.models.base import Estimate, Model, Progress, Report, Settings, State, carry_over
from kt_core.models.learner import Answer, Tracker
from kt_core.models.readout import blocks, concept_means, in_blocks

MOST_STEPS = 300

Weights = tuple[np.ndarray, np.ndarray, np.ndarray]  # question, concept and shared
Counts = list[np.ndarray]  # right and wrong on each concept [rows, concepts], then right and wrong overall [rows]


@dataclass(frozen=True)
class LogisticSettings(Settings):
    penalty: float = 1.0  # the weight of half the squared length of the coefficients, beside the summed log loss

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        yield from self.positive("penalty")


class Logistic(Model[LogisticSettings]):
    """Coefficients: `question` [questions], `concept` [concepts, 3] and `shared` [5].

    A concept has an intercept and slopes on its right and wrong counts. `shared` has the same three for every
    concept, so that a rare or new one is not left at zero, and slopes on the student's counts over all concepts.
    """

    name = "logistic"
    title = "Logistic"
    settings_type = LogisticSettings

    def _fit(self, room: Classroom, report: Report) -> State:
        design, steps = _design(room), iter(range(1, MOST_STEPS + 2))
        transposed = design.T.tocsr()
        # Steps in units of each coefficient's curvature: L-BFGS then needs far fewer of them.
        scale = 1 / np.sqrt(0.2 * transposed.multiply(transposed).sum(1) + self.settings.penalty)

        def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
            weights = scaled * scale
            logit = design @ weights
            value = (np.logaddexp(0, logit) - room.credit * logit).sum() + self.settings.penalty * weights @ weights / 2
            return value, scale * (transposed @ (expit(logit) - room.credit) + self.settings.penalty * weights)

        found = minimize(
            loss,
            np.zeros(design.shape[1]),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": MOST_STEPS, "ftol": 1e-7},
            callback=lambda _: report(Progress(next(steps) / (MOST_STEPS + 1), "Fitting")),
        )
        question, concept, shared = np.split(found.x * scale, [len(room.questions), design.shape[1] - 5])
        return {"question": question, "concept": concept.reshape(-1, 3), "shared": shared}

    def _predict(self, room: Classroom) -> np.ndarray:
        return expit(_design(room) @ np.concatenate([part.ravel() for part in self._weights(room)]))

    def _mastery(self, room: Classroom) -> Estimate:
        weights = self._weights(room)
        return Estimate(in_blocks(room, lambda part: _mastery(part, weights, _counts(part))))

    def _forecast(self, room: Classroom, questions: np.ndarray, time: np.ndarray) -> np.ndarray:
        weights = self._weights(room)
        return np.concatenate([_chances(part, weights, _counts(part))[0][:, questions] for part in blocks(room)])

    def _tracker(self, room: Classroom) -> Tracker:
        return _CountTracker(room, self._weights(room))

    def parameters(self) -> dict[str, pd.DataFrame]:
        outline = self.outline
        columns = dict(
            zip(("intercept", "right", "wrong"), (self.state["concept"] + self.state["shared"][:3]).T, strict=True)
        )
        return {
            "questions": pd.DataFrame({"question": outline.questions, "difficulty": -self.state["question"]}),
            "concepts": pd.DataFrame({"concept": outline.concepts} | columns),
        }

    def _history(self, room: Classroom) -> np.ndarray:
        tags = np.zeros((len(room.credit) + 1, len(room.concepts)))
        tags[1:][room.tagged] = 1
        right, wrong = np.r_[0, room.credit], np.r_[0, 1 - room.credit]
        on_concept = [(tags * marks[:, None]).cumsum(0) for marks in (right, wrong)]
        return _mastery(room, self._weights(room), [*on_concept, right.cumsum(), wrong.cumsum()])

    def _weights(self, room: Classroom) -> Weights:
        question = carry_over(self.state["question"], self.known_questions(room), 0)
        return question, carry_over(self.state["concept"], self.known_concepts(room), 0), self.state["shared"]


class _CountTracker(Tracker):
    def __init__(self, room: Classroom, weights: Weights) -> None:
        self._room = room
        self._weights = weights
        self._counts = [*np.zeros((2, 1, len(room.concepts))), *np.zeros((2, 1))]
        self.memory = dict(zip(("right", "wrong", "all_right", "all_wrong"), self._counts, strict=True))

    def observe(self, answer: Answer) -> None:
        right, wrong, all_right, all_wrong = self._counts
        concepts = self._room.tags_of(np.array([answer.question]))[1]
        right[0, concepts] += answer.credit
        wrong[0, concepts] += 1 - answer.credit
        all_right += answer.credit
        all_wrong += 1 - answer.credit

    def mastery(self) -> Estimate:
        return Estimate(_mastery(self._room, self._weights, self._counts)[0])

    def chances(self, questions: np.ndarray, time: float, dated: bool) -> np.ndarray:
        return _chances(self._room, self._weights, self._counts)[0][0, questions]


def _counts(room: Classroom) -> Counts:
    right = room.tally(room.credit)
    all_right = np.add.reduceat(room.credit, room.start[:-1])
    return [right, room.tally() - right, all_right, np.diff(room.start) - all_right]


def _chances(room: Classroom, weights: Weights, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """On each question [rows, questions], and on a new question of each concept [rows, concepts]."""
    question, concept, shared = weights
    right, wrong, all_right, all_wrong = map(np.log1p, counts)
    intercept, per_right, per_wrong = (concept + shared[:3]).T
    general = (shared[3] * all_right + shared[4] * all_wrong)[:, None]
    on_concept = intercept + per_right * right + per_wrong * wrong
    return expit(general + question + on_concept @ room.tag_matrix.T), expit(general + on_concept)


def _mastery(room: Classroom, weights: Weights, counts: Counts) -> np.ndarray:
    return concept_means(room, *_chances(room, weights, counts))


def _design(room: Classroom) -> sparse.csr_array:
    """[answers, coefficients], from earlier answers only."""
    answer, concept = room.tagged
    size, marks = len(room.credit), np.c_[room.credit, 1 - room.credit]
    cell = room.student[answer].astype(np.int64) * len(room.concepts) + concept
    counts = np.c_[np.ones(len(answer)), _log_earlier(marks[answer], cell)]
    columns = 3 * concept[:, None] + np.arange(3)
    blocks = [
        sparse.csr_array((np.ones(size), (np.arange(size), room.question)), (size, len(room.questions))),
        sparse.csr_array((counts.ravel(), (answer.repeat(3), columns.ravel())), (size, 3 * len(room.concepts))),
        sparse.csr_array(np.stack([np.bincount(answer, column) for column in counts.T], 1)),
        sparse.csr_array(_log_earlier(marks, room.student)),
    ]
    return sparse.hstack(blocks, "csr")


def _log_earlier(marks: np.ndarray, group: np.ndarray) -> np.ndarray:
    return np.log1p(pd.DataFrame(marks).groupby(group).shift(fill_value=0).groupby(group).cumsum().to_numpy())
