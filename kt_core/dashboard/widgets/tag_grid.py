"""The grid in which questions get their concepts, on the Curriculum page and on a receipt."""

from collections.abc import Collection
from functools import partial
from typing import Any

from kt_core.dashboard.state import session, text_model
from kt_core.dashboard.widgets import word_grid
from kt_core.dashboard.widgets.word_grid import Column, Row, Written
from kt_core.errors import DataError, excerpt
from kt_core.records import concepts, papers, questions, tags
from kt_core.records.history import undoable
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked
from kt_core.suggesting import course, starter
from kt_core.suggesting.course import Suggestion
from kt_core.views.charts import shorten

NO_PAPER = "On no paper"
_HELP = "Type a concept, or press Enter to accept one. Tab completes, Ctrl+D fills down, and you can paste a column."
_LONGEST_SHOWN = 300  # characters of a question
_ACTIONS = {
    "Leave out": partial(questions.set_left_out, out=True),
    "Bring back": partial(questions.set_left_out, out=False),
}


def draw(ledger: Ledger, shown: list[Asked], key: str, marking: bool = False, **options: Any) -> None:
    """With `marking`, a question's maximum can be corrected too, and it can be left out."""
    shown = shown[: word_grid.MOST_ROWS]
    names = sorted(concepts.names(ledger), key=str.casefold)
    extras = starter.lacking(names).concept.tolist()
    columns = [
        Column("question", "Question", 52),
        Column("concepts", "Concept", 38, editable=True, options=names, extras=extras, several=True),
        *[Column("maximum", "Out of", 10, editable=True)] * marking,
    ]
    suggested = _suggestions(ledger, [asked.id for asked in tags.untagged(ledger, shown)])
    rows = [_row(ledger, asked, suggested.get(asked.id)) for asked in shown]
    word_grid.draw(key, columns, rows, _write, _HELP, _ACTIONS if marking else {}, **options)


def _suggestions(ledger: Ledger, wanted: Collection[int]) -> dict[int, Suggestion]:
    if session.projector():
        return {}
    try:
        return course.suggestions(ledger, wanted, text_model.for_questions(ledger))
    except text_model.NotReady:
        return course.suggestions(ledger, wanted)


def _row(ledger: Ledger, asked: Asked, suggestion: Suggestion | None) -> Row:
    words = " · ".join(filter(None, [asked.label, asked.text]))
    cells = {
        "question": shorten(session.shown(words), _LONGEST_SHOWN) + " (left out)" * asked.left_out,
        "concepts": tags.as_text(tags.of(ledger, asked.id)),
        "maximum": f"{asked.maximum:g}",
    }
    row = Row(asked.id, cells, group=papers.names(ledger).get(asked.paper, NO_PAPER), faint=asked.left_out)
    return row._replace(hints={"concepts": suggestion.concepts}, unsure=not suggestion.sure) if suggestion else row


def _write(ledger: Ledger, written: Written) -> Ledger:
    return tags.type_tags(ledger, written["concepts"]) if list(written) == ["concepts"] else _mark(ledger, written)


@undoable("Corrected questions")
def _mark(ledger: Ledger, written: Written) -> Ledger:
    """An empty cell goes back to the files' maximum."""
    for question, text in written["maximum"].items():
        try:
            maximum = float(text.replace(",", ".")) if text else None
        except ValueError:
            raise DataError(f"{excerpt(text)} is not a maximum. Give a number.") from None
        ledger = questions.set_maximum(ledger, [question], maximum)
    return tags.type_tags(ledger, written.get("concepts", {}))
