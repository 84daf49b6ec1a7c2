import io
import re

import pandas as pd

from kt_core import Classroom, create_model
from kt_core.dashboard.state import samples
from kt_core.importing import Upload
from kt_core.sample.term import ROSTERS
from kt_core.simulation import Course, simulate
from tests.one_class import one_class

SAMPLE = one_class()


def whole_percentages(model, room):
    return (model.mastery(room).set_index(["student", "concept"]).mastery * 100).round().astype(int)


def heatmap(tab):
    """{(student, concept): the number in the cell}, in the page's order."""
    cells = tab.page.locator(".heatmap tbody td button").evaluate_all(
        "cells => cells.map(cell => [cell.choice.student, cell.choice.concept, cell.lastChild.textContent])"
    )
    return {(student, concept): int(number) for student, concept, number in cells if number}


def rows(tab):
    return tab.page.locator(".heatmap tbody th").all_inner_texts()


def test_ecpe_goes_from_three_files_to_the_numbers_that_the_api_gives(blank, shared):
    files = [shared / "data/tracing/ecpe" / name for name in samples.FILES]
    blank.page.locator("input[type=file]").set_input_files(files)
    blank.page.get_by_text("2,922 students").first.wait_for()
    blank.settle().button("Create the class").click()
    room = Classroom.from_files(*files)
    expected = whole_percentages(create_model().fit(room), room)
    blank.page.locator(".heatmap").wait_for()
    shown = heatmap(blank.settle())
    assert len(shown) == 40 * len(room.concepts)
    assert shown == expected[list(shown)].to_dict()

    student, (first, *_, last) = rows(blank)[7], room.concepts
    blank.cell(student, last).click()
    blank.page.locator(".graph").wait_for()
    assert blank.settle().page.locator(".estimate b").inner_text() == f"{expected[student, last]}%"
    blank.click_node(first)
    assert blank.page.get_by_role("combobox", name="Concept").input_value() == first
    assert blank.page.locator(".estimate b").inner_text() == f"{expected[student, first]}%"


def test_the_first_screen_offers_templates_and_a_sample_class_labelled_simulated(blank):
    assert blank.download("Prerequisites (optional)").startswith(b"prerequisite,concept\n")
    blank.button("Try the sample class").click()
    blank.page.locator(".heatmap").wait_for()
    assert "simulated" in blank.settle().page.locator("h1").inner_text()
    assert sorted(rows(blank)) == sorted(ROSTERS["8A"].split(", "))
    assert "By the PDKT-C+ model, trained on" in blank.text()


def test_the_heatmap_sorts_searches_explains_and_downloads(app):
    app.page.locator(".heatmap thead").get_by_text("Mixed numbers").click()
    column = [number for (_, concept), number in heatmap(app.settle()).items() if concept == "Mixed numbers"]
    assert column == sorted(column)

    app.cell("Wei Luo", "Times tables").hover()
    answers = SAMPLE.responses.merge(SAMPLE.qmatrix).query("student == 'Wei Luo' and concept == 'Times tables'")
    assert f"{answers.correct.sum():g} of {len(answers)} marks" in app.page.locator(".heatmap .tip").inner_text()

    table = pd.read_csv(io.BytesIO(app.download("Download CSV"))).set_index(["student", "concept"])
    assert (table.mastery * 100).round().to_dict() == heatmap(app)

    app.page.get_by_placeholder("Find a student").fill("chloe")
    app.page.keyboard.press("Enter")
    assert rows(app.settle()) == ["Chloé Marchand"]


def test_the_model_switch_and_the_levels_are_kept_for_the_class(app, saved_model):
    app.click("Levels").page.get_by_role("slider").last.press("ArrowRight")
    app.page.get_by_text("from 85%").first.wait_for()
    app.page.keyboard.press("Escape")
    app.settle().click("Model:").page.get_by_text("Logistic", exact=True).click()
    app.settle().page.reload()
    assert "By the Logistic model" in app.settle().text()
    room = app.server.store.classroom(app.class_id)
    assert heatmap(app) == whole_percentages(saved_model(app.class_id, "logistic"), room).to_dict()
    tips = app.page.locator(".heatmap tbody td button").evaluate_all("cells => cells.map(cell => cell.tip[2])")
    levels = {re.search("Developing|Secure|Needs help", tip)[0] for tip in tips if re.match("8[0-4]%", tip)}
    assert levels == {"Developing"}


def test_the_filter_by_section_and_date_follows_the_teacher_from_page_to_page(open_tab, server, saved_model):
    log = SAMPLE.responses.assign(section=lambda log: (log.student.astype(str) < "M").map({True: "7A", False: "7B"}))
    files = [Upload(f"{n}.csv", frame.to_csv(index=False).encode()) for n, frame in enumerate([log, SAMPLE.qmatrix])]
    class_id = server.store.create_class("Sections", files)
    tab = open_tab(server, class_id).click("Filter").select("Sections", "7B")
    tab.page.get_by_role("combobox", name="Sections").blur()  # its list covers the dates
    tab.settle().page.locator(".st-key-filter-to").get_by_role("spinbutton").first.click()
    tab.page.keyboard.type("20260930")
    tab.settle().page.locator("h1").click()
    tab.button("to 30 Sep 2026").wait_for()

    kept = log[(log.section == "7B") & (log.time < "2026-10-01")].assign(**{"class": "Sections"})
    expected = whole_percentages(saved_model(class_id), Classroom.from_frames(kept, SAMPLE.qmatrix))
    tested = set(kept.merge(SAMPLE.qmatrix).concept)
    assert heatmap(tab.settle()) == {cell: number for cell, number in expected.items() if cell[1] in tested}
    unassessed = tab.page.locator('.heatmap tbody [data-look="Not assessed"]')
    assert unassessed.count() == 0
    tab.page.get_by_text(re.compile(r"Show \d+ concepts not assessed")).click()
    assert tab.settle() and unassessed.count() == kept.student.nunique() * (12 - len(tested))
    table = pd.read_csv(io.BytesIO(tab.download("Download CSV")))
    assert set(table.dropna(subset=["mastery", "low", "high"], how="all").concept) == tested
    assert tab.visit("student").page.get_by_role("combobox", name="Student").input_value() == min(
        kept.student.astype(str)
    )


def test_units_fold_and_the_grid_keeps_its_numbers_and_its_choices(open_tab, server):
    class_id = server.store.create_class("Units", wide_course())
    tab = open_tab(server, class_id)
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    figures = tab.settle().page.locator(".heatmap tbody tr").first.locator("td button span")
    assert figures.count() == 25 and all(figure.is_visible() and figure.inner_text() for figure in figures.all())

    tab.page.locator(".heatmap .units").get_by_label("Unit 0").press("Enter")
    tab.settle().select("Order", "Lowest average first")
    order = rows(tab)
    assert figures.count() == 21
    tab.page.reload()
    assert rows(tab.settle()) == order != sorted(order) and figures.count() == 21


def wide_course():
    made = simulate(Course(students=12, concepts=25, edges=20, questions=100), seed=0)
    names = made.qmatrix.concept.unique()
    units = pd.DataFrame({"concept": names, "unit": [f"Unit {place // 5}" for place in range(len(names))]})
    tables = made.responses, made.qmatrix, units
    return [Upload(f"{n}.csv", table.to_csv(index=False).encode()) for n, table in enumerate(tables)]
