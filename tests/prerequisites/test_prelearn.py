from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from kt_core import DataError
from kt_core.prerequisites.prelearn import Bert, Combined, Complex, FineTuning
from kt_core.prerequisites.prelearn.base import Pairs
from kt_core.prerequisites.prelearn.complexity import complexity

NAMES = ["point", "line", "angle", "square", "circle", "prism", "cone", "sphere", "vector", "matrix", "tensor", "group"]
# A chain, in which each description mentions all that comes before it.
CONCEPTS = pd.DataFrame({"concept": NAMES, "description": ["uses " + " ".join(NAMES[:n]) for n in range(len(NAMES))]})
PAIRS = pd.DataFrame(
    [(a, b, int(NAMES.index(a) < NAMES.index(b))) for a, b in permutations(NAMES, 2)],
    columns=["prerequisite", "concept", "label"],
).sample(frac=1, random_state=0)
TRAIN, TEST = PAIRS[:100], PAIRS[100:]
VECTORS = pd.DataFrame({"depth": range(len(NAMES))}, NAMES)


@pytest.fixture(params=["complex", "vectors alone", "combined", "bert"])
def classifier(request):
    if request.param == "bert":
        model = request.getfixturevalue("small_model")
        settings = FineTuning(model, epochs=10, warmup_steps=2, learning_rate=3e-4, max_tokens=5, frozen_layers=2)
        return Bert(CONCEPTS, settings=settings)
    if request.param == "combined":
        return Combined(CONCEPTS)
    return Complex(CONCEPTS, vectors=[VECTORS], handcrafted=request.param == "complex", trees=30)


def test_every_classifier_learns_and_cuts_at_the_training_share(classifier):
    train, test = (part.assign(label=part.prerequisite.isin(NAMES[:4])) for part in (TRAIN, TEST))
    probability = classifier.fit(train).probability(test)
    assert ((probability >= 0) & (probability <= 1)).all()
    np.testing.assert_array_equal(classifier.predict(test), probability > train.label.mean())
    assert (classifier.predict(test) == test.label).mean() >= 0.9


def test_complexity_is_the_papers_arithmetic():
    concepts = pd.DataFrame(
        {
            "concept": ["Cat (animal)", "Dog", "Edge"],
            "description": ["a b c d odd formula_1 formula_2", "A cat", ""],
            "page_views": [10, 30, None],
        }
    )
    ages = pd.DataFrame({"word": ["a", "a", "b", "c", "d", "odd"], "aoa": [1, 3, 3, 4, 5, 40]})
    cat = (2 * 3 * 4 * 5 * 8) ** 0.2  # the quartiles are 3 and 5, so 40 moves to 8
    expected = {
        "age": [cat, 2, (cat + 2) / 2],
        "rated_words": [5, 1, 0],
        "related_age": [cat] * 3,
        "related": [0, 1, 0],
        "length": [7, 2, 0],
        "formulas": [2, 0, 0],
        "page_views": [10, 30, 20],
    }
    pd.testing.assert_frame_equal(complexity(concepts, ages), pd.DataFrame(expected), check_dtype=False)


def test_a_training_pairs_label_never_reaches_its_own_graph_features():
    rng = np.random.default_rng(0)
    before, after = np.tile(rng.integers(0, len(NAMES), (2, 40)), 2)  # every pair twice
    pairs, label = Pairs(before, after, np.full(80, "")), 1 * (before < after)
    own = (before == before[0]) & (after == after[0])
    features, flipped = (Combined(CONCEPTS).out_of_fold(pairs, given) for given in (label, label ^ own))
    np.testing.assert_array_equal(features[own], flipped[own])
    assert (features[~own] != flipped[~own]).any()


def test_known_edges_alone_settle_pairs_of_concepts_with_no_text():
    known = nx.transitive_closure(nx.DiGraph((a, b) for a, b, label in TRAIN.to_numpy() if label))
    implied = TEST[[known.has_edge(a, b) or known.has_edge(b, a) for a, b, _ in TEST.to_numpy()]]
    assert (Combined(CONCEPTS[["concept"]]).fit(TRAIN).predict(implied) == implied.label).mean() >= 0.9


def test_misuse_is_named():
    forest = Complex(CONCEPTS, trees=2)
    with pytest.raises(RuntimeError, match="not fitted"):
        forest.predict(TEST)
    with pytest.raises(DataError, match="both must occur"):
        forest.fit(TRAIN.assign(label=1))
    with pytest.raises(DataError, match='"cube" is not among the concepts'):
        forest.fit(TRAIN.assign(concept="cube"))
