"""A file's own grid, with the role of each row and column, as assets/components/sheet.js draws it."""

from collections.abc import Iterator
from typing import Any

from kt_core.errors import listed
from kt_core.importing import Line, Role, Sheet
from kt_core.importing.files.grid import column_letters
from kt_core.views.charts import shorten

_LETTERS = 40  # of a cell
_NAMED = 6
_WORDS = {role: role.capitalize() for role in Role} | {Role.HEADING: "Headings", Role.CHOICE: "Chosen option"}


def drawing(sheet: Sheet) -> dict[str, Any]:
    return {
        "cells": [[shorten(cell, _LETTERS) for cell in row] for row in sheet.cells],
        "rows": [_line(line, _number(line)) for line in sheet.rows],
        "columns": [_line(line, _letters(line)) for line in sheet.columns],
        "offered": {"rows": sheet.row_roles, "columns": sheet.column_roles},
        "words": _WORDS,
        "turned": sheet.turned,
    }


def guesses(sheet: Sheet) -> Iterator[str]:
    """The likelier roles of the lines that are not sure: "columns E, F and G as Question"."""
    for word, lines, name in ("column", sheet.columns, _letters), ("row", sheet.rows, _number):
        unsure = [line for line in lines if line.doubt]
        for role in dict.fromkeys(line.role for line in unsure):
            names = [name(line) for line in unsure if line.role == role]
            yield f"{word}{'s' * (len(names) > 1)} {listed(names[:_NAMED], len(names))} as {_WORDS[role]}"


def _letters(line: Line) -> str:
    return column_letters(line.number - 1)


def _number(line: Line) -> str:
    return str(line.number)


def _line(line: Line, name: str) -> dict[str, Any]:
    return {"number": line.number, "name": name, "role": line.role, "doubt": line.doubt}
