"""Scores and curves for predictions `p` of answers with some `credit`."""

import numpy as np
import pandas as pd

from kt_core.classroom import RIGHT_ABOVE, Classroom
from kt_core.models import Model

# name: (title, whether higher is better)
METRICS = {
    "auc": ("AUC", True),
    "accuracy": ("Accuracy", True),
    "mae": ("MAE", False),
    "rmse": ("RMSE", False),
    "log_loss": ("Log loss", False),
    "calibration": ("Calibration error", False),
    "new_concept_auc": ("AUC on concepts not yet practised", True),
    "against": ("Mastery moves against the answer", False),
    "seconds": ("Seconds to fit", False),
}
QUIZ_METRICS = {"skill": ("Skill over a running average", True)} | METRICS
BINS = 10
STUDENTS_FOLLOWED = 10  # for `against`
ANSWERS_FOLLOWED = 200


def scores(credit: np.ndarray, p: np.ndarray, on_new_concept: np.ndarray) -> dict[str, float]:
    right, safe = credit > RIGHT_ABOVE, p.clip(1e-6, 1 - 1e-6)
    predicted, observed = calibration_curve(credit, p)
    return {
        "auc": auc(right, p),
        "accuracy": ((p > 0.5) == right).mean(),
        "mae": np.abs(p - credit).mean(),
        "rmse": np.sqrt(((p - credit) ** 2).mean()),
        "log_loss": -(credit * np.log(safe) + (1 - credit) * np.log1p(-safe)).mean(),
        "calibration": np.abs(predicted - observed).mean(),
        "new_concept_auc": auc(right[on_new_concept], p[on_new_concept]),
    }


def skill(credit: np.ndarray, p: np.ndarray, baseline: np.ndarray) -> float:
    """The share of the baseline's squared error that `p` saves."""
    return float(1 - ((p - credit) ** 2).sum() / ((baseline - credit) ** 2).sum())


def auc(right: np.ndarray, p: np.ndarray) -> float:
    """The chance that a right answer has a higher `p` than a wrong one. NaN unless there are both."""
    if right.all() or not right.any():
        return np.nan
    false_alarms, hits = _roc(right, p)
    return float(np.trapezoid(hits, false_alarms))


def roc_curve(credit: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true positive rate at evenly spaced false positive rates."""
    grid = np.linspace(0, 1, 51)
    return np.r_[0, grid], np.r_[0, np.interp(grid, *_roc(credit > RIGHT_ABOVE, p))]


def calibration_curve(credit: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean `p` and the mean credit in ten equally filled bins."""
    bins = np.array_split(np.argsort(p, kind="stable"), min(BINS, len(p)))
    return np.array([p[rows].mean() for rows in bins]), np.array([credit[rows].mean() for rows in bins])


def on_new_concept(room: Classroom) -> np.ndarray:
    """[answers]: whether the student had not yet answered on any of the question's concepts."""
    answer, concept = room.tagged
    practised = pd.Index(room.student[answer].astype(np.int64) * len(room.concepts) + concept).duplicated()
    return np.bincount(answer, practised) == 0


def against(model: Model, room: Classroom) -> float:
    """The share of wholly right or wrong answers after which some concept's mastery moves the other way."""
    few = room.of_students(np.arange(min(STUDENTS_FOLLOWED, len(room.students))))
    few = few.where(np.arange(len(few.credit)) - few.start[few.student] < ANSWERS_FOLLOWED)
    paths = [model.history(few, name).mastery.to_numpy().reshape(-1, len(room.concepts)) for name in few.students]
    steps = np.concatenate([np.diff(path, axis=0) for path in paths])
    wrong_way = (steps * np.sign(few.credit - 0.5)[:, None] < -1e-6).any(1)[few.credit % 1 == 0]
    return wrong_way.sum() / max(1, len(wrong_way))


def _roc(right: np.ndarray, p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, rank = np.unique(-p, return_inverse=True)
    wrong, hits = (np.r_[0, np.bincount(rank, side).cumsum()] for side in (~right, right))
    return wrong / wrong[-1], hits / hits[-1]
