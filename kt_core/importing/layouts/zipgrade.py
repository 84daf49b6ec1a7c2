"""ZipGrade's full CSV: "Points1" for each question or, in older files, "EarnedPt1" and "PossPt1"."""

import math
from dataclasses import replace

from kt_core.importing import students
from kt_core.importing.cells import Texts
from kt_core.importing.marks import Marks, by_version, only_value
from kt_core.importing.table import Table
from kt_core.importing.times import date_in

TITLE = "ZipGrade export"

_EARNED = r"(?:points|earned ?pt)[ _]?(\d{1,3})"


def fits(table: Table) -> bool:
    return bool(table.matching(r"stu[ _]?\d+") and table.matching(_EARNED))


def read(table: Table) -> Marks:
    asked = dict(sorted(table.matching(_EARNED).items(), key=lambda item: int(item[1][1])))
    stated = bool(table.matching(r"poss ?pt[ _]?\d+"))
    possible = [table.need(f"PossPt{match[1]}") for match in asked.values() if stated]
    who = students.by_headings(table, ids=("studentid", "zipgradeid", "customid", "externalid"))
    table.leave_out_extras(0, *who.columns)
    unclaimed = students.names(table, who).blank & table.texts(who.id).where(lambda text: not text.strip("0"))
    table.leave_out(unclaimed & ~table.block(list(asked)).blank.all(axis=1), "the paper has no student")
    quiz = by_version(table, table.texts(table.find("quizname")), table.find("keyversion", "key"))
    return Marks(
        who=replace(who, section=table.find("quizclass")),
        question=Texts.questions([f"Q{match[1]}" for match in asked.values()]),
        points=table.marks(list(asked))[0],
        maximum=table.maxima(possible) if possible else math.nan,
        date=date_in(table, table.texts(table.find("quizcreated")).values, day_first=False),
        quiz=quiz,
        choice=table.choices([table.find(f"stu{match[1]}") for match in asked.values()]),
        key=Texts.beside([table.texts(table.find(f"prikey{match[1]}", f"key{match[1]}")) for match in asked.values()]),
        total=only_value(table, table.find("possiblepoints")) if len(set(quiz.values) - {""}) < 2 else math.nan,
    )
