"""The guard, called in this process around a stand-in app, so that no request goes anywhere."""

import pytest
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

from kt_core.dashboard.server.guard import Guard

TOKEN = "the-token"
ELSEWHERE = "192.0.2.7"
TARGETS = [("http", "/"), ("http", "/student"), ("http", "/media/1a2b.csv"), ("websocket", "/_stcore/stream")]
every_target = pytest.mark.parametrize(("kind", "path"), TARGETS)


def ask(kind="http", path="/", client="127.0.0.1", query="", **headers):
    """(whether the app was reached, the first message sent back)"""
    reached, sent = [], []

    async def app(scope, receive, send):
        reached.append(True)
        await (PlainTextResponse("marks")(scope, receive, send) if kind == "http" else send({"type": "accepted"}))

    async def send(message):
        sent.append(message)

    headers = {name.replace("_", "-"): value for name, value in ({"host": "localhost:8501"} | headers).items()}
    scope = {"type": kind, "scheme": "http", "path": path, "query_string": query.encode()}
    scope |= {"client": client and (client, 50000), "headers": Headers(headers).raw}
    with pytest.raises(StopIteration):  # nothing here waits, and a browser test's event loop may already be running
        Guard(app, TOKEN)(scope, None, send).send(None)
    return bool(reached), sent[0]


def refused(kind, *args, **details):
    reached, reply = ask(kind, *args, **details)
    return not reached and (reply["status"] == 403 if kind == "http" else reply["type"] == "websocket.close")


def cookie():
    _, reply = ask(client=ELSEWHERE, host="school.example", query=f"token={TOKEN}")
    return Headers(raw=reply["headers"])["set-cookie"].split(";")[0]


@every_target
@pytest.mark.parametrize(
    ("client", "host"), [("127.0.0.1", "localhost:8501"), ("::1", "[::1]:8501"), ("::ffff:127.0.0.1", "127.0.0.1")]
)
def test_this_machine_needs_no_token(kind, path, client, host):
    assert ask(kind, path, client, host=host, origin=f"http://{host}")[0]


@every_target
@pytest.mark.parametrize("client", [ELSEWHERE, "2001:db8::7", "::ffff:192.0.2.7", None])
def test_another_machine_gets_nothing_without_the_token(kind, path, client):
    assert refused(kind, path, client)
    assert refused(kind, path, client, query="token=gu%C3%A9ss")
    assert refused(kind, path, client, cookie=cookie() + "x")


@every_target
@pytest.mark.parametrize("host", ["school.example", "localhost.example:8501", "localhost@school.example", ""])
def test_a_foreign_host_needs_the_token(kind, path, host):
    assert refused(kind, path, host=host)
    assert ask(kind, path, host=host, cookie=cookie())[0]


@every_target
def test_a_request_relayed_by_a_local_proxy_needs_the_token(kind, path):
    assert refused(kind, path, x_forwarded_for="127.0.0.1")
    assert refused(kind, path, forwarded=f"for={ELSEWHERE}")


@every_target
@pytest.mark.parametrize("origin", ["http://school.example", "http://localhost:3000", "null"])
def test_a_foreign_origin_never_reaches_streamlit_even_with_the_token(kind, path, origin):
    assert refused(kind, path, origin=origin, cookie=cookie(), query=f"token={TOKEN}")


@every_target
def test_the_link_admits_another_machine_everywhere(kind, path):
    assert ask(kind, path, ELSEWHERE, host="school.example", origin="http://school.example", cookie=cookie())[0]


@pytest.mark.parametrize(("path", "location"), [("/student", "/student?class=a"), ("//example", "/example?class=a")])
def test_the_link_moves_the_token_into_a_cookie_and_stays_on_this_server(path, location):
    headers = Headers(raw=ask(path=path, client=ELSEWHERE, query=f"class=a&token={TOKEN}")[1]["headers"])
    assert headers["location"] == location
    assert "HttpOnly" in headers["set-cookie"]


def test_the_browser_is_told_to_keep_no_download_and_to_call_no_other_host():
    headers = Headers(raw=ask(path="/media/1a2b.csv")[1]["headers"])
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'self'")
