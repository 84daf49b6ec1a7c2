"""What the label of a gradebook's row says that it is, and whether the likes of "Max" are students all the same."""

import re
import warnings
from enum import IntEnum

import numpy as np

from kt_core.importing import headings, students
from kt_core.importing.cells import Texts, mark
from kt_core.importing.table import Table

Row = IntEnum("Row", "STUDENT MAXIMUM STATISTIC TOPIC HEADER UNNAMED UNSURE")


def _words(names: str) -> frozenset[str]:
    return frozenset(headings.keys(names))


MAXIMA = _words(
    "marks, mark, points, pts, total marks, total points, value, punkte, be, puan, cotação, pontos, punti, puntos,"
    "poäng, 满分, 滿分, 分值, 配点, 満点, 배점, 만점"
) | set(headings.MAXIMUM)
# Nobody has one of these in their name.
_AVERAGES = _words(
    "average, averages, avg, median, stdev, percentage, durchschnitt, gesamtdurchschnitt, mittelwert, ø, moyenne,"
    "promedio, gemiddelde, gemiddeld, średnia, průměr, átlag, ortalama, keskiarvo, среднее, средний, 平均, 平均分, 평균"
)
_STATISTICS = _AVERAGES | _words(
    "ave, mean, mode, total, totals, sum, count, highest, lowest, minimum, min, range, sd, std, deviation, facility,"
    "difficulty, %, percent, correct, target, weight, weighting, pass, rate, date, schnitt, summe, gesamt, somme,"
    "media, suma, totale, totaal, summa, medel, razem, celkem, toplam, итого, 合計, 合计"
)
_OF_MAXIMA = _words("max, maximum, maks, макс, máx, possible, available, out, allocation, allocated, worth, elérhető")
_FILLERS = _words(
    "class, group, set, year, overall, general, grand, question, per, mark, marks, score, scores, points, of, the, for,"
    "no, number, standard, dev, full, national, success, de, la, classe, clase, générale, der, klasse, q, each, pts,"
    "punkte, punktzahl, punteggio, punti, puntos, pont, bodů, body, pkt, liczba, punktów, puan, балл"
)
_MAXIMA_OR_NAMES = _words("max, mark, marks, maximo, massimo, maks, worth, total, be")
_SUMS = _words("total, sum, suma, count")
_ALSO_NAMES = _MAXIMA_OR_NAMES | _words("min, ave, sum, suma, mean, media, medel, mode, count, date, tema, tag, sur")


def kinds(table: Table, who: students.Who) -> np.ndarray:
    """Each row's `Row`, by its name or, where that is blank, by whatever else stands before the marks."""
    labels = names = students.names(table, who)
    for column in dict.fromkeys([*who.columns, 0]):
        if column not in who.name:
            labels = labels.joined(table.texts(column), lambda label, other: label or other)
    found = np.array([_kind(label) for label in labels.values], np.int8)[labels.codes]
    heading = " ".join(table.header[column] for column in who.name or who.columns[:1])
    found[labels.where(lambda text: text and text == heading)] = Row.HEADER
    found[(found == Row.STUDENT) & table.block(who.columns).blank.all(axis=1)] = Row.UNNAMED
    could_be_a_name = labels.where(lambda text: _ALSO_NAMES.issuperset(headings.words(text) or [""]))
    if (doubtful := could_be_a_name & ~names.blank).any():
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # columns with no numbers
            _settle(table, who, labels, found, doubtful)
    return found


def _kind(label: str) -> Row:
    key, words = headings.key(label), {word for word in headings.words(label) if not re.match(r"\d", word)}
    if key in MAXIMA:
        return Row.MAXIMUM
    if key in headings.CONCEPT:
        return Row.TOPIC
    if words <= _STATISTICS | _FILLERS | _OF_MAXIMA and words & (_STATISTICS | _OF_MAXIMA):
        return Row.MAXIMUM if words & _OF_MAXIMA else Row.STATISTIC
    return Row.STATISTIC if words & _AVERAGES - {"ø"} else Row.STUDENT


def _settle(table: Table, who: students.Who, labels: Texts, found: np.ndarray, doubtful: np.ndarray) -> None:
    """A row is a student's if it has an id, if its numbers belie its label, or if it lies between two students'."""
    cells = table.block([column for column in table.columns if column not in who.columns])
    points, plain = cells.numbers(lambda text: mark(text).points), found == Row.STUDENT
    ids = table.block([column for column in who.columns if column not in who.name])
    identified, in_doubt = ids.where(re.compile(r"\w").search).sum(axis=1) > 0, {}
    names = labels.at(plain & ~np.isnan(points).all(axis=1)).tolist()
    styles = {(name.isupper(), name.islower()) for name in names if name.isalpha()}
    for row in np.flatnonzero(doubtful).tolist():
        label = labels.values[labels.codes[row]]
        unlike = cells.at(row).where(lambda text: re.search(r"\d", text) and not mark(text).understood).any()
        verdict = False if unlike else _belies(label, points[row], points[plain]) if names else True
        if identified[row] and (verdict is not False or headings.key(label) not in _SUMS):
            found[row] = Row.STUDENT
        elif verdict is not False and (label.isalpha() or (label.istitle() and label.replace(" ", "").isalpha())):
            found[row], in_doubt[row] = Row.STUDENT if verdict else found[row], label
    student = np.r_[False, found == Row.STUDENT, False]
    has_maxima = ((found == Row.MAXIMUM) & ~doubtful).any()
    for row, label in in_doubt.items():
        above, below = student[row], student[row + 2]
        like_the_names = label.isalpha() and (has_maxima or (label.isupper(), label.islower()) in styles)
        if student[row + 1] or (above and below):
            found[row] = Row.STUDENT
        elif (above or below) and like_the_names and not _out_of_order([*names, label] if above else [label, *names]):
            chosen = table.options.student_rows
            found[row] = Row.UNSURE if chosen is None else Row.STUDENT if table.rows[row] in chosen else found[row]


def _belies(label: str, own: np.ndarray, others: np.ndarray) -> bool | None:
    """True for numbers that only a student could have, False for those that no student could, and else None."""
    key, given = headings.words(label)[0], ~np.isnan(own)
    own, others = own[given], others[:, given]
    if not given.any():
        return False
    beyond = (own > np.nanmax(others, axis=0)).mean() > 0.5
    if beyond and key in _SUMS:
        return False
    if key in _MAXIMA_OR_NAMES:
        # One mark above its maximum may be a slip of the finger.
        slips = int((others > own).sum())
        return None if slips == 0 or (slips == 1 and own.all()) else True
    statistic = np.nanmin if key == "min" else np.nansum if key in _SUMS else np.nanmean
    gap, novel = abs(own - statistic(others, axis=0)), ~np.isin(own, others)
    if (novel & (own % 0.5 > 0)).any() or (novel.any() and (gap < 0.051).all()):
        return False
    return None if (gap <= 0.5).all() else True


def _out_of_order(names: list[str]) -> bool:
    """Whether one end alone breaks a long alphabetical list."""
    keys = list(map(headings.key, names))
    return len(keys) > 5 and keys != sorted(keys) and any(part == sorted(part) for part in (keys[1:], keys[:-1]))
