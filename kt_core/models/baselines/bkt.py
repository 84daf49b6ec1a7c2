"""Bayesian knowledge tracing (Corbett and Anderson, 1995) with no forgetting, fitted by expectation maximisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy import ndarray

from kt_core.classroom import Classroom, offsets
from kt_core.models.base import Estimate, Model, Progress, Report, Settings, State, carry_over
from kt_core.models.compiled import kernel
from kt_core.models.learner import Answer, Tracker
from kt_core.models.threads import over_runs

KNOWN, LEARN, GUESS, SLIP = range(4)  # the columns of a concept's chances
FIRST_GUESS = np.array([0.5, 0.1, 0.25, 0.1])
HIGHEST = np.array([0.999, 0.999, 0.499, 0.499])  # under one half, a right answer is always good news
LOWEST = 0.001
TOLERANCE = 1e-4
LIGHTER = 10  # an answer here is this much less work than in a network, so a thread needs more of them


@dataclass(frozen=True)
class BKTSettings(Settings):
    iterations: int = 100  # at most
    prior_answers: float = 2.0  # each chance is drawn towards the whole class's, with the weight of this many answers

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        yield from self.positive("iterations", whole=True)
        yield from self.positive("prior_answers")


class _Chains:
    """Each student's answers on each concept, in order, with a concept's chains side by side."""

    def __init__(self, room: Classroom) -> None:
        answer, concept = room.tagged
        order = np.argsort(concept.astype(np.int16), kind="stable")
        self.answer, self.concept = answer[order], concept[order]
        self.student, self.credit = room.student[self.answer], room.credit[self.answer]
        self.opens = np.r_[True, (np.diff(self.concept) != 0) | (np.diff(self.student) != 0)]
        self.start = offsets(np.bincount(concept, minlength=len(room.concepts)))
        self.before, self.after = np.empty((2, len(answer)))  # P(known) on meeting each answer, and the next

    def run(self, chances: ndarray, wanted: ndarray, counts: ndarray) -> None:
        """Fills `before`, `after` and `counts` for the wanted concepts."""
        arrays = self.start, self.opens, self.credit, chances, wanted, self.before, self.after, counts
        over_runs(partial(_forward_backward, *arrays), offsets(np.diff(self.start) * wanted) // LIGHTER)


class BKT(Model[BKTSettings]):
    """An answer updates each of its concepts, and its chance is the mean of theirs."""

    name = "bkt"
    title = "BKT"
    settings_type = BKTSettings

    def _fit(self, room: Classroom, report: Report) -> State:
        chains, size, weight = _Chains(room), len(room.concepts), self.settings.prior_answers
        chances, counts, moving = np.tile(FIRST_GUESS, (size, 1)), np.zeros((size, 2, 4)), np.ones(size, bool)
        for iteration in range(self.settings.iterations):
            report(Progress(iteration / self.settings.iterations, "Fitting"))
            chains.run(chances, moving, counts)
            happened, could = counts.transpose(1, 0, 2)
            pooled = np.clip((happened.sum(0) + weight * FIRST_GUESS) / (could.sum(0) + weight), LOWEST, HIGHEST)
            better = np.clip((happened + weight * pooled) / (could + weight), LOWEST, HIGHEST)
            moving = np.abs(better - chances).max(1) > TOLERANCE
            chances[moving] = better[moving]
            if not moving.any():
                break
        return {"chances": chances, "pooled": pooled}

    def _predict(self, room: Classroom) -> ndarray:
        chains, chances = self._follow(room)
        right = _right(chains.before, chances[chains.concept])
        return np.bincount(chains.answer, right) / np.bincount(chains.answer)

    def _mastery(self, room: Classroom) -> Estimate:
        chains, chances = self._follow(room)
        mastery = np.tile(_right(chances[:, KNOWN], chances).astype(np.float32), (len(room.students), 1))
        last = np.roll(chains.opens, -1)
        mastery[chains.student[last], chains.concept[last]] = _right(chains.after[last], chances[chains.concept[last]])
        return Estimate(mastery)

    def _history(self, room: Classroom) -> ndarray:
        chains, chances = self._follow(room)
        known = np.r_[chances[:, KNOWN], chains.after]
        latest = np.zeros((len(room.credit) + 1, len(chances)), int)  # where in `known` each cell's value is
        latest[0] = np.arange(len(chances))
        latest[chains.answer + 1, chains.concept] = len(chances) + np.arange(len(chains.answer))
        return _right(known[np.maximum.accumulate(latest)], chances)

    def _forecast(self, room: Classroom, questions: ndarray, time: ndarray) -> ndarray:
        return _on_questions(room, self._mastery(room).mastery, questions)

    def _tracker(self, room: Classroom) -> Tracker:
        return _KnownTracker(room, self._chances(room))

    def parameters(self) -> dict[str, pd.DataFrame]:
        concepts = self.outline.concepts
        columns = dict(zip(("known", "learn", "guess", "slip"), self.state["chances"].T, strict=True))
        return {"concepts": pd.DataFrame({"concept": concepts} | columns)}

    def _chances(self, room: Classroom) -> ndarray:
        return carry_over(self.state["chances"], self.known_concepts(room), self.state["pooled"])

    def _follow(self, room: Classroom) -> tuple[_Chains, ndarray]:
        chains = _Chains(room)
        chances = self._chances(room)
        chains.run(chances, np.ones(len(chances), bool), np.empty((len(chances), 2, 4)))
        return chains, chances


class _KnownTracker(Tracker):
    def __init__(self, room: Classroom, chances: ndarray) -> None:
        self._room = room
        self._chances = chances
        self._known = chances[:, KNOWN].copy()
        self.memory = {"known": self._known}

    def observe(self, answer: Answer) -> None:
        room = self._room
        for k in room.tag_concept[room.tag_start[answer.question] : room.tag_start[answer.question + 1]].tolist():
            self._known[k] = _after(self._known[k], answer.credit, *self._chances[k, LEARN:].tolist())

    def mastery(self) -> Estimate:
        return Estimate(_right(self._known, self._chances))

    def chances(self, questions: ndarray, time: float, dated: bool) -> ndarray:
        return _on_questions(self._room, self.mastery().mastery, questions)


def _on_questions(room: Classroom, mastery: ndarray, questions: ndarray) -> ndarray:
    """From [..., concepts] to [..., questions]: the mean over each one's concepts."""
    position, concept = room.tags_of(questions)
    count = np.bincount(position)
    return np.add.reduceat(mastery[..., concept], offsets(count)[:-1], axis=-1) / count


@kernel
def _after(known: float, credit: float, learn: float, guess: float, slip: float) -> float:
    """P(known) after an answer, and the chance to learn from it."""
    if_right = (1 - slip) / guess  # how much likelier the answer is if known
    if_wrong = slip / (1 - guess)
    ratio = if_right if credit == 1 else if_wrong if credit == 0 else if_wrong * (if_right / if_wrong) ** credit
    # Held short of certainty, which rounding would otherwise reach and no wrong answer could undo.
    return 1 - max((1 - learn) * (1 - known) / (1 - known + known * ratio), 1e-12)


def _right(known: ndarray, chances: ndarray) -> ndarray:
    return known * (1 - chances[:, SLIP]) + (1 - known) * chances[:, GUESS]


@kernel
def _forward_backward(
    start: ndarray, opens: ndarray, credit: ndarray, chances: ndarray, wanted: ndarray, before: ndarray, after: ndarray,
    counts: ndarray, first: int, stop: int,
) -> None:  # fmt: skip
    """counts[concept] becomes the expected number of times that each of the four things happened, and could have.

    Partial credit y counts as y of a right answer and 1 - y of a wrong one.
    """
    for k in range(first, stop):
        if not wanted[k]:
            continue
        learn, guess, slip = chances[k, LEARN], chances[k, GUESS], chances[k, SLIP]
        known = 0.0
        for t in range(start[k], start[k + 1]):
            known = before[t] = chances[k, KNOWN] if opens[t] else known
            known = after[t] = _after(known, credit[t], learn, guess, slip)
        unknown = 0.0  # given the whole chain
        chains = began_unknown = learnt = could_learn = unknown_right = unknown_all = right = 0.0
        for t in range(start[k + 1] - 1, start[k] - 1, -1):
            so_far = (1 - after[t]) / (1 - learn)
            if t + 1 == start[k + 1] or opens[t + 1]:
                unknown = so_far
            else:
                just_learnt = (1 - unknown) * (so_far * learn / after[t])
                unknown += just_learnt
                learnt, could_learn = learnt + just_learnt, could_learn + unknown
            chains, began_unknown = chains + opens[t], began_unknown + opens[t] * unknown
            unknown_right, unknown_all, right = (
                unknown_right + unknown * credit[t],
                unknown_all + unknown,
                right + credit[t],
            )
        known_all = start[k + 1] - start[k] - unknown_all
        counts[k, 0, KNOWN], counts[k, 1, KNOWN] = chains - began_unknown, chains
        counts[k, 0, LEARN], counts[k, 1, LEARN] = learnt, could_learn
        counts[k, 0, GUESS], counts[k, 1, GUESS] = unknown_right, unknown_all
        counts[k, 0, SLIP], counts[k, 1, SLIP] = known_all - (right - unknown_right), known_all
