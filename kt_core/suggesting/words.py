"""The words of a text, and vectors that count them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.classroom.names import fold
from kt_core.suggesting.text import unit

_FILLER = re.compile(
    "a[mnst]?|about|after|all|also|and|any|are|be|because|been|before|being|between|both|but|by|can|could|do|does|"
    "each|eg|etc|for|from|ha[ds]|have|her?|his|how|i[efnst]|into|its|may|more|most|much|must|my|no[rt]?|o[fnr]|only|"
    "others?|our|out|over|own|same|she|should|so|some|such|than|that|the[mny]?|their|there|these|this|those|through|"
    "to|up|us|very|via|was|we|were|what|when|where|whether|which|while|who|why|will|with|within|without|would|your?"
)
_SHARED_PART = 0.7


def words(passage: str) -> list[str]:
    return re.findall(r"[^\W\d_]{2,}", fold(passage))


def stem(word: str) -> str:
    """Rough enough to serve most European languages."""
    return re.sub(r"(?<=...)(ing|es|s|[aeio])$", "", word)[:7]


def keywords(passage: str) -> dict[str, str]:
    """The words that carry meaning, each under its stem."""
    return {stem(word): word for word in words(passage) if not _FILLER.fullmatch(word)}


def fragments(some: Iterable[str]) -> list[str]:
    """Runs of four characters, which link "graph" with "paragraphs" and need no spaces between words."""
    return [f" {word} "[at : at + 4] for word in some for at in range(len(word) - 1)]


def tfidf(documents: Iterable[Iterable[str] | np.ndarray]) -> sparse.csr_array:
    """[documents, terms]: rows of unit length, in which a rare term weighs more. A term may be given as its hash.

    These are scikit-learn's sublinear weights. Importing it would take longer than a whole set of suggestions.
    """
    terms = [own if isinstance(own, np.ndarray) else np.array(list(own), object) for own in documents]
    columns, vocabulary = pd.factorize(np.concatenate(terms))
    rows = np.repeat(np.arange(len(terms)), [len(own) for own in terms])
    shape = len(terms), max(len(vocabulary), 1)
    table = sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    rarity = 1 + np.log((1 + len(terms)) / (1 + np.bincount(table.indices)))
    table.data = (1 + np.log(table.data)) * rarity[table.indices].astype(np.float32)
    table.data /= np.repeat(np.sqrt(table.power(2).sum(1)), np.diff(table.indptr))
    return table


def centred(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors with most of what they all share taken out, so that "both are mathematics" counts for little."""
    return unit(vectors - _SHARED_PART * vectors.mean(0))
