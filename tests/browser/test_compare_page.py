import io

import pandas as pd

from kt_core.sample.term import sample_files


def test_the_planted_weaknesses_are_found_and_the_workbook_has_the_classes_own_marks(sample):
    sample.visit("compare")
    assert "Dividing fractions" in sample.page.locator(".st-key-weak-everywhere").inner_text()
    in_one = sample.page.locator(".st-key-weak-in-one").inner_text().replace("\u2060", "")
    assert "Mixed numbers\n8B (simulated) scored" in in_one and "Has caught up\n8A (simulated) scored" in in_one

    log, tags, *_ = sample_files().values()
    totals = log.merge(tags).groupby(["concept", "class"])[["points", "maximum"]].sum()
    sheet = pd.read_excel(io.BytesIO(sample.download("Download the workbook")), "Marks behind them", engine="calamine")
    found = sheet.assign(Class=sheet.Class.str[:2]).set_index(["Concept", "Class"]).sort_index()
    assert found[["Marks", "Out of"]].to_numpy().tolist() == totals.to_numpy().tolist()


def test_one_class_is_offered_no_comparison(app):
    assert app.link("compare").count() == 0
