"""What names and descriptions say about a pair of concepts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress, pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from kt_core.names import fold
from kt_core.prerequisites import text

# For a slice of the concepts: each signal as [those concepts, every possible prerequisite], or a row that fits all.
Signals = dict[str, np.ndarray]

_GLOSSARY, _BASIC = re.compile(r"\bvocab"), re.compile(r"\b(intro|basic|simple\b|what (is|are)\b)")
_LONGEST_SERIES = 9  # a longer run of numbers, such as "Skill 1" to "Skill 80", is a set of labels


class Wording:
    def __init__(self, concepts: pd.DataFrame, model: str | None, report: text.Report | None = None) -> None:
        names, descriptions = concepts.concept.map(without_aside).tolist(), concepts.description.tolist()
        whole = [f"{name}. {more}" if more else name for name, more in zip(names, descriptions, strict=True)]
        self.name_words, self.all_words = _telling(map(keywords, names)), _telling(map(keywords, whole))
        self.uses = Counter(stem for own in self.all_words for stem in own)
        self._letters = tfidf(map(_fragments, self.all_words))
        self._described = concepts.description.ne("").to_numpy(np.float32)
        both = tfidf([*self.all_words, *self.name_words])
        self._whole, self._titles = both[: len(names)], both[len(names) :].power(2)
        self._basic = np.array([_introductory(fold(name)) for name in names], np.float32)
        # Likeness counts for more in a long list, where there are more rivals to stand out from.
        self.emphasis = float(np.clip(np.log(len(names)) / 3.5, 0.7, 1.7))
        self._previous = _previous_in_series(concepts.concept)
        self._vectors = None
        # A model finds likeness even between labels such as "C12" and "C21".
        if model is not None and (worded := np.array([bool(own) for own in self.all_words])).any():
            # A bare name is read twice, since a sentence round it brings out its sense at school.
            again = [
                own if more else f"Students learn about {own}." for own, more in zip(whole, descriptions, strict=True)
            ]
            found = text.embed([*compress(whole, worded), *compress(again, worded)], model, report)
            self._vectors = np.zeros((len(names), found.shape[1]), np.float32)
            self._vectors[worded] = centred(np.add(*np.split(found, 2)))

    def signals(self, rows: slice) -> Signals:
        mentions = (self._whole[rows].sign() @ self._titles.T).toarray()
        mentioned = (self._titles[rows] @ self._whole.sign().T).toarray()
        alike = self.emphasis * (_likeness(self._whole, rows) + _likeness(self._letters, rows)) / 2
        described = (self._described[rows, None] + self._described) / 2
        found = {
            "names": alike * (1 - described),
            "descriptions": alike * described,
            "mention": mentions**2 - mentioned**2,
            "basic": self._basic,
            "series": self._previous[rows, None] == np.arange(len(self._previous)),
        }
        if self._vectors is not None:
            found["meaning"] = self.emphasis * self._vectors[rows] @ self._vectors.T
        return found


def without_aside(name: str) -> str:
    """ "Mass (physics)" is "Mass"."""
    return re.sub(r"(?<=\S)\s+\([^()]*\)$", "", name)


def words(passage: str) -> list[str]:
    return re.findall(r"[^\W\d_]{2,}", fold(passage))


def stem(word: str) -> str:
    """Rough enough to serve most European languages."""
    return re.sub(r"(?<=...)(ing|es|s|[aeio])$", "", word)[:7]


def keywords(passage: str) -> dict[str, str]:
    """The words that carry meaning, each under its stem."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return {stem(word): word for word in words(passage) if word not in ENGLISH_STOP_WORDS}


def tfidf(documents: Iterable[Iterable[str]]) -> sparse.csr_array:
    """[documents, terms]: rows of unit length, in which a rare term weighs more."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    terms = [list(document) for document in documents]
    if not any(terms):
        return sparse.csr_array((len(terms), 1), dtype=np.float32)
    return sparse.csr_array(TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32).fit_transform(terms))


def centred(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors with most of what they all share taken out, so that "both are mathematics" counts for little."""
    own = vectors - 0.7 * vectors.mean(0)
    return own / np.linalg.norm(own, axis=1, keepdims=True)


def _introductory(name: str) -> float:
    return 1.0 if _GLOSSARY.search(name) else 0.5 if _BASIC.search(name) else 0.0


def _telling(documents: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    """Empties labels such as "Skill 1" and "Skill 2", whose words are the same throughout."""
    found = list(documents)
    return found if len({frozenset(own) for own in found}) > 1 else [{} for _ in found]


def _fragments(document: dict[str, str]) -> list[str]:
    """Runs of four characters, which link "graph" with "paragraphs" and need no spaces between words."""
    return [f" {word} "[at : at + 4] for word in document.values() for at in range(len(word) - 1)]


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
