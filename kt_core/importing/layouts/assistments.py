"""ASSISTments 2009-10 skill builder data, in which an answer has a row for each of its skills."""

import pandas as pd

from kt_core.importing.cells import combinations
from kt_core.importing.marks import Marks
from kt_core.importing.students import Who
from kt_core.importing.table import Table

TITLE = "ASSISTments log"

_NO_SKILL = ("", "NA", "NULL", "nan")


def fits(table: Table) -> bool:
    return table.has("orderid", "userid", "problemid", "correct")


def read(table: Table) -> Marks:
    user, correct = table.need("user_id"), table.need("correct")
    table.leave_out_extras(table.need("order_id"))
    order, problem = (
        table.marks([table.need("order_id")], remarks=False)[0][:, 0],
        table.texts(table.need("problem_id")),
    )
    again = pd.DataFrame({"order": order, "user": table.texts(user).codes, "problem": problem.codes}).duplicated()
    table.leave_out(again.to_numpy() & (order >= 0), "the same answer again, for another skill")
    name, code = (table.texts(table.find(column)) for column in ("skillname", "skillid"))
    names = {own: text for own, text in combinations(code, name)[1] if text not in _NO_SKILL}
    return Marks(
        who=Who(id=user),
        question=problem,
        points=table.marks([correct], remarks=False)[0],
        maximum=1,
        time=order,
        one_quiz=False,
        skills=code.joined(name, lambda ids, own: _skills(ids, own, names)),
        split_skills=lambda text: text.split("\n"),
        typed_in=[correct],
    )


def _skills(ids: str, name: str, names: dict[str, str]) -> str:
    """The corrected file has one row for an answer, with ids such as "1_13" and the name of only one of them."""
    if "_" in ids:
        return "\n".join(names.get(own, own) for own in ids.split("_"))
    return next((text for text in (name, ids) if text not in _NO_SKILL), "")
