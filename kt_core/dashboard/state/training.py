"""Each course's choice of model, and getting a model fitted: from the store if it is current, or else anew."""

import io
import json
from functools import partial
from typing import Any

from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.state.view import ClassView, Fitted
from kt_core.dashboard.state.workspace import Workspace
from kt_core.errors import DataError
from kt_core.models import DEFAULT_MODEL, MODELS, create_model, load_model
from kt_core.models.threads import loading
from kt_core.store import shared_store


def chosen(class_id: str) -> str:
    name = shared_store().setting(class_id, "model", DEFAULT_MODEL)
    return name if name in MODELS else DEFAULT_MODEL


def settings(class_id: str, name: str) -> dict[str, Any]:
    """The course's departures from this model's defaults."""
    return dict(shared_store().setting(class_id, f"settings:{name}", {}))


def configure(class_id: str, name: str, values: dict[str, Any]) -> None:
    create_model(name, **values)  # refuses bad settings before they are kept
    shared_store().set_setting(class_id, f"settings:{name}", values)


def choose(class_id: str, name: str, values: dict[str, Any] | None = None) -> None:
    if values is not None:
        configure(class_id, name, values)
    shared_store().set_setting(class_id, "model", name)


def fit(view: ClassView, name: str) -> Job:
    """The job whose result is a `Fitted` for the whole course. Its partial result is the last good one, if any."""
    space = view.workspace
    values = settings(space.id, name)
    version = json.dumps(values, sort_keys=True)
    return space.shared.start(("model", name), partial(_fit, space, name, values, version), version)


def last_good(view: ClassView) -> Fitted | None:
    """By any model, for when the chosen one has never finished."""
    return view.cached("last good", lambda: next(filter(None, (_saved(view.workspace, name) for name in MODELS)), None))


def _fit(space: Workspace, name: str, values: dict[str, Any], version: str, job: Job) -> Fitted:
    room = space.course
    key = f"{room.fingerprint} {version}"
    job.report(0.0, "Loading the model")
    if (last := _saved(space, name, key)) is not None and not last.out_of_date:
        return last
    job.partial = last
    with loading:
        model = create_model(name, **values)
    model.fit(room, lambda step: job.report(0.95 * step.fraction, step.stage))
    job.report(0.95, "Working out mastery")
    fitted = Fitted(model, model.mastery(room))
    content = io.BytesIO()
    model.save(content)
    job.report(1.0, "Saving")
    space.save_result(f"model:{name}", key, content.getvalue())
    return fitted


def _saved(space: Workspace, name: str, key: str | None = None) -> Fitted | None:
    """The stored model, which is out of date unless it was saved under `key`."""
    if (saved := space.store.result(space.id, f"model:{name}")) is None:
        return None
    try:
        with loading:
            model = load_model(io.BytesIO(saved.content))
    except DataError:
        return None  # a model is only ever a saving of time: one that cannot be read is fitted again
    return Fitted(model, model.mastery(space.course), out_of_date=saved.key != key)
