from pathlib import Path
from types import SimpleNamespace

import pytest

from kt_core.importing import ReadOptions, Upload, kind_of
from kt_core.store import Store, intake, roster
from kt_core.store.ledger import Ledger
from kt_core.store.near_matches import near_matches
from kt_core.store.placing import Choices

WEEK = Path(__file__).parents[1] / "exports" / "week"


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
    return SimpleNamespace(**{name: WEEK / path for name, path in files.items()})


@pytest.fixture(scope="session")
def add():
    """Adds a path, or a CSV's lines, to a ledger, and returns the outcome."""

    def outcome(ledger, source, file="quiz.csv", options=None, **choices):
        upload = Upload.of(source) if isinstance(source, Path) else Upload(file, "\n".join(source).encode())
        return intake.add(ledger, intake.read(upload, options or ReadOptions(), kind_of(upload)), Choices(**choices))

    return outcome


@pytest.fixture(scope="session")
def whole_week(week):
    """The ledger on Friday evening, with the misspelt name settled."""
    ledger = Ledger("8B")
    for file in (week.monday, week.qmatrix, week.graph, week.wednesday, week.friday):
        ledger = intake.add_all(ledger, intake.read_all(ledger, [file]))
    (match,) = near_matches(ledger)
    return roster.merge(ledger, match.newer, match.older)


@pytest.fixture(scope="session")
def id_of():
    return lambda ledger, name: int(roster.table(ledger).query("student == @name").index[0])
