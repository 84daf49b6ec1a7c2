"""The file of a saved model or learner: a NumPy .npz of plain arrays, one of which is a JSON header."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from typing import Any, BinaryIO

import numpy as np

from kt_core.classroom import FilePath
from kt_core.errors import DataError
from kt_core.writing import whole_file

FORMAT = 2
_HEADER = "__header__"
_REMEDIES = {"model": "Fit the model again", "learner": "Observe their answers again"}


def write(target: FilePath | BinaryIO, header: dict[str, Any], state: dict[str, np.ndarray]) -> None:
    text = json.dumps(header | {"format": FORMAT}, default=np.generic.item)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **state, **{_HEADER: np.frombuffer(text.encode(), np.uint8)})
    if isinstance(target, str | PathLike):
        with whole_file(target) as file:
            file.write(buffer.getvalue())
    else:
        target.write(buffer.getvalue())


@contextmanager
def opened(source: FilePath | BinaryIO, kind: str = "model") -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """The header and the arrays. A part that the caller then finds missing is reported as damage too."""
    name = str(source) if isinstance(source, str | PathLike) else f"The saved {kind}"
    try:
        with np.lib.npyio.NpzFile(source, allow_pickle=False) as arrays:  # type: ignore[arg-type]
            state = dict(arrays)
        header = json.loads(state.pop(_HEADER).tobytes())
        if header["format"] > FORMAT:
            raise DataError(f"{name} was saved by a newer Trellis. Upgrade Trellis to open it.")
        yield header, state
    except DataError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError(f"{name} is not a Trellis {kind}, or is damaged. {_REMEDIES[kind]}.") from error
