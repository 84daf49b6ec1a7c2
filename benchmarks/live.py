"""The time that a live learner takes to observe an answer and give the concept's mastery, at 100 concepts.

python -m benchmarks.live [--pybkt PYTHON]

PYTHON is that of an environment with pyBKT, as `benchmarks.training` describes. Its Roster does the same work.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.public_data import show
from kt_core import MODELS, create_model
from kt_core.models import Model
from kt_core.simulation import Course, simulate

ANSWERS = 2_000
LONG_HISTORY = 20_000
NETWORK = {"epochs": 1, "patience": None}


def microseconds(model: Model, log: pd.DataFrame, earlier: int) -> float:
    """For each answer, after `earlier` others."""
    learner = model.learner()
    answers = list(zip(log.question.astype(str), log.correct, log.concept, strict=True))
    for question, credit, concept in answers[: max(earlier, 1)]:
        learner.observe(question, credit)
        learner.mastery(concept)
    began = time.process_time()
    for question, credit, concept in answers[:ANSWERS]:
        learner.observe(question, credit)
        learner.mastery(concept)
    return (time.process_time() - began) / ANSWERS * 1e6


def roster_microseconds(python: Path, log: pd.DataFrame) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        table = pd.DataFrame({"user_id": log.student.cat.codes, "skill_name": log.concept, "correct": log.correct})
        table.astype({"correct": int}).rename_axis("order_id").to_csv(path)
        command = [str(python), str(Path(__file__).parent / "peers" / "run_roster.py"), str(path), str(ANSWERS)]
        return 1e6 * float(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pybkt", type=Path)
    python = parser.parse_args().pybkt
    made = simulate(Course(concepts=100, edges=120, questions=800, quizzes=40, two_concepts=0))
    log = made.responses.merge(made.qmatrix).sample(frac=1, random_state=0, ignore_index=True)
    models = {name: create_model(name, **(NETWORK if name in ("pdktc", "dkt") else {})) for name in MODELS}
    models["pdktc-plus, with its network"] = create_model(**NETWORK)
    rows = {}
    for name, model in models.items():
        model.fit(made.room)
        rows[name] = {f"after {earlier:,}": microseconds(model, log, earlier) for earlier in (0, LONG_HISTORY)}
    table = pd.DataFrame(rows).T
    if python is not None:
        roster = roster_microseconds(python, log)
        table["times as fast as Roster"] = roster / table.iloc[:, 1]
        print(f"pyBKT's Roster takes {roster:.0f} microseconds.")
    show("Microseconds an answer", table, 1)
