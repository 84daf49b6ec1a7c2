"""The public answer logs that benchmarks read. Their licences keep them out of the repository."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from kt_core import Classroom

FIVE = ("ecpe", "forget_se_clean", "fraction_subtraction", "junyi", "statics2011_clean")
FIRST_ANSWERS = 200


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds tracing/ and prerequisites/")
    return made


def load(data: Path, name: str, first: int | None = FIRST_ANSWERS) -> Classroom:
    """In row order, with no times."""
    folder = data / "tracing" / name
    log = pd.read_csv(next(folder.glob("responses.csv*")))[["student", "question", "correct"]]
    edges = pd.read_csv(path) if (path := folder / "prerequisites.csv").exists() else None
    kept = log if first is None else log.groupby("student").head(first)
    return Classroom.from_frames(kept, pd.read_csv(folder / "qmatrix.csv"), edges)


def published_split(data: Path, name: str) -> tuple[Classroom, Classroom]:
    """The training and the test students."""
    room = load(data, name)
    part = pd.read_csv(data / "tracing" / name / "split.csv", dtype=str).set_index("student").part[room.students]
    return room.of_students(np.flatnonzero(part == "train")), room.of_students(np.flatnonzero(part == "test"))


def show(title: str, table: pd.DataFrame, digits: int = 3) -> None:
    print(f"\n{title}\n{table.round(digits).to_string()}", flush=True)
