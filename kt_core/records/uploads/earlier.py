"""Finding the earlier uploads that a file may be a copy of, without comparing it with each in turn."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kt_core.classroom.names import loosely
from kt_core.records import questions, replacing, roster
from kt_core.records.attempts import MINUTE, has_own_times, stamps
from kt_core.records.ledger import Ledger
from kt_core.records.references import by_id
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Log
from kt_core.records.uploads.likeness import agreeing
from kt_core.records.uploads.parts import Part

NOBODY = 0  # the student of a person who is not in the ledger

_CANDIDATES = 3
_WORTH_COMPARING = 0.6  # of the marks agree
LARGEST_COMPARED = 500_000  # answers in an upload; cells in a file's grid


@dataclass(frozen=True, eq=False)
class Sat:
    """One earlier upload's answers to one paper."""

    log: Log
    paper: int
    student: np.ndarray  # with merges followed
    question: np.ndarray
    points: np.ndarray
    maximum: np.ndarray
    time: np.ndarray

    @cached_property
    def timed(self) -> bool:
        return self.log.stamped and self.log.dated and has_own_times(self.time, self.student)


class Earlier:
    """The ledger's uploads, as one file meets them. `student` has each of the file's people's id, or NOBODY."""

    def __init__(self, ledger: Ledger, parts: Sequence[Part], student: np.ndarray) -> None:
        self.ledger = ledger
        self.student = student
        self.parts = parts
        self._head = by_id(ledger, roster.heads(ledger))
        self._paper = replacing.paper_of(ledger)

    def sat(self, step: int, paper: int) -> Sat:
        own = self.ledger.answers[step]
        rows = np.flatnonzero(self._paper[own.question] == paper)
        columns = own.question[rows], own.points[rows], own.maximum[rows], own.time[rows]
        return Sat(self.ledger.logs[step], paper, self._head[own.student[rows]], *columns)

    def sittings(self, paper: int) -> list[Sat]:
        return [self.sat(step, paper) for step in self._steps_by_paper.get(paper, ())]

    def latest(self, paper: int) -> Sat | None:
        """The last upload with answers to the paper, unless it is too large to compare."""
        steps = self._steps_by_paper.get(paper)
        return self.sat(steps[-1], paper) if steps and len(self.ledger.answers[steps[-1]]) <= LARGEST_COMPARED else None

    def students_on(self, paper: int) -> set[int]:
        found: set[int] = set()
        for step in self._steps_by_paper.get(paper, ()):
            own = self.ledger.answers[step]
            found.update(self._head[own.student[self._paper[own.question] == paper]].tolist())
        return found

    def at_the_same_times(self, part: Part) -> list[Sat]:
        """Those with the most attempts in the same minutes first."""
        if not part.timed or self._minutes.empty:
            return []
        shared = self._minutes[self._minutes.minute.isin(np.unique(part.time // MINUTE))]
        counts = shared.groupby(["step", "paper"]).size().iloc[::-1].sort_values(ascending=False, kind="stable")
        return [self.sat(step, paper) for step, paper in counts.index[: _CANDIDATES * 3]]

    def with_similar_marks(self, part: Part, preferred: Collection[int]) -> list[Sat]:
        """The most alike of the `preferred` papers and of the others, with questions paired by label or by order."""
        stored = self._screened
        if stored is None or len(self.student) * len(part.labels) > LARGEST_COMPARED:
            return []
        points, maximum = grid_of(part, len(self.student))
        row = by_id(self.ledger, {own: place for place, own in enumerate(self.student.tolist(), 1)})[stored["student"]]
        position = {loosely(label): place for place, label in enumerate(part.labels, 1)}
        by_label = np.array([position.get(label, 0) for label in self._labels[1]], np.int32)[self._labels[0]]
        score = np.zeros(len(stored["sittings"]))
        for column in (by_label[stored["question"]], self._positions[stored["question"]]):
            both = np.flatnonzero((row > 0) & (column > 0) & (column <= len(part.labels)))
            cell = row[both] - 1, column[both] - 1
            agree = agreeing(stored["points"][both], stored["maximum"][both], points[cell], maximum[cell])
            excess = np.where(np.isnan(points[cell]), 0, agree - _WORTH_COMPARING)
            score = np.maximum(score, np.bincount(stored["sitting"][both], excess, len(score)))
        ranked = np.argsort(score, kind="stable")[::-1]
        step, paper = np.divmod(stored["sittings"][ranked], self.ledger.next_id)
        is_preferred = np.isin(paper, list(preferred))
        alike = score[ranked] > 0
        # A column that was put in moves all those after it, so then only the title shows where to look.
        resized = np.array([len(questions.on_paper(self.ledger, own)) != len(part.labels) for own in paper.tolist()])
        best_preferred = np.cumsum(is_preferred) == 1
        kinds = is_preferred & (alike | resized | best_preferred), ~is_preferred & alike
        best = [at for kind in kinds for at in np.flatnonzero(kind)[:_CANDIDATES]]
        return [self.sat(int(step[at]), int(paper[at])) for at in best]

    @cached_property
    def _steps_by_paper(self) -> dict[int, list[int]]:
        paper = self._paper.tolist()
        found: dict[int, list[int]] = {}
        for log in self.ledger.logs:
            for own in {paper[question] for question in self.ledger.answers[log.step].questions}:
                found.setdefault(own, []).append(log.step)
        return found

    @cached_property
    def _minutes(self) -> pd.DataFrame:
        """step, paper and minute, for the minutes that the file has too."""
        own = np.concatenate([pd.unique(part.time // MINUTE) for part in self.parts])
        found = []
        for log in self.ledger.logs:
            answers = self.ledger.answers[log.step]
            if log.stamped and log.dated and _overlap(answers.span, own):
                rows = pd.DataFrame({"paper": self._paper[answers.question], "minute": answers.time // MINUTE})
                found.append(
                    rows[rows.minute.isin(own) & (rows.paper != NO_PAPER)].drop_duplicates().assign(step=log.step)
                )
        return pd.concat(found) if found else pd.DataFrame()

    @cached_property
    def _screened(self) -> dict[str, np.ndarray] | None:
        """The answers to papers in every upload of a class's size, end to end.

        `sitting` is a position in `sittings`, which has a key for each upload and paper.
        """
        uploads = {step: own for step, own in self.ledger.answers.items() if len(own) <= LARGEST_COMPARED}
        if not uploads:
            return None
        names = "student", "question", "points", "maximum"
        stored = {name: np.concatenate([getattr(own, name) for own in uploads.values()]) for name in names}
        step = np.repeat(list(uploads), [len(own) for own in uploads.values()])
        paper = self._paper[stored["question"]]
        stored["student"] = np.where(paper == NO_PAPER, self.ledger.open_step, self._head[stored["student"]])
        stored["sitting"], stored["sittings"] = pd.factorize(step * self.ledger.next_id + paper)
        return stored

    @cached_property
    def _labels(self) -> tuple[np.ndarray, list[str]]:
        """By a question's id, a code for its label, and the labels."""
        codes: dict[str, int] = {"": 0}
        found = {asked.id: codes.setdefault(loosely(asked.label), len(codes)) for asked in self.ledger.questions}
        return by_id(self.ledger, found), list(codes)

    @cached_property
    def _positions(self) -> np.ndarray:
        """By a question's id, its place on its paper, from 1."""
        papers = questions.by_paper(self.ledger).values()
        return by_id(self.ledger, {asked.id: place for own in papers for place, asked in enumerate(own, 1)})


def grid_of(part: Part, people: int) -> tuple[np.ndarray, np.ndarray]:
    """[people, labels] twice: the points and the maximum of each person's last answer, or NaN."""
    points, maximum = np.full((2, people, len(part.labels)), np.nan)
    points[part.person, part.column] = part.points
    maximum[part.person, part.column] = part.maximum
    return points, maximum


def attempts_of(part: Part, sat: Sat) -> tuple[set[tuple[int, float]], set[tuple[int, float]]]:
    """The file's (person, time) and the earlier upload's (student, time), at the precision that both have."""
    new, old = stamps(part.time, sat.time)
    return _pairs(part.person, new), _pairs(sat.student, old)


def _pairs(who: np.ndarray, time: np.ndarray) -> set[tuple[int, float]]:
    known = ~np.isnan(time)
    return set(zip(who[known].tolist(), time[known].tolist(), strict=True))


def _overlap(span: tuple[float, float], minutes: np.ndarray) -> bool:
    return bool(((minutes >= span[0] // MINUTE) & (minutes <= span[1] // MINUTE)).any())
