"""A file to read, the corrections that a teacher can make to its reading, and the questions that it can raise."""

from __future__ import annotations

import datetime as dt
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kt_core.classroom import FilePath, limits
from kt_core.classroom.names import fold
from kt_core.errors import DataError


@dataclass(frozen=True)
class Upload:
    """A file's name and bytes. The name appears in messages and may name a quiz; it never decides the layout."""

    name: str
    content: bytes = field(repr=False)

    @classmethod
    def of(cls, source: Source) -> Upload:
        if isinstance(source, Upload):
            _require_size(source.name, len(source.content))
            return source
        path = Path(source)
        try:
            _require_size(path.name, path.stat().st_size)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise DataError(f"{path}: {error.strerror or error}. Check the file's name and folder.") from None


Source = Upload | FilePath


def _require_size(name: str, size: int) -> None:
    limits.require_within(size, limits.FILE_BYTES, "bytes", name, "Split it by class or by term")


@dataclass(frozen=True)
class ColumnMapping:
    """Which column holds what, by the names in `ColumnForm.columns`.

    With `question`, a row is one answer and `marks` names one column. Without, a row is one student's attempt and
    each of `marks` is a question. Several `student` columns (first name, last name) are joined in the order given.
    """

    student: tuple[str, ...]
    marks: tuple[str, ...]
    question: str = ""
    maximum: str = ""
    student_id: str = ""
    time: str = ""
    quiz: str = ""


@dataclass(frozen=True)
class ReadOptions:
    """A teacher's corrections. Whatever is left unset is worked out from the file."""

    maxima: Mapping[str, float] = field(default_factory=dict)  # by the names in `Receipt.maxima`; 0 drops a question
    date: dt.date | None = None  # for the answers that have no time of their own
    day_first: bool | None = None
    separator: str | None = None
    encoding: str | None = None  # of a text file that is not Unicode
    sheet: str | None = None
    mapping: ColumnMapping | None = None
    same_questions: bool | None = None  # whether a number is the same question in all of ZipGrade's key versions
    student_rows: tuple[int, ...] | None = None  # of the rows such as "Max" that could be a student, those that are
    rows: Mapping[int | str, str] = field(default_factory=dict)  # a `Role` by number, run ("3:5") or label
    columns: Mapping[int | str, str] = field(default_factory=dict)  # a `Role` by number, letters ("E:H") or heading
    turned: bool | None = None  # whether each student has a column. Either way, the file is read as a plain table
    key: Mapping[str, str] | str = field(default_factory=dict)  # the right option by question, or all in order: "CABD"
    shares: bool | None = None  # whether numbers from 0 to 1 under a larger maximum are shares of it
    namesakes: bool | None = None  # whether rows with one name are different students
    anonymous: bool | None = None  # whether students with no name or id are numbered by their rows
    kind: str | None = None  # what `kind_of` should say


@dataclass(frozen=True)
class ColumnForm:
    """What a form needs in order to ask for a `ColumnMapping`."""

    columns: tuple[str, ...]  # no two alike
    preview: tuple[tuple[str, ...], ...]  # the first rows

    @property
    def signature(self) -> str:
        """Equal for files with the same headings, in any case or order: the key to remember a mapping by."""
        return hashlib.sha256("\n".join(sorted(map(fold, self.columns))).encode()).hexdigest()


class UnknownLayout(DataError):
    """Some roles are not sure. Read the file again with `ReadOptions.rows` and `columns`, or with `mapping`."""

    def __init__(self, message: str, form: ColumnForm) -> None:
        super().__init__(message)
        self.form = form


class Undecided(DataError):
    """The file has two readings. Read it again with the `ReadOptions` field `option` set to one of `choices`."""

    def __init__(self, message: str, option: str, choices: Mapping[str, object]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices  # wording for the teacher -> value


class KeyNeeded(Undecided):
    """The file has chosen options and no key. Read it again with `ReadOptions.key`."""

    def __init__(self, message: str, options: Mapping[str, list[str]]) -> None:
        super().__init__(message, "key", {})
        self.options = options  # by question, the commonest first
