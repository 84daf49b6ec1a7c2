"""The course's text model, and the vectors that it has already worked out."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd

from kt_core.dashboard.state.jobs import Job
from kt_core.models.threads import loading
from kt_core.records import settings
from kt_core.records.ledger import Ledger
from kt_core.store import Store, StoreError
from kt_core.suggesting import text

SETTING = "text_model"
_VECTORS = "concept-vectors"
_PATIENCE = 0.35  # seconds that a click waits for the model
_MOST_REMEMBERED = 10_000


class NotReady(Exception):
    """The model is still reading. It goes on, and will have these texts at a later click."""


def chosen(ledger: Ledger) -> str | None:
    name = settings.get(ledger, SETTING)
    if name is None:
        return text.default_model()
    return name if name in text.OFFERS and text.local_folder(name) else None


def for_questions(ledger: Ledger) -> text.Embed | None:
    """Raises `NotReady` where it would keep the page waiting."""
    model = chosen(ledger)
    return None if model is None else _reader(model)


class _Reader:
    def __init__(self, model: str) -> None:
        self._model = model
        self._known: dict[int, np.ndarray] = {}
        self._job: Job | None = None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        known = self._known
        if new := list({own: None for own in texts if hash(own) not in known}):
            if self._job is not None and self._job.running:
                raise NotReady
            self._job = Job(lambda _: known.update(zip(map(hash, new), self._read(new), strict=True)))
            if not self._job.wait(_PATIENCE) or self._job.error:
                raise NotReady
        return np.array([known[hash(own)] for own in texts])

    def _read(self, texts: list[str]) -> np.ndarray:
        _import_alone()
        return text.embed(texts, self._model, tokens=text.QUESTION_TOKENS)


_reader = cache(_Reader)


def kept_vectors(store: Store, class_id: str, model: str, report: text.Report, texts: Sequence[str]) -> np.ndarray:
    """`text.embed` for concepts, kept with the class between runs, so that the model reads only what is new."""
    key = text.edition(model, text.CONCEPT_TOKENS)
    saved = store.result(class_id, _VECTORS)
    known = {}
    if saved is not None and saved.key == key:
        with np.load(io.BytesIO(saved.content)) as arrays:
            known = dict(zip(arrays["hashes"], arrays["vectors"], strict=True))
    hashes = pd.util.hash_array(np.array(texts, object))
    if new := {code: own for code, own in zip(hashes, texts, strict=True) if code not in known}:
        _import_alone()
        known.update(zip(new, text.embed(list(new.values()), model, report).astype(np.float16), strict=True))
    vectors = np.array([known[code] for code in hashes])
    if new or known.keys() != set(hashes):
        content = io.BytesIO()
        np.savez(content, hashes=hashes, vectors=vectors)
        with suppress(StoreError):  # on a full disk, suggestions can still be shown
            store.save_result(class_id, _VECTORS, key, content.getvalue(), store.revision(class_id))
    return vectors.astype(np.float32)


def _import_alone() -> None:
    with loading:
        import_module("sentence_transformers")
