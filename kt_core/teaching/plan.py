"""The proposal for one lesson: a concept for everyone, and a few groups."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pandas as pd

from kt_core.records.plans import Plan
from kt_core.teaching.choices import wrong_answers
from kt_core.teaching.groups import NO_GROUP, groups_for
from kt_core.teaching.lesson import WHOLE_CLASS, reteach
from kt_core.teaching.sequence import awaiting_marks
from kt_core.teaching.standing import Standing
from kt_core.teaching.wording import marks


def propose(standing: Standing, today: date | None = None) -> Plan:
    """The first concept that most of the class needs, if there is one, and groups for the other root gaps.

    It passes over what has just been retaught, until the marks say whether that worked.
    """
    table = reteach(standing)
    just_taught = awaiting_marks(standing.room, today or date.today()).mean(axis=0) > 0.5
    table = table[~table.concept.isin(standing.room.concepts[standing.untagged | just_taught])]
    return groups_around(standing, next(iter(table.concept[table.action == WHOLE_CLASS]), None), today=today)


def groups_around(
    standing: Standing, concept: str | None, number: int | None = None, today: date | None = None
) -> Plan:
    """The groups to go with teaching `concept` to everyone: three or four, unless their `number` is given."""
    room = standing.room
    covered = awaiting_marks(room, today or date.today()) | np.asarray(room.concepts == concept)
    roots = standing.roots
    table = groups_for(standing, roots[~covered[roots.student, roots.concept]], number=number)
    table = table[table.group != NO_GROUP]
    return Plan(concept, table.set_index("group").concept.to_dict(), table.set_index("student").group.to_dict())


def class_reason(standing: Standing, concept: str) -> str:
    """Why, or whether, to teach it to everyone. It names no student."""
    cells = standing.cells[standing.cells.concept == standing.concept_code(concept)]
    if cells.empty:
        return "Nobody has answered a question on it yet."
    weak = int(cells.weak.sum())
    need = f"{weak:,} of {len(cells):,} {'needs' if weak == 1 else 'need'} help."
    return f"{need} The class has {marks(cells.points.sum(), cells.maximum.sum())} on it."


def slips(standing: Standing, concept: str, students: Collection[str] | None = None) -> pd.DataFrame:
    """The rows of `wrong_answers` on the concept, less flagged questions, whose wrong answer may be the right one."""
    table = wrong_answers(standing.room, concept, students, top=len(standing.room.questions))
    return table[~table.question.isin(standing.questions.question[standing.questions.flag != ""])]
