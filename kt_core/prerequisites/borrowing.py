"""The starter course's links, between the concepts of a teacher's that match its own."""

from functools import cache

import networkx as nx
import numpy as np

from kt_core.prerequisites.wording import Signals
from kt_core.suggesting import starter


class Borrowed:
    def __init__(self, names: list[str]) -> None:
        self._match = starter.trusted_matches(names)

    def signals(self, rows: slice) -> Signals:
        nearness = _nearness()
        return {"starter": (nearness - nearness.T)[self._match[rows, None], self._match]}


@cache
def _nearness() -> np.ndarray:
    """[concept, prerequisite]: 1 over the number of links between them. The last row and column are for no match."""
    graph = starter.graph()
    steps = nx.floyd_warshall_numpy(graph, starter.concepts().concept.tolist()).T
    np.fill_diagonal(steps, np.inf)
    return np.pad(1 / steps, (0, 1)).astype(np.float32)
