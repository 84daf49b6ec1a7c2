"""Which of the four kinds of file an upload is."""

from typing import Literal

from kt_core.importing import graphs, headings, tags
from kt_core.importing.layouts import GENERAL, PRODUCTS, long_log
from kt_core.importing.logs import recognise
from kt_core.importing.table import candidate_tables
from kt_core.importing.upload import ReadOptions, Source

Kind = Literal["log", "qmatrix", "prerequisites", "concepts"]


def kind_of(source: Source, options: ReadOptions | None = None) -> Kind:
    """By its content. Whatever is nothing else is a log, for `read_log` to read, refuse or ask about."""
    tables = candidate_tables(source, options)
    if recognise(tables, (*PRODUCTS, long_log)):
        return "log"
    if any(map(graphs.is_edge_list, tables)):
        return "prerequisites"
    about_students = any(
        table.find(*headings.STUDENT, *headings.STUDENT_ID, *headings.FULL_NAME) is not None for table in tables
    )
    if not about_students and any(tags.is_list(table) or tags.is_grid(table) for table in tables):
        return "qmatrix"
    if not about_students and any(map(graphs.is_matrix, tables)):
        return "prerequisites"
    if not about_students and any(map(tags.is_unlabelled_grid, tables)):
        return "qmatrix"
    if recognise(tables, GENERAL):
        return "log"
    return "concepts" if not about_students and any(map(graphs.is_concept_list, tables)) else "log"
