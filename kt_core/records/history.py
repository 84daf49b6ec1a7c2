"""The one history. Each edit is a step, and any step can be undone, in any order.

    @undoable("Set a note")
    def set_note(ledger: Ledger, student: int, text: str) -> Ledger:
        return ledger.put(Note(student, text))

To preview an edit, call it and look at the ledger that it returns.
"""

import datetime as dt
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec

from kt_core.records.ledger import EDIT, TABLES, Ledger
from kt_core.records.rows import Entry
from kt_core.records.table import UNRECORDED

P = ParamSpec("P")
Edit = Callable[Concatenate[Ledger, P], Ledger]


def undoable(summary: str, continuing: bool = False) -> Callable[[Edit[P]], Edit[P]]:
    """Makes an edit one step, along with every edit that it calls. One that changes nothing leaves no step.

    A `continuing` edit, such as typing, shares the last step if that has the same summary and class.
    """

    def decorate(edit: Edit[P]) -> Edit[P]:
        @wraps(edit)
        def recorded(ledger: Ledger, /, *args: P.args, **kwargs: P.kwargs) -> Ledger:
            if ledger.open_step != UNRECORDED:
                own_entry = ledger.history[ledger.open_step]
                return saying(edit(ledger, *args, **kwargs), own_entry.summary)
            after = edit(begin(ledger, summary), *args, **kwargs)
            if not differs(ledger, after):
                return ledger
            return end(_joined_to_last_step(after) if continuing else after)

        return recorded

    return decorate


def saying(ledger: Ledger, summary: str) -> Ledger:
    """Gives the step that is being made a more exact summary. It must name no student."""
    return ledger.put(ledger.history[ledger.open_step]._replace(summary=summary))


def begin(ledger: Ledger, summary: str, kind: str = EDIT, file: str = "", layout: str = "") -> Ledger:
    ledger, step = ledger.with_ids()
    now = dt.datetime.now().astimezone().isoformat(timespec="seconds")
    return replace(ledger, open_step=step).put(Entry(step, ledger.open_class, kind, summary, now, file, layout))


def end(ledger: Ledger) -> Ledger:
    return replace(ledger, open_step=UNRECORDED)


def differs(before: Ledger, after: Ledger, tables: Iterable[str] = TABLES) -> bool:
    """Whether any row stands differently, the history aside."""
    pairs = [(getattr(before, name), getattr(after, name)) for name in tables if name != "history"]
    return any(old is not new and list(old) != list(new) for old, new in pairs)


def _joined_to_last_step(ledger: Ledger) -> Ledger:
    *earlier, own = ledger.history
    if not earlier or (earlier[-1].class_id, earlier[-1].summary) != (own.class_id, own.summary):
        return ledger
    tables = {"history": ledger.history.with_versions(ledger.history.versions[:-1])}
    for name, table in ledger.tables.items():
        if name != "history" and (new := [version for version in table.versions if version.step == own.step]):
            table = table.with_versions(version for version in table.versions if version.step != own.step)
            for dropped in (False, True):
                rows = [version.row for version in new if version.dropped == dropped]
                table = table.written(earlier[-1].step, rows, dropped)
            tables[name] = table
    return ledger.with_tables(tables)
