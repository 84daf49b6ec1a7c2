"""One class's marks on one paper, as a markbook lays them out."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from kt_core.classroom.names import unaccented
from kt_core.records import grading, marks, papers, questions, roster, tags
from kt_core.records.answers import as_dates
from kt_core.records.ledger import Ledger, derived
from kt_core.records.references import by_id
from kt_core.records.replacing import NO_PAPER
from kt_core.records.rows import Asked, Boundary, Paper

LOOSE = "Answers outside any quiz"
_FEWEST_IN_A_REGISTER = 5
_IN_ORDER = 0.85  # the share of a register's neighbours: late arrivals and double surnames spoil a few


@dataclass(frozen=True, eq=False)
class MarkSheet:
    """A row for each student of the class, with or without marks, and a column for each question."""

    paper: Paper | None  # None for the answers that are in no quiz
    day: dt.date | None
    students: np.ndarray  # ids, in the order of `names`
    names: list[str]
    questions: list[Asked]
    concepts: list[list[str]]  # each question's
    cells: pd.DataFrame  # row, column, points, maximum, choice and typed: each student's last try at each question
    absent: pd.DataFrame  # row, column
    boundaries: list[Boundary]

    @property
    def title(self) -> str:
        return LOOSE if self.paper is None else self.paper.name

    @cached_property
    def counts(self) -> np.ndarray:
        """[questions]: false for one that is left out."""
        return np.array([not asked.left_out for asked in self.questions], bool)

    @cached_property
    def counted(self) -> pd.DataFrame:
        """The cells that go into totals."""
        return self.cells if self.counts.all() else self.cells[self.counts[self.cells.column]]

    @cached_property
    def maxima(self) -> np.ndarray:
        """[questions]: what each was out of for this class."""
        highest = self.cells.maximum.groupby(self.cells.column).max().reindex(range(len(self.questions))).to_numpy()
        return np.where(np.isnan(highest), [asked.maximum for asked in self.questions], highest)

    def sorted_by(self, keys: Sequence[str]) -> Self:
        """With its rows in the order of these keys, one for each student."""
        order = np.argsort(np.array(keys, object), kind="stable")
        row = order.argsort()
        return replace(
            self,
            students=self.students[order],
            names=[self.names[place] for place in order],
            cells=self.cells.assign(row=row[self.cells.row]),
            absent=self.absent.assign(row=row[self.absent.row]),
        )


def mark_sheet(ledger: Ledger, paper: int | None) -> MarkSheet:
    """The open class's, in alphabetical order."""
    made = _made_so_far(ledger)
    if (ledger.class_id, paper) not in made:
        made[ledger.class_id, paper] = _make(ledger, paper)
    return made[ledger.class_id, paper]


def last_name_first(name: str) -> str:
    """A key to sort by: "lee ann" for "Ann Lee", "Lee, Ann" or "Ann Lee (8B)"."""
    words = unaccented(name).partition(" (")[0].split()
    return " ".join(words).replace(",", "") if "," in name else " ".join([*words[-1:], *words[:-1]])


def goes_by_last_name(sheet: MarkSheet) -> bool:
    """Whether the class was first listed in that order, as a markbook or a register has it."""
    keys = [last_name_first(sheet.names[row]) for row in sheet.students.argsort()]
    return len(keys) >= _FEWEST_IN_A_REGISTER and bool(np.mean([a <= b for a, b in pairwise(keys)]) >= _IN_ORDER)


def papers_by_recency(ledger: Ledger) -> tuple[list[int | None], list[int]]:
    """The papers for which the open class has marks, newest first, and then the course's other papers."""
    sittings = _sittings(ledger)
    own = sittings[sittings.class_id == ledger.class_id].set_index("paper")
    days = {paper: day_of(ledger, paper) or dt.date.min for paper in own.index.tolist()}
    by_day = dt.date.min not in days.values()
    sat = sorted(days, key=lambda paper: (days[paper] if by_day else 0, own.step[paper], paper), reverse=True)
    waiting = [row.id for row in ledger.papers if row.id not in days and questions.on_paper(ledger, row.id)]
    return [None if paper == NO_PAPER else paper for paper in sat], waiting[::-1]


def classes_that_sat(ledger: Ledger, paper: int | None) -> list[int]:
    sittings = _sittings(ledger)
    return sittings.class_id[sittings.paper == (paper or NO_PAPER)].tolist()


def day_of(ledger: Ledger, paper: int | None) -> dt.date | None:
    """The day that the teacher gave, or else the one by which half of the class's answers were in."""
    if (sitting := ledger.sittings.get((ledger.class_id, paper))) and sitting.day:
        return dt.date.fromisoformat(sitting.day)
    sittings = _sittings(ledger)
    clock = sittings.time[(sittings.class_id == ledger.class_id) & (sittings.paper == paper)].dropna()
    return as_dates(clock.to_numpy())[0].item().date() if len(clock) else None


def last_tries(answers: pd.DataFrame) -> pd.DataFrame:
    """Of these rows of the ledger's answers, each student's last at each question: the one that typing corrects."""
    if not answers.time.is_monotonic_increasing:
        answers = answers.sort_values("time", kind="stable", na_position="first")
    pairs = (answers.student.to_numpy(np.int64) << 32) + answers.question.to_numpy()
    return answers[~pd.Index(pairs).duplicated(keep="last")]


def absences(ledger: Ledger, asked: Sequence[Asked]) -> set[tuple[int, int]]:
    """(student, question), where the teacher or a file has said so. A mark outranks a file's word."""
    head = roster.heads(ledger)
    on_papers = {own.paper for own in asked}
    in_files = {(head[row.student], row.paper) for row in ledger.absences if row.paper in on_papers}
    absent = {(student, own.id) for student, paper in in_files for own in asked if own.paper == paper}
    wanted = {own.id for own in asked}
    typed = {(head[mark.student], mark.question): mark.absent for mark in ledger.marks if mark.question in wanted}
    return (absent - typed.keys()) | {cell for cell, is_absent in typed.items() if is_absent}


@derived(*marks.TABLES, "papers", "boundaries", "taggings", "concepts", "listings", "classes")
def _made_so_far(_: Ledger) -> dict[tuple[int, int | None], MarkSheet]:
    return {}


@derived(*marks.TABLES)
def _sittings(ledger: Ledger) -> pd.DataFrame:
    """class_id, paper, step (the first with marks for it) and time (the median date). Students go by present class."""
    answers = marks.standing(ledger)
    class_of = by_id(ledger, {student.id: student.class_id for student in ledger.students})
    dated = by_id(ledger, {log.step: log.dated for log in ledger.logs}, bool)[answers.step.to_numpy()]
    table = pd.DataFrame({"step": answers.step, "time": answers.time.where(dated & (answers.paper != NO_PAPER))})
    keys = class_of[answers.student.to_numpy()].astype(np.int64) * ledger.next_id + answers.paper.to_numpy()
    found = table.groupby(keys).agg({"step": "min", "time": "median"})
    return found.assign(class_id=found.index // ledger.next_id, paper=found.index % ledger.next_id)


def _make(ledger: Ledger, paper: int | None) -> MarkSheet:
    row = None if paper is None else papers.existing(ledger, paper)
    name = roster.names(ledger)
    students = sorted(roster.in_class(ledger), key=lambda student: unaccented(name[student]))
    asked = _questions(ledger, paper)
    row_of = by_id(ledger, {student: place for place, student in enumerate(students, 1)}) - 1
    column_of = by_id(ledger, {own.id: place for place, own in enumerate(asked, 1)}) - 1

    answers = marks.standing(ledger)[["student", "question", "points", "maximum", "choice", "typed", "time"]]
    wanted = (row_of[answers.student.to_numpy()] >= 0) & (column_of[answers.question.to_numpy()] >= 0)
    answers = last_tries(answers if wanted.all() else answers[wanted])
    cells = answers.assign(row=row_of[answers.student.to_numpy()], column=column_of[answers.question.to_numpy()])
    cells = cells.drop(columns=["student", "question", "time"]).reset_index(drop=True)

    pairs = np.array(sorted(absences(ledger, asked)), int).reshape(-1, 2)
    absent = pd.DataFrame({"row": row_of[pairs[:, 0]], "column": column_of[pairs[:, 1]]})
    marked = cells[["row", "column"]][cells.row.isin(absent.row)]
    absent = absent[(absent.row >= 0) & ~pd.MultiIndex.from_frame(absent).isin(pd.MultiIndex.from_frame(marked))]

    tagged = tags.by_question(ledger)
    head = questions.heads(ledger)
    return MarkSheet(
        paper=row,
        day=day_of(ledger, paper),
        students=np.array(students, int),
        names=[name[student] for student in students],
        questions=asked,
        concepts=[tagged.get(head[own.id], []) for own in asked],
        cells=cells,
        absent=absent,
        boundaries=grading.boundaries(ledger, paper),
    )


def _questions(ledger: Ledger, paper: int | None) -> list[Asked]:
    """Without those that a later export has dropped and, outside any quiz, those that nobody has answered."""
    asked = questions.on_paper(ledger, paper)
    answered = questions.answered(ledger)
    if paper is None:
        asked = [own for own in asked if own.id in answered]
    if len(ledger.logs) < 2:
        return asked
    standing = {*pd.unique(marks.uploaded(ledger).question).tolist(), *(mark.question for mark in ledger.marks)}
    return [own for own in asked if own.id in standing or own.id not in answered]
