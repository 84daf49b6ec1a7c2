"""Time and peak memory from a simulated district's CSV files to its mastery, each size in a process of its own.

python -m benchmarks.scale [--import-only] [CASE ...]
"""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.public_data import show
from kt_core import Classroom, create_model
from kt_core.simulation import Course, simulate
from kt_core.store import Store

DISTRICT = Course(
    students=100_000, concepts=500, edges=700, questions=5000, quizzes=10, coverage=0.02, learner="curves"
)
CASES = {
    "1m-answers": replace(DISTRICT, students=10_000),
    "10m-answers": DISTRICT,
    "1-student-100k": replace(DISTRICT, students=1, questions=100_000, quizzes=1000, coverage=1),
    "5000-concepts": replace(DISTRICT, students=2000, concepts=5000, edges=7000, questions=10_000, coverage=0.01),
}
FILES = ("responses", "qmatrix", "prerequisites")


def write(course: Course, folder: Path) -> None:
    made = simulate(course)
    for name in FILES:
        csv.write_csv(pa.Table.from_pandas(getattr(made, name), preserve_index=False), folder / f"{name}.csv")


def measure(folder: Path) -> dict[str, float]:
    began = time.perf_counter()
    room = Classroom.from_files(*(folder / f"{name}.csv" for name in FILES))
    read = time.perf_counter()
    model = create_model().fit(room)
    fitted = time.perf_counter()
    cells = len(model.mastery(room))
    done = time.perf_counter()
    steps = {"import": read - began, "fit": fitted - read, "mastery": done - fitted, "total": done - began}
    return {"answers": len(room.credit), "cells": cells, **steps, "peak GB": _peak()}


def measure_import(folder: Path, stored: bool) -> dict[str, float]:
    """Seconds of CPU from the files to the Classroom, through a new store or through none."""
    files = [folder / f"{name}.csv" for name in FILES]
    began = time.process_time()
    if stored:
        store = Store(folder / "store")
        store.classroom(store.create_class("District", files))
    else:
        Classroom.from_files(*files)
    return {"import": time.process_time() - began, "peak GB": _peak()}


def _peak() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def apart(work: Callable[..., Any], *args: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *args).result()


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", nargs="*", help=", ".join(CASES))
    arguments.add_argument("--import-only", action="store_true", help="by from_files and into a store, with no model")
    given = arguments.parse_args()
    for case in given.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            apart(write, CASES[case], Path(scratch))
            if given.import_only:
                ways = {"from_files": False, "store": True}
                costs = {way: apart(measure_import, Path(scratch), stored) for way, stored in ways.items()}
                show(f"{case}, in seconds of CPU", pd.DataFrame(costs).T, 2)
            else:
                show(f"{case}, in seconds", pd.DataFrame([apart(measure, Path(scratch))]), 2)
