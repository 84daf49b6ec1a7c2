"""A model-written thesaurus of school mathematics and science: what topics are called, and their questions' words.

It tells "What is the chance…" from "Probability", which share no word.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.paths import ASSETS
from kt_core.suggesting.passages import Passages
from kt_core.suggesting.text import unit

_LEAST_LIKENESS = 0.5  # between a name and a topic's name, below which they have nothing to do with each other
_CLEAR_LEAD = 0.95


class _Thesaurus(NamedTuple):
    names: Passages
    first_name: np.ndarray  # [topics], a row of `names`
    cues: Passages  # one a topic
    weights: np.ndarray  # [topics, the cues' vocabulary]
    in_mathematics: np.ndarray  # [topics]


def cues_in(questions: Passages) -> np.ndarray:
    """[questions, cues]: how nearly each question uses each cue word."""
    return questions.nearest(_thesaurus().cues) ** 2


def cues_for(names: Passages) -> np.ndarray:
    """[names, cues]: the cue words to expect in a question on each, in rows no longer than 1."""
    thesaurus = _thesaurus()
    words = thesaurus.names.uses.sign()
    likeness = names.nearest(thesaurus.names) @ words.T / words.sum(1)
    likeness = np.maximum.reduceat(likeness, thesaurus.first_name, axis=1)
    belongs = ((likeness - _LEAST_LIKENESS) / (1 - _LEAST_LIKENESS)).clip(0) ** 2
    # A topic that many of the names fall under does little to tell them apart.
    expected = (belongs / np.sqrt(belongs.sum(0).clip(1))) @ thesaurus.weights
    return expected / np.linalg.norm(expected, axis=1, keepdims=True).clip(1)


def are_mathematics(questions: list[str]) -> bool:
    """Whether they are clearly nearer to its topics than to those of science. Other subjects are near to neither."""
    thesaurus = _thesaurus()
    nearness = cues_in(Passages(questions)) @ thesaurus.weights.T
    lead = nearness[:, thesaurus.in_mathematics].max(1) - nearness[:, ~thesaurus.in_mathematics].max(1)
    return bool(lead.mean() >= _CLEAR_LEAD)


def meanings(cues: np.ndarray) -> np.ndarray:
    """[rows, dimensions]: a word vector for each row of weights on the cue words."""
    return unit(cues @ _thesaurus().cues.word_vectors)


@cache
def _thesaurus() -> _Thesaurus:
    table = pd.read_csv(ASSETS / "curriculum" / "topics.csv")
    names = table.names.str.split("; ").explode()
    cues = Passages((table.cues + " " + table.names).tolist())
    has = cues.uses.sign().toarray()
    first_name = np.flatnonzero(~names.index.duplicated())
    in_mathematics = table.subject.eq("mathematics").to_numpy()
    return _Thesaurus(Passages(names.tolist()), first_name, cues, has / np.sqrt(has.sum(0)), in_mathematics)
