"""What must hold for every page, whoever writes the next one."""

import ast

from streamlit.testing.v1 import AppTest

from kt_core.dashboard.state import samples
from kt_core.dashboard.state.links import PLACES
from kt_core.paths import APP_FOLDER
from kt_core.store import shared_store

PAGES = sorted((APP_FOLDER / "pages").glob("*.py"))
DASHBOARD = sorted((APP_FOLDER / "kt_core" / "dashboard").rglob("*.py"))


def calls_of(name):
    for path in [*PAGES, *DASHBOARD]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == name:
                yield path.name, node


def test_no_page_runs_unless_it_came_through_main():
    samples.sample_class(shared_store())
    assert PAGES
    for page in PAGES:
        run = AppTest.from_file(page, default_timeout=60).run()
        assert [element.type for element in run.main.children.values()] == ["error"], page.name
        assert "without the guard" in run.error[0].value


def test_every_download_is_made_at_the_click():
    assert [name for name, _ in calls_of("download_button")] == []


def test_every_released_address_still_leads_to_a_page():
    released = "class student concept groups questions reports add_results tags prerequisites models manage"
    former = [old for place in PLACES.values() for old in place.formerly]
    assert set(released.split()) <= {*PLACES, *former}
