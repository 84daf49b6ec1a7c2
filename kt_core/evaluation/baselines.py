"""What a teacher has without Trellis, dressed as models."""

import numpy as np

from kt_core.classroom import Classroom
from kt_core.models.base import Estimate, Model, Report, Settings, State

PRIOR_ANSWERS = 15  # the class's mean counts for this many of a student's own


class RunningAverage(Model[Settings]):
    """The student's mean credit so far, whatever the concept, drawn a little towards the class's."""

    name = "average"
    title = "Running average"

    def _fit(self, room: Classroom, report: Report) -> State:
        return {"mean": np.array(room.credit.mean())}

    def _predict(self, room: Classroom) -> np.ndarray:
        first = room.start[room.student]
        total = np.r_[0, room.credit.cumsum()]
        return self._average(total[:-1] - total[first], np.arange(len(first)) - first)

    def _mastery(self, room: Classroom) -> Estimate:
        average = self._average(np.bincount(room.student, room.credit), np.diff(room.start))
        return Estimate(np.repeat(average[:, None], len(room.concepts), axis=1))

    def _history(self, room: Classroom) -> np.ndarray:
        average = self._average(np.r_[0, room.credit.cumsum()], np.arange(len(room.credit) + 1))
        return np.repeat(average[:, None], len(room.concepts), axis=1)

    def _average(self, credit: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return (credit + PRIOR_ANSWERS * self.state["mean"]) / (answers + PRIOR_ANSWERS)


class PercentCorrect(Model[Settings]):
    """The student's mean credit on the concept; on everything where the concept is new; the class's before that."""

    name = "percent"
    title = "Percent correct"

    def _fit(self, room: Classroom, report: Report) -> State:
        return {"mean": np.array(room.credit.mean())}

    def _predict(self, room: Classroom) -> np.ndarray:
        chances = []
        for student in range(len(room.students)):
            alone = room.of_students([student])
            answer = alone.tagged[0]
            chances.append(np.bincount(answer, self._history(alone)[alone.tagged]) / np.bincount(answer))
        return np.concatenate(chances)

    def _forecast(self, room: Classroom, questions: np.ndarray, time: np.ndarray) -> np.ndarray:
        tags = room.tag_matrix[questions]
        return self._mastery(room).mastery @ tags.T / tags.sum(1)

    def _mastery(self, room: Classroom) -> Estimate:
        overall = np.bincount(room.student, room.credit) / np.diff(room.start)
        return Estimate(_share(room.tally(room.credit), room.tally(), overall))

    def _history(self, room: Classroom) -> np.ndarray:
        tags = np.r_[np.zeros((1, len(room.concepts))), room.tag_matrix[room.question].toarray()]
        credit = np.r_[0, room.credit]
        overall = np.r_[self.state["mean"], room.credit.cumsum() / np.arange(1, len(credit))]
        return _share((tags * credit[:, None]).cumsum(0), tags.cumsum(0), overall)


BASELINES: dict[str, type[Model[Settings]]] = {kind.name: kind for kind in (PercentCorrect, RunningAverage)}


def _share(credit: np.ndarray, answers: np.ndarray, overall: np.ndarray) -> np.ndarray:
    return np.where(answers > 0, credit / np.maximum(answers, 1), overall[:, None])
