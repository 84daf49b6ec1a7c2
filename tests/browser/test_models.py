import io

import pandas as pd

from kt_core import compare


def set_number(tab, label, value):
    field = tab.page.get_by_label(label, exact=True)
    field.fill(str(value))
    field.press("Enter")
    return tab.settle()


def chart(tab, key):
    found = tab.page.locator(f".st-key-{key} .js-plotly-plot")
    found.wait_for()
    return found


def test_a_comparison_gives_a_verdict_its_charts_and_the_table_of_the_api(app):
    set_number(app.visit("models"), "Rounds", 2).click("Compare")
    assert "With 30 students" in app.text() and "cannot be told apart" in app.text()
    for key in ("scores", "roc", "calibration"):
        assert all(name in chart(app, key).text_content() for name in ("PDKT-C+", "DKT", "BKT", "PMF", "Logistic"))
    assert "PDKT-C, validation" in chart(app, "training-curves").text_content()
    shown = pd.read_csv(io.BytesIO(app.download("Download CSV"))).drop(columns="seconds")
    expected = compare(app.server.store.classroom(app.class_id), repeats=2).drop(columns="seconds")
    pd.testing.assert_frame_equal(shown, expected, atol=1e-4)

    set_number(app.visit("class").visit("models"), "Rounds", 2)
    assert "Verdict" in app.text() and not app.button("Compare").count()


def test_a_sweep_says_whether_the_graph_helps(app):
    set_number(app.visit("models").show("Sweeps"), "Rounds", 1).click("Run the sweep")
    assert "with your graph" in app.text()
    assert "shuffled" in chart(app, "sweep").text_content()


def test_two_models_show_one_student_side_by_side(app):
    app.visit("models").show("Side by side").select("Another", "BKT")
    assert all("Times tables" in chart(app, f"timeline-{side}").text_content() for side in (0, 1))


def test_saved_settings_reach_the_model_that_the_class_uses(app, saved_model):
    app.visit("models").show("Settings").select("Settings of", "PDKT-C").select("Hidden units", "8")
    app.page.get_by_label("Epochs, at most").fill("2")
    app.click("Save and use PDKT-C for this class").visit("class")
    settings = saved_model(app.class_id, "pdktc").settings
    assert (settings.hidden, settings.epochs) == (8, 2)


def test_a_class_too_small_to_judge_gets_a_sentence(open_tab, server, tmp_path):
    (log := tmp_path / "tiny.csv").write_text("student,question,correct\nAnn,a,1\nBob,a,0\n")
    text = open_tab(server, server.store.create_class("Tiny", [log]), "models").text()
    assert "too little to judge" in text and "NaN" not in text
