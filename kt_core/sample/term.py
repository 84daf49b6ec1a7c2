"""The sample's term, with one of each thing that Trellis looks for planted in it.

Both classes are weak at dividing fractions. 8A is weak at adding unlike fractions until a reteach, which works, and
8B, the stronger class, at mixed numbers. One question is marked against a wrong key.
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from math import gcd
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.classroom import Lesson
from kt_core.sample.concepts import CONCEPTS, Concept, Numbers, Written

SEED = 0
ROSTERS = {
    "8A": "Amara Okonjo, Ben Thistlewood, Chloé Marchand, Dev Raghunath, Elif Karaduman, Finn Galloway, "
    "Grace Oyelaran, Hugo Lindgren, Isla Penrose, Jun Takemura, Kofi Ansah, Lucía Barrantes, Mateo Quiroga, "
    "Nadia Haddou, Oscar Whitlow, Priya Nandakumar, Quentin Ashby, Rosa Valente, Samir Darwish, Tess Holloway, "
    "Umar Siddiq, Vera Kovalenko, Wei Luo, Ximena Ibarra, Yusuf Demirel, Zofia Wróbel, Arlo Fenwick, "
    "Bea Santangelo, Callum Rennick, Dalia Mansour",
    "8B": "Aiko Morishima, Bram Veldkamp, Cora Ellingham, Dario Bellucci, Esme Tolliver, Farid Rahmani, "
    "Greta Sandoval, Hamza Belkacem, Ines Carvalho, Jonah Pemberley, Keira Mulvaney, Luka Petrovic, Maya Adeyemi, "
    "Nils Haugland, Orla Devereux, Pavel Novotny, Rhea Kulkarni, Soren Achterberg, Thandi Maseko, Uma Castellan, "
    "Viktor Halloran, Willa Brackett, Xander Loxley, Yara Khoury, Zane Whitcombe, Anouk Delacroix, Bodhi Tennant, "
    "Celia Montrose",
}
STANDING = {"8A": 1.2, "8B": 1.6}  # logits
WEAKNESSES = {
    ("8A", "Adding unlike fractions"): -1.9,
    ("8B", "Mixed numbers"): -1.5,
    ("8A", "Dividing fractions"): -1.7,
    ("8B", "Dividing fractions"): -1.9,
}
RETEACH = Lesson(date(2026, 11, 18), "Adding unlike fractions", tuple(ROSTERS["8A"].split(", ")))
WRONG_KEY = ("Exit ticket 6", 1)  # a paper, and a question's place in it
ABSENCE = 0.04
PRACTICE_A_CONCEPT = 5
FIRST_DAY = date(2026, 9, 14)


class Paper(NamedTuple):
    name: str
    week: int
    concepts: tuple[int, ...]  # a position in CONCEPTS for each question
    on_paper: bool = False  # marked by hand, so with part marks and no choices


PAPERS = (
    Paper("Exit ticket 1", 0, (0, 0, 0, 0, 1, 1, 1, 1)),
    Paper("Exit ticket 2", 1, (2, 2, 2, 2, 3, 3, 3, 3)),
    Paper("Exit ticket 3", 3, (4, 4, 4, 5, 5, 5, 6, 6, 6)),
    Paper("Half-term test", 5, (0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 6), on_paper=True),
    Paper("Exit ticket 4", 7, (7, 7, 7, 7, 8, 8, 8, 8, 8)),
    Paper("Exit ticket 5", 8, (8, 8, 9, 9, 9, 9, 9, 3)),
    Paper("Recheck: adding fractions", 10, (8, 8, 8, 8, 8, 8)),
    Paper("Exit ticket 6", 11, (10, 10, 10, 10, 11, 11, 11, 11)),
    Paper("End-of-term test", 13, (1, 3, 4, 5, 6, 7, 7, 8, 8, 9, 9, 9, 10, 10, 11, 11, 11), on_paper=True),
)


class Question(NamedTuple):
    paper: Paper
    concept: str
    written: Written
    maximum: int
    ease: float
    marked_against: str


def sample_files() -> dict[str, pd.DataFrame]:
    """By file name."""
    rng = np.random.default_rng(SEED)
    questions = list(_questions(rng))
    answers = [
        answer
        for class_name, roster in ROSTERS.items()
        for student in roster.split(", ")
        for answer in _answers(student, class_name, questions, rng)
    ]
    tags = [(question.written.text, question.concept) for question in questions]
    edges = [(needed, concept.name) for concept in CONCEPTS for needed in concept.needs]
    units = [(concept.name, concept.unit) for concept in CONCEPTS]
    practice = _practice({question.written.text for question in questions}, rng)
    return {
        "responses.csv": pd.DataFrame(answers).sort_values("time", kind="stable"),
        "qmatrix.csv": pd.DataFrame(tags, columns=["question", "concept"]),
        "prerequisites.csv": pd.DataFrame(edges, columns=["prerequisite", "concept"]),
        "concepts.csv": pd.DataFrame(units, columns=["concept", "unit"]),
        "practice.csv": pd.DataFrame(practice, columns=["concept", "question", "answer"]),
    }


def _questions(rng: np.random.Generator) -> Iterator[Question]:
    texts: set[str] = set()
    for paper in PAPERS:
        for place, position in enumerate(paper.concepts):
            concept = CONCEPTS[position]
            written = _new_question(concept, texts, rng)
            maximum = int(rng.integers(1, 5)) if paper.on_paper else 1
            key = written.slips[1] if (paper.name, place) == WRONG_KEY else written.key
            yield Question(paper, concept.name, written, maximum, rng.normal(0, 0.4), str(key))


def _practice(texts: set[str], rng: np.random.Generator) -> Iterator[tuple[str, str, str]]:
    for concept in CONCEPTS:
        for _ in range(PRACTICE_A_CONCEPT):
            written = _new_question(concept, texts, rng)
            yield concept.name, written.text, str(written.key)


def _new_question(concept: Concept, texts: set[str], rng: np.random.Generator) -> Written:
    """One whose text is not among `texts`, to which it is added."""
    written = next(written for written in _drafts(concept, rng) if written.text not in texts)
    texts.add(written.text)
    return written


def _drafts(concept: Concept, rng: np.random.Generator) -> Iterator[Written]:
    """Endless questions on the concept, in which no slip happens to be right."""
    while True:
        b, d = rng.choice(np.arange(3, 10), 2, replace=False).tolist()
        numbers = Numbers(int(rng.integers(1, b)), b, int(rng.integers(1, d)), d, int(rng.integers(2, 6)))
        written = concept.write(numbers)
        options = [str(option) for option in (written.key, *written.slips)]
        if gcd(numbers.a, b) == gcd(numbers.c, d) == 1 and len(set(options)) == len(options):
            yield written


def _skills(class_name: str, rng: np.random.Generator) -> dict[str, float]:
    """One student's logit on each concept. A shaky foundation holds back whatever rests on it."""
    ability = STANDING[class_name] + rng.normal(0, 0.7)
    skills: dict[str, float] = {}
    for concept in CONCEPTS:
        footing = min([0.0, *(skills[needed] - 0.5 for needed in concept.needs)])
        missed_the_lesson = rng.random() < 0.07
        weakness = WEAKNESSES.get((class_name, concept.name), 0)
        skills[concept.name] = ability + rng.normal(0, 0.5) + 0.6 * footing - 2.5 * missed_the_lesson + weakness
    return skills


def _answers(
    student: str, class_name: str, questions: list[Question], rng: np.random.Generator
) -> Iterator[dict[str, object]]:
    skills = _skills(class_name, rng)
    missed = [paper for paper in PAPERS if rng.random() < ABSENCE]
    for question in questions:
        if question.paper in missed:
            continue
        day = FIRST_DAY + timedelta(weeks=question.paper.week, days=list(ROSTERS).index(class_name))
        logit = skills[question.concept] + question.ease
        if student in RETEACH.students and question.concept == RETEACH.concept and day >= RETEACH.day:
            logit -= WEAKNESSES[class_name, question.concept]
        points = int(rng.binomial(question.maximum, expit(logit)))
        choice = ""
        if not question.paper.on_paper:
            choice = _choice(question.written, bool(points), rng)
            points = int(choice == question.marked_against)
        yield {
            "student": student,
            "class": class_name,
            "quiz": question.paper.name,
            "time": datetime.combine(day, time(9)),
            "question": question.written.text,
            "points": points,
            "maximum": question.maximum,
            "choice": choice,
        }


def _choice(written: Written, knows: bool, rng: np.random.Generator) -> str:
    if knows:
        return str(written.key)
    popularity = 0.3 ** np.arange(len(written.slips))
    return str(written.slips[rng.choice(len(popularity), p=popularity / popularity.sum())])
