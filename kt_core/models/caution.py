"""What must be said beside a model's numbers when it had too few students to learn from."""

from kt_core.classroom import Classroom
from kt_core.errors import counted
from kt_core.models import DEFAULT_MODEL, MODELS, TITLES


def too_few_students(name: str, room: Classroom) -> str:
    """A warning if `room`, on which the model is fitted, is too small for it; otherwise ""."""
    needed = MODELS[name].fewest_students
    if len(room.students) >= needed:
        return ""
    return (
        f"{TITLES[name]} needs at least {needed:,} students to learn from, and has "
        f"{counted(len(room.students), 'student')}, so do not act on its numbers. "
        f"{TITLES[DEFAULT_MODEL]} is made for a class of this size."
    )
