"""What Add results offers once the files are stored: tags for their questions, and concepts to set aside."""

from typing import NoReturn

import streamlit as st

from kt_core.dashboard.state import links
from kt_core.dashboard.upload.batch import Batch
from kt_core.dashboard.widgets import offers, parts
from kt_core.errors import listed
from kt_core.records import concepts, coverage, tags
from kt_core.records.ledger import Ledger
from kt_core.records.rows import Asked

_ADDED = "added"  # in the address: the first id that the files were given
_FILES_NAMED = 3


def go_on(batch: Batch) -> NoReturn:
    """To the class itself, unless there is something to offer."""
    ledger = batch.after
    first = batch.before.next_id
    if ledger.answers and not (_to_tag(ledger, first) or coverage.offers(ledger) or coverage.taught_since(ledger)):
        links.go("class")
    links.go("add_results", added=str(first))


def show(ledger: Ledger) -> None:
    """Untagged questions come first, since they may show that a concept has been taught."""
    added = st.query_params.get(_ADDED, "")
    first = int(added) if added.isdecimal() else ledger.next_id
    if files := list(dict.fromkeys(entry.file for entry in ledger.uploads if entry.step >= first)):
        with st.container(horizontal=True, vertical_alignment="center", key="just-added"):
            st.markdown(f":material/check_circle: Added {parts.escape(listed(files[:_FILES_NAMED], len(files)))}.")
            if ledger.answers:
                links.to("class", "See the class")
        if concepts.names(ledger):
            offers.tags({asked.paper for asked in _new_questions(ledger, first)})
    if not _to_tag(ledger, first):
        offers.not_yet_taught()


def _new_questions(ledger: Ledger, first: int) -> list[Asked]:
    return [asked for asked in tags.taggable(ledger) if asked.id >= first]


def _to_tag(ledger: Ledger, first: int) -> list[Asked]:
    """A course with no concepts has no tag to suggest."""
    return tags.untagged(ledger, _new_questions(ledger, first)) if concepts.names(ledger) else []
