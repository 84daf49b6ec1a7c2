"""Which of a sheet's rows are students, and which hold its maxima, key, concepts, dates or statistics."""

import re
import warnings

import numpy as np

from kt_core.importing import dates, headings, students
from kt_core.importing.cells import number, says_nothing
from kt_core.importing.roles import Role
from kt_core.importing.sheets import labels
from kt_core.importing.sheets.sample import Sample
from kt_core.importing.table import Table
from kt_core.importing.titles import is_class_name

MAY_BE_A_NAME = "could be a student, or the maxima or a summary"
ANOTHER_TABLE = "starts another table"

_GRADE = re.compile(r"(?:grade |level )?[A-U1-9][*+-]?", re.IGNORECASE)
_EDGE_ROWS = 8  # how many of the last rows may be statistics under a label that says nothing


def label_rows(table: Table) -> None:
    """Marks the rows, anywhere in a sheet of any length, whose name is no student's."""
    who = students.by_roles(table)
    names = students.names(table, who) if who.name else table.texts(who.id)
    for place in np.flatnonzero(names.where(lambda name: labels.row_role(name) != Role.STUDENT)).tolist():
        table.row_roles.set(table.rows[place] - 1, labels.row_role(names.values[names.codes[place]]))


def find_rows(sample: Sample) -> None:
    """A row with a name is a student unless its label says otherwise."""
    table, roles = sample.table, sample.table.row_roles
    identity = table.column_roles.having(Role.STUDENT, Role.ID)
    for row in sample.rows:
        if not roles[row]:
            roles.set(row, *_by_label(sample, row, identity))
    for row in [row for row in sample.rows if row >= table.rows.start - 1 and roles[row] != Role.STUDENT]:
        if row not in roles.chosen and labels.could_be_a_name(name_of(sample, row)):
            roles.set(row, *_settle_name(sample, row))
    _find_unlabelled_maxima(sample)
    # "Max" among the statistics at the foot is only the highest mark.
    stating = [row for row in roles.having(Role.MAXIMUM) if (_stated(sample, row) >= 0).any()]
    stating.sort(key=lambda row: (row not in roles.chosen, labels.could_be_a_name(name_of(sample, row))))
    for row in stating[1:]:
        roles.set(row, Role.TOTAL, roles.doubts.get(row, ""))


def name_of(sample: Sample, row: int) -> str:
    line, roles = sample.line(row), sample.table.column_roles
    return " ".join(filter(None, (line[column] for column in roles.having(Role.STUDENT)))) or next(
        filter(None, (line[column] for column in roles.having(Role.ID))), ""
    )


def _by_label(sample: Sample, row: int, identity: list[int]) -> tuple[Role, str]:
    table, line = sample.table, sample.line(row)
    below, cells = row >= table.rows.start - 1, list(filter(None, line))
    if below and identity and all(line[column] == table.header[column] for column in identity):
        again = line == table.header or any(
            line == sample.line(other) for other in table.row_roles.having(Role.HEADING)
        )
        if again or any(line[column] for column in identity):
            return Role.IGNORED, "" if again else ANOTHER_TABLE
    if below and cells and (name_of(sample, row) or not identity):
        a_divider = len(cells) == 1 and is_class_name(cells[0])
        ids = (line[column] for column in table.column_roles.having(Role.ID))
        said = (
            labels.row_role(cell) for cell in (cells[0], *ids) if not labels.could_be_a_name(cell) or cell.isupper()
        )
        in_names = line.index(cells[0]) in table.column_roles.having(Role.STUDENT) and name_of(sample, row) != cells[0]
        role = Role.STUDENT if in_names else next((own for own in said if own != Role.STUDENT), Role.STUDENT)
        return Role.IGNORED if a_divider else role, ""
    label = next((cell for cell in cells[:3] if len(cell) > 1 and not number(cell) >= 0), "")
    role = labels.row_role(label)
    # With one value, a row above the header is about the whole paper: "Total marks | 40".
    asked = [cell for column, cell in enumerate(line) if cell and cell != label and not table.column_roles[column]]
    if role == Role.STUDENT or (not below and len(asked) < min(2, len(_open_columns(sample)))):
        dated = not below and sum(map(dates.is_day, cells[:20])) > 1
        return Role.DATE if dated else Role.IGNORED, ""
    return role, ""


def _open_columns(sample: Sample) -> list[int]:
    """Those that may hold a question's marks, before their roles are known."""
    roles = sample.table.column_roles
    free = [column for column in sample.table.columns if roles[column] in (None, Role.QUESTION)]
    return [column for column in free if sample.headings[column].numbered or roles[column]] or [
        column for column in free if not labels.is_trait(sample.headings[column].label)
    ]


def _stated(sample: Sample, row: int) -> np.ndarray:
    line = sample.line(row) if row in sample.place else [""] * len(sample.headings)
    return np.array([labels.maximum_in(line[column]) for column in _open_columns(sample)], float)


def _slips(sample: Sample, row: int) -> int:
    """How many of the students' marks are above this row's numbers."""
    marks = sample.numbers[sample.having(Role.STUDENT)][:, _open_columns(sample)]
    over = marks > _stated(sample, row)
    return int(over[: max(len(over) - _EDGE_ROWS, 0)].sum() + over[-_EDGE_ROWS:][_like_marks(marks)].sum())


def _like_marks(marks: np.ndarray) -> np.ndarray:
    """Which of the last rows are no sums: a sum under an unknown word would be above any maximum."""
    ends = np.nansum(marks[-_EDGE_ROWS:], axis=1)
    return (ends <= 3 * np.median(np.nansum(marks, axis=1))) | (len(marks) < 5) if len(marks) else ends > 0


def _settle_name(sample: Sample, row: int) -> tuple[Role, str]:
    """ "Max" is a student if the row has an id, or cannot be what the word says. Else it may be either."""
    table, line = sample.table, sample.line(row)
    role, others = table.row_roles[row] or Role.TOTAL, table.row_roles.having(Role.STUDENT)
    cells, stated = [line[column] for column in _open_columns(sample)], _stated(sample, row)
    in_brackets = any(labels.maximum_in(cell) >= 0 and not number(cell) >= 0 for cell in cells)
    if in_brackets or not others or not table.column_roles.having(Role.STUDENT):
        return role, ""
    if role == Role.KEY:
        return role, MAY_BE_A_NAME if _among(row, others) else ""
    if role == Role.CONCEPT:
        return Role.STUDENT if (stated >= 0).any() else role, ""
    if any(line[column] for column in table.column_roles.having(Role.ID)):
        return Role.STUDENT, ""
    beside = {table.row_roles[row - 1], table.row_roles[row + 1]}
    if Role.STUDENT not in beside or (Role.TOTAL in beside and not _among(row, others)) or (stated % 0.5 > 0).any():
        return role, ""
    marks = sample.numbers[sample.having(Role.STUDENT)][:, _open_columns(sample)]
    if role == Role.TOTAL and (stated > np.nan_to_num(marks).max(axis=0)).sum() > len(stated) / 2:
        return role, ""
    if all(map(says_nothing, cells)):
        return Role.STUDENT, ""
    slips = _slips(sample, row) if role == Role.MAXIMUM else 0
    if slips > len(others) or (slips > 1 and (stated == 0).any()):
        return Role.STUDENT, ""
    full_names = 2 * sum(" " in name_of(sample, other) for other in others[:50]) > len(others[:50])
    if full_names and " " not in name_of(sample, row) and not _among(row, others) and slips < 3:
        return role, ""
    if _among(row, others):
        return Role.STUDENT, MAY_BE_A_NAME if full_names and not slips else ""
    return Role.STUDENT if slips else role, "" if slips > 1 and not full_names else MAY_BE_A_NAME


def _among(row: int, others: list[int]) -> bool:
    return bool(others) and others[0] < row < others[-1]


def _find_unlabelled_maxima(sample: Sample) -> None:
    """A row above the students holds the maxima if it is nobody's or is called "Total", and no mark is higher."""
    roles = sample.table.row_roles
    first, top = roles.first(Role.STUDENT) or 0, roles.first(Role.HEADING) or 0
    if roles.having(Role.MAXIMUM):
        return
    marks = sample.numbers[sample.having(Role.STUDENT)][:, _open_columns(sample)]
    for row in range(max(top - 2, 0), min(first, top + 6)):
        stated, cells = _stated(sample, row), list(filter(None, sample.line(row)))
        total = roles[row] == Role.TOTAL and labels.is_sum(cells[0])
        if not (total or roles[row] == Role.IGNORED) or 2 * (stated > 0).sum() <= max(len(stated), 2 * (row < top)):
            continue
        if (total and np.allclose(stated, np.nansum(marks, axis=0))) or (stated % 0.25 > 0).any():
            continue
        unlabelled = total or all(labels.maximum_in(cell) >= 0 for cell in cells)
        if _slips(sample, row) <= len(marks) / 10:
            roles.set(row, Role.MAXIMUM, "" if unlabelled else "has numbers that may be the maxima")
            return
        roles.set(row, Role.IGNORED, "has numbers under no name, which may be the key or the maxima")


def check_rows(sample: Sample, has_maxima: bool) -> None:
    """Once the questions are known: doubts the rows whose numbers nothing explains, and sets notes aside."""
    table, roles = sample.table, sample.table.row_roles
    asked = table.column_roles.having(Role.QUESTION)
    either = table.column_roles.having(Role.QUESTION, Role.CHOICE)
    pupils, marks = sample.having(Role.STUDENT), sample.numbers[:, asked]
    answered = (~np.isnan(sample.points[:, asked])).sum(axis=1) + sample.filled[:, either].sum(1) * (asked != either)
    full = np.flatnonzero(pupils & (2 * answered > answered[pupils].max(initial=0)))
    if not len(full):
        return
    empty = ~sample.filled.any(axis=1)
    gaps = np.cumsum(empty)
    for place, row in enumerate(sample.rows):
        if row < table.rows.start - 1 or empty[place] or row in roles.doubts:
            continue
        line, name = sample.line(row), name_of(sample, row)
        apart = gaps[place] > gaps[full[-1]]
        if pupils[place] and apart:
            absent = any(line[column] for column in either) and all(says_nothing(line[column]) for column in either)
            a_note = not answered[place] or _GRADE.fullmatch(name)
            if not absent:
                roles.set(row, Role.IGNORED, "" if a_note else "lies under the table, and may or may not be a student")
        elif pupils[place] and (place in full[-_EDGE_ROWS:] or place == full[0] or place > full[-1]):
            others = pupils & (np.arange(len(pupils)) != place) & (np.arange(len(pupils)) <= max(place, full[-1]))
            if (
                place == full[0]
                and not has_maxima
                and _lacks_details(sample, place, others)
                and not _slips(sample, row)
            ):
                roles.set(row, Role.MAXIMUM, "could be a student, or the maxima")
            elif _unlike_marks(
                sample, place, asked, pupils & (np.arange(len(pupils)) < place) if place > 3 else others
            ):
                roles.set(row, Role.TOTAL, "could be a student, or a summary of the others")
                pupils[place] = False
        elif roles[row] == Role.IGNORED and not name and answered[place] and line != table.header:
            summary = _unlike_marks(sample, place, asked, pupils) or _sums_up(marks[place], marks[pupils])
            if summary or (place > full[-1] and apart and 2 * answered[place] <= len(asked)):
                roles.set(row, Role.TOTAL)
            elif not any(headings.key(cell) in headings.NAMES for cell in line):
                roles.set(row, Role.IGNORED, "has marks but no name, so they would be left out")


def _lacks_details(sample: Sample, place: int, others: np.ndarray) -> bool:
    """Whether every other student has something before their marks, such as a number or a first name, that it lacks."""
    before = sample.filled[:, : min(sample.table.column_roles.having(Role.QUESTION), default=0)]
    return others.sum() > 3 and bool((~before[place] & before[others].all(axis=0)).any())


def _unlike_marks(sample: Sample, place: int, asked: list[int], others: np.ndarray) -> bool:
    """Whether most of its numbers are of a kind that no other student has: finer, larger, or in percent."""
    own, marks = sample.numbers[place, asked], sample.numbers[others][:, asked]
    percent = sample.cells.at(np.s_[:, asked]).where(lambda text: text.endswith("%"))
    if others.sum() < 3 or (percent[place].any() and not percent[others].any()):
        return others.sum() >= 3
    step = 0.25 if np.nansum(marks % 1) else 1
    finer = (own % step > 0) & ~np.isin(own, marks) & (not np.nansum(marks % 0.25))
    larger = own > 2 * np.nan_to_num(marks).max(axis=0) + 1
    odd = finer.sum() + larger.sum()
    return bool(((own % 0.25 > 0).any() and finer.any()) or 2 * odd > (~np.isnan(own)).sum() > 1)


def _sums_up(own: np.ndarray, marks: np.ndarray) -> bool:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a column with no marks
        statistics = np.nansum(marks, axis=0), np.nanmean(marks, axis=0), (~np.isnan(marks)).sum(axis=0)
    return not np.isnan(own).all() and any(not (abs(own - wanted) > 0.051).any() for wanted in statistics)
