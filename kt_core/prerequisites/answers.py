"""What a class's answers say about a pair of concepts."""

import numpy as np
from scipy import linalg, sparse

from kt_core.classroom import Classroom
from kt_core.prerequisites.wording import Signals

_RIDGE = 3.0  # on the correlations, before they are made partial
_OPTIONAL = 0.4  # a concept that this share of the class skipped was clearly a matter of choice
_FEW_STUDENTS = 10  # a figure from this many students counts half


class Answers:
    """`size` counts the room's concepts and any further ones, which have no answers."""

    def __init__(self, room: Classroom, size: int) -> None:
        student, concept, mark = concept_marks(room)
        self._students = np.bincount(concept, minlength=size).astype(np.float32)
        # Each mark against the concept's usual one, and then against the student's own habit.
        mark = mark - (np.bincount(concept, mark, size) / self._students.clip(1))[concept]
        surprise = mark - (np.bincount(student, mark) / (np.bincount(student) + 5))[student]
        self._did, self._mark, self._surprise = (
            _table(values, concept, student, (size, len(room.students))) for values in (mark * 0 + 1, mark, surprise)
        )
        self._both = _products(self._did, self._did)
        self._tags = sparse.csr_array(room.tag_matrix.T, dtype=np.float32, copy=True)
        self._tags.resize(size, len(room.questions))
        share = self._students / len(room.students)
        # Where a whole class sits the same quizzes, who did what tells only of absences.
        self._choice = np.where(share > 0, (1 - share) / _OPTIONAL, 0).clip(max=1)
        self._together = _partial_correlations(self._both, share, len(room.students))

    def signals(self, rows: slice) -> Signals:
        choice = self._choice[rows, None] * self._choice
        popularity = np.log(self._students.clip(1))
        sample = self._both[rows] + _FEW_STUDENTS
        return {
            "questions": np.sqrt(_products(self._tags[rows], self._tags) / self._tags[rows].sum(1).clip(1)[:, None]),
            "together": choice * np.log1p(self._together[rows].clip(0) / 0.02),
            "wider": choice * np.tanh(2 * (popularity - popularity[rows, None])),
            "went_on": _products(self._did[rows], self._mark) / sample,
            "marks": (1 - choice) * _products(self._surprise[rows], self._surprise) / sample,
        }


def concept_marks(room: Classroom) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(student, concept, mean credit), for each student and concept with an answer."""
    count = room.tally()
    student, concept = np.nonzero(count)
    return student, concept, room.tally(room.credit)[student, concept] / count[student, concept]


def _table(values: np.ndarray, row: np.ndarray, column: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Dense once it is full enough for that to multiply faster."""
    table = sparse.csr_array((values.astype(np.float32), (row, column)), shape)
    return table.toarray() if table.nnz > 0.03 * shape[0] * shape[1] else table


def _products(left: sparse.csr_array, right: sparse.csr_array) -> np.ndarray:
    product = left @ right.T
    return product.toarray() if sparse.issparse(product) else product


def _partial_correlations(both: np.ndarray, share: np.ndarray, students: int) -> np.ndarray:
    """How far doing one concept goes with doing another, beyond what all the other concepts explain."""
    chosen = np.flatnonzero((share > 0) & (share < 1))
    cells, share = np.ix_(chosen, chosen), share[chosen]
    spread = np.sqrt(share * (1 - share))
    correlation = (both[cells] / students - np.outer(share, share)) / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1 + _RIDGE)
    precision = linalg.inv(correlation, overwrite_a=True, check_finite=False)
    scale = np.sqrt(precision.diagonal() / (1 + _RIDGE))
    partial = np.zeros_like(both)
    partial[cells] = -precision / np.outer(scale, scale)
    return partial
