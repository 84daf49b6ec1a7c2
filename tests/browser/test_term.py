"""A simulated term of two classes, from an empty dashboard to its findings, with no file edited."""

from pathlib import Path

from kt_core.records import courses

TERM = Path(__file__).parents[1] / "term"
UNTAUGHT = {"Trigonometry", "Vectors", "Simultaneous equations", "Circle theorems"}
COUNT_ACTIONS = """
window.actions = 0;
for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => window.actions++, true);
"""


def test_the_term_is_set_up_in_a_few_actions_and_compared(server, open_tab):
    tab = open_tab(server)
    tab.page.evaluate(COUNT_ACTIONS)
    header, *tags = (TERM / "tags.csv").read_text("utf-8").splitlines()
    of_tests = "\n".join([header, *(row for row in tags if row.startswith("Test "))])
    sheets = [{"name": path.name, "mimeType": "", "buffer": path.read_bytes()} for path in TERM.glob("9X*")]
    tab.drop(*sheets, {"name": "tags.csv", "mimeType": "", "buffer": of_tests.encode()})
    tab.click("Create the classes")
    tab.drop(*sorted(TERM.glob("Exit ticket*")))
    tab.click("Add the marks").page.locator(".words .accept").click()
    tab.page.get_by_text("All tagged").wait_for()
    tab.settle().click("Set aside as not yet taught").visit("compare")
    drops = 2
    assert tab.page.evaluate("window.actions") + drops <= 10

    info, _ = server.store.classes()
    ledger = server.store.ledger(info.id)
    assert {ledger.classes[own].name: size for own, size in courses.class_sizes(ledger).items()} == {
        "9X1": 30,
        "9X2": 30,
    }
    course = server.store.course(info.id)
    assert not course.untagged.any()
    assert set(course.concepts[course.untaught.all(0)]) == UNTAUGHT
    assert "Reverse percentages" in tab.page.locator(".st-key-weak-everywhere").inner_text()
    assert "Adding fractions\n9X1 scored" in tab.page.locator(".st-key-weak-in-one").inner_text().replace("\u2060", "")
