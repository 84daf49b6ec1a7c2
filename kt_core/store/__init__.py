"""Courses that last, in one SQLite file.

`kt_core.records` defines a course's ledger and its edits. `Store` applies them, each in a transaction.
"""

from kt_core.store.errors import DamagedStoreError, StoreError
from kt_core.store.results import Saved
from kt_core.store.store import ClassInfo, Store, shared_store

__all__ = ["ClassInfo", "DamagedStoreError", "Saved", "Store", "StoreError", "shared_store"]
