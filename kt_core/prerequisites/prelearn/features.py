"""Features for `Combined`. Each is a table [possible prerequisite, concept], read in both directions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csgraph
from scipy.stats import rankdata

from kt_core.prerequisites.prelearn.base import Pairs
from kt_core.prerequisites.prelearn.complexity import complexity
from kt_core.prerequisites.wording import without_aside
from kt_core.suggesting import text
from kt_core.suggesting.words import centred, stem, tfidf, words


class TextFeatures:
    """What names, descriptions and whole pages say. None of it depends on a label, or on the subject."""

    def __init__(self, concepts: pd.DataFrame, ages: pd.DataFrame | None, model: str | None) -> None:
        pages = concepts.page.fillna("") if "page" in concepts else concepts.description
        names, descriptions, pages = (
            [[stem(word) for word in words(passage)] for passage in column]
            for column in (concepts.concept.map(without_aside), concepts.description, pages)
        )
        size, vectors = len(names), tfidf([*names, *descriptions, *pages])
        name, description, page = (vectors[part * size : (part + 1) * size] for part in range(3))
        overlap = [(own @ own.T).toarray() for own in (name, description, page)]
        overlap += [(name.power(2) @ own.sign().T).toarray() for own in (name, description, page)]
        meaning = [overlap[1]] if model is None else _meaning(concepts, model)
        alike = _shares(meaning[0].clip(0) ** 2 * overlap[2])
        self.alike = _shares(meaning[0].clip(0) ** 3 + 4 * overlap[2] ** 2).T

        in_name, in_description, in_page = (_prominence(names, own) for own in (names, descriptions, pages))
        cites, opens_with, links = 1.0 * (in_page > 0), 1.0 * (in_description > 0), _shares(in_page)
        mentions = [in_name > 0, opens_with, cites, in_page, np.sqrt((name @ page.T).toarray())]
        # Reference distance: whether the concepts around one of the two refer to the other.
        indirect = [cites @ links, opens_with @ links, *np.sqrt([cites @ alike, opens_with @ alike, alike @ cites])]
        ranks = [np.log(rankdata(-table, axis=0)) for table in (meaning[0], overlap[2])]
        self._tables = [*overlap, *meaning, *mentions, *indirect, *ranks]
        counts = [cites.sum(1), opens_with.sum(1), cites.sum(0), list(map(len, pages)), list(map(len, names))]
        self._own = np.c_[np.log1p(np.c_[np.transpose(counts), complexity(concepts, ages)]), meaning[0].mean(0)]

    def of(self, pairs: Pairs) -> np.ndarray:
        # Differences carry over to a new subject, where the values themselves do not.
        return np.c_[_both_ways(self._tables, pairs), self._own[pairs.before] - self._own[pairs.after]]


def graph_features(known: Pairs, label: np.ndarray, pairs: Pairs, alike: np.ndarray) -> np.ndarray:
    """What the `known` pairs imply about other `pairs`, if prerequisites are transitive and never mutual."""
    yes, no = np.zeros((2, *alike.shape), np.float32)
    yes[known.before[label == 1], known.after[label == 1]] = 1
    no[known.before[label == 0], known.after[label == 0]] = 1
    reaches = np.isfinite(csgraph.shortest_path(yes, unweighted=True)).astype(np.float32)
    leads = reaches - np.eye(len(yes), dtype=np.float32)
    settled = leads + np.maximum(no, leads.T)
    ahead, behind = leads.sum(1), leads.sum(0)
    same_dependants = leads @ leads.T
    tables = [
        leads,
        yes @ yes,
        no,
        reaches.T @ no @ reaches.T,  # refusals that this edge would contradict
        same_dependants / (ahead[:, None] + 1),
        leads.T @ leads / (behind + 1),
        # The share of yeses among pairs with one end swapped for a like concept.
        (alike @ leads + 0.01) / (alike @ settled + 0.05),
        (leads @ alike.T + 0.01) / (settled @ alike.T + 0.05),
        (same_dependants @ leads + 0.2) / (same_dependants @ settled + 1),
    ]
    rates = [(yes.sum(axis) + 0.2) / ((yes + no).sum(axis) + 1) for axis in (0, 1)]
    own = np.transpose([*rates, ahead, behind, (ahead + 0.5) / (ahead + behind + 1)])
    return np.c_[_both_ways(tables, pairs), own[pairs.before], own[pairs.after], own[pairs.before] - own[pairs.after]]


def _both_ways(tables: Iterable[np.ndarray], pairs: Pairs) -> np.ndarray:
    cells = (pairs.before, pairs.after), (pairs.after, pairs.before)
    return np.column_stack([table[cell] for table in tables for cell in cells])


def _meaning(concepts: pd.DataFrame, model: str) -> list[np.ndarray]:
    whole = centred(text.embed((concepts.concept + ". " + concepts.description).tolist(), model))
    name = centred(text.embed(concepts.concept.tolist(), model))
    return [whole @ whole.T, name @ name.T, name @ whole.T]


def _prominence(names: list[list[str]], passages: list[list[str]]) -> np.ndarray:
    """[names, passages]: 1 for a name that opens the passage, less the later it first comes, and 0 if it never does."""
    phrases, texts = ([f" {' '.join(stems)} " for stems in column] for column in (names, passages))
    place = np.array([[passage.find(phrase) for passage in texts] for phrase in phrases])
    np.fill_diagonal(place, -1)
    return (place >= 0) / np.log2(2 + place / 50)


def _shares(table: np.ndarray) -> np.ndarray:
    """Columns that sum to 1, leaving out each concept's link to itself."""
    others = table - np.diag(table.diagonal())
    return (others / (others.sum(0) + 1e-9)).astype(np.float32)
