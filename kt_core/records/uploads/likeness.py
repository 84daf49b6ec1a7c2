"""How alike two files' marks are, beside what chance would make of two different quizzes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

# Surprise is minus the natural log of the chance that two different quizzes would agree so well.
_CONCLUSIVE = 14.0  # one in a million
_SUGGESTIVE = 3.0  # one in twenty
_REMARKED_BELOW = 0.4  # of the disagreement that chance gives: a re-marked copy keeps most of its marks
_FEW = 0.1
_SOME = 0.25
_HANDFUL = 3
_CELLS_TO_JUDGE_CHANCE = 5000


class Likeness(NamedTuple):
    cells: int
    differing: int
    chance: float  # that one mark agrees
    surprise: float
    one_question_remarked: bool  # whether all the other questions are conclusively the same

    @property
    def identical(self) -> bool:
        return not self.differing

    @property
    def conclusive(self) -> bool:
        """Whether it is the same marks, with at most some corrections."""
        kept_most = self.differing <= _REMARKED_BELOW * (1 - self.chance) * self.cells
        return self.one_question_remarked or (kept_most and self.surprise >= _CONCLUSIVE)

    @property
    def suggestive(self) -> bool:
        return self.surprise >= _SUGGESTIVE

    @property
    def few_differ(self) -> bool:
        return self.differing <= _FEW * self.cells

    @property
    def close(self) -> bool:
        """Whether it could well be a corrected copy."""
        return self.conclusive or self.few_differ or (self.suggestive and self.differing <= _SOME * self.cells)

    @property
    def plainly_different(self) -> bool:
        """Whether too many marks differ, and too large a share of them, for a corrected copy."""
        return self.differing > max(_HANDFUL, _SOME * self.cells)


def agreeing(old: np.ndarray, old_maximum: np.ndarray, new: np.ndarray, new_maximum: np.ndarray) -> np.ndarray:
    """True where the points are the same, or are the same share of another maximum."""
    return (abs(old - new) < 1e-3) | (abs(old / old_maximum - new / new_maximum) < 1e-3)


def likeness(agree: np.ndarray, marks: np.ndarray, student: np.ndarray, question: np.ndarray) -> Likeness:
    """Each array has an entry for each answer that both files have. `marks` are either file's."""
    some = slice(_CELLS_TO_JUDGE_CHANCE)
    # Two quizzes agree because questions are easy, and because students are steady. Each reason is given half.
    chance = (_chance(marks[some], question[some]) + _chance(marks[some], student[some])) / 2
    differing = int((~agree).sum())
    remarked = np.unique(question[~agree])
    others = int((question != remarked[0]).sum()) if len(remarked) == 1 else 0
    one_question = _surprise(others, 0, chance) >= _CONCLUSIVE
    return Likeness(len(agree), differing, chance, _surprise(len(agree), differing, chance), one_question)


def _chance(marks: np.ndarray, group: np.ndarray) -> float:
    """That a mark equals one drawn from the same group."""
    groups = pd.factorize(group)[0]
    values = pd.factorize(marks)[0]
    cells = pd.factorize(groups * len(values) + values)[0]
    return float((np.bincount(cells)[cells] / np.bincount(groups)[groups]).mean())


def _surprise(cells: int, differing: int, chance: float) -> float:
    """Chernoff's bound on a binomial tail, which is exact where nothing differs."""
    if not cells or (share := 1 - differing / cells) <= chance:
        return 0.0
    surprise = (cells - differing) * np.log(share / chance)
    if differing:
        surprise += differing * np.log((1 - share) / (1 - chance))
    return float(surprise)
