"""Trellis's own pair classifier: embeddings, mentions, complexity, and what the known edges imply."""

from typing import Any

import numpy as np
import pandas as pd

from kt_core.prerequisites.prelearn.base import PairClassifier, Pairs
from kt_core.prerequisites.prelearn.features import TextFeatures, graph_features

FOLDS = 10
TREES = 150


class Combined(PairClassifier):
    """A pair of concepts that both occur in training is judged on text and graph; any other on text alone.

    ages: as for `Complex`. model: a text model that is on this machine, or None to do without embeddings.
    A `page` column of `concepts`, holding a longer text than the description, is used where there is one.
    """

    def __init__(
        self, concepts: pd.DataFrame, seed: int = 0, ages: pd.DataFrame | None = None, model: str | None = None
    ) -> None:
        super().__init__(concepts, seed)
        self._text = TextFeatures(self.concepts, ages, model)

    def _fit(self, pairs: Pairs, label: np.ndarray) -> None:
        from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, VotingClassifier
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        def with_forest(other: Any, leaf: int) -> Any:
            forest = ExtraTreesClassifier(TREES, min_samples_leaf=leaf, random_state=self.seed)
            return VotingClassifier([("forest", forest), ("other", other)], voting="soft")

        self._known = pairs, label
        words = self._text.of(pairs)
        linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.003))
        boosting = HistGradientBoostingClassifier(
            learning_rate=0.05, max_iter=TREES, max_leaf_nodes=12, max_features=0.3, random_state=self.seed
        )
        self._on_text = with_forest(linear, leaf=5).fit(words, label)
        self._on_both = with_forest(boosting, leaf=2).fit(np.c_[words, self.out_of_fold(pairs, label)], label)

    def _probability(self, pairs: Pairs) -> np.ndarray:
        known, label = self._known
        words, graph = self._text.of(pairs), graph_features(known, label, pairs, self._text.alike)
        familiar = np.isin([pairs.before, pairs.after], [known.before, known.after]).all(0)
        on_both, on_text = self._on_both.predict_proba(np.c_[words, graph]), self._on_text.predict_proba(words)
        return np.where(familiar, on_both[:, 1], on_text[:, 1])

    def out_of_fold(self, pairs: Pairs, label: np.ndarray) -> np.ndarray:
        """Each training pair's graph features, from the other folds alone. A repeated pair stays in one fold."""
        pair = pd.factorize(pairs.before * len(self.concepts) + pairs.after)[0]
        fold = np.random.default_rng(self.seed).permutation(pair.max() + 1)[pair] % FOLDS
        held = [fold == own for own in np.unique(fold)]
        parts = [graph_features(pairs.take(~rows), label[~rows], pairs.take(rows), self._text.alike) for rows in held]
        return np.concatenate(parts)[np.argsort(np.argsort(fold, kind="stable"))]
