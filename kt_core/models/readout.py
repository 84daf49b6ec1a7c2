"""Turning a model's chances on questions into mastery of concepts, for any number of students."""

from collections.abc import Callable

import numpy as np

from kt_core.classroom import Classroom

CELLS_A_BLOCK = 2_000_000


def concept_means(room: Classroom, on_question: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    """[rows, concepts]: the mean over each concept's questions, and `otherwise` for a concept that has none."""
    count = room.tag_matrix.sum(0)
    return np.where(count > 0, on_question @ room.tag_matrix / np.maximum(count, 1), otherwise)


def in_blocks(room: Classroom, table: Callable[[Classroom], np.ndarray]) -> np.ndarray:
    """[students, concepts], worked out for a few students at a time so that memory stays small."""
    result = np.empty((len(room.students), len(room.concepts)), np.float32)
    size = max(1, CELLS_A_BLOCK // max(len(room.questions), len(room.concepts)))
    for first in range(0, len(result), size):
        codes = np.arange(first, min(first + size, len(result)))
        result[codes] = table(room.of_students(codes))
    return result
