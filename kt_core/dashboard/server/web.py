"""The web server around the pages: the guard, the graph library's address, and what happens at start and stop."""

import secrets
import socket
import tempfile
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

from kt_core.collector import collect_seldom
from kt_core.dashboard.server import downloads, keys, marks, warm_up
from kt_core.dashboard.server.guard import Guard

_TOKEN = secrets.token_urlsafe(32)
_EVERYWHERE = ("0.0.0.0", "::")
_VIS_NETWORK = "pyvis/lib/vis-9.1.2/vis-network.min.js"


def graph_library_path() -> str:
    """Where the browser fetches pyvis's copy of vis-network, once."""
    return f"{_base_path()}/{_VIS_NETWORK}"


def download_path(ticket: str) -> str:
    return f"{_base_path()}/download/{ticket}"


def marks_path() -> str:
    return f"{_base_path()}/marks"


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

    return [
        Route(graph_library_path(), graph_library),
        Route(download_path("{ticket}"), downloads.serve),
        Route(marks_path(), marks.save, methods=["POST"]),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(Guard, token=_TOKEN, on_local_refusal=_let_the_teacher_in)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    collect_seldom()
    print("", *_greeting(), "Press Ctrl+C to stop.", "", sep="\n  ", flush=True)
    if not st.get_option("server.headless"):
        if _listens_on_loopback():
            threading.Thread(target=webbrowser.open, args=[_url("localhost")], daemon=True).start()
        else:
            _let_the_teacher_in()
    warm_up.start()
    yield
    warm_up.wait_for_pages()
    from kt_core.dashboard.state import workspace

    workspace.close_all()


def _greeting() -> list[str]:
    if not _listens_on_loopback():
        return [f"Trellis is running at {_keyed_link()}", "Keep that link private."]
    lines = [
        f"Trellis is running at {_url('localhost')}",
        f"If that page says that Trellis is private, use this link, and keep it to yourself: {_keyed_link()}",
    ]
    if _address() in _EVERYWHERE:
        lines.append(f"From another machine: {_url(socket.gethostname())}?token={_TOKEN}")
    return lines


@cache
def _let_the_teacher_in() -> tempfile.TemporaryDirectory[str] | None:
    """Opens the link with the token in this user's browser, once. The folder is deleted when Trellis stops."""
    if st.get_option("server.headless"):
        return None
    folder = tempfile.TemporaryDirectory(prefix="trellis-")
    threading.Thread(target=keys.open_privately, args=[_keyed_link(), Path(folder.name)], daemon=True).start()
    return folder


def _address() -> str:
    return st.get_option("server.address") or "0.0.0.0"


def _listens_on_loopback() -> bool:
    return _address() in (*_EVERYWHERE, "127.0.0.1", "localhost")


def _keyed_link() -> str:
    return f"{_url('localhost' if _listens_on_loopback() else _address())}?token={_TOKEN}"


def _url(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{_base_path()}/"


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
