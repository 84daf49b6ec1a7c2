"""Format 1's tables. Its digest covers these columns in this order, so nothing here may change."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

ANSWER = np.dtype([("student", "<i4"), ("question", "<i4"), ("points", "<f8"), ("maximum", "<f8"), ("time", "<f8")])


class Upload(NamedTuple):
    step: int
    kind: str
    file: str
    layout: str
    added: str
    replaces: bool  # a log: earlier copies of its attempts; a graph: the whole earlier graph
    stamped: bool
    dated: bool
    whole_attempts: bool
    older: bool


class Student(NamedTuple):
    id: int
    name: str | None  # the teacher's correction, as is the section
    section: str | None
    merged_into: int | None


class Listing(NamedTuple):
    step: int
    student: int
    name: str
    id: str
    email: str
    section: str
    system: str


class Lookalikes(NamedTuple):
    first: int
    second: int


class Question(NamedTuple):
    id: int
    quiz: str
    label: str
    maximum: float | None  # the teacher's correction
    left_out: bool


class Tag(NamedTuple):
    step: int
    question: int | None  # None while it waits for the question that `label` and `quiz` describe
    label: str
    quiz: str
    concept: str  # "" where the teacher took every tag off


class Concept(NamedTuple):
    step: int
    concept: str
    description: str
    level: float | None


class Edge(NamedTuple):
    step: int
    prerequisite: str
    concept: str
    weight: float


class Decision(NamedTuple):
    prerequisite: str
    concept: str
    accepted: bool


class Member(NamedTuple):
    student: int
    team: int  # 0 for none
    concept: str


class Setting(NamedTuple):
    name: str
    value: str  # JSON


TABLES: dict[str, Any] = {
    "uploads": Upload,
    "students": Student,
    "listings": Listing,
    "lookalikes": Lookalikes,
    "questions": Question,
    "tags": Tag,
    "concepts": Concept,
    "edges": Edge,
    "decisions": Decision,
    "members": Member,
    "settings": Setting,
    "mappings": Setting,
}


class OldClass(NamedTuple):
    name: str
    next_id: int
    answers: Mapping[int, np.ndarray]  # ANSWER records, by their upload's step
    uploads: tuple[Upload, ...]
    students: tuple[Student, ...]
    listings: tuple[Listing, ...]
    lookalikes: tuple[Lookalikes, ...]
    questions: tuple[Question, ...]
    tags: tuple[Tag, ...]
    concepts: tuple[Concept, ...]
    edges: tuple[Edge, ...]
    decisions: tuple[Decision, ...]
    members: tuple[Member, ...]
    settings: tuple[Setting, ...]
    mappings: tuple[Setting, ...]
