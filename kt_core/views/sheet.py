"""A file's own grid, with the role of each row and column, as assets/components/sheet.js draws it."""

from typing import Any

from kt_core.importing import Line, Role, Sheet
from kt_core.importing.files.grid import column_letters
from kt_core.views.charts import shorten

_LETTERS = 40  # of a cell
_WORDS = {role: role.capitalize() for role in Role} | {Role.HEADING: "Headings", Role.CHOICE: "Chosen option"}


def drawing(sheet: Sheet) -> dict[str, Any]:
    return {
        "cells": [[shorten(cell, _LETTERS) for cell in row] for row in sheet.cells],
        "rows": [_line(line, str(line.number)) for line in sheet.rows],
        "columns": [_line(line, column_letters(line.number - 1)) for line in sheet.columns],
        "offered": {"rows": sheet.row_roles, "columns": sheet.column_roles},
        "words": _WORDS,
        "turned": sheet.turned,
    }


def _line(line: Line, name: str) -> dict[str, Any]:
    return {"number": line.number, "name": name, "role": line.role, "doubt": line.doubt}
