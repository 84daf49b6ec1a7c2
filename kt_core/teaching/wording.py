"""The one way to round and word marks, and other phrases that the advice, the pages and the reports share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kt_core.classroom.names import question_number
from kt_core.classroom.questions import Question
from kt_core.errors import listed

NAMED = 3  # the most names that a sentence spells out
ROUNDING_SLACK = 1e-7  # 23 of 40 is 57.5%, though in binary it comes out just short


def whole_percent(share: ArrayLike) -> np.ndarray:
    """Shares as percentages, in any shape, with a half rounded up as a markbook does it. NaN stays NaN."""
    return np.floor(np.asarray(share, float) * 100 + 0.5 + ROUNDING_SLACK)


def percent(share: float) -> str:
    """ "63%" for 5 of 8, and "" for NaN."""
    return "" if np.isnan(share) else f"{int(whole_percent(share))}%"


def rounded_marks(points: ArrayLike) -> np.ndarray:
    """Marks to two decimal places, in any shape, with a half rounded up."""
    return whole_percent(points) / 100


def figure(points: float) -> str:
    """A number of marks: "56", "2.5" or "0.33"."""
    return f"{rounded_marks(points):,.2f}".rstrip("0").rstrip(".")


def out_of(points: float, maximum: float) -> str:
    """ "56 of 82", for a place where a heading already says that these are marks."""
    return f"{figure(points)} of {figure(maximum)}" if maximum else ""


def marks(points: float, maximum: float) -> str:
    """ "1 of 5 marks"."""
    return f"{figure(points)} of {counted_marks(maximum)}" if maximum else "no answers yet"


def counted_marks(points: float) -> str:
    """ "1 mark" or "2.5 marks"."""
    shown = figure(points)
    return f"{shown} mark" if shown == "1" else f"{shown} marks"


def gave(students: int, choice: str) -> str:
    """ "19 wrote 3x + 4", or "19 chose B"."""
    verb = "chose" if len(choice) == 1 and choice.isalpha() else "wrote"
    return f"{students:,} {verb} {choice}"


def some(names: Sequence[str]) -> str:
    return listed(names[:NAMED], len(names))


def quoted(question: Question) -> str:
    """A question as a handout names it: by its wording or, with none, by its paper and number."""
    return question.text or question_title(question.label, question.quiz)


def question_title(name: str, quiz: str) -> str:
    """A question's name for use outside a table, where a bare number needs its quiz."""
    if question_number(name) is None:
        return name
    label = f"Question {name}" if name[0].isdigit() else name
    return f"{quiz}: {label}" if quiz else label
