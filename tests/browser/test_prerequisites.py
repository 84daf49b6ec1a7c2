import io
from importlib.util import find_spec

import pandas as pd
import pytest

from kt_core.dashboard.state import graph_edits
from kt_core.importing import Upload
from kt_core.records import graph
from tests.one_class import ONE_CLASS_FILES

UNLINKED = ONE_CLASS_FILES[:2]


@pytest.fixture(scope="module")
def server(harness, tmp_path_factory):
    """On a machine that has downloaded no text model."""
    folder = tmp_path_factory.mktemp("prerequisites")
    environment = {"HF_HUB_CACHE": str(folder / "models"), "HF_HUB_OFFLINE": "1", "TRELLIS_TEXT_MODEL": ""}
    running = harness.Server(folder / "home", environment=environment)
    yield running
    running.stop()


@pytest.fixture
def editor(open_tab, server):
    def start(files):
        class_id = server.store.create_class("Year 6", files)
        tab = open_tab(server, class_id, "prerequisites")
        tab.class_id = class_id
        tab.edges = lambda: set(graph.edges(server.store.ledger(class_id)))
        tab.given = lambda: graph_edits.described(server.store.ledger(class_id)).set_index("concept")
        return tab

    return start


def first_suggestion(tab):
    title = tab.page.locator(".st-key-suggestion-0 p").first.inner_text()
    return tuple(title.replace("\u2060", "").split(" → "))


def mastery_shown(tab):
    return tab.page.locator(".graph").evaluate("box => box.network.body.data.nodes.map(node => node.title).sort()")


def tick_all(tab):
    tab.page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 16})
    return tab.settle()


def test_a_teacher_builds_a_graph_from_suggestions_meets_a_cycle_and_sees_mastery_move(editor):
    tab = editor(UNLINKED)
    before, accepted = mastery_shown(tab), []
    assert tab.edges() == set()
    for _ in range(4):
        accepted.append(first_suggestion(tab))
        tab.click("Accept")
    assert tab.edges() == set(accepted) and len(tab.edges()) == 4
    assert mastery_shown(tab) != before and "Out of date" not in tab.text()

    refused = first_suggestion(tab)
    assert first_suggestion(tab.click("Reject")) != refused
    tick_all(tab.show("Rejected")).click("Offer the ticked ones again")
    assert first_suggestion(tab.show("Graph")) == refused

    first, second = accepted[0]
    tab.select("Learn this first", second).select("Then this", first).click("Add link")
    assert f"cycle: {first} > {second} > {first}" in tab.text()
    assert tab.edges() == set(accepted)

    tick_all(tab.show("Links")).click("Weight from the answers")
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV")))
    assert table.weight.nunique() > 1 and table.weight.corr(table.confidence) > 0.8


def test_a_contradicted_link_is_flagged_and_can_be_reversed_removed_and_restored(editor):
    wrong = ("Adding unlike fractions", "Adding like fractions")
    tab = editor([*UNLINKED, Upload("graph.csv", f"prerequisite,concept\n{','.join(wrong)}\n".encode())])
    assert "Contradicted" in tab.text()
    assert "Contradicted" not in tab.click("Reverse").text() and tab.edges() == {wrong[::-1]}
    assert "confidence 92%, support 37%" in tab.click_node(wrong[0]).text()
    assert tab.click("Remove").edges() == set()
    assert tab.click("Undo").open_class(tab.class_id, "prerequisites").click("Undo").edges() == {wrong}


def test_a_graph_is_described_and_exported_before_there_are_answers(editor):
    hostile = "=![x](http://localhost:1/x.png)"
    content = f"Prerequisite;Concept\nAngles;Triangles\nAngles;{hostile}\n".encode()
    tab = editor([Upload("graph.csv", content)]).show("Import and export")
    assert tab.edges() == {("Angles", "Triangles"), ("Angles", hostile)}
    assert pd.read_csv(io.BytesIO(tab.download("Download the links"))).concept.tolist() == ["Triangles", f"'{hostile}"]
    assert set(first_suggestion(tab.show("Graph"))) == {"Triangles", hostile}

    grid = tab.show("Descriptions and levels").page.get_by_test_id("stDataFrame")
    for row, words in ((1, "Turns"), (2, "Three sides")):
        grid.dblclick(position={"x": 500, "y": 50 + 33 * row})
        tab.page.locator("#portal textarea").fill(words)
        tab.page.keyboard.press("Enter")
        tab.settle()
    assert tab.given().description.to_dict() == {"Angles": "Turns", "Triangles": "Three sides", hostile: ""}


@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the optional extra `text`")
def test_a_text_model_is_downloaded_only_on_request_and_failing_leaves_the_suggestions(editor, server):
    tab = editor([Upload("concepts.csv", b"concept,description\nAngles,Turns\nTriangles,Three angles\n")])
    tab.click("Text model: off").page.get_by_text("English, small").click()
    tab.page.get_by_text("92 MB from huggingface.co").wait_for()
    assert not (server.home.parent / "models").exists()
    tab.click("Download 92 MB").page.get_by_text("could not be downloaded").wait_for()
    assert first_suggestion(tab) == ("Angles", "Triangles")
