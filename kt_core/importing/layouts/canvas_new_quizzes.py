"""Canvas's Student Analysis for New Quizzes: five columns a question, and no maximum but the quiz's total."""

import numpy as np

from kt_core.importing import headings
from kt_core.importing.cells import Texts, without_html
from kt_core.importing.layouts.canvas_classic import who
from kt_core.importing.marks import Marks, only_value
from kt_core.importing.table import Table
from kt_core.importing.times import finish_column, read_times

TITLE = "Canvas New Quizzes student analysis"

_BY_HAND = headings.keys("essay, file upload")
_UNMARKED = headings.keys("not graded, ungraded, needs grading, needs review, pending, pending review, waiting")


def fits(table: Table) -> bool:
    return table.has("itemid", "itemtype", "earnedpoints")


def read(table: Table) -> Marks:
    keys = [key.rstrip("0123456789") for key in table.keys]  # a data frame numbers repeated headings when it saves
    earned = [column for column in table.columns if keys[column] == "earnedpoints"]
    if any(column < 3 or keys[column - 3 : column - 1] != ["itemid", "itemtype"] for column in earned):
        fault = "each question needs its ItemID, ItemType, wording and EarnedPoints in that order"
        raise table.refusal(fault, "Give the file with its columns as Canvas wrote them")
    details = range(earned[0] - 3)
    students = who(table, details)
    status = table.block([column + (keys[column + 1 : column + 2] == ["status"]) for column in earned])
    by_hand = table.block([column - 2 for column in earned]).where(lambda text: headings.key(text) in _BY_HAND)
    return Marks(
        who=students,
        question=Texts.questions([without_html(table.header[column - 1]) for column in earned]),
        points=np.where(status.where(lambda text: headings.key(text) in _UNMARKED), np.nan, table.marks(earned)[0]),
        time=read_times(table, finish_column(table, ["submitted"], details)),
        choice=table.choices([column - 1 for column in earned]).without(by_hand),
        vendor_id=Texts.across([next(iter(table.sample(column - 3)), "") for column in earned]),
        total=only_value(table, table.find("pointspossible")),
    )
