"""The one way in for files. Nothing here stores anything, so a page can show what a file would do first."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from kt_core import importing
from kt_core.errors import excerpt, listed
from kt_core.importing import Assumption, ReadOptions, Receipt, Source, Upload
from kt_core.records import concepts, history
from kt_core.records.ledger import Ledger
from kt_core.records.uploads import graphs, logs, qmatrices
from kt_core.records.uploads.preview import Interview, Marks, Preview, Replies, Topic

KINDS = {"log": "Results", "concepts": "Concept list", "prerequisites": "Prerequisites", "qmatrix": "Concept tags"}


@dataclass(frozen=True, eq=False)
class Reading:
    file: str
    kind: str  # one of KINDS
    content: Receipt | pd.DataFrame

    def remarks(self) -> list[str]:
        """What was left out or assumed."""
        if isinstance(self.content, Receipt):
            return self.content.remarks()
        return list(self.content.attrs.get("notes", ()))


def read(upload: Upload, options: ReadOptions, kind: str, known: Collection[str] = ()) -> Reading:
    """The `known` concepts keep a Q-matrix from splitting a name that has a comma in it."""
    if kind == "qmatrix":
        return Reading(upload.name, kind, importing.read_qmatrix(upload, options, known=known))
    readers: dict[str, Callable[[Upload, ReadOptions], Receipt | pd.DataFrame]] = {
        "log": importing.read_log,
        "concepts": importing.read_concepts,
        "prerequisites": importing.read_prerequisites,
    }
    return Reading(upload.name, kind, readers[kind](upload, options))


def read_sheets(source: Source, options: ReadOptions) -> list[Reading]:
    """Each sheet of marks in a file of results, with nobody to ask."""
    # Keeping ZipGrade's key versions apart is right whichever the answer would be.
    options = replace(options, same_questions=bool(options.same_questions))
    upload = Upload.of(source)
    name = upload.name
    sheets = importing.sheets_to_read(upload, options)
    del upload  # the reader lets a large file's bytes go as soon as it has cut them up
    first, *rest = [importing.read_log(source, replace(options, sheet=sheet)) for sheet in sheets.quizzes]
    if sheets.doubtful:
        note = f"Not read, since they number no question and may be totals: {listed(map(excerpt, sheets.doubtful))}."
        first = replace(first, assumptions=(*first.assumptions, Assumption(note)))
    return [Reading(name, "log", receipt) for receipt in (first, *rest)]


def read_all(ledger: Ledger, files: Iterable[Source], options: ReadOptions | None = None) -> list[Reading]:
    """Files of any kind, which is told from their content."""
    readings: list[Reading] = []
    qmatrices = []
    for source in files:
        kind = importing.kind_of(source)
        if kind == "qmatrix":
            qmatrices.append(Upload.of(source))
        elif kind == "log":
            readings += read_sheets(source, options or ReadOptions())
        else:
            readings.append(read(Upload.of(source), ReadOptions(), kind))
    known = concepts_known(ledger, readings)
    return readings + [read(upload, ReadOptions(), "qmatrix", known) for upload in qmatrices]


def concepts_known(ledger: Ledger, readings: Iterable[object]) -> frozenset[str]:
    """The course's concepts, and those of the graphs and concept lists among `readings`."""
    names = set(concepts.names(ledger))
    for reading in readings:
        if isinstance(reading, Reading) and reading.kind in ("prerequisites", "concepts"):
            names.update(pd.DataFrame(reading.content).filter(["prerequisite", "concept"]).stack().dropna())
    return frozenset(names)


def in_order(readings: Iterable[Reading]) -> list[Reading]:
    """Tags come last, so that they find their questions and their concepts."""
    return sorted(readings, key=lambda reading: list(KINDS).index(reading.kind))


def add(ledger: Ledger, reading: Reading, replies: Replies | None = None, split: bool | None = None) -> Preview:
    """What adding the file does, as one step of the history.

    `split` is what to preselect for a class that the file names and the course lacks: a new class, or a section of the
    open class. None goes by its size.
    """
    content = reading.content
    interview = Interview(replies or {})
    layout = content.layout if isinstance(content, Receipt) else KINDS[reading.kind]
    begun = history.begin(ledger, f"Added {KINDS[reading.kind].lower()}", reading.kind, reading.file, layout)
    if isinstance(content, Receipt):
        preview = logs.add(begun, content, interview, split)
    else:
        adders = {"qmatrix": qmatrices.add, "prerequisites": graphs.add_graph, "concepts": graphs.add_concepts}
        preview = adders[reading.kind](begun, content, interview)
    known = concepts.by_name(ledger)
    return replace(
        preview,
        ledger=ledger if preview.ledger is begun else history.end(preview.ledger),
        changes_anything=preview.ledger is not begun,
        queries=tuple(interview.queries.values()),
        new_concepts=tuple(name for name in concepts.by_name(preview.ledger) if name not in known),
    )


def add_unasked(ledger: Ledger, reading: Reading, replies: Replies | None = None, split: bool = False) -> Preview:
    """With nobody to ask: an open query is raised as `Undecided`."""
    preview = add(ledger, reading, replies, split)
    if preview.undecided:
        raise preview.undecided[0].as_error(reading.file)
    return preview


def add_all(
    ledger: Ledger,
    readings: Sequence[Reading],
    older: bool | None = None,
    replies: Replies | None = None,
    split: bool = False,
) -> Ledger:
    """`older` says that a file which repeats stored attempts is a copy of them, and whether it is the earlier one."""
    given: dict[Any, Any] = {} if older is None else {Topic.MARKS: Marks.OLDER if older else Marks.LATER}
    for reading in in_order(readings):
        ledger = add_unasked(ledger, reading, {**given, **(replies or {})}, split).ledger
    return ledger
