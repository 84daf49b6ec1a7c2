"""When and how each answer was given: its class's sitting, its try, and the lessons before it."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from kt_core.classroom import Classroom, Lesson
from kt_core.models.asking import in_seconds

MOST_SITTINGS = 200  # of one class; with more, neighbours are joined
USUAL_GAP = 7  # days between two quizzes that have no dates
DAY = 86_400  # seconds
DAY_CODES = 2**22  # more than there are days in the calendar


class Sittings(NamedTuple):
    """The times at which a class may have stood differently. Each class's are together, and in order.

    A cell is a class's answers with one quiz and one day, and a sitting is one or more cells of a quiz. So a class
    with neither quizzes nor dates has one sitting, and does not move.
    """

    of_answer: ndarray  # [answers]
    group: ndarray  # [sittings]: the class
    quiz: ndarray  # [sittings], -1 for none
    day: ndarray  # [sittings], NaN for none
    students: ndarray  # [sittings]: how many took part
    present: ndarray  # [sittings]: their share of the class
    cell_key: ndarray  # [cells], sorted
    cell_sitting: ndarray  # [cells]

    def days_between(self, earlier: ndarray, later: ndarray) -> ndarray:
        days = self.day[later] - self.day[earlier]
        return np.where(np.isnan(days), USUAL_GAP * (later - earlier), days).clip(0.25)


def days_of(time: ndarray) -> ndarray:
    """Since the start of 1970. NaN where there is no date."""
    return np.floor(in_seconds(time) / DAY) if time.dtype.kind == "M" else np.full(len(time), np.nan)


def day_codes(day: ndarray) -> ndarray:
    """Whole numbers in the order of the days. No day comes after them all."""
    return np.where(np.isnan(day), DAY_CODES - 1, day + DAY_CODES // 4).astype(np.int64)


def cell_keys(group: ndarray, quiz: ndarray, day: ndarray, quizzes: int) -> ndarray:
    """`quiz` is -1 for none, and may be `quizzes` for a new one."""
    return (group.astype(np.int64) * (quizzes + 2) + quiz + 1) * DAY_CODES + day_codes(day)


def find_sittings(room: Classroom, moving: bool = True) -> Sittings:
    """Unless the class is `moving`, it has one sitting."""
    day = days_of(room.time)
    key, first, cell = np.unique(
        cell_keys(room.sat_in, room.quiz, day, len(room.quizzes)), return_index=True, return_inverse=True
    )
    students = _students_in(cell, room)
    series = np.unique(key // DAY_CODES, return_inverse=True)[1]  # a class's cells with one quiz
    joined = _joined(series, students, _students_in(series[cell], room))
    leader = first[_largest(joined, students)]  # an answer from each one's main cell

    group = room.sat_in[leader]
    order = _in_order(room, joined[cell], group, day[leader])
    place = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    together = -(-np.bincount(group) // (MOST_SITTINGS if moving else 1))
    opens = place % together[group[order]] == 0
    sitting = np.empty(len(order), np.int32)
    sitting[order] = opens.cumsum() - 1

    leader = leader[order][opens]
    of_answer = sitting[joined][cell]
    group = room.sat_in[leader]
    students = _students_in(of_answer, room)
    present = students / _students_in(room.sat_in, room)[group]
    return Sittings(of_answer, group, room.quiz[leader], day[leader], students, present, key, sitting[joined])


def _students_in(code: ndarray, room: Classroom) -> ndarray:
    """[codes]: how many students have an answer with each."""
    opens = np.r_[True, code[1:] != code[:-1]]
    opens[room.start[:-1]] = True
    pairs = np.unique(code[opens].astype(np.int64) * len(room.students) + room.student[opens])
    return np.bincount(pairs // len(room.students))


def _joined(series: ndarray, students: ndarray, takers: ndarray) -> ndarray:
    """[cells]: homework handed in over a week is one sitting, and so is a quiz with its latecomers.

    A quiz is sat again only when its takers have all been, and at least half as many are still to come.
    """
    joined = np.empty(len(series), np.int32)
    to_come = np.bincount(series, students)
    count = 0
    gathered = 0
    for cell, (own, size) in enumerate(zip(series.tolist(), students.tolist(), strict=True)):
        again = gathered + size > takers[own] and 2 * to_come[own] >= takers[own]
        if cell == 0 or own != series[cell - 1] or again:
            count += 1
            gathered = 0
        joined[cell] = count - 1
        gathered += size
        to_come[own] -= size
    return joined


def _largest(code: ndarray, size: ndarray) -> ndarray:
    """[codes]: the position of each one's largest member."""
    order = np.lexsort((-size, code))
    return order[np.unique(code[order], return_index=True)[1]]


def _in_order(room: Classroom, of_answer: ndarray, group: ndarray, day: ndarray) -> ndarray:
    """By class, then by day if all of the class's have one, then by their mean place in the students' work."""
    place = (np.arange(len(of_answer)) - room.start[room.student] + 0.5) / np.diff(room.start)[room.student]
    place = np.bincount(of_answer, place) / np.bincount(of_answer)
    undated = np.bincount(group, np.isnan(day)) > 0
    return np.lexsort((place, np.where(undated[group], 0, day), group))


def tries(room: Classroom) -> ndarray:
    """[answers]: 1 for a student's first answer to a question, 2 for their second, and so on."""
    pair = room.student.astype(np.int64) * len(room.questions) + room.question
    order = np.argsort(pair, kind="stable")  # quick, since the students are in order already
    pair = pair[order]
    position = np.arange(len(pair), dtype=np.int32)
    first = np.maximum.accumulate(position * np.r_[True, pair[1:] != pair[:-1]])
    count = np.empty(len(pair), np.int32)
    count[order] = position - first + 1
    return count


def follows(lesson: Lesson, room: Classroom, student: ndarray, quiz: ndarray, day: ndarray) -> ndarray:
    """Which of these answers came after the lesson, from a student who had it. `quiz` may be one past the room's."""
    lesson_day = np.datetime64(lesson.day, "D").astype(int)
    came_earlier = np.isin(quiz, np.flatnonzero(room.quizzes.isin(lesson.earlier)))
    perhaps = (day == lesson_day) | (np.isnan(day) & (quiz >= 0))
    return room.students.isin(lesson.students)[student] & ((day > lesson_day) | (perhaps & ~came_earlier))


def lesson_keys(room: Classroom, concepts: ndarray) -> dict[tuple[int, int, int], Lesson]:
    """By the concept's entry in `concepts`, the day, and their order among those. No student is in a key."""
    keys: dict[tuple[int, int, int], Lesson] = {}
    for lesson in room.background.lessons:
        if lesson.concept in room.concepts:
            when = int(concepts[room.concepts.get_loc(lesson.concept)]), int(np.datetime64(lesson.day, "D").astype(int))
            keys[*when, sum(key[:2] == when for key in keys)] = lesson
    return keys
