"""A class's settings, and the column mappings that it remembers."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from kt_core.classroom.names import fold
from kt_core.importing import ColumnForm, ColumnMapping
from kt_core.store.ledger import Ledger, Setting


def get(ledger: Ledger, name: str, default: Any) -> Any:
    return next((json.loads(row.value) for row in ledger.settings if row.name == name), default)


def put(ledger: Ledger, name: str, value: Any) -> Ledger:
    return ledger.having(settings=_with(ledger.settings, name, value))


def remember_mapping(ledger: Ledger, form: ColumnForm, mapping: ColumnMapping) -> Ledger:
    value = {"saved": time.time(), "columns": asdict(mapping)}
    return ledger.having(mappings=_with(ledger.mappings, form.signature, value))


def latest_mapping(ledgers: Sequence[Ledger], form: ColumnForm) -> ColumnMapping | None:
    """The newest of several classes' mappings, spelt as this file spells its headings."""
    values = [row.value for ledger in ledgers for row in ledger.mappings if row.name == form.signature]
    if not values:
        return None
    columns = max(map(json.loads, values), key=lambda value: value["saved"])["columns"]
    spelt = {fold(column): column for column in form.columns}

    def respell(own: Any) -> Any:
        return tuple(map(respell, own)) if isinstance(own, list) else spelt.get(fold(own), own) if own else ""

    return ColumnMapping(**{role: respell(own) for role, own in columns.items()})


def _with(rows: Sequence[Setting], name: str, value: Any) -> list[Setting]:
    text = json.dumps(value, ensure_ascii=False, default=np.generic.item)
    return list(map(Setting._make, (dict(rows) | {name: text}).items()))
