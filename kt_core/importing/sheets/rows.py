"""Which of a sheet's rows are students, and which hold its maxima, key, concepts, dates or statistics."""

import re

import numpy as np

from kt_core.importing import dates, students
from kt_core.importing.cells import number, says_nothing
from kt_core.importing.roles import Role
from kt_core.importing.sheets import labels
from kt_core.importing.sheets.sample import Sample
from kt_core.importing.table import Table
from kt_core.importing.titles import is_class_name

MAY_BE_A_NAME = "could be a student, or the maxima or a summary"
ANOTHER_TABLE = "starts another table"

_GRADE = re.compile(r"(?:grade |level )?[A-U1-9][*+-]?", re.IGNORECASE)
_LAST_FIRST = re.compile(r"\w+, \w+")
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
        if _LAST_FIRST.fullmatch(name_of(sample, row)) and labels.could_be_a_name(
            name_of(sample, row).replace(",", "")
        ):
            roles.set(row, Role.STUDENT)
        elif row not in roles.chosen and labels.could_be_a_name(name_of(sample, row)):
            roles.set(row, *_settle_name(sample, row))
    for row in roles.having(Role.TOTAL):  # "Correct" heads a count of right answers, or the right options
        cells = [sample.line(row)[column] for column in _open_columns(sample)] if row in sample.place else []
        if any(map(str.isalpha, cells)) and name_of(sample, row).lower() == "correct":
            roles.set(row, Role.KEY)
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
    roles, columns, line = sample.table.row_roles, sample.table.column_roles, sample.line(row)
    role, others, name = roles[row] or Role.TOTAL, roles.having(Role.STUDENT), name_of(sample, row)
    cells, stated = [line[column] for column in _open_columns(sample)], _stated(sample, row)
    in_brackets = any(labels.maximum_in(cell) >= 0 and not number(cell) >= 0 for cell in cells)
    if in_brackets or not others or not columns.having(Role.STUDENT):
        return role, ""
    among = others[0] < row < others[-1]
    if role in (Role.KEY, Role.CONCEPT):
        return role, MAY_BE_A_NAME if among or (role == Role.CONCEPT and (stated >= 0).any()) else ""
    if sum(bool(line[column]) for column in columns.having(Role.STUDENT, Role.ID)) > 1 and row > others[0] - 2:
        return Role.STUDENT, "" if among or name.istitle() else MAY_BE_A_NAME
    marks = sample.numbers[sample.having(Role.STUDENT)][:, _open_columns(sample)]
    beside = {roles[row - 1], roles[row + 1]}
    if role == Role.TOTAL and not among and (stated % 0.5 > 0).any() and not np.nansum(marks % 0.5):
        return role, ""
    if not among and (
        (Role.STUDENT not in beside and role != Role.MAXIMUM) or (_unlike(stated, marks) and role == Role.TOTAL)
    ):
        return role, ""
    slips = _slips(sample, row) if role == Role.MAXIMUM else 0
    if all(map(says_nothing, cells)) or slips > len(others) or (slips > 1 and (stated == 0).any()):
        return Role.STUDENT, ""
    # A class list has first names alone or full names, so one word among full names is a label.
    full_names = 2 * sum(" " in name_of(sample, other) for other in others[:50]) > len(others[:50])
    like_the_others = full_names == (" " in name) and not re.search(" marks?$", name.lower())
    if among:
        return Role.STUDENT, "" if like_the_others or slips or " " in name else MAY_BE_A_NAME
    if slips > 2 or (slips and like_the_others):
        return Role.STUDENT, "" if slips > 1 and like_the_others else MAY_BE_A_NAME
    return role, MAY_BE_A_NAME if like_the_others and Role.STUDENT in beside else ""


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
        if (np.diff(stated[stated >= 0]) == 1).all() and (stated >= 0).sum() > 4:  # it counts the columns
            continue
        unlabelled = total or all(labels.maximum_in(cell) >= 0 for cell in cells)
        if _slips(sample, row) <= len(marks) / 10:
            roles.set(row, Role.MAXIMUM, "" if unlabelled else "has numbers that may be the maxima")
            return
        roles.set(row, Role.IGNORED, "has numbers under no name, which may be the key or the maxima")


def check_rows(sample: Sample, has_maxima: bool) -> None:
    """Once the questions are known: doubts the rows whose numbers nothing explains, and sets notes aside."""
    table, roles = sample.table, sample.table.row_roles
    asked, to_mark = table.column_roles.having(Role.QUESTION), table.column_roles.having(Role.CHOICE)
    pupils, marks = sample.having(Role.STUDENT), sample.numbers[:, asked]
    answered = (~np.isnan(sample.points[:, asked])).sum(axis=1) + sample.filled[:, to_mark].sum(axis=1)
    full = np.flatnonzero(pupils & (2 * answered > answered[pupils].max(initial=0)))
    percent = sample.cells.at(np.s_[:, asked]).where(lambda text: text.endswith("%")).any(axis=1)
    gaps = np.cumsum(~sample.filled.any(axis=1))
    # The last rows are measured against the earlier ones, since several of them may be statistics.
    usual = full[: max(len(full) - _EDGE_ROWS, (len(full) + 1) // 2)]
    for place, row in enumerate(sample.rows) if len(full) else ():
        if row < table.rows.start - 1 or row in roles.doubts or (pupils[place] and full[0] < place <= usual[-1]):
            continue
        name, cells = name_of(sample, row), [sample.line(row)[column] for column in asked + to_mark]
        others = pupils & (np.arange(len(pupils)) < place if place > usual[-1] else np.arange(len(pupils)) != place)
        odd = others.sum() > 2 and (_unlike(marks[place], marks[others]) or percent[place] > percent[others].any())
        apart = gaps[place] > gaps[full[-1]]
        if not pupils[place]:
            if roles[row] == Role.IGNORED and not name and answered[place] and sample.line(row) != table.header:
                summary = odd or _sums_up(marks[place], marks[pupils]) or (apart and 2 * answered[place] <= len(cells))
                roles.set(row, Role.TOTAL if summary else Role.IGNORED, "" if summary else "has marks but no name")
        elif apart and not (any(cells) and all(map(says_nothing, cells))):
            a_note = not answered[place] or _GRADE.fullmatch(name)
            roles.set(row, Role.IGNORED, "" if a_note else "lies under the table, and may or may not be a student")
        elif place == full[0] and not has_maxima and _lacks_details(sample, place, others) and not _slips(sample, row):
            roles.set(row, Role.MAXIMUM, "could be a student, or the maxima")
        elif odd:
            # Nobody is given 1.43 marks in a class where everyone else has whole or half ones.
            sure = (marks[place] % 0.25 > 0).sum() > 1 and _sums_up(marks[place], marks[others])
            roles.set(row, Role.TOTAL, "" if sure else "could be a student, or a summary of the others")
        elif place > usual[-1] and _stands_out(sample, row, others) and _sums_up(marks[place], marks[others]):
            roles.set(row, Role.TOTAL, "could be a student, or a summary of the others")
        pupils[place] = roles[row] == Role.STUDENT


def _lacks_details(sample: Sample, place: int, others: np.ndarray) -> bool:
    """Whether every other student has something before their marks, such as a number or a first name, that it lacks."""
    before = sample.filled[:, : min(sample.table.column_roles.having(Role.QUESTION), default=0)]
    return others.sum() > 3 and bool((~before[place] & before[others].all(axis=0)).any())


def _stands_out(sample: Sample, row: int, others: np.ndarray) -> bool:
    """Whether it beats everyone in most questions, or is one word after the end of a list of full names."""
    names = (name_of(sample, sample.rows[place]) for place in np.flatnonzero(others)[:20])
    alone = " " not in name_of(sample, row) and all(" " in name for name in names)
    own, marks = sample.numbers[sample.place[row]], sample.numbers[others]
    higher = (own > np.nan_to_num(marks).max(axis=0))[sample.table.column_roles.having(Role.QUESTION)]
    return 2 * higher.sum() > len(higher) or (alone and sample.table.row_roles[row - 1] != Role.STUDENT)


def _unlike(own: np.ndarray, marks: np.ndarray) -> bool:
    """Whether a row's numbers are of a kind that no student has: finer, or mostly far larger."""
    finer = (own % 0.25 > 0).any() and not np.nansum(marks % 0.25)
    larger = own > np.nan_to_num(marks).max(axis=0, initial=0) * 2 + 1
    return bool(finer or 2 * larger.sum() > (own >= 0).sum() > 1)


def _sums_up(own: np.ndarray, marks: np.ndarray) -> bool:
    counts, sums = (marks >= 0).sum(axis=0), np.nansum(marks, axis=0)
    statistics = sums, counts, sums / np.maximum(counts, 1), np.nan_to_num(marks).max(axis=0, initial=0)
    return (own >= 0).any() and any(not (abs(own - wanted) > 0.051).any() for wanted in statistics)
