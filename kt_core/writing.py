"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO


@contextmanager
def whole_file(path: str | PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. After any failure, `path` is as it was."""
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()  # a link keeps pointing at the file
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("r+b").close()  # replacing would get round a read-only file's protection
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        error.filename = os.fspath(path)  # the caller has never heard of the draft
        raise
    finally:
        draft.unlink(missing_ok=True)
