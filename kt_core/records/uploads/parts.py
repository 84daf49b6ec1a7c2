"""A file of results, quiz by quiz, as columns of numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom.runs import compact, offsets
from kt_core.importing import Receipt
from kt_core.records.answers import as_clock
from kt_core.records.attempts import has_own_times

_ROWS_TO_TELL_A_SHEET = 1000


class Cells(NamedTuple):
    """All of a file's answers."""

    person: np.ndarray  # positions in the receipt's people
    points: np.ndarray
    maximum: np.ndarray
    time: np.ndarray


@dataclass(frozen=True, eq=False)
class Part:
    """One file's answers to one quiz, or to none."""

    quiz: str  # as the file has it; "" for none
    name: str  # the same, unless it is only some of that quiz's columns
    title: str  # what to call its paper
    rows: np.ndarray | slice  # among the receipt's answers
    labels: list[str]  # in the paper's order
    vendor_ids: list[str]
    keys: list[str]
    column: np.ndarray  # each answer's position in `labels`
    file: Cells
    named_inside: bool  # whether `name` is from inside the file
    sheet: bool  # whether the file has a row for each attempt, where a log has one for each answer
    stamped: bool
    dated: bool

    @cached_property
    def person(self) -> np.ndarray:
        return self.file.person[self.rows]

    @cached_property
    def points(self) -> np.ndarray:
        return self.file.points[self.rows]

    @cached_property
    def maximum(self) -> np.ndarray:
        return self.file.maximum[self.rows]

    @cached_property
    def time(self) -> np.ndarray:
        return self.file.time[self.rows]

    @cached_property
    def timed(self) -> bool:
        """Whether its times tell one attempt from another on the same day."""
        return self.stamped and self.dated and has_own_times(self.time, self.person)

    @cached_property
    def people(self) -> np.ndarray:
        """Those with answers in it."""
        return np.unique(self.person)

    @cached_property
    def maxima(self) -> list[float]:
        """Each question's last."""
        last = np.ones(len(self.labels))
        last[self.column] = self.file.maximum[self.rows]
        return last.tolist()

    def only(self, columns: list[int]) -> "Part":
        """The answers under these labels, which no heading names."""
        keep = np.isin(self.column, columns)
        labels = [self.labels[column] for column in columns]
        return replace(
            self,
            name=f"{self.quiz} (from {labels[0]})",
            rows=np.flatnonzero(keep) if isinstance(self.rows, slice) else self.rows[keep],
            labels=labels,
            vendor_ids=[self.vendor_ids[column] for column in columns],
            keys=[self.keys[column] for column in columns],
            column=np.searchsorted(columns, self.column[keep]),
            named_inside=False,
        )


def is_sheet(receipt: Receipt) -> bool:
    return receipt.whole_attempts or not receipt.answers.index[:_ROWS_TO_TELL_A_SHEET].is_unique


def is_dated(receipt: Receipt) -> bool:
    time = receipt.answers.time
    return bool(time.dtype.kind == "M" and time.notna().any())


def parts_of(receipt: Receipt) -> list[Part]:
    answers = receipt.answers
    sheet = is_sheet(receipt)
    dated = is_dated(receipt)
    time = as_clock(answers.time.to_numpy())
    maximum = compact(answers.maximum.to_numpy(float))
    file = Cells(answers.student.array.codes, answers.points.to_numpy(float), maximum, time)
    labels = answers.question.cat.categories.tolist()
    listed = receipt.questions[["quiz", "question", "vendor_id", "key"]].fillna("").to_numpy().tolist()
    details = {(quiz, label): (place, vendor, key) for place, (quiz, label, vendor, key) in enumerate(listed)}
    quizzes = _rows_by_quiz(answers.quiz)
    if sheet:  # from left to right, whoever was absent from the first
        quizzes = {name: quizzes[name] for name in (*receipt.questions.quiz.unique(), *quizzes) if name in quizzes}
    parts = []
    for name, rows in quizzes.items():
        question = answers.question.array.codes[rows]
        found = {code: details.get((name, labels[code]), (len(details), "", "")) for code in pd.unique(question)}
        in_order = sorted(found, key=lambda code: found[code][0]) if sheet else list(found)
        position = np.zeros(len(labels), np.min_scalar_type(-len(labels)))
        position[in_order] = np.arange(len(in_order))
        parts.append(
            Part(
                quiz=name,
                name=name,
                title=receipt.title if name and sheet and len(quizzes) == 1 else name,
                rows=rows,
                labels=[labels[code] for code in in_order],
                vendor_ids=[found[code][1] for code in in_order],
                keys=[found[code][2] for code in in_order],
                column=position[question],
                file=file,
                named_inside=receipt.names_quizzes,
                sheet=sheet,
                stamped=receipt.stamped,
                dated=dated,
            )
        )
    return parts


def _rows_by_quiz(quiz: pd.Series) -> dict[str, np.ndarray | slice]:
    """In the order of first appearance. A file of one quiz is not copied."""
    names = [*quiz.cat.categories, ""]
    codes, distinct = pd.factorize(quiz.array.codes)
    if len(distinct) == 1:
        return {names[distinct[0]]: slice(None)}
    order = np.argsort(codes.astype(np.min_scalar_type(len(distinct))), kind="stable").astype(np.int32)
    groups = np.split(order, offsets(np.bincount(codes))[1:-1])
    return {names[code]: rows for code, rows in zip(distinct, groups, strict=True)}
