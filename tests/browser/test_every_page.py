"""What must hold on every page. The tests find the pages, their tabs, their boxes and their buttons by themselves."""

import re

import numpy as np
import pandas as pd
import pytest

from kt_core.importing import Upload

CLASSES = {
    "Set of Zara Quist": ["Zara Quist", "Wei Luo", "Olek Brandt", "Priya Nair", "Tomasz Okafor", "Imogen Vasquez"],
    "9X2": ["Kwame Dufour", "Yusuf Lindqvist", "Noor Haddad", "Anika Rossi", "Mateo Kovacs", "Ingrid Tanaka"],
}
NAMED = re.compile("|".join(rf"\b{word}\b" for names in CLASSES.values() for name in names for word in name.split()))
CONCEPTS = ["Adding", "Olek Brandt's method", "Ratio"]
RELEASED_PAGES = "class student concept groups questions reports add_results tags prerequisites models manage"
MOMENT = re.compile(r"\d\d:\d\d:\d\d[.\d]*")


@pytest.fixture
def course(server):
    """Two classes, with a child of one or the other named in every kind of text. Gives the first one's id."""
    draw = np.random.default_rng(0)
    quizzes = ["Wei Luo retake", "Quiz 2", "For Dufour, Kwame"]
    questions = {f"Is Priya Nair or Noor right about {n}?": n for n in range(9)}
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
    files = 0
    for screen in tab.screens():
        seen = [tab.page.content(), tab.page.url, tab.page.title()]
        for button in tab.download_buttons():
            seen.append(tab.saved_by(button).words())
            files += 1
        assert not NAMED.findall(" ".join(seen)), screen
        # A byte that gives a text's length may be a letter, and would hide the start of a word.
        assert not re.findall(NAMED.pattern.replace(r"\b", "").encode().replace(b"Wei|", b""), b" ".join(frames)), (
            screen
        )
    assert files >= 6
    assert b"Student 3" in b" ".join(frames)
    assert re.search("Student [A-Z]'s method", tab.visit("class").text())
    assert "Wei Luo" in tab.projector().text()


def test_every_download_holds_what_was_typed_just_before_its_click(open_tab, server, course):
    """A file that is asked for straight from a box must be the one that a second, unhurried click gives."""
    tab = open_tab(server, course)
    changed = set()
    for screen in tab.screens():
        for button in tab.download_buttons() if tab.boxes() else []:
            before = lasting_words(tab.saved_by(button))
            for box in tab.boxes():
                if not (box.is_visible() and button.is_visible()):
                    continue  # what was typed last has taken it away
                box.fill(something_else(box))
                hurried = lasting_words(tab.saved_by(button))
                if button.is_visible():
                    assert hurried == lasting_words(tab.saved_by(button)), screen
                if hurried and hurried != before:
                    changed.add(screen)
                before = hurried
    assert len(changed) >= 2, "the note on a report and the number of groups, at least"


def lasting_words(file):
    return file and MOMENT.sub("", file.words())


def something_else(box):
    if box.get_attribute("type") != "number":
        return f"{box.input_value()} and more"
    now = float(box.input_value() or 1)
    return f"{now - 1 if now - 1 >= max(1, float(box.get_attribute('min') or 1)) else now + 1:g}"


def test_every_released_address_still_opens_its_page_and_its_class(open_tab, server, course):
    tab = open_tab(server, course)
    server.store.create_class("A newer class")
    for address in RELEASED_PAGES.split():
        tab.open_class(course, address)
        assert tab.page.locator(".st-key-here-start, [role=dialog]").count() == 0, address
        assert tab.page.get_by_role("combobox", name="Open class").input_value().startswith("Set of"), address
