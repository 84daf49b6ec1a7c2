"""The Classroom that a ledger stands for: every class of the course."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import Background, Classroom, KnownDifficulty, Lesson
from kt_core.classroom.questions import Question
from kt_core.records import concepts, graph, marks, papers, questions, roster, tags
from kt_core.records.answers import as_clock, as_dates
from kt_core.records.ledger import Ledger, derived
from kt_core.records.naming import within_limit
from kt_core.records.references import by_id
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Reteach

_COURSE = ("concepts", "edges", "papers", "taggings")
_BACKGROUND = ("lessons", "coverage", "difficulties")


@derived(*marks.TABLES, *_COURSE, *_BACKGROUND, "classes", "listings")
def classroom(ledger: Ledger) -> Classroom | None:
    """None if no answers count. Questions that are left out are not in it."""
    answers = marks.counting(ledger)
    if answers.empty:
        return None
    answers, time = _on_one_clock(ledger, answers)
    asked = _question_order(ledger, answers)
    code = {own: position for position, own in enumerate(asked)}
    codes = {own: code[head] for own, head in questions.heads(ledger).items() if head in code}
    columns = {
        "student": _named(ledger, answers.student, roster.names(ledger)),
        "question": by_id(ledger, codes)[answers.question.to_numpy()],
        "quiz": _named(ledger, answers.paper, papers.names(ledger)),
        "class": _named(ledger, answers.sat_in, class_names(ledger)),
        "choice": answers.choice.array,
        "points": answers.points.to_numpy(),
        "maximum": answers.maximum.to_numpy(),
        "time": time,
    }
    sources = questions.sources(ledger)
    tagged = tags.by_question(ledger)
    room = Classroom.from_codes(
        pd.DataFrame(columns, copy=False),
        [_as_first_answered(ledger, sources[own], first) for own, first in asked.items()],
        [tagged.get(own, []) for own in asked],
        _graph(ledger),
    )
    return _in_present_classes(ledger, room.with_background(_background(ledger)))


def class_names(ledger: Ledger) -> dict[int, str]:
    """Each class's name in the Classroom. Last year's 8B and this year's are told apart."""
    in_order = sorted(ledger.classes, key=lambda row: row.past)
    return dict(zip((row.id for row in in_order), within_limit(row.name for row in in_order), strict=True))


def _named(ledger: Ledger, ids: pd.Series, names: Mapping[Any, str]) -> pd.Categorical:
    """An id with no name is missing."""
    codes = by_id(ledger, {own: code for code, own in enumerate(names, 1)}) - 1
    codes = codes.astype(np.min_scalar_type(-len(names) - 1))
    categories = pd.Index(list(names.values()), dtype="str")
    return pd.Categorical.from_codes(codes[ids.to_numpy()], categories, validate=False)


def _as_first_answered(ledger: Ledger, source: Question, first: int) -> Question:
    """An untagged question counts towards its quiz, which must be one that has answers."""
    quiz = papers.names(ledger).get(ledger.questions[first].paper, source.quiz)
    return source if quiz == source.quiz or source.key[0] else replace(source, quiz=quiz)


def _question_order(ledger: Ledger, answers: pd.DataFrame) -> dict[int, int]:
    """As first answered, with each paper's in the paper's order. Then those that are tagged and wait for answers.

    Each is given with the first of its settings to be answered.
    """
    seen = [ledger.questions[own] for own in pd.unique(answers.question.to_numpy()).tolist()]
    queues = defaultdict(list)
    for asked in sorted(seen, key=lambda asked: asked.position)[::-1]:
        queues[asked.paper].append(asked.id)
    head = questions.heads(ledger)
    in_use = [asked.id if asked.paper is None else queues[asked.paper].pop() for asked in seen]
    not_waiting = {head[own] for own in questions.answered(ledger)}
    waiting = [own for own in tags.by_question(ledger) if own not in not_waiting and not ledger.questions[own].left_out]
    firsts: dict[int, int] = {}
    for own in (*in_use, *sorted(waiting)):
        firsts.setdefault(head[own], own)
    return firsts


def _on_one_clock(ledger: Ledger, answers: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The answers in the order that undated ones go by, and their times.

    An undated quiz keeps the place of its first upload. Beside dates, a plain clock only orders its own file.
    """
    if len(ledger.logs) == 1 and not ledger.marks and not ledger.sittings:
        clock = answers.time.to_numpy()
        return answers, as_dates(clock) if next(iter(ledger.logs)).dated else clock
    step = answers.step.to_numpy()
    dated = by_id(ledger, {log.step: log.dated for log in ledger.logs}, bool)[step]
    clock = answers.time.to_numpy()
    dates = _with_the_teachers_days(ledger, answers, np.where(dated, clock, np.nan))
    has_dates = not np.isnan(dates).all()
    counter = np.nan_to_num(np.where(dated, 0, clock)) if has_dates else np.zeros(len(answers))
    order = np.lexsort((counter, _first_arrival(ledger, answers)))
    return answers.iloc[order], as_dates(dates[order]) if has_dates else clock[order]


def _with_the_teachers_days(ledger: Ledger, answers: pd.DataFrame, dates: np.ndarray) -> np.ndarray:
    """A typed mark with no day takes the time of the student's other answers on the paper, or else of the class's."""
    if not ledger.marks and not ledger.sittings:
        return dates
    quiz = _quiz_keys(ledger, answers)
    own_times = by_id(ledger, {log.step: log.stamped and log.dated for log in ledger.logs}, bool)[answers.step]
    days = {row.class_id * ledger.next_id + row.paper: row.day for row in ledger.sittings if row.day}
    given = pd.Series(as_clock(np.array(list(days.values()), "datetime64[us]")), list(days)).reindex(quiz).to_numpy()
    settled = pd.Series(np.where(own_times | np.isnan(given), dates, given))
    in_a_file = np.isin(answers.step, list(ledger.answers))
    beside = settled.where(in_a_file).groupby([quiz, answers.student.to_numpy()]).transform("last")
    borrowed = beside.fillna(settled).fillna(settled.groupby(quiz).transform("first"))
    return np.where(in_a_file, settled, borrowed)


def _first_arrival(ledger: Ledger, answers: pd.DataFrame) -> np.ndarray:
    """For each answer, the first step that brought its class any answer to its paper."""
    ever = [marks.every_answer(ledger), answers]
    steps = pd.concat([own.step.groupby(_quiz_keys(ledger, own)).min() for own in ever])
    first = steps.groupby(level=0).min().reindex(_quiz_keys(ledger, answers))
    return np.where(answers.paper == NO_PAPER, answers.step, first)


def _quiz_keys(ledger: Ledger, answers: pd.DataFrame) -> np.ndarray:
    return answers.sat_in.to_numpy(np.int64) * ledger.next_id + answers.paper.to_numpy()


def _graph(ledger: Ledger) -> pd.DataFrame:
    rows: list[tuple[str | None, str, float]] = [(*pair, weight) for pair, weight in graph.edges(ledger).items()]
    rows += [(None, name, 1.0) for name in concepts.names(ledger)]
    return pd.DataFrame(rows, columns=["prerequisite", "concept", "weight"])


def _in_present_classes(ledger: Ledger, room: Classroom) -> Classroom:
    """A student who has moved is in the new class before they have answered anything there."""
    if len(ledger.classes) == 1:
        return room
    name = class_names(ledger)
    student = roster.ids(ledger)
    present = pd.Index([name[ledger.students[student[own]].class_id] for own in room.students], dtype="str")
    classes = room.classes.append(present).unique()
    return replace(room, classes=classes, student_class=classes.get_indexer(present).astype(np.int32))


def _background(ledger: Ledger) -> Background:
    concept = concepts.names_by_id(ledger)
    class_name = class_names(ledger)
    head = questions.heads(ledger)
    source = questions.sources(ledger)
    pitches: dict[str, Any] = {papers.names(ledger)[paper.id]: paper.pitch for paper in ledger.papers if paper.pitch}
    return Background(
        lessons=tuple(as_lesson(ledger, row) for row in ledger.lessons),
        pitches=pitches,
        difficulties={
            source[head[row.question]].key: KnownDifficulty(row.logit, row.doubt) for row in ledger.difficulties
        },
        untaught=frozenset(
            (class_name[row.class_id], concept[row.concept]) for row in ledger.coverage if not row.taught
        ),
        units={row.name: row.unit for row in concepts.listed(ledger) if row.unit},
    )


def as_lesson(ledger: Ledger, row: Reteach) -> Lesson:
    head = roster.heads(ledger)
    name = roster.names(ledger)
    return Lesson(
        dt.date.fromisoformat(row.day),
        concepts.names_by_id(ledger)[row.concept],
        tuple(dict.fromkeys(name[head[own]] for own in row.students)),
        tuple(papers.names(ledger)[paper] for paper in row.earlier),
    )
