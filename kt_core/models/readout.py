"""Reading a model's results for any number of students, in little memory."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom

CELLS_A_BLOCK = 4_000_000
CELLS_AN_ANSWER = 40


def blocks(room: Classroom, cells_an_answer: int = CELLS_AN_ANSWER) -> Iterator[Classroom]:
    """The class in runs of students, small enough for a table of their answers or of their questions."""
    cells = cells_an_answer * room.start + max(len(room.questions), len(room.concepts)) * np.arange(len(room.start))
    cuts = np.flatnonzero(np.diff(cells[:-1] // CELLS_A_BLOCK)) + 1
    if not len(cuts):
        yield room
        return
    for codes in np.split(np.arange(len(room.students)), cuts):
        yield room.of_students(codes)


def in_blocks(
    room: Classroom,
    table: Callable[[Classroom], np.ndarray],
    layers: tuple[int, ...] = (),
    cells_an_answer: int = CELLS_AN_ANSWER,
) -> np.ndarray:
    """[*layers, students, concepts], from `table` of each block in turn."""
    result, first = np.empty((*layers, len(room.students), len(room.concepts)), np.float32), 0
    for part in blocks(room, cells_an_answer):
        result[..., first : first + len(part.students), :] = table(part)
        first += len(part.students)
    return result


def concept_means(room: Classroom, on_question: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    """[rows, concepts]: the mean over each concept's questions, and `otherwise` for a concept that has none."""
    count = room.tag_matrix.sum(0)
    return np.where(count > 0, on_question @ room.tag_matrix / np.maximum(count, 1), otherwise)


def vector_table(kind: str, names: pd.Index, vectors: np.ndarray) -> pd.DataFrame:
    """A row a name: the name under `kind`, then its vector under v0, v1 and so on."""
    return pd.DataFrame({kind: names} | {f"v{place}": column for place, column in enumerate(vectors.T.astype(float))})
