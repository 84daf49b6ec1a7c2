import io

import pandas as pd

from kt_core import compare
from kt_core.models import TITLES

SMALL = {"hidden": 8, "epochs": 2}


def set_number(tab, label, value):
    field = tab.page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")
    return tab.settle()


def chart(tab, key):
    found = tab.page.locator(f".st-key-{key} .js-plotly-plot")
    found.wait_for()
    return found


def downloaded(tab):
    return pd.read_csv(io.BytesIO(tab.download("Download CSV"))).drop(columns="seconds")


def as_shown(scores):
    return scores.drop(columns="seconds").assign(model=scores.model.map(TITLES))


def choose_models(tab, *titles):
    tab.page.get_by_role("button", name="Clear all").click()
    for title in titles:
        tab.settle().select("Models", title)
    tab.page.keyboard.press("Escape")
    return tab.settle()


def test_a_comparison_gives_the_apis_table_and_stays_with_its_choices(app):
    set_number(app.visit("models"), "Rounds", 2)
    choose_models(app, "PDKT-C", "BKT", "Logistic").click("Compare")
    assert "too few rounds to tell" in app.text().lower()
    for key in ("scores", "roc", "calibration"):
        assert all(name in chart(app, key).text_content() for name in ("PDKT-C", "BKT", "Logistic"))
    assert "PDKT-C, validation" in chart(app, "training-curves").text_content()
    assert "do not act on its numbers" in app.text()
    room = app.server.store.classroom(app.class_id)
    expected = compare(room, ["pdktc", "bkt", "logistic"], repeats=2)
    pd.testing.assert_frame_equal(downloaded(app), as_shown(expected), atol=1e-4)

    app.show("Sweeps").show("Comparison").visit("class").visit("models").page.reload()
    assert "PDKT-C, BKT and Logistic · New students · 2 rounds" in app.settle().text()
    assert "Verdict" in app.text() and not app.button("Compare").count()


def test_a_run_can_be_seen_and_cancelled_from_another_tab_after_a_change_of_page(app):
    set_number(app.visit("models"), "Rounds", 30).button("Compare").click()
    app.button("Cancel").wait_for()
    for name in ("class", "models"):
        app.link(name).click()
        app.page.locator(f".st-key-here-{name}").wait_for()
    app.page.get_by_role("tab", name="Settings").click()
    app.page.get_by_label("Settings of").wait_for()
    app.page.get_by_text("30 rounds").first.wait_for()
    assert "Comparing models was cancelled" in app.click("Cancel").text()


def test_the_next_quiz_is_scored_beside_a_running_average(app):
    set_number(app.visit("models").select("Predict", "The next quiz"), "Rounds", 2)
    choose_models(app, "PDKT-C+").click("Compare")
    assert set(downloaded(app).model) == {"PDKT-C+", "Percent correct", "Running average"}


def test_a_sweep_says_whether_the_graph_helps_on_an_axis_that_shows_the_difference(app):
    set_number(app.visit("models").show("Sweeps"), "Rounds", 2).click("Run the sweep")
    assert "with your graph" in app.text()
    assert "shuffled" in chart(app, "sweep").text_content()
    ranges = chart(app, "sweep").evaluate("plot => [plot._fullLayout.xaxis, plot._fullLayout.yaxis].map(a => a.range)")
    assert any(0.2 < low < high <= 1 for low, high in ranges)


def test_two_models_show_one_student_side_by_side(app):
    app.visit("models").show("Side by side").select("Another", "BKT")
    assert all("Times tables" in chart(app, f"timeline-{side}").text_content() for side in (0, 1))
    assert "do not act on its numbers" not in app.text()
    assert "do not act on its numbers" in app.select("Another", "DKT").text()


def test_settings_are_checked_in_the_forms_words_saved_used_and_reset(app, saved_model):
    app.visit("models").show("Settings").select("Settings of", "PDKT-C").select("Hidden units", "8")
    epochs = app.page.get_by_label("Epochs, at most")
    epochs.fill("0")
    assert '"Epochs, at most"' in app.click("Save and use").page.get_by_test_id("stAlert").inner_text()

    epochs.fill("2")
    app.page.get_by_label("Seed").fill("7")
    app.click("Save and use").page.get_by_text("Saved.").wait_for()
    assert "do not act on its numbers" in app.visit("class").text()
    settings = saved_model(app.class_id, "pdktc").settings
    assert (settings.hidden, settings.epochs, settings.seed) == (8, 2, 7)

    set_number(app.visit("models").show("Comparison"), "Rounds", 1)
    choose_models(app, "PDKT-C").click("Compare")
    room = app.server.store.classroom(app.class_id)
    seeded = [compare(room, ["pdktc"], repeats=1, settings={"pdktc": SMALL | {"seed": seed}}) for seed in (7, 0)]
    pd.testing.assert_frame_equal(downloaded(app), as_shown(seeded[0]), atol=1e-4)
    assert seeded[0].auc[0] != seeded[1].auc[0]

    app.show("Settings")
    epochs.fill("33")
    assert app.click("Back to the defaults") and epochs.input_value() == "500"


def test_a_class_too_small_to_judge_gets_a_sentence(open_tab, server, tmp_path):
    (log := tmp_path / "tiny.csv").write_text("student,question,correct\nAnn,a,1\nBob,a,0\n")
    text = open_tab(server, server.store.create_class("Tiny", [log]), "models").text()
    assert "too little to judge" in text and "NaN" not in text
