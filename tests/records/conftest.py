import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from kt_core.importing import ReadOptions, Upload, kind_of
from kt_core.records import intake, roster
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches
from kt_core.records.uploads.preview import Topic
from kt_core.store import Store

EXPORTS = Path(__file__).parents[1] / "exports"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture(scope="session")
def week():
    files = {
        "monday": "1-monday/Fractions check.csv",
        "wednesday": "2-wednesday/8B fractions worksheet.xlsx",
        "friday": "3-friday/Fractions check (1).csv",
        "qmatrix": "q-matrix.csv",
        "graph": "prerequisites.csv",
        "expected": "expected-after-friday.csv",
    }
    return SimpleNamespace(**{name: EXPORTS / "week" / path for name, path in files.items()})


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
def whole_week(week):
    """The ledger on Friday evening, with the misspelt name settled."""
    ledger = Ledger.for_class("8B")
    for file in (week.monday, week.qmatrix, week.graph, week.wednesday, week.friday):
        ledger = intake.add_all(ledger, intake.read_all(ledger, [file]))
    (match,) = near_matches(ledger)
    return roster.merge(ledger, match.newer, match.older)


@pytest.fixture(scope="session")
def id_of():
    return lambda ledger, name: roster.ids(ledger)[name]
