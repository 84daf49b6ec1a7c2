"""Items: a question as it was set once. The same question in a later quiz, or at a second try, is another item.

Were they one, a class that sits a quiz again and does far better would leave its level where it was.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom

PERIODS = 60
LAST_TRY = 7  # later tries count as this one
BREAK = np.timedelta64(20, "m")  # long enough for a class to be taught something


def occasions(room: Classroom) -> np.ndarray:
    """[answers]: a number for the quiz and the try, the same in any class."""
    pair = room.student.astype(np.int64) * len(room.questions) + room.question
    pair = pair * (len(room.quizzes) + 1) + room.quiz + 1
    order = np.argsort(pair, kind="stable")  # quick, since the students are in order already
    pair, tries, position = pair[order], np.empty(len(pair), np.int8), np.arange(len(pair), dtype=np.int32)
    tries[order] = np.minimum(position - np.maximum.accumulate(position * np.r_[True, pair[1:] != pair[:-1]]), LAST_TRY)
    quizzes = np.array([*(crc32(name.encode(errors="replace")) for name in room.quizzes), 0], np.int64)
    return quizzes[room.quiz] * (LAST_TRY + 1) + tries


def item_keys(question: np.ndarray, occasion: np.ndarray) -> np.ndarray:
    return question.astype(np.int64) * (2**32 * (LAST_TRY + 1)) + occasion


class Items(NamedTuple):
    of_answer: np.ndarray  # [answers]
    key: np.ndarray  # [items]
    question: np.ndarray  # [items]
    period: np.ndarray  # [items]: when the class met it, from 0 to PERIODS


def find_items(room: Classroom) -> Items:
    occasion = occasions(room)
    of_answer, key = pd.factorize(item_keys(room.question, occasion))
    question = np.empty(len(key), np.int32)
    question[of_answer] = room.question
    # An item with few answers is drawn to the middle: where questions come in any order, the level stays flat.
    when = (np.bincount(of_answer, _clock(room, occasion)) + 0.5) / (np.bincount(of_answer) + 1)
    return Items(of_answer.astype(np.int32), key, question, np.rint(when * PERIODS).astype(int))


def _clock(room: Classroom, occasion: np.ndarray) -> np.ndarray:
    """[answers], from 0 to 1: the rank of its time or, without times, its sitting's place in the student's work."""
    if not pd.isna(room.time).any():
        _, moment, count = np.unique(_moments(room, occasion), return_inverse=True, return_counts=True)
        return ((count.cumsum() - count / 2) / len(moment))[moment]
    opening = np.flatnonzero(room.opens_sitting)
    size, student = np.diff(opening, append=len(room.credit)), room.student[opening]
    return np.repeat((opening + size / 2 - room.start[student]) / np.diff(room.start)[student], size)


def _moments(room: Classroom, occasion: np.ndarray) -> np.ndarray:
    """Answers given in one go share a time, or a test that ends with its hardest questions would show a slump."""
    if not room.dated:
        return room.time
    opens = np.diff(room.time, prepend=room.time[:1]) > BREAK
    opens[room.start[:-1]] = True
    return pd.Series(room.time).groupby([opens.cumsum(), occasion], sort=False).transform("mean").to_numpy()
