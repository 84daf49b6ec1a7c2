"""How many random questions it takes to forecast a class's other answers as well as five chosen ones do.

python -m benchmarks.recheck [--data FOLDER] [--classes N] [--tuning]

The model learns the questions from the training students. A class of 30 others sits two random questions, and then
the five that Trellis chooses or some random ones. Both are scored on the answers to questions that neither asked.
"""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks import public_data
from kt_core import Classroom, create_model
from kt_core.models import Model
from kt_core.teaching import Bank, Standing
from kt_core.teaching.rechecks import choose_questions, least_sure

CLASS_SIZE = 30
FIRST_QUESTIONS = 2
CHOSEN = 5
RANDOM = (3, 5, 7, 9, 11)
DRAWS = 3  # of random questions, for each class


def squared_errors(model: Model[Any], room: Classroom, asked: list[int]) -> np.ndarray:
    """[questions]: the mean squared error of the forecast, given the answers to `asked`."""
    forecast = model.forecast(room.where(np.isin(room.question, asked)), room.qmatrix())
    chance = forecast.p.to_numpy().reshape(len(room.students), -1)[room.student, room.question]
    return np.bincount(room.question, (room.credit - chance) ** 2) / np.bincount(room.question)


def shortfalls(model: Model[Any], former: Classroom, room: Classroom, rng: np.random.Generator) -> dict[int, float]:
    """For each number of random questions, how much larger its error is than the chosen questions'."""
    first = rng.choice(len(room.questions), FIRST_QUESTIONS, replace=False).tolist()
    so_far = room.where(np.isin(room.question, first))
    standing = Standing(so_far, model.mastery(so_far), course=former)
    weights = least_sure(standing).reindex(room.concepts)
    chosen = choose_questions(Bank(standing, model), weights.fillna(weights.max()), CHOSEN, apart_from=first)
    errors = squared_errors(model, room, first + chosen)
    gaps = []
    for _ in range(DRAWS):
        order = rng.permutation(np.setdiff1d(np.arange(len(room.questions)), first)).tolist()
        for count in RANDOM:
            gap = squared_errors(model, room, first + order[:count]) - errors
            gaps.extend((count, value) for value in np.delete(gap, first + chosen + order[:count]))
    return pd.DataFrame(gaps, columns=["count", "gap"]).groupby("count").gap.mean().to_dict()


def measure(former: Classroom, others: Classroom, classes: int) -> pd.Series:
    model = create_model(epochs=0).fit(former)
    rng = np.random.default_rng(0)
    rooms = (others.of_students(rng.choice(len(others.students), CLASS_SIZE, replace=False)) for _ in range(classes))
    gaps = pd.DataFrame([shortfalls(model, former, room, rng) for room in rooms]).mean()
    falling = np.minimum.accumulate(gaps.to_numpy())
    as_good = np.interp(0, falling[::-1], gaps.index[::-1])
    return pd.concat([pd.Series({"random questions that do as well": as_good}), gaps.add_prefix("extra error with ")])


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("--classes", type=int, default=40)
    parser.add_argument("--tuning", action="store_true", help="draw the classes from the training students")
    args = parser.parse_args()
    results = {}
    for name in ("ecpe", "fraction_subtraction"):
        former, others = public_data.published_split(args.data, name)
        if args.tuning:
            everyone = np.arange(len(former.students))
            former, others = former.of_students(everyone[everyone % 4 > 0]), former.of_students(everyone[::4])
        results[name] = measure(former, others, args.classes)
    public_data.show(f"Against {CHOSEN} chosen questions", pd.DataFrame(results), digits=4)


if __name__ == "__main__":
    main()
