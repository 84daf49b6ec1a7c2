"""Every model by name: ours, those given to `register_model`, and those that installed packages announce."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple, TypeVar

from kt_core.errors import DataError, excerpt
from kt_core.models.base import Model, Settings

ENTRY_POINTS = "trellis.models"
RESERVED = ("percent", "average")  # the rows that a comparison adds

# name: (title, module, class)
_OURS = {
    "pdktc-plus": ("PDKT-C+", "plus.model", "PDKTCPlus"),
    "pdktc": ("PDKT-C", "neural.pdktc", "PDKTC"),
    "dkt": ("DKT", "neural.dkt", "DKT"),
    "bkt": ("BKT", "baselines.bkt", "BKT"),
    "pmf": ("PMF", "baselines.pmf", "PMF"),
    "logistic": ("Logistic", "baselines.logistic", "Logistic"),
}

T = TypeVar("T")
Kind = TypeVar("Kind", bound=type[Model[Any]])


class _Entry(NamedTuple):
    title: str
    load: Callable[[], type[Model[Any]]]  # imports the model's file, and with it torch or numba


def register_model(kind: Kind) -> Kind:
    """Makes a `Model` subclass known by its `name`, in this process. It also works as a decorator.

    Registering a name again replaces the class, as running a notebook's cell again does.
    """
    _require_usable(kind)
    if kind.name in (*_OURS, *RESERVED):
        raise DataError(f"Trellis has a model called {excerpt(kind.name)} already. Give {kind.__name__} another name.")
    _entries()[kind.name] = _Entry(getattr(kind, "title", "") or kind.name, lambda: kind)
    return kind


@cache
def _entries() -> dict[str, _Entry]:
    entries = {name: _Entry(title, partial(_ours, module, kind)) for name, (title, module, kind) in _OURS.items()}
    for point in entry_points(group=ENTRY_POINTS):
        if point.name not in (*entries, *RESERVED):
            entries[point.name] = _Entry(point.name, partial(_announced, point))
    return entries


def _ours(module: str, kind: str) -> type[Model[Any]]:
    return getattr(import_module(f"kt_core.models.{module}"), kind)


def _announced(point: EntryPoint) -> type[Model[Any]]:
    try:
        kind = point.load()
    except Exception as error:
        raise DataError(f"The model {excerpt(point.name)} could not be loaded: {error}. Reinstall it.") from error
    _require_usable(kind)
    if kind.name != point.name:
        raise DataError(f"The entry point {excerpt(point.name)} must have its model's name, {excerpt(kind.name)}.")
    return kind


def _require_usable(kind: object) -> None:
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise DataError(f"{excerpt(kind)} is not a subclass of kt_core.models.Model. Pass the class itself.")
    faults = []
    if not isinstance(name := getattr(kind, "name", None), str) or not name.strip():
        faults.append('it has no name: give it one, as in name = "elo"')
    if inspect.isabstract(kind):
        faults.append(f"it lacks {', '.join(sorted(kind.__abstractmethods__))}")
    if not issubclass(kind.settings_type, Settings):
        faults.append("its settings_type is not a subclass of kt_core.models.Settings")
    if faults:
        raise DataError(f"{kind.__name__} cannot be used as a model: {'; '.join(faults)}.")


class _ByName(Mapping[str, T]):
    """One thing about each model, worked out only when it is asked for."""

    def __init__(self, read: Callable[[_Entry], T]) -> None:
        self._read = read

    def __getitem__(self, name: str) -> T:
        return self._read(_entries()[name])

    def __contains__(self, name: object) -> bool:
        return name in _entries()

    def __iter__(self) -> Iterator[str]:
        return iter(_entries())

    def __len__(self) -> int:
        return len(_entries())


MODELS: Mapping[str, type[Model[Any]]] = _ByName(lambda entry: entry.load())
TITLES: Mapping[str, str] = _ByName(lambda entry: entry.title)
