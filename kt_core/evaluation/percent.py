"""Percent correct, dressed as a model: what a teacher has without Trellis."""

import numpy as np

from kt_core.classroom import Classroom
from kt_core.models.base import Estimate, Model, Report, Settings, State


class PercentCorrect(Model[Settings]):
    """The student's mean credit on the concept; on everything where the concept is new; the class's before that."""

    name = "percent"

    def _fit(self, room: Classroom, report: Report) -> State:
        return {"mean": np.array(room.credit.mean())}

    def _predict(self, room: Classroom) -> np.ndarray:
        chances = []
        for student in range(len(room.students)):
            alone = room.of_students([student])
            answer = alone.tagged[0]
            chances.append(np.bincount(answer, self._history(alone)[alone.tagged]) / np.bincount(answer))
        return np.concatenate(chances)

    def _mastery(self, room: Classroom) -> Estimate:
        overall = np.bincount(room.student, room.credit) / np.diff(room.start)
        return Estimate(_share(room.tally(room.credit), room.tally(), overall))

    def _history(self, room: Classroom) -> np.ndarray:
        tags, credit = (
            np.r_[np.zeros((1, len(room.concepts))), room.tag_matrix[room.question].toarray()],
            np.r_[0, room.credit],
        )
        overall = np.r_[self.state["mean"], room.credit.cumsum() / np.arange(1, len(credit))]
        return _share((tags * credit[:, None]).cumsum(0), tags.cumsum(0), overall)


def _share(credit: np.ndarray, answers: np.ndarray, overall: np.ndarray) -> np.ndarray:
    return np.where(answers > 0, credit / np.maximum(answers, 1), overall[:, None])
