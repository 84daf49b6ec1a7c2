"""CSV for people to open in a spreadsheet, in which no name can run as a formula."""

import io
import re
from typing import BinaryIO

import pandas as pd

# Text that already starts with quote marks gains one too, so that `unguard` restores every name exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_ROWS_A_WRITE = 500_000


def guard(text: str) -> str:
    """Puts a quote mark before text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The inverse of `guard`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_csv(table: pd.DataFrame, target: BinaryIO) -> None:
    """Writes `table` as UTF-8, without its index."""
    safe = table.copy(deep=False)
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            safe.isetitem(position, column.astype("category").map(_guard_cell, na_action="ignore"))
    safe.columns = [guard(str(name)) for name in table.columns]
    # Only with this line end does the writer quote a lone carriage return, which would otherwise start a new row.
    safe.to_csv(target, index=False, lineterminator="\r\n", encoding="utf-8", chunksize=_ROWS_A_WRITE)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A download. It starts with the byte order mark, without which Excel garbles accents."""
    buffer = io.BytesIO()
    buffer.write("\ufeff".encode())
    write_csv(table, buffer)
    return buffer.getvalue()


def _guard_cell(value: object) -> object:
    return guard(value) if isinstance(value, str) else value
