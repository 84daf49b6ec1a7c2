import io
from importlib.util import find_spec

import pandas as pd
import pytest

from kt_core.importing import Upload
from kt_core.records import concepts, coverage, graph, questions, tags
from tests.one_class import ONE_CLASS_FILES

UNLINKED = ONE_CLASS_FILES[:2]
HOSTILE = "=![x](http://localhost:1/x.png) <img src=x>"
SHEET = Upload("Test.csv", b"Name,Q1,Q2,Q3,Q4,Q5,Q6\nAnn Lea,1,0,1,1,0,1\nBo Chan,0,1,1,0,1,1")
FRACTIONS = Upload("concepts.csv", b"concept,description\nAdding fractions,Sums\nEquivalent fractions,Cancelling\n")


@pytest.fixture(scope="module")
def shared_server(harness, tmp_path_factory):
    """On a machine that has downloaded no text model."""
    folder = tmp_path_factory.mktemp("curriculum")
    environment = {"HF_HUB_CACHE": str(folder / "models"), "HF_HUB_OFFLINE": "1", "TRELLIS_TEXT_MODEL": ""}
    with harness.Server(folder / "home", environment=environment) as running:
        yield running


@pytest.fixture
def editor(open_tab, server):
    def start(files, shown, name="Year 6"):
        class_id = server.store.create_class(name, files)
        tab = open_tab(server).open("curriculum", **{"class": class_id, "tab": shown})
        tab.class_id = class_id
        tab.ledger = lambda: server.store.ledger(class_id)
        tab.edges = lambda: set(graph.edges(tab.ledger()))
        tab.tags = lambda: [
            tags.as_text(tags.by_question(tab.ledger()).get(own.id, ())) for own in tab.ledger().questions
        ]
        return tab

    return start


def cell(tab, row, column):
    return tab.page.locator(".words tbody tr:not(.group)").nth(row).locator("td").nth(column)


def saved(tab):
    tab.page.locator(".words[data-state=saved]").wait_for()
    return tab.settle()


def keys(tab, *strokes):
    """A stroke in angle brackets is a key. Nothing waits for the server between them."""
    for stroke in strokes:
        if stroke.startswith("<") and stroke.endswith(">"):
            tab.page.keyboard.press(stroke[1:-1])
        else:
            tab.page.keyboard.type(stroke)
    return saved(tab)


def paste(tab, text):
    script = """text => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }"""
    tab.page.evaluate(script, text)
    return saved(tab)


def suggestions(tab):
    titles = tab.page.locator(".st-key-suggested-links strong").all_inner_texts()
    return [tuple(title.replace("\u2060", "").split(" → ")) for title in titles]


def tick_suggestions(tab, *places):
    for place in places:
        tab.page.locator(".st-key-suggested-links strong").nth(place).click()
    return tab


def mastery_shown(tab):
    return tab.page.locator(".graph").evaluate("box => box.network.body.data.nodes.map(node => node.title).sort()")


def tick_all(tab):
    tab.page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 16})
    return tab.settle()


def test_a_paper_is_tagged_from_the_keyboard_without_waiting_for_the_server(editor):
    tab = editor([SHEET, FRACTIONS], "tags")
    cell(tab, 0, 1).click()
    assert tab.page.locator(".words input").bounding_box() == pytest.approx(cell(tab, 0, 1).bounding_box(), abs=2)
    keys(tab, "Ratio", "<Enter>", "<Control+d>", "eq fr", "<Tab>", "ratio; add", "<Tab>", "oops", "<Escape>")
    assert tab.tags() == ["Ratio", "Ratio", "Equivalent fractions", "Ratio; Adding fractions", "", ""]
    keys(tab, "<Shift+ArrowDown>", HOSTILE + "!", "<Enter>")
    assert tab.tags()[4:] == [HOSTILE + "!"] * 2 and tab.page.get_by_test_id("stMain").locator("img").count() == 0
    assert keys(tab, "<Control+z>").tags()[4:] == ["", ""]
    assert set(concepts.names(tab.ledger())) == {"Ratio", "Adding fractions", "Equivalent fractions"}

    keys(tab, "<ArrowUp>", "<ArrowUp>")
    assert "room for 3" in paste(tab, "a\nb\nc\nd").text()
    assert paste(tab, 'Area\r\n\r\n"Time\nzones"\r\n').tags()[3:] == ["Area", "", "Time zones"]
    assert tab.click("Undo").tags()[3:] == ["Ratio; Adding fractions", "", ""]

    cell(tab, 0, 2).click()
    assert '"lots" is not a maximum' in keys(tab, "lots", "<Enter>").text()
    keys(tab, "3", "<Enter>")
    saved(tab.click("Leave out"))
    assert [own.maximum for own in tab.ledger().questions][:2] == [1, 3]
    assert [own.label for own in questions.left_out(tab.ledger())] == ["Q3"]


def test_suggestions_wait_for_a_key_or_a_click_and_learn_from_a_tag(editor, server):
    asked = ["Work out 1/3 + 1/5", "Write 6/8 in its lowest terms", "Spell the word rhythm", "Spell the word yacht"]
    log = pd.DataFrame({"student": "Ann Lea", "question": asked, "correct": 1, "quiz": "Ticket"})
    tab = editor([Upload("log.csv", log.to_csv(index=False).encode()), FRACTIONS], "tags", "Year 6 tickets")
    assert "Adding fractions" in cell(tab, 0, 1).inner_text() and tab.tags() == [""] * 4
    cell(tab, 0, 0).click()
    assert keys(tab, "<Enter>", "<ArrowDown>", "W3", "<Enter>").tags() == ["Adding fractions", "", "W3", ""]
    assert saved(tab.click("Accept 2 suggestions")).tags() == ["Adding fractions", "Equivalent fractions", "W3", "W3"]

    server.store.create_class("Year 7", [SHEET])
    tab.click("Undo").select("Open class", "Year 7").select("Open class", "Year 6 tickets")
    assert tab.tags() == ["Adding fractions", "", "W3", ""], "a stroke was stored again"


def test_concepts_get_units_are_set_aside_merged_and_matched_to_the_starter(editor):
    tab = editor([], "concepts").click("Add concepts")
    tab.page.get_by_label("One on each line").fill("Indices\nStandard form\n\nPowers\nSurds")
    tab.click("Add them")
    cell(tab, 0, 1).click()
    keys(tab, "Number", "<Enter>", "<Control+d>", "<ArrowLeft>", "indices", "<Enter>")
    cell(tab, 2, 4).click()
    ledger = saved(tab).ledger()
    assert {own.name: own.unit for own in concepts.listed(ledger)} == {
        "Indices": "Number",
        "Standard form": "Number",
        "Surds": "",
    }
    assert [own.concept for own in coverage.untaught(ledger)] == ["Surds"]

    tab.click("Starter course").page.get_by_text("no teacher has reviewed it").wait_for()
    assert tab.click("Use these").edges() == {("Indices", "Standard form")}
    assert pd.read_csv(io.BytesIO(tab.download("Download CSV"))).description.notna().tolist() == [True, True, False]
    assert tab.click("Undo").edges() == set()


def test_a_teacher_accepts_several_links_at_once_meets_a_cycle_and_sees_mastery_move(editor, saved_model):
    tab = editor(UNLINKED, "prerequisites")
    before = saved_model(tab.class_id).mastery(tab.server.store.course(tab.class_id)).mastery
    accepted = suggestions(tab)[:4]
    assert tab.edges() == set()
    assert tick_suggestions(tab, 0, 1, 2, 3).click("Accept").edges() == set(accepted)
    after = saved_model(tab.class_id).mastery(tab.server.store.course(tab.class_id))
    assert (after.mastery - before).abs().max() > 0.02 and "Out of date" not in tab.text()
    means = after.groupby("concept").mastery.mean()
    assert [title.split(" · ")[0] for title in mastery_shown(tab)] == sorted(f"{c}\n{m:.0%}" for c, m in means.items())

    refused = suggestions(tab)
    tab.page.get_by_text("All", exact=True).click()
    assert set(suggestions(tab.settle().click("Reject"))).isdisjoint(refused)
    tab.page.get_by_text("Rejected", exact=True).click()
    tick_all(tab.settle()).click("Offer the ticked ones again")
    assert graph.decisions(tab.ledger()).accepted.all()

    first, second = accepted[0]
    tab.select("Learn this first", second).select("Then this", first).click("Add link")
    assert f"cycle: {first} > {second} > {first}" in tab.text()
    assert tab.edges() == set(accepted)

    tab.page.get_by_text("All links", exact=True).click()
    tick_all(tab.settle()).click("Weight from the answers")
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV")))
    assert table.weight.nunique() > 1 and table.weight.corr(table.confidence) > 0.8


def test_a_contradicted_link_is_flagged_and_can_be_reversed_removed_and_restored(editor):
    wrong = ("Adding unlike fractions", "Adding like fractions")
    links = Upload("graph.csv", f"prerequisite,concept\n{','.join(wrong)}\n".encode())
    tab = editor([*UNLINKED, links], "prerequisites")
    assert "Contradicted" in tab.text()
    assert "Contradicted" not in tab.click("Reverse").text() and tab.edges() == {wrong[::-1]}
    assert "confidence 92%, support 37%" in tab.click_node(wrong[0]).text()
    assert tab.click("Remove").edges() == set()
    assert tab.click("Undo").edges() == {wrong[::-1]}


@pytest.mark.text_extra
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the optional extra `text`")
def test_a_text_model_is_downloaded_only_on_request_and_failing_leaves_the_suggestions(editor, server):
    listed = f"concept,description\nAngles,Turns\n{HOSTILE},Three angles\n"
    tab = editor([Upload("concepts.csv", listed.encode())], "prerequisites")
    tab.click("Text model: off").page.get_by_text("English, small").click()
    tab.page.get_by_text("92 MB from huggingface.co").wait_for()
    assert not (server.home.parent / "models").exists()
    tab.click("Download 92 MB").page.get_by_text("could not be downloaded").wait_for()
    assert suggestions(tab) == [("Angles", HOSTILE)]
