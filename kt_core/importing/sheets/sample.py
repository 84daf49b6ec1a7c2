"""The cells by which a sheet's roles are settled."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from kt_core.importing.cells import Texts, mark, signs
from kt_core.importing.roles import Role
from kt_core.importing.sheets import labels
from kt_core.importing.table import Table

_FIRST_ROWS, _LAST_ROWS = 400, 100


class Sample:
    """Every row of a class's sheet. Of a long one, the first and the last rows, and those with a role of their own."""

    def __init__(self, table: Table) -> None:
        self.table = table
        height, columns = table.grid.height, table.grid.columns[: len(table.header)]
        roles = table.row_roles
        self.rows = sorted(
            {*range(min(height, _FIRST_ROWS)), *range(max(height - _LAST_ROWS, 0), height)}
            | {*roles.chosen, *list(roles.found)[:_FIRST_ROWS]}
        )
        self.place = {row: place for place, row in enumerate(self.rows)}
        taken = pa.array(self.rows)
        texts = Texts.of(pa.chunked_array([part for own in columns for part in own.take(taken).chunks], pa.string()))
        self.cells = Texts(texts.codes.reshape(len(columns), len(self.rows)).T, texts.values)
        self.headings = [labels.heading(text) for text in table.header]
        numbered = [bool(own.numbered) for own in self.headings]
        also = signs(self.cells.at(np.s_[table.rows.start - 1 :, numbered]).used())
        self.points = self.cells.numbers(lambda text: also.get(text.lower(), mark(text).points))
        self.numbers = self.cells.numbers()
        self.filled = ~self.cells.blank

    def line(self, row: int) -> list[str]:
        return self.cells.at(self.place[row]).tolist()

    def having(self, role: Role) -> np.ndarray:
        return np.array([self.table.row_roles[row] == role for row in self.rows], bool)

    def stated(self, role: Role, columns: Sequence[int] | None = None) -> list[str]:
        """What the rows with this role say of each column: the first cell that is not blank."""
        lines = [self.line(row) for row in self.table.row_roles.having(role) if row in self.place]
        columns = self.table.columns if columns is None else columns
        return [next(filter(None, (line[column] for line in lines)), "") for column in columns]
