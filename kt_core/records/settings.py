"""The course's settings, and the roles that the teacher gave to sheets. Neither is in the history."""

import json
import time
from collections.abc import Iterable
from typing import Any

import numpy as np

from kt_core.records.ledger import Ledger
from kt_core.records.rows import Setting, SheetRoles


def get(ledger: Ledger, name: str, default: Any = None) -> Any:
    row = ledger.settings.get((None, name))
    return default if row is None else json.loads(row.value)


def put(ledger: Ledger, name: str, value: Any) -> Ledger:
    """`value` is anything that JSON can hold, except a student's name, which an erasure would miss."""
    return ledger.put(Setting(None, name, _as_json(value)))


def remember_roles(ledger: Ledger, signature: str, value: Any) -> Ledger:
    return ledger.put(SheetRoles(signature, _as_json({"saved": time.time(), "roles": value})))


def roles(ledgers: Iterable[Ledger], signature: str) -> Any:
    """The newest that any of these courses remembers for sheets with these headings, or None."""
    saved = [json.loads(row.value) for ledger in ledgers if (row := ledger.sheet_roles.get(signature))]
    return max(saved, key=lambda value: value["saved"])["roles"] if saved else None


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=np.generic.item)
