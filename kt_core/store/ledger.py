"""All that is kept about one class. Every change is a function from one Ledger to the next.

Uploads are kept whole, each under a step number, and the class as it stands is worked out from them. That is what
lets any upload or merge be undone, in any order. An edit by hand takes a step number too, and later steps win.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from typing import Any, NamedTuple, Self, TypeVar, get_args, get_origin
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from kt_core.classroom import limits
from kt_core.classroom.questions import Question
from kt_core.errors import DataError, excerpt
from kt_core.importing import Person
from kt_core.importing.people import distinguished

T = TypeVar("T")

NO_SECTION = "-"

# `time` is microseconds since 1970 in a dated upload and the file's own clock in any other; NaN for none.
ANSWER = np.dtype([("student", "<i4"), ("question", "<i4"), ("points", "<f8"), ("maximum", "<f8"), ("time", "<f8")])


class Entry(NamedTuple):
    """One upload."""

    step: int
    kind: str  # log, qmatrix, prerequisites, concepts, or copy (from another class)
    file: str
    layout: str
    added: str  # ISO 8601, with the offset from UTC
    replaces: bool  # a log: earlier copies of its attempts; a graph: the whole earlier graph
    stamped: bool = False  # whether a log's times are the students' own
    dated: bool = False
    whole_attempts: bool = False  # whether a log is one quiz's download, which gives each attempt in full
    older: bool = False  # whether a log was exported before the earlier copies of its attempts, which then stay


class Student(NamedTuple):
    id: int
    name: str | None = None  # the teacher's correction of what the files say
    section: str | None = None  # likewise; NO_SECTION takes them out of the files' section
    merged_into: int | None = None


class Listing(NamedTuple):
    """A student as one upload knows them."""

    step: int
    student: int
    name: str
    id: str
    email: str
    section: str
    system: str

    @property
    def person(self) -> Person:
        return Person(self.name, self.id, self.email, self.section, self.system)


class Lookalikes(NamedTuple):
    """Two students with similar names who, the teacher says, are different people."""

    first: int
    second: int


class Asked(NamedTuple):
    """A question as one quiz set it."""

    id: int
    quiz: str
    label: str
    maximum: float | None = None  # the teacher's correction of what the files say
    left_out: bool = False

    @property
    def source(self) -> Question:
        return Question(self.label, self.quiz)


class Tag(NamedTuple):
    step: int
    question: int | None  # None while it waits for the question that `label` and `quiz` describe
    label: str
    quiz: str
    concept: str  # "" where the teacher took every tag off


class Concept(NamedTuple):
    step: int
    concept: str
    description: str = ""
    level: float | None = None


class Edge(NamedTuple):
    step: int
    prerequisite: str
    concept: str
    weight: float = 1.0


class Decision(NamedTuple):
    """What the teacher said to a suggested edge."""

    prerequisite: str
    concept: str
    accepted: bool


class Member(NamedTuple):
    """A student's place in a saved group."""

    student: int
    team: int  # 0 for none
    concept: str  # what the group works on, or ""


class Setting(NamedTuple):
    name: str
    value: str  # JSON


@dataclass(frozen=True, eq=False, repr=False)
class Ledger:
    name: str
    next_id: int = 1  # for steps, students and questions; never reused, so a stale tab cannot hit the wrong row
    answers: Mapping[int, np.ndarray] = field(default_factory=dict)  # ANSWER records, by their upload's step
    uploads: tuple[Entry, ...] = ()
    students: tuple[Student, ...] = ()
    listings: tuple[Listing, ...] = ()
    lookalikes: tuple[Lookalikes, ...] = ()
    questions: tuple[Asked, ...] = ()
    tags: tuple[Tag, ...] = ()
    concepts: tuple[Concept, ...] = ()
    edges: tuple[Edge, ...] = ()
    decisions: tuple[Decision, ...] = ()
    members: tuple[Member, ...] = ()
    settings: tuple[Setting, ...] = ()
    mappings: tuple[Setting, ...] = ()  # column mappings, by the signature of a file's headings

    @property
    def logs(self) -> list[Entry]:
        return [entry for entry in self.uploads if entry.kind == "log"]

    @property
    def quizzes(self) -> list[str]:
        return list(dict.fromkeys(asked.quiz for asked in self.questions if asked.quiz))

    def with_ids(self, count: int = 1) -> tuple[Self, int]:
        """The ledger with `count` ids set aside, and the first of them."""
        return replace(self, next_id=self.next_id + count), self.next_id

    def plus(self, **rows: Iterable[Any]) -> Self:
        longer: dict[str, Any] = {table: (*getattr(self, table), *more) for table, more in rows.items()}
        return replace(self, **longer)

    def having(self, **rows: Iterable[Any]) -> Self:
        tables: dict[str, Any] = {table: tuple(new) for table, new in rows.items()}
        return replace(self, **tables)


TABLES: dict[str, Any] = {f.name: get_args(f.type)[0] for f in fields(Ledger) if get_origin(f.type) is tuple}


def once(derive: Callable[[Ledger], T]) -> Callable[[Ledger], T]:
    """Keeps the result for as long as the ledger lives. Callers share it, so they must not change it."""
    known: WeakKeyDictionary[Ledger, T] = WeakKeyDictionary()

    @wraps(derive)
    def remembered(ledger: Ledger) -> T:
        if ledger not in known:
            known[ledger] = derive(ledger)
        return known[ledger]

    return remembered


def column_types(table: str) -> dict[str, tuple[type, bool]]:
    """Each column's type, and whether it may be None."""
    hints = TABLES[table].__annotations__
    return {name: ((get_args(hint) or [hint])[0], bool(get_args(hint))) for name, hint in hints.items()}


def frame(table: str, rows: Iterable[Any]) -> pd.DataFrame:
    """Rows of `table`, with the right column types even when there are none."""
    kinds = {name: kind for name, (kind, optional) in column_types(table).items() if not (optional and kind is int)}
    return pd.DataFrame(list(rows), columns=TABLES[table]._fields).astype(kinds)


def within_limit(names: Iterable[str]) -> list[str]:
    """Cuts the middle out of any name that a suffix has made too long for a Classroom. No two are alike."""
    half = limits.NAME_LENGTH // 2 - 10
    return distinguished(name if len(name) <= limits.NAME_LENGTH else f"{name[:half]}…{name[-half:]}" for name in names)


def typed_name(text: str, what: str) -> str:
    """A name as the teacher typed it, tidied, or a DataError."""
    name = " ".join(text.split())
    if not name:
        raise DataError(f"The {what} needs a name.")
    limits.require_within(len(name), limits.NAME_LENGTH, "characters", excerpt(name), "Shorten it")
    return name
