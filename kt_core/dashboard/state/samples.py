"""What the first screen hands out: the sample course, and templates of the three files."""

from kt_core.paths import ASSETS
from kt_core.sample.course import FIRST_CLASS, sample_course
from kt_core.store import Store

FILES = {
    "responses.csv": "Results",
    "qmatrix.csv": "Concept tags (optional)",
    "prerequisites.csv": "Prerequisites (optional)",
}


def sample_class(store: Store) -> str:
    """The id of the sample's first class, which is made if it is not there yet."""
    existing = (info.id for info in store.classes() if info.name == FIRST_CLASS)
    return next(existing, None) or add_sample(store)


def add_sample(store: Store) -> str:
    return store.add_course(sample_course())


def template(name: str) -> bytes:
    return (ASSETS / "templates" / name).read_bytes()
