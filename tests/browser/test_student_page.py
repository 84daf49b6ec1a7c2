from itertools import pairwise

import pandas as pd

from kt_core import teaching
from kt_core.importing import Upload
from kt_core.views.scale import PATH

STUDENT = "Ben Thistlewood"


def open_student(app, concept):
    app.cell(STUDENT, concept).click()
    app.page.locator(".graph").wait_for()
    return app.settle()


def nodes(tab):
    return {node.get("concept"): node for node in tab.page.locator(".graph").evaluate("box => box.nodes.get()")}


def test_why_adds_up_beside_the_interval_and_the_count_now_and_at_an_earlier_quiz(app):
    open_student(app, "Times tables")
    app.page.get_by_text("Through time", exact=True).click()
    app.settle()
    counts = []
    for _ in range(2):
        *parts, total = app.page.locator(".reasons b").all_inner_texts()
        assert f"{sum(int(part.replace('−', '-').rstrip('%')) for part in parts)}%" == total
        assert app.page.locator(".estimate b").inner_text() == total
        assert "(80% interval)" in app.text()
        counts.append(app.page.locator(".evidence").inner_text())
        assert f"{total} · {counts[-1]}" in nodes(app)["Times tables"]["label"]
        app.page.get_by_role("slider", name="Through time").press("Home")
        app.page.get_by_text("As it was after Quiz 1").wait_for()
        app.settle()
    answers = app.server.store.classroom(app.class_id)
    own = answers.answers().merge(answers.qmatrix()).query("student == @STUDENT and concept == 'Times tables'")
    assert counts == [f"{rows.credit.sum():g} of {len(rows)} marks" for rows in (own, own[own.quiz == "Quiz 1"])]
    assert "inferred" in nodes(app)["Dividing fractions"]["label"]


def test_the_graph_draws_the_root_gap_shows_the_class_and_survives_a_reload(app, saved_model):
    average = app.cell("Class average", "Mixed numbers").locator("span").inner_text()
    open_student(app, "Mixed numbers")
    room, model = app.server.store.classroom(app.class_id), saved_model(app.class_id)
    path = teaching.root_gaps(teaching.Standing(room, model.mastery(room)), STUDENT).path[0]
    edges = app.page.locator(".graph").evaluate("box => box.edges.get()")
    assert len(path) > 1
    assert {tuple(edge["edge"]) for edge in edges if edge["color"] == PATH} == set(pairwise(path))

    app.page.get_by_text("Class average", exact=True).click()
    assert f" {average}% " in nodes(app.settle())["Mixed numbers"]["label"]

    app.click_node("Times tables").page.reload()
    boxes = [app.settle().page.get_by_role("combobox", name=name).input_value() for name in ("Student", "Concept")]
    assert boxes == [STUDENT, "Times tables"]
    assert app.click("Next").page.get_by_role("combobox", name="Student").input_value() == "Callum Rennick"


def test_the_page_leads_with_the_graph_and_one_list_of_steps(app):
    app.visit("student").select("Student", STUDENT)
    assert "Start here" in app.text()
    assert app.page.locator(".reasons, .js-plotly-plot, [role=slider]").count() == 0
    app.click_node("Times tables").page.locator(".reasons").wait_for()


def test_with_no_links_every_concept_shows_and_the_slider_reaches_two_sittings_of_one_day(open_tab, server):
    concepts = [f"Concept {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXY"]
    answers = [
        (f"Student {student}", f"{quiz} {concept} {turn}", concept, quiz, f"2026-10-05 {clock}", int(right))
        for quiz, clock, right in (("Morning", "09:00", True), ("Afternoon", "14:00", False))
        for student in range(6)
        for concept in (concepts[:5] if right else concepts[5:])
        for turn in range(6)
    ]
    log = pd.DataFrame(answers, columns=["student", "question", "concept", "quiz", "time", "correct"])
    class_id = server.store.create_class("One day", [Upload("log.csv", log.to_csv(index=False).encode())])
    tab = open_tab(server, class_id, "student")
    assert set(nodes(tab)) == set(concepts)
    assert "Inferred" not in tab.page.locator(".chips").inner_text()

    tab.page.get_by_text("Through time", exact=True).click()
    tab.settle().page.get_by_role("slider").press("Home")
    assert "Morning" in tab.settle().page.get_by_test_id("stSliderThumbValue").inner_text()
    assert "Inferred: 20" in tab.page.locator(".chips").inner_text()
