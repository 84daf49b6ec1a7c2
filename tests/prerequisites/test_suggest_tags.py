import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from kt_core import DataError, suggest_tags
from kt_core.suggesting import neighbours, notation, starter, tags, words

CONCEPTS = ["Adding fractions", "Multiplying fractions", "Expanding brackets", "Probability", "Negative numbers"]
QUESTIONS = {
    "Calculate 3/7 + 1/2": "Adding fractions",
    r"$\frac{2}{9} \times \frac{3}{5}$": "Multiplying fractions",
    "Multiply out 7(2p − 3)": "Expanding brackets",
    "How likely is a spinner to land on green?": "Probability",
    "Calculate -8 - (-2)": "Negative numbers",
}


def firsts(questions, concepts, tagged=None):
    return suggest_tags(questions, concepts, tagged, top=1).concept.tolist()


def test_names_alone_tag_questions_that_share_no_word_with_them():
    assert firsts(list(QUESTIONS), CONCEPTS) == list(QUESTIONS.values())


@pytest.mark.text_extra
def test_a_text_model_is_used_where_there_is_one(small_model, monkeypatch):
    questions = ["Who was beheaded in 1649?", "Which organ pumps blood?", "Translate: je voudrais un café"]
    concepts = ["English Civil War", "Human biology", "French"]
    without = suggest_tags(questions, concepts)
    monkeypatch.setenv("TRELLIS_TEXT_MODEL", small_model)
    assert firsts(questions, concepts) == concepts
    assert not np.allclose(suggest_tags(questions, concepts).score, without.score)


def test_tags_teach_it_concepts_whose_names_say_nothing():
    tagged = pd.DataFrame({"question": ["Solve 4x + 1 = 9", "Round 3.14159 to 2 d.p."], "concept": ["k7 ", "K2"]})
    assert firsts(["Round 0.0678 to 1 d.p.", "Solve 9y − 2 = 16"], ["K2", "K7"], tagged) == ["K2", "K7"]


def test_the_nearest_tags_are_used_when_there_are_too_many_to_compare(monkeypatch):
    monkeypatch.setattr(tags, "_EXAMPLES", 3)
    monkeypatch.setattr(tags, "_QUESTIONS_A_BLOCK", 1)
    others = [(f"Name river number {number} in Peru", "K1") for number in range(30)]
    tagged = pd.DataFrame([*others, ("Conjugate the verb aller", "K2"), *others], columns=["question", "concept"])
    assert firsts(["Conjugate the verb venir", "Name river number 4 in Chile"], ["K1", "K2"], tagged) == ["K2", "K1"]


def test_a_description_a_title_and_the_options_each_decide_what_the_names_cannot():
    described = pd.DataFrame({"Concept": ["U1", "U2"], "Description": ["Volcanoes and lava", "Rivers and floods"]})
    assert firsts(["What makes a river burst its banks?"], described) == ["U2"]
    for concept in CONCEPTS:
        assert firsts(pd.DataFrame({"question": ["Which is right?"], "quiz": f"{concept} test"}), CONCEPTS) == [concept]
    with_options = pd.DataFrame({"question": ["Which is right?"], "options": ["1/2 × 1/3 = 1/6; 1/2 × 1/3 = 2/5"]})
    assert firsts(with_options, CONCEPTS) == ["Multiplying fractions"]


def test_a_vague_question_follows_the_run_that_it_is_in():
    runs = [["Expand 2(x + 1)", "Expand 5(y − 3)"], ["Find the chance of a six", "What is the probability of tails?"]]
    found = [firsts([first, "Now try this one", last], CONCEPTS)[1] for first, last in runs]
    assert found == ["Expanding brackets", "Probability"]


def test_neither_like_neighbours_nor_a_lone_tag_outweighs_what_a_question_plainly_says():
    asked = {
        "Write 6/8 in its lowest terms": "Equivalent fractions",
        "Work out 3/4 ÷ 1/2": "Dividing fractions",
        "Which is bigger, 3/7 or 2/5?": "Comparing fractions",
        "Find 2/3 of 27": "Fractions of an amount",
        "Write 11/4 as a mixed number": "Mixed numbers and improper fractions",
    }
    tagged = pd.DataFrame({"question": ["Work out 1/3 + 1/5"], "concept": ["Adding and subtracting fractions"]})
    assert firsts(list(asked), starter.concepts().concept, tagged) == list(asked.values())


def test_a_chain_of_one_kind_agrees_with_summing_over_every_tagging(monkeypatch):
    stay = 0.7
    monkeypatch.setattr(neighbours, "_KINDS", {stay: 1.0})
    alone = np.random.default_rng(0).dirichlet(np.ones(3), 4)
    usual = np.array([0.5, 0.3, 0.2])
    expected = np.zeros_like(alone)
    mix = np.r_[alone, [usual] * neighbours._OTHER_QUESTIONS].mean(0)
    for path in itertools.product(range(3), repeat=4):
        moves = [stay * (a == b) + (1 - stay) * mix[b] for a, b in itertools.pairwise(path)]
        expected[range(4), path] += mix[path[0]] * np.prod(moves) * (alone / mix)[range(4), path].prod()
    np.testing.assert_allclose(neighbours.in_context(alone, usual), expected / expected.sum(1, keepdims=True))


@settings(max_examples=40)
@given(
    st.lists(st.text(max_size=30), max_size=4), st.lists(st.text(min_size=1, max_size=9).filter(str.strip), min_size=1)
)
def test_any_text_gets_its_own_words_back_with_scores_that_add_up_to_one(questions, concepts):
    found = suggest_tags(questions, concepts, top=len(concepts))
    assert found.question.unique().tolist() == [text for text in dict.fromkeys(questions) if text.strip()]
    for _, own in found.groupby("question"):
        assert set(own.concept) == set(concepts) and own.score.is_monotonic_decreasing
        assert own.score.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("One question", CONCEPTS), "questions: expected a list"),
        ((["a"], None), "concepts: expected a list"),
        ((["a"], [" "]), "no concept is named"),
        ((["a"], pd.DataFrame({"name": ["a"]})), 'no "concept" column'),
        ((["a"], CONCEPTS, pd.DataFrame({"question": ["a"]})), 'tagged.*no "concept" column'),
        ((["a"], CONCEPTS, None, 0), "top must be"),
        ((["a" * 10_001], CONCEPTS), "longer than 10,000"),
        ((range(3000), range(9000)), "over the limit"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(DataError, match=message):
        suggest_tags(*arguments)


@pytest.mark.parametrize("written", [r"$\frac{1}{2} \times x^{2}$", "½ × x²", r"\dfrac12\cdot x^2"])
def test_latex_and_typography_read_as_they_would_be_typed(written):
    assert notation.typed(written) == "1/2 × x^2"


def test_word_weights_are_scikit_learns():
    documents = [list("aab"), list("bc"), [], list("ccca")]
    ours = words.tfidf(documents)
    theirs = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(documents)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


def test_the_starter_course_is_whole_and_teaches_nothing_before_its_prerequisites():
    table = starter.concepts().set_index("concept")
    graph = starter.graph()
    assert len(table) >= 80 and table[["unit", "description", "wording"]].ne("").all(axis=None)
    assert len(graph) == len(table) and nx.is_directed_acyclic_graph(graph) and not list(nx.isolates(graph))
    assert [pair for pair in graph.edges if table.level[pair[0]] > table.level[pair[1]]] == []
    assert starter.matches(table.index.tolist()).tolist() == list(range(len(table)))


def test_a_teachers_names_find_their_match_in_the_starter_or_none():
    found = starter.concepts().concept.reindex(starter.matches(["BIDMAS", "indices", "Past tense"]), fill_value="")
    assert found.tolist() == ["Order of operations", "Laws of indices", ""]
