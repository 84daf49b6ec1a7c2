"""How often a suggested tag is right on real questions, and how long forty questions wait for theirs.

python -m benchmarks.tagging [--data FOLDER] [--practice] [--timing]

TRELLIS_TEXT_MODEL chooses the text model. Settings are chosen with --practice, whose questions are never held out.
"""

import time
from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd

from benchmarks.public_data import parser, show
from kt_core import suggest_tags

ROUNDS = 10
CONCEPTS = 20
EACH = 3  # new questions on a concept, and as many tagged ones
PAPER = 40


def courses(table: pd.DataFrame, practice: bool) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each round's new questions and tagged ones. Every other question of a concept is for practice."""
    by_concept = ["course", "concept"]
    even = table.groupby(by_concept).cumcount() % 2 == 0
    part = table[even if practice else ~even]
    part = part[part.groupby(by_concept).question.transform("size") >= 2 * EACH]
    broad = cycle(own for _, own in part.groupby("course") if own.concept.nunique() >= CONCEPTS / 2)
    draw = np.random.default_rng(0)
    for seed in range(ROUNDS):
        shuffled = next(broad).sample(frac=1, random_state=seed)
        chosen = shuffled[shuffled.concept.isin(draw.permutation(list(shuffled.concept.unique()))[:CONCEPTS])]
        turn = chosen.groupby("concept").cumcount() // EACH
        yield chosen[turn == 0], chosen[turn == 1]


def share_right(new: pd.DataFrame, tagged: pd.DataFrame | None) -> pd.Series:
    found = suggest_tags(new.question, sorted(set(new.concept)), tagged)
    places = found.assign(place=found.groupby("question").cumcount()).merge(new).place
    return pd.Series({"first": (places == 0).sum(), "in three": len(places)}) / len(new)


def accuracy(table: pd.DataFrame, practice: bool) -> pd.Series:
    rounds = [
        pd.concat({"names only": share_right(new, None), "three tagged": share_right(new, tagged)})
        for new, tagged in courses(table, practice)
    ]
    return pd.DataFrame(rounds).mean()


def seconds(table: pd.DataFrame) -> pd.Series:
    """Each paper is new to the process. The first also loads the vectors, and reads the tagged questions."""
    shuffled = table.sample(frac=1, random_state=0)
    found = {}
    for concepts, tagged in (20, 60), (100, 1000):
        own = shuffled[shuffled.concept.isin(shuffled.concept.unique()[:concepts])]
        waits = []
        for start in range(tagged, tagged + 6 * PAPER, PAPER):
            began = time.perf_counter()
            suggest_tags(own.question[start : start + PAPER], own.concept.unique(), own[:tagged])
            waits.append(time.perf_counter() - began)
        found[f"{concepts} concepts, {tagged} tagged"] = pd.Series({"first": waits[0], "later": np.median(waits[1:])})
    return pd.concat(found)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--practice", action="store_true")
    options.add_argument("--timing", action="store_true", help="in place of the accuracy")
    args = options.parse_args()
    tables = {
        file.parent.name: pd.read_csv(file).rename(columns={"text": "question"}).drop_duplicates("question")
        for file in sorted(args.data.glob("questions/*/questions.csv"))
    }
    if args.timing:
        show(f"Seconds for {PAPER} questions", pd.DataFrame({name: seconds(own) for name, own in tables.items()}))
    else:
        shares = pd.DataFrame({name: accuracy(own, args.practice) for name, own in tables.items()})
        show("Right", shares.assign(mean=shares.mean(axis=1)))
