"""One student, followed live: what a tutor holds while the answers come in."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Real
from typing import Any, BinaryIO, NamedTuple, Self, overload

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, FilePath
from kt_core.errors import DataError, excerpt
from kt_core.models import archive, asking

GOOD_CHANCE = 0.7  # hard enough to teach, and easy enough to go on with


class Estimate(NamedTuple):
    """Each [students, concepts]. `low` and `high` bound an 80% interval, for a model that has one."""

    mastery: np.ndarray
    low: np.ndarray | None = None
    high: np.ndarray | None = None


class Answer(NamedTuple):
    question: int
    credit: float
    maximum: float
    time: float  # in seconds; NaN for none
    dated: bool  # whether `time` counts from the start of 1970
    quiz: str


class Tracker(ABC):
    """One model's view of one student. All that it remembers of their answers is in `memory`."""

    memory: dict[str, np.ndarray]

    @abstractmethod
    def observe(self, answer: Answer) -> None:
        """Takes in the student's next answer."""

    @abstractmethod
    def mastery(self) -> Estimate:
        """Each [concepts]."""

    def mastery_of(self, concept: int) -> float:
        return float(self.mastery().mastery[concept])

    @abstractmethod
    def chances(self, questions: np.ndarray, time: float, dated: bool) -> np.ndarray:
        """Of each question, were it the next. `time` and `dated` are as in `Answer`."""

    def restore(self, memory: dict[str, np.ndarray]) -> None:
        """In place, since a tracker may hold the same arrays under other names."""
        for name, values in self.memory.items():
            values[...] = memory[name]


class Learner:
    """Made by `Model.learner`. It gives what the model's other calls give for a student with the same answers."""

    def __init__(self, room: Classroom, tracker: Tracker, fingerprint: str) -> None:
        self._room = room
        self._tracker = tracker
        self._fingerprint = fingerprint
        self._codes = {name: code for code, name in enumerate(room.questions)}
        self._concepts = {name: code for code, name in enumerate(room.concepts)}
        self._tries = np.zeros(len(room.questions), np.int64)
        self._last_credit = np.zeros(len(room.questions))
        self._time = np.nan  # of the last answer
        self._latest = -np.inf  # of any answer
        self._dated = False

    def observe(
        self, question: str, credit: float, when: asking.When = None, *, maximum: float = 1, quiz: str = ""
    ) -> None:
        """Takes in one answer. `credit` is from 0 to 1, and `maximum` is what the question was out of."""
        code = self._code(question)
        if not (isinstance(credit, Real | np.bool_) and 0 <= float(credit) <= 1):
            raise DataError(f"{excerpt(credit)} is not a credit from 0 to 1. Divide the mark by its maximum.")
        if not (isinstance(maximum, Real) and 0 < float(maximum) < np.inf):
            raise DataError(f"{excerpt(maximum)} is not a maximum. Give a number above 0.")
        time, dated = self._clock(when)
        if time < self._latest:
            raise DataError(f"when: {excerpt(when)} is before an earlier answer. Give the answers in order.")
        self._tracker.observe(Answer(code, float(credit), float(maximum), time, dated, quiz))
        self._tries[code] += 1
        self._last_credit[code] = credit
        self._time = time
        self._latest = max(self._latest, time)
        self._dated = dated

    @overload
    def mastery(self) -> pd.DataFrame: ...
    @overload
    def mastery(self, concept: str) -> float: ...
    def mastery(self, concept: str | None = None) -> pd.DataFrame | float:
        """Of one concept or, with none, a row a concept: concept, mastery, low, high, answers."""
        room = self._room
        if concept is None:
            estimate = self._tracker.mastery()
            columns = {name: np.nan if values is None else values for name, values in estimate._asdict().items()}
            answers = (self._tries @ room.tag_matrix).astype(np.int32)
            return pd.DataFrame({"concept": room.concepts, **columns, "answers": answers})
        if concept not in self._concepts:
            raise DataError(f"The course has no concept called {excerpt(concept)}. Check the spelling.")
        return self._tracker.mastery_of(self._concepts[concept])

    def chance(self, question: str, when: asking.When = None) -> float:
        """Of a right answer, were the question set at `when`: by default, straight away."""
        return float(self._chances(np.array([self._code(question)]), when)[0])

    def next_question(
        self, among: Iterable[str] | None = None, when: asking.When = None, target: float = GOOD_CHANCE
    ) -> str:
        """The question whose chance is nearest to `target`.

        Those not yet tried come first, then those that lost marks at the last try, and only then the rest.
        """
        codes = np.arange(len(self._codes)) if among is None else np.array([self._code(name) for name in among])
        if not len(codes):
            raise DataError("among: there is no question to choose from. Give at least one.")
        turn = (self._tries[codes] > 0).astype(int) + (self._last_credit[codes] == 1)
        codes = codes[turn == turn.min()]
        return self._room.questions[codes[np.abs(self._chances(codes, when) - target).argmin()]]

    def save(self, path: FilePath | BinaryIO) -> None:
        """Writes this student's state, as arrays and JSON."""
        header = {"learner": self._fingerprint, "dated": self._dated}
        own = {"__tries__": self._tries, "__credit__": self._last_credit, "__time__": [self._time, self._latest]}
        archive.write(path, header, self._tracker.memory | {name: np.asarray(own[name]) for name in own})

    def restore(self, path: FilePath | BinaryIO) -> Self:
        """Takes on the state that a learner of the same model and course saved."""
        with archive.opened(path, "learner") as (header, arrays):
            if header["learner"] != self._fingerprint:
                raise DataError("This learner was saved under another fit or course. Observe their answers again.")
            self._tries = arrays.pop("__tries__")
            self._last_credit = arrays.pop("__credit__")
            self._time, self._latest = arrays.pop("__time__").tolist()
            self._dated = header["dated"]
            self._tracker.restore(arrays)
        return self

    def _code(self, question: Any) -> int:
        if (code := self._codes.get(str(question))) is None:
            raise DataError(f"The course has no question {excerpt(question)}. Add it with learner(questions=...).")
        return code

    def _clock(self, when: asking.When) -> tuple[float, bool]:
        if when is None:
            return np.nan, self._dated
        time, dated = asking.clock_time(when)
        if self._latest > -np.inf:
            asking.require_same_clock(when, dated, self._dated)
        return time, dated

    def _chances(self, codes: np.ndarray, when: asking.When) -> np.ndarray:
        time, dated = self._clock(when)
        return self._tracker.chances(codes, float(np.fmax(time, self._time)), dated)
