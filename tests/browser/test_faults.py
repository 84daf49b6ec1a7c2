import pandas as pd

from kt_core.dashboard import samples
from kt_core.importing import Upload


def small_class(store, letter):
    answers = [(f"{letter} pupil {s}", f"Task {q}", (s + q) % 3 // 2) for s in range(4) for q in range(6)]
    log = pd.DataFrame(answers, columns=["student", "question", "correct"]).to_csv(index=False)
    class_id = store.create_class(f"Class {letter}", [Upload("log.csv", log.encode())])
    store.set_setting(class_id, "model", "logistic")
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


def test_ten_tabs_on_two_classes_each_keep_to_their_own(open_tab, server):
    classes = {letter: small_class(server.store, letter) for letter in "AB"}
    tabs = [(letter, row % 4, open_tab(server, classes[letter])) for row, letter in enumerate("AB" * 5)]
    for letter, _, tab in tabs:
        assert tab.page.locator(".heatmap tbody th").all_inner_texts() == [f"{letter} pupil {s}" for s in range(4)]
    for _, row, tab in tabs:  # no waiting in between, so the server has all ten in hand together
        tab.page.locator(".heatmap tbody th button").nth(row).dispatch_event("click")
    for letter, row, tab in tabs:
        assert tab.page.get_by_role("combobox", name="Student").input_value() == f"{letter} pupil {row}"


def test_a_tab_whose_class_was_erased_elsewhere_moves_on(app):
    small_class(app.server.store, "C")
    app.server.store.erase_class(app.class_id)
    assert app.visit("student").page.get_by_role("combobox", name="Student").input_value() == "C pupil 0"


def test_a_direct_address_goes_through_the_shell_straight_after_a_start_and_empty_pages_name_the_next_step(
    serve, open_tab
):
    server = serve()
    tab = open_tab(server, "no-such-class", "student")
    assert "There is no class yet" in tab.text()
    assert tab.link("start").is_visible()
    assert "no results yet" in tab.open_class(server.store.create_class("Empty")).text()
    class_id = samples.add_sample(server.store)
    server.restart()
    tab.open("manage", **{"class": class_id, "projector": "on"})
    assert "closed in projector mode" in tab.text()
