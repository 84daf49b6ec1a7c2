"""Which of a gradebook's rows are students, and which hold maxima, topics or statistics."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from kt_core.errors import excerpt, listed
from kt_core.importing import headings, students
from kt_core.importing.cells import NUMBER, Texts, mark, number, says_nothing
from kt_core.importing.layouts import gradebook_labels as labels
from kt_core.importing.layouts.gradebook_labels import Row
from kt_core.importing.table import Table
from kt_core.importing.upload import Undecided

_A_MAXIMUM = re.compile(rf"[(\[]? ?(?:/|out of|max\.?)? ?({NUMBER}) ?[^\W\d]{{0,7}}\.? ?[)\]]?", re.IGNORECASE)
_GRADE = re.compile(r"[A-U1-9][*+-]?")
_FOOT_ROWS = 8  # how many of the last rows may be statistics under any label


def plain_rows(table: Table, who: students.Who) -> np.ndarray:
    return labels.kinds(table, who) == Row.STUDENT


def stated_maxima(table: Table, who: students.Who, columns: Sequence[int]) -> tuple[np.ndarray, int | None]:
    """Each column's maximum, from a row above or below the header, and that row if it is below."""
    for row in _labelled_above(table, labels.MAXIMA):
        if ((found := np.array([_maximum(text) for text in _under(row, columns)])) >= 0).any():
            return found, None
    kinds, cells = labels.kinds(table, who), table.block(columns)
    stated = cells.numbers(_maximum)
    given = (stated >= 0).any(axis=1)
    labelled = np.flatnonzero((kinds == Row.MAXIMUM) & given)
    if len(labelled):
        return stated[labelled[0]], int(labelled[0])
    # A first row holds the maxima if no mark is above it and it is nobody's, is called "Total" or lacks the others' id.
    for first in np.flatnonzero(given)[:1].tolist():
        total = (
            "total" in "".join(table.block(who.columns).at(first).tolist()).lower() and kinds[first] == Row.STATISTIC
        )
        others = (kinds == Row.STUDENT) & (np.arange(len(table)) != first)
        blank = table.block([0, *who.columns]).blank
        odd = kinds[first] == Row.STUDENT and others.sum() > 3 and (blank[first] & ~blank[others].any(axis=0)).any()
        if total or odd or kinds[first] == Row.UNNAMED:
            marks = cells.numbers()[others & ~_statistics_at_foot(cells, others)]
            if not (marks > stated[first]).any():
                return stated[first], first
    return np.full(len(columns), np.nan), None


def set_aside(table: Table, who: students.Who, asked: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    """Leaves out the rows that are not students. Returns each question's maximum and topics, if a row gives them."""
    kinds, cells = labels.kinds(table, who), table.block(asked)
    if (unsure := kinds == Row.UNSURE).any():
        raise _question_about(table, who, unsure)
    maxima, row = stated_maxima(table, who, asked)
    own = np.arange(len(table)) == row
    unread = cells.where(lambda text: re.search(r"\d|^#", text)) & np.isnan(maxima) & own[:, None]
    for place, column in enumerate(asked):
        table.reject(unread[:, place], column, "is not a maximum", "Type a number")
    table.leave_out(own, "the maxima")
    topic_rows = [cells.at(row).tolist() for row in np.flatnonzero(kinds == Row.TOPIC)]
    topic_rows += [_under(row, asked) for row in _labelled_above(table, headings.CONCEPT)]
    table.leave_out(kinds == Row.TOPIC, "the topics")
    same_header = np.array(
        [cells.at(row).tolist() == [table.header[c] for c in asked] for row in np.flatnonzero(kinds == Row.HEADER)],
        bool,
    )
    if not same_header.all():
        rows = table.rows[kinds == Row.HEADER][~same_header]
        table.problems.add("another table starts here, with other questions", "Give each table its own sheet", rows)
    table.leave_out(kinds == Row.HEADER, "the header again")
    table.leave_out((kinds == Row.MAXIMUM) | (kinds == Row.STATISTIC), "a summary row")
    table.leave_out(_notes_below(table, who, cells), "a note under the table")
    table.leave_out(_statistics_at_foot(cells, table.kept & (kinds == Row.STUDENT)), "a summary of the rows above")
    table.leave_out((kinds == Row.UNNAMED) & ~cells.blank.all(axis=1), "no student is named")
    return maxima[None], next(iter(topic_rows), [""] * len(asked))


def _question_about(table: Table, who: students.Who, unsure: np.ndarray) -> Undecided:
    names = dict(zip(table.rows[unsure].tolist(), students.names(table, who).at(unsure).tolist(), strict=True))
    rows = {f"{excerpt(name)} in row {row}": (row,) for row, name in names.items()}
    choices: dict[str, object] = {f"{words} is a student": row for words, row in rows.items()}
    choices |= {"Each is a student": tuple(names), "None is": ()} if len(names) > 1 else {"It is not": ()}
    return Undecided(
        f"{table.problems.source}: {listed(rows)} could be a student, or the maxima or a summary. Say which on the "
        'upload page, or add a surname to a student\'s name, or call the row "Out of" or "Class total".',
        "student_rows",
        choices,
    )


def _notes_below(table: Table, who: students.Who, cells: Texts) -> np.ndarray:
    """Under the last student's row: remarks with no mark in them and, past an empty row, grade boundaries."""
    empty, count = table.block(table.columns).blank.all(axis=1), cells.where(lambda text: mark(text).points >= 0).sum(1)
    grade = students.names(table, who).where(_GRADE.fullmatch)
    boundary = grade & (count < 3) & (np.cumsum(empty) > 0) & (not grade[np.cumsum(empty) == 0].any())
    last = np.flatnonzero((count > 0) & ~boundary).max(initial=len(table) * (not count.any()))
    # Straight under the students, a row of slips is still somebody's.
    apart = np.cumsum(empty & (np.arange(len(table)) > last)) > 0
    return apart & ~cells.where(says_nothing).all(axis=1)


def _maximum(text: str) -> float:
    return number(match[1]) if (match := _A_MAXIMUM.fullmatch(text)) else number(text)


def _labelled_above(table: Table, names: Collection[str]) -> list[list[str]]:
    """Rows above the header that start with one of these labels. One with a single value is about the whole quiz."""
    return [row for row in table.above if sum(map(bool, row)) > 2 and headings.key(next(filter(None, row))) in names]


def _under(row: list[str], columns: Sequence[int]) -> list[str]:
    return [row[column] if column < len(row) else "" for column in columns]


def _statistics_at_foot(cells: Texts, pupils: np.ndarray) -> np.ndarray:
    """The last rows that hold the others' means, sums or percentages, in numbers that no student has, by any label."""
    marks, percent = cells.numbers(), cells.where(lambda text: text.endswith("%")).sum(axis=1) > 0
    found, rows = np.zeros(len(marks), bool), np.flatnonzero(pupils & (percent | ~np.isnan(marks).all(axis=1)))
    for place in range(max(len(rows) - _FOOT_ROWS, 3), len(rows)):
        row, above = rows[place], rows[:place][~found[rows[:place]]]
        own, others = marks[row], marks[above]
        sums = np.nansum(others, axis=0)
        means = sums / np.maximum((~np.isnan(others)).sum(axis=0), 1)
        agrees = any(not (abs(own - wanted) > 0.051).any() for wanted in (means, sums)[: 1 + (len(above) > 4)])
        novel = not np.isin(own[~np.isnan(own)], others).all()
        in_percent = percent[row] and np.isnan(own).all() and not percent[above].any()
        found[row] = (agrees and novel and (len(own) > 1 or row == rows[-1])) or in_percent
    return found
