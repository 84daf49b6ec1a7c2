"""Loads the libraries in the background, in the order that a teacher needs them, so that the server starts at once."""

import threading
import time
from importlib import import_module

loading = threading.Lock()  # two threads that import torch and scipy at once can each meet the other half loaded
first_screen = threading.Event()  # set once a page has been sent

_DRAWING = 0.3  # seconds in which the browser draws that page
_pages = threading.Thread(
    target=lambda: [import_module(f"kt_core.dashboard.{name}") for name in ("shell", "upload")], daemon=True
)


def start() -> None:
    """The pages' libraries load while the browser fetches its own, and the models' while the teacher picks a file."""
    _pages.start()
    threading.Thread(target=_rehearse, daemon=True).start()


def wait_for_pages() -> None:
    if _pages.is_alive():
        _pages.join()


def _rehearse() -> None:
    first_screen.wait()
    time.sleep(_DRAWING)
    from kt_core import Classroom, create_model
    from kt_core.dashboard.samples import SAMPLE_FILES
    from kt_core.prerequisites import concept_table, shortlist
    from kt_core.teaching.levels import USUAL, with_levels
    from kt_core.views.journey import Journey
    from kt_core.views.network import concept_network

    with loading:
        model = create_model(epochs=1)
    log, qmatrix, prerequisites = SAMPLE_FILES
    room = Classroom.from_files(log, qmatrix, prerequisites).of_students(range(8))
    mastery = with_levels(model.fit(room).mastery(room))
    journey = Journey.of(model, room, mastery, room.students[0], USUAL)
    journey.timeline(journey.weakest).to_json()
    concept_network(room.graph, journey.now)
    with loading:
        shortlist(concept_table(room, None), room, None)
