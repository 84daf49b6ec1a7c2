"""A grid of words, filled from the keyboard: completion, pasting, filling down, and suggestions that a key accepts.

Its script is in assets/components/words. Each stroke is stored at once, as one step of the history.
"""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import streamlit as st

from kt_core.classroom.names import fold
from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits, scripts
from kt_core.records.ledger import Ledger

MOST_ROWS = 1000
_SCRIPTS = ("cells", "menu", "grid")
_DONE = f"{session.KEPT}grid-strokes"  # the number of each grid's last stroke that was stored
_CLOSED = "This cannot be edited in projector mode."

Written = dict[str, dict[int, str]]  # by column and row


class Column(NamedTuple):
    name: str
    heading: str
    width: int  # per cent
    editable: bool = False
    tick: bool = False  # whether it holds "yes" or nothing
    options: Sequence[str] | None = None  # to complete from
    extras: Sequence[str] = ()  # more to complete from, which would be new
    several: bool = False  # whether a cell may hold several, with semicolons between


class Row(NamedTuple):
    id: int
    cells: dict[str, str]
    hints: Mapping[str, Sequence[str]] = MappingProxyType({})  # suggestions for its empty cells, the best first
    unsure: bool = False
    group: str = ""  # the heading that it comes under
    faint: bool = False


def draw(
    key: str,
    columns: Sequence[Column],
    rows: Sequence[Row],
    write: Callable[[Ledger, Written], Ledger],
    help: str,
    actions: Mapping[str, Callable[[Ledger, list[int]], Ledger]] = MappingProxyType({}),
    height: str = "max(20rem, 100vh - 21.5rem)",
) -> None:
    """`write` and the `actions`, which are buttons for the selected rows, are edits of the ledger."""
    identity = f"{key} {session.class_id()} {session.projector()}"
    done = st.session_state.setdefault(_DONE, {})

    def store() -> None:
        """The browser sends a stroke again until it hears of it, and may do so after another class has been opened."""
        typed = st.session_state[key].get("typed")
        if not typed or typed["grid"] != identity:
            return
        for stroke in typed["strokes"]:
            if stroke["number"] <= done.get(typed["client"], 0):
                continue
            if "action" in stroke:
                edits.apply("", actions[stroke["action"]], stroke["rows"])
            else:
                edits.apply("", write, _by_column(stroke["cells"]))
            done[typed["client"]] = stroke["number"]

    if session.projector():
        columns = [
            Column(column.name, session.shown(column.heading), column.width, tick=column.tick) for column in columns
        ]
        rows = [_disguised(row) for row in rows[:MOST_ROWS]]
    data = {
        "key": identity,
        "columns": [column._asdict() for column in columns],
        "rows": [row._asdict() | {"hints": dict(row.hints)} for row in rows[:MOST_ROWS]],
        "actions": [] if session.projector() else list(actions),
        "help": _CLOSED if session.projector() else help,
        "height": height,
        "done": done,
    }
    scripts.component("words", *_SCRIPTS)(key=key, data=data, on_typed_change=store)


def search(key: str) -> str:
    """A box for narrowing the rows. Returns its words as `fold` gives them."""
    icon = ":material/search:"
    return fold(
        st.text_input("Search", key=key, placeholder="Search", icon=icon, label_visibility="collapsed", width=190)
    )


def _by_column(cells: list[tuple[int, str, str]]) -> Written:
    written: Written = {}
    for row, column, text in cells:
        written.setdefault(column, {})[row] = text.strip()
    return written


def _disguised(row: Row) -> Row:
    cells = {name: session.shown(text) for name, text in row.cells.items()}
    return Row(row.id, cells, group=session.shown(row.group), faint=row.faint)
