"""An export of any format, back as a ledger. Whatever a page would trip over later is refused now."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from kt_core import spreadsheet
from kt_core.classroom import limits
from kt_core.classroom.runs import compact
from kt_core.errors import DataError
from kt_core.importing import Upload
from kt_core.records import concepts, room, undo
from kt_core.records.answers import COLUMNS, NO_CHOICE, Answers
from kt_core.records.ledger import Ledger, new_handle
from kt_core.records.references import IDENTIFIED, Column, columns, ids_in
from kt_core.records.table import Version
from kt_core.store import format_1
from kt_core.store.exports import DROPPED, MARKER, RECORDS, STEP, is_json
from kt_core.store.pieces import typed_rows
from kt_core.store.tables import FORMAT

TABLE_BYTES = 300_000_000  # of all the tables but the answers, unpacked
TABLE_LINES = 2_000_000
_IDS = 100_000_000  # arrays are indexed by id
_LONGEST_ANSWER = 120  # bytes: four ids and three numbers at full precision
_CHUNK = 1 << 20
_REMEDY = "Export a smaller course"
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
_BAD_RECORDS = (LookupError, OverflowError, TypeError, ValueError)


def is_export(upload: Upload) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
            return bool(_markers(archive))
    except (*_BAD_ZIP, ValueError):
        return False


def restore(upload: Upload) -> Ledger:
    try:
        with zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
            records = _Records(archive)
            records.require_within_limits(upload.name)
            about = records.text(MARKER).iloc[0]
            if int(about["format"]) > FORMAT:
                raise DataError(f"{upload.name} was exported by a newer Trellis. Upgrade Trellis to restore it.")
            ledger = _READERS[int(about["format"])](records, about)
        _check(ledger)
    except DataError:
        raise
    except (*_BAD_ZIP, *_BAD_RECORDS) as error:
        message = "is not a class that Trellis exported, or its records were changed. Use the zip as it was downloaded"
        raise DataError(f"{upload.name} {message}.") from error
    return ledger


class _Records:
    """The files under records/."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._folder = min(_markers(archive), key=len).removesuffix(f"{MARKER}.csv")

    def require_within_limits(self, source: str) -> None:
        """Goes by the zip's own index where it can, and holds nothing in memory."""
        members = [member for member in self._archive.infolist() if member.filename.startswith(self._folder)]
        answers = [member for member in members if member.filename.startswith(f"{self._folder}answers-")]
        tables = [member for member in members if not member.filename.startswith(f"{self._folder}answers-")]
        limits.require_within(_size(tables), TABLE_BYTES, "bytes of records", source, _REMEDY)
        if self._lines_exceed(tables, TABLE_LINES, longest=TABLE_BYTES):
            raise DataError(f"{source} has more records than the limit of {TABLE_LINES:,}. {_REMEDY}.")
        if self._lines_exceed(answers, limits.ROWS + len(answers), _LONGEST_ANSWER):
            raise DataError(f"{source} has more answers than the limit of {limits.ROWS:,}. {_REMEDY}.")

    def text(self, name: str) -> pd.DataFrame:
        return self._read(name, dtype=object, na_filter=False)

    def rows(self, kind: Any, cells: pd.DataFrame) -> tuple[Any, ...]:
        present = [column for column in columns(kind) if column.name in cells]
        values = [[_value(column, cell) for cell in cells[column.name]] for column in present]
        return typed_rows(kind, [column.name for column in present], list(zip(*values, strict=True)))

    def answers(self, step: int) -> pd.DataFrame:
        return self._read(f"answers-{step}", engine="pyarrow")

    def _read(self, name: str, **options: Any) -> pd.DataFrame:
        with self._archive.open(f"{self._folder}{name}.csv") as file:
            return pd.read_csv(file, **options)

    def _lines_exceed(self, members: list[zipfile.ZipInfo], limit: int, longest: int) -> bool:
        """Stops as soon as the lines so far, and the fewest that the unread bytes could hold, pass the limit."""
        unread = _size(members)
        lines = 0
        for member in members:
            with self._archive.open(member) as file:
                while lines + unread > limit and (chunk := file.read(_CHUNK)):
                    found = chunk.count(b"\n")
                    if len(chunk) > (found + 1) * longest:
                        raise ValueError
                    lines += found
                    unread -= len(chunk)
                    if lines + unread // longest > limit:
                        return True
        return False


def _markers(archive: zipfile.ZipFile) -> list[str]:
    # Unpacking a zip and packing it again often puts everything inside one more folder.
    return [name for name in archive.namelist() if f"/{name}".endswith(f"/{RECORDS}{MARKER}.csv")]


def _size(members: list[zipfile.ZipInfo]) -> int:
    return sum(member.file_size for member in members)


def _value(column: Column, cell: str) -> Any:
    if column.optional and not cell:
        return None
    return json.loads(cell) if is_json(column) else spreadsheet.unguard(cell)


def _format_1(records: _Records, about: pd.Series) -> Ledger:
    rows = {name: records.rows(kind, records.text(name)) for name, kind in format_1.TABLES.items()}
    answers = {}
    for upload in rows["uploads"]:
        if upload.kind == "log":
            table = records.answers(upload.step)
            answers[upload.step] = np.zeros(len(table), format_1.ANSWER)
            for name in format_1.ANSWER.names or ():
                answers[upload.step][name] = table[name].astype(format_1.ANSWER[name])
    old = format_1.OldClass(spreadsheet.unguard(about["name"]), int(about["next_id"]), answers, **rows)
    return format_1.converted(old, new_handle())


def _format_2(records: _Records, about: pd.Series) -> Ledger:
    empty = Ledger()
    tables = {}
    for name in about["tables"].split():
        cells = records.text(name)
        rows = records.rows(empty.tables[name].kind, cells)
        versions = map(Version, map(int, cells[STEP]), rows, (cell == "1" for cell in cells[DROPPED]))
        tables[name] = empty.tables[name].with_versions(versions)
    answers = {}
    for log in tables.get("logs", ()):
        table = records.answers(log.step)
        numbers = {name: compact(table[name].astype(dtype).to_numpy()) for name, dtype in COLUMNS.items()}
        choices = tuple(map(spreadsheet.unguard, records.text(f"choices-{log.step}")["text"]))
        answers[log.step] = Answers(**numbers, choices=choices)
    return Ledger(spreadsheet.unguard(about["name"]), int(about["next_id"]), answers).with_tables(tables)


_READERS: dict[int, Callable[[_Records, pd.Series], Ledger]] = {1: _format_1, 2: _format_2}


def _check(ledger: Ledger) -> None:
    if not (ledger.classes and _references_hold(ledger) and _answers_hold(ledger)):
        raise ValueError
    for setting in (*ledger.settings, *ledger.sheet_roles):
        json.loads(setting.value)
    opened = ledger.opened(next(iter(ledger.classes)).id)
    undo.steps(concepts.checked(opened))
    room.classroom(opened)


def _references_hold(ledger: Ledger) -> bool:
    """Whether every row that another points to is there, and no chain of merges comes back to its start."""
    known = {entry.step for entry in ledger.history}
    known.update(row.id for name in IDENTIFIED for row in ledger.tables[name])
    mentioned = {own for table in ledger.tables.values() for row in table for own in ids_in(row)}
    chains = [(row.id, row.merged_into) for row in (*ledger.students, *ledger.concepts)]
    chains += [(asked.id, asked.same_as) for asked in ledger.questions]
    return (
        mentioned <= known
        and all(0 < own < ledger.next_id < _IDS for own in known)
        and nx.is_directed_acyclic_graph(nx.DiGraph([pair for pair in chains if pair[1] is not None]))
    )


def _answers_hold(ledger: Ledger) -> bool:
    tables: dict[str, Any] = {"student": ledger.students, "question": ledger.questions, "sat_in": ledger.classes}
    return all(
        all(own in table for name, table in tables.items() for own in pd.unique(getattr(answers, name)).tolist())
        and ((answers.choice >= NO_CHOICE) & (answers.choice < len(answers.choices))).all()
        and ((answers.points >= 0) & (answers.maximum > 0) & np.isfinite(answers.points + answers.maximum)).all()
        for answers in ledger.answers.values()
    )
