"""Knowledge tracing for one class or a whole district. Importing this loads neither torch nor Streamlit."""

from importlib import import_module
from typing import TYPE_CHECKING

from kt_core.classroom import Classroom
from kt_core.errors import DataError
from kt_core.models import MODELS, create_model, load_model

if TYPE_CHECKING:
    from kt_core.evaluation import compare
    from kt_core.prerequisites import suggest_prerequisites

__all__ = ["MODELS", "Classroom", "DataError", "compare", "create_model", "load_model", "suggest_prerequisites"]

_LOADED_ON_USE = {"compare": "kt_core.evaluation", "suggest_prerequisites": "kt_core.prerequisites"}


def __getattr__(name: str) -> object:
    if name in _LOADED_ON_USE:
        return getattr(import_module(_LOADED_ON_USE[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
