"""A layout is a module with a `TITLE`, a test of whether it `fits` a table, and a function to `read` its marks.

To add one, write the module, list it here, and put a sample with its right result in tests/exports.
"""

from typing import Protocol

from kt_core.importing.layouts import (
    assistments,
    blackboard,
    brightspace,
    canvas_classic,
    canvas_new_quizzes,
    datashop,
    google_forms,
    gradescope,
    kahoot,
    microsoft_forms,
    moodle,
    prairielearn,
    webwork,
    zipgrade,
)
from kt_core.importing.marks import Marks
from kt_core.importing.table import Table


class Layout(Protocol):
    TITLE: str  # its first word names who issued the students' ids

    def fits(self, table: Table) -> bool: ...

    def read(self, table: Table) -> Marks: ...


PRODUCTS: tuple[Layout, ...] = (
    canvas_new_quizzes,
    canvas_classic,
    google_forms,
    gradescope,
    microsoft_forms,
    zipgrade,
    kahoot,
    blackboard,
    brightspace,
    webwork,
    prairielearn,
    assistments,
    datashop,
    moodle,
)
