"""Suggested concepts for questions, from their words, their paper and the tags so far."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from kt_core.suggesting import word_vectors
from kt_core.suggesting.neighbours import in_context
from kt_core.suggesting.odds import log_odds
from kt_core.suggesting.passages import LONGEST, Passages
from kt_core.suggesting.signals import Questions
from kt_core.suggesting.text import Embed

_QUESTIONS_A_BLOCK = 200
_EXAMPLES = 300  # of the tagged questions, those nearest to a block are compared with it
_TITLE_WEIGHT = 3.0  # on the log odds of a concept whose whole name is in the paper's title
_LEAST_CHANCE = 1e-9


class Item(NamedTuple):
    """A question. Those of one paper come together, in the paper's order."""

    text: str
    concepts: tuple[str, ...] = ()
    paper: str = ""
    options: tuple[str, ...] = ()

    @property
    def passage(self) -> str:
        return " ".join([self.text, *self.options])[:LONGEST]


def chances(
    items: Sequence[Item],
    concepts: pd.DataFrame,
    examples: Sequence[Item] = (),
    embed: Embed | None = None,
    handicap: np.ndarray | float = 0.0,
) -> np.ndarray:
    """[items, concepts]. Any of the items may be tagged already, and the `examples` are other tagged questions.

    `concepts` has concept, description and wording. `handicap` is taken off each one's log odds.
    """
    names = pd.Index(concepts.concept)
    known = [item for item in (*items, *examples) if item.concepts]
    untagged = [place for place, item in enumerate(items) if not item.concepts]
    alone = _shares(items, names)
    for start in range(0, len(untagged), _QUESTIONS_A_BLOCK):
        places = untagged[start : start + _QUESTIONS_A_BLOCK]
        block = [items[place] for place in places]
        nearest = _nearest(known, block)
        questions = Questions([item.passage for item in (*block, *nearest)], embed)
        odds = log_odds(questions, concepts, _shares(nearest, names))
        alone[places] = softmax(odds + _from_titles(block, names) - handicap, axis=1)
    alone = alone.clip(_LEAST_CHANCE)
    usual = softmax(np.zeros(len(names)) - handicap)
    return np.concatenate([in_context(alone[rows], usual) for rows in _papers(items)])


def _shares(items: Sequence[Item], names: pd.Index) -> np.ndarray:
    """[items, concepts]: each tag's share of its question."""
    column = {name: place for place, name in enumerate(names)}
    shares = np.zeros((len(items), len(names)))
    for row, item in enumerate(items):
        if listed := [column[name] for name in item.concepts if name in column]:
            shares[row, listed] = 1 / len(item.concepts)
    return shares


def _nearest(known: list[Item], block: list[Item]) -> list[Item]:
    """Each question's nearest example, then each one's second nearest, and so on up to the limit."""
    if len(known) <= _EXAMPLES:
        return known
    own, others = (word_vectors.embed([item.passage for item in items]) for items in (block, known))
    by_likeness = np.argsort(-others @ own.T, axis=0)[:_EXAMPLES]
    return [known[row] for row in pd.unique(by_likeness.ravel())[:_EXAMPLES]]


def _from_titles(block: list[Item], names: pd.Index) -> np.ndarray:
    codes, titles = pd.factorize(np.array([item.paper for item in block], object))
    return _TITLE_WEIGHT * Passages(titles.tolist()).covering(Passages(names.tolist()))[codes] ** 2


def _papers(items: Sequence[Item]) -> Iterator[slice]:
    starts = [place for place, item in enumerate(items) if place == 0 or item.paper != items[place - 1].paper]
    return map(slice, starts, [*starts[1:], len(items)])
