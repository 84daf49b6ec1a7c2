"""Which answers came after a lesson, and which students have yet to give any."""

from collections.abc import Collection
from datetime import date, timedelta

import numpy as np

from kt_core.classroom import Classroom, Lesson

RECHECK_DAYS = 21  # the time that a lesson is given to be rechecked, and then the time that a recheck is given


def answers_on(room: Classroom, concepts: Collection[str]) -> np.ndarray:
    """Their positions in `room`."""
    answer, concept = room.tagged
    return np.unique(answer[room.concepts.isin(concepts)[concept]])


def days(room: Classroom, rows: np.ndarray) -> np.ndarray:
    """The day of each of these answers, or NaT."""
    return room.time[rows].astype("datetime64[D]") if room.dated else np.full(len(rows), "NaT", "datetime64[D]")


def after(room: Classroom, rows: np.ndarray, lesson: Lesson) -> np.ndarray:
    """For each of these answers. A quiz with the lesson's date, or with none, is after it unless it is `earlier`."""
    day = days(room, rows)
    quiz = room.quiz[rows]
    said_to_be_earlier = np.isin(quiz, np.flatnonzero(room.quizzes.isin(lesson.earlier)))
    return (day > np.datetime64(lesson.day)) | (_either_side(day, lesson.day) & (quiz >= 0) & ~said_to_be_earlier)


def quizzes_either_side(room: Classroom, day: date, concepts: Collection[str]) -> list[str]:
    """The quizzes on these concepts whose dates do not say whether they came before a lesson on `day`."""
    rows = answers_on(room, concepts)
    quiz = np.unique(room.quiz[rows[_either_side(days(room, rows), day)]])
    return room.quizzes[quiz[quiz >= 0]].tolist()


def awaiting_marks(room: Classroom, today: date) -> np.ndarray:
    """[students, concepts]: true where the student was lately retaught, and has answered nothing on it since."""
    table = np.zeros((len(room.students), len(room.concepts)), bool)
    for lesson in room.background.lessons:
        if today < lesson.day + timedelta(days=RECHECK_DAYS):
            rows = answers_on(room, [lesson.concept])
            waiting = room.students.isin(lesson.students)
            waiting[room.student[rows[after(room, rows, lesson)]]] = False
            table[np.ix_(waiting, room.concepts == lesson.concept)] = True
    return table


def _either_side(day: np.ndarray, lesson_day: date) -> np.ndarray:
    return np.isnat(day) | (day == np.datetime64(lesson_day))
