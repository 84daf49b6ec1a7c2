"""Which of a sheet's rows are students, and which hold its maxima, key, concepts, dates or statistics.

A row with a name is a student unless its label says otherwise.
"""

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


def label_rows(table: Table) -> None:
    """Marks the rows, anywhere in a sheet of any length, whose name is no student's."""
    who = students.by_roles(table)
    names = students.names(table, who) if who.name else table.texts(who.id)
    for place in np.flatnonzero(names.where(lambda name: labels.row_role(name) != Role.STUDENT)).tolist():
        table.row_roles.set(table.rows[place] - 1, labels.row_role(names.values[names.codes[place]]))


class Rows:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.table = table = sample.table
        self.roles = table.row_roles
        self.names = table.column_roles.having(Role.STUDENT)
        self.ids = table.column_roles.having(Role.ID)
        self.body = sample.rows[table.rows.start - 1 :]
        # The columns that may be questions, as far as their headings show.
        free = [column for column in table.columns if table.column_roles[column] in (None, Role.QUESTION)]
        numbered = [column for column in free if sample.headings[column].numbered or table.column_roles[column]]
        self.asked = numbered or [column for column in free if not labels.is_trait(sample.headings[column].label)]

    def find(self) -> None:
        roles, said = self.roles, self.table.options.student_rows
        for row in self.sample.rows:
            if not roles[row] or (roles[row] == Role.TOTAL and self._name(row).lower() == "correct"):
                roles.set(row, *self._by_label(row))
        for row in self.body + self.body[::-1]:  # a student who is found this way may be the next row's neighbour
            if roles[row] not in (Role.STUDENT, Role.IGNORED) and labels.could_be_a_name(self._name(row)):
                role, doubt = self._name_or_label(row)
                if doubt and said is not None:
                    role, doubt = Role.STUDENT if row + 1 in said else labels.row_role(self._name(row)), ""
                roles.set(row, role, doubt)
        if not roles.having(Role.MAXIMUM):
            self._find_unlabelled_maxima()
        # Beside "Out of", a "Max" among the statistics is only the highest mark.
        stating = [row for row in roles.having(Role.MAXIMUM) if row in self.sample.place and self._stated(row).any()]
        stating.sort(key=lambda row: (row not in roles.chosen, labels.could_be_a_name(self._name(row))))
        for row in stating[1:]:
            leads = labels.could_be_a_name(self._name(row)) and roles[row + 1] == Role.STUDENT
            roles.set(row, Role.TOTAL, MAY_BE_A_NAME if leads else roles.doubts.get(row, ""))

    def _cells(self, row: int, columns: list[int]) -> list[str]:
        return list(filter(None, self.sample.cells.at(np.s_[self.sample.place[row], columns]).tolist()))

    def _name(self, row: int) -> str:
        return " ".join(self._cells(row, self.names) or self._cells(row, self.ids)[:1])

    def _stated(self, row: int) -> np.ndarray:
        """The row's numbers, with 0 for none."""
        line = self.sample.line(row)
        return np.nan_to_num(np.array([labels.maximum_in(line[column]) for column in self.asked], float))

    def _marks(self) -> np.ndarray:
        return self.sample.numbers[self.sample.having(Role.STUDENT)][:, self.asked]

    def _higher(self, row: int) -> int:
        """How many students have a mark above this row's number."""
        line = self.sample.line(row)
        return int((self._marks() > [labels.maximum_in(line[column]) for column in self.asked]).any(axis=1).sum())

    def _by_label(self, row: int) -> tuple[Role, str]:
        table, line, identity = self.table, self.sample.line(row), self.names + self.ids
        cells, below = list(filter(None, line)), row >= self.table.rows.start - 1
        if below and any(line == self.sample.line(other) for other in self.roles.having(Role.HEADING)):
            return Role.IGNORED, ""
        if below and self._name(row) and all(line[column] == table.header[column] for column in identity):
            return Role.IGNORED, ANOTHER_TABLE
        if not cells or (len(cells) == 1 and is_class_name(cells[0])):
            return Role.IGNORED, ""
        label = next((cell for cell in cells[:3] if len(cell) > 1 and not number(cell) >= 0), "")
        role, values = labels.row_role(label), self._cells(row, self.asked)
        if label.lower() == "correct":  # heads the right options, or a count of right answers
            return Role.KEY if any(map(str.isalpha, values)) else Role.TOTAL, ""
        if below and (self._name(row) or not identity):
            # The label may stand in the column of ids, or in a first column before the names.
            outside = line.index(cells[0]) not in self.names and label == cells[0]
            return role if outside and (label.isupper() or not labels.could_be_a_name(label)) else Role.STUDENT, ""
        if not below and role == Role.STUDENT and sum(map(dates.is_day, cells[:20])) > 1:
            return Role.DATE, ""
        # With one value, a row above the header is about the whole paper: "Total marks | 40".
        about_the_paper = not below and len(cells) <= min(2, len(self.asked))
        return Role.IGNORED if role == Role.STUDENT or about_the_paper else role, ""

    def _name_or_label(self, row: int) -> tuple[Role, str]:
        """ "Max" is a student if the row has an id or cannot be the maxima, and a label among full names."""
        role, name = self.roles[row] or Role.TOTAL, self._name(row)
        others = [other for other in self.roles.having(Role.STUDENT) if self._cells(other, self.asked)]
        cells = self._cells(row, self.asked)
        in_brackets = any(labels.maximum_in(cell) >= 0 and not number(cell) >= 0 for cell in cells)
        if in_brackets or not others or not self.names:
            return role, ""
        among = others[0] < row < others[-1]
        if role in (Role.KEY, Role.CONCEPT):
            return role, MAY_BE_A_NAME if among or (role == Role.CONCEPT and self._stated(row).any()) else ""
        if "," in name or len(self._cells(row, self.names + self.ids)) > 1 or all(map(says_nothing, cells)):
            return Role.STUDENT, ""
        if role == Role.TOTAL and _unlike_marks(self._stated(row), self._marks(), step=0.5):
            return role, ""
        higher = self._higher(row) if role == Role.MAXIMUM else 0
        full_names = 2 * sum(" " in self._name(other) for other in others[:50]) > len(others[:50])
        like_the_others = full_names == (" " in name) and not re.search("(?i:max marks?)$| marks?$", name)
        if higher > 1 and (like_the_others or "0" in cells):
            return Role.STUDENT, ""
        if among:
            return Role.STUDENT, "" if like_the_others or higher or " " in name else MAY_BE_A_NAME
        if higher > 2 or (higher and like_the_others):  # fewer may be slips of the finger
            return Role.STUDENT, MAY_BE_A_NAME
        beside_one = Role.STUDENT in (self.roles[row - 1], self.roles[row + 1])
        details = [column for column in self.table.columns if column not in self.names + self.asked]
        described = any(cell[0].isalpha() for cell in self._cells(row, details))  # a class, a school, a comment
        return role, MAY_BE_A_NAME if (like_the_others or (described and " " in name)) and beside_one else ""

    def _find_unlabelled_maxima(self) -> None:
        """A row above the students holds the maxima if it is nobody's or is called "Total", and no mark is higher."""
        first, top = self.roles.first(Role.STUDENT) or 0, self.roles.first(Role.HEADING) or 0
        for row in range(max(top - 2, 0), min(first, top + 6)):
            stated, cells = self._stated(row), list(filter(None, self.sample.line(row)))
            total = self.roles[row] == Role.TOTAL and bool(cells) and labels.is_sum(cells[0])
            full = 2 * np.count_nonzero(stated) > max(len(stated), 2 * (row < top))
            counts_columns = len(stated) > 4 and (np.diff(stated[stated > 0]) == 1).all()
            statistic = (stated % 0.25 > 0).any() or np.allclose(stated, np.nansum(self._marks(), axis=0))
            unknown = self.roles[row] == Role.IGNORED or self._name(row).lower().startswith("weight")
            if not (total or unknown) or not full or counts_columns or statistic:
                continue
            if self._higher(row) <= len(self._marks()) / 4:
                unlabelled = total or all(labels.maximum_in(cell) >= 0 for cell in cells)
                self.roles.set(row, Role.MAXIMUM, "" if unlabelled else "has numbers that may be the maxima")
                return
            self.roles.set(row, Role.IGNORED, "has numbers under no name, which may be the key or the maxima")

    def check(self, has_maxima: bool) -> None:
        """Once the questions are known: doubts the rows whose numbers nothing explains, and sets notes aside."""
        sample, roles = self.sample, self.roles
        self.asked, to_mark = (self.table.column_roles.having(role) for role in (Role.QUESTION, Role.CHOICE))
        pupils, marks = sample.having(Role.STUDENT), sample.numbers[:, self.asked]
        answered = (sample.points[:, self.asked] >= 0).sum(axis=1) + sample.filled[:, to_mark].sum(axis=1)
        full = np.flatnonzero(pupils & (2 * answered > answered[pupils].max(initial=0)))
        if not len(full):
            return
        percent = sample.cells.at(np.s_[:, self.asked]).where(lambda text: text.endswith("%")).sum(axis=1) > 0
        gaps = np.cumsum(~sample.filled.any(axis=1))
        fine = (marks % 0.25 > 0).sum(axis=1) > 0
        usual = full[: max(len(full) - 8, (len(full) + 1) // 2, 3)]  # several of the last rows may be statistics
        usual = usual[~fine[usual]] if fine[usual].sum() <= max(1, len(usual) / 10) else usual
        for row in [row for row in self.body if row not in roles.doubts]:
            place, name = sample.place[row], self._name(row)
            odd = len(usual) > 2 and (
                _unlike_marks(marks[place], marks[usual]) or percent[place] > percent[usual].any()
            )
            apart = gaps[place] > gaps[full[-1]]
            above = marks[:place][pupils[:place]]
            if roles[row] == Role.IGNORED and not name and answered[place] and sample.line(row) != self.table.header:
                summary = odd or _sums_up(marks[place], above) or (apart and 2 * answered[place] <= len(self.asked))
                roles.set(row, Role.TOTAL if summary else Role.IGNORED, "" if summary else "has marks but no name")
            elif not pupils[place]:
                continue
            elif apart and not _is_absent(self._cells(row, self.asked + to_mark)):
                a_note = not answered[place] or _GRADE.fullmatch(name)
                roles.set(row, Role.IGNORED, "" if a_note else "lies under the table, and may or may not be a student")
            elif (
                place == full[0] and not has_maxima and self._lacks_details(place, usual[1:]) and self._higher(row) < 3
            ):
                roles.set(row, Role.MAXIMUM, "could be a student, or the maxima")
            elif odd or (len(above) > 3 and place in full[-4:] and self._summarises(place, usual, above)):
                # Nobody is given 1.43 marks in a class where everyone else has whole or half ones.
                sure = (marks[place] % 0.25 > 0).sum() > 1 and len(above) > 2 and _sums_up(marks[place], above)
                roles.set(row, Role.TOTAL, "" if sure else "could be a student, or a summary of the others")
            pupils[place] = roles[row] == Role.STUDENT

    def _summarises(self, place: int, usual: np.ndarray, above: np.ndarray) -> bool:
        """A student may happen to have the mean of the others. This row is also unlike theirs in some way."""
        own = self.sample.numbers[place, self.asked]
        higher = np.nansum(own) > np.nansum(above, axis=1).max() and np.allclose(own, np.nansum(above, axis=0))
        unlike = higher or _unlike_marks(own, above, step=1) or self._lacks_details(place, usual)
        return bool(unlike) and _sums_up(own, above)

    def _lacks_details(self, place: int, others: np.ndarray) -> bool:
        """Whether every other student has something before their marks, such as a number or a first name."""
        before = self.sample.filled[:, : min(self.asked, default=0)]
        return len(others) > 2 and bool((~before[place] & before[others].all(axis=0)).any())


def _is_absent(cells: list[str]) -> bool:
    return bool(cells) and all(map(says_nothing, cells))


def _unlike_marks(own: np.ndarray, marks: np.ndarray, step: float = 0.25) -> bool:
    """Whether a row's numbers are of a kind that no student has: finer, or mostly far larger."""
    finer = (own % step > 0).any() and not np.nansum(marks % step)
    larger = own > np.nan_to_num(marks).max(axis=0, initial=0) * 3 + 3
    return bool(finer or 2 * larger.sum() > (own >= 0).sum() > 1)


def _sums_up(own: np.ndarray, marks: np.ndarray) -> bool:
    """Whether it has the sum, the count, the mean or the highest of each column."""
    counts, sums = (marks >= 0).sum(axis=0), np.nansum(marks, axis=0)
    statistics = sums, counts, sums / np.maximum(counts, 1), np.nan_to_num(marks).max(axis=0, initial=0)
    return bool((own >= 0).any()) and any(not (abs(own - wanted) > 0.051).any() for wanted in statistics)
