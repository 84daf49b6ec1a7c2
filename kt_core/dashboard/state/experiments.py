"""Comparisons and sweeps as background jobs. A course has one of each: the one that is running, or else the last."""

import json
from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from kt_core import evaluation
from kt_core.dashboard.state import training
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.state.view import ClassView
from kt_core.dashboard.state.workspace import Workspace
from kt_core.errors import DataError, counted, listed
from kt_core.evaluation.splits import splits
from kt_core.evaluation.trials import ModelSettings, title_of
from kt_core.models import MODELS

Kind = Literal["comparison", "sweep"]


@dataclass(frozen=True)
class Choices:
    """All that the user chose: the models of a comparison, or what a sweep varies."""

    rounds: int
    protocol: str = "students"
    models: tuple[str, ...] = ()
    sweep: str = ""

    @property
    def kind(self) -> Kind:
        return "sweep" if self.sweep else "comparison"

    def __str__(self) -> str:
        subject = evaluation.SWEEPS[self.sweep] if self.sweep else listed(map(title_of, self.models))
        return f"{subject} · {evaluation.PROTOCOLS[self.protocol]} · {counted(self.rounds, 'round')}"


class Outcome(NamedTuple):
    choices: Choices
    results: evaluation.Results
    finished: bool
    current: bool  # whether the answers and the settings are still those that it ran on


_started: WeakKeyDictionary[Job, tuple[Choices, str]] = WeakKeyDictionary()


def start(view: ClassView, choices: Choices) -> None:
    """Takes the place of any other of its kind."""
    space = view.workspace
    settings = _settings(view)
    basis = _basis(view)
    job = space.shared.start(choices.kind, partial(_work, space, choices, settings, basis), (choices, basis))
    _started[job] = choices, basis
    job.retry()


def unfinished(view: ClassView, kind: Kind) -> tuple[Choices, Job] | None:
    """One that is running, has failed or was cancelled."""
    job = view.workspace.shared.job(kind)
    return (_started[job][0], job) if job is not None and job in _started and job.result is None else None


def latest(view: ClassView, kind: Kind) -> Outcome | None:
    job = view.workspace.shared.job(kind)
    if job is not None and job in _started and (results := job.result or job.partial):
        choices, basis = _started[job]
        return Outcome(choices, results, job.result is not None, basis == _basis(view))
    if (saved := view.workspace.store.result(view.workspace.id, _slot(kind))) is None:
        return None
    chosen, basis = json.loads(saved.key)
    results = view.cached(saved.key, lambda: evaluation.Results.from_bytes(saved.content))
    return Outcome(Choices(**chosen | {"models": tuple(chosen["models"])}), results, True, basis == _basis(view))


def obstacle(view: ClassView, protocol: str) -> str | None:
    """Why the models cannot be judged in this way, if they cannot."""

    def find() -> str | None:
        try:
            next(splits(view.workspace.course, protocol, repeats=10, seed=0))
        except DataError as error:
            return str(error)
        return None

    return view.cached(("obstacle", protocol), find)


def _settings(view: ClassView) -> ModelSettings:
    return {name: training.settings(view.id, name) for name in MODELS}


def _basis(view: ClassView) -> str:
    changed = {name: values for name, values in _settings(view).items() if values}
    return json.dumps([view.workspace.course.fingerprint, changed], sort_keys=True)


def _slot(kind: Kind) -> str:
    return f"experiment:{kind}"


def _work(space: Workspace, choices: Choices, settings: ModelSettings, basis: str, job: Job) -> evaluation.Results:
    with training.loading:
        if choices.sweep:
            plan = evaluation.sweep_plan(space.course, choices.sweep, settings)
        else:
            plan = evaluation.comparison_plan(choices.models, choices.protocol, settings)
    results = evaluation.run(
        space.course,
        plan,
        choices.protocol,
        choices.rounds,
        progress=lambda step: job.report(step.fraction, step.stage),
        on_repeat=lambda so_far: setattr(job, "partial", so_far),
    )
    key = json.dumps([asdict(choices), basis])
    space.save_result(_slot(choices.kind), key, results.to_bytes())
    return results
