"""A ledger's rows and answers as bytes, and back.

A piece names its own columns. A row type can therefore gain a field with a default, and older pieces still open.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from kt_core.classroom.runs import compact
from kt_core.records.answers import COLUMNS, Answers
from kt_core.records.table import Version

_CODEC = "zstd"


def json_bytes(value: object) -> bytes:
    plain = msgspec.to_builtins(value, enc_hook=np.generic.item)
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def typed_rows(kind: Any, columns: Sequence[str], cells: Iterable[Sequence[Any]]) -> tuple[Any, ...]:
    """Rows of `kind`, from cells under these headings. Raises ValueError or TypeError if they do not fit."""
    if tuple(columns) != kind._fields:
        known = [(position, name) for position, name in enumerate(columns) if name in kind._fields]
        cells = [kind(**{name: row[position] for position, name in known}) for row in cells]
    return msgspec.convert(cells, tuple[kind, ...], strict=False)


def pack_versions(kind: Any, versions: Sequence[Version]) -> bytes:
    return json_bytes({"columns": kind._fields, "versions": versions})


def unpack_versions(kind: Any, content: bytes) -> list[Version]:
    piece = json.loads(content)
    steps, cells, dropped = zip(*piece["versions"], strict=True)
    return list(map(Version, steps, typed_rows(kind, piece["columns"], cells), dropped))


def pack_answers(answers: Answers) -> bytes:
    """A line of JSON, then each column compressed. A column with one value throughout is that value alone."""
    columns = []
    packed = []
    for name, dtype in COLUMNS.items():
        values = getattr(answers, name)
        values = np.ascontiguousarray(values[:1] if values.strides == (0,) else values, dtype)
        packed.append(pa.compress(values.data.cast("B"), _CODEC, asbytes=True))
        columns.append([name, dtype, len(values), len(packed[-1])])
    heading = json_bytes({"answers": len(answers), "choices": answers.choices, "columns": columns})
    return b"".join([heading, b"\n", *packed])


def unpack_answers(content: bytes) -> Answers:
    start = content.index(b"\n") + 1
    heading = json.loads(content[:start])
    columns = {}
    for name, dtype, count, length in heading["columns"]:
        raw = pa.decompress(content[start : start + length], count * np.dtype(dtype).itemsize, _CODEC, asbytes=True)
        columns[name] = compact(np.broadcast_to(np.frombuffer(raw, dtype), heading["answers"]))
        start += length
    return Answers(**columns, choices=tuple(heading["choices"]))
