"""The Trellis dashboard. Start it with `trellis`, or with `streamlit run app.py`."""

import streamlit as st

from kt_core.dashboard.server import warm_up, web


def main() -> None:
    warm_up.wait_for_pages()
    from kt_core.dashboard import shell

    shell.run()


# As an st.App, no address reaches a page without passing the guard and then `main`, even straight after a restart.
app = st.App(main, routes=web.routes(), middleware=web.middleware(), lifespan=web.lifespan)
