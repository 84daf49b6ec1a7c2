"""Divides a class's answers into the occasions that a teacher would compare: quizzes or, failing those, dates."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.classroom.order import oldest_first

MOST_DATES = 30  # beyond this, days give way to weeks, and weeks to months
_PERIODS = (("D", "%d %b %Y"), ("W", "Week of %d %b %Y"), ("M", "%B %Y"))


class Timeline(NamedTuple):
    labels: pd.Index  # oldest first
    occasion: np.ndarray  # [answers]: a position in `labels`, or -1 for an answer with neither a quiz nor a date


def timeline(room: Classroom) -> Timeline:
    """Each quiz is one occasion, late sitters included. Answers with no quiz go by their date.

    So do those of a class with a single quiz that students came back to on other days.
    """
    occasion, labels = room.quiz.astype(np.int64), room.quizzes.tolist()
    loose = np.ones(len(occasion), bool) if _one_long_quiz(room) else occasion < 0
    loose &= ~pd.isna(room.time)
    if loose.any():
        codes, dates = _by_date(room.time[loose])
        occasion[loose] = np.where(codes < 0, occasion[loose], codes + len(labels))
        labels += dates
    order = oldest_first(room, occasion)
    position = np.full(len(labels) + 1, -1, np.int32)
    position[order] = np.arange(len(order))
    return Timeline(pd.Index([labels[code] for code in order], dtype="str"), position[occasion])


def _one_long_quiz(room: Classroom) -> bool:
    if not room.dated or room.quiz.min() != room.quiz.max():
        return False
    day = room.time.astype("datetime64[D]")
    return bool((day[room.start[1:] - 1] > day[room.start[:-1]]).mean() > 0.5)


def _by_date(time: np.ndarray) -> tuple[np.ndarray, list[str]]:
    if time.dtype.kind != "M":  # a clock with no calendar marks occasions only if it has few values, like week numbers
        codes, ticks = pd.factorize(time)
        return (codes, [f"Time {tick:.12g}" for tick in ticks]) if len(ticks) <= MOST_DATES else (codes * 0 - 1, [])
    day, days = pd.factorize(time.astype("datetime64[D]").astype("datetime64[s]"))
    for period, spelling in _PERIODS:
        codes, starts = pd.factorize(pd.DatetimeIndex(days).to_period(period).start_time)
        labels = starts.strftime(spelling).tolist()
        if len(labels) <= MOST_DATES:
            break
    return codes[day], labels
