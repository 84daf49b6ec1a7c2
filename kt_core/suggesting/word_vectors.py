"""WordLlama's table of word vectors, which is installed with Trellis and stands in for a text model.

Its two files are read directly, since its own loader configures logging and may download.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from kt_core.classroom.names import remembered
from kt_core.suggesting.text import unit


def pieces(text: str) -> list[int]:
    """Rows of the table. An everyday word is one piece, and a technical one several."""
    return _tokenizer().encode(text.lower(), add_special_tokens=False).ids


def embed(texts: Sequence[str]) -> np.ndarray:
    """[texts, dimensions], of unit length."""
    return unit(summed(texts))


def summed(texts: Sequence[str]) -> np.ndarray:
    """[texts, dimensions]. The more a word says, the longer its vector."""
    return np.array([_vector(text) for text in texts]).reshape(len(texts), _table().shape[1]).astype(np.float32)


@remembered
def _vector(text: str) -> np.ndarray:
    return _table()[pieces(text)].sum(0, np.float32)


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(_file("tokenizers/l2_supercat_tokenizer_config.json"))


@cache
def _table() -> np.ndarray:
    return load_file(_file("weights/l2_supercat_256.safetensors"))["embedding.weight"]


def _file(name: str) -> str:
    return str(distribution("wordllama").locate_file(f"wordllama/{name}"))
