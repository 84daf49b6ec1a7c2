"""Loads the libraries in the background, in the order that a teacher needs them, so that the server starts at once."""

import gc
import threading
from collections.abc import Iterator
from importlib import import_module

first_screen = threading.Event()  # set once a page has been sent


def start() -> None:
    """The pages' libraries load while the browser fetches its own, and the models' while the teacher picks a file."""
    _pages.start()
    threading.Thread(target=_rehearse, daemon=True).start()


def wait_for_pages() -> None:
    if _pages.is_alive():
        _pages.join()


def _load_pages() -> None:
    for name in "shell", "upload.drop_zone":
        import_module(f"kt_core.dashboard.{name}")


_pages = threading.Thread(target=_load_pages, daemon=True)


def _rehearse() -> None:
    first_screen.wait()
    from kt_core.dashboard.state import jobs

    for _ in _rehearsal():
        jobs.wait_for_all()


def _rehearsal() -> Iterator[None]:
    """A first visit to the main pages. At each yield, any real work goes first.

    Its fit loads the kernels, or compiles them on the first run after installing. It never loads torch.
    """
    from kt_core import Classroom, create_model
    from kt_core.dashboard.state.samples import FILES
    from kt_core.models.threads import loading
    from kt_core.sample.course import FOLDER
    from kt_core.teaching.levels import with_levels
    from kt_core.teaching.standing import Standing

    with loading:
        model = create_model()
    yield
    log, qmatrix, prerequisites = (FOLDER / name for name in FILES)
    room = Classroom.from_files(log, qmatrix, prerequisites).of_students(range(8))
    mastery = with_levels(model.fit(room).mastery(room))
    yield
    from kt_core.views.journey import Journey
    from kt_core.views.network import concept_network

    journey = Journey.of(model, Standing(room, mastery), room.students[0])
    concept_network(room.graph, journey.cells_at(journey.steps))
    yield
    journey.timeline(journey.weakest).to_json()
    yield
    with loading:
        from kt_core.prerequisites import concept_table, shortlist

        shortlist(concept_table(room, None), room, None)
    yield
    gc.collect()  # due after so many imports, and otherwise it would fall in the middle of a click
