"""A file's quiz beside one earlier upload of a paper: which of its questions are which, and how alike the marks are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kt_core.records import questions
from kt_core.records.attempts import stamps
from kt_core.records.rows import Asked
from kt_core.records.uploads import labels
from kt_core.records.uploads.earlier import Earlier, Sat, grid_of
from kt_core.records.uploads.labels import Columns
from kt_core.records.uploads.likeness import Likeness, agreeing, likeness
from kt_core.records.uploads.parts import Part


def compared(earlier: Earlier, part: Part, sat: Sat) -> tuple[Columns, Likeness] | None:
    """The pairing of the questions under which the marks agree best, if the two share most of the smaller's."""
    points, maximum = grid_of(part, len(earlier.student))
    person = {student: place for place, student in enumerate(earlier.student.tolist())}
    row = np.array([person.get(student, -1) for student in sat.student.tolist()])
    asked = questions.on_paper(earlier.ledger, sat.paper)
    by_label = labels.by_label(earlier.ledger, part, sat.paper)
    others = [labels.with_rest_in_order(by_label, asked), *_by_order(points, row, sat, asked)]
    found = []
    for columns in dict.fromkeys(map(tuple, (by_label, *others))):
        position = {question: place for place, question in enumerate(columns)}
        column = np.array([position.get(question, -1) for question in sat.question.tolist()])
        both = np.flatnonzero((row >= 0) & (column >= 0) & ~np.isnan(points[row, column]))
        if 2 * len(both) >= min(len(part.points), len(sat.points)):
            cell = row[both], column[both]
            agree = agreeing(sat.points[both], sat.maximum[both], points[cell], maximum[cell])
            alike = likeness(agree, points[cell], *cell)
            # Other wording is another question, unless its marks show that it is not.
            if list(columns) == by_label or alike.conclusive:
                found.append((list(columns), alike))
    return max(found, key=lambda pairing: pairing[1].surprise, default=None)


def _by_order(points: np.ndarray, row: np.ndarray, sat: Sat, asked: Sequence[Asked]) -> Iterator[Columns]:
    """For questions that were numbered afresh: from the left, and then with some put in between or taken out."""
    count = points.shape[1]
    yield [asked[place].id if place < len(asked) else None for place in range(count)]
    if count == len(asked):
        return
    same = np.zeros((len(asked), count), bool)
    for place, own in enumerate(asked):
        rows = (sat.question == own.id) & (row >= 0)
        same[place] = ~(abs(points[row[rows]] - sat.points[rows, None]) > 0).any(axis=0)
    columns: Columns = [None] * count
    place = column = 0
    while place < len(asked) and column < count:
        paired = same[place, column]
        if paired:
            columns[column] = asked[place].id
        place += bool(paired or len(asked) > count)
        column += bool(paired or len(asked) < count)
    if labels.count(columns) == min(count, len(asked)):
        yield columns


def moments_with_the_same_marks(part: Part, sat: Sat) -> int:
    """How many attempts have the same time and the same marks in both, whoever they are said to be by."""
    attempts = []
    for time, points in zip(stamps(part.time, sat.time), (part.points, sat.points), strict=True):
        marks = defaultdict(list)
        for moment, mark in zip(time.tolist(), points.tolist(), strict=True):
            marks[moment].append(mark)
        attempts.append({(moment, *own) for moment, own in marks.items()})
    return len(attempts[0] & attempts[1])


def reworded_in_log(earlier: Earlier, part: Part, sat: Sat, columns: Columns) -> Columns:
    """Pairs each new label with a question that the log no longer has, if the same students answered both at once."""
    new_time, old_time = stamps(part.time, sat.time)
    student = earlier.student[part.person]
    unknown = [column for column, own in enumerate(columns) if own is None]
    new = np.isin(part.column, unknown) & np.isin(new_time, old_time)
    old = ~np.isin(sat.question, list(filter(None, columns))) & np.isin(old_time, new_time)
    gone = defaultdict(list)
    for question, moments in _moments(sat.question[old], sat.student[old], old_time[old]).items():
        gone[moments].append(question)
    paired = list(columns)
    for column, moments in _moments(part.column[new], student[new], new_time[new]).items():
        if gone[moments]:
            paired[column] = gone[moments].pop(0)
    return paired


def _moments(question: np.ndarray, student: np.ndarray, time: np.ndarray) -> dict[int, frozenset[tuple[int, float]]]:
    found = defaultdict(set)
    for own, *moment in zip(question.tolist(), student.tolist(), time.tolist(), strict=True):
        found[own].add((moment[0], moment[1]))
    return {own: frozenset(moments) for own, moments in found.items()}
