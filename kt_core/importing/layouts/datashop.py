"""DataShop's student-step export. A question is a step of a problem, and its mark is the first attempt."""

from collections import Counter

import numpy as np
import pandas as pd

from kt_core.errors import excerpt
from kt_core.importing import headings
from kt_core.importing.cells import combinations
from kt_core.importing.marks import Marks
from kt_core.importing.students import Who
from kt_core.importing.table import Table
from kt_core.importing.times import read_times

TITLE = "DataShop student steps"

_MARK = ("correctfirstattempt", "firstattempt")
_AUTOMATIC_MODELS = ("singlekc", "uniquestep")


def fits(table: Table) -> bool:
    return table.has("problemname", "stepname") and table.find(*_MARK) is not None


def read(table: Table) -> Marks:
    problem, step = (table.texts(table.need(name)) for name in ("Problem Name", "Step Name"))
    column = table.need("Correct First Attempt" if table.has(_MARK[0]) else "First Attempt")
    table.leave_out_extras(0, table.need("Step Name"))
    points = table.marks([column], also={"hint": 0})[0]
    unit = table.texts(table.find("problemhierarchy"))
    units = Counter(name for name, _ in combinations(problem, unit)[1])
    problem = problem.joined(unit, lambda name, own: f"{own} / {name}" if units[name] > 1 and own else name)
    question = problem.joined(step, lambda *parts: " / ".join(filter(None, parts)))
    who, time = table.need("Anon Student Id"), table.find("firsttransactiontime", "stepstarttime", "stependtime")
    # A step comes again for each sample that it is in and, in a rollup, for each of its skills.
    if (view := table.find("problemview")) is not None or time is not None:
        steps = pd.DataFrame(np.c_[*(own.codes for own in (question, *map(table.texts, (who, time, view))))])
        table.leave_out(steps.duplicated().to_numpy(), "the same step again, for another sample or skill")
    return Marks(
        who=Who(id=who),
        question=question,
        points=points,
        maximum=1,
        time=read_times(table, time),
        one_quiz=False,
        skills=table.texts(_skill_model(table)),
        split_skills=lambda text: [skill.strip() for skill in text.split("~~")],
        typed_in=[column],
    )


def _skill_model(table: Table) -> int | None:
    models = {column: headings.key(match[1]) for column, match in table.matching(r"kc ?\((.*)\)").items()}
    column = min(models, key=lambda c: (models[c] != "default", models[c] in _AUTOMATIC_MODELS), default=None)
    if column is not None and len(models) > 1:
        table.assume(f"Of the file's {len(models)} skill models, {excerpt(table.header[column])} was used.")
    return column
