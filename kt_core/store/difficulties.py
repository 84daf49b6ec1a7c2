"""What classes show about how hard each question is, in a form that outlasts them and names nobody."""

from collections.abc import Collection

import numpy as np

from kt_core.classroom import Classroom
from kt_core.models import create_model
from kt_core.records import courses, questions, room
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Difficulty


def of_course(ledger: Ledger) -> list[Difficulty]:
    """From every class, past and present, for the questions that ten or more sat."""
    course = room.classroom(ledger)
    return list(ledger.difficulties) if course is None else _shown_by(ledger, course)


def leaving(ledger: Ledger, handles: Collection[str]) -> Ledger:
    """The course with these classes erased, and only their questions' difficulties left of them."""
    classes = [own for own in ledger.classes if own.handle in handles]
    course = room.classroom(ledger)
    if course is not None:
        # Those who stay must not count here, since their own answers will go on counting.
        theirs = np.isin(course.classes[course.student_class], [own.name for own in classes])
        if theirs.any():
            ledger = ledger.put(*_shown_by(ledger, course.of_students(np.flatnonzero(theirs))))
    return courses.without_classes(ledger, {own.id for own in classes})


def _shown_by(ledger: Ledger, answers: Classroom) -> list[Difficulty]:
    known = create_model(epochs=0).fit(answers).difficulties()
    sources = questions.sources(ledger)
    return [Difficulty(own, *map(float, known[source.key])) for own, source in sources.items() if source.key in known]
