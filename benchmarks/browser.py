"""A real Trellis server and a real browser tab on it, for the browser tests, the timings and the screenshots."""

import io
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import Browser, BrowserContext, Download, Locator, ViewportSize, sync_playwright
from pypdf import PdfReader

from kt_core.store import Store

PATIENCE = 180  # seconds; the first fit after installing compiles kernels
ACTION_PATIENCE = 60  # seconds for something to appear, after which it is missing and not slow
LAPTOP = ViewportSize(width=1366, height=768)
_BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"  # the lightest first
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)

# Keeps in `window.owed` the work that does not show on the page yet: a rerun that the server has not begun, and short
# timers. Streamlit puts off a table's edits, and the text behind its canvas, with such timers.
_NOTE_OWED = """{
    const owed = (window.owed = new Set()), { setTimeout, clearTimeout } = window, { send } = WebSocket.prototype;
    const SHORT = 500, RERUN = 0x5a; // milliseconds; the first byte of a BackMsg that holds rerun_script
    window.setTimeout = (work, delay = 0, ...values) => {
        const timer = setTimeout(() => (owed.delete(timer), work(...values)), delay);
        if (delay <= SHORT) owed.add(timer);
        return timer;
    };
    window.clearTimeout = (timer) => (owed.delete(timer), clearTimeout(timer));
    WebSocket.prototype.send = function (message) {
        if (message[0] === RERUN) {
            owed.add(this);
            for (const end of ["message", "close"]) this.addEventListener(end, () => owed.delete(this), { once: true });
        }
        send.call(this, message);
    };
}"""

# True once nothing has been running, loading, out of date, owed or moving for `quiet` milliseconds.
_SETTLED = """(quiet) => {
    const app = document.querySelector('[data-testid="stApp"]'), now = performance.now();
    const busy = !app || app.dataset.testScriptState !== "notRunning" || !document.querySelector("h1, .stException") ||
        document.querySelector('[class*="st-key-running-"], [data-stale="true"], [data-testid="stSkeleton"]');
    if (busy || !window.quietSince) window.quietSince = window.idleSince = now;
    const ending = (motion) => motion.playState === "running" && isFinite(motion.effect.getComputedTiming().endTime);
    if (window.owed.size || document.getAnimations().some(ending)) window.idleSince = now;
    return now - window.idleSince >= quiet;
}"""


class Saved(NamedTuple):
    """A file that a tab downloaded."""

    name: str
    url: str
    content: bytes

    def words(self) -> str:
        return f"{self.name} {words_in(self.content)}"


def words_in(content: bytes) -> str:
    """All the text in a file."""
    if content.startswith(b"%PDF"):
        return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return " ".join(f"{name} {words_in(archive.read(name))}" for name in archive.namelist())
    return content.decode(errors="ignore")


class Server:
    """`trellis` on a free port of this machine, with its data in `home`."""

    def __init__(self, home: Path, flags: Sequence[str] = (), environment: dict[str, str] | None = None) -> None:
        self.home, self.store, self.port = home, Store(home), 0
        self._flags, self._environment = flags, environment or {}
        self._log = home.with_name(f"{home.name}.log")
        self.start()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}"

    @property
    def output(self) -> str:
        return self._log.read_text()

    def start(self) -> None:
        command = [sys.executable, "-m", "kt_core.cli", "--server.headless=true", f"--server.port={self.port}"]
        environment = os.environ | self._environment | {"TRELLIS_HOME": str(self.home)}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *self._flags], cwd=Path(__file__).parents[1], env=environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + PATIENCE
        while not (running := re.search(r"running at http://\S+:(\d+)/.*Ctrl", self.output, re.DOTALL)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"The server did not start:\n{self.output}")
            time.sleep(0.02)
        self.port = int(running[1])

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()

    def restart(self) -> None:
        self.stop()
        self.start()


class Tab:
    """A browser tab that notes every request that is not to its own server, and every one that a policy blocks."""

    def __init__(self, browser: Browser, server: Server, dark: bool = False) -> None:
        self.server, self.outside_requests = server, list[str]()
        self.page = _profile(browser, dark).new_page()
        self.page.set_default_timeout(ACTION_PATIENCE * 1000)
        self.page.add_init_script(_NOTE_OWED)
        self._downloads: list[Download] = []
        self.page.on("download", lambda file: self._downloads.append(file))
        self.page.on("request", lambda request: self._note(request.url))
        self.page.on("websocket", lambda socket: self._note(socket.url))
        self.page.on("console", lambda line: "Content Security Policy" in line.text and self._note(line.text))

    def open(self, path: str = "", **query: str) -> "Tab":
        """Loads an address afresh, as a bookmark does."""
        self.page.goto(f"{self.server.url}/{path}?{urlencode(query)}")
        return self.settle()

    def open_class(self, class_id: str, path: str = "class") -> "Tab":
        return self.open(path, **{"class": class_id})

    def link(self, name: str) -> Locator:
        return self.page.locator(f".st-key-nav-{name} a, .st-key-here-{name} a")

    def visit(self, name: str) -> "Tab":
        """Follows the sidebar's link to one of `links.PLACES`."""
        self.link(name).click()
        self.page.locator(f".st-key-here-{name}").wait_for()
        return self.settle()

    def settle(self, quiet: float = 0.3) -> "Tab":
        """Waits for reruns and background jobs to end, and raises if the page shows an exception."""
        self.page.evaluate("window.quietSince = 0")
        self.page.wait_for_function(_SETTLED, arg=quiet * 1000, polling=20, timeout=PATIENCE * 1000)
        if self.page.get_by_test_id("stException").count():
            raise RuntimeError(f"The page failed:\n{self.server.output[-4000:]}")
        return self

    def text(self) -> str:
        """What the page says, without the invisible joiners that keep names from becoming links."""
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def button(self, label: str) -> Locator:
        return self.page.get_by_role("button").filter(has_text=label, visible=True).first

    def click(self, label: str) -> "Tab":
        self.button(label).click()
        return self.settle()

    def show(self, name: str) -> "Tab":
        """Opens one of the tabs inside a page."""
        self.page.get_by_role("tab", name=name).click()
        return self.settle()

    def select(self, label: str, option: str) -> "Tab":
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).first.click()
        return self.settle()

    def download(self, label: str) -> bytes:
        if (file := self.saved_by(self.button(label))) is None:
            raise RuntimeError(f"{label} gave no file. The page says:\n{self.text()}")
        return file.content

    def saved_by(self, button: Locator) -> Saved | None:
        """Clicks a download button. None if the run that follows offers no file."""
        offered = self.page.evaluate("[...(window.trellisSaved ?? [])].length")
        before = len(self._downloads)
        button.click()
        if self.settle().page.evaluate("[...(window.trellisSaved ?? [])].length") == offered:
            return None
        if len(self._downloads) == before:
            self.page.wait_for_event("download")
        file = self._downloads[-1]
        return Saved(file.suggested_filename, file.url, file.path().read_bytes())

    def download_buttons(self) -> list[Locator]:
        """Those that can be clicked now. Each keeps to its own button when others come and go."""
        holders = self.page.locator('[class*="st-key-download-"]:has(button:enabled)').filter(visible=True)
        keys = holders.evaluate_all("all => all.map(one => one.className.match(/st-key-download-\\S*/)[0])")
        return [self.page.locator(f'[class~="{key}"] button').filter(visible=True).first for key in keys]

    def boxes(self) -> list[Locator]:
        """The page's boxes for a text or a number."""
        kinds = ", ".join(f'[data-testid="{kind}"]' for kind in ("stTextInput", "stTextArea", "stNumberInput"))
        holders = self.page.get_by_test_id("stMain").locator(kinds)
        return holders.locator("input:enabled, textarea:enabled").filter(visible=True).all()

    def screens(self) -> Iterator[str]:
        """Opens each page that the sidebar lists and each tab in it, with its folds open, and gives its name."""
        links = self.settle().page.locator(".st-key-navigation [class*=st-key-]")
        for name in links.evaluate_all("all => all.map(one => one.className.match(/st-key-\\w+-(\\S+)/)[1])"):
            self.visit(name)
            seen: set[str] = set()
            while True:
                self._unfold()
                tabs = self.page.get_by_role("tab").filter(visible=True)
                chosen = tabs.and_(self.page.get_by_role("tab", selected=True)).all_inner_texts()
                seen.update(chosen)
                yield " > ".join([name, *chosen])
                unseen = [place for place, label in enumerate(tabs.all_inner_texts()) if label not in seen]
                if not unseen:
                    break
                seen.add(tabs.nth(unseen[-1]).inner_text())
                tabs.nth(unseen[-1]).click()  # the last, so that a tab's own tabs come before its neighbours
                self.settle()

    def drop(self, *files: Any) -> str:
        """Puts files in the drop zone, and returns what the page then says."""
        self.page.locator("input[type=file]").first.set_input_files(files)
        self.page.locator('[class*="st-key-receipt-"]').nth(len(files) - 1).wait_for()
        return self.settle().text()

    def projector(self) -> "Tab":
        """Flips the switch."""
        self.page.get_by_text("Projector mode", exact=True).click()
        return self.settle()

    def cell(self, student: str, concept: str) -> Locator:
        """In the class's heatmap."""
        return self.page.locator(".heatmap").get_by_label(f"{student} {concept}").first

    def node(self, concept: str) -> tuple[float, float]:
        """Where a concept of the graph is on the screen."""
        graph = self.page.locator(".graph").first
        graph.scroll_into_view_if_needed()
        x, y = graph.evaluate(
            """(box, concept) => {
                const { x, y } = box.network.canvasToDOM(box.nodes.get().find((node) => node.concept === concept));
                return [box.getBoundingClientRect().left + x, box.getBoundingClientRect().top + y];
            }""",
            concept,
        )
        return x, y

    def click_node(self, concept: str) -> "Tab":
        self.page.mouse.click(*self.node(concept))
        return self.settle()

    def _unfold(self) -> None:
        folds = self.page.locator('[data-testid="stExpander"] > details:not([open]) > summary').filter(visible=True)
        if folds.evaluate_all("all => all.map(fold => fold.click()).length"):
            self.settle()

    def _note(self, url: str) -> None:
        if not url.startswith(("data:", "blob:")) and urlsplit(url).netloc != urlsplit(self.server.url).netloc:
            self.outside_requests.append(url)


@cache
def _profile(browser: Browser, dark: bool) -> BrowserContext:
    """Tabs share their cookies and cache, as one person's do."""
    return browser.new_context(viewport=LAPTOP, color_scheme="dark" if dark else "light")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--font-render-hinting=none"])
