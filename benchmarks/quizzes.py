"""How long the Quizzes page takes, in a real browser: `python -m benchmarks.quizzes [--data FOLDER]`.

The class of 30 and its 60 questions are simulated. Run it on a machine that is doing nothing else.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from benchmarks.browser import Server, Tab
from benchmarks.waiting import first_screen, report, small_and_large, time_click, until_shown
from kt_core.importing import Upload

STUDENTS = 30
QUESTIONS = 60


def simulated_quiz() -> Upload:
    """Multiple choice, so that every question's key is judged."""
    rng = np.random.default_rng(0)
    knows = rng.logistic(size=(STUDENTS, QUESTIONS)) < rng.normal(0.3, 1, (STUDENTS, 1))
    chosen = np.where(knows, "A", rng.choice(list("ABCD"), knows.shape))
    rows = [
        (f"Pupil {student:02}", "Mock", f"Q{question + 1}", f"Concept {question % 12}", choice, int(choice == "A"))
        for (student, question), choice in np.ndenumerate(chosen)
    ]
    log = pd.DataFrame(rows, columns=["student", "quiz", "question", "concept", "choice", "correct"])
    return Upload("Mock.csv", log.to_csv(index=False).encode())


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_page(tab: Tab, class_id: str, size: str, reach: float) -> None:
    """Each click is timed the first time and again. The class is opened on Manage, where no model trains."""
    tab.open_class(class_id, "manage")
    times: dict[str, list[float]] = {}
    for _ in range(2):
        times.setdefault("Open Quizzes", []).append(time_click(tab, tab.link("quizzes").click))
        for name in ("Questions", "Concepts", "Set up", "Marks"):
            click = tab.page.get_by_role("tab", name=name).click
            times.setdefault(f"The {name} tab", []).append(time_click(tab, click))
        tab.visit("manage")
    for name, own in times.items():
        report(f"{name}, {size}", reach, *own)

    def correct() -> None:
        tab.page.keyboard.press("Delete")
        until_shown(tab, ".marks:not([data-state=saving])")

    tab.visit("quizzes").page.locator(".marks [data-mark=full]").first.click()
    report(f"From a correction to its being stored, {size}", reach, seconds(correct))
    until_shown(tab, ".marks[data-state=settled]")
    tab.settle()


def one_class(browser: Browser, folder: Path) -> None:
    tab, _ = first_screen(browser, lambda: Server(folder / "home"))
    with tab.server, tab.page:
        size = f"{STUDENTS} × {QUESTIONS}"
        time_page(tab, tab.server.store.create_class("9X", [simulated_quiz()]), size, 0.5)
        for label in ("Feedback slips", "Workbook"):
            report(f"{label}, {size}", 3, seconds(lambda: tab.download(label)))  # noqa: B023 (called at once)


def district(browser: Browser, folder: Path, junyi: Path) -> None:
    tab, _ = first_screen(browser, lambda: Server(folder / "district"))
    with tab.server, tab.page:
        files = [next(junyi.glob(f"{name}*")) for name in ("responses", "qmatrix")]
        time_page(tab, tab.server.store.create_class("junyi", files), "Junyi's 10,000 students", 2)


if __name__ == "__main__":
    small_and_large(__doc__, one_class, district)
