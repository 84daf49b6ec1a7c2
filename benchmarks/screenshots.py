"""Regenerates docs/images from the sample class, in a real browser: `python -m benchmarks.screenshots`."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.browser import Server, Tab, chromium
from kt_core.dashboard.state import samples

IMAGES = Path(__file__).parents[1] / "docs" / "images"
STUDENT, CONCEPT = "Tess Holloway", "Equivalent fractions"


def shoot(tab: Tab, name: str) -> None:
    tab.page.mouse.move(1365, 767)
    tab.page.evaluate("document.activeElement.blur()")
    tab.settle(quiet=1).page.screenshot(path=IMAGES / f"{name}.png")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "home") as server, chromium() as browser:
        tab = Tab(browser, server).open()
        shoot(tab, "start")
        class_id = samples.add_sample(server.store)
        shoot(tab.open_class(class_id), "class")
        shoot(Tab(browser, server, dark=True).open_class(class_id), "class-dark")
        tab.cell(STUDENT, CONCEPT).click()
        tab.page.locator(".graph").wait_for()
        shoot(tab, "student")
        for name in "concept", "plan", "questions", "curriculum", "reports":
            shoot(tab.visit(name), name)
        first_page = ["pdftoppm", "-png", "-r", "80", "-singlefile", "-", str(IMAGES / "report")]  # from Poppler
        pdf = tab.download("Download this report")
        subprocess.run(first_page, input=pdf, check=True)


if __name__ == "__main__":
    main()
