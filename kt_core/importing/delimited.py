"""CSV and its relatives to a grid. Python's reader takes ragged, hand-made files, and Arrow's takes large ones."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import chardet
import pyarrow as pa

from kt_core.classroom import limits
from kt_core.errors import DataError, excerpt
from kt_core.importing.grid import HEAD_ROWS, Grid, require_area
from kt_core.importing.upload import ReadOptions, Upload

SEPARATORS = "\t;|,"  # in a tie the first wins, since commas also turn up in names and decimals
LARGE_BYTES = 1_000_000

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
CODE_PAGES = {
    "cp1252": "Western European", "cp1250": "Central European", "cp1254": "Turkish", "cp1257": "Baltic",
    "cp1251": "Cyrillic", "cp1253": "Greek", "cp1255": "Hebrew", "cp1256": "Arabic", "cp874": "Thai",
    "cp932": "Japanese", "cp949": "Korean", "gb18030": "Chinese, simplified", "big5": "Chinese, traditional",
    "mac-roman": "Western European, Mac", "cp850": "Western European, MS-DOS",
}  # fmt: skip
# Offered the last three, chardet gives them to Windows-1252 class lists too.
_DETECTED = tuple(CODE_PAGES)[:-3]
_CODE_FENCE = re.compile(r"\A```\w*|```\s*\Z")  # round a table that was copied from a chat
_SAMPLE_ROWS = 2 * HEAD_ROWS
_MOST_RAGGED_ROWS = 2_000

csv.field_size_limit(max(csv.field_size_limit(), 10 * LARGE_BYTES))  # an essay with a pasted image is one cell


def read_delimited(upload: Upload, options: ReadOptions) -> Grid:
    name, content = upload.name, upload.content
    lines = max(content.count(b"\n"), content.count(b"\r"))
    limits.require_within(lines - 1, limits.ROWS, "rows", name, "Split it by class or by term")
    if (encoding := _encoding(upload, options.encoding)) is None:
        raise DataError(f"{name}: this is not a table. Give a CSV, TSV, xlsx, xls or ods file.")
    text = content[:LARGE_BYTES].decode(encoding, "replace").lstrip("\ufeff")
    if re.match(r"\s*<(!doctype|html|\?xml|table)", text, re.IGNORECASE):
        raise DataError(f"{name}: this is a web page, not a table. Download the results as CSV or xlsx.")
    separator = options.separator or _separator(text)
    if len(separator) != 1 or separator in '"\r\n' or not separator.isascii():
        raise DataError(f"{name}: {excerpt(separator)} cannot separate columns. Choose a comma, semicolon or tab.")
    grid = _read_large(upload, encoding, separator, text) if len(content) > LARGE_BYTES else None
    if grid is None:
        require_area(max(lines, content.count(separator.encode())), 1, name)
        text = _CODE_FENCE.sub("", content.decode(encoding, "replace").lstrip("\ufeff"))
        grid = Grid.of_rows(_rows(text, separator, name), name)
    return replace(grid, encoding="" if encoding.lower().startswith(("utf", "ascii")) else encoding)


def _encoding(upload: Upload, chosen: str | None) -> str | None:
    """None for bytes that are not text."""
    content, pages = upload.content, (chosen,) if chosen else _DETECTED
    try:
        return chardet.detect(
            content, max_bytes=len(content) + 1, include_encodings=_UNICODE + pages, no_match_encoding=pages[0]
        )["encoding"]
    except ValueError:
        raise DataError(f"{upload.name}: {excerpt(chosen)} is not an encoding. Try one such as cp1250.") from None


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(text: str) -> str:
    """The one that cuts most rows into the same number of cells, without cutting through quotes."""
    if declared := re.match(r'"?sep=(.)', text, re.IGNORECASE):
        return declared[1]

    def evenness(separator: str) -> float:
        rows = list(islice(_reader(text, separator), _SAMPLE_ROWS))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, even = max(widths.items(), key=lambda item: item[1], default=(0, 0))
        cut_quotes = sum(any(cell.count('"') % 2 for cell in row) for row in rows)
        # Titles and short rows can cost a semicolon a few rows, but stray semicolons seldom line up three wide.
        bonus = 1.5 if separator != "," and width > 2 and len(next(row for row in rows if len(row) > 1)) >= width else 1
        return bonus * (even + widths.total() - cut_quotes / 2)

    return max((separator for separator in SEPARATORS if separator in text), key=evenness, default=",")


def _rows(text: str, separator: str, source: str, first: int = 1) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(_reader(text, separator, strict=True))
    except csv.Error:
        # A stray quote is harmless unless it swallows the rows after it.
        lines = list(io.StringIO(text, newline=""))
        limits.require_within(max(map(len, lines)), csv.field_size_limit(), "characters in a row", source, "Split it")
        if not any(line.count('"') % 2 for line in lines):
            return [next(_reader(line, separator)) for line in lines]
        if separator == "\t" and not re.search(r'"\t"', text):  # research tools write tabs and never quote
            return [line.rstrip("\r\n").split("\t") for line in lines]
        raise _unclosed_quote(source, first + len(rows)) from None
    return rows


def _unclosed_quote(source: str, row: int) -> DataError:
    return DataError(f'{source}, row {row}: a quote mark (") is not closed at the end of its cell. Remove or close it.')


def _read_large(upload: Upload, encoding: str, separator: str, start: str) -> Grid | None:
    """None for a file that is too irregular for Arrow."""
    from pyarrow import csv as arrow

    sample = list(islice(_reader(start, separator), _SAMPLE_ROWS))
    require_area(1, max(map(len, sample), default=0), upload.name)
    if len(sample) < 3 or f'{separator} "' in start:
        return None
    names = [str(column) for column in range(Counter(len(row) or 1 for row in sample).most_common(1)[0][0])]
    ragged: list[tuple[int, str]] = []

    def set_aside(row: arrow.InvalidRow) -> str:
        ragged.append((row.number, row.text))
        return "skip" if len(ragged) <= _MOST_RAGGED_ROWS else "error"

    content = upload.content
    if encoding.lower() not in ("ascii", "utf-8", "utf-8-sig"):
        content = content.decode(encoding, "replace").encode()
    try:
        table = arrow.read_csv(
            pa.BufferReader(content),
            arrow.ReadOptions(column_names=names, use_threads=False, block_size=1 << 23),
            arrow.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if b'"' in content and _swallows_rows(table, separator):
        return None
    columns = _with_ragged_rows(table, ragged, separator, upload.name)
    return Grid(columns, Grid.of_rows(sample[:HEAD_ROWS], upload.name).head)


def _swallows_rows(table: pa.Table, separator: str) -> bool:
    """Whether some cell holds what looks like a whole row, as one does after a quote that was never closed."""
    import pyarrow.compute as pc

    row = rf"[\r\n]([^\r\n]*{re.escape(separator)}){{{min(table.num_columns - 1, 50)}}}"
    return any(pc.any(pc.match_substring_regex(column, row)).as_py() for column in table.columns)


def _with_ragged_rows(
    table: pa.Table, ragged: list[tuple[int, str]], separator: str, source: str
) -> list[pa.ChunkedArray]:
    """The table's columns with the rows that Arrow set aside put back in their places."""
    if not ragged:
        return list(table.columns)
    rows = [next(iter(_rows(text, separator, source, number)), []) for number, text in ragged]
    odd = Grid.of_rows([*rows, [""] * table.num_columns], source).columns
    blank = pa.chunked_array([pa.repeat("", len(table) if len(odd) > table.num_columns else 0)])
    columns = []
    for position, own in enumerate(odd):
        regular = table.column(position) if position < table.num_columns else blank
        chunks, done = [], 0
        for count, (number, _) in enumerate(ragged):
            chunks += regular[done : number - 1 - count].chunks + own[count : count + 1].chunks
            done = number - 1 - count
        columns.append(pa.chunked_array(chunks + regular[done:].chunks, pa.string()))
    return columns
