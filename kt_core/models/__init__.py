"""The models, behind one contract. Adding one takes a file and a line in `_REGISTRY`."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from importlib import import_module
from typing import Any, BinaryIO

from kt_core.classroom import FilePath
from kt_core.errors import DataError, excerpt, listed
from kt_core.models import archive
from kt_core.models.base import FitError, Model, Progress, Settings

__all__ = ["DEFAULT_MODEL", "MODELS", "FitError", "Model", "Progress", "Settings", "create_model", "load_model"]

DEFAULT_MODEL = "pdktc-plus"

# name: (title, module, class)
_REGISTRY = {
    "pdktc-plus": ("PDKT-C+", "plus.model", "PDKTCPlus"),
    "pdktc": ("PDKT-C", "neural.pdktc", "PDKTC"),
    "dkt": ("DKT", "neural.dkt", "DKT"),
    "bkt": ("BKT", "baselines.bkt", "BKT"),
    "pmf": ("PMF", "baselines.pmf", "PMF"),
    "logistic": ("Logistic", "baselines.logistic", "Logistic"),
}

TITLES = {name: title for name, (title, _, _) in _REGISTRY.items()}


class _Models(Mapping[str, type[Model[Any]]]):
    """Imports a model's file, and with it torch or numba, only when its class is asked for."""

    def __getitem__(self, name: str) -> type[Model[Any]]:
        _, module, attribute = _REGISTRY[name]
        return getattr(import_module(f"{__name__}.{module}"), attribute)

    def __contains__(self, name: object) -> bool:
        return name in _REGISTRY

    def __iter__(self) -> Iterator[str]:
        return iter(_REGISTRY)

    def __len__(self) -> int:
        return len(_REGISTRY)


MODELS: Mapping[str, type[Model[Any]]] = _Models()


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
        # A model fitted on a GPU must open on a machine without one.
        device = "cpu" if header["settings"]["device"] == "cpu" else "auto"
        model = create_model(header["model"], **header["settings"] | {"device": device})
        model.restore(header, state)
    return model
