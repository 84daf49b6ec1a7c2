"""A hand-kept sheet: a row for each student and a column for each question, among totals, averages and remarks."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kt_core.classroom.names import question_number
from kt_core.errors import excerpt, listed
from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, mark, signs
from kt_core.importing.concept_lists import concept_splitter
from kt_core.importing.layouts import gradebook_columns as columns
from kt_core.importing.layouts import gradebook_rows as rows
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table
from kt_core.importing.times import date_in, read_times

TITLE = "Gradebook"


def fits(table: Table) -> bool:
    # "Name: | Quiz 3" is a title if a much fuller row follows it, and "Name | Part A" is if "Q1 | Q2" does.
    below = table.grid.head[table.rows.start - 1 :][:6]
    if any(_filled(row) > 2 * _filled(table.header) for row in below):
        return False
    if below and _lettered(below[0]) > max(_lettered(table.header), 1):
        return False
    who = _who(table)
    if headings.NAMES.isdisjoint(table.keys) and any(
        headings.key(c) in headings.NAMES for row in below[:3] for c in row
    ):
        return False
    return bool(who.columns and columns.question_columns(table, who)[0])


def read(table: Table) -> Marks:
    who = _who(table)
    asked, passed_over = columns.question_columns(table, who)
    if who.name and (heading := table.header[who.name[0]]) and table.keys[who.name[0]] not in headings.NAMES:
        table.assume(f"{excerpt(heading)} was taken for the heading of the students' names.", "mapping")
    if passed_over:
        names = listed((excerpt(table.header[column], 30) for column in passed_over[:8]), len(passed_over))
        table.assume(f"Not counted as questions: {names}.", "mapping")
    if not all(columns.is_numbered(table.header[column]) for column in asked):
        names = listed((excerpt(table.header[column], 30) for column in asked[:8]), len(asked))
        table.assume(f"Counted as questions: {names}.", "mapping")
    time = table.find(*headings.TIME, among=columns.dated(table))
    return read_columns(table, who, asked, time, table.find(*headings.QUIZ, among=set(table.columns) - set(asked)))


def read_columns(table: Table, who: students.Who, asked: Sequence[int], time: int | None, quiz: int | None) -> Marks:
    labels, in_headings = columns.labels_and_maxima([table.header[column] for column in asked])
    labels, groups = _under_groups(table, asked, labels)
    in_row, topics = rows.set_aside(table, who, asked)
    also = signs(table.block(asked).at(table.kept).used())
    points, in_cells = table.marks(asked, also=also)
    stated = np.where(np.isnan(in_row), in_headings, in_row)
    _reject_two_meanings(table, asked, np.fmax(points, stated), "x" in also)
    maximum = np.where(np.isnan(in_cells), stated, in_cells)
    if np.isnan(maximum).all() and not (points[table.kept] > 1).any() and (points[table.kept] % 0.5 > 0).any():
        maximum = np.ones((1, 1))  # a workbook holds 60% as 0.6
        table.assume("The marks all lie from 0 to 1, so they were read as shares of each question.", "maxima")
    _remark_on_repeats(table, who, points, quiz)
    return Marks(
        who=who,
        question=Texts.across(labels) if groups else Texts.questions(labels),
        points=points,
        maximum=maximum,
        time=read_times(table, time),
        date=date_in(table, (" ".join(row) for row in table.above)),
        quiz=groups or (None if quiz is None else table.texts(quiz)),
        skills=Texts.across(topics) if any(topics) else None,
        split_skills=concept_splitter(topics),
        typed_in=asked,
    )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _lettered(row: list[str]) -> int:
    """How many cells look like "Q1"; a bare number could as well be a mark, and "8A" a class."""
    return sum(cell[:1] in "Qq" and columns.is_numbered(cell) for cell in row)


def _who(table: Table) -> students.Who:
    who = students.by_headings(table, ids=(*headings.STUDENT_ID, "id"))
    who = replace(who, one_row_each=True, id=None if who.name and _numbers_the_rows(table, who) else who.id)
    if who.name or not columns.numbers_its_questions(table):
        return who
    # Beside numbered questions, the first column of words holds the names, whatever its heading.
    for column in table.columns[:3]:
        sample = table.sample(column)
        taken = column in (who.id, who.email, who.section) or table.keys[column] in headings.CONCEPT
        wordy = table.mostly(column, lambda text: not mark(text).understood and not re.search(r"\d", text))
        if (
            wordy
            and not taken
            and (column == 0 or not columns.is_numbered(table.header[column]))
            and 2 * len(set(sample)) > len(sample)
        ):
            return replace(who, name=(column,))
    return who


def _numbers_the_rows(table: Table, who: students.Who) -> bool:
    """1, 2, 3... beside different names is no id: it changes as soon as a pupil joins."""
    ids, names = ([] if who.id is None else table.sample(who.id)), students.names(table, who).tolist()
    named = list(filter(None, names))
    return ids == [str(place + 1) for place in range(len(ids))] and len(set(named)) == len(named)


def _under_groups(table: Table, asked: Sequence[int], labels: list[str]) -> tuple[list[str], Texts | None]:
    """The row above tells repeated labels apart: "a" under "Q2" is "Q2a", and "Q1" under "Test 2" is that quiz's."""
    if len(set(labels)) == len(labels) or not table.above:
        return labels, None
    above = table.above[-1]
    groups = [next(filter(None, reversed(above[: column + 1])), "") for column in asked]
    if not all(groups) or len(set(zip(groups, labels, strict=True))) < len(labels):
        return labels, None
    if all(map(question_number, groups)):
        return [
            group + ("." if label.isdigit() else "") + label for group, label in zip(groups, labels, strict=True)
        ], None
    return labels, Texts.across(groups)


def _reject_two_meanings(table: Table, asked: Sequence[int], reach: np.ndarray, cross_is_wrong: bool) -> None:
    """`reach` is the least that each cell's question is out of."""
    cells, kept = table.block(asked), table.kept[:, None]
    crosses, halves = cells.where(lambda text: text in ("x", "X") and not cross_is_wrong), cells.where("1/2".__eq__)
    plain = (kept & (cells.numbers() >= 0)).any(axis=0) & ~(
        cells.where(lambda text: mark(text).maximum > 0) & ~halves & kept
    ).any(axis=0)
    halves &= plain & (kept & (reach > 1)).any(axis=0)
    for place, column in enumerate(asked):
        remedy = "Type 1 for right, 0 for wrong, or leave the cell blank for no answer"
        table.reject(crosses[:, place], column, "could mean right, wrong or absent", remedy)
        table.reject(halves[:, place], column, "could mean half a mark or 1 out of 2", "Type 0.5 or 1")


def _remark_on_repeats(table: Table, who: students.Who, points: np.ndarray, quiz: int | None) -> None:
    if who.id is None and who.email is None and quiz is None:
        names = students.told_apart(table, who).at(table.kept & (~np.isnan(points)).any(axis=1))
        counts = np.bincount(names.codes, minlength=len(names.values))
        if twice := [excerpt(name) for name, count in zip(names.values, counts, strict=True) if name and count > 1]:
            table.assume(
                f"On several rows, and counted as one student's attempts: {listed(twice[:5], len(twice))}. "
                "If they are different students, add an ID column."
            )
