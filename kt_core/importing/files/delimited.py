"""CSV and its relatives to a grid. CleverCSV finds the separator, and Arrow cuts the rows."""

import re
from collections import Counter
from csv import reader as plain_rows
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pyarrow import csv

from kt_core.classroom import limits
from kt_core.errors import DataError, excerpt, listed
from kt_core.importing.files import sequences
from kt_core.importing.files.encodings import UNICODE, encoding_of
from kt_core.importing.files.grid import HEAD_ROWS, Grid, require_area
from kt_core.importing.upload import ReadOptions, Upload

_SAMPLE_BYTES = 40_000
_BLOCK_BYTES = 1 << 23  # also the longest row
_FENCES = re.compile(rb"\A```\w*|```\s*\Z")  # round a table that was copied from a chat


def read_delimited(upload: Upload, options: ReadOptions) -> Grid:
    name, content = upload.name, upload.content
    lines = max(content.count(b"\n"), content.count(b"\r"))
    limits.require_within(lines - 1, limits.ROWS, "rows", name, "Split it by class or by term")
    encoding = encoding_of(upload, options.encoding)
    if encoding not in ("ascii", "utf-8"):
        content = content.decode(encoding, "replace").lstrip("\ufeff").encode()
    if re.match(rb"\s*<(!doctype|html|\?xml|table)", content, re.IGNORECASE):
        raise DataError(f"{name}: this is a web page, not a table. Download the results as CSV or xlsx.")
    if content.startswith(b"```"):
        content = _FENCES.sub(b"", content)
    grid = sequences.from_lines(content, name) or _cut(content, options.separator, lines, name)
    return grid if encoding in UNICODE else replace(grid, notes={_as_read(content, encoding): "encoding"})


def _as_read(content: bytes, encoding: str) -> str:
    cells = re.split(r'[,;\t"\r\n]', content[:_SAMPLE_BYTES].decode(errors="ignore"))
    shown = [excerpt(cell.strip(), 30) for cell in dict.fromkeys(cells) if not cell.isascii()][:3]
    gives = f", which gives {listed(shown)}" if shown else ""
    return f"The text was read as {encoding}{gives}. If names look wrong, choose another encoding (--encoding)."


def _separator(sample: str) -> str:
    if declared := re.match(r'"?sep=(.)', sample, re.IGNORECASE):
        return declared[1]
    offered = ",;\t|" + (" " if re.match(r'("[^"\n]*" )+"', sample) else "")  # R's write.table uses spaces
    offered = "".join(own for own in offered if _cuts_evenly(sample, own)) or offered
    return offered if len(offered) == 1 else _most_consistent(sample, offered)


def _most_consistent(sample: str, offered: str) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    scores = ConsistencyDetector().compute_consistency_scores(sample, [SimpleDialect(own, '"', "") for own in offered])
    return max(scores, key=lambda dialect: (scores[dialect].Q or 0, dialect.delimiter == ",")).delimiter or ","


def _cuts_evenly(sample: str, separator: str) -> bool:
    """Into several columns. CleverCSV alone may prefer a character that cuts a few rows into more."""
    whole_rows = list(plain_rows(sample.splitlines(), delimiter=separator))[:-1]
    widths = {len(row) for row in whole_rows if row}
    return len(widths) == 1 and widths != {1}


def _cut(content: bytes, chosen: str | None, lines: int, source: str) -> Grid:
    content = content or b"\n"
    sample = content[:_SAMPLE_BYTES].decode(errors="ignore").replace("\0", "")
    separator = chosen or _separator(sample)
    if len(separator) != 1 or separator in '"\r\n\0' or not separator.isascii():
        raise DataError(f"{source}: {excerpt(separator)} cannot separate columns. Choose a comma, semicolon or tab.")
    if f'{separator} "' in sample and not re.search(rf"{re.escape(separator)}\S", sample.partition("\n")[0]):
        content = content.replace(f'{separator} "'.encode(), f'{separator}"'.encode())  # typed with spaces
    # Research tools write tabs and never quote.
    quoted = separator != "\t" or not any(line.count('"') % 2 for line in sample.splitlines()[:-1]) or '"\t' in sample
    parser = _Parser(separator, quoted, source)
    widths = Counter(row.actual_columns for row in parser.rows(sample.encode(), 1)[1])
    usual = max(widths, key=widths.__getitem__, default=1)
    require_area(1, max(widths, default=1), source)
    table, ragged = parser.rows(content, usual)
    swallowed = len(table) + len(ragged) < lines + (not content.endswith((b"\n", b"\r")))
    if quoted and (swallowed or content[-_SAMPLE_BYTES:].splitlines()[-1].count(b'"') % 2):
        _require_closed_quotes(content, separator, source)
    lengths = {row.number: row.actual_columns for row in ragged}
    columns = parser.put_back(table, ragged).columns
    if lengths == {1: usual - 1} and re.match(r'".*"\r?\n"', sample):  # R writes no heading over its row names
        return _cut(separator.encode() + content, separator, lines, source)
    return Grid.of_columns(columns, lengths=[lengths.get(row + 1, usual) for row in range(HEAD_ROWS)])


class _Parser:
    def __init__(self, separator: str, quoted: bool, source: str) -> None:
        self.separator = separator
        self.quoted = quoted
        self.source = source

    def rows(self, content: bytes, width: int) -> tuple[pa.Table, list[csv.InvalidRow]]:
        """The rows that have this many cells, and the others."""
        ragged: list[csv.InvalidRow] = []
        names = [str(column) for column in range(width)]
        parsing = csv.ParseOptions(
            delimiter=self.separator,
            quote_char='"' if self.quoted else False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=lambda row: ragged.append(row) or "skip",  # type: ignore[func-returns-value]
        )
        try:
            table = csv.read_csv(
                pa.BufferReader(content if content.endswith((b"\n", b"\r")) else content + b"\n"),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
                parsing,
                csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            _require_closed_quotes(content, self.separator, self.source)
            raise DataError(f"{self.source}: a row is too long, or is not text. Save the table as CSV UTF-8.") from None
        return table, ragged

    def put_back(self, table: pa.Table, ragged: list[csv.InvalidRow]) -> pa.Table:
        """Arrow takes rows of one length only, so the others are filled out and cut by themselves."""
        if not ragged:
            return table
        width = max(table.num_columns, *(row.actual_columns for row in ragged))
        if width > table.num_columns:
            require_area(len(table), width - table.num_columns, self.source)
        require_area(len(ragged), width, self.source)
        filled = "".join(row.text + self.separator * (width - row.actual_columns) + "\n" for row in ragged)
        others = self.rows(filled.encode(), width)[0]
        for column in range(table.num_columns, width):
            table = table.append_column(str(column), pa.repeat("", len(table)))
        own = np.arange(len(table))
        places = [row.number - 1 - before for before, row in enumerate(ragged)]
        return pa.concat_tables([table, others]).take(np.insert(own, places, len(table) + np.arange(len(ragged))))


def _require_closed_quotes(content: bytes, separator: str, source: str) -> None:
    """Arrow lets an open quote swallow the rows after it."""
    ends = re.escape(separator) + r"\r\n"
    cells = rf'(?:[{ends}]|[^"{ends}][^{ends}]*+|"(?:[^"]++|"")*+"(?![^{ends}])|"[^"\r\n]*+"[^{ends}]*+)*+'
    if (sound := re.match(cells.encode(), content)) and sound.end() < len(content):
        row = len(content[: sound.end() + 1].splitlines())
        raise DataError(f'{source}, row {row}: a quote mark (") is not closed at the end of its cell. Close it.')
