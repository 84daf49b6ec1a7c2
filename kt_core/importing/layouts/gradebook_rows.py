"""Which of a gradebook's rows are students, and which hold maxima, topics or statistics."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from kt_core.importing import headings, students
from kt_core.importing.cells import NUMBER, Texts, number
from kt_core.importing.table import Table

_MAXIMA = frozenset((*headings.MAXIMUM, *headings.keys("marks, points, pts, total marks, total points, punkte, value")))
_STATISTICS = frozenset(
    headings.keys(
        "average, averages, avg, ave, mean, median, mode, total, totals, sum, count, highest, lowest, minimum, min,"
        "max, maximum, range, sd, stdev, std, deviation, facility, difficulty, %, percent, percentage, correct, target,"
        "durchschnitt, gesamtdurchschnitt, mittelwert, schnitt, summe, gesamt, moyenne, somme, media, promedio, suma,"
        "totale, gemiddelde, gemiddeld, medel, среднее, итого, 平均, 合計"
    )
)
_FILLERS = frozenset(
    headings.keys(
        "class, group, set, year, overall, general, grand, question, per, mark, marks, score, scores, points, of, the,"
        "for, no, number, standard, dev, full, national, de, la, classe, clase, générale, der, klasse,"
        "q, each, pts, punkte, punktzahl"
    )
)
_OF_MAXIMA = frozenset(("max", "maximum", "possible", "available", "out", "allocation", "allocated", "worth"))
_ALSO_NAMES = ("max", "min", "maximo", "massimo", "ave", "sum")
_A_MAXIMUM = re.compile(rf"[(\[]? ?(?:/|out of|max\.?)? ?({NUMBER}) ?[^\W\d]{{0,7}}\.? ?[)\]]?", re.IGNORECASE)

_STUDENT, _MAXIMUM, _STATISTIC, _TOPIC, _HEADER, _UNNAMED = range(6)


def plain_rows(table: Table, who: students.Who) -> np.ndarray:
    return _kinds(table, who) == _STUDENT


def stated_maxima(table: Table, who: students.Who, columns: Sequence[int]) -> tuple[np.ndarray, int | None]:
    """Each column's maximum, from a row above or below the header, and that row if it is below."""
    for row in _labelled_above(table, _MAXIMA):
        if ((found := np.array([_maximum(text) for text in _under(row, columns)])) >= 0).any():
            return found, None
    kinds, cells = _kinds(table, who), table.block(columns)
    stated = cells.numbers(_maximum)
    given = (stated >= 0).any(axis=1)
    labelled = np.flatnonzero((kinds == _MAXIMUM) & given)
    if len(labelled):
        return stated[labelled[0]], int(labelled[0])
    # A first row that is nobody's, or is called "Total", holds the maxima if no mark is above it.
    for first in np.flatnonzero(given)[:1].tolist():
        total = "total" in "".join(table.block(who.columns).at(first).tolist()).lower() and kinds[first] == _STATISTIC
        if (total or kinds[first] == _UNNAMED) and not (cells.numbers()[kinds == _STUDENT] > stated[first]).any():
            return stated[first], first
    return np.full(len(columns), np.nan), None


def set_aside(table: Table, who: students.Who, asked: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    """Leaves out the rows that are not students. Returns each question's maximum and topics, if a row gives them."""
    kinds, cells = _kinds(table, who), table.block(asked)
    maxima, row = stated_maxima(table, who, asked)
    table.leave_out(np.arange(len(table)) == row, "the maxima")
    topic_rows = [cells.at(row).tolist() for row in np.flatnonzero(kinds == _TOPIC)]
    topic_rows += [_under(row, asked) for row in _labelled_above(table, headings.CONCEPT)]
    table.leave_out(kinds == _TOPIC, "the topics")
    same_header = np.array(
        [cells.at(row).tolist() == [table.header[c] for c in asked] for row in np.flatnonzero(kinds == _HEADER)], bool
    )
    if not same_header.all():
        rows = table.rows[kinds == _HEADER][~same_header]
        table.problems.add("another table starts here, with other questions", "Give each table its own sheet", rows)
    table.leave_out(kinds == _HEADER, "the header again")
    table.leave_out((kinds == _MAXIMUM) | (kinds == _STATISTIC), "a summary row")
    table.leave_out(_is_the_average(cells.numbers(), table.kept & (kinds == _STUDENT)), "the average of the rows above")
    table.leave_out((kinds == _UNNAMED) & ~cells.blank.all(axis=1), "no student is named")
    return maxima[None], next(iter(topic_rows), [""] * len(asked))


def _kinds(table: Table, who: students.Who) -> np.ndarray:
    """By each row's label: its name or, where that is blank, whatever else stands before the marks."""
    names = students.names(table, who)
    labels = names
    for column in dict.fromkeys([*who.columns, 0]):
        if column not in who.name:
            labels = labels.joined(table.texts(column), lambda label, other: label or other)
    kinds = np.array([_kind(label) for label in labels.values], np.int8)[labels.codes]
    kinds[
        labels.where(lambda text: text == " ".join(table.header[c] for c in who.name or who.columns[:1]))
        & ~labels.blank
    ] = _HEADER
    kinds[(kinds == _STUDENT) & table.block(who.columns).blank.all(axis=1)] = _UNNAMED
    return _spare_pupils_called_max(table, who, labels, kinds)


def _spare_pupils_called_max(table: Table, who: students.Who, labels: Texts, kinds: np.ndarray) -> np.ndarray:
    """In a list of first names, Max is a pupil, unless his row is at one end and no mark is above his."""
    doubtful = labels.where(lambda text: headings.key(text) in _ALSO_NAMES)
    plain = kinds == _STUDENT
    if not doubtful.any() or not plain.any() or labels.where(lambda text: " " in text)[plain].mean() > 0.5:
        return kinds
    marks = table.block([column for column in table.columns if column not in who.columns]).numbers()
    first, last = np.flatnonzero(plain)[[0, -1]]
    for row in np.flatnonzero(doubtful):
        key = headings.key(labels.values[labels.codes[row]])
        outdone = marks[plain] < marks[row] if key == "min" else marks[plain] > marks[row]
        if first < row < last or (outdone.any() and key not in ("sum", "ave")):
            kinds[row] = _STUDENT
    return kinds


def _kind(label: str) -> int:
    key, words = headings.key(label), {word for word in headings.words(label) if not re.match(r"\d", word)}
    if key in _MAXIMA:
        return _MAXIMUM
    if key in headings.CONCEPT:
        return _TOPIC
    if not words <= _STATISTICS | _FILLERS | _OF_MAXIMA:
        return _STUDENT
    return _MAXIMUM if words & _OF_MAXIMA else _STATISTIC if words & _STATISTICS else _STUDENT


def _maximum(text: str) -> float:
    return number(match[1]) if (match := _A_MAXIMUM.fullmatch(text)) else math.nan


def _labelled_above(table: Table, labels: Collection[str]) -> list[list[str]]:
    """Rows above the header that start with one of these labels. One with a single value is about the whole quiz."""
    return [row for row in table.above if sum(map(bool, row)) > 2 and headings.key(next(filter(None, row))) in labels]


def _under(row: list[str], columns: Sequence[int]) -> list[str]:
    return [row[column] if column < len(row) else "" for column in columns]


def _is_the_average(marks: np.ndarray, pupils: np.ndarray) -> np.ndarray:
    """The last row, if it holds the others' means in fractions that no student's mark has, whatever its label."""
    found = np.zeros(len(marks), bool)
    rows = np.flatnonzero(pupils & ~np.isnan(marks).all(axis=1))
    if len(rows) > 3:
        last, others = marks[rows[-1]], marks[rows[:-1]]
        means = np.nansum(others, axis=0) / np.maximum((~np.isnan(others)).sum(axis=0), 1)
        found[rows[-1]] = not (abs(last - means) > 0.051).any() and not np.isin(last[~np.isnan(last)], others).all()
    return found
