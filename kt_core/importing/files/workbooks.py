"""xlsx, xls and ods files to grids."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from kt_core.errors import DataError
from kt_core.importing.files.grid import Grid, column_number, require_area
from kt_core.importing.upload import Upload

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_ROW = re.compile(rb"""<row\s[^<>]*?\br=["'](\d{1,9})["'][^<>]*(?<!/)>(?:[^<]++|<(?!/?row\b))*+</row>""")
_STRAY_ROWS = 1_000
_MENDED_BYTES = 5_000_000  # of a sheet's XML: a class's is far smaller
_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*)?>")
_ODS_REPEAT = re.compile(rb"""-repeated=["'](\d{1,18})""")


def read_workbook(upload: Upload) -> list[Grid]:
    """The visible sheets. A formula gives the value that was saved with it."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(upload.content))
        grids, cells = [], 0
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                cells += (last_row + 1) * (last_column + 1)
                require_area(cells, 1, upload.name)
                grids.append(_grid(sheet, upload.name))
    except (DataError, KeyboardInterrupt):
        raise
    except PasswordError:
        raise DataError(f"{upload.name}: the workbook has a password. Save a copy without one.") from None
    except BaseException:  # a damaged file can make the Rust reader panic, and a panic is not an Exception
        raise DataError(f"{upload.name}: this is not a workbook, or it is damaged. Save it as xlsx or CSV.") from None
    return grids


def _grid(sheet: Any, source: str) -> Grid:
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    cells = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
    rows = [[*margin, *map(_text, row)] if row.count("") < len(row) else [] for row in cells]
    return Grid.of_rows(rows, source, sheet.name)


def mended(content: bytes) -> bytes:
    """A zipped workbook, without what would make the reader refuse it or take seconds over it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        small = (part.filename for part in archive.infolist() if part.file_size < _MENDED_BYTES)
        parts = {name: archive.read(name) for name in small if re.search(r"^content.xml|sheets/[^/]*.xml$", name)}
        changed = {name: new for name, old in parts.items() if (new := _mended_sheet(old)) != old}
        if not changed:
            return content
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, changed.get(name) or archive.read(name))
    return buffer.getvalue()


def _mended_sheet(xml: bytes) -> bytes:
    """A lone cell far under the rest is no part of the table. Auto Multiple Choice writes numbers that are ""."""
    rows = [(int(row[1]), row) for row in _ROW.finditer(xml) if _FILLED_CELL.search(row[0])]
    gaps = (place for place in range(1, len(rows)) if rows[place][0] - rows[place - 1][0] > _STRAY_ROWS)
    far = [row for _, row in rows[next(gaps, len(rows)) :]]
    if far and all(len(_FILLED_CELL.findall(row[0])) == 1 for row in far):
        xml = xml[: far[0].start()] + xml[far[-1].end() :]
    return xml.replace(b' office:value=""', b"")


def require_small_sheets(archive: zipfile.ZipFile, source: str) -> None:
    """The reader allocates every cell up to the farthest filled one, so a tiny file could ask for all the memory."""
    for part in archive.infolist():
        height = width = 0
        extents = _ods_extents if part.filename == "content.xml" else _xlsx_extents
        for rows, columns in extents(_blocks(archive, part)):
            height, width = max(height, rows), max(width, columns)
            require_area(height, width, source)


def _blocks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The part's bytes, cut between tags. Reading to the end also proves that its stated size is true."""
    with archive.open(part) as stream:
        rest = b""
        while block := stream.read(1 << 22):
            whole, bracket, tail = (rest + block).rpartition(b"<")
            rest = (bracket + tail)[: 1 << 16]
            yield whole
        yield rest


def _xlsx_extents(blocks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    for block in blocks:
        if cells := _FILLED_CELL.findall(block):
            letters, rows = (set(part) for part in zip(*cells, strict=True))
            yield max(int(row[:18]) for row in rows), max(column_number(own[:9].decode().upper()) for own in letters)


def _ods_extents(blocks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    row = column = 0
    for block in blocks:
        for tag, attributes in _ODS_PART.findall(block):
            repeat = int(match[1]) if (match := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                row = 0
            elif tag == b"table-row":
                row, column = row + repeat, 0
            else:
                column += repeat
                if b"value" in attributes or b"formula" in attributes:
                    yield row, column


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that a spreadsheet keeps: 7.0 is "7", and 0.1 + 0.2 is "0.3"
    if isinstance(cell, str | int | dt.date | dt.time | dt.timedelta):
        return str(cell)
    return str(getattr(cell, "value", "#VALUE!"))
