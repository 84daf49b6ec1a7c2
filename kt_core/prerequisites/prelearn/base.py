"""The contract that every pair classifier keeps."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kt_core.errors import DataError, excerpt, listed


class Pairs(NamedTuple):
    """Ordered pairs, as rows of the classifier's `concepts`."""

    before: np.ndarray
    after: np.ndarray
    domain: np.ndarray  # names; empty text where the table gives none

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(*(column[rows] for column in self))


class PairClassifier(ABC):
    """Says whether `prerequisite` must be known before `concept`.

    `concepts` has concept and description, and whatever further columns a subclass names. A table of pairs has
    prerequisite, concept, optionally domain and, for `fit`, a label of 0 or 1.
    """

    def __init__(self, concepts: pd.DataFrame, seed: int = 0) -> None:
        _require_columns(concepts, "concepts", ["concept"])
        table = concepts.drop_duplicates("concept").reset_index(drop=True)
        description = table.description.fillna("") if "description" in table else ""
        self.concepts = table.assign(description=description).astype({"concept": "str", "description": "str"})
        self.seed = seed
        self.threshold: float | None = None

    @abstractmethod
    def _fit(self, pairs: Pairs, label: np.ndarray) -> None: ...

    @abstractmethod
    def _probability(self, pairs: Pairs) -> np.ndarray: ...

    def fit(self, pairs: pd.DataFrame) -> Self:
        _require_columns(pairs, "pairs", ["label"])
        if set(pairs.label) != {0, 1}:
            raise DataError("pairs: every label must be 0 or 1, and both must occur.")
        label = pairs.label.to_numpy(int)
        self._fit(self._coded(pairs), label)
        self.threshold = float(label.mean())
        return self

    def probability(self, pairs: pd.DataFrame) -> np.ndarray:
        if self.threshold is None:
            raise RuntimeError("This classifier is not fitted yet. Call fit(pairs) first.")
        return self._probability(self._coded(pairs))

    def predict(self, pairs: pd.DataFrame) -> np.ndarray:
        """Cuts at the training share of positives, which weighs the two labels equally."""
        return self.probability(pairs) > self.threshold

    def _coded(self, pairs: pd.DataFrame) -> Pairs:
        _require_columns(pairs, "pairs", ["prerequisite", "concept"])
        names = pd.concat([pairs.prerequisite, pairs.concept]).astype("str")
        codes = pd.Index(self.concepts.concept).get_indexer(names)
        if (codes < 0).any():
            raise DataError(f"pairs: {excerpt(names.iloc[codes.argmin()])} is not among the concepts. Add it there.")
        domain = pairs.domain.to_numpy(str) if "domain" in pairs else np.full(len(pairs), "")
        return Pairs(codes[: len(pairs)], codes[len(pairs) :], domain)


def _require_columns(table: pd.DataFrame, role: str, needed: list[str]) -> None:
    if missing := [excerpt(name) for name in needed if name not in table]:
        raise DataError(f"{role}: there is no column {listed(missing)}. Add it.")
