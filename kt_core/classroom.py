"""A class's answers, Q-matrix and prerequisite graph: validated once, and never changed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
import pandas as pd

from kt_core import frames, limits, questions
from kt_core.errors import DataError, excerpt, listed
from kt_core.graph import prerequisite_order

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNTAGGED = "Untagged questions"
RIGHT_ABOVE = 0.5  # where partial credit must count as right or wrong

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
    sources: tuple[questions.Question, ...]  # each question's label and quiz, as the files give them
    start: np.ndarray  # [students + 1]
    question: np.ndarray  # [answers]
    credit: np.ndarray  # [answers], 0 to 1
    quiz: np.ndarray  # [answers], -1 for none
    time: np.ndarray  # [answers], datetime64 or, for a clock with no calendar, float; NaT or NaN for none
    tag_start: np.ndarray  # [questions + 1]
    tag_concept: np.ndarray  # [tags]
    graph: nx.DiGraph  # frozen; every concept is a node, and an edge's "weight" scales its λ
    notes: tuple[str, ...] = ()  # what was assumed, for the user to read

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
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
    ) -> Classroom:
        """Reads one log or several, in any layout that Trellis knows. `notes` says what was assumed.

        `encoding` is that of the text files that are not Unicode, for when the detected one garbles names.
        """
        from kt_core.importing import read_classroom

        logs = [responses] if isinstance(responses, str | PathLike) else list(responses)
        return read_classroom(logs, qmatrix, prerequisites, encoding)

    @classmethod
    def from_frames(
        cls, responses: pd.DataFrame, qmatrix: pd.DataFrame | None = None, prerequisites: pd.DataFrame | None = None
    ) -> Classroom:
        """Builds a class from three frames, which it does not change.

        responses: student, question, correct (0 to 1), and optionally time and quiz.
        qmatrix: question, concept, and optionally quiz.
        prerequisites: prerequisite, concept, and optionally weight.
        """
        log, tags, edges = _clean(responses, qmatrix, prerequisites)
        question, answered = questions.identify(log)
        tagging = questions.tag(answered, tags)
        names = questions.unique_names(tagging.questions)
        untagged = [code for code in range(len(answered)) if code not in tagging.concepts]
        for code in untagged:
            tagging.concepts[code] = [answered[code].quiz or UNTAGGED]
        graph, tagged = _concept_graph([tagging.concepts[code] for code in range(len(names))], edges)
        concepts = pd.Index(list(graph), dtype="str")
        student, students = pd.factorize(log.student)
        quiz, quizzes = pd.factorize(log.quiz)
        time = log.time.to_numpy()
        order = _answer_order(student, quiz, time)
        return cls(
            students=pd.Index(students, dtype="str"),
            questions=pd.Index(names, dtype="str"),
            concepts=concepts,
            quizzes=pd.Index(quizzes, dtype="str"),
            sources=tuple(tagging.questions),
            start=offsets(np.bincount(student)),
            question=question[order],
            credit=log.correct.to_numpy()[order],
            quiz=quiz.astype(np.int32)[order],
            time=time[order],
            tag_start=offsets([len(own) for own in tagged]),
            tag_concept=concepts.get_indexer([concept for own in tagged for concept in own]).astype(np.int32),
            graph=graph,
            notes=_untagged_note([names[code] for code in untagged]),
        )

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

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two classes exactly when they hold the same names, answers, tags and edges."""
        names = [self.students.tolist(), self.concepts.tolist(), self.quizzes.tolist(), [q.key for q in self.sources]]
        digest = hashlib.sha256(json.dumps(names).encode())
        arrays = self.start, self.question, self.credit, self.quiz, self.time, self.tag_start, self.tag_concept
        for array in (*arrays, *self.edges):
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
        """student, question, credit, quiz, time: a row an answer, each student's in order."""
        return pd.DataFrame(
            {
                "student": pd.Categorical.from_codes(self.student, self.students),
                "question": pd.Categorical.from_codes(self.question, self.questions),
                "credit": self.credit,
                "quiz": pd.Categorical.from_codes(self.quiz, self.quizzes),
                "time": self.time,
            }
        )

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
        return self._subset(ranges(self.start[codes], count), self.students[codes], count)

    def where(self, keep: np.ndarray) -> Classroom:
        """The answers for which `keep` is true, and the students who still have some."""
        count = np.bincount(self.student[keep], minlength=len(self.students))
        if not count.any():
            raise DataError("No answers are left. Widen the selection.")
        return self._subset(np.flatnonzero(keep), self.students[count > 0], count[count > 0])

    def with_prerequisites(self, prerequisites: pd.DataFrame | None) -> Classroom:
        """The same answers and tags under another graph. Concept codes may change."""
        own = self.concepts.tolist()
        graph, _ = _concept_graph([own], frames.clean_prerequisites(prerequisites, set(own)), own)
        concepts = pd.Index(list(graph), dtype="str")
        recoded = concepts.get_indexer(self.concepts).astype(np.int32)[self.tag_concept]
        return replace(self, graph=graph, concepts=concepts, tag_concept=recoded)

    def _subset(self, rows: np.ndarray, students: pd.Index, count: np.ndarray) -> Classroom:
        columns = {name: getattr(self, name)[rows] for name in ("question", "credit", "quiz", "time")}
        part = replace(self, students=students, start=offsets(count), **columns)
        # Training takes thousands of subsets, which all have the same edges.
        part.__dict__["edges"] = self.edges
        return part


def offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(start: np.ndarray) -> np.ndarray:
    """The inverse of `offsets`: for each item, the run that it is in."""
    return np.repeat(np.arange(len(start) - 1, dtype=np.int32), np.diff(start))


def ranges(first: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """first[i], first[i] + 1, ... for lengths[i] items, for each i in turn."""
    start = offsets(lengths)
    return np.repeat(first - start[:-1], lengths) + np.arange(start[-1])


def _clean(
    responses: pd.DataFrame, qmatrix: pd.DataFrame | None, prerequisites: pd.DataFrame | None
) -> list[pd.DataFrame]:
    cleaners = frames.clean_responses, frames.clean_qmatrix, frames.clean_prerequisites
    tables, faults = [], []
    for clean, frame in zip(cleaners, (responses, qmatrix, prerequisites), strict=True):
        try:
            tables.append(clean(frame))
        except DataError as error:
            faults.append(str(error))
    if faults:
        raise DataError("\n".join(faults))
    return tables


def _concept_graph(
    tags: list[list[str]], edges: pd.DataFrame, settled: Sequence[str] = ()
) -> tuple[nx.DiGraph, list[list[str]]]:
    """The graph over every concept named, in prerequisite order, and the tags in the graph's spellings."""
    in_tags, in_edges = [name for own in tags for name in own], [*edges.prerequisite.dropna(), *edges.concept.dropna()]
    usual = frames.usual_spellings(
        in_tags + in_edges, {*settled, *frames.told_apart(edges.prerequisite, edges.concept)}
    )
    draft = nx.DiGraph()
    draft.add_nodes_from(usual.values())
    limits.require_within(len(draft), limits.CONCEPTS, "concepts", "qmatrix and prerequisites", "Merge related ones")
    draft.add_weighted_edges_from((usual[a], usual[b], w) for a, b, w in edges.dropna().itertuples(index=False))
    graph = nx.DiGraph()
    graph.add_nodes_from(prerequisite_order(draft))
    graph.add_edges_from(draft.edges(data=True))
    return nx.freeze(graph), [list(dict.fromkeys(usual[name] for name in own)) for own in tags]


def _answer_order(student: np.ndarray, quiz: np.ndarray, time: np.ndarray) -> np.ndarray:
    """By student, then time, with each sitting together. An undated answer stays after the row above it."""
    timeless = pd.isna(time)
    if timeless.all():
        return np.argsort(student, kind="stable")
    if timeless.any():
        time = pd.Series(time).groupby(student).ffill().fillna(time[~timeless].min()).to_numpy()
    return np.lexsort((np.where(timeless, quiz.max() + 1, quiz), time, student))


def _untagged_note(names: list[str]) -> tuple[str, ...]:
    if not names:
        return ()
    count = "1 question has" if len(names) == 1 else f"{len(names):,} questions have"
    return (
        f"{count} no concept ({listed(map(excerpt, names[:3]), len(names))}). "
        f'Each counts towards a concept named after its quiz, or towards "{UNTAGGED}" if it has no quiz.',
    )
