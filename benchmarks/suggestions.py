"""The share of true direct prerequisites among each concept's five best suggestions.

python -m benchmarks.suggestions [--data FOLDER]

TRELLIS_TEXT_MODEL chooses the text model.
"""

from pathlib import Path

import pandas as pd

from benchmarks.public_data import load, parser, show
from kt_core import suggest_prerequisites

EDGE = ["prerequisite", "concept"]
FEWEST_CONCEPTS = 10


def marked(truth: pd.DataFrame, suggested: pd.DataFrame, among: pd.Index) -> pd.DataFrame:
    """The true edges between these concepts, each with whether it was suggested."""
    inside = truth.loc[truth[EDGE].isin(set(among)).all(axis=1), EDGE]
    return inside.assign(found=pd.MultiIndex.from_frame(inside).isin(pd.MultiIndex.from_frame(suggested[EDGE])))


def from_names(data: Path) -> pd.DataFrame:
    """Each strand of Marble is a teacher's list of names and ages."""
    concepts, truth = (pd.read_csv(data / f"prerequisites/marble/{name}.csv") for name in ("concepts", "prerequisites"))
    parts = []
    for (subject, _), strand in concepts.groupby(["domain", "strand"]):
        if len(strand) >= FEWEST_CONCEPTS:
            given = strand.assign(level=strand.age_from)[["concept", "level"]].sample(frac=1, random_state=0)
            edges = marked(truth, suggest_prerequisites(concepts=given), given.concept)
            parts.append(edges.assign(held_out=subject in ("Mathematics", "Science")))
    return pd.concat(parts)


def from_answers(data: Path) -> pd.DataFrame:
    room = load(data, "junyi", first=None)
    answered = room.concepts[room.tally().any(0)]
    edges = marked(room.prerequisites(), suggest_prerequisites(room.with_prerequisites(None)), answered)
    return edges.assign(held_out=edges.concept.astype(int) % 2 == 1)


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data
    found = {source.__name__: source(folder).groupby("held_out").found.mean() for source in (from_names, from_answers)}
    show("Found among the best five", pd.DataFrame(found))
