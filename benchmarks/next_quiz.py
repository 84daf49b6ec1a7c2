"""Whether what a model says today comes true on a real class's next quiz.

python -m benchmarks.next_quiz [--model NAME] [--classes N] [--tuning]

Classes of up to 30 are drawn from four public data sets. Before each quiz, the model is fitted on the earlier ones, and
is scored on the questions whose concepts the class has met. Alone, its forecast is the mean mastery of those concepts.
With last year, another class has sat the whole course, and `forecast` is asked.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from benchmarks.accuracy import auc_within
from benchmarks.public_data import parser, show
from kt_core import Classroom, create_model
from kt_core.evaluation.metrics import skill

SETS = ("dbe_kt22", "forget_se_clean", "spatial_rotation", "statics2011_clean")
WEEKS = 12
CLASS_SIZE = 30
ONLINE_QUIZ = 20  # questions, where a course has no quizzes of its own
LOG_COLUMNS = ["student", "question", "correct", "quiz", "time", "class"]


def weeks_of(name: str, log: pd.DataFrame) -> pd.Series:
    """Each answer's week, or NaN to leave it out."""
    if name.startswith("forget_se"):
        return log.question.astype(int) // 1000
    if "quiz" in log:
        return log.quiz.rank(method="dense") - 1
    common = log[log.question.map(log.question.value_counts()) >= 0.45 * log.student.nunique()]
    usual_place = common.groupby("student").cumcount().groupby(common.question).median()
    return log.question.map((usual_place.rank(method="first") - 1) // ONLINE_QUIZ)


def load_term(data: Path, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """First tries, a quiz a week, from the students who sat most of the quizzes; and the tags."""
    folder = data / "tracing" / name
    tags = pd.read_csv(folder / "qmatrix.csv", dtype=str)
    tags = tags[tags.concept != "untagged"]
    log = pd.read_csv(next(folder.glob("responses.csv*")), dtype={"student": str, "question": str})
    log = log[log.question.isin(tags.question)].drop_duplicates(["student", "question"])
    log["week"] = weeks_of(name, log)
    log = log[log.week < WEEKS].astype({"week": int})
    log = log[2 * log.student.map(log.groupby("student").week.nunique()) > log.week.nunique()]
    log["cohort"] = log.get("class", 0)
    log["quiz"] = log.week.map("Week {}".format)
    log["time"] = np.datetime64("2026-09-07") + log.week.to_numpy() * np.timedelta64(7, "D")
    for table in log, tags:
        table["question"] = "Solve " + table.question  # a bare number would be another question in each quiz
    return log.sort_values(["student", "week"], kind="stable"), tags


def draw_classes(log: pd.DataFrame, count: int, tuning: bool) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """This year's class and last year's. Every second student is kept for tuning, and never scored otherwise."""
    students = log.drop_duplicates("student").iloc[0 if tuning else 1 :: 2]
    cohorts = [own.student.to_numpy(object) for _, own in students.groupby("cohort") if 2 * len(own) >= CLASS_SIZE]
    rng = np.random.default_rng(0)
    for draw in range(count):
        this_year = rng.permutation(cohorts[draw % len(cohorts)])[:CLASS_SIZE]
        last_year = rng.permutation(np.setdiff1d(cohorts[(draw + 1) % len(cohorts)], this_year))[:CLASS_SIZE]
        earlier = log[log.student.isin(last_year)].assign(**{"class": "Last year"})
        earlier["time"] -= pd.Timedelta(weeks=52)
        yield log[log.student.isin(this_year)].assign(**{"class": "This year"}), earlier


def drawn_share(log: pd.DataFrame, by: str, answers: int) -> pd.Series:
    """The share right, drawn towards everybody's by so many answers."""
    groups = log.groupby(by).correct
    return (groups.sum() + answers * log.correct.mean()) / (groups.size() + answers)


def forecasts(
    name: str | None, log: pd.DataFrame, earlier: pd.DataFrame, tags: pd.DataFrame, week: int
) -> pd.DataFrame:
    """That week's answers, with each way of forecasting them."""
    past = log[log.week < week]
    unmet = tags.question[~tags.concept.isin(tags.concept[tags.question.isin(past.question)])]
    quiz = log[(log.week == week) & log.student.isin(past.student) & ~log.question.isin(unmet)]
    if quiz.empty:
        return quiz
    asked = tags[tags.question.isin(quiz.question)]
    cells = pd.MultiIndex.from_frame(quiz[["student", "question"]])

    def at_cells(table: pd.DataFrame, column: str) -> np.ndarray:
        return table.astype({"student": str, "question": str}).groupby(cells.names)[column].mean()[cells].to_numpy()

    alone = Classroom.from_frames(past[LOG_COLUMNS], tags)
    mastery = create_model(name).fit(alone).mastery(alone).astype({"concept": str}).merge(asked)
    both = Classroom.from_frames(pd.concat([earlier, past])[LOG_COLUMNS], tags)
    forecast = create_model(name).fit(both).forecast(both, asked, quiz.time.iloc[0])
    running = quiz.student.map(drawn_share(past, "student", 15))
    so_far = earlier.correct[earlier.question.isin(past.question)].mean()
    easier = quiz.question.map(logit(drawn_share(earlier, "question", 4)) - logit(so_far)).fillna(0)
    ways = {"running average": running, "alone": at_cells(mastery, "mastery")}
    ways |= {"spreadsheet, with last year": expit(logit(running) + easier), "with last year": at_cells(forecast, "p")}
    return quiz[["question", "correct"]].assign(**ways)


def scores(answers: pd.DataFrame) -> pd.DataFrame:
    """A row a way of forecasting."""
    credit = answers.correct.to_numpy()
    rows = {}
    for way, p in answers.drop(columns=["question", "correct"]).items():
        tenths = (p - answers.correct).groupby(pd.qcut(p.rank(method="first"), 10), observed=True)
        rows[way] = {
            "skill": skill(credit, p.to_numpy(), answers["running average"].to_numpy()),
            "rank": auc_within(answers.question.to_numpy(), credit > 0.5, p.to_numpy()),
            "calibration error": tenths.mean().abs().mean(),
        }
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--model")
    arguments.add_argument("--classes", type=int, default=5)
    arguments.add_argument("--tuning", action="store_true")
    args = arguments.parse_args()
    tables = {}
    for data_set in SETS:
        term, tagged = load_term(args.data, data_set)
        parts = []
        for number, (now, before) in enumerate(draw_classes(term, args.classes, args.tuning)):
            quizzes = (forecasts(args.model, now, before, tagged, week) for week in range(1, now.week.max() + 1))
            parts += [quiz.assign(question=quiz.question + f" in class {number}") for quiz in quizzes if len(quiz)]
        tables[data_set] = scores(pd.concat(parts, ignore_index=True))
    by_set = pd.concat(tables)
    show("By data set", by_set)
    show("Means", by_set.groupby(level=1, sort=False).mean())
