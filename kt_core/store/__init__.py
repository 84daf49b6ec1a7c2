"""Classes that last, in one SQLite file.

`ledger` defines what is kept about a class, the other modules are functions from one ledger to the next, and `Store`
applies them, each in a transaction.
"""

from kt_core.store.database import StoreError
from kt_core.store.store import ClassInfo, Saved, Store, shared_store

__all__ = ["ClassInfo", "Saved", "Store", "StoreError", "shared_store"]
