import io
import sys

import numpy as np
import pandas as pd
import pytest

from kt_core import MODELS, DataError, compare, create_model, load_model
from kt_core.cli import main
from kt_core.evaluation import sweep, verdict
from kt_core.models import Model, register_model, registry
from kt_core.simulation import Course, simulate

MADE = simulate(Course(students=20, questions=24, concepts=4, edges=3, quizzes=3))
PLUGIN = """
from kt_core.evaluation.baselines import RunningAverage

class Mine(RunningAverage):
    name = "mine"
    title = "My model"
"""


@pytest.fixture(autouse=True)
def own_registry():
    registry._entries.cache_clear()
    yield
    registry._entries.cache_clear()
    sys.modules.pop("my_plugin", None)


@pytest.fixture
def mine():
    exec(PLUGIN, module := {})
    return register_model(module["Mine"])


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "my_plugin.py").write_text(PLUGIN)
    (info := tmp_path / "my_plugin-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-plugin\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[trellis.models]\nmine = my_plugin:Mine\nbroken = no_such_module:Nothing\n")
    monkeypatch.syspath_prepend(tmp_path)


def test_an_outside_model_is_compared_swept_saved_and_loaded(mine, monkeypatch):
    scores = compare(MADE.room, ["bkt", "mine"], repeats=2)
    assert scores.model.tolist() == ["bkt", "mine"] * 2 and "My model" in verdict(scores[1::2], "students", 20)
    for name in list(MODELS)[:-1]:
        monkeypatch.delitem(registry._entries(), name)
    assert sweep(MADE.room, "training", repeats=1).model.tolist() == ["mine"] * 4
    model = create_model("mine").fit(MADE.room)
    model.save(saved := io.BytesIO())
    pd.testing.assert_frame_equal(load_model(io.BytesIO(saved.getvalue())).predict(MADE.room), model.predict(MADE.room))


def test_a_saved_model_imports_nothing_that_it_names(mine, tmp_path, monkeypatch):
    (tmp_path / "my_plugin.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    model = mine().fit(MADE.room)
    model.name = "my_plugin:Mine"
    model.save(tmp_path / "model")
    with pytest.raises(DataError, match="register_model"):
        load_model(tmp_path / "model")
    assert "my_plugin" not in sys.modules


def test_an_installed_package_gives_the_command_a_model(installed, tmp_path, monkeypatch):
    assert "mine" in MODELS and "my_plugin" not in sys.modules
    MADE.responses.to_csv(log := tmp_path / "log.csv", index=False)
    monkeypatch.setattr(sys, "argv", ["trellis", "mastery", str(log), "--model", "mine", "--out", f"{log}.out"])
    assert main() == 0
    assert np.all(pd.read_csv(f"{log}.out").groupby("student").mastery.nunique() == 1)
    with pytest.raises(DataError, match="could not be loaded"):
        create_model("broken")


def test_a_class_that_cannot_be_a_model_is_refused_with_every_reason(mine):
    with pytest.raises(DataError, match=r"no name.*lacks _fit, _history, _mastery, _predict"):
        register_model(type("Bare", (Model,), {}))
    with pytest.raises(DataError, match="already"):
        register_model(type("Usurper", (mine,), {"name": "bkt"}))
    with pytest.raises(DataError, match="Pass the class itself"):
        register_model(mine())
