import subprocess
import sys

import pytest

from kt_core import Classroom
from kt_core.dashboard.state import samples
from kt_core.paths import APP_FOLDER, ASSETS
from kt_core.store import shared_store


def test_the_three_templates_make_a_class_with_every_question_tagged():
    room = Classroom.from_files(*(ASSETS / "templates" / name for name in samples.FILES))
    assert (len(room.students), len(room.questions), len(room.concepts), len(room.graph.edges)) == (2, 3, 3, 2)


def test_asking_for_the_sample_class_twice_makes_it_once():
    store = shared_store()
    assert samples.sample_class(store) == samples.sample_class(store)
    assert [info.name for info in store.classes()] == ["8A (simulated)", "8B (simulated)"]


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("kt_core.cli, app", {"pandas", "scipy", "networkx"}),
        (
            "kt_core.dashboard.shell, kt_core.dashboard.upload.drop_zone",
            {"torch", "sklearn", "numba", "typst", "IPython"},
        ),
    ],
)
def test_the_server_and_the_first_screen_wait_for_no_heavy_library(modules, heavy):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=APP_FOLDER, capture_output=True, text=True, check=True)
    assert not heavy & set(loaded.stdout.split())
