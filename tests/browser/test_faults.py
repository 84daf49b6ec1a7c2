import re
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from kt_core.importing import Upload
from kt_core.models import DEFAULT_MODEL
from tests.one_class import ONE_CLASS_FILES


def small_class(store, letter, model="logistic"):
    answers = [(f"{letter} pupil {s}", f"Task {q}", (s + q) % 3 // 2) for s in range(4) for q in range(6)]
    log = pd.DataFrame(answers, columns=["student", "question", "correct"]).to_csv(index=False)
    class_id = store.create_class(f"Class {letter}", [Upload("log.csv", log.encode())])
    store.set_setting(class_id, "model", model)
    return class_id


def test_training_survives_a_change_of_page_and_a_cancelled_one_leaves_the_last_result_marked(app):
    before = app.page.locator(".heatmap tbody").inner_text()
    endless = {"epochs": 1_000_000, "patience": None}
    app.server.store.set_setting(app.class_id, "settings:pdktc-plus", endless)
    app.link("student").click()
    app.page.locator(".graph").wait_for()
    app.page.get_by_text("Training PDKT-C+").wait_for()
    app.link("class").click()
    app.page.locator(".heatmap").wait_for()
    app.click("Cancel")
    assert "was cancelled" in app.text()
    assert "Out of date" in app.text()
    assert app.page.locator(".heatmap tbody").inner_text() == before


def test_cancelling_a_newly_chosen_model_leaves_the_last_models_numbers_under_its_name(app):
    before = app.page.locator(".heatmap tbody").inner_text()
    app.server.store.set_setting(app.class_id, "settings:dkt", {"epochs": 1_000_000, "patience": None})
    app.click("Model:").page.get_by_text("DKT", exact=True).click()
    app.page.get_by_text("Training DKT").wait_for()
    app.page.keyboard.press("Escape")
    assert "Out of date" in app.click("Cancel").text() and "By the PDKT-C+ model" in app.text()
    assert app.page.locator(".heatmap tbody").inner_text() == before


def test_two_tabs_on_two_classes_keep_to_their_own(open_tab, server):
    first, second = (open_tab(server, small_class(server.store, letter)) for letter in "AB")
    second.projector()
    assert first.visit("class").page.locator(".heatmap tbody th").all_inner_texts() == [
        f"A pupil {s}" for s in range(4)
    ]
    assert "B pupil 0" in second.projector().text()
    assert "A pupil" not in second.text()
    assert "B pupil" not in second.select("Open class", "Class A").text()


def test_ten_tabs_at_once_each_get_their_own_class(server):
    """Each speaks to the server as a tab does, without the cost of ten copies of the front end."""
    classes = {letter: small_class(server.store, letter, DEFAULT_MODEL) for letter in "DEFGH"}

    def load(socket, letter, page):
        request, sent = BackMsg(), b""
        request.rerun_script.page_name, request.rerun_script.query_string = page, f"class={classes[letter]}"
        socket.send(request.SerializeToString())
        while not (message := ForwardMsg.FromString(frame := socket.recv(timeout=120))).HasField("script_finished"):
            assert not message.delta.new_element.HasField("exception"), server.output
            sent += frame
        return set(re.findall(rb"(\w) pupil", sent))

    def browse(letter):
        with connect(f"ws://localhost:{server.port}/_stcore/stream", proxy=None) as socket:
            while not load(socket, letter, "class"):  # still training
                pass
            return [load(socket, letter, page) for page in ("student", "class")]

    with ThreadPoolExecutor(10) as tabs:
        letters = [*classes, *classes]
        assert list(tabs.map(browse, letters)) == [[{letter.encode()}] * 2 for letter in letters]


def test_a_tab_whose_class_was_erased_elsewhere_moves_on(app):
    small_class(app.server.store, "C")
    app.server.store.erase_class(app.class_id)
    assert app.visit("student").page.get_by_role("combobox", name="Student").input_value() == "C pupil 0"


def test_a_click_meant_for_an_erased_class_is_explained_and_reaches_no_other(open_tab, server):
    other, first, second = (small_class(server.store, letter) for letter in "XYZ")
    tab = open_tab(server, second, "plan")
    server.store.erase_class(second)
    tab.button("Print the sheets").click()
    tab.page.get_by_test_id("stToast").filter(has_text="has been erased").wait_for()
    tab.settle().visit("reports")
    server.store.erase_class(first)
    assert "Ready:" not in tab.click("Make 4 reports").text()
    assert not server.store.ledger(other).members


def test_a_direct_address_goes_through_the_shell_straight_after_a_start_and_empty_pages_name_the_next_step(
    serve, open_tab
):
    server = serve()
    tab = open_tab(server, "no-such-class", "student")
    assert "There is no class yet" in tab.text()
    assert tab.link("start").is_visible()
    assert "no results yet" in tab.open_class(server.store.create_class("Empty")).text()
    class_id = server.store.create_class("One class", ONE_CLASS_FILES)
    server.restart()
    tab.open("manage", **{"class": class_id, "projector": "on"})
    assert "closed in projector mode" in tab.text()
