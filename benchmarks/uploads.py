"""The cost of an undated upload as a class's history grows, and of near matches among very similar names.

python -m benchmarks.uploads
"""

import itertools
import statistics
import tempfile
import time

import numpy as np
import pandas as pd

from benchmarks.public_data import show
from kt_core.importing import Upload
from kt_core.records import intake
from kt_core.records.ledger import Ledger
from kt_core.records.near_matches import near_matches
from kt_core.store import Store

STUDENTS = 30
QUESTIONS = 10
UPLOADS = 150
REPEATS = 9
SIMILAR_NAMES = 3000


def sheet(file: str, names: list[str], seed: int) -> Upload:
    marks = np.random.default_rng(seed).integers(0, 2, (len(names), QUESTIONS))
    table = pd.DataFrame(marks, pd.Index(names, name="Name"), [f"Q{number + 1}" for number in range(QUESTIONS)])
    return Upload(file, table.to_csv().encode())


def similar_names(count: int) -> list[str]:
    endings = map("".join, itertools.product("abcdefghijklmnop", repeat=3))
    return [f"Maria Garcia{ending}" for ending in itertools.islice(endings, count)]


def by_history(one_name: bool) -> dict[str, float]:
    """Seconds of CPU to read a file and preview it, and to read it and store it, as the 2nd upload and as the last."""
    names = similar_names(STUDENTS)
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        store = Store(folder)
        class_id = store.create_class("8B")
        for number in range(1, UPLOADS + 1):
            file = sheet("quiz.csv" if one_name else f"Quiz {number}.csv", names, number)
            if number in (2, UPLOADS):
                seconds[f"preview {number}"] = _median(lambda: _preview(store.ledger(class_id), file))  # noqa: B023
                began = time.process_time()
            store.add_files(class_id, [file])
            if number in (2, UPLOADS):
                seconds[f"store {number}"] = time.process_time() - began
    return seconds


def _preview(ledger: Ledger, file: Upload) -> None:
    # New tables, so that nothing worked out for the last repeat is used again.
    fresh = ledger.with_tables({name: table.written(0, []) for name, table in ledger.tables.items()})
    intake.add(fresh, *intake.read_all(fresh, [file]))


def _median(work) -> float:
    seconds = []
    for _ in range(REPEATS):
        began = time.process_time()
        work()
        seconds.append(time.process_time() - began)
    return statistics.median(seconds)


def among_similar_names() -> dict[str, float]:
    """Two files with no student in common, so that any name in one could be any in the other."""
    names = similar_names(SIMILAR_NAMES)
    ledger = Ledger.for_class("Year 8")
    began = time.process_time()
    files = [sheet(f"Quiz {half}.csv", names[half::2], half) for half in (0, 1)]
    ledger = intake.add_all(ledger, intake.read_all(ledger, files))
    added = time.process_time()
    offered = len(near_matches(ledger))
    return {"upload": added - began, "near matches": time.process_time() - added, "offered": offered}


if __name__ == "__main__":
    costs = {"a name each": by_history(False), "all quiz.csv": by_history(True)}
    show("An undated upload, in seconds of CPU", pd.DataFrame(costs).T, 3)
    show(f"{SIMILAR_NAMES:,} similar names, in seconds of CPU", pd.DataFrame([among_similar_names()]), 2)
