"""What must hold on every page. The tests find the pages, their tabs, their boxes and their buttons by themselves."""

import re

import numpy as np
import pandas as pd
import pytest

from kt_core.dashboard.state.links import PLACES
from kt_core.importing import Upload
from kt_core.store import exports

CLASSES = {
    "Set of Zarina Quist": [
        "Zarina Quist",
        "Weiming Zhuang",
        "Oleksiy Brandt",
        "Priya Nairne",
        "Tomasz Okafor",
        "Imogen Vasquez",
    ],
    "9X2": ["Kwame Dufour", "Yusuf Lindqvist", "Noura Haddad", "Anika Rossi", "Mateo Kovacs", "Ingrid Tanaka"],
}
# With no \b, since a byte that gives a text's length may be a letter. No name is short enough to arise by chance.
NAMED = re.compile("|".join(word for names in CLASSES.values() for name in names for word in name.split()))
CONCEPTS = ["Adding", "Oleksiy Brandt's method", "Ratio"]
MOMENT = re.compile(r"\d\d:\d\d:\d\d[.\d]*")


@pytest.fixture
def course(server):
    """Two classes, with a child of one or the other named in every kind of text. Gives the first one's id."""
    draw = np.random.default_rng(0)
    quizzes = ["Weiming Zhuang retake", "Quiz 2", "For Dufour, Kwame"]
    questions = {f"Is Priya Nairne or Noura right about {n}?": n for n in range(9)}
    tags = pd.DataFrame({"question": list(questions), "concept": CONCEPTS * 3})
    edges = pd.DataFrame({"prerequisite": CONCEPTS[:-1], "concept": CONCEPTS[1:]})
    ids = []
    for title, students in CLASSES.items():
        rows = [
            (student, question, quizzes[n // 3], f"2026-09-{10 + n // 3}", int(draw.random() < place / 6))
            for place, student in enumerate(students)
            for question, n in questions.items()
        ]
        log = pd.DataFrame(rows, columns=["student", "question", "quiz", "time", "correct"])
        log["choice"] = np.where(log.correct, "Imogen Vasquez is", "Ask Mateo Kovacs")
        log["section"] = np.where(log.student < "P", "Tomasz's table", "Window")
        tables = {"Anika Rossi.csv": log} if ids else {"Ingrid Tanaka.csv": log, "tags.csv": tags, "links.csv": edges}
        files = [Upload(name, table.to_csv(index=False).encode()) for name, table in tables.items()]
        ids.append(server.store.create_class(title, files, beside=ids[0] if ids else None))
    yield ids[0]
    server.store.erase_class(*ids)


def test_projector_mode_leaves_no_name_on_any_page_in_any_download_or_in_anything_sent(open_tab, server, course):
    tab = open_tab(server, course, "student")
    assert NAMED.search(tab.page.content())
    assert not NAMED.findall(tab.projector().page.content())

    frames = []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    tab.page.reload()
    files = []
    leaks = {}
    for screen in tab.screens():
        saved = [tab.saved_by(button).words() for button in tab.download_buttons()]
        sent = b" ".join(frames).decode(errors="replace")
        leaks[screen] = set(NAMED.findall(" ".join([tab.page.content(), tab.page.url, *saved, sent])))
        files += saved
        frames.clear()
        if screen == "class":
            assert "Student 3" in sent and "Student 3" in saved[0]
    assert {screen: names for screen, names in leaks.items() if names} == {}
    assert len(files) >= 6
    assert re.search("Student [A-Z]'s method", tab.visit("class").text())
    assert "Weiming Zhuang" in tab.projector().text()


def test_every_download_holds_what_was_typed_just_before_its_click(open_tab, server, course):
    """A file that is asked for straight from a box must be the one that a second, unhurried click gives."""
    tab = open_tab(server, course)
    changed = set()
    for screen in tab.screens():
        for button in tab.download_buttons() if tab.boxes() else []:
            if not button.is_visible():
                continue
            before = lasting_words(tab.saved_by(button))
            for box in reversed(tab.boxes()):
                box.fill(something_else(box))
            hurried = lasting_words(tab.saved_by(button))
            if button.is_visible():  # what was typed may have taken it away
                assert hurried == lasting_words(tab.saved_by(button)), screen
            if hurried and hurried != before:
                changed.add(screen)
    assert any(screen.startswith("reports") for screen in changed), "a note changes a report"


def lasting_words(file):
    return file and MOMENT.sub("", file.words())


def something_else(box):
    if box.get_attribute("type") != "number":
        return f"{box.input_value()} and more"
    least = max(1, float(box.get_attribute("min") or 1))
    return f"{least + (float(box.input_value() or 0) == least):g}"


def test_an_old_bookmark_opens_the_page_that_took_over_and_the_same_class(open_tab, server, course):
    server.store.create_class("A newer class")
    former = [(old, name) for name, place in PLACES.items() for old in place.formerly]
    for old, name in former[-1:] or [("class", "class")]:
        tab = open_tab(server, course, old)
        assert tab.page.locator(f".st-key-here-{name} a").get_attribute("href").split("?")[0].endswith(name)
        assert tab.page.get_by_role("combobox", name="Open class").input_value().startswith("Set of")


def test_a_save_takes_what_was_typed_just_before_its_click(harness, sample):
    for place, tab, box, button in [
        ("quizzes", "Set up", "Name", "Rename"),
        ("plan", "Practice", "Links and codes", "Save the links"),
        ("manage", "Students", "New student", "Add to the roster"),
        ("manage", "Classes", "Course name", "Name the course"),
        ("manage", "Classes", "Name of the new class", "Create the class"),
    ]:
        typed = f"Typed before {button}"
        sample.visit(place).show(tab).page.get_by_role("textbox", name=box, exact=True).fill(typed)
        sample.click(button)
        assert typed in harness.words_in(exports.export(sample.server.store.ledger(sample.class_id)))


def test_nothing_covers_or_squeezes_the_title_with_the_sidebar_open_or_closed(open_tab, server, course):
    tab = open_tab(server, course)
    page = tab.page

    def titles():
        for width in 1366, 1024, 820:
            page.set_viewport_size({"width": width, "height": 768})
            yield tab.settle().page.locator("h1").bounding_box()

    assert len({title["height"] for title in titles()}) == 1, "it stays on one line"
    headings = page.get_by_test_id("stCardLabel").locator("p")
    assert headings.evaluate_all("all => all.map(one => one.scrollWidth > one.clientWidth)") == [False] * 4
    page.get_by_test_id("stSidebar").hover()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    for title in titles():
        for part in "stHeaderLogo", "stExpandSidebarButton":
            box = page.get_by_test_id(part).bounding_box()
            assert box["x"] + box["width"] <= title["x"]
    page.get_by_test_id("stExpandSidebarButton").click()  # the browser remembers a closed sidebar
    tab.settle()
