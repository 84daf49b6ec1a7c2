"""What classes show about how hard each question is, in a form that outlasts them and names nobody."""

from collections.abc import Collection

import numpy as np

from kt_core.classroom import Classroom
from kt_core.models import FitError, create_model
from kt_core.records import courses, questions, room
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Difficulty

FEWEST_STUDENTS = 10  # from fewer, a question's difficulty says too much about each of them


def of_course(ledger: Ledger) -> list[Difficulty]:
    """From every class, past and present, and from those already erased."""
    course = room.classroom(ledger)
    return list((ledger if course is None else _with_shown(ledger, course)).difficulties)


def leaving(ledger: Ledger, handles: Collection[str]) -> Ledger:
    """The course with these classes erased, and only their questions' difficulties left of them."""
    gone = {own.id for own in ledger.classes if own.handle in handles}
    if (course := room.classroom(ledger)) is not None:
        # Those who stay must not count here, since their own answers will go on counting.
        names = [name for own, name in room.class_names(ledger).items() if own in gone]
        theirs = np.flatnonzero(course.classes[course.student_class].isin(names))
        if len(theirs):
            ledger = _with_shown(ledger, course.of_students(theirs))
    return courses.without_classes(ledger, gone)


def _with_shown(ledger: Ledger, answers: Classroom) -> Ledger:
    """The fit starts from the difficulties that the ledger has, so its own take their place."""
    pairs = np.unique(answers.student.astype(np.int64) * len(answers.questions) + answers.question)
    students = np.bincount(pairs % len(answers.questions), minlength=len(answers.questions))
    enough = {answers.sources[code].key for code in np.flatnonzero(students >= FEWEST_STUDENTS)}
    if not enough:
        return ledger
    try:
        known = create_model(epochs=0).fit(answers).difficulties()
    except FitError:
        return ledger  # nothing may stand in the way of an erasure
    enough &= known.keys()
    keys = {own: source.key for own, source in questions.sources(ledger).items() if source.key in enough}
    ledger = ledger.drop(*(row for row in ledger.difficulties if questions.heads(ledger)[row.question] in keys))
    return ledger.put(*(Difficulty(own, *map(float, known[key])) for own, key in keys.items()))
