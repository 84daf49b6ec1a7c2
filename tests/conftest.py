import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from kt_core.records import intake, roster
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches

if shutil.which("nvidia-smi") is None:
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads this when it is first imported

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout, which their licences keep out of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return folder


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TRELLIS_HOME", str(tmp_path / "trellis-home"))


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
    return SimpleNamespace(**{name: Path(__file__).parent / "exports" / "week" / path for name, path in files.items()})


@pytest.fixture(scope="session")
def whole_week(week):
    """The ledger on Friday evening, with the misspelt name settled."""
    ledger = Ledger.for_class("8B")
    for file in (week.monday, week.qmatrix, week.graph, week.wednesday, week.friday):
        ledger = intake.add_all(ledger, intake.read_all(ledger, [file]))
    (match,) = near_matches(ledger)
    return roster.merge(ledger, match.newer, match.older)
