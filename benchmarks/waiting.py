"""How long a teacher waits, in a real browser: `python -m benchmarks.waiting [--data FOLDER]`.

A click lasts from the press until the page has stopped running and the browser has stopped drawing. Each is timed the
first time, when nothing is cached, and then again. Run it on a machine that is doing nothing else.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks import public_data
from benchmarks.browser import Server, Tab, chromium
from kt_core.dashboard.state.links import PLACES
from kt_core.dashboard.state.samples import FILES, add_sample
from kt_core.simulation import Course, simulate
from kt_core.suggesting import text

CHOOSING_A_FILE = 8  # seconds between the first screen and the upload, for a teacher who is not racing
READING = 4  # seconds between the heatmap and the first click

_WATCH = """
addEventListener("pointerdown", () => (window.pressed = performance.now()), true);
addEventListener("keydown", () => (window.pressed = performance.now()), true);
const note = (task) => (window.drawn = task.startTime + task.duration);
new PerformanceObserver((tasks) => tasks.getEntries().forEach(note)).observe({ type: "longtask" });
"""


def report(work: str, reach: float, *seconds: float) -> None:
    times = " / ".join(f"{value:.2f}" for value in seconds)
    print(f"| {work} | {times} | {reach:g} | {'yes' if max(seconds) <= reach else 'no'} |", flush=True)


def write_class(folder: Path, seed: int) -> list[Path]:
    """30 students × 200 answers, simulated."""
    course = simulate(Course(students=30, questions=200), seed=seed)
    files = [folder / f"{seed}-{name}" for name in FILES]
    for table, file in zip((course.responses, course.qmatrix, course.prerequisites), files, strict=True):
        table.to_csv(file, index=False)
    return files


def until_shown(tab: Tab, selector: str, count: int = 1) -> None:
    """A locator would look again only every half second."""
    tab.page.wait_for_function(f"document.querySelectorAll({selector!r}).length >= {count}", polling=10)


def first_screen(browser: Browser, start: Callable[[], Server]) -> tuple[Tab, float]:
    began = time.perf_counter()
    tab = Tab(browser, start())
    tab.page.add_init_script(_WATCH)
    tab.page.goto(tab.server.url, wait_until="commit")
    until_shown(tab, '[data-testid="stFileUploaderDropzone"]')
    return tab, time.perf_counter() - began


def upload(tab: Tab, files: list[Path]) -> float:
    """From dropping the files to the heatmap, with the receipt accepted as soon as it counts them all."""
    began = time.perf_counter()
    tab.page.locator("input[type=file]").set_input_files(files)
    until_shown(tab, '[class*="st-key-receipt"]', len(files))
    tab.button("Create the class").click()
    until_shown(tab, ".heatmap td")
    return time.perf_counter() - began


def clicks(tab: Tab, again: int) -> Iterator[tuple[str, Callable[[], object]]]:
    """A tour of every page, which takes other students and concepts the second time."""
    page = tab.page
    yield "Sort the heatmap", page.locator(".heatmap .headings button").nth(1 + again).click
    yield "Open a cell", page.locator(".heatmap tbody tr").nth(3 + again).locator("td button").first.click
    concept = page.locator(".graph").evaluate("box => box.nodes.map(node => node.concept).findLast(Boolean)")
    yield "Click a graph node", lambda: page.mouse.click(*tab.node(concept))
    yield "Show the slider", page.get_by_text("Through time", exact=True).first.click
    yield "Move through time", lambda: page.get_by_role("slider", name="Through time").press("ArrowLeft")
    yield "Back to today", page.get_by_text("Today", exact=True).click
    yield "Next student", tab.button("Next").click
    for name in [*(name for name in list(PLACES)[3:] if not PLACES[name].fewest_classes), "start", "class"]:
        yield f"Go to {PLACES[name].title}", tab.link(name).click
    for switch in "on", "off":
        yield f"Projector mode {switch}", page.get_by_text("Projector mode", exact=True).click


def time_click(tab: Tab, click: Callable[[], object]) -> float:
    click()
    tab.settle(quiet=0.7)
    return tab.page.evaluate("Math.max(window.quietSince, window.drawn ?? 0) - window.pressed") / 1000


def time_clicks(tab: Tab, size: str, reach: float) -> None:
    times: dict[str, list[float]] = {}
    tab.page.wait_for_timeout(READING * 1000)
    for again in 0, 1:
        for name, click in clicks(tab, again):
            times.setdefault(name, []).append(time_click(tab, click))
    for name, seconds in times.items():
        report(f"{name}, {size}", reach, *seconds)


def time_suggestions(tab: Tab) -> None:
    """The other classes' concepts are only numbered, so no text model reads them."""
    tab.open_class(add_sample(tab.server.store))
    about = f"the sample class, text model {text.default_model()}"
    report(f"Go to Curriculum, {about}", 0.5, time_click(tab, tab.link("curriculum").click))
    prerequisites = tab.page.get_by_role("tab", name="Prerequisites")
    report(f"Show the prerequisites, {about}", 0.5, time_click(tab, prerequisites.click))
    tab.page.get_by_text("All", exact=True).click()
    report(f"Accept twelve links, {about}", 0.5, time_click(tab, tab.settle().button("Accept").click))


def time_command(files: list[Path]) -> float:
    log, qmatrix, prerequisites = files
    command = ["mastery", log, "--qmatrix", qmatrix, "--prerequisites", prerequisites]
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "kt_core.cli", *map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - began


def one_class(browser: Browser, folder: Path) -> None:
    def start(when: str) -> Server:
        return Server(folder / when, environment={"NUMBA_CACHE_DIR": str(folder / "kernels")})

    classes = [write_class(folder, seed) for seed in range(3)]
    for files, when, pause in zip(classes, ("first", "at once", "later"), (0, 0, CHOOSING_A_FILE), strict=True):
        tab, waited = first_screen(browser, partial(start, when))
        with tab.server, tab.page:
            time.sleep(pause)
            if when == "first":
                report("Upload to heatmap, the first time after installing", 10, upload(tab, files))
            elif when == "at once":
                report("Command to first screen, on a second start", 3, waited)
                report("Upload to heatmap, the instant that the first screen shows", 2, upload(tab, files))
            else:
                report(f"Upload to heatmap, {pause} s after the first screen", 2, upload(tab, files))
                time_clicks(tab.settle(), "30 students", 0.5)
                time_suggestions(tab)
    time_command(classes[0])  # compiles the kernels, if this installation has never run
    report("`trellis mastery` on one class", 2.5, time_command(classes[1]))


def district(browser: Browser, folder: Path, junyi: Path) -> None:
    tab, _ = first_screen(browser, lambda: Server(folder / "district"))
    with tab.server, tab.page:
        tab.page.set_default_timeout(0)  # training is not timed here
        files = [next(junyi.glob(f"{name}*")) for name in FILES]
        time_clicks(tab.open_class(tab.server.store.create_class("junyi", files)), "10,000 students", 2)


def small_and_large(about: str, small: Callable[[Browser, Path], None], large: Callable[..., None]) -> None:
    """Runs a benchmark's two parts. The second needs Junyi's data."""
    junyi = public_data.parser(about).parse_args().data / "tracing" / "junyi"
    print("| Work | Seconds (first / again) | Reach | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        small(browser, Path(folder))
        if junyi.is_dir():
            large(browser, Path(folder), junyi)
        else:
            print(f"10,000 students were not timed: there is no {junyi}.")


if __name__ == "__main__":
    small_and_large(__doc__, one_class, district)
