"""What is known about a course and its classes besides the answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

Pitch = Literal["easier", "harder"]


class Lesson(NamedTuple):
    """A reteach that the teacher recorded. Answers from its day on count as given after it."""

    day: date
    concept: str
    students: tuple[str, ...]
    earlier: tuple[str, ...] = ()  # quizzes that came before it, whatever their dates say


class KnownDifficulty(NamedTuple):
    """What classes that are no longer in the record showed about a question."""

    logit: float  # how much harder it is than a typical question on its concepts
    doubt: float  # the standard deviation of `logit`


@dataclass(frozen=True)
class Background:
    """Everything is by name, so it holds for any part of a `Classroom`, and may name things that the part lacks."""

    lessons: tuple[Lesson, ...] = ()
    pitches: Mapping[str, Pitch] = field(default_factory=dict)  # by quiz: the teacher's word on its paper
    difficulties: Mapping[tuple[str, str], KnownDifficulty] = field(default_factory=dict)  # by `Question.key`
    untaught: frozenset[tuple[str, str]] = frozenset()  # (class, concept)
    units: Mapping[str, str] = field(default_factory=dict)  # by concept

    @property
    def evidence(self) -> list[object]:
        """The parts that a model reads, in a fixed order."""
        return [sorted(self.lessons), sorted(self.pitches.items()), sorted(self.difficulties.items())]
