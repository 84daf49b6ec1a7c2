"""What every workbook shares. Every name is stored as text, so none can run as a formula."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

HEADING = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
PERCENT = {"num_format": "0%"}


class Book:
    """An xlsx file in the making. It stays in memory, so that no temporary file holds the marks."""

    def __init__(self) -> None:
        import xlsxwriter

        self._buffer = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._buffer, {"in_memory": True})
        self._looks: dict[tuple[Any, ...], Any] = {}

    def sheet(self, title: str) -> Any:
        return self._book.add_worksheet(title)

    def look(self, **properties: Any) -> Any:
        """An XlsxWriter format."""
        key = tuple(properties.items())
        if key not in self._looks:
            self._looks[key] = self._book.add_format(properties)
        return self._looks[key]

    def write(self, sheet: Any, row: int, column: int, values: Iterable[Any], **look: Any) -> None:
        """Texts and numbers, from this cell to the right. None, NaN and "" leave a cell blank."""
        for place, value in enumerate(values, column):
            if pd.isna(value) or value == "":
                sheet.write_blank(row, place, None, self.look(**look))
            elif not isinstance(value, str):
                sheet.write_number(row, place, value, self.look(**look))
            elif value.startswith("<r>"):  # XlsxWriter would copy this in as raw XML, unless it comes in pieces
                sheet.write_rich_string(row, place, "<", "r", value[2:], self.look(quote_prefix=True, **look))
            else:  # the quote prefix keeps it as text even after someone edits the cell
                sheet.write_string(row, place, value, self.look(quote_prefix=True, **look))

    def table(self, title: str, frame: pd.DataFrame, shares: Sequence[str] = (), first_width: int = 36) -> Any:
        """A sheet with the frame under its column names. `shares` names the columns to show as percentages."""
        sheet = self.sheet(title)
        self.write(sheet, 0, 0, frame.columns, **HEADING)
        for column, (name, values) in enumerate(frame.items()):
            for row, value in enumerate(values, 1):
                self.write(sheet, row, column, [value], **(PERCENT if name in shares else {}))
        sheet.set_column(0, 0, first_width)
        sheet.set_column(1, frame.shape[1], 16)
        sheet.freeze_panes(1, 1)
        return sheet

    def content(self) -> bytes:
        """Finishes the file."""
        self._book.close()
        return self._buffer.getvalue()
