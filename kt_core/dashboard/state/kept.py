"""Filters and choices that outlast a reload, Back, a change of page and the projector switch.

Each class has its own. A newly loaded page starts from the last ones made, and from then on a tab keeps to its own.
An option is remembered by a digest, so no name is kept. Each function for a widget gives its `key` and `on_change`:

    quiz = st.selectbox("Quiz", quizzes, **kept.choice("quiz", quizzes))
"""

from collections.abc import Collection, Iterable
from hashlib import blake2s
from typing import Any, TypeVar

import streamlit as st

from kt_core.dashboard.state import session
from kt_core.dashboard.state.binding import bound

T = TypeVar("T")

_latest: dict[tuple[str | None, str], Any] = {}  # by class and key


def get(key: str, default: Any = None) -> Any:
    slot = session.class_id(), key
    found = _own().setdefault(slot, _latest.get(slot))
    return default if found is None else found


def put(key: str, new: object) -> None:
    """`new` must hold no name. None forgets."""
    slot = session.class_id(), key
    _own()[slot] = _latest[slot] = new


def remember(key: str, options: Iterable[object]) -> None:
    put(key, _digests(options))


def recall(key: str, options: Collection[T]) -> list[T]:
    """Those of `options` that were remembered, in the order that they were."""
    if not (wanted := get(key)):
        return []
    offered = dict(zip(_digests(options), options, strict=True))
    return [offered[one] for one in wanted if one in offered]


def value(key: str, default: object) -> dict[str, Any]:
    """For a number, a date, a switch or a slider."""
    return bound(key, get(key, default), lambda new: put(key, new))


def choice(key: str, options: Collection[Any], default: Any = None, optional: bool = False) -> dict[str, Any]:
    """For one of `options`. It starts at `default`, or else at the first unless it is `optional`."""
    if default is None and not optional:
        default = next(iter(options), None)
    chosen = next(iter(recall(key, options)), default)
    return bound(key, chosen, lambda new: remember(key, [] if new is None else [new]))


def choices(key: str, options: Collection[Any], default: Iterable[Any] = ()) -> dict[str, Any]:
    """For any number of `options`."""
    chosen = list(default) if get(key) is None else recall(key, options)
    return bound(key, chosen, lambda new: remember(key, new))


def digest(text: str) -> str:
    return blake2s(text.encode(errors="replace"), digest_size=6).hexdigest()


def _digests(options: Iterable[object]) -> list[str]:
    worn = session.current_disguise()
    return [digest(str(option) if worn is None else worn.real(str(option))) for option in options]


def _own() -> dict[tuple[str | None, str], Any]:
    return st.session_state.setdefault(f"{session.KEPT}choices", {})
