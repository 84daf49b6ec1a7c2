"""What the pages that set up a class share: making a change, confirming one, and picking rows to change."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from kt_core.dashboard.state import session
from kt_core.dashboard.upload.drop_zone import DIFFERENT, MATCHES_SHOWN, SAME, question_about
from kt_core.dashboard.widgets import parts
from kt_core.errors import DataError
from kt_core.store import roster
from kt_core.store.ledger import Ledger
from kt_core.store.near_matches import near_matches

_TABLE_HEIGHT = 470
_ROUND = "edit-round"


def attempt(action: Callable[[], object], done: str) -> None:
    """Shows the problem in place, or reruns the page with empty inputs and says `done`, which holds no name."""
    try:
        action()
    except DataError as error:
        parts.problem(error)
    else:
        session.tell(done)
        st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
        st.rerun()


def change(done: str, edit: Callable[..., Ledger], *args: Any) -> None:
    """Applies `edit` to the open class."""
    attempt(lambda: session.store().change(str(session.class_id()), edit, *args), done)


def fresh(key: str) -> str:
    """A widget key that is new after each change, so that no tick or text outlasts what it was for."""
    return f"{key}-{st.session_state.get(_ROUND, 0)}"


def confirmed(label: str, warning: str, yes: str, key: str, icon: str) -> bool:
    """A button that asks first. `warning` is Markdown."""
    with st.popover(label, icon=icon, key=fresh(key)):
        st.markdown(warning, width=340)
        return st.button(yes, fresh(f"{key}-yes"), type="primary")


def ticked(table: pd.DataFrame, shown: list[str], stem: str, **options: Any) -> pd.DataFrame:
    """Draws the `shown` columns, and returns the rows that are ticked. Ticks go when the rows change."""
    rows = hash(tuple(table[shown[0]].items()))
    key = fresh(f"{stem}-{rows}")
    options |= {"on_select": "rerun", "selection_mode": "multi-row"}
    event = parts.table(table[shown], stem, key, height=_TABLE_HEIGHT if len(table) > 12 else "content", **options)
    return table.iloc[event.selection.rows]


def offer_near_matches(ledger: Ledger) -> None:
    if not (matches := near_matches(ledger)):
        return
    with st.card("Names that look alike", icon=":material/person_search:", height="content"):
        for match in matches[:MATCHES_SHOWN]:
            pair = match.newer, match.older
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown(question_about(match), width="stretch")
                if st.button(SAME, f"same-{pair}"):
                    change("Merged. You can undo this under Manage classes.", roster.merge, *pair)
                if st.button(DIFFERENT, f"different-{pair}"):
                    change("They stay two students.", roster.keep_apart, *pair)
        if len(matches) > MATCHES_SHOWN:
            st.caption(f"{len(matches) - MATCHES_SHOWN:,} more follow these.")
