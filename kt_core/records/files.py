"""`Classroom.from_files`: a ledger that is filled in memory and never stored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kt_core.classroom import Classroom
from kt_core.errors import DataError
from kt_core.importing import ReadOptions, Receipt, Source, Upload
from kt_core.records import intake, room
from kt_core.records.intake import Reading
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import Replies


def read_classroom(
    logs: Sequence[Source],
    qmatrix: Source | None = None,
    prerequisites: Source | None = None,
    encoding: str | None = None,
    replies: Replies | None = None,
    options: ReadOptions | None = None,
) -> Classroom:
    """What was assumed is in the class's `notes`."""
    ledger = Ledger.for_class("")
    notes: list[str] = []
    options = options or ReadOptions()
    options = replace(options, encoding=encoding or options.encoding)
    readings = intake.in_order(_read(ledger, logs, qmatrix, prerequisites, options))
    while readings:  # each is let go once it is added, since it may have ten million rows
        ledger = _added(ledger, readings.pop(0), replies, notes)
    whole = room.classroom(ledger)
    assert whole is not None  # a file with no answers is refused when it is read
    return replace(whole, notes=(*notes, *whole.notes))


def _read(
    ledger: Ledger, logs: Sequence[Source], qmatrix: Source | None, prerequisites: Source | None, options: ReadOptions
) -> list[Reading]:
    """Reports the problems of all the files at once."""
    faults = [] if logs else ["There is no file of answers. Give at least one."]

    @contextmanager
    def noting_faults() -> Iterator[None]:
        try:
            yield
        except DataError as error:
            faults.append(str(error))

    readings: list[Reading] = []
    for log in logs:
        with noting_faults():
            readings += intake.read_sheets(log, options)
    for kind, source in (("prerequisites", prerequisites), ("qmatrix", qmatrix)):
        if source is not None:
            with noting_faults():
                known = intake.concepts_known(ledger, readings)
                readings.append(intake.read(Upload.of(source), ReadOptions(encoding=options.encoding), kind, known))
    if faults:
        raise DataError("\n".join(faults))
    return readings


def _added(ledger: Ledger, reading: Reading, replies: Replies | None, notes: list[str]) -> Ledger:
    preview = intake.add_unasked(ledger, reading, replies, split=True)
    lines = [*reading.remarks(), *preview.notes]
    source = reading.file
    if isinstance(reading.content, Receipt):
        source = reading.content.source
        lines += preview.against_earlier_files() if ledger.logs else []
    notes += [f"{source}: {line}" for line in lines]
    return preview.ledger
