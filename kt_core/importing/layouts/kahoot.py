"""The raw data sheet of a Kahoot report: a row for each player and question. Its points reward speed, not knowledge."""

import re

from kt_core.importing import headings
from kt_core.importing.cells import Texts, combinations, without_html
from kt_core.importing.marks import Marks
from kt_core.importing.people import distinguished
from kt_core.importing.students import Who
from kt_core.importing.table import Table
from kt_core.importing.times import date_in

TITLE = "Kahoot report"

_NO_RIGHT_ANSWER = re.compile(r"poll|survey|word ?cloud|open.?ended|brainstorm|slide$|scale|drop ?pin", re.IGNORECASE)


def fits(table: Table) -> bool:
    return table.has("question", "player", "correctincorrect")


def read(table: Table) -> Marks:
    place = table.texts(table.find("questionnumber"))
    table.leave_out(place.where(_NO_RIGHT_ANSWER.search), "the question has no right answer")
    codes, asked = combinations(place, table.texts(table.need("Question")))
    labels = distinguished(without_html(text) or "Q" + number.partition(" ")[0] for number, text in asked)
    overview = (" ".join(row) for grid in table.book for row in grid.head[:6] if "playedon" in map(headings.key, row))
    return Marks(
        who=Who(id=table.need("Player")),  # a nickname, taken letter for letter
        question=Texts(codes, labels),
        points=table.marks([table.need("Correct / Incorrect")])[0],
        maximum=1,
        choice=table.choices([table.find("answer")]),
        key=table.texts(table.find("correctanswers", "correctanswer")).renamed(without_html),
        date=date_in(table, overview),
    )
