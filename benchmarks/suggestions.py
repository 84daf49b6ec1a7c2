"""The share of true direct prerequisites among each concept's five best suggestions.

python -m benchmarks.suggestions [--data FOLDER]

TRELLIS_TEXT_MODEL chooses the text model.
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.public_data import load, parser, show
from kt_core import Classroom, suggest_prerequisites
from kt_core.suggesting import starter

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


def from_questions() -> pd.DataFrame:
    """The starter course as a teacher's own, with its typical wording as the tagged questions. It is model-written."""
    course = starter.concepts().sample(frac=1, random_state=0)
    found = {}
    for names, given in {"Names": course.concept, "Codes": [f"C{row}" for row in range(len(course))]}.items():
        own = course.assign(concept=given)
        truth = pd.DataFrame(starter.graph().edges, columns=EDGE).map(dict(zip(course.concept, given, strict=True)).get)
        tags = own.assign(question=own.wording.str.split("\n")).explode("question")[["question", "concept"]]
        room = Classroom.from_frames(tags[:1].assign(student="Ann", correct=1.0), tags)
        ways = {
            "alone": (None, own[["concept", "level"]]),
            "with questions": (room, own[["concept", "level"]]),
            "with descriptions": (None, own[["concept", "level", "description"]]),
        }
        with patch.object(starter, "matches", lambda names: np.full(len(names), -1)):  # or it would find itself
            suggested = {way: suggest_prerequisites(*arguments) for way, arguments in ways.items()}
        found[names] = {way: marked(truth, table, own.concept).found.mean() for way, table in suggested.items()}
    return pd.DataFrame(found)


if __name__ == "__main__":
    folder = parser(__doc__).parse_args().data
    found = {source.__name__: source(folder).groupby("held_out").found.mean() for source in (from_names, from_answers)}
    show("Found among the best five", pd.DataFrame(found))
    show("The same, on the starter course", from_questions())
