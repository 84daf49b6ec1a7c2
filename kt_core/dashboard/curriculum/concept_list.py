"""The Concepts tab: names, units, descriptions, the teaching order, and what the open class has yet to be taught."""

import math
from collections import Counter

import pandas as pd
import streamlit as st

from kt_core.classroom import limits
from kt_core.classroom.names import fold
from kt_core.dashboard.curriculum import starter_course
from kt_core.dashboard.state import session
from kt_core.dashboard.widgets import edits, offers, parts, word_grid
from kt_core.dashboard.widgets.word_grid import Column, Row, Written
from kt_core.errors import DataError, counted, excerpt
from kt_core.records import concepts, coverage, tags
from kt_core.records.coverage import Taught
from kt_core.records.history import undoable
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Concept
from kt_core.suggesting import starter

_HELP = "Type to change a cell, or press F2 to edit it. Give a concept another's name to merge the two."
_DETAILS = ["unit", "description", "level"]


def tab(ledger: Ledger) -> None:
    every = concepts.listed(ledger)
    offers.not_yet_taught()
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        wanted = word_grid.search("concepts-search") if every else ""
        if not session.projector():
            _adding()
            starter_course.button(ledger)
        st.caption(counted(len(every), "concept"), width="stretch")
        if every:
            parts.csv_download(lambda: _table(every), "concepts", "concepts-csv")
    if not every:
        parts.empty("There are no concepts yet. Tag your questions, add a list, or begin with the starter course.")
    shown = [own for own in every if wanted in fold(f"{own.name} {own.unit} {own.description}")]
    if not shown:
        parts.empty("No concept matches.")
    word_grid.draw("concept-grid", _columns(ledger), _rows(ledger, shown), _write, _HELP, {"Delete": _delete})
    more = f"These are the first {word_grid.MOST_ROWS:,}; search for others. " * (len(shown) > word_grid.MOST_ROWS)
    st.caption(f"{more}**Order** is when you teach it: a week, a year or any rising number. It helps to suggest links.")


def _adding() -> None:
    with st.popover("Add concepts", icon=":material/add:", key=edits.fresh("add-concepts")):
        typed = st.text_area("One on each line", key=edits.fresh("new-concepts"), width=320)
        if st.button("Add them", type="primary"):
            edits.change("", concepts.add, typed.splitlines())


def _columns(ledger: Ledger) -> list[Column]:
    units = sorted({own.unit for own in concepts.listed(ledger) if own.unit}, key=str.casefold)
    whose = f" to {ledger.classes[ledger.class_id].name}" * (len(ledger.classes) > 1)
    return [
        Column("name", "Concept", 23, editable=True),
        Column("unit", "Unit", 22, editable=True, options=units),
        Column("description", "Description", 21, editable=True),
        Column("level", "Order", 9, editable=True),
        Column("untaught", f"Not yet taught{whose}", 13, editable=True, tick=True),
        Column("questions", "Questions", 12),
    ]


def _rows(ledger: Ledger, shown: list[Concept]) -> list[Row]:
    uses = Counter(name for own in tags.by_question(ledger).values() for name in own)
    aside = coverage.untaught(ledger)
    units = starter.units_for({own.name: own.unit for own in concepts.listed(ledger)})
    rows = []
    for own in shown:
        cells = {
            "name": own.name,
            "unit": own.unit,
            "description": own.description,
            "level": "" if own.level is None else f"{own.level:g}",
            "untaught": "yes" * (Taught(ledger.class_id, own.name) in aside),
            "questions": f"{uses[own.name]:,}",
        }
        rows.append(Row(own.id, cells, {"unit": [units[own.name]]} if own.name in units else {}))
    return rows


def _table(every: list[Concept]) -> pd.DataFrame:
    rows = [(*map(session.shown, (own.name, own.unit, own.description)), own.level) for own in every]
    return pd.DataFrame(rows, columns=["concept", *_DETAILS])


def _write(ledger: Ledger, written: Written) -> Ledger:
    """A stroke in one column takes that edit's own summary."""
    return _write_column(ledger, *written.popitem()) if len(written) == 1 else _write_columns(ledger, written)


@undoable("Changed concepts")
def _write_columns(ledger: Ledger, written: Written) -> Ledger:
    for column, cells in written.items():
        ledger = _write_column(ledger, column, cells)
    return ledger


def _write_column(ledger: Ledger, column: str, cells: dict[int, str]) -> Ledger:
    typed = dict(zip(_names(ledger, list(cells)), cells.values(), strict=True))
    if column == "name":
        return concepts.rename_each(ledger, typed)
    if column == "untaught":
        aside = {Taught(ledger.class_id, name): fold(text) not in ("", "no") for name, text in typed.items()}
        return coverage.set_taught(ledger, [own for own in aside if not aside[own]], list(filter(aside.get, aside)))
    longest = limits.NAME_LENGTH if column == "unit" else limits.QUESTION_LENGTH
    limits.require_within(max(map(len, typed.values())), longest, "characters", f"The {column}", "Shorten it")
    values = map(_number, typed.values()) if column == "level" else typed.values()
    return concepts.describe(ledger, pd.DataFrame({"concept": list(typed), column: list(values)}))


def _number(text: str) -> float | None:
    number = float(pd.to_numeric(text.replace(",", "."), errors="coerce"))
    if text and not math.isfinite(number):
        raise DataError(f"{excerpt(text)} is not a number. Give a week, a year or any rising number.")
    return number if text else None


def _delete(ledger: Ledger, rows: list[int]) -> Ledger:
    return concepts.remove(ledger, _names(ledger, rows))


def _names(ledger: Ledger, rows: list[int]) -> list[str]:
    if any(own not in ledger.concepts for own in rows):
        raise DataError("That concept is no longer in this course. Reload the page.")
    return [concepts.names_by_id(ledger)[own] for own in rows]
