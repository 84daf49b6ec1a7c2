"""A form for any model's settings, drawn from its dataclass."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from kt_core.dashboard.state import training
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError
from kt_core.models import MODELS, TITLES

ACROSS = 4
_LABELS = {
    "hidden": "Hidden units",
    "epochs": "Epochs, at most",
    "batch_size": "Students in a batch",
    "patience": "Patience (empty: no early stop)",
    "constraint_weight": "λ",
    "level": "Follow the class's level",
    "guard": "Never move against an answer",
}


def settings_form(class_id: str, name: str) -> None:
    with training.loading:
        kind = MODELS[name].settings_type
    usual, saved = asdict(kind()), training.settings(class_id, name)
    with st.form(f"settings-{name}", border=False):
        columns, values = st.columns(ACROSS), {}
        for position, (setting, value) in enumerate((usual | saved).items()):
            with columns[position % ACROSS]:
                key = f"{class_id}-{name}-{setting}-{value}"
                values[setting] = _field(setting, value, usual[setting], kind.choices.get(setting), key)
        with st.container(horizontal=True):
            use = st.form_submit_button(f"Save and use {TITLES[name]} for this class", type="primary")
            keep, reset = st.form_submit_button("Save"), st.form_submit_button("Back to the defaults", type="tertiary")
    if use or keep or reset:
        changed = {} if reset else {setting: value for setting, value in values.items() if value != usual[setting]}
        try:
            (training.choose if use else training.configure)(class_id, name, changed)
        except DataError as error:
            parts.problem(error)
        else:
            st.rerun()


def _field(setting: str, value: Any, usual: Any, choices: tuple[Any, ...] | None, key: str) -> Any:
    label = _LABELS.get(setting, setting.replace("_", " ").capitalize())
    if choices:
        return st.selectbox(label, choices, choices.index(value), key=key)
    if isinstance(usual, bool):
        return st.toggle(label, value, key=key)
    if isinstance(usual, float):
        return st.number_input(label, 0.0, value=float(value), step=0.001, format="%g", key=key)
    # Streamlit lets a number be cleared only if its own default is None, so the value goes in as state.
    st.session_state.setdefault(key, value)
    return st.number_input(label, 0, value=None, step=1, key=key)
