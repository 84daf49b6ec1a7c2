"""Who may talk to the server. Every request and WebSocket passes through here before Streamlit sees it."""

import re
import secrets
from collections import deque
from collections.abc import Callable
from hashlib import sha256

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kt_core.dashboard.server import accounts, keys

_LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_HOLDS_MARKS = re.compile("/(media|download)/")
_REFUSAL = (
    "Trellis is private to the account that started it. If that is you, look in the terminal window where it is "
    'running, and open the link that has "?token=" in it.'
)
_KEY_LIFETIME = 400 * 24 * 3600  # seconds; the longest that a browser keeps a cookie
_CONNECTIONS_REMEMBERED = 64

# The browser itself then refuses any request to another host, whatever a page might come to hold.
_HEADERS = {
    "content-security-policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; frame-ancestors 'self'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
}


class Guard:
    """Admits this user's own browser, and whoever came through the link that holds the token.

    `on_local_refusal` is called when a browser on this computer is refused a page.
    """

    def __init__(self, app: ASGIApp, token: str, on_local_refusal: Callable[[], object] = lambda: None) -> None:
        self._app = app
        self._token = token
        self._on_local_refusal = on_local_refusal
        self._own_connections: deque[object] = deque(maxlen=_CONNECTIONS_REMEMBERED)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if _same_origin(request):
            if scope["type"] == "http" and _matches(request.query_params.get("token"), self._token):
                return await self._welcome(request)(scope, receive, send)
            if self._admits(request):
                holds_marks = _HOLDS_MARKS.search(scope["path"]) is not None
                return await self._app(scope, receive, _with_headers(send, holds_marks))
            if _local(request) and request.headers.get("sec-fetch-dest") == "document":
                self._on_local_refusal()
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    def _admits(self, request: HTTPConnection) -> bool:
        if _has_cookie(request, self._token):
            return True
        return _local(request) and (self._is_own(request.scope) or _has_cookie(request, keys.browser_key()))

    def _is_own(self, scope: Scope) -> bool:
        # The server makes one `client` object for each connection. Its value would not do: a port passes to anyone.
        if any(scope["client"] is known for known in self._own_connections):
            return True
        if own := accounts.is_own(scope["client"], scope["server"]):
            self._own_connections.append(scope["client"])
        return own

    def _welcome(self, request: HTTPConnection) -> Response:
        """Moves the token from the address bar, where a class could read it, into a cookie."""
        url = request.url.remove_query_params("token")
        response = RedirectResponse("/" + url.path.lstrip("/\\") + (f"?{url.query}" if url.query else ""), 303)
        local = _local(request)
        if local and self._is_own(request.scope):
            return response  # it needs none, and would send it to whoever listens on another port of this machine
        secure = url.scheme == "https"
        response.set_cookie(_cookie_name(self._token), self._token, httponly=True, secure=secure)
        if local:
            key = keys.issue_browser_key()
            response.set_cookie(_cookie_name(key), key, _KEY_LIFETIME, httponly=True, secure=secure)
        return response


def _matches(given: str | None, secret: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(), secret.encode())


def _has_cookie(request: HTTPConnection, secret: str | None) -> bool:
    return secret is not None and _matches(request.cookies.get(_cookie_name(secret)), secret)


def _cookie_name(secret: str) -> str:
    """Cookies ignore the port, so two servers on one machine each need a name of their own."""
    return f"trellis-{sha256(secret.encode()).hexdigest()[:8]}"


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
        return accounts.plain_address(host).is_loopback
    except ValueError:
        return False


def _with_headers(send: Send, holds_marks: bool) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS | ({"cache-control": "no-store"} if holds_marks else {}))
        await send(message)

    return sending
