"""PrairieLearn's instance_questions.csv: a row for each student and question, with the final points."""

from dataclasses import replace

from kt_core.importing import headings, students
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import read_times

TITLE = "PrairieLearn instance questions"

_STUDENT_ROLES = ("student", "none", "")  # "None" is a student who has left the course


def fits(table: Table) -> bool:
    return table.has("question", "questionpoints", "maxpoints")


def read(table: Table) -> Marks:
    role = table.texts(table.find("role"))
    table.leave_out(role.where(lambda text: headings.key(text) not in _STUDENT_ROLES), "a member of staff")
    untried = table.texts(table.find("numberattempts")).numbers() == 0
    table.leave_out(untried, "not attempted, and the assessment may still be open")
    return Marks(
        who=replace(students.by_headings(table, ids=("uid", "uin", "username")), email=table.find("uid")),
        question=table.texts(table.need("Question")),
        points=table.marks([table.need("Question points")])[0],
        maximum=table.marks([table.need("Max points")])[0],
        time=read_times(table, table.find("date")),
        quiz=table.texts(table.find("assessment")),
    )
