"""Ranked suggestions, given the graph so far and what the teacher has decided."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.classroom.graph import cycle_closed_by
from kt_core.errors import DataError
from kt_core.prerequisites.candidates import Candidates, shortlist
from kt_core.prerequisites.concepts import concept_table
from kt_core.prerequisites.learning import Edges, learned_odds
from kt_core.prerequisites.reasons import reasons
from kt_core.suggesting import text
from kt_core.suggesting.tables import require_top

_NO_PAIRS = pd.DataFrame({"prerequisite": [], "concept": [], "accepted": []}).astype({"accepted": bool})


def suggest_prerequisites(
    room: Classroom | None = None, concepts: pd.DataFrame | None = None, top: int = 5
) -> pd.DataFrame:
    """prerequisite, concept, score (0 to 1), reason: up to `top` for each concept, the best first.

    `concepts` has concept, and optionally description and level. Edges that the room's graph implies or forbids are
    left out. A text model is used if one is on this machine (see `text.default_model`); none is ever downloaded.
    """
    require_top(top)
    if room is not None and not isinstance(room, Classroom):
        raise DataError("room must be a Classroom. Pass a table of concepts as concepts=.")
    table = concept_table(room, concepts)
    leads = None if room is None else leads_to(len(table), *room.edges[:2])
    found = shortlist(table, room, text.embedder(text.default_model()), at_least=top, leads=leads)
    queue = Queue.of(found, _NO_PAIRS if room is None else room.prerequisites())
    place = pd.Series(queue.rows).groupby(found.after[queue.rows]).cumcount().to_numpy()
    return queue.describe(queue.rows[place < top])


@dataclass(frozen=True, eq=False)
class Queue:
    """The candidates that are still open, the best first."""

    found: Candidates
    rows: np.ndarray
    odds: np.ndarray  # [every candidate]
    links: Edges  # the graph so far

    @classmethod
    def of(cls, found: Candidates, edges: pd.DataFrame, decisions: pd.DataFrame = _NO_PAIRS) -> "Queue":
        """`edges` has prerequisite and concept; `decisions`, oldest first, has accepted too."""
        links = found.codes(edges)
        decided, rejected = found.rows(decisions), found.rows(decisions[~decisions.accepted])
        # An accepted edge that was later removed no longer shows what the teacher wants.
        accepted = np.isin(decided, found.rows(edges))
        standing = accepted | np.isin(decided, rejected)
        odds = learned_odds(found, links, decided[standing], accepted[standing])
        leads = leads_to(len(found.names), *links)
        closed = leads[found.before, found.after] | leads[found.after, found.before]
        closed[rejected] = True
        rows = np.flatnonzero(~closed)
        return cls(found, rows[np.argsort(-odds[rows], kind="stable")], odds, links)

    def next(self, count: int, about: str | None = None) -> pd.DataFrame:
        """The best few, for one concept's edges or for all. Any of them can be accepted together, with no cycle."""
        found, rows = self.found, self.rows
        if about is not None:
            code = found.names.get_loc(about)
            rows = rows[(found.before[rows] == code) | (found.after[rows] == code)]
        graph = nx.DiGraph(list(zip(*self.links, strict=True)))
        best: list[int] = []
        for row in rows:
            if len(best) == count:
                break
            if not cycle_closed_by(graph, found.before[row], found.after[row]):
                graph.add_edge(found.before[row], found.after[row])
                best.append(row)
        return self.describe(np.array(best, int))

    def describe(self, rows: np.ndarray) -> pd.DataFrame:
        found = self.found
        learned = self.odds - found.odds
        learned -= learned[self.rows[:1000]].mean() if len(self.rows) else 0  # beside other likely edges
        columns = {
            "prerequisite": found.names[found.before[rows]],
            "concept": found.names[found.after[rows]],
            "score": expit(self.odds[rows].astype(float)),
            "reason": pd.array(reasons(found, rows, learned[rows]), "str"),
        }
        return pd.DataFrame(columns)


def leads_to(size: int, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """[size, size]: whether a chain of these edges, which form no cycle, runs from one concept to another."""
    graph, leads = nx.DiGraph(zip(before.tolist(), after.tolist(), strict=True)), np.zeros((size, size), bool)
    for concept in reversed(list(nx.topological_sort(graph))):
        following = list(graph[concept])
        leads[concept] = leads[following].any(0)
        leads[concept, following] = True
    return leads
