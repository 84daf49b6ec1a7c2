"""The guard, called in this process around a stand-in app, so that no request goes anywhere."""

import socket
import sys

import psutil
import pytest
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse

from kt_core.dashboard.server import accounts, keys
from kt_core.dashboard.server.guard import Guard

TOKEN = "the-token"
ELSEWHERE = "192.0.2.7"
TARGETS = [("http", "/"), ("http", "/student"), ("http", "/media/1a2b.csv"), ("websocket", "/_stcore/stream")]
every_target = pytest.mark.parametrize(("kind", "path"), TARGETS)


OWN_PORT, OTHERS_PORT = 50000, 50001
real_is_own = accounts.is_own


@pytest.fixture(autouse=True)
def two_users(monkeypatch):
    monkeypatch.setattr(accounts, "is_own", lambda client, server: client[1] == OWN_PORT)


def ask(kind="http", path="/", client="127.0.0.1", query="", port=OWN_PORT, guard=None, **headers):
    """(whether the app was reached, the first message sent back)"""
    reached, sent = [], []

    async def app(scope, receive, send):
        reached.append(True)
        await (PlainTextResponse("marks")(scope, receive, send) if kind == "http" else send({"type": "accepted"}))

    async def send(message):
        sent.append(message)

    headers = {name.replace("_", "-"): value for name, value in ({"host": "localhost:8501"} | headers).items()}
    scope = {"type": kind, "scheme": "http", "path": path, "query_string": query.encode()}
    scope |= {"client": client and (client, port), "server": ("127.0.0.1", 8501), "headers": Headers(headers).raw}
    with pytest.raises(StopIteration):  # nothing here waits, and a browser test's event loop may already be running
        Guard(app, **{"token": TOKEN} | (guard or {}))(scope, None, send).send(None)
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
def test_this_user_on_this_machine_needs_no_token(kind, path, client, host):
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


@pytest.mark.parametrize("path", ["/media/1a2b.png", "/download/1a2b"])
def test_the_browser_is_told_to_keep_no_download_and_to_call_no_other_host(path):
    headers = Headers(raw=ask(path=path)[1]["headers"])
    assert headers["cache-control"] == "no-store"
    assert headers["content-security-policy"].startswith("default-src 'self'")


@every_target
def test_another_account_on_this_machine_needs_the_token(kind, path):
    assert refused(kind, path, port=OTHERS_PORT)
    assert ask(kind, path, port=OTHERS_PORT, cookie=cookie())[0]


def test_a_browser_that_the_system_cannot_vouch_for_follows_the_link_once_and_then_outlasts_a_restart():
    _, reply = ask(port=OTHERS_PORT, query=f"token={TOKEN}")
    (lasting,) = [line for line in Headers(raw=reply["headers"]).getlist("set-cookie") if "Max-Age" in line]
    restarted = {"guard": {"token": "another"}, "cookie": lasting.split(";")[0]}
    assert ask(port=OTHERS_PORT, **restarted)[0]
    assert refused("http", client=ELSEWHERE, **restarted)
    assert keys._path().stat().st_mode & 0o777 == 0o600 or sys.platform == "win32"
    keys._path().unlink()
    assert refused("http", port=OTHERS_PORT, **restarted)


def test_only_a_local_browser_that_is_refused_a_page_has_the_link_opened_for_the_teacher():
    calls = []
    details = {"guard": {"on_local_refusal": lambda: calls.append(1)}, "sec_fetch_dest": "document"}
    ask(**details)
    ask(client=ELSEWHERE, **details)
    assert not calls
    ask(port=OTHERS_PORT, **details)
    assert calls


def test_the_link_is_opened_through_a_private_file_and_never_on_a_command_line(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    keys.open_privately(f"http://localhost:8501/?token={TOKEN}", tmp_path)
    (page,) = tmp_path.glob("*.html")
    assert opened == [page.as_uri()]
    assert f"url=http://localhost:8501/?token={TOKEN}" in page.read_text()


@pytest.fixture
def connection():
    """The two ends of a connection from this process to itself."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as client:
        yield client


@pytest.mark.parametrize("is_own", [real_is_own, accounts.by_processes])
def test_the_system_vouches_for_this_users_connection_only_while_it_is_open(is_own, connection):
    client, server = connection.getsockname(), connection.getpeername()
    assert is_own(client, server)
    assert not is_own(client, (server[0], server[1] - 1))
    connection.close()
    assert not is_own(client, server)


def test_a_connection_is_not_vouched_for_if_its_process_is_another_users_or_is_hidden(connection, monkeypatch):
    def denied(*_):
        raise psutil.AccessDenied

    ends = connection.getsockname(), connection.getpeername()
    with monkeypatch.context() as patch:
        users = iter(["teacher"])
        patch.setattr(psutil.Process, "username", lambda _: next(users, "pupil"))
        assert not accounts.by_processes(*ends)
    monkeypatch.setattr(psutil.Process, "net_connections", denied)
    assert not accounts.by_processes(*ends)


def test_one_process_that_cannot_be_asked_does_not_shut_the_teacher_out(connection, monkeypatch):
    def fails_once(process, kind):
        if faults:
            raise faults.pop()
        return ask_for_real(process, kind)

    faults = [RuntimeError("proc_pidinfo failed")]
    ask_for_real = psutil.Process.net_connections
    monkeypatch.setattr(psutil.Process, "net_connections", fails_once)
    monkeypatch.setattr(accounts, "_last_found", [psutil.Process()])
    assert accounts.by_processes(connection.getsockname(), connection.getpeername())


def test_the_teachers_own_browser_is_given_no_cookie_that_another_port_could_collect():
    assert "set-cookie" not in Headers(raw=ask(query=f"token={TOKEN}")[1]["headers"])
