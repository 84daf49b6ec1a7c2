"""The starter course, as suggestions see it, and the concept in it that each of a teacher's own means."""

import json
from collections.abc import Mapping
from functools import cache, lru_cache

import networkx as nx
import numpy as np
import pandas as pd

from kt_core.paths import ASSETS
from kt_core.suggesting.passages import Passages

FILE = ASSETS / "curriculum" / "Mathematics 11 to 14.trellis.json"

_LEAST_MATCH = 0.7
_OWN_SIDE = 0.88  # of a match: that the starter says all of the teacher's name matters more than the reverse
_IN_DESCRIPTION = 0.92  # what a word counts for if it is only in the description
_SAME_CURRICULUM = 2 / 3  # of the names have a match
_SAME_SUBJECT = 0.4  # likewise
_PER_PLACE = 0.012  # a broad name, such as "Area", goes to the first concept that it fits


@cache
def concepts() -> pd.DataFrame:
    """concept, unit, level, description, and wording with a question a line. Callers must not change it."""
    table = pd.DataFrame(_course()["concepts"]).rename(columns={"name": "concept"})
    return table.assign(wording=table.wording.str.join("\n").astype("str"))


@cache
def graph() -> nx.DiGraph:
    found = nx.DiGraph({name: [] for name in concepts().concept})
    found.add_edges_from((link["prerequisite"], link["concept"]) for link in _course()["links"])
    return nx.freeze(found)


def matches(names: list[str]) -> np.ndarray:
    """[names]: the row of `concepts()` that each means, or -1."""
    return _matches(tuple(names))


def trusted_matches(names: list[str]) -> np.ndarray:
    """`matches`, for use with nobody to check them. In another curriculum, the few that fit do so by accident."""
    found = matches(names)
    return found if (found >= 0).sum() >= _SAME_CURRICULUM * len(names) else np.full(len(names), -1)


def lacking(names: list[str]) -> pd.DataFrame:
    """The starter's concepts that a course with these might go on to need: none, if it is on another subject."""
    found = matches(names)
    same_subject = (found >= 0).sum() >= _SAME_SUBJECT * len(names)
    return concepts().drop(index=found[found >= 0]) if same_subject else concepts()[:0]


def units_for(units: Mapping[str, str]) -> dict[str, str]:
    """A unit for each concept that has none: the one that the teacher has given its neighbours, or the starter's."""
    found = concepts().unit.reindex(trusted_matches(list(units))).set_axis(list(units)).dropna()
    teachers = {unit: units[name] for name, unit in found.items() if units[name]}
    return {name: teachers.get(unit, unit) for name, unit in found.items() if not units[name]}


def filled_in(table: pd.DataFrame) -> pd.DataFrame:
    """A table of concepts, with each blank description and wording taken from its match, if it has one."""
    columns = table.columns.intersection(["description", "wording"])
    found = concepts()[columns].reindex(trusted_matches(table.concept.tolist()), fill_value="").set_axis(table.index)
    return table.assign(**{name: table[name].where(table[name] != "", found[name]) for name in columns})


@lru_cache(4)
def _matches(names: tuple[str, ...]) -> np.ndarray:
    scores = _match_scores(names)
    return np.where(scores.max(1, initial=0) >= _LEAST_MATCH, scores.argmax(1), -1)


def _match_scores(names: tuple[str, ...]) -> np.ndarray:
    """[names, the starter's concepts], from 0 to 1."""
    titles, descriptions = _passages()
    if not names:
        return np.zeros((0, len(titles)))
    own = Passages(names)
    said = np.maximum(titles.nearest(own) ** 2, _IN_DESCRIPTION * descriptions.nearest(own) ** 2)
    # Not `own.shares`, with which a name's match would depend on the other names.
    words = own.uses.sign() * own.word_weights
    own_side = words @ said.T / words.sum(1).clip(1e-9)[:, None]
    scores = _OWN_SIDE * own_side + (1 - _OWN_SIDE) * own.covering(titles)
    earlier_fits = (scores >= _LEAST_MATCH).cumsum(1) - 1
    return scores - _PER_PLACE * earlier_fits.clip(0)


@cache
def _passages() -> tuple[Passages, Passages]:
    return Passages(concepts().concept.tolist()), Passages(concepts().description.tolist())


@cache
def _course() -> dict[str, list[dict[str, object]]]:
    return json.loads(FILE.read_text("utf-8"))
