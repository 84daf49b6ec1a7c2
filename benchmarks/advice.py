"""How often the advice is right on simulated classes of 30: root gaps and flags. Also times the printing.

python -m benchmarks.advice [times] [natural] [planted] [flags] [--model NAME] [--classes N] [--tuning]
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core import Classroom, create_model
from kt_core.records.courses import own_room
from kt_core.records.room import classroom
from kt_core.sample.course import sample_course
from kt_core.simulation import Course, simulate
from kt_core.teaching import Bank, Standing, propose, question_analysis, recheck
from kt_core.views.handouts import lesson_pdf
from kt_core.views.report import write_reports

PARTS = ("times", "natural", "planted", "flags")
REPORTED_SEEDS, TUNING_SEEDS = 1000, 0  # the first of each; the rules were chosen on the tuning seeds alone
GAP = 4.0  # what a gap takes off the log odds of knowing a concept


def planted_class(seed: int, questions: int, effect: str) -> tuple[Classroom, pd.Series]:
    """A class on the simulator's graph with `questions` a concept, and the gap planted in two students of three.

    A gap is a concept that others build on. It "blocks" each of those, fully, three times in four, or "weakens" all
    of them by half as much, which leaves the gap as the student's truly weakest concept.
    """
    rng, course = np.random.default_rng(seed), Course()
    drawn = simulate(course, seed)
    graph, students, concepts = drawn.room.graph, drawn.truth.index, drawn.truth.columns
    skill = 2 + rng.normal(0, 0.7, (len(students), 1)) + rng.normal(0, 0.6, len(concepts))
    skill += rng.normal(0, 0.4, skill.shape)
    foundations = [concept for concept in concepts if graph.out_degree(concept)]
    planted = pd.Series(rng.choice(foundations, 2 * len(students) // 3), students[: 2 * len(students) // 3])
    for row, gap in enumerate(planted):
        later = concepts.isin(nx.descendants(graph, gap))
        skill[row] -= GAP * later * (rng.random(len(later)) < 0.75 if effect == "blocks" else 0.5)
        skill[row, concepts.get_loc(gap)] -= GAP
    concept = np.arange(len(concepts)).repeat(questions)
    ease, guess, slip = rng.normal(0, 0.5, len(concept)), *rng.uniform((0.05, 0.03), (0.3, 0.12), (len(concept), 2)).T
    right = rng.random((len(students), len(concept))) < guess + (1 - guess - slip) * expit(skill[:, concept] + ease)
    tags = pd.DataFrame({"question": [f"Exercise {n}" for n in range(len(concept))], "concept": concepts[concept]})
    log = pd.DataFrame({"student": students}).merge(tags, how="cross").assign(correct=right.ravel(), quiz="Quiz 1")
    return Classroom.from_frames(log, tags, drawn.prerequisites), planted.map(lambda gap: {gap})


def natural_class(seed: int, learner: str) -> tuple[Classroom, pd.Series]:
    """The simulator's own term, and each student's true root gaps: under 50%, with no prerequisite that is."""
    drawn = simulate(Course(learner=learner), seed)
    weak, graph = drawn.truth < 0.5, drawn.room.graph
    roots = weak & ~pd.DataFrame({concept: weak[list(graph.pred[concept])].any(axis=1) for concept in weak})
    return drawn.room, pd.Series({name: set(row.index[row]) for name, row in roots.iterrows() if row.any()})


def gap_hits(room: Classroom, true_gaps: pd.Series, model: str | None) -> Iterator[dict[str, float]]:
    """For each student with a true gap, whether each method names one first."""
    standing = Standing(room, create_model(model).fit(room).mastery(room))
    marks = pd.DataFrame(room.tally(room.credit) / room.tally(), room.students, room.concepts)
    first = standing.named(standing.roots).groupby("student").first()
    for student, gaps in true_gaps.items():
        lowest, hit = marks.columns[marks.loc[student] == marks.loc[student].min()], first.concept.get(student) in gaps
        firm = first.firm.get(student, False)
        yield {
            "first suggested gap": hit,
            "lowest percent correct": lowest.isin(gaps).mean(),  # what a random choice among ties would score
            "lowest, ties to the earliest": lowest[0] in gaps,
            "firm": firm,
            "right when firm": hit if firm else np.nan,
        }


def root_gap_rates(classes: dict[str, Callable[[int], tuple]], seeds: range, model: str | None = None) -> pd.DataFrame:
    rates = {
        name: pd.DataFrame([hit for seed in seeds for hit in gap_hits(*draw(seed), model)], dtype=float).mean()
        for name, draw in classes.items()
    }
    return pd.DataFrame(rates).T


def flag_rates(seeds: range) -> pd.DataFrame:
    """The share flagged among sound questions, and among questions given a wrong key, one to a class."""
    courses = {
        "one quiz of 10": {"concepts": 5, "edges": 4, "questions": 10, "quizzes": 1},
        "six quizzes of 16": {},
    }
    rows = []
    for name, shape in courses.items():
        for learner in ("on-off", "curves"):
            for seed in seeds:
                drawn, rng = simulate(Course(learner=learner, **shape), seed), np.random.default_rng(seed)
                log, miskeyed = drawn.responses.copy(), rng.choice(drawn.room.questions)
                # Of four options, the key names a wrong one: only a third of the students who erred get the mark.
                chosen = log.question == miskeyed
                log.loc[chosen, "correct"] = (1 - log.correct[chosen]) * (rng.random(chosen.sum()) < 1 / 3)
                flags = question_analysis(Classroom.from_frames(log, drawn.qmatrix)).set_index("question").flag
                sound = (question_analysis(drawn.room).flag != "").mean()
                rows.append((name, learner, sound, flags[miskeyed] != ""))
    table = pd.DataFrame(rows, columns=["class", "learner", "sound questions flagged", "wrong keys flagged"])
    return table.groupby(["class", "learner"]).mean()


def printing_times(model_name: str | None) -> str:
    """For the sample's 8A, from a fitted model to the PDFs."""
    ledger = sample_course()
    room = own_room(ledger)
    course = classroom(ledger)
    model = create_model(model_name).fit(course)
    mastery = model.mastery(room)

    def sheets() -> None:
        bank = Bank(Standing(room, mastery, course=course), model)
        plan = propose(bank.standing)
        lesson_pdf(bank, plan, kept_back=recheck(bank, plan.lessons(room.students)))

    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for name, work in {"sheets": sheets, "reports": partial(write_reports, room, mastery, folder)}.items():
            wall = time.perf_counter()
            cpu = time.process_time()
            work()
            spent = f"{time.perf_counter() - wall:.2f} s, with {time.process_time() - cpu:.2f} s of CPU"
            lines.append(f"{len(room.students)} {name}: {spent}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--model", help="default: the default model")
    parser.add_argument("--classes", type=int, default=100, help="for each row")
    parser.add_argument("--tuning", action="store_true", help="use the seeds on which the rules were chosen")
    args = parser.parse_args()
    first = TUNING_SEEDS if args.tuning else REPORTED_SEEDS
    seeds = range(first, first + args.classes)
    natural = {f"natural, {learner}": partial(natural_class, learner=learner) for learner in ("on-off", "curves")}
    planted = {
        f"planted, {effect}, {questions} a concept": partial(planted_class, questions=questions, effect=effect)
        for effect in ("blocks", "weakens")
        for questions in (2, 4, 8)
    }
    work = {
        "times": lambda: printing_times(args.model),
        "natural": lambda: root_gap_rates(natural, seeds, args.model).round(3).to_string(),
        "planted": lambda: root_gap_rates(planted, seeds, args.model).round(3).to_string(),
        "flags": lambda: flag_rates(seeds).round(3).to_string(),
    }
    for part in args.parts:
        print(work[part](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
