import io

import pytest

from kt_core import load_model
from kt_core.dashboard.state import projector, samples
from kt_core.models import DEFAULT_MODEL
from tests.one_class import ONE_CLASS_FILES


@pytest.fixture(scope="session")
def harness():
    pytest.importorskip("playwright", reason="needs playwright, from the dev extra")
    from benchmarks import browser

    if browser.CHROMIUM is None:
        pytest.skip("needs Chromium on the PATH")
    return browser


@pytest.fixture(scope="session")
def browser(harness):
    with harness.chromium() as running:
        yield running


@pytest.fixture(scope="session")
def shared_server(harness, tmp_path_factory):
    with harness.Server(tmp_path_factory.mktemp("server") / "home") as running:
        yield running


@pytest.fixture
def server(shared_server):
    """With no classes, so that no test depends on which others ran before it."""
    for info in shared_server.store.classes():
        shared_server.store.erase_class(info.id)
    return shared_server


@pytest.fixture
def serve(harness, tmp_path):
    """Starts a server for this test alone, with no classes."""
    started = []

    def start(home=None, flags=()):
        started.append(harness.Server(home or tmp_path / f"home-{len(started)}", flags))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def open_tab(harness, browser):
    """Opens a tab on a server's first screen, or on a class. The test fails if the tab calls any other host."""
    tabs = []

    def start(server, class_id=None, path="class"):
        tabs.append(tab := harness.Tab(browser, server))
        return tab.open() if class_id is None else tab.open_class(class_id, path)

    yield start
    for tab in tabs:
        tab.page.close()
        (tab.server.home / projector.MARKER).unlink(missing_ok=True)  # or the next test would start with it on
    assert [url for tab in tabs for url in tab.outside_requests] == []


@pytest.fixture
def saved_model(server):
    """The model that the shared server fitted for a class."""
    return lambda class_id, name=DEFAULT_MODEL: load_model(
        io.BytesIO(server.store.result(class_id, f"model:{name}").content)
    )


@pytest.fixture
def blank(open_tab, server):
    return open_tab(server)


@pytest.fixture(scope="session")
def sample_fit():
    """Holds the tidy class's fitted model once there is one, so that later copies need not wait for their own."""
    return []


@pytest.fixture
def app(open_tab, server, sample_fit):
    """The Class page of a fresh copy of the tidy class, whose id is `app.class_id`."""
    store, slot = server.store, f"model:{DEFAULT_MODEL}"
    class_id = store.create_class("One class", ONE_CLASS_FILES)
    for saved in sample_fit:
        store.save_result(class_id, slot, saved.key, saved.content, store.revision(class_id))
    tab = open_tab(server, class_id)
    tab.class_id, sample_fit[:] = class_id, [store.result(class_id, slot)]
    return tab


@pytest.fixture
def sample(open_tab, server):
    """The Class page of 8A, in a fresh copy of the sample course. Its id is `sample.class_id`."""
    class_id = samples.add_sample(server.store)
    tab = open_tab(server, class_id)
    tab.class_id = class_id
    return tab
