"""Means with intervals, and what they allow one to say in plain words."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from kt_core.errors import listed
from kt_core.evaluation.metrics import METRICS
from kt_core.evaluation.splits import TRAINING_SHARE, VALIDATION_SHARE
from kt_core.evaluation.trials import ROW_TITLES
from kt_core.models import DEFAULT_MODEL

UNSTEADY = 0.02  # mastery that moves against more than this share of answers is worth a warning


def summarise(scores: pd.DataFrame, protocol: str = "students") -> pd.DataFrame:
    """model, value (of a sweep), metric, mean, low, high: the 95% interval, which is empty after one repeat."""
    keys = [key for key in ("model", "value") if key in scores]
    long = scores.melt(keys, list(METRICS), "metric", "score").dropna(subset="score")
    table = long.groupby([*keys, "metric"], sort=False).score.agg(["mean", "std", "size"]).reset_index()
    half = _half_width(table.pop("std"), table.pop("size"), protocol)
    highest = np.where(table.metric.isin(["log_loss", "seconds"]), np.inf, 1)
    return table.assign(low=(table["mean"] - half).clip(lower=0), high=(table["mean"] + half).clip(upper=highest))


def verdict(scores: pd.DataFrame, protocol: str, students: int) -> str:
    """Which models predict best, as far as the noise lets anyone tell."""
    by_repeat = scores.pivot(index="repeat", columns="model", values="auc")
    best, *others = by_repeat.mean().sort_values(ascending=False).index
    if not others:
        return f"{ROW_TITLES[best]} ranks a right answer above a wrong one {by_repeat[best].mean():.0%} of the time."
    if len(by_repeat) < 2:
        return f"{ROW_TITLES[best]} is ahead, but one round cannot tell the models apart."
    behind = [name for name in others if _clearly_positive(by_repeat[best] - by_repeat[name], protocol)]
    level = [best, *(name for name in others if name not in behind)]
    evidence = f"{students:,} students" if protocol == "students" else f"{len(by_repeat)} quizzes to predict"
    if len(level) == 1:
        sentences = [f"{ROW_TITLES[best]} predicts this class best, by more than the noise."]
    else:
        sentences = [f"With {evidence}, {_titles(level)} cannot be told apart."]
        if behind:
            sentences.append(f"{_titles(behind)} {'predicts' if len(behind) == 1 else 'predict'} worse.")
    against = scores.groupby("model").against.mean()
    if unsteady := [name for name in level if against[name] > UNSTEADY]:
        sentences.append(f"Under {_titles(unsteady)}, mastery can fall after a right answer or rise after a wrong one.")
    if DEFAULT_MODEL in level[1:] or (best == DEFAULT_MODEL and len(level) > 1):
        sentences.append(f"Nothing here is a reason to leave {ROW_TITLES[DEFAULT_MODEL]}.")
    return " ".join(sentences)


def graph_verdict(scores: pd.DataFrame) -> str:
    """From the "graph" sweep: whether the prerequisites help each model to predict."""
    sentences = []
    for model, rows in scores.groupby("model", sort=False):
        auc = rows.pivot(index="repeat", columns="value", values="auc")
        gain = auc["given"] - auc["none"]
        if _clearly_positive(-gain, "students"):
            effect = "predicts worse with your graph than with none"
        elif not _clearly_positive(gain, "students"):
            effect = "predicts about as well with your graph as with none"
        elif _clearly_positive(auc["given"] - auc["shuffled"], "students"):
            effect = "predicts better with your graph than with none or a shuffled one"
        else:
            effect = "predicts better with your graph than with none, but a shuffled graph does about as well"
        sentences.append(f"{ROW_TITLES[model]} {effect} (AUC {gain.mean():+.3f}).")
    return " ".join(sentences)


def _half_width(deviation: pd.Series | float, repeats: pd.Series | int, protocol: str) -> pd.Series | float:
    """Random splits of one class overlap, so more repeats cannot shrink the interval to nothing.

    This is the correction of Nadeau and Bengio (2003). Different quizzes do not overlap.
    """
    overlap = 1 / (TRAINING_SHARE + VALIDATION_SHARE) - 1 if protocol == "students" else 0
    return stdtrit(repeats - 1, 0.975) * deviation * np.sqrt(1 / repeats + overlap)


def _clearly_positive(differences: pd.Series, protocol: str) -> bool:
    return bool(differences.mean() > _half_width(differences.std(), len(differences), protocol))


def _titles(names: list[str]) -> str:
    return listed(ROW_TITLES[name] for name in names)
