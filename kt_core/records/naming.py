"""Names that fit a Classroom and tell things apart."""

from collections.abc import Iterable, Sequence

from kt_core.classroom import limits
from kt_core.classroom.names import fold
from kt_core.errors import DataError, excerpt
from kt_core.importing.people import distinguished


def typed_name(text: str, what: str) -> str:
    """A name as the teacher typed it, tidied, or a DataError."""
    name = " ".join(text.split())
    if not name:
        raise DataError(f"The {what} needs a name.")
    limits.require_within(len(name), limits.NAME_LENGTH, "characters", excerpt(name), "Shorten it")
    return name


def free_name(name: str, taken: Sequence[str]) -> str:
    """`name`, with a number after it if it is taken in any case or spacing."""
    unique = distinguished([*map(fold, taken), fold(name)])[-1]
    return within_limit([*taken, name + unique.removeprefix(fold(name))])[-1]


def within_limit(names: Iterable[str]) -> list[str]:
    """Cuts the middle out of any name that a suffix has made too long for a Classroom. No two are alike."""
    half = limits.NAME_LENGTH // 2 - 10
    return distinguished(name if len(name) <= limits.NAME_LENGTH else f"{name[:half]}…{name[-half:]}" for name in names)
