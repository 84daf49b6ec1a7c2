"""A set of questions or names, read in the several ways by which they are compared."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.classroom.names import remembered
from kt_core.suggesting import notation, word_vectors
from kt_core.suggesting.text import unit
from kt_core.suggesting.words import keywords, stem, tfidf

LONGEST = 800  # characters of a text that are read
_HASH_BASE = np.uint64(1_114_117)  # a prime above every code point


class Reading(NamedTuple):
    glossed: str  # as it would be typed, with the names of its notation after it
    words: list[str]  # those that carry meaning, with the names of its notation
    phrases: np.ndarray  # hashes of the runs of one to three words and signs in its shape
    letters: np.ndarray  # hashes of the runs of two to five characters, as it was written
    ends: np.ndarray  # hashes of the ways in which its shape begins and ends, where the instruction usually is


@remembered
def read(text: str) -> Reading:
    typed = notation.typed(text[:LONGEST])
    shape = notation.shape(typed)
    phrases = [" ".join(shape[at : at + run]) for run in (1, 2, 3) for at in range(len(shape) - run + 1)]
    ends = [" ".join(end) for run in range(1, 7) for end in (["^", *shape[:run]], [*shape[-run:], "$"])]
    glosses = ", ".join(notation.glosses(typed))
    glossed = f"{typed} ({glosses})" if glosses else typed
    words = keywords(glossed)
    return Reading(glossed, list(words.values()), _hashes(phrases), _letter_runs(text[:LONGEST].lower()), _hashes(ends))


class Passages:
    def __init__(self, texts: Sequence[str]) -> None:
        self.readings = [read(text) for text in texts]
        self.vocabulary = list(dict.fromkeys(word for reading in self.readings for word in reading.words))
        self.stems = np.array([stem(word) for word in self.vocabulary], object)
        vectors = word_vectors.summed(self.vocabulary)
        self.word_vectors = unit(vectors)  # [vocabulary, dimensions]
        self.word_weights = np.linalg.norm(vectors, axis=1)  # [vocabulary]: how much each word says
        # [passages, vocabulary]. `tfidf` numbers its terms in the same order.
        self.uses = tfidf(reading.words for reading in self.readings)[:, : len(self.vocabulary)]

    def __len__(self) -> int:
        return len(self.readings)

    @cached_property
    def meanings(self) -> np.ndarray:
        """[passages, dimensions], of unit length."""
        return unit(self.uses @ (self.word_vectors * np.sqrt(self.word_weights)[:, None]))

    @cached_property
    def phrases(self) -> sparse.csr_array:
        return tfidf(reading.phrases for reading in self.readings)

    @cached_property
    def letters(self) -> sparse.csr_array:
        return tfidf(reading.letters for reading in self.readings)

    @cached_property
    def ends(self) -> sparse.csr_array:
        return tfidf(reading.ends for reading in self.readings)

    def nearest(self, other: "Passages") -> np.ndarray:
        """[passages, the other's vocabulary]: how near each passage comes to using each word, from 0 to 1."""
        alike = (self.word_vectors @ other.word_vectors.T).clip(0)
        codes, _ = pd.factorize(np.concatenate([self.stems, other.stems]))
        alike[codes[: len(self.stems), None] == codes[len(self.stems) :]] = 1
        used = np.split(self.uses.indices, self.uses.indptr[1:-1])
        return np.array([alike[words].max(0, initial=0) for words in used])

    def covering(self, other: "Passages") -> np.ndarray:
        """[passages, the other's passages]: the share of each of those that these say too, from 0 to 1."""
        return self.nearest(other) @ other.shares.T

    @cached_property
    def shares(self) -> sparse.csr_array:
        """[passages, vocabulary]: each word's share of what its passage says. One that many have tells less."""
        has = self.uses.sign()
        weights = has * (self.word_weights / np.sqrt(has.sum(0)))
        return sparse.csr_array(weights / weights.sum(1).clip(1e-9)[:, None])


def _hashes(terms: list[str]) -> np.ndarray:
    return pd.util.hash_array(np.array(terms, object), categorize=False)


def _letter_runs(text: str) -> np.ndarray:
    letters = np.fromiter(map(ord, text), np.uint64, len(text))
    runs = [letters]
    for length in (2, 3, 4, 5):
        runs.append(runs[-1][:-1] * _HASH_BASE + letters[length - 1 :])
    return np.concatenate(runs[1:])
