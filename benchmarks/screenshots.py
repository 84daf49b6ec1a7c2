"""Regenerates docs/images from the sample course, in a real browser: `python -m benchmarks.screenshots`."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.browser import Server, Tab, chromium
from kt_core.dashboard.state import samples
from kt_core.sample.term import ROSTERS

IMAGES = Path(__file__).parents[1] / "docs" / "images"
STUDENT, CONCEPT = "Dalia Mansour", "Adding unlike fractions"
NEW_QUESTIONS = (
    "Work out 2/7 + 3/5",
    "Work out 3/4 ÷ 2/9",
    "Write 18/24 in its simplest form",
    "Write 3/8 as a decimal",
)


def shoot(tab: Tab, name: str) -> None:
    tab.page.mouse.move(1365, 767)
    tab.page.evaluate("document.activeElement.blur()")
    tab.settle(quiet=1).page.screenshot(path=IMAGES / f"{name}.png")


def new_quiz() -> dict[str, object]:
    rows = [["Name", *NEW_QUESTIONS, "Total"], ["Out of", 2, 2, 1, 1, 6]]
    for place, student in enumerate(ROSTERS["8A"].split(", ")):
        marks = [place % 3, place * 2 % 3, int(place % 4 > 0), place % 2]
        rows.append([student, *marks, sum(marks)])
    text = "\n".join(",".join(map(str, row)) for row in rows)
    return {"name": "Exit ticket 7.csv", "mimeType": "text/csv", "buffer": text.encode()}


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "home") as server, chromium() as browser:
        tab = Tab(browser, server).open_class(samples.add_sample(server.store))
        shoot(tab, "class")
        tab.cell(STUDENT, CONCEPT).click()
        tab.page.locator(".graph").wait_for()
        shoot(tab.settle().show("Advice"), "student")
        for name in "quizzes", "compare", "plan":
            shoot(tab.visit(name), name)
        shoot(tab.show("Did it work?"), "verdict")
        first_page = ["pdftoppm", "-png", "-r", "80", "-singlefile", "-", str(IMAGES / "report")]  # from Poppler
        subprocess.run(first_page, input=tab.visit("reports").download("Download this report"), check=True)
        tab.visit("add_results").drop(new_quiz())
        shoot(tab, "receipt")
        shoot(tab.click("Add to this class"), "tags")


if __name__ == "__main__":
    main()
