"""A simulated teacher who knows the true graph decides on one suggestion after another, always the best on offer.

python -m benchmarks.replay [--data FOLDER]

Prints the decisions needed to recover shares of the true edges, with and without learning from them. An edge is
recovered when it is accepted or follows from accepted ones; a suggestion is accepted only if it is a true edge.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import public_data
from kt_core.prerequisites import Candidates, Queue, concept_table, shortlist
from kt_core.prerequisites.suggest import leads_to
from kt_core.suggesting import text

SHARES = (0.25, 0.5, 0.8)


def curriculum(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    concepts = pd.read_csv(folder / "concepts.csv")
    if "grade" in concepts:
        concepts["level"] = concepts.grade.replace({"K": "0", "HS": "9"})
    return concept_table(None, concepts), pd.read_csv(folder / "prerequisites.csv")


def replay(found: Candidates, truth: pd.DataFrame, learning: bool) -> dict[float, int]:
    size, true_rows, true_edges = len(found.names), set(found.rows(truth)), found.codes(truth)
    decided, needed = [], {}
    leads = leads_to(size, found.before[:0], found.after[:0])
    while len(needed) < len(SHARES):
        ends = {"prerequisite": found.names[found.before[decided]], "concept": found.names[found.after[decided]]}
        decisions = pd.DataFrame(ends).assign(accepted=np.array([row in true_rows for row in decided], bool))
        rows = Queue.of(found, decisions[decisions.accepted], decisions).rows
        if not len(rows):
            break
        # The page learns after every decision. To save time, this learns again after a twentieth as many more.
        rows = rows[: 5 + len(decided) // 20] if learning else rows
        for row in rows:
            before, after = found.before[row], found.after[row]
            if leads[before, after] or leads[after, before]:
                continue
            decided.append(row)
            if row in true_rows:
                sources, targets = leads[:, before].copy(), leads[after].copy()
                sources[before] = targets[after] = True
                leads[sources] |= targets
                needed = {share: len(decided) for share in SHARES if leads[true_edges].mean() >= share} | needed
        if not learning:
            break
    return needed


def main() -> None:
    parser = public_data.parser(__doc__)
    data = parser.parse_args().data
    results = {}
    for name in ("metacademy", "common-core-math"):
        concepts, truth = curriculum(data / "prerequisites" / name)
        for model in dict.fromkeys([text.default_model(), None]):
            found = shortlist(concepts, embed=text.embedder(model), at_least=len(concepts))
            for learning in (False, True):
                key = name, "text model" if model else "word vectors", "learning" if learning else "fixed"
                results[key] = replay(found, truth, learning)
    print(pd.DataFrame.from_dict(results, orient="index").rename(columns="{:.0%}".format).to_string())


if __name__ == "__main__":
    main()
