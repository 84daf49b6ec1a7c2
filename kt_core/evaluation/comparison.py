"""The models side by side on the same held-out answers."""

from collections.abc import Sequence

import pandas as pd

from kt_core.classroom import Classroom
from kt_core.errors import DataError
from kt_core.evaluation.baselines import BASELINES
from kt_core.evaluation.folds import Folds
from kt_core.evaluation.trials import ModelSettings, Variant, run
from kt_core.models import MODELS


def compare(
    room: Classroom,
    models: Sequence[str] | None = None,
    protocol: str = "students",
    repeats: int = 10,
    seed: int = 0,
    settings: ModelSettings | None = None,
    folds: Folds | None = None,
) -> pd.DataFrame:
    """A row a model and repeat, a column a metric. By default, all the models.

    protocol "students" holds out a fifth of the students, `repeats` times, or each of `folds` in turn. "quizzes"
    forecasts each of the latest `repeats` quizzes from those before it, and adds rows for percent correct and the
    running average.
    """
    return run(room, comparison_plan(models, protocol, settings), protocol, repeats, seed, folds=folds).scores


def comparison_plan(
    models: Sequence[str] | None, protocol: str, settings: ModelSettings | None = None
) -> list[Variant]:
    names = list(MODELS) if models is None else [models] if isinstance(models, str) else list(models)
    if not names:
        raise DataError("Choose at least one model to compare.")
    if protocol == "quizzes":
        names += BASELINES
    plan = [Variant(name, (settings or {}).get(name, {})) for name in dict.fromkeys(names)]
    for variant in plan:
        variant.create(0)  # a wrong name or setting is reported before any fitting
    return plan
