"""Scripts in assets/components that do something in the browser and draw nothing."""

from functools import cache
from typing import Any

import streamlit as st

from kt_core.paths import ASSETS

TAKE_NO_ROOM = '<style>[class*="st-key-script-"] { display: none; }</style>'


def run(name: str, key: str, data: object = None) -> None:
    _component(name)(key=f"script-{key}", data=data)


@cache
def _component(name: str) -> Any:
    script = (ASSETS / "components" / f"{name}.js").read_text("utf-8")
    return st.components.v2.component(f"trellis_{name}", js=script, isolate_styles=False)
