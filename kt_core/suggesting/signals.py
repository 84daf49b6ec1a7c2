"""What words alone say: how well a question fits a concept, and how alike two questions are."""

from functools import cache, cached_property

import numpy as np
import pandas as pd

from kt_core.suggesting import starter, topics
from kt_core.suggesting.passages import Passages, read
from kt_core.suggesting.text import Embed, unit
from kt_core.suggesting.words import centred, tfidf

Signals = dict[str, np.ndarray]

# What a set of questions shares is estimated as if this many blank ones were among them, so that a short quiz on one
# topic keeps its topic.
_BLANK_QUESTIONS = 12
_ORDINARY_QUESTIONS = 4
_TYPICAL_FROM = 0.25  # the likeness to a concept's typical wording that unrelated questions reach
_DESCRIPTION_SHARE = 0.35
_LEAST_VARIANCE = 0.001


class Questions:
    def __init__(self, texts: list[str], embed: Embed | None) -> None:
        self.texts = texts
        self.passages = Passages(texts)
        self.has_model = embed is not None
        self._embed = embed
        self._cues = topics.cues_in(self.passages)

    def likeness(self) -> Signals:
        """Each is [questions, questions], with 1 for the same text."""
        passages = self.passages
        cues = self._cues - self._usual(self._cues)
        signals = {
            "phrases": np.sqrt((passages.phrases @ passages.phrases.T).toarray()),
            "letters": self._letters,
            "words": self._meanings @ self._meanings.T,
            "cues": unit(cues) @ unit(cues).T,
            "ends": (passages.ends @ passages.ends.T).toarray(),
        }
        if self._embed is not None:
            signals["model"] = self._sentences @ self._sentences.T
        return signals

    def fit(self, concepts: pd.DataFrame) -> Signals:
        """Each is [questions, concepts]. `concepts` has concept, description, and wording with a question a line."""
        names = concepts.concept.tolist()
        signals = self._fit(names, [f"Solve this {name} problem" for name in names])
        if (described := concepts.description.ne("").to_numpy()).any():
            whole = concepts.concept.mask(described, concepts.concept + ". " + concepts.description)
            for name, values in self._fit(whole.tolist()).items():
                signals[name] += described * _DESCRIPTION_SHARE * (values - signals[name])
        return signals | {"typical": self._typical(concepts.wording)}

    @cached_property
    def share(self) -> np.ndarray:
        """[questions]: 1 for a question unlike the rest, and a quarter for each of four that are nearly the same."""
        return 1 / (self._letters**2).sum(1).clip(1)

    def _fit(self, names: list[str], in_sentences: list[str] | None = None) -> Signals:
        titles = Passages(names)
        cues = topics.cues_for(titles)
        ordinary, ordinary_cues = _ordinary()
        signals = {
            "words": self._meanings @ centred(titles.meanings).T,
            "covered": self._standard(self.passages.covering(titles), ordinary.covering(titles)),
            "cues": self._standard(self._cues @ cues.T, ordinary_cues @ cues.T),
            "cued": self._meanings @ centred(topics.meanings(cues)).T,
        }
        if self._embed is not None:
            vectors = self._embed([*names, *(in_sentences or [])]).reshape(-1, len(names), self._sentences.shape[1])
            vectors = centred(unit(vectors.sum(0)))
            # Names that are alike ("Adding fractions", "Dividing fractions") are judged by how they differ.
            overlap = (vectors.T @ vectors + np.eye(vectors.shape[1])) / 2  # [dimensions, dimensions]
            signals["model"] = self._sentences @ np.linalg.solve(overlap, vectors.T)
        return signals

    def _typical(self, wording: pd.Series) -> np.ndarray:
        lines = wording.reset_index(drop=True).str.split("\n").explode().loc[lambda line: line != ""]
        readings = (*self.passages.readings, *map(read, lines))
        best = np.zeros((len(wording), len(self.texts)))
        alike = np.zeros((len(lines), len(self.texts)))
        for terms in ([each.phrases for each in readings], [each.words for each in readings]):
            vectors = tfidf(terms)
            alike += (vectors[len(self.texts) :] @ vectors[: len(self.texts)].T).toarray() / 2
        np.maximum.at(best, lines.index.to_numpy(int), alike)
        return (best.T - _TYPICAL_FROM).clip(0)

    def _standard(self, values: np.ndarray, ordinary: np.ndarray) -> np.ndarray:
        """On each concept's own scale, since some names are near every question and some near none."""
        weights = np.r_[self.share, np.full(len(ordinary), _ORDINARY_QUESTIONS / len(ordinary))]
        both = np.r_[values, ordinary]
        usual = np.average(both, 0, weights)
        variance = np.average((both - usual) ** 2, 0, weights)
        return (values - usual) / np.sqrt((variance + variance.mean()) / 2 + _LEAST_VARIANCE)

    def _usual(self, values: np.ndarray) -> np.ndarray:
        return self.share @ values / (self.share.sum() + _BLANK_QUESTIONS)

    @cached_property
    def _letters(self) -> np.ndarray:
        return (self.passages.letters @ self.passages.letters.T).toarray()

    @cached_property
    def _meanings(self) -> np.ndarray:
        return unit(self.passages.meanings - self._usual(self.passages.meanings))

    @cached_property
    def _sentences(self) -> np.ndarray:
        assert self._embed is not None
        vectors = self._embed([reading.glossed for reading in self.passages.readings])
        return unit(vectors - self._usual(vectors))


@cache
def _ordinary() -> tuple[Passages, np.ndarray]:
    """A question on each concept of the starter course, and their cues."""
    passages = Passages(starter.concepts().wording.str.split("\n").str[-1].tolist())
    return passages, topics.cues_in(passages)
