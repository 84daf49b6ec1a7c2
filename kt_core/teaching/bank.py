"""The course's questions as things to hand out: their wording and answers, and each student's chance on them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import owners
from kt_core.classroom.questions import Question
from kt_core.importing.pictures import Picture
from kt_core.models import Model
from kt_core.records.wording import says_something, wording_of
from kt_core.teaching.markbook import ratio
from kt_core.teaching.questions import question_analysis
from kt_core.teaching.standing import Standing
from kt_core.teaching.wording import question_title

MOST_OPTIONS = 6
_NEEDS_OPTIONS = re.compile(r"\b(which|choose|select|tick)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Materials:
    """What a course holds for practice besides its questions."""

    links: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by concept
    pictures: Mapping[Question, Picture] = field(default_factory=dict)


class Item(NamedTuple):
    """A question, ready to print."""

    title: str  # where to find it: "Test 2: Q3a"
    text: str  # "" if Trellis has only the title
    options: tuple[str, ...]
    answers: tuple[str, ...]  # any of which is right
    picture: Picture | None


class Bank:
    """The questions that a class can be set. `model` is the one that gave the standing. Keep it: it remembers."""

    def __init__(self, standing: Standing, model: Model[Any], materials: Materials | None = None) -> None:
        self.standing = standing
        self.materials = materials or Materials()
        self.model = model
        self._chances: dict[int, np.ndarray] = {}

    @cached_property
    def questions(self) -> pd.DataFrame:
        """By code, those that are not flagged, need nothing untaught, and are not on a paper that nobody has sat.

        students, facility and discrimination are the whole course's. measured marks a difficulty that former classes
        showed, met a question that this class has sat, spare one that is on no paper, worded one with its text,
        and keyed one whose right answer is known.
        """
        room = self.standing.room
        course = self.standing.course
        analysis = self.standing.questions if course is room else question_analysis(course, self.standing.trusted)
        chosen_rightly = (
            np.bincount(course.question, (course.choice >= 0) & (course.credit == 1), len(room.questions)) > 0
        )
        table = analysis[["students", "facility", "discrimination"]].assign(
            measured=[source.key in course.background.difficulties for source in room.sources],
            met=np.bincount(room.question, minlength=len(room.questions)) > 0,
            spare=[not source.quiz for source in room.sources],
            keyed=np.array([bool(source.right_answer) for source in room.sources]) | chosen_rightly,
            worded=[bool(self._wording(source)) for source in room.sources],
        )
        sound = analysis.flag == ""
        return table[sound & self._taught & (table.spare | table.measured | (table.students > 0))]

    def on(self, concept: str) -> pd.DataFrame:
        """The concept's rows of `questions`."""
        return self.questions[self.questions.index.isin(self.standing.questions_on(concept))]

    def chances(self, questions: Sequence[int] | pd.Index) -> np.ndarray:
        """[students, questions], by the model's forecast."""
        room = self.standing.room
        if new := [code for code in dict.fromkeys(questions) if code not in self._chances]:
            tags = room.qmatrix()[np.isin(owners(room.tag_start), new)]
            table = self.model.forecast(room, tags).p.to_numpy().reshape(len(room.students), -1)
            self._chances |= zip(sorted(new), table.T, strict=True)
        return np.array([self._chances[code] for code in questions]).reshape(-1, len(room.students)).T

    def why_not_used(self, code: int) -> str:
        """Why a question is on no sheet, or "" if it may be."""
        if code in self.standing.flagged:
            return "Not printed while it is flagged"
        if not self._taught[code]:
            return "Not printed until it has been taught"
        if code not in self.questions.index or not (self.questions.met[code] or self.questions.spare[code]):
            return "Not printed until this class has sat its paper"
        return ""

    @cached_property
    def _taught(self) -> np.ndarray:
        """[questions]."""
        room = self.standing.room
        return room.tag_matrix @ room.untaught.any(axis=0) == 0

    def title(self, code: int) -> str:
        source = self.standing.room.sources[code]
        return question_title(source.label, source.quiz)

    def item(self, code: int) -> Item:
        """The right answer and the options are read off the students' choices, where the course lacks them."""
        source = self.standing.room.sources[code]
        text = self._wording(source)
        given = self._choices(code)
        right = given.index[given.credit == 1]
        lettered = all(len(choice) == 1 and choice.isalpha() for choice in given.index)
        listed = _NEEDS_OPTIONS.search(text) and 2 <= len(given) <= MOST_OPTIONS and not lettered
        return Item(
            self.title(code),
            text,
            tuple(sorted(given.index)) if listed else (),
            tuple(source.right_answer.split(" | ") if source.right_answer else right[:1]),
            self.materials.pictures.get(source),
        )

    def _wording(self, source: Question) -> str:
        """It is "" for a paper's "Find the area of this shape", which is no use without its picture."""
        text = wording_of(source)
        return text if not source.quiz or source in self.materials.pictures or says_something(text) else ""

    def _choices(self, code: int) -> pd.DataFrame:
        """times and credit, by choice, commonest first."""
        course = self.standing.course
        rows = np.flatnonzero((course.question == code) & (course.choice >= 0))
        choice, seen = pd.factorize(course.choice[rows])
        times = np.bincount(choice)
        table = pd.DataFrame({"times": times, "credit": ratio(np.bincount(choice, course.credit[rows]), times)})
        return table.set_axis(course.choices[seen]).sort_values("times", ascending=False)
