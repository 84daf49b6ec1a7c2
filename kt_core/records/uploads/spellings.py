"""A file's new concepts whose spelling is near that of one the course has."""

from collections.abc import Collection, Sequence

import pandas as pd

from kt_core.classroom.names import fold
from kt_core.classroom.spelling import near_spellings
from kt_core.errors import excerpt
from kt_core.records import concepts
from kt_core.records.ledger import Ledger
from kt_core.records.uploads.preview import MOST_QUERIES, NEW, Certainty, Interview, Topic


def respelt(
    ledger: Ledger, table: pd.DataFrame, columns: Sequence[str], interview: Interview, apart: Collection[str] = ()
) -> pd.DataFrame:
    """The table, with the course's name wherever the teacher has said that a new concept is one of the course's."""
    if not (known := concepts.names(ledger)):
        return table
    given = [name for column in columns for name in table[column].unique() if isinstance(name, str) and name]
    ever = {fold(version.row.name) for version in ledger.concepts.versions}
    new = [name for name in dict.fromkeys(given) if fold(name) not in ever and name not in apart]
    # A file that has both spellings means two concepts.
    in_file = set(map(fold, given))
    near = near_spellings(new, [name for name in known if fold(name) not in in_file])
    renamed = {}
    for name in list(near)[:MOST_QUERIES]:
        text = f"{excerpt(name)} is new. Is it {excerpt(near[name])}?"
        options = {NEW: "A new concept", near[name]: near[name]}
        if (reply := interview.ask(Topic.CONCEPT, name, text, options, NEW, Certainty.LIKELY, 1)) != NEW:
            renamed[name] = reply
    return table.replace(dict.fromkeys(columns, renamed)) if renamed else table
