"""The course's text model, and the vectors that it has already worked out."""

import io
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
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
_reading: dict[text.QuestionReader, Job] = {}


class NotReady(Exception):
    """The model is still reading. It goes on, and will have these texts at a later click."""


def chosen(ledger: Ledger) -> str | None:
    name = settings.get(ledger, SETTING)
    if name is None:
        return text.default_model()
    return name if name in text.OFFERS and text.local_folder(name) else None


def for_questions(ledger: Ledger) -> text.Embed | None:
    """Raises `NotReady` where it would keep the page waiting."""
    reader = text.question_reader(chosen(ledger))
    return None if reader is None else partial(_promptly, reader)


def _promptly(reader: text.QuestionReader, texts: Sequence[str]) -> np.ndarray:
    def read(_: Job) -> None:
        _import_alone()
        reader(texts)

    if not reader.knows(texts):
        if reader not in _reading or not _reading[reader].running:
            _reading[reader] = Job(read)
            _reading[reader].wait(_PATIENCE)
        if not reader.knows(texts):
            raise NotReady
    return reader(texts)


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
