"""What a layout finds in a table, before the rules that all layouts share are applied to it."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kt_core.errors import listed
from kt_core.importing import students
from kt_core.importing.cells import Texts, number
from kt_core.importing.roles import Role
from kt_core.importing.table import Table
from kt_core.importing.upload import Undecided


@dataclass
class Marks:
    """`points` is [rows, columns], with NaN for no answer; a log has one column.

    Each other array has an item for each row, or broadcasts to that shape. A maximum is NaN where the file has none.
    """

    who: students.Who
    question: Texts
    points: np.ndarray
    maximum: np.ndarray | float = math.nan
    time: np.ndarray | None = None
    date: dt.date | np.ndarray | None = (
        None  # of the quiz or of each column, where the students have no times of their own
    )
    quiz: Texts | None = None
    one_quiz: bool = True  # without `quiz`: whether the file is a quiz, as opposed to a log of practice
    choice: Texts | None = None  # blank where the answer was not marked automatically
    key: Texts | None = None  # the question's right answer
    vendor_id: Texts | None = None  # the question's
    skills: Texts | None = None
    split_skills: Callable[[str], Sequence[str]] = lambda text: [text]
    total: float = math.nan  # of the maxima, where the file gives only that
    typed_in: Sequence[int] = ()  # the columns of points, if typed by hand: there a mark out of range is a slip
    titles: Sequence[list[str]] | None = None  # the lines that may name the paper, if not all those above the header
    essays: bool = False  # whether `choice` may hold essays, because the file does not say which questions are

    def corrected(self, table: Table) -> Marks:
        """A download's marks, with the teacher's word on who the students are and which questions to leave out."""
        roles = table.column_roles
        if not roles.chosen:
            return self
        ignored = [roles.chosen.get(column) == Role.IGNORED for column in table.scored[: self.points.shape[1]]]
        return replace(self, who=students.by_roles(table), points=np.where(ignored, np.nan, self.points))


def spread(values: np.ndarray | float, keep: np.ndarray) -> np.ndarray:
    array = np.asarray(values)
    return np.broadcast_to(array[:, None] if array.ndim == 1 else array, keep.shape)


def pick(values: np.ndarray | float, keep: np.ndarray) -> np.ndarray:
    """An item for each answer, row by row. A large log that loses no row is not copied."""
    return spread(values, keep).reshape(-1) if keep.all() else spread(values, keep)[keep]


def only_value(table: Table, column: int | None) -> float:
    """The number that a column repeats on every row, such as the quiz's total. NaN if there are several."""
    values = {value for value in map(number, table.texts(column).values) if value > 0}
    return values.pop() if len(values) == 1 else math.nan


def by_version(table: Table, quiz: Texts, column: int | None) -> Texts:
    """Key versions whose questions differ are separate quizzes, which keeps their numbers apart."""
    version = table.texts(column)
    versions = sorted(set(version.at(table.kept).tolist()) - {""})
    if len(versions) < 2:
        return quiz
    if (same := table.options.same_questions) is None:
        raise Undecided(
            f"{table.problems.source}: there are several key versions ({listed(versions[:5], len(versions))}), and the "
            "same number may be a different question in each. Say whether it is, on the upload page or with "
            "--keys same or --keys different.",
            "same_questions",
            {"Each version has its own order of questions": False, "The questions are in the same order": True},
        )
    reading = "the same question" if same else "a different question"
    table.assume(f"A number was taken to be {reading} in each key version.", "same_questions")
    return quiz if same else quiz.joined(version, lambda name, key: f"{name} (version {key})".strip() if key else name)
