"""Files on their way to the browser, each at an address that cannot be guessed and soon lapses."""

import secrets
import threading
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

LIFETIME = 60  # seconds

_waiting: dict[str, tuple[bytes, str]] = {}


def offer(content: bytes, file_name: str) -> str:
    """Returns the ticket that `serve` takes."""
    ticket = secrets.token_urlsafe()
    _waiting[ticket] = content, file_name
    lapse = threading.Timer(LIFETIME, _waiting.pop, [ticket])
    lapse.daemon = True
    lapse.start()
    return ticket


def is_waiting(ticket: str) -> bool:
    return ticket in _waiting


def serve(request: Request) -> Response:
    if (file := _waiting.get(request.path_params["ticket"])) is None:
        return PlainTextResponse("This download has lapsed. Click its button again.", 404)
    content, file_name = file
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{quote(file_name, safe='')}"}
    # A guessed type would come from the registry on Windows, where a CSV is often listed as an Excel workbook.
    return Response(content, headers=headers, media_type="application/octet-stream")
