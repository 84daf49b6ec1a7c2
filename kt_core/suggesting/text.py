"""Sentence embeddings from a model on this machine."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kt_core.errors import DataError, excerpt


class Offer(NamedTuple):
    language: str
    megabytes: int


SMALLEST = "sentence-transformers/all-MiniLM-L6-v2"
OFFERS = {  # the best first
    "sentence-transformers/all-mpnet-base-v2": Offer("English", 439),
    SMALLEST: Offer("English, small and quick", 92),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Offer("Other languages", 485),
}
INSTALL = "pip install sentence-transformers"  # the `text` extra
CONCEPT_TOKENS = 64  # how much of a text is read
QUESTION_TOKENS = 128
_BATCH = 16
_MOST_REMEMBERED = 10_000
_NEEDED = ("model.safetensors", "config.json", "modules.json", "tokenizer.json", "1_Pooling/config.json")
_encoding = threading.Lock()  # an encoder's length limit and its tokenizer serve one thread at a time

Report = Callable[[float], object]
Embed = Callable[[Sequence[str]], np.ndarray]


def extra_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def local_folder(model: str) -> Path | None:
    """Where a complete copy of the model lies, if the extra is installed and there is one."""
    if not extra_installed():
        return None
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        weights = Path(model, _NEEDED[0]) if Path(model).is_dir() else try_to_load_from_cache(model, _NEEDED[0])
    except HFValidationError:
        return None
    if not isinstance(weights, str | Path):
        return None
    folder = Path(weights).parent
    return folder if all((folder / name).is_file() for name in _NEEDED) else None


def default_model() -> str | None:
    """The model that TRELLIS_TEXT_MODEL names ("none" for none), or else the first of `OFFERS` that is downloaded."""
    wanted = os.environ.get("TRELLIS_TEXT_MODEL")
    if not wanted:
        return next((model for model in OFFERS if local_folder(model)), None)
    if wanted.lower() == "none":
        return None
    _require_folder(wanted)
    return wanted


def edition(model: str, tokens: int) -> str:
    """Changes whenever the model may give other vectors."""
    return f"{model} {tokens} {(_require_folder(model) / _NEEDED[0]).stat().st_mtime_ns}"


def embed(texts: Sequence[str], model: str, report: Report | None = None, tokens: int = CONCEPT_TOKENS) -> np.ndarray:
    """[texts, dimensions], of unit length."""
    encoder = _loaded(_require_folder(model))
    by_length = np.argsort([len(text) for text in texts])  # so that a batch needs little padding
    batches = []
    for start in range(0, len(texts), _BATCH):
        if report is not None:
            report(start / len(texts))
        batch = [texts[place] for place in by_length[start : start + _BATCH]]
        with _encoding:
            encoder.max_seq_length = tokens
            batches.append(encoder.encode(batch, show_progress_bar=False))
    return unit(np.concatenate(batches))[np.argsort(by_length)]


def embedder(model: str | None) -> Embed | None:
    """For concepts."""
    return None if model is None else partial(embed, model=model)


class QuestionReader:
    """`embed` for questions. It remembers them, since each paper is compared with the same tagged ones."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._known: dict[int, np.ndarray] = {}  # by hash, since a text may name a child who is later erased

    def knows(self, texts: Sequence[str]) -> bool:
        return all(hash(text) in self._known for text in texts)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if hash(text) not in known]:
            known.update(zip(map(hash, new), embed(new, self._model, tokens=QUESTION_TOKENS), strict=True))
        if len(known) > _MOST_REMEMBERED:
            self._known = {hash(text): known[hash(text)] for text in texts}
        return np.array([known[hash(text)] for text in texts])


@cache
def question_reader(model: str | None) -> QuestionReader | None:
    return None if model is None else QuestionReader(model)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of unit length. A row of zeros stays one."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)


def _require_folder(model: str) -> Path:
    if folder := local_folder(model):
        return folder
    remedy = f"trellis download {model}" if extra_installed() else INSTALL
    raise DataError(f"The text model {excerpt(model, 100)} is not on this machine. Run: {remedy}")


@cache
def _loaded(folder: Path) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    return SentenceTransformer(str(folder), device="cpu", local_files_only=True)
