"""Loads the scripts in assets/components."""

from functools import cache
from typing import Any

import streamlit as st

from kt_core.paths import ASSETS

TAKE_NO_ROOM = '<style>[class*="st-key-script-"] { display: none; }</style>'


def run(name: str, key: str, data: object = None) -> None:
    """For a script that does something in the browser and draws nothing."""
    component(name)(key=f"script-{key}", data=data)


@cache
def component(name: str, *parts: str) -> Any:
    """A component is one script, or else a folder with these `parts` of one and grid.css."""
    folder = ASSETS / "components"
    files = [f"{name}/{part}.js" for part in parts] or [f"{name}.js"]
    script = "\n".join((folder / file).read_text("utf-8") for file in files)
    look = (folder / name / "grid.css").read_text("utf-8") if parts else None
    return st.components.v2.component(f"trellis_{name}", js=script, css=look, isolate_styles=False)
