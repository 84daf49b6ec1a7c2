"""How well the models know students: on public data, part by part, and against the truth of simulated classes.

python -m benchmarks.accuracy [models] [ablation] [truth]
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.public_data import FIVE, parser, published_split, show
from kt_core import MODELS, Classroom, create_model
from kt_core.evaluation.baselines import PercentCorrect
from kt_core.evaluation.metrics import against, auc
from kt_core.models import Model
from kt_core.simulation import Course, simulate

SIZES = {"30": (30, 3), "100": (100, 3), "all": (None, 1)}  # training students, and draws of them
# Each row adds one part to the row above: (settings, whether the graph is given).
PARTS: dict[str, tuple[dict[str, Any], bool]] = {
    "filter": ({"epochs": 0, "guard": False}, False),
    "+ graph": ({"epochs": 0, "guard": False}, True),
    "+ network": ({"guard": False, "constraint_weight": 0}, True),
    "+ constraint": ({"guard": False}, True),
    "+ guard": ({}, True),
}


def draw(room: Classroom, size: int | None, seed: int) -> Classroom:
    return room.of_students(np.sort(np.random.default_rng(seed).permutation(len(room.students))[:size]))


def rank(model: Model, room: Classroom) -> float:
    """With mastery frozen after 10, 20 and 30 answers, the AUC among students who meet a question in the next 10."""
    room = room.of_students(np.arange(min(600, len(room.students))))
    step, (answer, concept), rows = np.arange(len(room.credit)) - room.start[room.student], room.tagged, []
    for cut in (10, 20, 30):
        mastery = model.mastery(room.where(step < cut)).mastery.to_numpy().reshape(len(room.students), -1)
        score = np.bincount(answer, mastery[room.student[answer], concept]) / np.bincount(answer)
        table = pd.DataFrame({"question": room.question, "right": room.right, "score": score})
        rows.append(table[(step >= cut) & (step < cut + 10)])
    later = pd.concat(rows)
    return auc_within(later.question.to_numpy(), later.right.to_numpy(), later.score.to_numpy())


def auc_within(group: np.ndarray, right: np.ndarray, score: np.ndarray) -> float:
    """The AUC over the pairs of a right and a wrong answer that are in one group."""
    members = list(pd.Series(group).groupby(group).indices.values())
    pairs = np.array([right[own].sum() * (~right[own]).sum() for own in members])
    return np.nansum([auc(right[own], score[own]) for own in members] * pairs) / pairs.sum()


def held_out_auc(model: Model, test: Classroom) -> float:
    return auc(test.right, model.predict(test).p.to_numpy())


def models(data: Path) -> None:
    rows = []
    for name in FIVE:
        training, test = published_split(data, name)
        for label, (size, draws) in SIZES.items():
            for seed in range(draws):
                for model in MODELS:
                    fitted = create_model(model, seed=seed).fit(draw(training, size, seed))
                    rows.append(
                        (name, label, model, held_out_auc(fitted, test), rank(fitted, test), against(fitted, test))
                    )
        rows.append((name, "30", "percent", np.nan, rank(PercentCorrect().fit(training), test), np.nan))
    table = pd.DataFrame(rows, columns=["data", "students", "model", "auc", "rank", "against"])
    by_set = table.groupby(["model", "students", "data"], sort=False).mean()
    show("Means of the five data sets", by_set.groupby(["model", "students"], sort=False).mean().unstack(sort=False), 4)
    show("PDKT-C+ by data set", by_set.loc["pdktc-plus"].auc.unstack("data"))


def ablation(data: Path) -> None:
    rows = []
    for name in FIVE:
        training, test = published_split(data, name)
        for label in ("30", "all"):
            size, draws = SIZES[label]
            for seed in range(draws):
                for part, (settings, graph) in PARTS.items():
                    own, held = (room if graph else room.with_prerequisites(None) for room in (training, test))
                    model = create_model(seed=seed, **settings).fit(draw(own, size, seed))
                    rows.append((part, label, held_out_auc(model, held), rank(model, held), against(model, held)))
    table = pd.DataFrame(rows, columns=["part", "students", "auc", "rank", "against"])
    show(
        "Ablation, means of the five data sets",
        table.groupby(["part", "students"], sort=False).mean().unstack(sort=False),
        4,
    )


def truth(data: Path) -> None:
    rows = []
    for learner in ("on-off", "curves"):
        for questions in (48, 96, 192):
            for seed in range(10):
                made = simulate(Course(learner=learner, questions=questions, paper_spread=0.5), seed)
                room, real = made.room, made.truth.loc[made.room.students, made.room.concepts].to_numpy().ravel()
                tables = {name: create_model(name).fit(room).mastery(room) for name in ("pdktc-plus", "bkt")}
                tables["percent"] = PercentCorrect().fit(room).mastery(room)
                errors = {name: np.abs(table.mastery - real).mean() for name, table in tables.items()}
                held = ((tables["pdktc-plus"].low <= real) & (real <= tables["pdktc-plus"].high)).mean()
                rows.append({"learner": learner, "questions": questions, **errors, "interval holds": held})
    table = pd.DataFrame(rows).groupby(["learner", "questions"], sort=False).mean()
    show("Mean absolute error of mastery against the truth, ten simulated classes of 30 a row", table)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (models, ablation, truth)}
    arguments = parser(__doc__)
    arguments.add_argument("sections", nargs="*", help=", ".join(sections))
    args = arguments.parse_args()
    for chosen in args.sections or sections:
        sections[chosen](args.data)
