"""The web server around the pages: the guard, the graph library's address, and what happens at start and stop."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from kt_core.dashboard.server import warm_up
from kt_core.dashboard.server.guard import Guard

_TOKEN = secrets.token_urlsafe(32)
_VIS_NETWORK = "pyvis/lib/vis-9.1.2/vis-network.min.js"


def graph_library_path() -> str:
    """Where the browser fetches pyvis's copy of vis-network, once."""
    return f"{_base_path()}/{_VIS_NETWORK}"


@cache
def heavy_scripts() -> list[str]:
    """The addresses of Streamlit's table and chart code, which take a browser about a second to load."""
    folder = Path(st.__file__).parent / "static"
    files = [file for part in ("DataFrame", "Slider", "PlotlyChart") for file in folder.glob(f"static/js/{part}.*.js")]
    return [f"{_base_path()}/{file.relative_to(folder).as_posix()}" for file in files]


def routes() -> list[Route]:
    def graph_library(_: Request) -> FileResponse:
        file = str(distribution("pyvis").locate_file(_VIS_NETWORK))
        return FileResponse(file, media_type="text/javascript", headers={"cache-control": "max-age=31536000"})

    return [Route(graph_library_path(), graph_library)]


def middleware() -> list[Middleware]:
    return [Middleware(Guard, token=_TOKEN)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    address = st.get_option("server.address") or "0.0.0.0"
    everywhere = address in ("0.0.0.0", "::")
    keyed = f"{_url(socket.gethostname() if everywhere else address)}?token={_TOKEN}"
    here = _url("localhost") if everywhere or address in ("127.0.0.1", "localhost") else keyed
    lines = [f"Trellis is running at {here}"]
    if everywhere:
        lines.append(f"From another machine, use this link, and keep it private: {keyed}")
    elif here != keyed:
        lines.append(f"Only behind a proxy: add ?token={_TOKEN} to the address, and keep it private.")
    print("", *lines, "Press Ctrl+C to stop.", "", sep="\n  ", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()
    warm_up.start()
    yield
    warm_up.wait_for_pages()
    from kt_core.dashboard.state import workspace

    workspace.close_all()


def _url(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{_base_path()}/"


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
