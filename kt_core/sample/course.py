"""The shipped sample as a teacher would have set it up."""

from kt_core.importing.practice import read_practice
from kt_core.paths import ASSETS
from kt_core.records import courses, intake, lessons, practice
from kt_core.records.ledger import Ledger
from kt_core.sample.term import RETEACH

FOLDER = ASSETS / "sample"
FIRST_CLASS = "8A (simulated)"
_FILES = ("responses.csv", "concepts.csv", "prerequisites.csv", "qmatrix.csv")


def sample_course() -> Ledger:
    """With 8A open."""
    ledger = Ledger.for_class("8A")
    first = ledger.class_id
    readings = intake.read_all(ledger, [FOLDER / name for name in _FILES])
    ledger = intake.add_all(ledger, readings, split=True)
    for own in ledger.classes:
        ledger = courses.rename_class(ledger.opened(own.id), f"{own.name} (simulated)")
    ledger = practice.add_table(ledger.opened(first), read_practice(FOLDER / "practice.csv"))
    ledger = lessons.record(ledger, RETEACH.day, {RETEACH.concept: RETEACH.students})
    return courses.rename_course(ledger, "Sample course (simulated)")
