import json
from pathlib import Path

import pytest

from kt_core.importing import ReadOptions, Upload, kind_of
from kt_core.records import intake, roster
from kt_core.records.uploads.preview import Topic
from kt_core.store import Store

EXPORTS = Path(__file__).parents[1] / "exports"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture(scope="session")
def sample():
    """The input file of a case in tests/exports."""
    return lambda case: Upload.of(EXPORTS / case / json.loads((EXPORTS / case / "expected.json").read_bytes())["file"])


@pytest.fixture(scope="session")
def file():
    """A text file from its lines."""
    return lambda *lines, name="quiz.csv": Upload(name, "\n".join([*lines, ""]).encode())


@pytest.fixture(scope="session")
def add():
    """Previews a path, or a CSV's lines. A keyword replies to the queries on that topic, or to some by a dict."""

    def preview(ledger, source, file="quiz.csv", options=None, split=None, **given):
        upload = Upload(file, "\n".join(source).encode()) if isinstance(source, list) else Upload.of(source)
        reading = intake.read(upload, options or ReadOptions(), kind_of(upload))
        about = ["", reading.content.quiz if reading.kind == "log" else ""]
        replies = {}
        for topic, reply in given.items():
            own = reply if isinstance(reply, dict) else dict.fromkeys(about, reply)
            replies |= {(Topic(topic.rstrip("_")), key): value for key, value in own.items()}
        return intake.add(ledger, reading, replies, split)

    return preview


@pytest.fixture(scope="session")
def id_of():
    return lambda ledger, name: roster.ids(ledger)[name]
