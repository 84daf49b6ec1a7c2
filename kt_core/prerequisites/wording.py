"""What names and descriptions say about a pair of concepts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.classroom.names import fold
from kt_core.suggesting import word_vectors
from kt_core.suggesting.text import Embed
from kt_core.suggesting.words import centred, fragments, keywords, tfidf, words

# For a slice of the concepts: each signal as [those concepts, every possible prerequisite], or a row that fits all.
Signals = dict[str, np.ndarray]

_GLOSSARY, _BASIC = re.compile(r"\bvocab"), re.compile(r"\b(intro|basic|simple\b|what (is|are)\b)")
_LONGEST_SERIES = 9  # a longer run of numbers, such as "Skill 1" to "Skill 80", is a set of labels
_ROWS_A_BLOCK = 200


class Wording:
    def __init__(self, concepts: pd.DataFrame, embed: Embed | None) -> None:
        names, descriptions = concepts.concept.map(without_aside).tolist(), concepts.description.tolist()
        whole = [f"{name}. {more}" if more else name for name, more in zip(names, descriptions, strict=True)]
        self.name_words, self.all_words = _telling(map(keywords, names)), _telling(map(keywords, whole))
        self.uses = Counter(stem for own in self.all_words for stem in own)
        self._letters = tfidf(fragments(own.values()) for own in self.all_words)
        self._described = concepts.description.ne("").to_numpy(np.float32)
        both = tfidf([*self.all_words, *self.name_words])
        self._whole, self._titles = both[: len(names)], both[len(names) :].power(2)
        self._basic = np.array([_introductory(fold(name)) for name in names], np.float32)
        # Likeness counts for more in a long list, where there are more rivals to stand out from.
        self.emphasis = float(np.clip(np.log(len(names)) / 3.5, 0.7, 1.7))
        self._previous = _previous_in_series(concepts.concept)
        blocks = (slice(start, start + _ROWS_A_BLOCK) for start in range(0, len(names), _ROWS_A_BLOCK))
        self._foundation = np.log1p(sum(self._mentions(rows).clip(0).sum(0) for rows in blocks))
        self._plain, self._vectors = np.zeros(len(names), np.float32), np.zeros((len(names), 1), np.float32)
        # Vectors find likeness even between labels such as "C12" and "C21".
        if (worded := np.array([bool(own) for own in self.all_words])).any():
            length = np.log([len(word_vectors.pieces(name)) for name in compress(names, worded)])
            self._plain[worded] = length.mean() - length
            found = _meanings(list(compress(whole, worded)), self._described[worded], embed)
            self._vectors = np.zeros((len(names), found.shape[1]), np.float32)
            self._vectors[worded] = centred(found)

    def signals(self, rows: slice) -> Signals:
        alike = self.emphasis * (_likeness(self._whole, rows) + _likeness(self._letters, rows)) / 2
        described = (self._described[rows, None] + self._described) / 2
        return {
            "meaning": self.emphasis * self._vectors[rows] @ self._vectors.T,
            "names": alike * (1 - described),
            "descriptions": alike * described,
            "mention": self._mentions(rows),
            "foundation": self._foundation,
            "plain": self._plain,
            "basic": self._basic,
            "series": self._previous[rows, None] == np.arange(len(self._previous)),
        }

    def _mentions(self, rows: slice) -> np.ndarray:
        mentions = (self._whole[rows].sign() @ self._titles.T).toarray()
        mentioned = (self._titles[rows] @ self._whole.sign().T).toarray()
        return mentions**2 - mentioned**2


def without_aside(name: str) -> str:
    """Turns "Mass (physics)" into "Mass"."""
    return re.sub(r"(?<=\S)\s+\([^()]*\)$", "", name)


def _meanings(texts: list[str], described: np.ndarray, embed: Embed | None) -> np.ndarray:
    if embed is None:
        return word_vectors.embed(texts)
    # A bare name is read twice, since a sentence round it brings out its sense at school.
    bare = np.flatnonzero(described == 0)
    found = embed([*texts, *(f"Students learn about {texts[row]}." for row in bare)])
    own, again = np.split(found, [len(texts)])
    own[bare] = (own[bare] + again) / 2
    return own


def _introductory(name: str) -> float:
    return 1.0 if _GLOSSARY.search(name) else 0.5 if _BASIC.search(name) else 0.0


def _telling(documents: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    """Empties labels such as "Skill 1" and "Skill 2", whose words are the same throughout."""
    found = list(documents)
    return found if len({frozenset(own) for own in found}) > 1 else [{} for _ in found]


def _likeness(vectors: sparse.csr_array, rows: slice) -> np.ndarray:
    """The root of the cosine, since the first shared word says more than the second."""
    return np.sqrt((vectors[rows] @ vectors.T).toarray())


def _previous_in_series(names: pd.Series) -> np.ndarray:
    """For "Fractions 2", the row of "Fractions 1"; -1 for a name that follows none."""
    series: defaultdict[str, list[tuple[list[float], int]]] = defaultdict(list)
    for row, name in enumerate(names):
        if words(name):
            numbers = [float(digits) for digits in re.findall(r"\d+", name.replace(",", ""))]
            series[re.sub(r"[\W\d_]+", " ", fold(name))].append((numbers, row))
    previous = np.full(len(names), -1)
    for members in series.values():
        if len(members) <= _LONGEST_SERIES:
            for (lower, earlier), (higher, row) in pairwise(sorted(members)):
                previous[row] = earlier if lower < higher else -1
    return previous
