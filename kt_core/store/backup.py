"""A whole class as plain CSVs in one zip, and back again exactly.

The files at the top show the class as it stands, for any program to read. Those under records/ hold the ledger,
history included, and are the only ones that a restore reads.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from kt_core import spreadsheet
from kt_core.classroom import limits
from kt_core.errors import DataError
from kt_core.importing import Upload
from kt_core.store import concepts, history, room, roster, tags
from kt_core.store.database import FORMAT
from kt_core.store.ledger import ANSWER, TABLES, Ledger, column_types

_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, MemoryError, OverflowError, ValueError)


def export(ledger: Ledger) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, table in (*_as_it_stands(ledger), *_records(ledger)):
            archive.writestr(f"{name}.csv", spreadsheet.csv_bytes(table))
    return buffer.getvalue()


def restore(upload: Upload) -> Ledger:
    try:
        with zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require_within(size, 4 * limits.FILE_BYTES, "unpacked bytes", upload.name, "Export a smaller class")
            ledger = _ledger(archive, upload.name)
        if not _consistent(ledger):
            raise ValueError
        # Whatever a page would trip over later is refused now.
        for setting in (*ledger.settings, *ledger.mappings):
            json.loads(setting.value)
        history.uploads(ledger)
        room.classroom(concepts.checked(ledger))
    except DataError:
        raise
    except _FAULTS as error:
        message = "is not a class that Trellis exported, or its records were changed. Use the zip as it was downloaded"
        raise DataError(f"{upload.name} {message}.") from error
    return ledger


def _as_it_stands(ledger: Ledger) -> Iterator[tuple[str, pd.DataFrame]]:
    if (current := room.classroom(ledger)) is not None:
        labels = pd.Categorical([source.label for source in current.sources])[current.question]
        yield "responses", current.answers().assign(question=labels).rename(columns={"credit": "correct"})
    rows = dict.fromkeys((own.key[0], own.label, tag.concept) for own, tag in tags.current(ledger))
    yield "qmatrix", pd.DataFrame(list(rows), columns=["quiz", "question", "concept"])
    yield "prerequisites", concepts.edge_table(ledger)
    yield "concepts", concepts.described(ledger, concepts.names(ledger))
    yield "roster", roster.table(ledger)


def _records(ledger: Ledger) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "records/class", pd.DataFrame({"format": [FORMAT], "name": [ledger.name], "next_id": [ledger.next_id]})
    for table in TABLES:
        cells = [[int(value) if isinstance(value, bool) else value for value in row] for row in getattr(ledger, table)]
        yield f"records/{table}", pd.DataFrame(cells, columns=TABLES[table]._fields, dtype=object)
    for step, records in ledger.answers.items():
        yield f"records/answers-{step}", pd.DataFrame(records)


def _ledger(archive: zipfile.ZipFile, source: str) -> Ledger:
    # Unpacking a zip and packing it again often puts everything inside one more folder.
    marker = min((name for name in archive.namelist() if f"/{name}".endswith("/records/class.csv")), key=len)

    def read(name: str, **options: Any) -> pd.DataFrame:
        with archive.open(f"{marker.removesuffix('class.csv')}{name}.csv") as file:
            return pd.read_csv(file, **(options or {"dtype": object, "na_filter": False}))

    about = read("class").iloc[0]
    if int(about["format"]) > FORMAT:
        raise DataError(f"{source} was exported by a newer Trellis. Upgrade Trellis to restore it.")
    rows: dict[str, Any] = {table: _rows(table, read(table)) for table in TABLES}
    steps = [entry.step for entry in rows["uploads"] if entry.kind == "log"]
    answers = {step: _answers(read(f"answers-{step}", engine="pyarrow")) for step in steps}
    return Ledger(spreadsheet.unguard(about["name"]), int(about["next_id"]), answers, **rows)


def _consistent(ledger: Ledger) -> bool:
    """Whether every row that another row points to is there."""
    students, questions = {s.id for s in ledger.students}, {asked.id for asked in ledger.questions}
    listed = {listing.student for listing in ledger.listings}
    steps = [row.step for rows in (ledger.uploads, ledger.tags, ledger.concepts, ledger.edges) for row in rows]
    return (
        ledger.answers.keys() == {entry.step for entry in ledger.logs} == {row.step for row in ledger.listings}
        and all(0 < number < ledger.next_id for number in (*students, *questions, *steps))
        and listed | {member.student for member in ledger.members} <= students
        and {student.merged_into for student in ledger.students} <= {*students, None}
        and {tag.question for tag in ledger.tags} <= {*questions, None}
        and all(
            np.isin(records[column], list(known)).all()
            for records in ledger.answers.values()
            for column, known in (("student", listed), ("question", questions))
        )
    )


def _rows(table: str, cells: pd.DataFrame) -> tuple[Any, ...]:
    parse: dict[type, Any] = {str: spreadsheet.unguard, int: int, float: float, bool: lambda cell: bool(int(cell))}
    columns = [
        [None if optional and not cell else parse[kind](cell) for cell in cells[name]]
        for name, (kind, optional) in column_types(table).items()
    ]
    return tuple(map(TABLES[table]._make, zip(*columns, strict=True)))


def _answers(table: pd.DataFrame) -> np.ndarray:
    records = np.zeros(len(table), ANSWER)
    for column in ANSWER.names or ():
        records[column] = table[column].astype(ANSWER[column])
    if not ((records["points"] >= 0) & (records["maximum"] > 0)).all():
        raise ValueError
    return records
