"""Each class's choice of model, and getting a model fitted: from the store if it is current, or else anew."""

import io
import json
import threading
from functools import cache, partial
from typing import Any

from kt_core.classroom import Classroom
from kt_core.dashboard import samples
from kt_core.dashboard.jobs import Job
from kt_core.dashboard.view import ClassView, Fitted
from kt_core.dashboard.workspace import Workspace
from kt_core.errors import DataError
from kt_core.models import DEFAULT_MODEL, MODELS, create_model, load_model
from kt_core.store import shared_store
from kt_core.teaching.levels import USUAL, with_levels

_WARM_UP_DELAY = 0.5  # seconds, in which the browser finishes drawing the first screen
loading = threading.Lock()  # two threads that import torch and scipy at once can each meet the other half loaded


def chosen(class_id: str) -> str:
    name = shared_store().setting(class_id, "model", DEFAULT_MODEL)
    return name if name in MODELS else DEFAULT_MODEL


def settings(class_id: str, name: str) -> dict[str, Any]:
    """The class's departures from this model's defaults."""
    return dict(shared_store().setting(class_id, f"settings:{name}", {}))


def configure(class_id: str, name: str, values: dict[str, Any]) -> None:
    create_model(name, **values)  # refuses bad settings before they are kept
    shared_store().set_setting(class_id, f"settings:{name}", values)


def choose(class_id: str, name: str, values: dict[str, Any] | None = None) -> None:
    if values is not None:
        configure(class_id, name, values)
    shared_store().set_setting(class_id, "model", name)


def fit(view: ClassView, name: str) -> Job:
    """The job whose result is a `Fitted` for the whole class. Its partial result is the last good one, if any."""
    space = view.workspace
    values = settings(space.id, name)
    version = json.dumps(values, sort_keys=True)
    return space.start(("model", name), partial(_fit, space, name, values, version), version)


@cache
def warm_up() -> None:
    """Loads the file readers, the default model and the drawing libraries while the teacher is choosing a file."""
    timer = threading.Timer(_WARM_UP_DELAY, _rehearse)
    timer.daemon = True
    timer.start()


def _rehearse() -> None:
    from kt_core.views.journey import Journey
    from kt_core.views.network import concept_network

    log, qmatrix, prerequisites = samples.SAMPLE_FILES
    room = Classroom.from_files(log, qmatrix, prerequisites).of_students(range(8))
    with loading:
        model = create_model(epochs=1)
    mastery = with_levels(model.fit(room).mastery(room))
    journey = Journey.of(model, room, mastery, room.students[0], USUAL)
    journey.timeline(journey.weakest).to_json()
    concept_network(room.graph, journey.now)


def _fit(space: Workspace, name: str, values: dict[str, Any], version: str, job: Job) -> Fitted:
    room, slot = space.room, f"model:{name}"
    key = f"{room.fingerprint} {version}"
    job.report(0.0, "Loading the model")
    with loading:
        MODELS[name]
    if (saved := space.store.result(space.id, slot)) is not None:
        try:
            model = load_model(io.BytesIO(saved.content))
        except DataError:
            pass  # a model is only ever a saving of time: one that cannot be read is fitted again
        else:
            last = Fitted(model, model.mastery(room), out_of_date=saved.key != key)
            if not last.out_of_date:
                return last
            job.partial = last
    model = create_model(name, **values).fit(room, lambda step: job.report(0.95 * step.fraction, step.stage))
    job.report(0.95, "Working out mastery")
    fitted, content = Fitted(model, model.mastery(room)), io.BytesIO()
    model.save(content)
    job.report(1.0, "Saving")
    space.store.save_result(space.id, slot, key, content.getvalue(), space.revision)
    return fitted
