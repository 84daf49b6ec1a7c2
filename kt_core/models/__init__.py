"""The models, behind one contract. Adding one takes a file and a line in `registry.py`."""

from dataclasses import fields
from typing import Any, BinaryIO

from kt_core.classroom import FilePath
from kt_core.errors import DataError, excerpt, listed
from kt_core.models import archive
from kt_core.models.base import Estimate, FitError, Model, Progress, Settings
from kt_core.models.registry import MODELS, TITLES, register_model

__all__ = [
    "DEFAULT_MODEL",
    "MODELS",
    "TITLES",
    "Estimate",
    "FitError",
    "Model",
    "Progress",
    "Settings",
    "create_model",
    "load_model",
    "register_model",
]

DEFAULT_MODEL = "pdktc-plus"


def create_model(name: str | None = None, **settings: Any) -> Model[Any]:
    """An unfitted model. Every model takes `seed` and `device`; its `settings_type` lists the rest."""
    name = DEFAULT_MODEL if name is None else name
    if name not in MODELS:
        raise DataError(f"There is no model called {excerpt(name)}. The models are {listed(MODELS)}.")
    kind = MODELS[name]
    known = [field.name for field in fields(kind.settings_type)]
    if unknown := [excerpt(setting) for setting in settings if setting not in known]:
        raise DataError(f"{name} has no setting {listed(unknown)}. Its settings are {listed(known)}.")
    return kind(kind.settings_type(**settings))


def load_model(path: FilePath | BinaryIO) -> Model[Any]:
    """A model that `save` wrote. The file holds only numbers and JSON, so loading it runs no code."""
    with archive.opened(path) as (header, state):
        if header["model"] not in MODELS:
            raise DataError(
                f"This file holds a model called {excerpt(header['model'])}, which Trellis does not know. "
                "Install its package, or call register_model, before you load it."
            )
        # A model fitted on a GPU must open on a machine without one.
        device = "cpu" if header["settings"]["device"] == "cpu" else "auto"
        settings = MODELS[header["model"]].saved_settings(header["settings"])
        model = create_model(header["model"], **settings | {"device": device})
        model.restore(header, state)
    return model
