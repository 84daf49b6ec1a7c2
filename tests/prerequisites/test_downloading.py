"""The text model's download, against a stand-in for Hugging Face on loopback."""

import hashlib
import json
import socket
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kt_core import DataError
from kt_core.dashboard.state.jobs import Job
from kt_core.suggesting import downloading, text

pytestmark = pytest.mark.text_extra

MODEL = "stand-in/model"
COMMIT = "a" * 40
WEIGHTS = "model.safetensors"
FILES = {name: name.encode() for name in (*text._NEEDED, "pytorch_model.bin")} | {WEIGHTS: bytes(range(256)) * 400}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition(f"/resolve/{COMMIT}/")[2]
        if self.server.fault == "silent":
            self.hang()
        elif name:
            self.send_file(name)
        elif "/tree/" in self.path:
            self.send_json([{"type": "file", "path": own, "size": len(FILES[own]), "oid": tag(own)} for own in FILES])
        else:
            self.send_json({"id": MODEL, "sha": COMMIT, "siblings": [{"rfilename": own} for own in FILES]})

    do_HEAD = do_GET

    def send_file(self, name):
        self.server.asked.add(name)
        content = FILES[name]
        self.begin(len(content), {"ETag": tag(name), "X-Repo-Commit": COMMIT})
        if self.command == "HEAD":
            return
        faulty = name == WEIGHTS and self.server.fault
        self.wfile.write(content[: len(content) // 2] if faulty else content)
        if faulty == "stalls":
            self.hang()

    def send_json(self, value):
        self.begin(len(content := json.dumps(value).encode()), {})
        self.wfile.write(content)

    def begin(self, length, headers):
        self.send_response(200)
        for name, value in (headers | {"Content-Length": length}).items():
            self.send_header(name, value)
        self.end_headers()

    def hang(self):
        self.server.hanging.set()
        self.server.released.wait()

    def log_message(self, *_):
        pass


def tag(name):
    return hashlib.sha1(FILES[name]).hexdigest()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    if not text.extra_installed():
        pytest.skip("needs the optional extra `text`")
    from huggingface_hub import constants, file_download, snapshot_download

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault = None
    server.asked = set()
    server.hanging = threading.Event()
    server.released = threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    settings = {"ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": False}
    settings["HUGGINGFACE_CO_URL_TEMPLATE"] = address + "/{repo_id}/resolve/{revision}/{filename}"
    settings["HF_HUB_DISABLE_TELEMETRY"] = True
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    here = partial(snapshot_download, endpoint=address, cache_dir=tmp_path, token=False)
    monkeypatch.setattr("huggingface_hub.snapshot_download", here)
    monkeypatch.setattr(file_download, "time", Hurried)
    connect = socket.create_connection
    strays = []

    def only_here(target, *rest, **options):
        if target != server.server_address:
            strays.append(target)
            raise OSError("only the stand-in may be called")
        return connect(target, *rest, **options)

    monkeypatch.setattr(socket, "create_connection", only_here)
    yield server
    server.fault = None
    server.released.set()
    for thread in threading.enumerate():
        if thread.name == downloading.THREAD:
            thread.join()
    server.shutdown()
    server.server_close()
    assert strays == []


class Hurried:
    """The client sleeps for a second before each retry."""

    from time import monotonic, time

    sleep = staticmethod(float)


def downloads_whole(hub):
    hub.fault = None
    hub.released.set()
    return (downloading.download(MODEL) / WEIGHTS).read_bytes() == FILES[WEIGHTS]


def test_a_download_brings_the_model_and_no_pickle(hub):
    assert downloads_whole(hub)
    assert hub.asked == set(text._NEEDED)


def test_a_server_that_never_answers_is_given_up_on(hub, monkeypatch):
    hub.fault = "silent"
    monkeypatch.setattr(downloading, "PATIENCE", 0.3)
    with pytest.raises(DataError, match="did not answer"):
        downloading.download(MODEL)


@pytest.mark.parametrize("fault", ["breaks off", "stalls"])
def test_half_a_download_is_no_model_and_trying_again_completes_it(hub, fault, monkeypatch):
    hub.fault = fault
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
    with pytest.raises(DataError, match="Check the connection"):
        downloading.download(MODEL)
    assert WEIGHTS in hub.asked and text.local_folder(MODEL) is None
    assert downloads_whole(hub)


@pytest.mark.parametrize("fault", ["silent", "stalls"])
def test_cancelling_does_not_wait_for_the_server(hub, fault):
    hub.fault = fault
    job = Job(lambda job: downloading.download(MODEL, lambda done: job.report(done, "")))
    assert hub.hanging.wait(30)
    job.cancel()
    assert job.wait(5) and job.cancelled and job.error is None
    assert text.local_folder(MODEL) is None
    assert downloads_whole(hub)
