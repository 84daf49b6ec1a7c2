"""Fitted models and other results, which only save time.

Each is a file of its own, so that damage to one costs a refit and nothing more, and backups stay small.
"""

import hashlib
import json
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from kt_core.store.folder import drafting, make_private

_SUBFOLDER = "trellis-results"
_CHECKSUM_BYTES = 4


class Saved(NamedTuple):
    key: str  # says which data and settings it came from
    content: bytes


def read(folder: Path, course_id: str, slot: str) -> Saved | None:
    """One that is damaged is as good as absent."""
    try:
        data = _path(folder, course_id, slot).read_bytes()
    except OSError:
        return None
    body = data[_CHECKSUM_BYTES:]
    if not body or data[:_CHECKSUM_BYTES] != _checksum(body):
        return None
    key, _, content = body.partition(b"\n")
    return Saved(json.loads(key), content)


def write(folder: Path, course_id: str, slot: str, saved: Saved) -> None:
    make_private(folder / _SUBFOLDER)
    body = json.dumps(saved.key).encode() + b"\n" + saved.content
    with drafting(_path(folder, course_id, slot)) as draft:
        draft.write_bytes(_checksum(body) + body)


def keep_only(folder: Path, course_ids: Collection[str]) -> None:
    for path in (folder / _SUBFOLDER).glob("*.result*"):
        if path.name.partition("-")[0] not in map(_short_hash, course_ids):
            path.unlink()


def _path(folder: Path, course_id: str, slot: str) -> Path:
    return folder / _SUBFOLDER / f"{_short_hash(course_id)}-{_short_hash(slot)}.result"


def _short_hash(text: str) -> str:
    """Safe in a file's name on any system."""
    return hashlib.blake2s(text.encode(), digest_size=8).hexdigest()


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)
