import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core import Classroom, DataError, suggest_prerequisites
from kt_core.prerequisites import Queue, candidates, concept_table, shortlist, wording
from kt_core.simulation import Course, simulate
from tests.one_class import one_class

SAMPLE = one_class()
UNLINKED = Classroom.from_frames(SAMPLE.responses, SAMPLE.qmatrix)


def pairs(table):
    return list(zip(table.prerequisite, table.concept, strict=True))


def table_of(edges, **columns):
    return pd.DataFrame(edges, columns=["prerequisite", "concept"]).assign(**columns)


def best_for(name, room=None, **columns):
    found = suggest_prerequisites(room, pd.DataFrame(columns) if columns else None, top=1)
    return found.set_index("concept").loc[name]


def log_of(orders):
    rows = [(student, name, 1.0) for student, order in enumerate(orders) for name in order]
    log = pd.DataFrame(rows, columns=["student", "question", "correct"])
    return Classroom.from_frames(log, pd.DataFrame({"question": log.question, "concept": log.question}))


def test_each_concept_gets_its_top_few_with_a_score_and_a_reason():
    found = suggest_prerequisites(UNLINKED, top=3)
    assert list(found) == ["prerequisite", "concept", "score", "reason"]
    assert found.concept.value_counts().eq(3).all() and found.concept.nunique() == 12
    assert found.score.is_monotonic_decreasing and found.score.between(0, 1).all()
    assert found.reason.str.endswith(".").all() and (found.prerequisite != found.concept).all()


def test_most_of_the_samples_graph_is_found_without_it():
    assert len(set(pairs(suggest_prerequisites(UNLINKED, top=3))) & set(pairs(SAMPLE.prerequisites))) >= 9  # of 13


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6))), st.permutations("abcdefg"), st.data())
def test_exactly_the_pairs_that_are_not_implied_cyclic_or_rejected_are_offered(links, names, data):
    edges = sorted({(names[min(link)], names[max(link)]) for link in links if link[0] != link[1]})
    closure = nx.transitive_closure(nx.DiGraph(edges))
    free = [(a, b) for a in names for b in names if a != b and not closure.has_edge(a, b) | closure.has_edge(b, a)]
    rejected = data.draw(st.lists(st.sampled_from(free), unique=True)) if free else []
    decisions = pd.concat([table_of(edges, accepted=True), table_of(rejected, accepted=False)])
    queue = Queue.of(shortlist(concept_table(None, pd.DataFrame({"concept": names}))), table_of(edges), decisions)
    assert sorted(pairs(queue.describe(queue.rows))) == sorted(set(free) - set(rejected))


def test_a_long_chain_does_not_crowd_out_the_pairs_that_are_still_open(monkeypatch):
    monkeypatch.setattr(candidates, "PAIRS_KEPT", 0)
    chain = [f"fractions part {'x' * n}" for n in range(1, 61)]
    room = log_of([[*chain, "angles"]]).with_prerequisites(table_of(list(nx.utils.pairwise(chain))))
    found = suggest_prerequisites(room, top=1)
    assert set(found.concept) == {*chain, "angles"}
    assert all("angles" in pair for pair in pairs(found))


def test_the_page_sees_pairs_that_can_all_be_accepted_together_and_can_keep_to_one_concept():
    queue = Queue.of(shortlist(concept_table(UNLINKED, None), UNLINKED), table_of([]))
    best = nx.DiGraph(pairs(queue.next(40)))
    assert len(best.edges) == 40 and nx.is_directed_acyclic_graph(best)
    assert all("Mixed numbers" in pair for pair in pairs(queue.next(5, about="Mixed numbers")))


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"concept": ["Adding fractions", "Fractions", "Angles"]}, '"Adding fractions" mentions "Fractions".'),
        ({"concept": ["Algebra 10", "Algebra 9", "Algebra 1"]}, "numbered one after the other"),
        ({"concept": ["Prisms", "Area", "Money"], "description": ["Base area by height", None, ""]}, "mentions"),
        ({"concept": ["c", "b", "a", "d"], "level": [3, "2", -1, 4]}, '"b" is taught just before.'),
        ({"concept": ["Сложение дробей", "Виды дробей", "Углы"]}, 'share "дробей"'),
        ({"concept": ["{0} and {before}", "{before}", "x"], "level": [2, 1, 3]}, '"{before}" is taught'),
    ],
)
def test_each_kind_of_evidence_picks_its_prerequisite_and_says_so(columns, reason):
    best = best_for(columns["concept"][0], **columns)
    assert best.prerequisite == columns["concept"][1]
    assert reason in best.reason


def test_a_concept_that_many_mention_is_offered_to_one_that_does_not():
    names = ["Rotation", *(f"{kind} angles" for kind in ("Acute", "Obtuse", "Reflex", "Right")), "Angles", "Money"]
    best = best_for("Rotation", concept=names)
    assert best.prerequisite == "Angles" and 'Several concepts mention "Angles".' in best.reason


def test_neither_the_order_of_rows_nor_the_units_of_levels_nor_the_block_size_matter(monkeypatch):
    table = concept_table(UNLINKED, None)

    def scores(concepts):
        return suggest_prerequisites(concepts=concepts, top=20).set_index(["prerequisite", "concept"]).score.to_dict()

    expected = scores(table)
    monkeypatch.setattr(candidates, "_PAIRS_A_BLOCK", 60)
    monkeypatch.setattr(wording, "_ROWS_A_BLOCK", 5)
    assert scores(table.iloc[::-1].assign(level=table.level**3 + 1990)) == pytest.approx(expected, abs=1e-6)


def test_what_students_choose_to_do_reveals_a_tree_in_a_shuffled_log():
    rng, parent = np.random.default_rng(0), {child: (child - 1) // 2 for child in range(1, 31)}
    orders = []
    for _ in range(600):
        done = {0}
        for child in parent:
            done |= {child} if parent[child] in done and rng.random() < 0.6 else set()
        orders.append(rng.permutation([str(concept * 7 % 31) for concept in done]))
    found = set(pairs(suggest_prerequisites(log_of(orders), top=1)))
    assert sum((str(parent[child] * 7 % 31), str(child * 7 % 31)) in found for child in range(3, 31)) >= 26


def test_shared_absences_are_not_taken_for_choice():
    room = simulate(Course(absence=0.08), seed=1).room.with_prerequisites(None)
    assert not suggest_prerequisites(room, top=11).reason.str.contains("work on one").any()


def test_levels_follow_first_assessment_whatever_the_order_of_rows():
    shuffled = Classroom.from_frames(SAMPLE.responses.sample(frac=1, random_state=0), SAMPLE.qmatrix)
    tagged = SAMPLE.responses.astype({"question": "str"}).merge(SAMPLE.qmatrix)
    expected = tagged.groupby("concept").time.min().rank(method="dense").to_dict()
    assert concept_table(shuffled, None).set_index("concept").level.to_dict() == expected


def test_an_undated_log_has_levels_only_if_students_share_an_order():
    rng = np.random.default_rng(0)
    assert concept_table(log_of(["abcdefgh"] * 9), None).level.tolist() == list(range(1, 9))
    assert concept_table(log_of([rng.permutation(list("abcdefgh")) for _ in range(50)]), None).level.isna().all()


def test_missing_levels_are_placed_on_the_teachers_scale_and_names_match_in_any_case():
    given = pd.DataFrame({"Concept": ["A ", "c", "new"], "Level": [10, 20, None]})
    table = concept_table(log_of(["abcd"]), given)
    assert table.concept.tolist() == ["a", "b", "c", "d", "new"]
    np.testing.assert_array_equal(table.level, [10, 15, 20, 21, np.nan])


def test_concepts_beyond_the_room_get_suggestions():
    best = best_for("Prime factors", UNLINKED, concept=["Prime factors"])
    assert best.prerequisite == "Factors and multiples"


def test_decisions_teach_it_which_prerequisite_this_teacher_favours():
    names = [f"k{number}" for number in range(30)]
    found = shortlist(concept_table(None, pd.DataFrame({"concept": names})))
    asked = [(before, after) for after in names[2:24] for before in names[:2]]
    decisions = table_of(asked, accepted=[before == "k1" for before, _ in asked])
    edges = decisions[decisions.accepted]
    assert set(Queue.of(found, edges, decisions).next(5).prerequisite) == {"k1"}
    assert set(Queue.of(found, edges).next(5).prerequisite) != {"k1"}


def test_one_concept_has_no_suggestions():
    assert suggest_prerequisites(concepts=pd.DataFrame({"concept": ["Angles"]})).shape == (0, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to suggest from"),
        ({"room": pd.DataFrame({"concept": ["a"]})}, "concepts="),
        ({"room": UNLINKED, "top": 0}, "top must be"),
        ({"concepts": pd.DataFrame({"name": ["a"]})}, 'no "concept" column'),
        ({"concepts": pd.DataFrame({"concept": []})}, "names no concept"),
        ({"concepts": pd.DataFrame({"concept": ["a"], "level": ["soon"]})}, '"soon" is not a number'),
        ({"concepts": pd.DataFrame({"concept": range(10_001)})}, "over the limit"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(DataError, match=message):
        suggest_prerequisites(**arguments)


def test_concepts_listed_in_two_spellings_stay_two_but_a_table_still_meets_its_class_in_any_case():
    assert concept_table(None, pd.DataFrame({"concept": ["Polish", "polish"]})).concept.tolist() == ["Polish", "polish"]
    described = concept_table(UNLINKED, pd.DataFrame({"concept": ["TIMES TABLES"], "description": ["To twelve"]}))
    assert described.set_index("concept").description["Times tables"] == "To twelve"
    assert len(described) == len(UNLINKED.concepts)


def test_a_quiz_is_never_offered_as_a_concept():
    log = SAMPLE.responses
    first_half = log.question[log.quiz.isin(log.quiz.unique()[:3])]
    room = Classroom.from_frames(log, SAMPLE.qmatrix[SAMPLE.qmatrix.question.isin(first_half)])
    quizzes = set(room.quizzes) & set(room.concepts)
    found = suggest_prerequisites(room, top=20)
    assert len(quizzes) > 1
    assert {*found.prerequisite, *found.concept} == set(room.concepts) - quizzes
    assert suggest_prerequisites(Classroom.from_frames(log)).empty


def test_a_concepts_questions_stand_in_for_its_description():
    asked = {
        "K1": ["Name the gas that leaves take in for photosynthesis", "Where in a leaf is chlorophyll?"],
        "K2": ["Who built the first castles in England?", "Why did a castle have a moat?"],
        "K3": ["Why does photosynthesis slow down in dim light?", "What limits a leaf's use of chlorophyll?"],
        "K4": ["How was a castle besieged?", "How did attackers cross a moat?"],
    }
    tags = pd.Series(asked).explode().rename_axis("concept").reset_index(name="question")
    room = Classroom.from_frames(tags.assign(student="Ann", correct=1.0), tags)
    best = suggest_prerequisites(room, top=1).set_index("concept")
    assert best.prerequisite[["K3", "K4"]].tolist() == ["K1", "K2"]
    assert '"moat"' in best.reason["K4"]


def test_a_school_maths_list_is_offered_the_starters_links_and_another_subjects_is_not():
    names = ["Standard form", "Indices", "Pythagoras", "Trigonometry", "Rounding"]
    best = best_for("Standard form", concept=names)
    assert best.prerequisite == "Indices" and "The starter course links them." in best.reason
    physics = [*names[:2], "Forces", "Magnets", "Circuits", "Waves"]
    assert "starter" not in best_for("Standard form", concept=physics).reason
