"""A table whose columns the teacher has named: a log if one of them is the question, and a gradebook if not."""

from kt_core.classroom.names import fold
from kt_core.errors import excerpt
from kt_core.importing.layouts import gradebook, long_log
from kt_core.importing.marks import Marks
from kt_core.importing.students import Who
from kt_core.importing.table import Table

TITLE = "Table read by your choice of columns"


def fits(table: Table) -> bool:
    mapping = table.options.mapping
    return mapping is not None and {*map(fold, [*mapping.student, *mapping.marks])} <= {
        *map(fold, table.form().columns)
    }


def read(table: Table) -> Marks:
    mapping = table.options.mapping
    assert mapping is not None
    positions = {fold(name): column for column, name in enumerate(table.form().columns)}
    single = mapping.student_id, mapping.question, mapping.maximum, mapping.time, mapping.quiz
    chosen = [name for name in (*mapping.student, *mapping.marks, *single) if name]
    for name in chosen:
        if fold(name) not in positions:
            table.problems.add(f"there is no column {excerpt(name)}", "Choose the columns again")
    table.problems.raise_if_any()
    student_id, question, maximum, time, quiz = (positions.get(fold(name)) for name in single)
    who = Who(tuple(positions[fold(name)] for name in mapping.student), student_id)
    columns = [positions[fold(name)] for name in mapping.marks]
    if not who.columns or not columns or (question is not None and len(columns) > 1) or len(set(chosen)) < len(chosen):
        remedy = (
            "Choose the student, and either a question column with one column of marks, or a column for each question"
        )
        raise table.refusal("these columns do not describe the file", remedy)
    if question is None:
        return gradebook.read_columns(table, who, columns, time, quiz)
    return long_log.read_columns(table, who, question, columns[0], maximum, time, quiz)
