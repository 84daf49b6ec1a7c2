"""The four sweeps of the PDKT-C paper (its figures 4 to 6), and a control with a shuffled graph."""

from functools import partial

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.errors import DataError, excerpt, listed
from kt_core.evaluation.trials import ModelSettings, Variant, run
from kt_core.models import MODELS

SWEEPS = {
    "graph": "Graph against none and a shuffled one",
    "hidden": "Hidden units",
    "lambda": "λ",
    "training": "Share of students trained on",
    "prerequisites": "Share of prerequisites",
}
NEED_A_GRAPH = ("graph", "lambda", "prerequisites")
GRAPH_MODELS = ("pdktc", "pdktc-plus")


def sweep(
    room: Classroom, kind: str, repeats: int = 10, seed: int = 0, settings: ModelSettings | None = None
) -> pd.DataFrame:
    """The columns of `compare`, and the swept `value`. `kind` is one of SWEEPS."""
    return run(room, sweep_plan(room, kind, settings), "students", repeats, seed).scores


def sweep_plan(room: Classroom, kind: str, settings: ModelSettings | None = None) -> list[Variant]:
    if kind not in SWEEPS:
        raise DataError(f"There is no sweep called {excerpt(kind)}. The sweeps are {listed(SWEEPS)}.")
    if kind in NEED_A_GRAPH and not room.graph.edges:
        raise DataError("This sweep varies how the prerequisites are used, and the class has none. Add some first.")
    own = {name: dict((settings or {}).get(name, {})) for name in MODELS}
    if kind == "training":
        return [Variant(name, own[name], {"value": share}, share) for name in MODELS for share in (0.5, 0.6, 0.7, 0.8)]
    if kind in ("hidden", "lambda"):
        setting, values = (
            ("hidden", (8, 16, 32, 64, 128)) if kind == "hidden" else ("constraint_weight", (0, 0.001, 0.01, 0.1, 1))
        )
        return [Variant("pdktc", own["pdktc"] | {setting: value}, {"value": value}) for value in values]
    graphs: dict[str | float, partial[pd.DataFrame] | None]
    if kind == "graph":
        graphs = {"none": partial(_some_edges, 0), "shuffled": partial(_shuffled), "given": None}
    else:
        graphs = {share: partial(_some_edges, share) for share in (0, 0.2, 0.4, 0.6, 0.8, 1)}
    return [
        Variant(name, own[name], {"value": value}, regraph=how)
        for name in GRAPH_MODELS
        for value, how in graphs.items()
    ]


def _some_edges(share: float, room: Classroom, rng: np.random.Generator) -> pd.DataFrame:
    """Within a repeat, a larger share holds the edges of every smaller one."""
    edges = room.prerequisites()
    return edges.iloc[np.sort(rng.permutation(len(edges))[: round(share * len(edges))])]


def _shuffled(room: Classroom, rng: np.random.Generator) -> pd.DataFrame:
    """The same shape over the wrong concepts."""
    before, after, weight = room.edges
    order = rng.permutation(len(room.concepts))
    names = room.concepts[np.roll(order, 1)[np.argsort(order)]]  # one long cycle, so no concept keeps its place
    return pd.DataFrame({"prerequisite": names[before], "concept": names[after], "weight": weight})
