"""How often a reteach is said to have worked, on simulated classes of 30 in which the truth is known.

python -m benchmarks.verdicts [--classes N] [--tuning]

After a term, the eight students with the lowest marks on one concept are retaught, and answer four questions on it.
"""

import argparse
from collections.abc import Iterator
from datetime import timedelta
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kt_core import Classroom
from kt_core.classroom import Background, Lesson
from kt_core.simulation import Course, Simulated, simulate
from kt_core.teaching.verdict import CANNOT_TELL, NOT_YET, WORKED, Verdict, judge

TUNING_SEEDS = 0
REPORTED_SEEDS = 10_000
GROUP = 8
QUESTIONS = 4
GAIN = 1.5  # logits, on the chance of each answer
EASIER = 1.5  # likewise


class Recheck(NamedTuple):
    questions: str  # "set before" (any four), "easiest" (of those), "new" or "new and easier"
    gain: float = 0.0
    whole_class: bool = False  # whether those who were not retaught sit it too


RECHECKS = (
    Recheck("set before"),
    Recheck("easiest"),
    Recheck("new"),
    Recheck("new and easier"),
    Recheck("new and easier", whole_class=True),
    Recheck("set before", GAIN),
    Recheck("set before", GAIN, whole_class=True),
    Recheck("new", GAIN, whole_class=True),
)


def retaught(drawn: Simulated, recheck: Recheck, rng: np.random.Generator) -> Verdict:
    """The verdict on one of the class's three weakest concepts, among those with enough questions."""
    log = drawn.responses.astype({"student": str, "question": str, "quiz": str}).merge(drawn.qmatrix)
    enough = log.groupby("concept").filter(lambda answers: answers.question.nunique() >= QUESTIONS)
    concept = rng.choice(enough.groupby("concept").correct.mean().nsmallest(3).index)
    log = log[log.concept == concept]
    group = log.groupby("student").correct.mean().sample(frac=1, random_state=rng).nsmallest(GROUP).index
    facility = log.groupby("question").correct.mean().sample(frac=1, random_state=rng)
    asked = (facility.nlargest(QUESTIONS) if recheck.questions == "easiest" else facility.head(QUESTIONS)).index

    chances = drawn.chances.loc[drawn.chances.index if recheck.whole_class else group, asked]
    lift = recheck.gain * chances.index.isin(group)[:, None] + EASIER * (recheck.questions == "new and easier")
    right = rng.random(chances.shape) < expit(logit(chances) + lift)
    tags = drawn.qmatrix
    if recheck.questions.startswith("new"):
        right = right.add_prefix("Like ")
        tags = pd.concat([tags, tags[tags.question.isin(asked)].assign(question=lambda own: "Like " + own.question)])

    day = drawn.responses.time.max() + timedelta(days=2)
    answers = right.rename_axis("student").reset_index().melt("student", var_name="question", value_name="correct")
    answers = answers.astype({"correct": float}).assign(quiz="Recheck", time=day + timedelta(days=3))
    lesson = Lesson(day.date(), concept, tuple(group))
    room = Classroom.from_frames(_worded(pd.concat([drawn.responses, answers])), _worded(tags))
    return judge(room.with_background(Background((lesson,))), lesson)


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    """A question that is only a number would be a new one in each quiz."""
    return table.assign(question="Work out " + table.question.astype(str))


def outcomes(seeds: range, rechecks: tuple[Recheck, ...] = RECHECKS) -> Iterator[dict[str, object]]:
    for learner, seed in product(("on-off", "curves"), seeds):
        drawn = simulate(Course(learner=learner, paper_spread=0.5), seed)
        for recheck in rechecks:
            verdict = retaught(drawn, recheck, np.random.default_rng(seed))
            shares = {outcome: verdict.outcome == outcome for outcome in (WORKED, NOT_YET, CANNOT_TELL)}
            students = {"students told Worked": (verdict.students.outcome == WORKED).mean()}
            yield recheck._asdict() | {"learner": learner} | shares | students


def rates(seeds: range, rechecks: tuple[Recheck, ...] = RECHECKS) -> pd.DataFrame:
    return pd.DataFrame(outcomes(seeds, rechecks)).groupby(["gain", "questions", "whole_class", "learner"]).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--classes", type=int, default=300, help="for each row")
    parser.add_argument("--tuning", action="store_true", help="use the seeds on which the rules were chosen")
    args = parser.parse_args()
    first = TUNING_SEEDS if args.tuning else REPORTED_SEEDS
    print(rates(range(first, first + args.classes)).round(3).to_string())


if __name__ == "__main__":
    main()
