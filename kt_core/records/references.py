"""The ids that rows refer to, found from their types, so that a new table needs no code here."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from kt_core.errors import DataError
from kt_core.records.ledger import TABLES, Ledger
from kt_core.records.rows import Id

# The tables whose rows have an id that others can refer to.
IDENTIFIED = [name for name, kind in TABLES.items() if kind._fields[0] == "id"]


class Column(NamedTuple):
    name: str
    kind: type  # bool, int, float, str or bytes
    optional: bool
    many: bool  # whether it is a tuple of `kind`
    is_id: bool


@cache
def columns(kind: Any) -> list[Column]:
    found = []
    for name, hint in get_type_hints(kind, include_extras=True).items():
        many = get_origin(hint) is tuple
        optional = type(None) in get_args(hint)
        inner = get_args(hint)[0] if many or optional else hint
        found.append(Column(name, int if inner == Id else inner, optional, many, inner == Id))
    return found


@cache
def _id_columns(kind: Any) -> list[Column]:
    return [column for column in columns(kind) if column.is_id]


def ids_in(row: Any) -> Iterator[int]:
    """Every id that the row holds, its own included."""
    for column in _id_columns(row.__class__):
        value = getattr(row, column.name)
        if column.many:
            yield from value
        elif value is not None:
            yield value


def renumbered(row: Any, new: Callable[[int], int]) -> Any:
    changes: dict[str, Any] = {}
    for column in _id_columns(row.__class__):
        value = getattr(row, column.name)
        if value is not None:
            changes[column.name] = tuple(map(new, value)) if column.many else new(value)
    return row._replace(**changes)


def without(row: Any, gone: Collection[int]) -> Any | None:
    """The row with no mention of these ids, or None if it cannot stand without them."""
    changes: dict[str, Any] = {}
    for column in _id_columns(row.__class__):
        value = getattr(row, column.name)
        if column.many:
            if any(own in gone for own in value):
                changes[column.name] = tuple(own for own in value if own not in gone)
        elif value in gone:
            if not column.optional:
                return None
            changes[column.name] = None
    return row._replace(**changes) if changes else row


def drop_with_dependents(ledger: Ledger, gone: Collection[int]) -> Ledger:
    """Drops the rows with these ids and those that cannot stand without them. Other rows stop mentioning them."""
    gone = set(gone)
    while gone:
        pairs = [(row, without(row, gone)) for table in ledger.tables.values() for row in table]
        changed = [(row, left) for row, left in pairs if left is not row]
        ledger = ledger.drop(*(row for row, _ in changed)).put(*(left for _, left in changed if left is not None))
        gone = {row.id for row, left in changed if left is None and row._fields[0] == "id"} - gone
    return ledger


def forgotten(ledger: Ledger, gone: Collection[int]) -> Ledger:
    """As if these ids had never been: no version of any row mentions them, and no undo brings them back."""
    tables = {}
    for name, table in ledger.tables.items() if gone else ():
        left = [version._replace(row=without(version.row, gone)) for version in table.versions]
        if left != list(table.versions):
            tables[name] = table.with_versions(version for version in left if version.row is not None)
    return ledger.with_tables(tables)


def followed(into: Mapping[int, int | None]) -> dict[int, int]:
    """For each id, the one that stands for it once merges are followed."""
    heads = {}
    for own, above in into.items():
        passed = [own]
        while above is not None:
            if above in passed:
                raise DataError("That would leave two records each merged into the other. Undo the later merge first.")
            passed.append(above)
            above = into[above]
        heads[own] = passed[-1]
    return heads


def by_id(ledger: Ledger, values: Mapping[int, Any], dtype: type = np.int32) -> np.ndarray:
    """An array to index with the ledger's ids. Ids that `values` lacks have 0, which no row has."""
    array: np.ndarray = np.zeros(ledger.next_id, dtype)
    array[list(values)] = list(values.values())
    return array
