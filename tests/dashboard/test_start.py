import subprocess
import sys

from kt_core import Classroom
from kt_core.dashboard import samples
from kt_core.paths import APP_FOLDER, ASSETS
from kt_core.store import shared_store


def test_the_three_templates_make_a_class_with_every_question_tagged():
    room = Classroom.from_files(*(ASSETS / "templates" / name for name in samples.FILES))
    assert (len(room.students), len(room.questions), len(room.concepts), len(room.graph.edges)) == (2, 3, 3, 2)


def test_asking_for_the_sample_class_twice_makes_it_once():
    store = shared_store()
    assert samples.sample_class(store) == samples.sample_class(store)
    assert [info.name for info in store.classes()] == ["Sample class (simulated)"]


def test_the_first_screen_waits_for_no_heavy_library():
    code = "import sys, app, kt_core.dashboard.upload; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=APP_FOLDER, capture_output=True, text=True, check=True)
    assert not {"torch", "sklearn", "numba", "typst", "IPython"} & set(loaded.stdout.split())
