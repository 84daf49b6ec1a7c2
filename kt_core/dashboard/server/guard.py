"""Who may talk to the server. Every request and WebSocket passes through here before Streamlit sees it."""

import ipaddress
import re
import secrets
from hashlib import sha256

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_REFUSAL = "Trellis is private. Open the link that it printed in the terminal where it was started."

# The browser itself then refuses any request to another host, whatever a page might come to hold.
_HEADERS = {
    "content-security-policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; frame-ancestors 'self'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
}


class Guard:
    """Admits this machine's own browser, and whoever came through the link that holds the token."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token
        # Cookies ignore the port, so two servers on one machine each need a name of their own.
        self.cookie = f"trellis-{sha256(token.encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if _same_origin(request):
            if scope["type"] == "http" and self._is_token(request.query_params.get("token")):
                return await self._welcome(request)(scope, receive, send)
            if _local(request) or self._is_token(request.cookies.get(self.cookie)):
                return await self.app(scope, receive, _with_headers(send, download="/media/" in scope["path"]))
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    def _is_token(self, given: str | None) -> bool:
        return given is not None and secrets.compare_digest(given.encode(), self.token.encode())

    def _welcome(self, request: HTTPConnection) -> Response:
        """Moves the token from the address bar, where a class could read it, into a cookie."""
        url = request.url.remove_query_params("token")
        response = RedirectResponse("/" + url.path.lstrip("/\\") + (f"?{url.query}" if url.query else ""), 303)
        response.set_cookie(self.cookie, self.token, httponly=True, samesite="lax", secure=url.scheme == "https")
        return response


def _same_origin(request: HTTPConnection) -> bool:
    """Exactly Streamlit's test, since any other Origin makes it ask an outside service for this machine's address."""
    origin, host = request.headers.get("origin"), request.headers.get("host")
    return origin is None or origin in (f"http://{host}", f"https://{host}")


def _local(request: HTTPConnection) -> bool:
    """From this machine, addressed to it by a name that no web site can own, and not relayed by a proxy."""
    if request.client is None or any(name in request.headers for name in _PROXY_HEADERS):
        return False
    return _is_loopback(request.client.host) and _LOCAL_HOST.fullmatch(request.headers.get("host", "")) is not None


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _with_headers(send: Send, download: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS | ({"cache-control": "no-store"} if download else {}))
        await send(message)

    return sending
