"""PDFs to hand out: a one-page report for each student, and the sheet of groups."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from kt_core.classroom import Classroom, FilePath
from kt_core.classroom.mentions import NameFinder
from kt_core.errors import SHOWN_PROBLEMS, DataError, counted, excerpt
from kt_core.records.notes import require_room_for
from kt_core.teaching import Standing
from kt_core.teaching.levels import USUAL, Thresholds
from kt_core.views.printing import Printer
from kt_core.views.report_text import day, report_data
from kt_core.writing import whole_file

NOTE_LINES = 10
MOST_IN_ONE_FILE = 300  # pages; a larger class gets separate files only
_BATCH = 10  # reports in hand at once
_LONGEST_STEM = 120  # bytes: well inside every file system's limit, with a number and a folder added
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]", re.IGNORECASE)


class Bundle(NamedTuple):
    archive: bytes  # a zip, with a file a student
    to_print: bytes | None  # the same pages in one PDF, unless there are too many
    made: int
    refusals: list[str]


class Reports:
    """A class's reports. `heading` names the class on each.

    `note` is the teacher's message to all, and `own_notes` has those for single students, by name. `names` finds the
    other children's names, which are replaced; by default it knows the course's students.
    """

    def __init__(
        self,
        standing: Standing,
        heading: str = "",
        note: str = "",
        own_notes: Mapping[str, str] | None = None,
        names: NameFinder | None = None,
    ) -> None:
        self.standing = standing
        self.refusals: list[str] = []
        self._note = _lines(note)
        self._own_notes = {student: _lines(text) for student, text in (own_notes or {}).items()}
        self._printer = Printer("report.typ", names or NameFinder.of(standing.course.students))
        self._shared = {"heading": heading, "date": day(date.today())} | asdict(standing.thresholds)

    def pdf(self, student: str) -> bytes:
        return self._pdf(self._data(student))

    def picture(self, student: str) -> bytes:
        """The student's report as a PNG."""
        return self._printer.picture(self._shared | {"reports": [self._data(student)]})

    def each(self) -> Iterator[tuple[str, bytes, dict[str, Any]]]:
        """(file name, PDF, its data). A report that cannot be printed is left out, with its reason in `refusals`."""
        students = self.standing.room.students
        names = file_names(students)
        # Typst lets go of the interpreter, so one report prints while the next is being worded.
        with ThreadPoolExecutor(1) as press:
            for first in range(0, len(students), _BATCH):
                reports = (self._data(student) for student in students[first : first + _BATCH])
                printing = [(report, press.submit(self._pdf, report)) for report in reports]
                for name, (report, pdf) in zip(names[first:], printing, strict=False):
                    try:
                        yield name, pdf.result(), report
                    except DataError as error:
                        self.refusals.append(str(error))

    def bundle(self, progress: Callable[[float, str], object] = lambda fraction, stage: None) -> Bundle:
        buffer = io.BytesIO()
        reports = []
        total = len(self.standing.room.students)
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, pdf, report in self.each():
                archive.writestr(name, pdf)
                reports.append(report)
                progress(len(reports) / total, f"{len(reports):,} of {total:,}")
        together = 0 < len(reports) <= MOST_IN_ONE_FILE
        to_print = self._printer.pdf(self._shared | {"reports": reports}) if together else None
        return Bundle(buffer.getvalue(), to_print, len(reports), self.refusals)

    def _data(self, student: str) -> dict[str, Any]:
        notes = [lines for lines in (self._own_notes.get(student), self._note) if lines]
        return report_data(self.standing, student) | {"notes": notes}

    def _pdf(self, report: dict[str, Any]) -> bytes:
        try:
            return self._printer.pdf(self._shared | {"reports": [report]})
        except DataError as error:
            raise DataError(f"The report for {excerpt(report['student'])} cannot be printed: {error}") from error


def write_reports(
    room: Classroom, mastery: pd.DataFrame, folder: FilePath, thresholds: Thresholds = USUAL
) -> list[Path]:
    """Writes a PDF for each student. If some cannot be printed, it writes the rest and then raises DataError."""
    reports = Reports(Standing(room, mastery, thresholds))
    written = []
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, pdf, _ in reports.each():
        written.append(Path(folder) / name)
        with whole_file(written[-1]) as file:
            file.write(pdf)
    if reports.refusals:
        outcome = f"Wrote {counted(len(written), 'report')} to {folder}, and refused {len(reports.refusals):,}."
        raise DataError("\n".join([*reports.refusals[:SHOWN_PROBLEMS], outcome]))
    return written


def file_names(students: Iterable[str]) -> list[str]:
    """A name for each that is safe on any system, and distinct even where case and accents' spelling are ignored."""
    names = []
    taken: dict[str, int] = {}
    for student in students:
        stem = name = file_stem(student, "Student")
        while _loosely(name) in taken:
            taken[_loosely(stem)] += 1
            name = f"{stem} ({taken[_loosely(stem)]})"
        taken[_loosely(name)] = 1
        names.append(f"{name}.pdf")
    return names


def _lines(note: str) -> list[str]:
    """A note line by line. Past the most that a page has room for, its lines run on."""
    require_room_for(note)
    lines = note.strip().splitlines()
    return lines if len(lines) <= NOTE_LINES else [*lines[: NOTE_LINES - 1], " ".join(lines[NOTE_LINES - 1 :])]


def file_stem(name: str, kind: str) -> str:
    """Safe on any system. `kind` goes in front of a name that would not be."""
    text = unicodedata.normalize("NFC", name)
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" or char in "-_()'" else " " for char in text)
    stem = " ".join(kept.split()).encode()[:_LONGEST_STEM].decode(errors="ignore").strip("- ")
    return f"{kind} {stem}".strip() if not stem or _WINDOWS_DEVICE.fullmatch(stem) else stem


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFKD", name.upper().casefold())
