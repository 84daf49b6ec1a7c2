"""PDKT-C+ for one student, live: the same filter, network and guard, resumed at each answer."""

from functools import lru_cache
from hashlib import blake2b
from math import isnan

import numpy as np
from numpy import float32 as f32
from numpy import ndarray

from kt_core.classroom import Classroom
from kt_core.models.asking import as_answers
from kt_core.models.learner import Answer, Estimate, Tracker
from kt_core.models.plus import kernel
from kt_core.models.plus.belief import Difficulty, Forecast, Paths, ahead, chance, concepts_of, pause
from kt_core.models.plus.calibration import Calibration, Occasions
from kt_core.models.plus.guard import SHOWN
from kt_core.models.plus.kernel import LUCK, Answers
from kt_core.models.plus.reading import Reader
from kt_core.models.plus.sittings import DAY

SITTINGS_KEPT = 8


class PlusTracker(Tracker):
    def __init__(self, room: Classroom, calibration: Calibration, guarded: bool) -> None:
        concepts = len(room.concepts)
        self._room = room
        self._calibration = calibration
        self._reader = Reader(calibration, guarded)
        self._ensemble = self._reader.ensemble
        self._dynamics = calibration.dynamics
        self._concepts = concepts_of(room)
        self._quizzes = {name: code for code, name in enumerate(room.quizzes)} | {"": -1}
        self._settings: dict[int, tuple[ndarray, ndarray, ndarray]] = {}  # by sitting, for every question
        self._last_asked: tuple[tuple[int, float | None], int] | None = None  # a quiz and day, and their sitting

        # Room for the answer in hand, in the kernels' types.
        self._answer = Answers(
            np.zeros(1, np.int32), np.zeros(1), np.zeros(1, bool), np.zeros(1, f32), np.zeros((5, 1), f32)
        )
        self._forecast = np.empty((len(Forecast._fields), 1), f32)
        self._paths = np.zeros((2, 2, concepts), f32)  # before it and after it
        self._rows = Paths(*self._paths)
        self._correction = np.zeros((2, concepts), f32)

        nothing = np.empty(0, np.int32)
        self._belief = kernel.prior_belief(
            nothing, np.arange(concepts, dtype=np.int32), self._concepts, self._dynamics, True
        )
        self._guard = self._reader.guard(calibration.first_standing)
        self._states = self._ensemble.first_states() if self._ensemble else np.empty(0)
        self._tries = np.zeros(len(room.questions), np.int64)
        self._last_time = np.array([np.nan])
        self._last_quiz = np.array([0])  # a digest of its name
        self.memory = {f"belief_{name}": values for name, values in self._belief._asdict().items()} | {
            "guard": self._guard.state,
            "states": self._states,
            "variance": self._rows.variance[-1],
            "tries": self._tries,
            "last_question": self._answer.question,
            "last_time": self._last_time,
            "last_quiz": self._last_quiz,
        }
        self._start()

    def observe(self, answer: Answer) -> None:
        question = answer.question
        difficulty, standing, easier = self._setting(answer.quiz, answer.time, answer.dated)
        self._tries[question] += 1
        packed = self._answer
        packed.question[0] = question
        packed.credit[0] = answer.credit
        packed.opens[0] = self._opens_sitting(answer)
        packed.pause[0] = 0 if isnan(answer.time) else pause(answer.time - self._last_time)[0]
        packed.difficulty[:, 0] = difficulty[:, question]
        packed.difficulty[LUCK, 0] = self._calibration.luck(question, answer.maximum, int(self._tries[question]))
        self._last_time[0] = answer.time
        self._last_quiz[0] = _digest(answer.quiz)

        kernel.take_in(self._belief, packed, 0, 1, self._concepts, self._dynamics, self._forecast, self._paths, 0)
        if self._ensemble:
            alone = as_answers(self._room, packed.question, packed.credit)
            self._ensemble.advance(self._states, alone, Forecast(*self._forecast), Difficulty(*packed.difficulty))
            self._correction[-1] = self._ensemble.for_mastery(self._states)
        tags = slice(*self._concepts.tag_start[question : question + 2].tolist())
        concepts = self._concepts.tag_concept[tags]
        self._guard.resume(
            packed.credit, easier[question, None], concepts, standing[tags], self._rows, self._correction
        )

    def mastery(self) -> Estimate:
        return Estimate(*self._reader.with_interval(self._guard.state[0, SHOWN], self._rows.variance[-1], 0))

    def mastery_of(self, concept: int) -> float:
        return float(chance(self._guard.state[0, SHOWN, concept], self._dynamics))

    def chances(self, questions: ndarray, time: float, dated: bool) -> ndarray:
        difficulty = Difficulty(*self._setting(None, time, dated)[0][:, questions])
        logit = ahead(
            self._belief, self._concepts, self._dynamics, questions, pause(time - self._last_time), difficulty
        )
        if self._ensemble:
            last_question = self._answer.question if self._tries.any() else np.array([-1])
            logit += self._ensemble.for_questions(self._room, self._states, last_question, questions, logit[None])[0]
        return self._reader.on_questions(logit, questions)

    def _start(self) -> None:
        """Shows the mastery before any answer."""
        kernel.take_in(self._belief, self._answer, 0, 0, self._concepts, self._dynamics, self._forecast, self._paths, 0)
        self._rows.variance[-1] = self._rows.variance[0]
        if self._ensemble:
            self._correction[0] = self._ensemble.for_mastery(self._states)
        none = np.empty(0, f32)
        self._guard.resume(np.empty(0), none, np.empty(0, np.int32), none, self._rows, self._correction)

    def _opens_sitting(self, answer: Answer) -> bool:
        """As `Classroom.opens_sitting`."""
        last_time = self._last_time[0]
        same_time = answer.time == last_time or (isnan(answer.time) and isnan(last_time) and answer.quiz != "")
        return not (same_time and _digest(answer.quiz) == self._last_quiz[0])

    def _setting(self, quiz: str | None, time: float, dated: bool) -> tuple[ndarray, ndarray, ndarray]:
        """The parts of a `Setting` for a first try at every question. It changes only with the class's sitting."""
        new_quiz = len(self._room.quizzes)
        asked = (
            new_quiz if quiz is None else self._quizzes.get(quiz, new_quiz),
            time // DAY if dated and not isnan(time) else None,
        )
        if self._last_asked is None or self._last_asked[0] != asked:
            self._last_asked = asked, int(self._calibration.sitting(self._occasions(1, *asked))[0])
        sitting = self._last_asked[1]
        if sitting not in self._settings:
            if len(self._settings) == SITTINGS_KEPT:
                self._settings.clear()
            every = self._occasions(len(self._room.questions), *asked)
            difficulty, standing, easier = self._calibration.setting(self._room, every)
            self._settings[sitting] = np.array(difficulty, f32), standing.astype(f32), easier.astype(f32)
        return self._settings[sitting]

    def _occasions(self, questions: int, quiz: int, day: float | None) -> Occasions:
        only = np.zeros(questions, int)  # the one student, and the one class
        days = np.full(questions, np.nan if day is None else day)
        return Occasions.imagined(self._room, only, only, only, np.arange(questions), days)._replace(quiz=only + quiz)


@lru_cache(64)
def _digest(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="replace"), digest_size=7).digest())
