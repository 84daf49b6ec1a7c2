"""Means with intervals, and what they allow one to say in plain words."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from kt_core.errors import counted, listed
from kt_core.evaluation.metrics import QUIZ_METRICS
from kt_core.evaluation.splits import TRAINING_SHARE, VALIDATION_SHARE
from kt_core.evaluation.trials import title_of
from kt_core.models import DEFAULT_MODEL

UNSTEADY = 0.02  # mastery that moves against more than this share of answers is worth a warning
NEGLIGIBLE = 0.015  # a difference in AUC or skill that would change nobody's choice of model
ENOUGH_ROUNDS = 10  # past this, it is the size of the class that keeps the intervals wide
_RANGES = {"log_loss": (0, np.inf), "seconds": (0, np.inf), "skill": (-np.inf, 1)}  # the rest lie from 0 to 1


def summarise(scores: pd.DataFrame, protocol: str = "students") -> pd.DataFrame:
    """model, value (of a sweep), metric, mean, low, high: the 95% interval, which is empty after one repeat."""
    keys = [key for key in ("model", "value") if key in scores]
    long = scores.melt(keys, [name for name in QUIZ_METRICS if name in scores], "metric", "score")
    by_metric = long.dropna(subset="score").groupby([*keys, "metric"], sort=False).score
    table = by_metric.agg(["mean", "std", "size"]).reset_index()
    half = _half_width(table.pop("std"), table.pop("size"), protocol)
    lowest, highest = np.array([_RANGES.get(metric, (0, 1)) for metric in table.metric]).T
    return table.assign(low=(table["mean"] - half).clip(lower=lowest), high=(table["mean"] + half).clip(upper=highest))


def verdict(scores: pd.DataFrame, protocol: str, students: int) -> str:
    """Which models predict best, as far as the noise lets anyone tell: by skill on quizzes, and otherwise by AUC."""
    by_repeat = scores.pivot(index="repeat", columns="model", values="skill" if "skill" in scores else "auc")
    best, *others = by_repeat.mean().sort_values(ascending=False, kind="stable").index
    if not others:
        return f"{title_of(best)} ranks a right answer above a wrong one {scores.auc.mean():.0%} of the time."
    if len(by_repeat) < 2:
        return f"{title_of(best)} is ahead, but one round cannot tell the models apart: too few rounds to tell."
    shortfalls = by_repeat[others].rsub(by_repeat[best], axis=0)
    tied, undecided, worse = _sorted_out(shortfalls, protocol)
    if tied:
        evidence = counted(students, "student") if protocol == "students" else f"{len(by_repeat)} quizzes to predict"
        sentences = [f"With {evidence}, {_titles([best, *tied])} cannot be told apart."]
    elif undecided:
        sentences = [f"{title_of(best)} has the best mean."]
    else:
        sentences = [f"{title_of(best)} predicts this class best, by more than the noise."]
    if undecided:
        sentences.append(f"{_do(undecided, 'score')} lower, but {_too_few(len(by_repeat))} whether that is chance.")
    if worse and (tied or undecided):
        sentences.append(f"{_do(worse, 'predict')} worse.")
    against = scores.groupby("model").against.mean()
    if unsteady := [name for name in (best, *tied) if against[name] > UNSTEADY]:
        sentences.append(f"Under {_titles(unsteady)}, mastery can fall after a right answer or rise after a wrong one.")
    if DEFAULT_MODEL in (best, *tied) and (tied or undecided):
        sentences.append(f"Nothing here is a reason to leave {title_of(DEFAULT_MODEL)}.")
    return " ".join(sentences)


def graph_verdict(scores: pd.DataFrame) -> str:
    """From the "graph" sweep: whether the prerequisites help each model to predict."""
    sentences = []
    for model, rows in scores.groupby("model", sort=False):
        auc = rows.pivot(index="repeat", columns="value", values="auc")
        gain = auc["given"] - auc["none"]
        effect = _graph_effect(gain, auc["given"] - auc["shuffled"])
        sentences.append(f"{title_of(model)} {effect} (AUC {gain.mean():+.3f}).")
    return " ".join(sentences)


def _sorted_out(shortfalls: pd.DataFrame, protocol: str) -> tuple[list[str], list[str], list[str]]:
    """The models tied with the best, those undecided, and those that are worse. The columns come best first.

    Each group is a stretch of that order: a model is called worse only if every one with a lower mean is too.
    """
    rest = list(shortfalls)
    worse: list[str] = []
    while rest and _clearly_positive(shortfalls[rest[-1]], protocol):
        worse.insert(0, rest.pop())
    tied = [name for name in rest if shortfalls[name].mean() <= NEGLIGIBLE]
    return tied, rest[len(tied) :], worse


def _graph_effect(over_none: pd.Series, over_shuffled: pd.Series) -> str:
    too_few = _too_few(len(over_none))
    if _clearly_positive(-over_none, "students"):
        return "predicts worse with your graph than with none"
    if not _clearly_positive(over_none, "students"):
        if abs(over_none.mean()) <= NEGLIGIBLE:
            return "predicts about as well with your graph as with none"
        way = "higher" if over_none.mean() > 0 else "lower"
        return f"scores {way} with your graph than with none, but {too_few} whether that is chance"
    better = "predicts better with your graph than with none"
    if _clearly_positive(over_shuffled, "students"):
        return f"{better} or a shuffled one"
    if over_shuffled.mean() > NEGLIGIBLE:
        return f"{better}, but {too_few} it from a shuffled one"
    if over_shuffled.mean() < -NEGLIGIBLE:
        return f"{better}, but a shuffled graph scores higher still"
    return f"{better}, but a shuffled graph does about as well"


def _too_few(rounds: int) -> str:
    return f"there are too few {'rounds' if rounds < ENOUGH_ROUNDS else 'answers'} to tell"


def _half_width(deviation: pd.Series | float, repeats: pd.Series | int, protocol: str) -> pd.Series | float:
    """Random splits of one class overlap, so more repeats cannot shrink the interval to nothing.

    This is the correction of Nadeau and Bengio (2003). Different quizzes do not overlap.
    """
    overlap = 1 / (TRAINING_SHARE + VALIDATION_SHARE) - 1 if protocol == "students" else 0
    return stdtrit(repeats - 1, 0.975) * deviation * np.sqrt(1 / repeats + overlap)


def _clearly_positive(differences: pd.Series, protocol: str) -> bool:
    return bool(differences.mean() > _half_width(differences.std(), len(differences), protocol))


def _titles(names: list[str]) -> str:
    return listed(title_of(name) for name in names)


def _do(names: list[str], verb: str) -> str:
    return f"{_titles(names)} {verb}{'s' if len(names) == 1 else ''}"
