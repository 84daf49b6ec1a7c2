import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_wheel_holds_the_dashboard_and_runs_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    app = site / "kt_core" / "_app"
    for needed in ("app.py", ".streamlit/config.toml", *(f"pages/{page.name}" for page in CHECKOUT.glob("pages/*.py"))):
        assert (app / needed).is_file()
    code = """
from kt_core.dashboard.state.samples import add_sample
from kt_core.paths import ASSETS
from kt_core.store import Store
print(ASSETS, len(Store().classroom(add_sample(Store())).students))
"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.split() == [str(app / "assets"), "30"], done.stderr


def test_every_requirement_is_bounded_on_both_sides():
    """With no upper bound, a new release of a library can break a fresh install."""
    lines = [line for line in (CHECKOUT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    lines += tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["text"]
    operators = {line: {bound.operator for bound in Requirement(line).specifier} for line in lines}
    assert [line for line, found in operators.items() if found not in ({"=="}, {">=", "<"})] == []
