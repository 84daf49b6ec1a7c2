"""Questions that have not been set yet: finding them in a class's codes, and putting one to every student."""

from dataclasses import replace
from datetime import date, datetime
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, frames, limits, offsets
from kt_core.classroom.names import fold
from kt_core.classroom.questions import Question, unique_names
from kt_core.errors import DataError, excerpt

When = date | np.datetime64 | str | float | None
MICROSECONDS = 1_000_000  # in a second


def with_questions(room: Classroom, questions: pd.DataFrame) -> tuple[Classroom, pd.Series]:
    """The class with whichever of these questions and concepts it lacks, and each question's code in it, by name.

    A question of the class is known by its name there, or by its label and `quiz`. With a blank concept it keeps
    its own tags.
    """
    sources = list(room.sources)
    tags = [own.tolist() for own in np.split(room.tag_concept, room.tag_start[1:-1])]
    by_name = {name: code for code, name in enumerate(room.questions)}
    by_key = {source.key: code for code, source in enumerate(sources)}
    concepts = _Concepts(room)
    names = []
    codes = []
    for asked, named in _tags_by_question(questions).items():
        code = by_key.get((asked.quiz, asked.label), None if asked.key[0] else by_name.get(asked.label))
        given = [concepts.code(name) for name in named]
        if code is None and not given:
            raise DataError(f"questions: {excerpt(asked.label)} is new, and has no concept. Give it one.")
        if code is None or (given and set(given) != set(tags[code])):
            sources.append(asked if code is None else sources[code])
            tags.append(list(dict.fromkeys(given)))
            code = len(sources) - 1
        names.append(asked)
        codes.append(code)
    asked_codes = pd.Series(codes, unique_names(names), dtype=np.int32)
    if len(sources) == len(room.sources):
        return room, asked_codes
    extended = replace(
        room,
        questions=pd.Index(unique_names(sources), dtype="str"),
        sources=tuple(sources),
        concepts=pd.Index(list(concepts.codes), dtype="str"),
        graph=concepts.graph(),
        tag_start=offsets([len(own) for own in tags]),
        tag_concept=np.concatenate(tags).astype(np.int32),
    )
    return extended, asked_codes


def times(room: Classroom, when: When) -> np.ndarray:
    """[students]: `when` on the class's clock. Nobody is asked before their own last answer."""
    last = room.time[room.start[1:] - 1]
    if when is None:
        return last
    time, dated = clock_time(when)
    if not pd.isna(room.time).all():
        require_same_clock(when, dated, room.dated)
        return np.fmax(last, on_clock(np.array(time), dated))
    return last


def clock_time(when: Any) -> tuple[float, bool]:
    """In seconds, and whether it is a date. A date counts from the start of 1970, in UTC if it has a zone."""
    if isinstance(when, Real) and np.isfinite(float(when)):
        return float(when), False
    try:
        moment = pd.Timestamp(datetime.fromisoformat(when) if isinstance(when, str) else when)
        return moment.timestamp(), True
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(f"when: {excerpt(when)} is not a time. Write it as 2026-10-12 09:30.") from error


def require_same_clock(when: When, dated: bool, answers_dated: bool) -> None:
    if dated != answers_dated:
        wanted = "a date" if answers_dated else "a number"
        raise DataError(f"when: {excerpt(when)} is not on the clock of the answers. Give {wanted}.")


def in_seconds(time: np.ndarray) -> np.ndarray:
    """From `Classroom.time`, with NaN for none."""
    return (time - np.datetime64(0, "s")) / np.timedelta64(1, "s") if time.dtype.kind == "M" else time


def on_clock(seconds: np.ndarray, dated: bool) -> np.ndarray:
    """The inverse of `in_seconds`."""
    return np.rint(seconds * MICROSECONDS).astype("datetime64[us]") if dated else seconds


def with_next_answer(room: Classroom, question: int, time: np.ndarray) -> Classroom:
    """The class with one more answer from each student, to this question. Its mark is a placeholder."""
    added: dict[str, Any] = {
        "question": question,
        "credit": 0,
        "points": 0,
        "maximum": 1,
        "choice": -1,
        "quiz": -1,
        "sat_in": room.student_class,
        "time": time,
    }
    columns: dict[str, Any] = {name: np.insert(getattr(room, name), room.start[1:], added[name]) for name in added}
    return replace(room, start=room.start + np.arange(len(room.start)), **columns)


def as_answers(room: Classroom, question: np.ndarray, credit: np.ndarray | None = None) -> Classroom:
    """One student's answers to these questions, for code that reads only questions, credits and tags."""
    credit = np.zeros(len(question)) if credit is None else credit.copy()
    return replace(room, start=np.array([0, len(question)]), question=question.astype(np.int32), credit=credit)


def _tags_by_question(questions: pd.DataFrame) -> dict[Question, list[str]]:
    check = frames.Checker(questions, "questions", ("question", "concept"))
    labels = check.names("question", limits.QUESTION_LENGTH)
    concepts = check.names("concept")
    quizzes = check.names("quiz")
    check.require(labels, "question", concepts.notna())
    check.problems.raise_if_any()
    tags: dict[Question, list[str]] = {}
    for label, concept, quiz in zip(labels, concepts, quizzes, strict=True):
        if isinstance(label, str):
            own = tags.setdefault(Question(label, quiz if isinstance(quiz, str) else ""), [])
            own += [concept] if isinstance(concept, str) else []
    return tags


class _Concepts:
    """A class's concepts, and after them any new ones that are asked for."""

    def __init__(self, room: Classroom) -> None:
        self.room = room
        self.codes = {name: code for code, name in enumerate(room.concepts)}
        self._spellings = {fold(name): name for name in room.concepts}

    def code(self, name: str) -> int:
        usual = name if name in self.codes else self._spellings.setdefault(fold(name), name)
        return self.codes.setdefault(usual, len(self.codes))

    def graph(self) -> nx.DiGraph:
        if len(self.codes) == len(self.room.concepts):
            return self.room.graph
        graph = nx.DiGraph(self.room.graph)
        graph.add_nodes_from(self.codes)
        return nx.freeze(graph)
