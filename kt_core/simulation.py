"""Seeded, simulated classes whose true mastery is known. Neither kind of learner follows any model of ours."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.classroom import Classroom

FIRST_QUIZ = np.datetime64("2026-09-14T09:00")
BETWEEN_QUIZZES = np.timedelta64(14, "D")


@dataclass(frozen=True)
class Course:
    """A term of lessons and quizzes. Concepts are taught in order, and each quiz also revisits earlier ones."""

    students: int = 30
    concepts: int = 12
    edges: int = 14
    questions: int = 96
    quizzes: int = 6
    learner: Literal["on-off", "curves"] = "on-off"
    coverage: float = 1.0  # the share of a quiz's questions that one student gets, in an order of their own if under 1
    absence: float = 0.0  # the chance of missing a quiz
    two_concepts: float = 0.1  # the share of questions that also test a prerequisite


# The ASSIST column of the PDKT-C paper's Table II: about 88,000 answers.
ASSIST_SHAPE = Course(students=1610, concepts=45, edges=50, questions=683, quizzes=9, coverage=0.08)


@dataclass(frozen=True, eq=False)
class Simulated:
    responses: pd.DataFrame  # student, question, correct, time, quiz
    qmatrix: pd.DataFrame  # question, concept
    prerequisites: pd.DataFrame  # prerequisite, concept
    truth: pd.DataFrame  # students by concepts: the chance, after the last quiz, of getting a question right

    @cached_property
    def room(self) -> Classroom:
        return Classroom.from_frames(self.responses, self.qmatrix, self.prerequisites)


class _Learners(ABC):
    """The students' hidden state, and how lessons and questions meet it."""

    def __init__(self, course: Course, parents: list[list[int]], rng: np.random.Generator) -> None:
        self.parents, self.rng = parents, rng
        self.ability = rng.normal(0, 1, course.students)
        self.difficulty = rng.normal(0, 0.6, course.concepts)
        self.guess = rng.uniform(0.05, 0.3, course.questions)

    @abstractmethod
    def teach(self, new: np.ndarray, revised: np.ndarray) -> None:
        """The lessons before a quiz, on concepts met for the first time and on earlier ones."""

    @abstractmethod
    def chance(self, student: np.ndarray, question: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """Of a right answer. `tags` holds two concepts for each question, the same one twice if it has one."""


class _OnOff(_Learners):
    """A concept is known or not, is rarely learnt before its prerequisites, and is never forgotten."""

    def __init__(self, course: Course, parents: list[list[int]], rng: np.random.Generator) -> None:
        super().__init__(course, parents, rng)
        self.slip = rng.uniform(0.03, 0.17, course.questions)
        self.known = np.zeros((course.concepts, course.students), bool)

    def teach(self, new: np.ndarray, revised: np.ndarray) -> None:
        for concepts, boost in ((revised, -1.5), (new, 1.4)):
            for concept in concepts:
                ready = self.known[self.parents[concept]].all(0)
                chance = expit(boost + self.ability - self.difficulty[concept]) * np.where(ready, 1, 0.25)
                self.known[concept] |= self.rng.random(len(chance)) < chance

    def chance(self, student: np.ndarray, question: np.ndarray, tags: np.ndarray) -> np.ndarray:
        knows = self.known[tags[..., 0], student] & self.known[tags[..., 1], student]
        return np.where(knows, 1 - self.slip[question], self.guess[question])


class _Curves(_Learners):
    """Skill is continuous. Lessons raise it by what its prerequisites allow, and part of that fades between quizzes."""

    def __init__(self, course: Course, parents: list[list[int]], rng: np.random.Generator) -> None:
        super().__init__(course, parents, rng)
        self.ease, self.slope = rng.normal(0, 0.7, course.questions), rng.lognormal(0, 0.25, course.questions)
        self.memory = rng.uniform(0.8, 1, course.students)
        self.base = rng.standard_normal((course.concepts, course.students), np.float32) * np.float32(0.6)
        self.base += 0.6 * self.ability
        self.base -= 1.2 + self.difficulty[:, None]
        self.gain = np.zeros_like(self.base)

    def teach(self, new: np.ndarray, revised: np.ndarray) -> None:
        self.gain *= self.memory
        for concepts, lesson in ((revised, 0.6), (new, 2.2)):
            for concept in concepts:
                parents = self.parents[concept]
                footing = (self.base[parents] + self.gain[parents]).min(0, initial=2)
                self.gain[concept] += lesson * expit(1 + footing) * self.rng.lognormal(0, 0.3, len(footing))

    def chance(self, student: np.ndarray, question: np.ndarray, tags: np.ndarray) -> np.ndarray:
        first, second = (self.base[tags[..., i], student] + self.gain[tags[..., i], student] for i in (0, 1))
        unaided = expit(self.slope[question] * (np.minimum(first, second) + self.ease[question]))
        return self.guess[question] + (1 - self.guess[question]) * unaided


def simulate(course: Course, seed: int = 0, prerequisites: pd.DataFrame | None = None) -> Simulated:
    """One class. Given `prerequisites`, listed in teaching order, its concepts replace the random graph."""
    rng = np.random.default_rng(seed)
    if prerequisites is None:
        concepts, edges = _labels("Concept", course.concepts), _random_edges(course, rng)
    else:
        graph = nx.from_pandas_edgelist(prerequisites, "prerequisite", "concept", create_using=nx.DiGraph)
        concepts = pd.Index(list(nx.lexicographical_topological_sort(graph, list(graph).index)))
        edges = np.c_[concepts.get_indexer(prerequisites.prerequisite), concepts.get_indexer(prerequisites.concept)]
    parents = [edges[edges[:, 1] == concept, 0].tolist() for concept in range(course.concepts)]
    learners = (_OnOff if course.learner == "on-off" else _Curves)(course, parents, rng)
    tags, sittings = np.empty((course.questions, 2), int), []
    lessons, papers = (np.array_split(np.arange(n), course.quizzes) for n in (course.concepts, course.questions))
    for quiz, (new, paper) in enumerate(zip(lessons, papers, strict=True)):
        taught = sum(map(len, lessons[: quiz + 1]))
        tags[paper] = _set_paper(len(paper), new, taught, parents, course, rng)
        learners.teach(new, np.setdiff1d(tags[paper], new))
        student, question = _hand_out(paper, course, rng)
        right = rng.random(len(student)) < learners.chance(student, question, tags[question])
        sittings.append(np.array([student, question, right, np.full(len(student), quiz)], np.int32))
    student, question, right, quiz = np.concatenate(sittings, axis=1)
    students, questions = _labels("Student", course.students), _labels("Exercise", course.questions)
    responses = {
        "student": pd.Categorical.from_codes(student, students),
        "question": pd.Categorical.from_codes(question, questions),
        "correct": right.astype(float),
        "time": FIRST_QUIZ + quiz * BETWEEN_QUIZZES,
        "quiz": pd.Categorical.from_codes(quiz, _labels("Quiz", course.quizzes)),
    }
    qmatrix = pd.DataFrame({"question": questions.repeat(2), "concept": concepts[tags.ravel()]})
    return Simulated(
        pd.DataFrame(responses),
        qmatrix.drop_duplicates(ignore_index=True),
        pd.DataFrame({"prerequisite": concepts[edges[:, 0]], "concept": concepts[edges[:, 1]]}),
        pd.DataFrame(_truth(learners, tags, course).T, students, concepts),
    )


def _labels(kind: str, count: int) -> pd.Index:
    return pd.Index([f"{kind} {number:0{len(str(count))}}" for number in range(1, count + 1)])


def _random_edges(course: Course, rng: np.random.Generator) -> np.ndarray:
    """[edges, 2]: each from a concept to one taught at most six places later."""
    near = [(a, b) for b in range(course.concepts) for a in range(max(0, b - 6), b)]
    chosen = rng.choice(len(near), min(course.edges, len(near)), replace=False)
    return np.array(near, int).reshape(-1, 2)[np.sort(chosen)]


def _set_paper(
    size: int, new: np.ndarray, taught: int, parents: list[list[int]], course: Course, rng: np.random.Generator
) -> np.ndarray:
    """[size, 2] tags: at least half on the new concepts, and the rest on any that have been taught."""
    fresh = min(size, max(len(new), size // 2)) if len(new) else 0
    main = np.sort(np.r_[np.resize(new, fresh), np.resize(rng.permutation(taught), size - fresh)])
    second = [rng.choice(parents[k]) if parents[k] and rng.random() < course.two_concepts else k for k in main]
    return np.c_[main, second]


def _hand_out(paper: np.ndarray, course: Course, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """(student, question) for each answer to one quiz."""
    present = np.flatnonzero(rng.random(course.students) >= course.absence)
    copies = np.tile(paper.astype(np.int32), (len(present), 1))
    if course.coverage < 1:
        copies = rng.permuted(copies, axis=1)[:, : max(1, round(course.coverage * len(paper)))]
    return present.repeat(copies.shape[1]), copies.ravel()


def _truth(learners: _Learners, tags: np.ndarray, course: Course) -> np.ndarray:
    """[concepts, students]: the mean chance over the concept's own questions, were they on it alone."""
    truth, students = np.full((course.concepts, course.students), np.nan, np.float32), np.arange(course.students)
    for concept in np.unique(tags[:, 0]):
        questions = np.flatnonzero(tags[:, 0] == concept)[:, None]
        truth[concept] = learners.chance(students, questions, np.full((1, 1, 2), concept)).mean(0)
    return truth
