"""The PRELEARN paper's Table 2 and its ablation (Table 4), beside Trellis's figures.

python -m benchmarks.prelearn [--data FOLDER] [--systems NAME ...] [--seeds 5] [--bert paper|small]
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from benchmarks import public_data
from kt_core.prerequisites.prelearn import Bert, Combined, Complex, FineTuning, PairClassifier
from kt_core.suggesting import text

SMALL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# What one core can train in 20 minutes.
SMALL = FineTuning(SMALL_MODEL, epochs=3, warmup_steps=30, learning_rate=2e-4, max_tokens=16, frozen_layers=6)
CROSS_DOMAIN_WARMUP = {"data_mining": 100, "geometry": 200, "physics": 150, "precalculus": 200}
ABLATION_TREES = 60

# Averages over the four domains: (in-domain, cross-domain).
TABLE_2 = {"Complex": (0.848, 0.639), "Complex+wd": (0.856, 0.668), "BERT": (0.887, 0.690)}
TABLE_4 = {
    "complexity": (0.720, 0.377),
    "wp": (0.755, 0.261),
    "wd": (0.746, 0.406),
    "wd+wp": (0.755, 0.399),
    "complexity+wd": (0.763, 0.426),
    "BERT": (0.841, 0.455),
}
SCENARIOS = ("in-domain", "cross-domain")

Maker = Callable[[int, str | None], PairClassifier]  # from the seed and the unseen domain, if there is one


def systems(folder: Path, bert: str) -> dict[str, Maker]:
    concepts = pd.read_csv(folder / "prelearn/concepts.csv")
    concepts["page"] = concepts.concept.map(pd.read_csv(folder / "prelearn/pages.csv.gz", index_col=0).text)
    ages = pd.read_csv(folder / "aoa-italian/aoa.csv")
    wd, wp = (pd.read_csv(folder / f"prelearn-embeddings/{x}.csv", index_col=0) for x in ("wikidata", "wikipedia2vec"))

    def maker(kind: type[PairClassifier], **settings: object) -> Maker:
        unfitted = cache(lambda: kind(concepts, ages=ages, **settings))  # its text features suit every fit

        def make(seed: int, _: str | None) -> PairClassifier:
            classifier = copy(unfitted())
            classifier.seed = seed
            return classifier

        return make

    def transformer(seed: int, unseen: str | None) -> Bert:
        settings = SMALL if bert == "small" else FineTuning()
        if unseen and bert == "small":
            settings = replace(settings, max_steps=120)
        elif unseen:
            settings = replace(settings, max_steps=400, warmup_steps=CROSS_DOMAIN_WARMUP[unseen])
        return Bert(concepts, seed, settings)

    ablated = partial(maker, Complex, trees=ABLATION_TREES)
    return {
        "Complex": maker(Complex),
        "Complex+wd": maker(Complex, vectors=[wd]),
        "BERT": transformer,
        "Combined": maker(Combined, model=SMALL_MODEL),
        "Combined-words": maker(Combined),
        "complexity": ablated(),
        "wp": ablated(vectors=[wp], handcrafted=False),
        "wd": ablated(vectors=[wd], handcrafted=False),
        "wd+wp": ablated(vectors=[wd, wp], handcrafted=False),
        "complexity+wd": ablated(vectors=[wd]),
    }


def predictions(name: str, make: Maker, pairs: pd.DataFrame, seed: int, parts: list[str]) -> Iterator[pd.DataFrame]:
    """The pairs of these parts, each with its scenario and what a classifier that never saw its label says."""
    train, test = pairs[pairs.part == "train"], pairs[pairs.part == "test"]
    if "test" in parts:
        yield test.assign(scenario="in-domain", said=make(seed, None).fit(train).predict(test))
    for domain, unseen in pairs[pairs.part.isin(parts)].groupby("domain"):
        others = train[train.domain != domain].drop(columns="domain")
        said = make(seed, domain).fit(others).predict(unseen.drop(columns="domain"))
        yield unseen.assign(scenario="cross-domain", said=said)
    if "train" in parts:
        holdout = StratifiedShuffleSplit(1, test_size=0.3, random_state=seed)
        folds = holdout if name == "BERT" else StratifiedKFold(10, shuffle=True, random_state=seed)
        for seen, held in folds.split(train, train.domain + train.label.astype(str)):
            said = make(seed, None).fit(train.iloc[seen]).predict(train.iloc[held])
            yield train.iloc[held].assign(scenario="in-domain", said=said)


def scores(name: str, make: Maker, pairs: pd.DataFrame, seed: int) -> list[dict[str, object]]:
    """Table 2 scores the test part, for every seed. The ablation scores the training part, for the first."""
    parts = ["test"] * (name in TABLE_2 or name not in TABLE_4) + ["train"] * (name in TABLE_4 and seed == 0)
    if not parts:
        return []
    groups = pd.concat(predictions(name, make, pairs, seed, parts)).groupby(["part", "scenario", "domain"])
    return [
        {"system": name, "seed": seed, "part": part, "scenario": scenario, "domain": domain}
        | {"accuracy": accuracy_score(own.label, own.said), "f1": f1_score(own.label, own.said)}
        for (part, scenario, domain), own in groups
    ]


def show(title: str, results: pd.DataFrame, metric: str, paper: dict[str, tuple[float, float]]) -> None:
    if results.empty:
        return
    table = results.pivot_table(metric, ["scenario", "system"], "domain", sort=False)
    by_seed = results.groupby(["scenario", "system", "seed"])[metric].mean().groupby(["scenario", "system"])
    table = table.assign(mean=by_seed.mean(), sd=by_seed.std())
    table["paper"] = [paper.get(name, (np.nan, np.nan))[SCENARIOS.index(scenario)] for scenario, name in table.index]
    table = table.sort_index(level="scenario", ascending=False, sort_remaining=False)
    print(f"\n{title}\n{table.to_string(float_format='%.3f', na_rep='')}")


def main() -> None:
    parser = public_data.parser(__doc__)
    parser.add_argument("--systems", nargs="+", help="default: all")
    parser.add_argument("--seeds", type=int, default=5, help="the small transformer runs one")
    parser.add_argument("--bert", choices=["paper", "small"], default="small", help="paper needs a GPU")
    args = parser.parse_args()
    if not text.local_folder(SMALL_MODEL) and {"BERT", "Combined"} & set(args.systems or ["BERT"]):
        parser.error(f"first download the text model: trellis download {SMALL_MODEL}")
    makers = systems(args.data / "prerequisites", args.bert)
    pairs = pd.read_csv(args.data / "prerequisites/prelearn/pairs.csv")
    rows = []
    for name in args.systems or makers:
        for seed in range(1 if name == "BERT" and args.bert == "small" else args.seeds):
            rows += scores(name, makers[name], pairs, seed)
    results = pd.DataFrame(rows)
    show("Test sets: accuracy (Table 2)", results[results.part == "test"], "accuracy", TABLE_2)
    show("Test sets: F1 of the positive class", results[results.part == "test"], "f1", {})
    show("Ablation on the training pairs: F1 (Table 4)", results[results.part == "train"], "f1", TABLE_4)
    print("\nNo page views were used: the data have none.")


if __name__ == "__main__":
    main()
