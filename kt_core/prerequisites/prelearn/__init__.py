"""Pair classifiers: the three systems of Angel, Aroyehun and Gelbukh (PRELEARN, 2020), and Trellis's own."""

from kt_core.prerequisites.prelearn.base import PairClassifier
from kt_core.prerequisites.prelearn.bert import Bert, FineTuning
from kt_core.prerequisites.prelearn.combined import Combined
from kt_core.prerequisites.prelearn.complexity import Complex

__all__ = ["Bert", "Combined", "Complex", "FineTuning", "PairClassifier"]
