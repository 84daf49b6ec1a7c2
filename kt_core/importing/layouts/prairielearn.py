"""PrairieLearn's instance questions, with each one's final points, or its submissions, each with a score of its own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kt_core.importing import headings, students
from kt_core.importing.cells import combinations
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import read_times

TITLE = "PrairieLearn results"

_STAFF = headings.keys("staff, instructor, ta, superuser")  # "None" is a student who has left the course


def fits(table: Table) -> bool:
    return table.has("question", "questionpoints", "maxpoints")


def read(table: Table) -> Marks:
    if table.has("usernames"):
        fault = "this is group work, so each mark is a whole group's and says nothing sure about one student"
        raise table.refusal(fault, "Give an assessment that students did alone")
    role = table.texts(table.find("role"))
    table.leave_out(role.where(lambda text: headings.key(text) in _STAFF), "a member of staff")
    points, maximum = table.marks([table.need("Question points")])[0], table.maxima([table.need("Max points")])
    by_hand, most_by_hand = (table.texts(table.find(name)).numbers() for name in ("manualpoints", "maxmanualpoints"))
    marked = ~table.texts(table.find("lastmanualgrader")).blank | (by_hand > 0)
    if table.has("submissionid", "score"):
        points = _of_submissions(table, points, maximum, marked, most_by_hand > 0)
    else:
        # A question that is marked by hand has no attempts, and 0 points until it is marked.
        untried = table.texts(table.find("numberattempts")).numbers() == 0
        table.leave_out(untried & ~marked & ~(points[:, 0] > 0), "not attempted or not yet marked")
        waiting = (most_by_hand > 0) & ~marked
        points = np.where(waiting[:, None] & untried[:, None], np.nan, points)
        maximum = maximum - np.where(waiting & ~untried, most_by_hand, 0)[:, None]
    return Marks(
        who=replace(students.by_headings(table, ids=("uid", "uin", "username")), email=table.find("uid")),
        question=table.texts(table.need("Question")),
        points=points,
        maximum=maximum,
        time=read_times(table, table.find("submissiondate", "date")),
        quiz=table.texts(table.find("assessment")),
    )


def _of_submissions(
    table: Table, final: np.ndarray, maximum: np.ndarray, marked: np.ndarray, by_hand: np.ndarray
) -> np.ndarray:
    """ "Question points" repeats the final mark on each. It is the last one's where that was marked by hand."""
    score = table.marks([table.need("Score")])[0] * maximum
    own = [table.find(name) for name in ("uid", "assessment", "assessmentinstance", "question")]
    last = ~pd.Series(combinations(*map(table.texts, own))[0]).duplicated(keep="last").to_numpy()
    return np.where((by_hand & marked & last)[:, None], final, score)
