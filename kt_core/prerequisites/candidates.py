"""Scores every pair of concepts before the teacher has decided anything, and keeps each concept's likeliest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logsumexp

from kt_core.classroom import Classroom
from kt_core.prerequisites.answers import Answers
from kt_core.prerequisites.borrowing import Borrowed
from kt_core.prerequisites.describing import described
from kt_core.prerequisites.order import Order
from kt_core.prerequisites.wording import Signals, Wording
from kt_core.suggesting.text import Embed

# What one unit of each signal adds to the log odds. Round numbers, chosen and not fitted.
WEIGHTS = {
    "meaning": 4.5,  # the cosine of the two embeddings, from a text model or from word vectors
    "names": 0.2,  # shared words and parts of words, 0 to 1, between bare names
    "descriptions": 2.5,  # the same between described concepts, whose longer texts share less
    "mention": 0.5,  # 1 if the concept's text holds the prerequisite's name, -1 the other way round
    "foundation": 0.3,  # the log of the number of concepts that mention the prerequisite
    "plain": 0.3,  # the prerequisite's name is short, in everyday words: minus the log of its number of word pieces
    "basic": 1.1,  # the prerequisite's name has "vocabulary" (1), or a word such as "introduction" (0.5)
    "series": 2.0,  # "Fractions 1" for "Fractions 2"
    "starter": 2.0,  # the starter course links their matches: 1 over the number of links, negative the other way round
    "later": -5.0,  # the prerequisite is taught after the concept
    "unordered": -0.5,  # at the same level, or at an unknown one
    "asked_first": 0.7,  # within one level: 1 if the prerequisite's first question comes first, -1 if not
    "between": -5.0,  # the share of the course that is taught between the two, if it has four levels
    "crowd": -0.5,  # the log of the number of concepts that share the prerequisite's level
    "questions": 2.0,  # the root of the share of the concept's questions that test the prerequisite too
    "together": 2.2,  # students who choose one choose the other
    "wider": 1.5,  # more students did the prerequisite, -1 to 1
    "went_on": 8.0,  # how far above its usual mark on the prerequisite those who did the concept were
    "marks": 12.0,  # the covariance of the marks, beyond each student's general level
}

FEWEST_KEPT = 40  # for each concept
PAIRS_KEPT = 200_000  # so a list of up to 447 concepts keeps every pair
_PAIRS_A_BLOCK = 1_000_000
_NEIGHBOURS = 8


@dataclass(frozen=True, eq=False)
class Candidates:
    """Possible edges. They depend on no graph and no decision, so they are worth keeping between clicks."""

    concepts: pd.DataFrame  # from `concept_table`
    wording: Wording
    before: np.ndarray  # [pairs], rows of `concepts`
    after: np.ndarray  # [pairs]; (after, before) is sorted
    signals: pd.DataFrame  # [pairs, signals], each times its weight
    odds: np.ndarray  # [pairs], the log of the pair's share of its concept's odds

    @cached_property
    def names(self) -> pd.Index:
        return pd.Index(self.concepts.concept)

    @cached_property
    def neighbours(self) -> sparse.csr_array:
        """[concepts, concepts]: for each concept, the few most like it, with weights that fall by rank."""
        alike = self.signals.filter(["meaning", "names", "descriptions", "together"]).sum(axis=1)
        rank = alike[alike > 0].groupby(self.after[alike > 0]).rank(ascending=False)
        rows = rank.index[rank <= _NEIGHBOURS]
        return sparse.csr_array((rank[rows] ** -0.5, (self.after[rows], self.before[rows])), (len(self.names),) * 2)

    def codes(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """(before, after) for the rows of a table of prerequisite and concept that name two of these concepts."""
        before, after = self.names.get_indexer(pairs.prerequisite), self.names.get_indexer(pairs.concept)
        known = (before >= 0) & (after >= 0)
        return before[known], after[known]

    def rows(self, pairs: pd.DataFrame) -> np.ndarray:
        """Where those pairs are among the candidates, leaving out any that are not."""
        before, after = self.codes(pairs)
        keys, wanted = self.after * len(self.names) + self.before, after * len(self.names) + before
        rows = np.searchsorted(keys, wanted)
        return rows[np.append(keys, -1)[rows] == wanted]


def shortlist(
    concepts: pd.DataFrame,
    room: Classroom | None = None,
    embed: Embed | None = None,
    at_least: int = FEWEST_KEPT,
    leads: np.ndarray | None = None,
) -> Candidates:
    """`concepts` comes from `concept_table`, and `embed` is a text model. Working in blocks bounds the memory.

    `leads` is from `leads_to`: the pairs that a fixed graph has settled then take no place from open ones.
    """
    size = len(concepts)
    wording = Wording(concepts.assign(description=described(concepts, room)), embed)
    sources = [wording.signals, Borrowed(concepts.concept.tolist()).signals, Order(concepts.level, room).signals]
    sources += [Answers(room, size).signals] if room else []
    stand_in = concepts.stand_in.to_numpy()
    kept, step, blocks = min(size - 1, max(at_least, PAIRS_KEPT // size)), max(1, _PAIRS_A_BLOCK // size), []
    for start in range(0, size, step):
        rows = slice(start, start + step)
        signals = {name: values for source in sources for name, values in source(rows).items()}
        settled = False if leads is None else leads[rows] | leads[:, rows].T
        blocks.append(_likeliest(signals, np.arange(size)[rows], kept, settled, stand_in))
    table = pd.concat(blocks, ignore_index=True)
    table = table[~stand_in[table.before] & ~stand_in[table.after] & (table.before != table.after)]
    table = table.reset_index(drop=True)
    before, after, odds = (table.pop(column).to_numpy() for column in ("before", "after", "odds"))
    return Candidates(concepts, wording, before, after, table, odds)


def _likeliest(
    signals: Signals, after: np.ndarray, kept: int, settled: np.ndarray | bool, stand_in: np.ndarray
) -> pd.DataFrame:
    parts = {name: values * np.float32(WEIGHTS[name]) for name, values in signals.items()}
    total = np.asarray(sum(parts.values()))
    total[:, stand_in] = -np.inf
    # A concept's own cell stands for "it needs none of these", which keeps the odds low when nothing fits.
    own = np.arange(len(after)), after
    total[own] = 0
    odds = total - logsumexp(total, axis=1, keepdims=True)
    odds[own] = -np.inf
    odds -= np.float32(1000) * settled
    before = np.sort(np.argpartition(-odds, kept, axis=1)[:, :kept], axis=1)
    columns = {
        name: np.take_along_axis(np.broadcast_to(values, odds.shape), before, axis=1).ravel()
        for name, values in (parts | {"odds": odds}).items()
    }
    return pd.DataFrame(columns | {"before": before.ravel(), "after": after.repeat(kept)})
