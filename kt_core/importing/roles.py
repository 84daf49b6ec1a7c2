"""What a row or a column of a sheet is, and the roles that the teacher has chosen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from kt_core.classroom.names import fold
from kt_core.errors import DataError, excerpt, listed
from kt_core.importing.files.grid import Grid, column_letters, column_number


class Role(StrEnum):
    """The words are for a sheet with a row for each student. On its side, rows and columns change places."""

    HEADING = "heading"  # a row that names the columns
    STUDENT = "student"  # a student's row, or a column of names
    ID = "id"
    CLASS = "class"
    QUIZ = "quiz"
    DATE = "date"
    QUESTION = "question"  # a column of one question's marks or, in a log, of the questions' names
    CHOICE = "choice"  # a column of chosen options
    MARK = "mark"  # a log's one column of marks
    MAXIMUM = "maximum"
    KEY = "key"
    CONCEPT = "concept"
    TOTAL = "total"
    IGNORED = "ignored"


ROW_ROLES = tuple(map(Role, "student heading maximum key concept quiz date total ignored".split()))  # noqa: SIM905
COLUMN_ROLES: tuple[Role, ...] = tuple(role for role in Role if role != Role.HEADING)
DOWNLOAD_ROLES: tuple[Role, ...] = (Role.STUDENT, Role.ID, Role.CLASS, Role.QUESTION, Role.IGNORED)


@dataclass
class Axis:
    """The roles of a table's rows, or of its columns, by their places from 0."""

    chosen: dict[int, Role]
    word: str  # "row" or "column": what they are in the file
    found: dict[int, Role] = field(default_factory=dict)
    doubts: dict[int, str] = field(default_factory=dict)

    def __getitem__(self, place: int) -> Role | None:
        return self.chosen.get(place) or self.found.get(place)

    def set(self, place: int | None, role: Role, doubt: str = "") -> None:
        """With a `doubt`, the role is only the likelier one. The teacher's choice always stands."""
        if place is not None and place not in self.chosen:
            self.found[place] = role
            self.doubts.pop(place, None)
            if doubt:
                self.doubts[place] = doubt

    def having(self, *roles: Role) -> list[int]:
        return sorted(place for place, role in (self.found | self.chosen).items() if role in roles)

    def first(self, role: Role) -> int | None:
        return next(iter(self.having(role)), None)

    def name(self, place: int) -> str:
        """As a spreadsheet calls it: "7" or "AB"."""
        return str(place + 1) if self.word == "row" else column_letters(place)


def chosen_roles(given: Mapping[int | str, str], word: str, grid: Grid, source: str) -> dict[int, Role]:
    """`ReadOptions.rows` or `ReadOptions.columns`, by place."""
    chosen: dict[int, Role] = {}
    for name, role in given.items():
        if role not in tuple(Role):
            raise DataError(f"{source}: {excerpt(role)} is not a role. Choose from {listed(Role)}.")
        if not (places := _places(name, word, grid)):
            raise DataError(f"{source}: there is no {word} {excerpt(name)}. Choose its role again.")
        chosen |= dict.fromkeys(places, Role(role))
    return chosen


def _places(name: int | str, word: str, grid: Grid) -> list[int]:
    count = grid.height if word == "row" else len(grid.columns)
    spelling, to_number = (r"\d{1,8}", int) if word == "row" else ("[A-Z]{1,3}", column_number)
    if isinstance(name, int):
        return [name - 1] if 1 <= name <= count else []
    if run := re.fullmatch(rf"({spelling})(?:[:-]({spelling}))?", name):
        first, last = to_number(run[1]), to_number(run[2] or run[1])
        if 1 <= first <= last <= count:
            return list(range(first - 1, last))
    if word == "row":
        return [row for row, cells in enumerate(grid.head) if fold(name) in map(fold, cells[:3])]
    headed = ([column for column, cell in enumerate(cells) if fold(cell) == fold(name)] for cells in grid.head)
    return next(filter(None, headed), [])
