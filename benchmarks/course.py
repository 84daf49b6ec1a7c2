"""A full course in a real browser: `python -m benchmarks.course [--store]`.

Five classes of 30 share 100 concepts and a year of weekly quizzes, all simulated. Clicks are timed as in
`benchmarks.waiting`. `--store` needs no browser, and times the work below the pages in CPU seconds.
"""

import argparse
import datetime as dt
import io
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from benchmarks.browser import Server, Tab, chromium
from benchmarks.waiting import READING, first_screen, report, time_click, until_shown
from kt_core import DataError
from kt_core.classroom import limits
from kt_core.dashboard.state.links import PLACES
from kt_core.importing import Upload
from kt_core.records import roster, undo
from kt_core.store import Store, course_file, exports, restoring

CLASSES = ["9A", "9B", "9C", "9D", "9E"]
STUDENTS = 30
CONCEPTS = 100
WEEKS = 38
QUESTIONS = 20  # on each paper
_FIRST_DAY = dt.date(2026, 9, 7)
_SYLLABLES = ["ba", "do", "fe", "gi", "ku", "la", "mo", "ne", "pi", "ro", "su", "ta", "vi", "wo", "ze"]


def concept(number: int) -> str:
    return f"Concept {number:03}"


def quiz(class_name: str, week: int) -> Upload:
    """Every class sits the same paper, on the concepts taught so far."""
    paper = np.random.default_rng(week)
    taught = min(CONCEPTS, 3 * week + 3)
    topics = np.r_[np.repeat(np.arange(taught - 3, taught), 4), paper.integers(taught, size=QUESTIONS - 12)]
    difficulty = paper.normal(size=QUESTIONS)
    group = np.random.default_rng(list(class_name.encode()))
    names = [" ".join("".join(word).title() for word in own) for own in group.choice(_SYLLABLES, (STUDENTS, 2, 3))]
    skill = group.normal(size=(STUDENTS, 1)) + 0.7 * group.normal(size=(STUDENTS, CONCEPTS))
    chance = 1 / (1 + np.exp(difficulty - skill[:, topics] - 0.5))
    marks = np.random.default_rng([week, *class_name.encode()]).binomial(2, chance)
    above = {"Topic": map(concept, topics), "Out of": [2] * QUESTIONS}
    rows = [["Name", *(f"Q{number + 1}" for number in range(QUESTIONS))]]
    rows += [[name, *cells] for name, cells in (above | dict(zip(names, marks, strict=True))).items()]
    text = pd.DataFrame(rows).to_csv(index=False, header=False)
    return Upload(f"Week {week + 1} {_FIRST_DAY + dt.timedelta(weeks=week)}.csv", text.encode())


def fill(store: Store) -> list[str]:
    links = "".join(f"{concept(number - 1 - number % 3)},{concept(number)}\n" for number in range(3, CONCEPTS))
    first = store.create_class(CLASSES[0], [Upload("links.csv", f"prerequisite,concept\n{links}".encode())])
    ids = [first, *(store.create_class(name, beside=first) for name in CLASSES[1:])]
    for week in range(WEEKS):
        for class_id, name in zip(ids, CLASSES, strict=True):
            store.add_files(class_id, [quiz(name, week)])
    print(store.course(first), flush=True)
    return ids


def oversize_export(export: bytes) -> Upload:
    """With one answer more than the limit."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(export)) as source, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as target:
        *others, last = sorted(source.namelist(), key=lambda name: "answers-" in name)
        for name in others:
            target.writestr(name, source.read(name))
        heading, *lines = source.read(last).splitlines(keepends=True)
        with target.open(last, "w", force_zip64=True) as file:
            file.write(heading)
            for _ in range(limits.ROWS // len(lines) + 1):
                file.write(b"".join(lines))
    return Upload("oversize.zip", packed.getvalue())


def refuse(upload: Upload) -> None:
    try:
        restoring.restore(upload)
    except DataError as error:
        print(error)
    else:
        raise RuntimeError("It was not refused.")


def store_work(store: Store, class_id: str) -> Iterator[tuple[str, Callable[[], object]]]:
    def edit(*change: object) -> None:
        store.change(class_id, *change)  # type: ignore[arg-type]
        store.classroom(class_id)

    student, other = roster.in_class(store.ledger(class_id))[:2]
    yield "Open the course after a restart", lambda: Store(store.folder).classroom(class_id)
    yield "Save a setting", lambda: store.set_setting(class_id, "thresholds", {"secure": 0.85})
    yield "Rename a student, and build the Classroom", lambda: edit(roster.rename, student, "New Name")
    new = quiz(CLASSES[0], WEEKS)
    yield "Add a quiz, and build the Classroom", lambda: (store.add_files(class_id, [new]), store.classroom(class_id))
    yield "Undo it, and build the Classroom", lambda: edit(undo.undo, store.ledger(class_id).uploads[-1].step)
    yield "Take a backup", store.back_up
    yield "Write the course file", lambda: course_file.write(store.ledger(class_id))
    yield "Export", lambda: exports.export(store.ledger(class_id))
    export = exports.export(store.ledger(class_id))
    yield "Read the export", partial(restoring.restore, Upload("course.zip", export))
    yield "Refuse an export past the limit", partial(refuse, oversize_export(export))
    yield "Erase a student", lambda: store.erase_student(class_id, other)


def time_store(store: Store, class_id: str) -> None:
    print("| Work | CPU seconds |\n|---|---|")
    for name, work in store_work(store, class_id):
        began = time.process_time()
        work()
        print(f"| {name} | {time.process_time() - began:.3f} |", flush=True)


def page_clicks(tab: Tab, again: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """Every page, and every tab on it."""
    yield "Open a cell", tab.page.locator(".heatmap tbody tr").nth(3 + again).locator("td button").first.click
    for name in [*(name for name in PLACES if name != "class"), "class"]:
        title = PLACES[name].title
        yield f"Go to {title}", tab.link(name).click
        inner = tab.page.get_by_role("tab").filter(visible=True).all()
        for own in [*inner[1:], *inner[:1]]:
            yield f"{title}: {own.inner_text()}", own.click


def manage_clicks(tab: Tab) -> Iterator[tuple[str, Callable[[], object]]]:
    tab.visit("manage").page.get_by_label("New student").fill("New Comer")
    yield "Save a new student", tab.settle().button("Add to the roster").click
    yield "Undo it", tab.button("Undo").click
    yield "Preview undoing an upload", tab.show("History").button("Undo").click
    yield "Undo the upload", tab.button("Undo it").click


def new_quiz(tab: Tab, upload: Upload) -> float:
    """From dropping the file to a heatmap that counts it, with the receipt accepted as soon as it shows."""
    tab.visit("add_results")
    began = time.perf_counter()
    file = {"name": upload.name, "mimeType": "text/csv", "buffer": upload.content}
    tab.page.locator("input[type=file]").set_input_files(file)  # type: ignore[arg-type]
    until_shown(tab, '[class*="st-key-receipt"]')
    tab.button("Add to").click()
    until_shown(tab, ".heatmap td")
    tab.settle(quiet=0)
    return time.perf_counter() - began


def time_pages(browser: Browser, home: Path, class_id: str) -> None:
    print("| Work | Seconds (first / again) | Reach | Met |\n|---|---|---|---|")
    tab, _ = first_screen(browser, lambda: Server(home))
    with tab.server, tab.page:
        tab.open_class(class_id).page.wait_for_timeout(READING * 1000)
        report("A new quiz to the heatmap", 3, *(new_quiz(tab, quiz(CLASSES[0], WEEKS + more)) for more in range(2)))
        times = defaultdict(list)
        for again in range(2):
            for name, click in page_clicks(tab.settle(), again):
                times[name].append(time_click(tab, click))
        for name, seconds in times.items():
            report(name, 0.5, *seconds)
        box = tab.page.get_by_role("combobox", name="Open class")
        box.click()
        report("Open another class", 0.5, time_click(tab, tab.page.get_by_role("option", name=CLASSES[1]).click))
        for name, click in manage_clicks(tab):
            report(f"{name}, on Manage", 0.5, time_click(tab, click))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", action="store_true", help="time only the work below the pages")
    below_the_pages = parser.parse_args().store
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder, "home"))
        class_id = fill(store)[0]
        if below_the_pages:
            time_store(store, class_id)
        else:
            with chromium() as browser:
                time_pages(browser, store.folder, class_id)


if __name__ == "__main__":
    main()
