"""The paper's first two systems: handcrafted features, with or without vectors, in a random forest."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kt_core.prerequisites.prelearn.base import PairClassifier, Pairs
from kt_core.prerequisites.wording import without_aside


class Complex(PairClassifier):
    """Complex or, given Wikidata `vectors`, Complex+wd.

    ages: age-of-acquisition norms, with word and aoa; several rows of one word are averaged.
    vectors: tables indexed by concept, such as Wikidata's and Wikipedia2Vec's. A missing concept gets zeros.
    handcrafted: False leaves the vectors alone, as the paper's ablation does.
    A `page_views` column of `concepts` is used where there is one, and so is the pairs' `domain`.
    """

    def __init__(
        self,
        concepts: pd.DataFrame,
        seed: int = 0,
        ages: pd.DataFrame | None = None,
        vectors: Sequence[pd.DataFrame] = (),
        handcrafted: bool = True,
        trees: int = 500,
    ) -> None:
        super().__init__(concepts, seed)
        self.handcrafted, self.trees = handcrafted, trees
        tables = [table.reindex(self.concepts.concept).fillna(0).to_numpy(float) for table in vectors]
        self._own = np.hstack([complexity(self.concepts, ages).to_numpy(float), *tables] if handcrafted else tables)
        names = self.concepts.concept
        self._appears = appearances(names, names + " " + self.concepts.description)

    def _fit(self, pairs: Pairs, label: np.ndarray) -> None:
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        self._domains = np.unique(pairs.domain)
        forest = RandomForestClassifier(self.trees, random_state=self.seed)
        self._model = make_pipeline(StandardScaler(), forest).fit(self._features(pairs), label)

    def _probability(self, pairs: Pairs) -> np.ndarray:
        return self._model.predict_proba(self._features(pairs))[:, 1]

    def _features(self, pairs: Pairs) -> np.ndarray:
        before, after, domain = pairs
        columns = [self._own[before], self._own[after]]
        if self.handcrafted:
            columns += [self._appears[before, after], self._appears[after, before], domain[:, None] == self._domains]
        return np.column_stack(columns)


def complexity(concepts: pd.DataFrame, ages: pd.DataFrame | None) -> pd.DataFrame:
    """The paper's features of one concept, a row a concept."""
    descriptions = concepts.description.str.lower()
    words = [re.findall(r"\w+", text) for text in descriptions]
    norms = {} if ages is None else ages.groupby(ages.word.str.lower()).aoa.mean().to_dict()
    rated = [[norms[word] for word in own if word in norms] for own in words]
    age = _filled(pd.Series([_typical_age(own) for own in rated]))
    related = appearances(concepts.concept, descriptions).T & ~np.eye(len(concepts), dtype=bool)
    count = pd.Series(related.sum(1))
    features = {
        "age": age,
        "rated_words": [len(own) for own in rated],
        "related_age": _filled(related @ age.to_numpy() / count),
        "related": count,
        "length": [len(own) for own in words],
        "formulas": descriptions.str.count(r"formula_\d+"),
    }
    if "page_views" in concepts:
        features["page_views"] = _filled(concepts.page_views)
    return pd.DataFrame(features)


def appearances(names: pd.Series, texts: pd.Series) -> np.ndarray:
    """[names, texts]: whether the name is a substring of the text. "Massa (fisica)" is looked for as "massa"."""
    bare = names.map(without_aside).str.lower()
    lowered = texts.str.lower().tolist()
    return np.array([[name in text for text in lowered] for name in bare])


def _typical_age(ages: list[float]) -> float:
    """The geometric mean, after moving outliers to the nearer of Tukey's fences."""
    if not ages:
        return np.nan
    low, high = np.percentile(ages, [25, 75])
    reach = 1.5 * (high - low)
    return float(np.exp(np.log(np.clip(ages, low - reach, high + reach)).mean()))


def _filled(values: pd.Series) -> pd.Series:
    return values.fillna(values.mean()).fillna(0)
