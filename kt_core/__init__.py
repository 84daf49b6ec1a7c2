"""Knowledge tracing for one class or a whole district. Importing this loads neither torch nor Streamlit."""

from importlib import import_module
from typing import TYPE_CHECKING

from kt_core.errors import DataError

if TYPE_CHECKING:
    from kt_core.classroom import Classroom
    from kt_core.evaluation import compare
    from kt_core.models import MODELS, create_model, load_model, register_model
    from kt_core.prerequisites import suggest_prerequisites
    from kt_core.suggesting.tables import suggest_tags

__all__ = [
    "MODELS",
    "Classroom",
    "DataError",
    "compare",
    "create_model",
    "load_model",
    "register_model",
    "suggest_prerequisites",
    "suggest_tags",
]

# Loaded on use, so that the dashboard can serve its first screen's scripts while pandas is still loading.
_MODULES = {
    "Classroom": "classroom",
    "MODELS": "models",
    "compare": "evaluation",
    "create_model": "models",
    "load_model": "models",
    "register_model": "models",
    "suggest_prerequisites": "prerequisites",
    "suggest_tags": "suggesting.tables",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
