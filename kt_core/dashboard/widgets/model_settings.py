"""A form for any model's settings, drawn from its dataclass."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import streamlit as st

from kt_core.dashboard.state import training
from kt_core.dashboard.widgets import edits, parts
from kt_core.errors import DataError
from kt_core.models import MODELS, TITLES, create_model

ACROSS = 4
_LABELS = {
    "hidden": "Hidden units",
    "epochs": "Epochs, at most",
    "batch_size": "Students in a batch",
    "constraint_weight": "λ",
    "level": "Follow the class's movement",
    "guard": "Never move against an answer",
}
_HELP = {"patience": "Epochs with no gain before training stops. Leave it empty to train for every epoch."}


def settings_form(class_id: str, name: str) -> None:
    with training.loading:
        kind = MODELS[name].settings_type
    usual = asdict(kind())
    saved = training.settings(class_id, name)
    values = {}
    with st.form(edits.fresh(f"settings-{name}"), border=False):
        columns = st.columns(ACROSS)
        for position, (setting, value) in enumerate((usual | saved).items()):
            with columns[position % ACROSS]:
                key = edits.fresh(f"{class_id}-{name}-{setting}-{value}")
                values[setting] = _field(setting, value, usual[setting], kind.choices.get(setting), key)
        with st.container(horizontal=True):
            use = st.form_submit_button(f"Save and use {parts.escape(TITLES[name])}", type="primary")
            save = st.form_submit_button("Save")
            reset = st.form_submit_button("Back to the defaults", type="tertiary")
    changed = {setting: value for setting, value in values.items() if value != usual[setting]}
    if reset:
        edits.attempt(lambda: training.configure(class_id, name, {}), "The settings are back to their defaults.")
    elif (use or save) and (fault := _fault(name, changed, usual)):
        parts.problem(fault)
    elif use:
        edits.attempt(lambda: training.choose(class_id, name, changed), "Saved. Mastery now comes from this model.")
    elif save:
        edits.attempt(lambda: training.configure(class_id, name, changed), "The settings are saved.")


def _label(setting: str) -> str:
    return _LABELS.get(setting, setting.replace("_", " ").capitalize())


def _fault(name: str, changed: dict[str, Any], settings: Iterable[str]) -> str:
    """What is wrong with the settings, in the form's own words."""
    try:
        create_model(name, **changed)
    except DataError as error:
        named = re.compile(rf"^({'|'.join(settings)})\b", re.MULTILINE)
        return named.sub(lambda found: f'"{_label(found[0])}"', str(error)).replace("not None", "not empty")
    return ""


def _field(setting: str, value: Any, usual: Any, choices: tuple[Any, ...] | None, key: str) -> Any:
    label = _label(setting)
    if choices:
        return st.selectbox(label, choices, choices.index(value), key=key)
    if isinstance(usual, bool):
        return st.toggle(label, value, key=key)
    if isinstance(usual, str):
        return st.text_input(label, value, key=key)
    if isinstance(usual, float):
        return st.number_input(label, value=float(value), step=0.001, format="%g", key=key)
    if not isinstance(usual, int):
        return value  # an outside model's setting, of a type that has no field
    # Streamlit lets a number be cleared only if its own default is None, so the value goes in as state.
    st.session_state.setdefault(key, value)
    return st.number_input(label, value=None, step=1, key=key, help=_HELP.get(setting))
