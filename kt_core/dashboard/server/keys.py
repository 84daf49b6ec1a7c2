"""The ways in for a browser on this computer that the system cannot show to be the teacher's."""

import html
import secrets
import tempfile
import webbrowser
from pathlib import Path

from kt_core.dashboard.server import warm_up

FILE_NAME = "browser-key"


def browser_key() -> str | None:
    """What such a browser keeps in a cookie, to come back after a restart. It is as private as the database."""
    path = _path()
    return (path.read_text() or None) if path.exists() else None


def issue_browser_key() -> str:
    if (key := browser_key()) is None:
        key = secrets.token_urlsafe(32)
        _path().parent.mkdir(0o700, parents=True, exist_ok=True)
        _path().touch(0o600)
        _path().write_text(key)
    return key


def open_privately(link: str, folder: Path) -> None:
    """Opens a secret link through a file that only this user can read, since everyone can read a command line."""
    with tempfile.NamedTemporaryFile("w", suffix=".html", dir=folder, delete=False) as page:
        page.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    webbrowser.open(Path(page.name).as_uri())


def _path() -> Path:
    warm_up.wait_for_pages()  # the store's libraries load in the background, after the server has started
    from kt_core.store.folder import data_folder

    return data_folder() / FILE_NAME
