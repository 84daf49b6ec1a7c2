"""The Prerequisites page's suggestions: working them out in the background, showing them, and the text model."""

import io
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd
import streamlit as st

from kt_core.classroom import Classroom
from kt_core.dashboard.server import warm_up
from kt_core.dashboard.state import graph_edits, session
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.widgets import parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.prerequisites import Candidates, Queue, concept_table, shortlist
from kt_core.records import graph
from kt_core.records.graph import Pair
from kt_core.store import Store, StoreError
from kt_core.suggesting import text
from kt_core.suggesting.downloading import download

SHOWN = 3
_BADGES = {0.3: ":green-badge[Likely]", 0.1: ":blue-badge[Possible]", 0: ":orange-badge[Long shot]"}
_PATIENCE = 0.3  # seconds before a progress bar appears
_WORK, _SETTING, _OFF = "suggestion-work", "text_model", "none"
_VECTORS = "concept-vectors"
_downloads: dict[str, Job] = {}  # a model belongs to the machine, so its download outlives a class and a tab


def panel(class_id: str, room: Classroom | None, focus: str | None) -> list[Pair]:
    """Draws the best suggestions, for the concept in focus or for all, and returns them."""
    ledger = session.store().ledger(class_id)
    model = _model(class_id)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Suggested links**", width="stretch")
        _model_menu(class_id, model)
    found = _candidates(class_id, room, model)
    if found is None:
        return []
    best = Queue.of(found, graph.edge_table(ledger), graph.decisions(ledger)).next(SHOWN, focus)
    if best.empty:
        st.caption("Nothing is left to suggest here. You can still add a link yourself, above.")
    pairs = graph_edits.pairs_of(best)
    for place, row in enumerate(best.itertuples()):
        _card(place, pairs[place], row.score, row.reason)
    return pairs


def _card(place: int, pair: Pair, score: float, reason: str) -> None:
    with st.container(border=True, gap="xsmall", key=f"suggestion-{place}"):
        with st.container(horizontal=True, gap="xxsmall"):
            st.markdown(f"**{escape(graph.arrow(pair))}**", width="stretch")
            st.markdown(next(badge for least, badge in _BADGES.items() if score >= least), width="content")
        # The buttons come before the reason, whose length varies, so that they stay under the pointer.
        with st.container(horizontal=True, gap="xsmall"):
            for label, action, icon in (
                ("Accept", graph_edits.accept, "check"),
                ("Reject", graph_edits.reject, "close"),
                ("Other way round", graph_edits.accept_reversed, "swap_horiz"),
            ):
                # The key holds the pair, so that a double click cannot decide the next suggestion unseen.
                st.button(
                    label,
                    f"{label}-{pair}",
                    on_click=action,
                    args=(pair,),
                    type="primary" if label == "Accept" else "secondary",
                    icon=f":material/{icon}:",
                    size="small",
                )
        st.caption(escape(reason))


def _candidates(class_id: str, room: Classroom | None, model: str | None) -> Candidates | None:
    """Kept by the tab, since a class's other results are dropped whenever its graph changes."""
    given = graph_edits.described(session.store().ledger(class_id))
    stamp = _stamp(given, room), model
    old_stamp, work = st.session_state.get(_WORK, (None, None))
    if old_stamp != stamp:
        if isinstance(work, Job):
            work.cancel()
        work = Job(partial(_find, class_id, given, room, model))
        work.wait(_PATIENCE)
    if isinstance(work, Job):
        st.session_state[_WORK] = stamp, work
        if not parts.progress(work, "Finding links", "suggestions"):
            return None
        work = work.result  # lets go of the answers
    st.session_state[_WORK] = stamp, work
    return work


def _find(class_id: str, given: pd.DataFrame, room: Classroom | None, model: str | None, job: Job) -> Candidates:
    def report(done: float) -> None:
        job.report(0.05 + 0.85 * done, "Reading the concepts")

    report(0)
    embed = None if model is None else partial(kept_vectors, session.store(), class_id, model, report)
    return shortlist(concept_table(room, given), room, embed)


def kept_vectors(store: Store, class_id: str, model: str, report: text.Report, texts: Sequence[str]) -> np.ndarray:
    """`text.embed`, kept with the class between runs, so that the model reads only what is new."""
    key, saved, known = text.edition(model, text.CONCEPT_TOKENS), store.result(class_id, _VECTORS), {}
    if saved is not None and saved.key == key:
        with np.load(io.BytesIO(saved.content)) as arrays:
            known = dict(zip(arrays["hashes"], arrays["vectors"], strict=True))
    hashes = pd.util.hash_array(np.array(texts, object))
    if new := {code: own for code, own in zip(hashes, texts, strict=True) if code not in known}:
        with warm_up.loading:
            import_module("sentence_transformers")
        known.update(zip(new, text.embed(list(new.values()), model, report).astype(np.float16), strict=True))
    vectors = np.array([known[code] for code in hashes])
    if new or known.keys() != set(hashes):
        content = io.BytesIO()
        np.savez(content, hashes=hashes, vectors=vectors)
        with suppress(StoreError):  # on a full disk, suggestions can still be shown
            store.save_result(class_id, _VECTORS, key, content.getvalue(), store.revision(class_id))
    return vectors.astype(np.float32)


def _stamp(given: pd.DataFrame, room: Classroom | None) -> tuple[int, ...]:
    """Changes with the concepts, tags and answers, but not with the graph, which only reorders the concepts."""
    tables = [given] if room is None else [given, room.qmatrix()]
    arrays = [] if room is None else [room.start, room.question, room.credit, room.quiz, room.time]
    return (
        *(int(pd.util.hash_pandas_object(table, index=False).sum()) for table in tables),
        *(zlib.crc32(np.ascontiguousarray(array).view(np.uint8).data) for array in arrays),
    )


def _model(class_id: str) -> str | None:
    chosen = session.store().setting(class_id, _SETTING)
    if chosen is None:
        return text.default_model()
    return chosen if chosen in text.OFFERS and text.local_folder(chosen) else None


def _model_menu(class_id: str, model: str | None) -> None:
    with st.popover(f"Text model: {'on' if model else 'off'}", type="tertiary"), st.container(width=380):
        st.markdown(
            "A text model is better at seeing that concepts are related when their names share no word. It runs on "
            "this computer. Without one, suggestions come from words, teaching order and answers."
        )
        if not text.extra_installed():
            st.markdown("It is an optional part of Trellis. To add it, run this and start Trellis again:")
            st.code(text.INSTALL, None)
            return
        choose = partial(session.store().set_setting, class_id, _SETTING)
        labels = {name: offer.language for name, offer in text.OFFERS.items()} | {_OFF: "No text model"}
        current = model or _OFF
        options = list(dict.fromkeys([*labels, current]))
        wanted = st.radio(
            "The language of your concepts",
            options,
            options.index(current),
            lambda name: labels.get(name, escape(name)),
            key=f"text-model-{current}",
        )
        if wanted == current:
            return
        if wanted == _OFF or text.local_folder(wanted):
            choose(wanted)
            st.rerun()
        _offer_download(wanted)


def _offer_download(model: str) -> None:
    size = f"{text.OFFERS[model].megabytes} MB"
    job = _downloads.get(model)
    if job is None or job.result is not None:
        st.caption(f"This needs a download of {size} from huggingface.co, once. Nothing about your class is sent.")
        if not st.button(f"Download {size}", type="primary", icon=":material/download:"):
            return
        job = _downloads[model] = Job(lambda job: download(model, lambda done: job.report(done, size)))
    if parts.progress(job, "Downloading", "text-model"):
        st.rerun()
