"""An immutable table that keeps every version of each row, with the step that wrote it."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

Row = TypeVar("Row", bound=tuple[Any, ...])

UNRECORDED = 0  # the step of what is written outside the history, and so cannot be undone


class Version(NamedTuple):
    step: int
    row: Any
    dropped: bool = False


class Table(Generic[Row]):
    """Iterating gives the rows as they stand, in the order of first writing.

    A row's key is its first `key_length` fields: `edges[prerequisite, concept]`, or `papers[id]`.
    """

    def __init__(self, kind: type[Row], key_length: int, versions: Iterable[Version] = ()) -> None:
        self.kind = kind
        self.key_length = key_length
        self.key = itemgetter(*range(key_length))
        self.versions = tuple(versions)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows.values())

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._rows

    def __getitem__(self, key: Hashable) -> Row:
        return self._rows[key]

    def get(self, key: Hashable) -> Row | None:
        return self._rows.get(key)

    def with_versions(self, versions: Iterable[Version]) -> "Table[Row]":
        return Table(self.kind, self.key_length, versions)

    def written(self, step: int, rows: Iterable[Row], dropped: bool = False) -> "Table[Row]":
        """A step keeps only its last version of a row."""
        versions = list(self.versions)
        latest = dict(self._latest)
        for row in rows:
            key = self.key(row)
            position = latest.get(key)
            if position is not None and versions[position].step == step:
                versions[position] = Version(step, row, dropped)
            else:
                latest[key] = len(versions)
                versions.append(Version(step, row, dropped))
        table = self.with_versions(versions)
        table._latest = latest
        return table

    @cached_property
    def _latest(self) -> dict[Hashable, int]:
        """The position of each key's last version."""
        return {self.key(version.row): position for position, version in enumerate(self.versions)}

    @cached_property
    def _rows(self) -> dict[Hashable, Row]:
        versions = self.versions
        return {key: versions[at].row for key, at in self._latest.items() if not versions[at].dropped}
