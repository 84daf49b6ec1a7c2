"""Bytes to a table, and a table to answers with a receipt. `layouts/` has one small file for each kind of export."""

from kt_core.importing.graphs import read_concepts, read_prerequisites
from kt_core.importing.kinds import kind_of
from kt_core.importing.logs import read_log, sheets_to_read
from kt_core.importing.people import Person, display_names, name_key
from kt_core.importing.receipt import Assumption, Receipt
from kt_core.importing.roles import Role
from kt_core.importing.sheets.view import Line, Sheet, read_sheet
from kt_core.importing.tags import read_qmatrix
from kt_core.importing.titles import quiz_name
from kt_core.importing.upload import (
    ColumnForm,
    ColumnMapping,
    KeyNeeded,
    ReadOptions,
    Source,
    Undecided,
    UnknownLayout,
    Upload,
)

__all__ = [
    "Assumption",
    "ColumnForm",
    "ColumnMapping",
    "KeyNeeded",
    "Line",
    "Person",
    "ReadOptions",
    "Receipt",
    "Role",
    "Sheet",
    "Source",
    "Undecided",
    "UnknownLayout",
    "Upload",
    "display_names",
    "kind_of",
    "name_key",
    "quiz_name",
    "read_concepts",
    "read_log",
    "read_prerequisites",
    "read_qmatrix",
    "read_sheet",
    "sheets_to_read",
]
