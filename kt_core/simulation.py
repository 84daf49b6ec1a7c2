"""Seeded, simulated classes whose true mastery is known. Neither kind of learner follows any model of ours."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kt_core.classroom import Classroom

FIRST_QUIZ = np.datetime64("2026-09-14T09:00")
BETWEEN_QUIZZES = np.timedelta64(14, "D")
CLASS_SPREAD = 0.4  # of a class's ability, and again of its grasp of each concept, in logits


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
    classes: int = 1  # the students are split evenly among them, and all sit the same papers
    paper_spread: float = 0.0  # of a paper's ease in logits, and again of its ease on each concept
    maxima: tuple[int, ...] = (1,)  # each question is out of one of these, and each of its marks is earned separately


# The ASSIST column of the PDKT-C paper's Table II: about 88,000 answers.
ASSIST_SHAPE = Course(students=1610, concepts=45, edges=50, questions=683, quizzes=9, coverage=0.08)


@dataclass(frozen=True, eq=False)
class Simulated:
    responses: pd.DataFrame  # student, question, correct, time, quiz; class, points and maximum where they vary
    qmatrix: pd.DataFrame  # question, concept
    prerequisites: pd.DataFrame  # prerequisite, concept
    truth: pd.DataFrame  # students by concepts: the chance, after the last quiz, of getting a question right
    _chances: Callable[[], pd.DataFrame] = pd.DataFrame

    @cached_property
    def chances(self) -> pd.DataFrame:
        """Students by questions: the true chance on each, were it set again after the last quiz."""
        return self._chances()

    @cached_property
    def room(self) -> Classroom:
        return Classroom.from_frames(self.responses, self.qmatrix, self.prerequisites)


class _Learners(ABC):
    """The students' hidden state, and how lessons and questions meet it."""

    def __init__(self, course: Course, parents: list[list[int]], rng: np.random.Generator) -> None:
        self.parents = parents
        self.rng = rng
        self.ability = rng.normal(0, 1, course.students)
        self.difficulty = rng.normal(0, 0.6, course.concepts)
        self.guess = rng.uniform(0.05, 0.3, course.questions)
        self.paper_ease = np.zeros(course.questions)
        self.student_class = np.arange(course.students) * course.classes // course.students
        self.class_lead = np.zeros((course.concepts, 1))  # [concepts, students], or one column for one class
        if course.classes > 1:
            overall = rng.normal(0, CLASS_SPREAD, course.classes)
            by_concept = rng.normal(0, CLASS_SPREAD, (course.concepts, course.classes))
            self.class_lead = (overall + by_concept)[:, self.student_class]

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
                readiness = boost + self.ability + self.class_lead[concept] - self.difficulty[concept]
                chance = expit(readiness) * np.where(ready, 1, 0.25)
                self.known[concept] |= self.rng.random(len(chance)) < chance

    def chance(self, student: np.ndarray, question: np.ndarray, tags: np.ndarray) -> np.ndarray:
        knows = self.known[tags[..., 0], student] & self.known[tags[..., 1], student]
        if_known = expit(logit(1 - self.slip) + self.paper_ease)
        if_unknown = expit(logit(self.guess) + self.paper_ease)
        return np.where(knows, if_known[question], if_unknown[question])


class _Curves(_Learners):
    """Skill is continuous. Lessons raise it by what its prerequisites allow, and part of that fades between quizzes."""

    def __init__(self, course: Course, parents: list[list[int]], rng: np.random.Generator) -> None:
        super().__init__(course, parents, rng)
        self.ease = rng.normal(0, 0.7, course.questions)
        self.slope = rng.lognormal(0, 0.25, course.questions)
        self.memory = rng.uniform(0.8, 1, course.students)
        self.base = rng.standard_normal((course.concepts, course.students), np.float32) * np.float32(0.6)
        self.base += 0.6 * self.ability
        self.base -= 1.2 + self.difficulty[:, None] - self.class_lead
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
        ease = self.ease + self.paper_ease
        unaided = expit(self.slope[question] * (np.minimum(first, second) + ease[question]))
        return self.guess[question] + (1 - self.guess[question]) * unaided


def simulate(course: Course, seed: int = 0, prerequisites: pd.DataFrame | None = None) -> Simulated:
    """One term. Given `prerequisites`, listed in teaching order, its concepts replace the random graph."""
    rng = np.random.default_rng(seed)
    if prerequisites is None:
        concepts, edges = _labels("Concept", course.concepts), _random_edges(course, rng)
    else:
        graph = nx.from_pandas_edgelist(prerequisites, "prerequisite", "concept", create_using=nx.DiGraph)
        concepts = pd.Index(list(nx.lexicographical_topological_sort(graph, list(graph).index)))
        edges = np.c_[concepts.get_indexer(prerequisites.prerequisite), concepts.get_indexer(prerequisites.concept)]
    parents = [edges[edges[:, 1] == concept, 0].tolist() for concept in range(course.concepts)]
    learners = (_OnOff if course.learner == "on-off" else _Curves)(course, parents, rng)
    maxima = np.resize(course.maxima, course.questions)
    tags = np.empty((course.questions, 2), int)
    sittings = []
    lessons, papers = (np.array_split(np.arange(n), course.quizzes) for n in (course.concepts, course.questions))
    for quiz, (new, paper) in enumerate(zip(lessons, papers, strict=True)):
        taught = sum(map(len, lessons[: quiz + 1]))
        tags[paper] = _set_paper(len(paper), new, taught, parents, course, rng)
        if course.paper_spread:
            by_concept = rng.normal(0, course.paper_spread, course.concepts)
            learners.paper_ease[paper] = rng.normal(0, course.paper_spread) + by_concept[tags[paper, 0]]
        learners.teach(new, np.setdiff1d(tags[paper], new))
        student, question = _hand_out(paper, course, rng)
        points = _mark(learners.chance(student, question, tags[question]), maxima[question], rng)
        sittings.append(np.array([student, question, points, np.full(len(student), quiz)], np.int32))
    student, question, points, quiz = np.concatenate(sittings, axis=1)
    students, questions = _labels("Student", course.students), _labels("Exercise", course.questions)
    responses = {
        "student": pd.Categorical.from_codes(student, students),
        "question": pd.Categorical.from_codes(question, questions),
        "correct": points / maxima[question],
        "time": FIRST_QUIZ + quiz * BETWEEN_QUIZZES,
        "quiz": pd.Categorical.from_codes(quiz, _labels("Quiz", course.quizzes)),
    }
    if course.classes > 1:
        responses["class"] = pd.Categorical.from_codes(learners.student_class[student], _labels("Set", course.classes))
    if maxima.max() > 1:
        responses |= {"points": points, "maximum": maxima[question]}
    qmatrix = pd.DataFrame({"question": questions.repeat(2), "concept": concepts[tags.ravel()]})
    return Simulated(
        pd.DataFrame(responses),
        qmatrix.drop_duplicates(ignore_index=True),
        pd.DataFrame({"prerequisite": concepts[edges[:, 0]], "concept": concepts[edges[:, 1]]}),
        pd.DataFrame(_truth(learners, tags, course).T, students, concepts),
        partial(_chances, learners, tags, students, questions),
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


def _mark(chance: np.ndarray, maximum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each answer's points."""
    points = (rng.random(len(chance)) < chance).astype(int)
    return points + rng.binomial(maximum - 1, chance) if (maximum > 1).any() else points


def _chances(learners: _Learners, tags: np.ndarray, students: pd.Index, questions: pd.Index) -> pd.DataFrame:
    table = learners.chance(np.arange(len(students))[:, None], np.arange(len(questions))[None], tags[None])
    return pd.DataFrame(table, students, questions)


def _truth(learners: _Learners, tags: np.ndarray, course: Course) -> np.ndarray:
    """[concepts, students]: the mean chance over the concept's own questions, were they on it alone."""
    truth, students = np.full((course.concepts, course.students), np.nan, np.float32), np.arange(course.students)
    for concept in np.unique(tags[:, 0]):
        questions = np.flatnonzero(tags[:, 0] == concept)[:, None]
        truth[concept] = learners.chance(students, questions, np.full((1, 1, 2), concept)).mean(0)
    return truth
