"""Fits and scores each variant of a plan on each split."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.evaluation import metrics
from kt_core.evaluation.baselines import BASELINES, RunningAverage
from kt_core.evaluation.folds import Folds
from kt_core.evaluation.splits import TRAINING_SHARE, Split, splits
from kt_core.models import TITLES, Model, Progress, create_model

ModelSettings = Mapping[str, Mapping[str, Any]]  # by model name


def title_of(model: str) -> str:
    """A row's name on a page. Saved results may name a model that has since been uninstalled."""
    return BASELINES[model].title if model in BASELINES else TITLES.get(model, model)


@dataclass(frozen=True)
class Variant:
    """One row of results in each repeat."""

    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[str, Any] = field(default_factory=dict)  # further columns that tell it from the others
    share: float = TRAINING_SHARE
    regraph: Callable[[Classroom, np.random.Generator], pd.DataFrame] | None = None  # other prerequisites to use

    def create(self, seed: int) -> Model:
        """`seed` is added to the one in the settings, so that each round still has its own."""
        if self.model in BASELINES:
            return BASELINES[self.model]()
        own_seed = create_model(self.model, **self.settings).settings.seed
        return create_model(self.model, **{**self.settings, "seed": own_seed + seed})


@dataclass(frozen=True)
class Results:
    scores: pd.DataFrame  # a row a variant and repeat, a column a metric
    curves: pd.DataFrame  # model, repeat, curve (roc, calibration, training or validation), x, y

    def to_bytes(self) -> bytes:
        return json.dumps({part.name: getattr(self, part.name).to_dict("list") for part in fields(self)}).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Results":
        return cls(**{name: pd.DataFrame(table) for name, table in json.loads(content).items()})


def run(
    room: Classroom,
    plan: list[Variant],
    protocol: str = "students",
    repeats: int = 10,
    seed: int = 0,
    progress: Callable[[Progress], object] | None = None,
    on_repeat: Callable[[Results], object] | None = None,
    folds: Folds | None = None,
) -> Results:
    """All variants meet the same splits, so their scores pair up by repeat. `progress` cancels by raising."""
    shares = list(dict.fromkeys(variant.share for variant in plan))
    rounds = list(zip(*(splits(room, protocol, repeats, seed, share, folds) for share in shares), strict=False))
    rows: list[dict[str, Any]] = []
    curves: list[pd.DataFrame] = []

    def report(stage: str, step: Progress) -> None:
        if progress is not None:
            progress(Progress((len(rows) + step.fraction) / (len(rounds) * len(plan)), stage))

    for number, by_share in enumerate(rounds, 1):
        for variant in plan:
            stage = f"{title_of(variant.model)}, round {number} of {len(rounds)}"
            row, drawn = _trial(variant, by_share[shares.index(variant.share)], seed, partial(report, stage))
            rows.append(row)
            curves.append(drawn)
        results = Results(pd.DataFrame(rows), pd.concat(curves, ignore_index=True))
        if on_repeat is not None:
            on_repeat(results)
    return results


def _trial(
    variant: Variant, split: Split, seed: int, report: Callable[[Progress], object]
) -> tuple[dict[str, Any], pd.DataFrame]:
    if variant.regraph is not None:
        split = split.with_prerequisites(variant.regraph(split.training, np.random.default_rng([seed, split.repeat])))
    model = variant.create(seed + split.repeat)
    began = time.perf_counter()
    model.fit(split.training, report)
    seconds = time.perf_counter() - began
    credit = split.test.credit
    p = split.forecast(model)
    name = {"model": variant.model, **variant.labels, "repeat": split.repeat}
    row = name | metrics.scores(credit, p, split.new_concept)
    row |= {"against": metrics.against(model, split.test), "seconds": seconds, "answers": len(credit)}
    if split.frozen:
        row["skill"] = metrics.skill(credit, p, split.forecast(RunningAverage().fit(split.training)))
    points = {"roc": metrics.roc_curve(credit, p), "calibration": metrics.calibration_curve(credit, p)}
    points |= {
        part: (model.curve.epoch.to_numpy(), model.curve[f"{part}_loss"].to_numpy())
        for part in ("training", "validation")
    }
    kind = np.repeat(list(points), [len(x) for x, _ in points.values()])
    x, y = map(np.concatenate, zip(*points.values(), strict=True))
    return row, pd.DataFrame(name | {"curve": kind, "x": x, "y": y}).dropna(subset="y")
