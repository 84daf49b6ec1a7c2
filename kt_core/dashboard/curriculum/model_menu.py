"""Choosing a text model, and downloading one."""

import streamlit as st

from kt_core.dashboard.state import session, text_model
from kt_core.dashboard.state.jobs import Job
from kt_core.dashboard.widgets import parts
from kt_core.dashboard.widgets.parts import escape
from kt_core.suggesting import text
from kt_core.suggesting.downloading import download

_OFF = "none"
_downloads: dict[str, Job] = {}  # a model belongs to the machine, so its download outlives a class and a tab


def draw(model: str | None) -> None:
    with st.popover(f"Text model: {'on' if model else 'off'}", type="tertiary"), st.container(width=380):
        st.markdown(
            "A text model makes better suggestions for tags and links, since it sees what is related without a shared "
            "word. It runs on this computer."
        )
        if not text.extra_installed():
            st.markdown("It is an optional part of Trellis. To add it, run this and start Trellis again:")
            st.code(text.INSTALL, None)
            return
        labels = {name: offer.language for name, offer in text.OFFERS.items()} | {_OFF: "No text model"}
        current = model or _OFF
        options = list(dict.fromkeys([*labels, current]))
        wanted = st.radio(
            "The language of your course",
            options,
            options.index(current),
            lambda name: labels.get(name, escape(name)),
            key=f"text-model-{current}",
        )
        if wanted == current:
            return
        if wanted == _OFF or text.local_folder(wanted):
            session.store().set_setting(str(session.class_id()), text_model.SETTING, wanted)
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
