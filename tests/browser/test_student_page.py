from itertools import pairwise

from kt_core import teaching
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
    assert counts == [f"{rows.credit.sum():g} of {len(rows)} right" for rows in (own, own[own.quiz == "Quiz 1"])]
    assert "inferred" in nodes(app)["Dividing fractions"]["label"]


def test_the_graph_draws_the_root_gap_shows_the_class_and_survives_a_reload(app, saved_model):
    average = app.cell("Class average", "Mixed numbers").locator("span").inner_text()
    open_student(app, "Mixed numbers")
    room, model = app.server.store.classroom(app.class_id), saved_model(app.class_id)
    path = teaching.root_gaps(teaching.Standing(room, model.mastery(room)), STUDENT).path[0]
    edges = app.page.locator(".graph").evaluate("box => box.edges.get()")
    assert len(path) > 1
    assert {tuple(edge["edge"]) for edge in edges if edge["color"] == PATH} == set(pairwise(path))

    app.page.get_by_text("Class average").click()
    assert f" {average}% " in nodes(app.settle())["Mixed numbers"]["label"]

    app.click_node("Times tables").page.reload()
    boxes = [app.settle().page.get_by_role("combobox", name=name).input_value() for name in ("Student", "Concept")]
    assert boxes == [STUDENT, "Times tables"]
    assert app.click("Next").page.get_by_role("combobox", name="Student").input_value() == "Callum Rennick"
