"""Comparisons and sweeps as background jobs, whose results are kept until the data or the settings change."""

import json
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from kt_core.dashboard.state import training
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.state.view import ClassView
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError
from kt_core.evaluation import Results, run
from kt_core.evaluation.splits import splits
from kt_core.evaluation.trials import ModelSettings, Variant
from kt_core.models import MODELS


@dataclass(frozen=True)
class Experiment:
    view: ClassView
    title: str
    choices: tuple[object, ...]  # with the protocol and repeats, all that the user chose
    plan: Callable[[ModelSettings], list[Variant]]
    protocol: str
    repeats: int

    def results(self, button: str) -> Results | None:
        """Draws the start button or the progress, and returns the results so far."""
        space = self.view.workspace
        settings = {name: training.settings(space.id, name) for name in MODELS}
        key = json.dumps([space.room.fingerprint, self.choices, self.protocol, self.repeats, settings], sort_keys=True)
        job = self.view.job(key)
        if job is None:
            saved = space.store.result(space.id, self._slot)
            if saved is not None and saved.key == key:
                return self.view.cached(key, lambda: Results.from_bytes(saved.content))
            if (obstacle := self.view.cached(("judgeable", self.protocol), self._obstacle)) is not None:
                st.info(parts.escape(obstacle), icon=":material/info:")
                return None
            if not st.button(button, type="primary", icon=":material/play_arrow:"):
                return None
            job = self.view.start(key, lambda job: self._work(job, key, settings))
        if parts.progress(job, self.title, self._slot.replace(":", "-")):
            return job.result
        if job.partial is not None:
            st.caption(f":orange-badge[Unfinished] After {job.partial.scores.repeat.nunique()} of the rounds.")
        return job.partial

    @property
    def _slot(self) -> str:
        return f"experiment:{self.choices[0]}:{self.protocol}"

    def _obstacle(self) -> str | None:
        try:
            next(splits(self.view.workspace.room, self.protocol, 10, 0))
        except DataError as error:
            return str(error)
        return None

    def _work(self, job: Job, key: str, settings: ModelSettings) -> Results:
        space = self.view.workspace
        with training.loading:
            plan = self.plan(settings)
        results = run(
            space.room,
            plan,
            self.protocol,
            self.repeats,
            progress=lambda step: job.report(step.fraction, step.stage),
            on_repeat=lambda so_far: setattr(job, "partial", so_far),
        )
        space.store.save_result(space.id, self._slot, key, results.to_bytes(), space.revision)
        return results
