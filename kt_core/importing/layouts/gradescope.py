"""One Gradescope assignment's scores, with headings such as "1.2: Title (3.0 pts)"."""

import re

import numpy as np

from kt_core.classroom.names import question_number
from kt_core.importing import headings, students
from kt_core.importing.cells import NUMBER, Texts, number
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import read_times

TITLE = "Gradescope scores"

_QUESTION = rf"(.*?):? ?\(({NUMBER}) ?pts?\)"


def fits(table: Table) -> bool:
    ours = table.has("submissionid") or table.has("totalscore", "maxpoints", "status")
    return ours and bool(table.matching(_QUESTION))


def read(table: Table) -> Marks:
    asked = table.matching(_QUESTION)
    missing = table.texts(table.find("status")).where(lambda status: headings.key(status) == "missing")
    table.leave_out(missing, "nothing was handed in")
    return Marks(
        who=students.by_headings(table),
        question=Texts.questions([_label(match[1]) for match in asked.values()]),
        points=table.marks(list(asked))[0],
        maximum=np.array([[number(match[2]) for match in asked.values()]]),
        time=read_times(table, table.find("submissiontime")),
    )


def _label(heading: str) -> str:
    """A title such as "Question 1" or "(a)" says nothing, and without it the number is known to belong to this quiz."""
    place, _, title = heading.partition(": ")
    empty = question_number(title) or re.fullmatch(r"(?i)(problem|part|exercise)? ?\(?(\d+|[a-z])?[).]?", title)
    return place if empty and question_number(place) else heading
