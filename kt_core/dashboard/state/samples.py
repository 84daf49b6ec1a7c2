"""What the first screen hands out: the sample class, and templates of the three files."""

from kt_core.paths import ASSETS
from kt_core.store import Store

SAMPLE_NAME = "Sample class (simulated)"
FILES = {
    "responses.csv": "Results",
    "qmatrix.csv": "Concept tags (optional)",
    "prerequisites.csv": "Prerequisites (optional)",
}
SAMPLE_FILES = [ASSETS / "sample" / name for name in FILES]


def sample_class(store: Store) -> str:
    """The id of the sample class, which is made if it is not there yet."""
    existing = (info.id for info in store.classes() if info.name == SAMPLE_NAME)
    return next(existing, None) or add_sample(store)


def add_sample(store: Store) -> str:
    return store.create_class(SAMPLE_NAME, SAMPLE_FILES)


def template(name: str) -> bytes:
    return (ASSETS / "templates" / name).read_bytes()
