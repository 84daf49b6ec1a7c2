"""All that is kept about one course and its classes. Every edit is a function from one Ledger to the next."""

# ruff: noqa: RUF009 (`_table` returns a field, and not a shared default)

import secrets
import weakref
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from typing import Any, Self, TypeVar

from kt_core.errors import DataError
from kt_core.records import rows
from kt_core.records.answers import Answers
from kt_core.records.table import UNRECORDED, Table

T = TypeVar("T")

EDIT = "edit"  # the kind of every step that is not an upload


def _table(kind: type[Any], key_length: int = 1) -> Any:
    return field(default_factory=lambda: Table(kind, key_length), metadata={"kind": kind})


@dataclass(frozen=True, eq=False, repr=False)
class Ledger:
    name: str = ""  # the course's
    next_id: int = 1  # never reused, so a stale tab cannot hit the wrong row
    answers: Mapping[int, Answers] = field(default_factory=dict)  # by step; it changes only together with `logs`

    history: Table[rows.Entry] = _table(rows.Entry)
    logs: Table[rows.Log] = _table(rows.Log)

    concepts: Table[rows.Concept] = _table(rows.Concept)
    edges: Table[rows.Edge] = _table(rows.Edge, 2)
    decisions: Table[rows.Decision] = _table(rows.Decision, 2)
    papers: Table[rows.Paper] = _table(rows.Paper)
    boundaries: Table[rows.Boundary] = _table(rows.Boundary, 2)
    questions: Table[rows.Asked] = _table(rows.Asked)
    pictures: Table[rows.Picture] = _table(rows.Picture)
    taggings: Table[rows.Tagging] = _table(rows.Tagging, 2)
    difficulties: Table[rows.Difficulty] = _table(rows.Difficulty)
    resources: Table[rows.Resource] = _table(rows.Resource)

    classes: Table[rows.Class] = _table(rows.Class)
    students: Table[rows.Student] = _table(rows.Student)
    listings: Table[rows.Listing] = _table(rows.Listing, 2)
    lookalikes: Table[rows.Lookalikes] = _table(rows.Lookalikes, 2)
    absences: Table[rows.Absence] = _table(rows.Absence, 3)
    sittings: Table[rows.Sitting] = _table(rows.Sitting, 2)
    marks: Table[rows.Mark] = _table(rows.Mark, 2)
    coverage: Table[rows.Coverage] = _table(rows.Coverage, 2)
    lessons: Table[rows.Reteach] = _table(rows.Reteach)
    groups: Table[rows.Group] = _table(rows.Group)
    members: Table[rows.Member] = _table(rows.Member)
    notes: Table[rows.Note] = _table(rows.Note)
    settings: Table[rows.Setting] = _table(rows.Setting, 2)
    sheet_roles: Table[rows.SheetRoles] = _table(rows.SheetRoles)

    # These two say where an edit is being made, and are not stored.
    open_class: int | None = None
    open_step: int = UNRECORDED

    @classmethod
    def for_class(cls, name: str) -> Self:
        """A new course with this one class, which is open."""
        return cls(next_id=2, open_class=1).put(rows.Class(1, name, new_handle()))

    @property
    def class_id(self) -> int:
        """The open class."""
        if self.open_class is None or self.open_class not in self.classes:
            raise DataError("That class is no longer in this course. Reload the page.")
        return self.open_class

    @property
    def uploads(self) -> list[rows.Entry]:
        """Oldest first."""
        return [entry for entry in self.history if entry.kind != EDIT]

    @property
    def tables(self) -> dict[str, Table[Any]]:
        return {name: getattr(self, name) for name in TABLES}

    def opened(self, class_id: int | None) -> Self:
        return replace(self, open_class=class_id)

    def with_ids(self, count: int = 1) -> tuple[Self, int]:
        """The ledger with `count` ids set aside, and the first of them."""
        return replace(self, next_id=self.next_id + count), self.next_id

    def with_tables(self, tables: Mapping[str, Any]) -> Self:
        return replace(self, **tables)

    def put(self, *new: Any) -> Self:
        """Adds rows to their tables. Each takes the place of any row with the same key."""
        return self._written(new, dropped=False)

    def drop(self, *old: Any) -> Self:
        """Takes rows out. For a row that others may refer to, use `references.drop_with_dependents`."""
        return self._written(old, dropped=True)

    def _written(self, some: tuple[Any, ...], dropped: bool) -> Self:
        by_table = defaultdict(list)
        for row in some:
            by_table[_TABLE_OF[type(row)]].append(row)
        tables = {name: getattr(self, name).written(self.open_step, own, dropped) for name, own in by_table.items()}
        return self.with_tables(tables) if tables else self


TABLES: dict[str, Any] = {table.name: table.metadata["kind"] for table in fields(Ledger) if table.metadata}
_TABLE_OF = {kind: name for name, kind in TABLES.items()}


def new_handle() -> str:
    return secrets.token_hex(6)


def derived(*tables: str) -> Callable[[Callable[[Ledger], T]], Callable[[Ledger], T]]:
    """Keeps a reading of these tables for as long as all of them live. Callers share it, so must not change it."""

    def decorate(derive: Callable[[Ledger], T]) -> Callable[[Ledger], T]:
        known: dict[tuple[int, ...], tuple[T, list[weakref.ref[Any]]]] = {}

        @wraps(derive)
        def remembered(ledger: Ledger) -> T:
            inputs = [getattr(ledger, name) for name in tables]
            key = tuple(map(id, inputs))
            if key not in known:
                known[key] = derive(ledger), [weakref.ref(table, lambda _: known.pop(key, None)) for table in inputs]
            return known[key][0]

        return remembered

    return decorate
