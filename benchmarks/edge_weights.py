"""Does it help to set each edge's λ from its support and confidence? Scored on validation students.

python -m benchmarks.edge_weights [--data FOLDER] [--repeats 5]

The weights come from the training students alone. Prints the next-answer AUC with every weight at 1, and the change
that the weights make, with its standard error over the repeats.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks import public_data
from kt_core import Classroom, create_model
from kt_core.prerequisites import edge_strength
from kt_core.simulation import Course, simulate

TRAINING, VALIDATION = 100, 400
MODELS = {
    "pdktc": ("pdktc", {}),
    "pdktc, hinge": ("pdktc", {"constraint": "hinge"}),
    "pdktc-plus": ("pdktc-plus", {}),
}


def classes(data: Path, seed: int) -> Iterator[tuple[str, Classroom]]:
    log, tags, edges, split = (
        pd.read_csv(data / f"tracing/ecpe/{name}.csv") for name in ("responses", "qmatrix", "prerequisites", "split")
    )
    yield "ecpe", Classroom.from_frames(log[log.student.isin(split.student[split.part == "train"])], tags, edges)
    made = simulate(Course(students=TRAINING + VALIDATION), seed)
    yield "simulated", made.room
    unrelated = simulate(Course(students=1, edges=7), seed + 1000).prerequisites
    yield "simulated, with false edges", made.room.with_prerequisites(pd.concat([made.prerequisites, unrelated]))


def scores(room: Classroom, seed: int) -> Iterator[tuple[str, float, float]]:
    order = np.random.default_rng(seed).permutation(len(room.students))
    strength = edge_strength(room.of_students(order[:TRAINING]))
    weighted = room.with_prerequisites(strength.assign(weight=strength.earned))
    for title, (name, settings) in MODELS.items():
        aucs = []
        for version in (room.with_prerequisites(room.prerequisites()), weighted):
            model = create_model(name, seed=seed, **settings).fit(version.of_students(order[:TRAINING]))
            held = version.of_students(order[TRAINING : TRAINING + VALIDATION])
            aucs.append(roc_auc_score(held.right, model.predict(held).p))
        yield title, aucs[0], aucs[1] - aucs[0]


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    rows = [
        (name, *row)
        for seed in range(args.repeats)
        for name, room in classes(args.data, seed)
        for row in scores(room, seed)
    ]
    groups = pd.DataFrame(rows, columns=["data", "model", "auc", "change"]).groupby(["data", "model"])
    print(groups.mean().assign(error=groups.change.sem()).to_string(float_format="%.4f"))


if __name__ == "__main__":
    main()
