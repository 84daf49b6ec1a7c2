"""A file's bytes to grids, by what the bytes are: compressed, a workbook, or text."""

import gzip
import io
import zipfile
import zlib

from kt_core.classroom import limits
from kt_core.errors import DataError
from kt_core.importing.files.delimited import read_delimited
from kt_core.importing.files.grid import Grid
from kt_core.importing.files.sequences import from_cells
from kt_core.importing.files.workbooks import mended, read_workbook, require_small_sheets
from kt_core.importing.upload import ReadOptions, Source, Upload

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def read_grids(source: Source, options: ReadOptions) -> tuple[str, list[Grid]]:
    """The file's name, and a grid for each sheet that has something in it."""
    upload = Upload.of(source)
    try:
        upload = _unpacked(upload)
    except DataError:
        raise
    except _DAMAGE:
        raise DataError(f"{upload.name}: the file is damaged, cut short or locked. Download it again.") from None
    grids = read_workbook(upload) if is_workbook(upload) else [read_delimited(upload, options)]
    if not (grids := [grid for grid in grids if any(map(any, grid.head))]):
        raise DataError(f"{upload.name}: the file is empty. Download or save it again.")
    return upload.name, [from_cells(grid, upload.name) for grid in grids]


def is_workbook(upload: Upload) -> bool:
    return upload.content.startswith((_ZIP, _OLD_EXCEL))


def _unpacked(upload: Upload) -> Upload:
    """A compressed table, unpacked; a workbook, as it is. Either way its size has been checked."""
    if upload.content.startswith(_GZIP):
        return Upload(upload.name, _text_only(_gunzip(upload), upload.name))
    if not upload.content.startswith(_ZIP):
        return upload
    with zipfile.ZipFile(io.BytesIO(upload.content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        remedy = "Save the sheet with the marks as a CSV"
        limits.require_within(size, limits.UNPACKED_WORKBOOK_BYTES, "bytes when unpacked", upload.name, remedy)
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in archive.infolist()):
            raise zipfile.BadZipFile
        if _WORKBOOK_PARTS & set(archive.namelist()):
            upload = Upload(upload.name, mended(upload.content))
            require_small_sheets(zipfile.ZipFile(io.BytesIO(upload.content)), upload.name)
            return upload
        # Google Forms hands out its CSV in a zip.
        parts = [part for part in archive.infolist() if not part.is_dir() and "__MACOSX" not in part.filename]
        if len(parts) != 1:
            raise DataError(f"{upload.name}: this zip holds {len(parts):,} files. Unzip it and give the files in it.")
        with archive.open(parts[0]) as part:
            return Upload(upload.name, _text_only(part.read(size), upload.name))


def _gunzip(upload: Upload) -> bytes:
    # The size in the trailer refuses most large files at once. It may lie, so the bytes are counted before being kept.
    size = int.from_bytes(upload.content[-4:], "little")
    with gzip.open(io.BytesIO(upload.content)) as stream:
        counted = 0
        if size > len(upload.content) * 1032:  # more than deflate can pack: the file was cut short
            size = 0
        while max(size, counted) <= limits.FILE_BYTES and (block := stream.read(1 << 20)):
            counted += len(block)
    remedy = "Split it by class or by term"
    limits.require_within(max(size, counted), limits.FILE_BYTES, "bytes when unpacked", upload.name, remedy)
    return gzip.decompress(upload.content)


def _text_only(content: bytes, name: str) -> bytes:
    if content.startswith((_GZIP, _ZIP, _OLD_EXCEL)):
        raise DataError(f"{name}: there is a workbook or another archive inside. Unpack it and give that file.")
    return content
