"""A whole course as plain CSVs in one zip.

The files at the top show it as it stands, for any program to read. Those under records/ hold the ledger, history
included, and are the only ones that `restoring` reads.
"""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import pandas as pd

from kt_core import spreadsheet
from kt_core.records import concepts, graph, room, roster
from kt_core.records.answers import COLUMNS
from kt_core.records.ledger import Ledger
from kt_core.records.references import Column, columns
from kt_core.records.table import Table
from kt_core.store.pieces import json_bytes
from kt_core.store.tables import FORMAT

RECORDS = "records/"
MARKER = "class"  # every format has records/class.csv, which says what the format is
STEP = "written_in"
DROPPED = "dropped"


def export(ledger: Ledger) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, table in _as_it_stands(ledger):
            archive.writestr(f"{name}.csv", spreadsheet.csv_bytes(table))
        for name, table in _records(ledger):
            archive.writestr(f"{RECORDS}{name}.csv", spreadsheet.csv_bytes(table))
    return buffer.getvalue()


def is_json(column: Column) -> bool:
    """Whether a cell holds the column's value as JSON, since plain text could not."""
    return column.many or column.kind is bytes


def _as_it_stands(ledger: Ledger) -> Iterator[tuple[str, pd.DataFrame]]:
    if (course := room.classroom(ledger)) is not None:
        labels = pd.Categorical([source.label for source in course.sources])
        answers = course.answers().assign(question=labels[course.question])
        yield "responses", answers.drop(columns="credit")
        quizzes = pd.Index([source.key[0] for source in course.sources])
        question = course.questions.get_indexer(course.qmatrix().question)
        qmatrix = course.qmatrix().assign(question=labels[question], quiz=quizzes[question])
        yield "qmatrix", qmatrix.loc[qmatrix.concept.isin(concepts.names(ledger)), ["quiz", "question", "concept"]]
    yield "prerequisites", graph.edge_table(ledger)
    yield "concepts", concepts.described(ledger, concepts.names(ledger))
    names = room.class_names(ledger)
    yield "roster", pd.concat(roster.table(ledger.opened(own)).assign(**{"class": names[own]}) for own in names)


def _records(ledger: Ledger) -> Iterator[tuple[str, pd.DataFrame]]:
    tables = {name: table for name, table in ledger.tables.items() if table.versions}
    about = {"format": FORMAT, "name": ledger.name, "next_id": ledger.next_id, "tables": " ".join(tables)}
    yield MARKER, pd.DataFrame([about])
    for name, table in tables.items():
        yield name, _versions(table)
    for step, answers in ledger.answers.items():
        yield f"answers-{step}", pd.DataFrame({name: getattr(answers, name) for name in COLUMNS}, copy=False)
        yield f"choices-{step}", pd.DataFrame({"choice": range(len(answers.choices)), "text": answers.choices})


def _versions(table: Table[Any]) -> pd.DataFrame:
    cells = {
        STEP: [version.step for version in table.versions],
        DROPPED: [int(version.dropped) for version in table.versions],
    }
    kind: Any = table.kind
    for position, column in enumerate(columns(kind)):
        cells[column.name] = [_cell(column, version.row[position]) for version in table.versions]
    return pd.DataFrame(cells, dtype=object)


def _cell(column: Column, value: Any) -> Any:
    if value is None:
        return None
    if is_json(column):
        return json_bytes(value).decode()
    return int(value) if column.kind is bool else value
