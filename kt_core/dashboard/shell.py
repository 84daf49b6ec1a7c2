"""The frame around every page: the look, the sidebar, and errors turned into messages."""

import streamlit as st

from kt_core.dashboard.manage import backups
from kt_core.dashboard.server import warm_up
from kt_core.dashboard.state import links, session, workspace
from kt_core.dashboard.widgets import edits, page, parts, scripts, sidebar
from kt_core.errors import DataError
from kt_core.models import FitError
from kt_core.paths import ASSETS
from kt_core.store import DamagedStoreError


def run() -> None:
    session.enter()
    # A page's own icon would become the favicon, and be fetched from a font service.
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=232)
    # A link leads to the first address that its page has, so the former ones come last.
    places = links.PLACES | {old: place for place in links.PLACES.values() for old in place.formerly}
    pages = [
        st.Page(place.path, title=f"{place.title} · Trellis", url_path=name, default=name == "start")
        for name, place in places.items()
    ]
    current = st.navigation(pages, position="hidden")
    place = places[current.url_path or "start"]
    st.html(ASSETS / "style.css")
    st.html(ASSETS / "shell.css")
    st.html(ASSETS / "edits.css")
    st.html(scripts.TAKE_NO_ROOM)
    st.logo(str(ASSETS / "logo.svg"), icon_image=str(ASSETS / "icon.svg"), size="large")
    try:
        classes = session.store().classes()
        session.resume(classes)
        with st.sidebar:
            sidebar.draw(place)
        scripts.run("shell", "shell")
        workspace.sweep(session.store(), classes)
        if session.projector() and place.shows_real_names:
            page.heading(place.title)
            parts.empty("This page shows students' names, so it is closed in projector mode.")
        if session.class_id() is not None:
            edits.offer_undo(place.script)
        current.run()
    except DamagedStoreError:
        st.space("small")  # there may be no sidebar for the logo to stand in
        st.title("Your classes need mending", anchor=False)
        backups.recovery()
    except (DataError, FitError) as error:
        parts.problem(error)
    finally:
        warm_up.first_screen.set()
