"""A class's answers, Q-matrix and prerequisite graph: validated once, and never changed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import building, frames, questions
from kt_core.classroom.background import Background
from kt_core.classroom.graph import dependants
from kt_core.classroom.runs import offsets, owners, ranges, take
from kt_core.errors import DataError, excerpt

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from kt_core.importing import ReadOptions

RIGHT_ABOVE = 0.5  # where partial credit must count as right or wrong

_PER_ANSWER = ("question", "credit", "points", "maximum", "choice", "quiz", "sat_in", "time")

FilePath = str | PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Classroom:
    """Names, and flat read-only arrays of their codes. Build one with `from_files` or `from_frames`.

    Student s owns answers `start[s]:start[s + 1]`, in the order given. Question q has the concepts
    `tag_concept[tag_start[q]:tag_start[q + 1]]`, and always at least one.
    """

    students: pd.Index
    questions: pd.Index  # unique names; includes tagged questions that nobody has answered
    concepts: pd.Index  # in prerequisite order
    quizzes: pd.Index
    classes: pd.Index  # at least one; "" is the class of answers that name none
    choices: pd.Index
    sources: tuple[questions.Question, ...]  # each question's label and quiz, as the files give them
    start: np.ndarray  # [students + 1]
    question: np.ndarray  # [answers]
    credit: np.ndarray  # [answers], 0 to 1
    points: np.ndarray  # [answers]
    maximum: np.ndarray  # [answers]
    choice: np.ndarray  # [answers], -1 for none
    sat_in: np.ndarray  # [answers], the class that the student was in at the time
    student_class: np.ndarray  # [students], the class that they are in now
    quiz: np.ndarray  # [answers], -1 for none
    time: np.ndarray  # [answers], datetime64 or, for a clock with no calendar, float; NaT or NaN for none
    tag_start: np.ndarray  # [questions + 1]
    tag_concept: np.ndarray  # [tags]
    graph: nx.DiGraph  # frozen; every concept is a node, and an edge's "weight" scales its λ
    untagged: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # codes of questions given no concept
    has_points: bool = False  # whether `points` and `maximum` were given, or only stand for the credit out of 1
    background: Background = field(default_factory=Background)
    notes: tuple[str, ...] = ()  # what was assumed, for the user to read

    def __post_init__(self) -> None:
        for member in fields(self):
            if isinstance(value := getattr(self, member.name), np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return (
            f"Classroom({len(self.students):,} students, {len(self.credit):,} answers, "
            f"{len(self.questions):,} questions, {len(self.concepts):,} concepts, {len(self.graph.edges):,} edges)"
        )

    @classmethod
    def from_files(
        cls,
        responses: FilePath | Sequence[FilePath],
        qmatrix: FilePath | None = None,
        prerequisites: FilePath | None = None,
        encoding: str | None = None,
        replies: Mapping[Any, Any] | None = None,
        options: ReadOptions | None = None,
    ) -> Classroom:
        """Reads one log or several, in any layout that Trellis knows. `notes` says what was assumed.

        `encoding` is that of the text files that are not Unicode, for when the detected one garbles names. Where the
        files could mean two things, a `DataError` says what to give as `replies`, or as `options` for reading the logs.
        """
        from kt_core.records.files import read_classroom

        logs = [responses] if isinstance(responses, str | PathLike) else list(responses)
        return read_classroom(logs, qmatrix, prerequisites, encoding, replies, options)

    @classmethod
    def from_frames(
        cls, responses: pd.DataFrame, qmatrix: pd.DataFrame | None = None, prerequisites: pd.DataFrame | None = None
    ) -> Classroom:
        """Builds a class from three frames, which it does not change.

        responses: student, question, correct (0 to 1) or points, and optionally maximum, choice, class, time and quiz.
        qmatrix: question, concept, and optionally quiz.
        prerequisites: prerequisite, concept, and optionally weight.
        """
        log, tags, edges = building.cleaned(responses, qmatrix, prerequisites)
        question, answered = questions.identify(log)
        tagging = questions.tag(answered, tags)
        concepts = [tagging.concepts[code] for code in range(len(tagging.questions))]
        return cls.from_codes(log.assign(question=question), tagging.questions, concepts, edges)

    @classmethod
    def from_codes(
        cls,
        answers: pd.DataFrame,
        sources: Sequence[questions.Question],
        tags: Sequence[Sequence[str]],
        edges: pd.DataFrame,
    ) -> Classroom:
        """Builds a class from answers that are already checked and numbered.

        `answers` is what `frames.clean_responses` returns, with `question` as a position in `sources`. `tags` has
        each source's concepts, and `edges` is what `frames.clean_prerequisites` returns.
        """
        return cls(**building.fields_of(answers, sources, tags, edges))

    @cached_property
    def student(self) -> np.ndarray:
        """Each answer's student."""
        return owners(self.start)

    @property
    def right(self) -> np.ndarray:
        return self.credit > RIGHT_ABOVE

    @property
    def last_rows(self) -> np.ndarray:
        """Each student's last row in a table with a row before their first answer, then one after each.

        In such a table, the row before answer t is `t + student[t]`.
        """
        return self.start[1:] + np.arange(len(self.students))

    @property
    def dated(self) -> bool:
        """Whether `time` holds calendar dates."""
        return self.time.dtype.kind == "M" and not np.isnat(self.time).all()

    @cached_property
    def opens_sitting(self) -> np.ndarray:
        """True at the first answer of each sitting: one student's run of answers with the same quiz and time.

        An answer with neither a quiz nor a time is a sitting of its own.
        """
        timeless = pd.isna(self.time)
        same_time = (self.time[1:] == self.time[:-1]) | (timeless[1:] & timeless[:-1] & (self.quiz[1:] >= 0))
        opens = np.r_[True, ~(same_time & (self.quiz[1:] == self.quiz[:-1]))]
        opens[self.start[:-1]] = True
        return opens

    @cached_property
    def tagged(self) -> tuple[np.ndarray, np.ndarray]:
        """(answer, concept): an entry for each concept of each answer, in the answers' order."""
        return self.tags_of(self.question)

    def tags_of(self, questions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(position in `questions`, concept): an entry for each concept of each."""
        count = np.diff(self.tag_start)[questions]
        tags = ranges(self.tag_start[questions], count)
        return np.repeat(np.arange(len(count), dtype=np.int32), count), self.tag_concept[tags]

    @cached_property
    def tag_matrix(self) -> csr_array:
        """The Q-matrix: [questions, concepts] of 0 and 1."""
        from scipy.sparse import csr_array

        cells = np.ones(len(self.tag_concept)), self.tag_concept.copy(), self.tag_start.copy()
        return csr_array(cells, (len(self.questions), len(self.concepts)))

    @cached_property
    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(prerequisite, concept, weight), with concepts as codes."""
        code = {name: code for code, name in enumerate(self.graph)}
        table = np.array([(code[a], code[b], weight) for a, b, weight in self.graph.edges(data="weight")]).reshape(
            -1, 3
        )
        return table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2].copy()

    @property
    def dependants(self) -> np.ndarray:
        """[concepts, concepts]: true where the column's concept builds on the row's, directly or not."""
        before, after, _ = self.edges
        return dependants(before, after, len(self.concepts))

    @cached_property
    def stand_ins(self) -> np.ndarray:
        """[concepts]: true for a quiz's name, or UNTAGGED, that is a concept only because of untagged questions."""
        count = len(self.concepts)
        untagged = np.bincount(self.tag_concept[self.tag_start[self.untagged]], minlength=count)
        linked = np.isin(np.arange(count), self.edges[:2])
        return (untagged > 0) & (untagged == np.bincount(self.tag_concept, minlength=count)) & ~linked

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two classes exactly when they hold the same names, answers, tags, edges and evidence."""
        names = [index.tolist() for index in (self.students, self.concepts, self.quizzes, self.classes, self.choices)]
        described = [names, [source.key for source in self.sources], self.background.evidence]
        digest = hashlib.sha256(json.dumps(described, default=str).encode())
        answers = [getattr(self, name) for name in _PER_ANSWER]
        for array in (self.start, self.student_class, *answers, self.tag_start, self.tag_concept, *self.edges):
            digest.update(np.ascontiguousarray(array).view(np.uint8).data)
        return digest.hexdigest()

    def tally(self, values: np.ndarray | None = None) -> np.ndarray:
        """[students, concepts]: the number of answers or, given a value for each answer, their sum."""
        answer, concept = self.tagged
        table = np.zeros((len(self.students), len(self.concepts)), np.int32 if values is None else float)
        cells = self.student[answer].astype(np.int64) * len(self.concepts) + concept
        np.add.at(table.reshape(-1), cells, np.int32(1) if values is None else values[answer].astype(float))
        return table

    def answers(self) -> pd.DataFrame:
        """A row an answer, each student's in order.

        student, question, credit, quiz and time, then whichever of class, points, maximum and choice are known.
        """
        columns = {
            "student": pd.Categorical.from_codes(self.student, self.students),
            "question": pd.Categorical.from_codes(self.question, self.questions),
            "credit": self.credit,
            "quiz": pd.Categorical.from_codes(self.quiz, self.quizzes),
            "time": self.time,
        }
        if any(self.classes):
            columns["class"] = pd.Categorical.from_codes(self.sat_in, self.classes)
        if self.has_points:
            columns |= {"points": self.points, "maximum": self.maximum}
        if len(self.choices):
            columns["choice"] = pd.Categorical.from_codes(self.choice, self.choices)
        return pd.DataFrame(columns)

    def qmatrix(self) -> pd.DataFrame:
        """question, concept: a row a tag."""
        question = self.questions[owners(self.tag_start)]
        return pd.DataFrame({"question": question, "concept": self.concepts[self.tag_concept]})

    def prerequisites(self) -> pd.DataFrame:
        """prerequisite, concept, weight: a row an edge."""
        return pd.DataFrame(list(self.graph.edges(data="weight")), columns=["prerequisite", "concept", "weight"])

    def student_codes(self, names: Iterable[str]) -> np.ndarray:
        wanted = [str(name) for name in names]
        codes = self.students.get_indexer(wanted)
        if (codes < 0).any():
            raise DataError(f"{excerpt(wanted[codes.argmin()])} has no answers in this class. Check the spelling.")
        return codes

    def of_students(self, codes: Sequence[int] | np.ndarray) -> Classroom:
        """These students alone, in this order. Question and concept codes stay as they are."""
        count = np.diff(self.start)[codes]
        return self._subset(ranges(self.start[codes], count), np.asarray(codes), count)

    def of_class(self, name: str) -> Classroom:
        """The students who are in this class now, with all their answers. Other codes stay as they are."""
        members = np.flatnonzero(self.classes[self.student_class] == name)
        if not len(members):
            raise DataError(f"No class called {excerpt(name)} has answers. Check the spelling.")
        return self.of_students(members)

    def where(self, keep: np.ndarray) -> Classroom:
        """The answers for which `keep` is true, and the students who still have some."""
        return self.at(np.flatnonzero(keep))

    def at(self, rows: np.ndarray) -> Classroom:
        """These answers, in this order, which keeps the students in theirs."""
        count = np.bincount(self.student[rows], minlength=len(self.students))
        if not count.any():
            raise DataError("No answers are left. Widen the selection.")
        return self._subset(rows, np.flatnonzero(count), count[count > 0])

    def with_prerequisites(self, prerequisites: pd.DataFrame | None) -> Classroom:
        """The same answers and tags under another graph. Concept codes may change."""
        own = self.concepts.tolist()
        graph, _ = building.concept_graph([own], frames.clean_prerequisites(prerequisites, set(own)), own)
        concepts = pd.Index(list(graph), dtype="str")
        recoded = concepts.get_indexer(self.concepts).astype(np.int32)[self.tag_concept]
        return replace(self, graph=graph, concepts=concepts, tag_concept=recoded)

    def with_background(self, background: Background) -> Classroom:
        return replace(self, background=background)

    @cached_property
    def untaught(self) -> np.ndarray:
        """[students, concepts]: true where the student's class has not been taught the concept yet."""
        by_class = np.zeros((len(self.classes), len(self.concepts)), bool)
        for name, concept in self.background.untaught:
            by_class[np.ix_(self.classes == name, self.concepts == concept)] = True
        return by_class[self.student_class]

    def _subset(self, rows: np.ndarray, students: np.ndarray, count: np.ndarray) -> Classroom:
        part = replace(
            self,
            students=self.students[students],
            student_class=self.student_class[students],
            start=offsets(count),
            **{name: take(getattr(self, name), rows) for name in _PER_ANSWER},  # type: ignore[arg-type]
        )
        # Training takes thousands of subsets, which all have the same edges.
        part.__dict__["edges"] = self.edges
        return part
