"""The tracker of a model that has none of its own: it keeps the answers, and goes through them for each result."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.models import asking
from kt_core.models.learner import Answer, Estimate, Tracker


class Replay(Tracker):
    def __init__(
        self,
        room: Classroom,
        mastery: Callable[[Classroom], Estimate],
        history: Callable[[Classroom], np.ndarray],
        predict: Callable[[Classroom], np.ndarray],
    ) -> None:
        self._room = room
        self._mastery = mastery
        self._history = history
        self._predict = predict
        self._answers: list[Answer] = []

    @property
    def memory(self) -> dict[str, np.ndarray]:  # type: ignore[override]
        return {name: np.array([getattr(answer, name) for answer in self._answers]) for name in Answer._fields}

    def restore(self, memory: dict[str, np.ndarray]) -> None:
        self._answers = list(map(Answer, *(memory[name].tolist() for name in Answer._fields)))

    def observe(self, answer: Answer) -> None:
        self._answers.append(answer)

    def mastery(self) -> Estimate:
        if not self._answers:
            # A class has no student without answers, but a history starts before the first.
            return Estimate(self._history(as_class(self._room, [Answer(0, 0.0, 1.0, np.nan, False, "")]))[0])
        tables = self._mastery(as_class(self._room, self._answers))
        return Estimate._make(None if table is None else table[0] for table in tables)

    def chances(self, questions: np.ndarray, time: float, dated: bool) -> np.ndarray:
        following = (Answer(question, 0.0, 1.0, time, dated, "") for question in questions)
        return np.array([self._predict(as_class(self._room, [*self._answers, answer]))[-1] for answer in following])


def as_class(room: Classroom, answers: list[Answer]) -> Classroom:
    """A class of one student with these answers. `room` gives the course, and its first class is theirs."""
    table = pd.DataFrame(answers, columns=list(Answer._fields))
    quiz, quizzes = pd.factorize(table.quiz.where(table.quiz != ""))
    return replace(
        room,
        students=pd.Index([""], dtype="str"),
        quizzes=pd.Index(quizzes, dtype="str"),
        start=np.array([0, len(table)]),
        question=table.question.to_numpy(np.int32),
        credit=table.credit.to_numpy(),
        points=(table.credit * table.maximum).to_numpy(),
        maximum=table.maximum.to_numpy(),
        choice=np.full(len(table), -1, np.int32),
        sat_in=np.zeros(len(table), np.int32),
        student_class=np.zeros(1, np.int32),
        quiz=quiz.astype(np.int32),
        time=asking.on_clock(table.time.to_numpy(), table.dated.any()),
    )
