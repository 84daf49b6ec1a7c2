"""A class that its first files are about to fill, and that has no name until they or the teacher give one."""

from collections.abc import Sequence

from kt_core.records.ledger import Ledger, new_handle
from kt_core.records.naming import free_name, typed_name
from kt_core.records.rows import Class


def begun(course: Ledger | None) -> Ledger:
    """With the new class open, in this course or else in one of its own."""
    if course is None:
        return Ledger.for_class("")
    course, class_id = course.with_ids()
    return course.put(Class(class_id, "", new_handle())).opened(class_id)


def is_needed(ledger: Ledger) -> bool:
    """It is not where the files turn out to be of the course's other classes alone."""
    homes = {student.class_id for student in ledger.students}
    filled = any(step in ledger.answers for step in _own_steps(ledger))
    return ledger.class_id in homes or not filled


def named(ledger: Ledger, name: str, taken: Sequence[str] = ()) -> Ledger:
    """The class has had the name from the start, so undoing an upload does not take it away."""
    own = ledger.class_id
    name = free_name(typed_name(name, "class"), taken)
    versions = (
        version._replace(row=version.row._replace(name=name)) if version.row.id == own else version
        for version in ledger.classes.versions
    )
    return ledger.with_tables({"classes": ledger.classes.with_versions(versions)})


def class_of_the_files(ledger: Ledger) -> int:
    """For a class that is not needed: the one that sat the first of its files."""
    answers = next(ledger.answers[step] for step in _own_steps(ledger) if step in ledger.answers)
    return int(answers.sat_in[0])


def _own_steps(ledger: Ledger) -> list[int]:
    return [entry.step for entry in ledger.history if entry.class_id == ledger.class_id]
