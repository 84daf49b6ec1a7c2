import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as oracle

from kt_core import Classroom, DataError, compare, create_model
from kt_core.evaluation import (
    SWEEPS,
    Results,
    comparison_plan,
    graph_verdict,
    run,
    summarise,
    sweep,
    sweep_plan,
    verdict,
)
from kt_core.evaluation.baselines import PercentCorrect
from kt_core.evaluation.metrics import METRICS, against, on_new_concept, scores
from kt_core.evaluation.splits import splits
from kt_core.simulation import Course, simulate

MADE = simulate(Course(students=20, questions=32, concepts=8, edges=10, quizzes=4))
ROOM = MADE.room
QUICK = {name: {"epochs": 2, "hidden": 16} for name in ("pdktc", "pdktc-plus", "dkt")}


@given(st.lists(st.tuples(st.sampled_from([0, 1]), st.sampled_from([0.1, 0.4, 0.5, 0.7, 0.95])), max_size=40))
def test_the_metrics_are_scikit_learns(rows):
    credit, p = np.array([(0, 0.4), (1, 0.4), *rows]).T
    got = scores(credit, p, np.arange(len(p)) < 2)
    assert got["auc"] == pytest.approx(oracle.roc_auc_score(credit, p))
    assert got["accuracy"] == pytest.approx(oracle.accuracy_score(credit, p > 0.5))
    assert got["mae"] == pytest.approx(oracle.mean_absolute_error(credit, p))
    assert got["rmse"] == pytest.approx(oracle.root_mean_squared_error(credit, p))
    assert got["log_loss"] == pytest.approx(oracle.log_loss(credit, p))
    assert got["new_concept_auc"] == 0.5


def test_calibration_error_is_the_gap_between_promise_and_outcome():
    p = np.linspace(0.1, 0.7, 100)
    assert scores(p + 0.2, p, p > 0)["calibration"] == pytest.approx(0.2)


def test_an_answer_is_on_a_new_concept_only_if_none_of_its_concepts_was_practised():
    log = pd.DataFrame({"student": list("aaaab"), "question": ["x", "xy", "y", "z", "xy"], "correct": [1, 0, 1, 0, 1]})
    room = Classroom.from_frames(log, pd.DataFrame({"question": ["x", "xy", "xy", "y", "z"], "concept": list("XXYYZ")}))
    assert on_new_concept(room).tolist() == [True, False, False, True, True]
    assert PercentCorrect().fit(room).predict(room).p.tolist() == [0.6, 1, 0, 2 / 3, 0.6]


def test_mastery_that_moves_the_wrong_way_is_counted():
    class Contrary(PercentCorrect):
        def _history(self, room):
            return -np.r_[0, np.cumsum(room.credit)][:, None] * np.ones(len(room.concepts))

    few = ROOM.of_students([0, 1])
    assert against(Contrary().fit(few), few) == pytest.approx(few.credit.mean())
    assert against(create_model(epochs=0).fit(ROOM), few) == 0


def test_the_papers_protocol_holds_out_a_different_fifth_of_the_students_each_time():
    made = list(splits(ROOM, "students", 5, seed=0))
    assert all(
        len(s.test.students) == 4 and set(s.training.students) == set(ROOM.students) - set(s.test.students)
        for s in made
    )
    assert len({frozenset(s.test.students) for s in made}) == 5


@pytest.mark.parametrize("known", [["quiz", "time"], ["quiz"], ["time"]])
def test_the_teachers_protocol_forecasts_a_quiz_without_seeing_any_of_it(known):
    log = MADE.responses
    flipped = log.assign(correct=log.correct.where(log.quiz.isin(["Quiz 1", "Quiz 2"]), 1 - log.correct))
    forecasts = []
    for rows in (log, flipped):
        room = Classroom.from_frames(rows[["student", "question", "correct", *known]], MADE.qmatrix)
        _, third, _ = splits(room, "quizzes", 10, 0)
        assert set(room.questions[third.test.question]) == set(log.question[log.quiz == "Quiz 3"])
        forecasts.append(third.forecast(create_model("logistic").fit(third.training)))
    np.testing.assert_array_equal(*forecasts)


def test_a_quiz_sat_late_does_not_inform_the_one_that_came_between():
    log = MADE.responses
    late = (log.student == "Student 01") & (log.quiz == "Quiz 1")
    room = Classroom.from_frames(log.assign(time=log.time.mask(late, log.time.max())), MADE.qmatrix)
    second, third, _ = splits(room, "quizzes", 10, 0)
    assert all(split.training.time.max() < split.test.time.min() for split in (second, third))
    assert "Student 01" not in second.test.students and "Student 01" in third.test.students


def test_compare_gives_a_row_for_each_model_and_repeat_and_the_same_rows_again():
    table, again = (compare(ROOM, repeats=2, settings=QUICK) for _ in range(2))
    assert len(table) == 12 and set(METRICS) < set(table) and table.notna().all(axis=None)
    pd.testing.assert_frame_equal(table.drop(columns="seconds"), again.drop(columns="seconds"))
    assert compare(ROOM, ["bkt"], "quizzes").model.tolist() == ["bkt", "percent", "average"] * 3


def test_results_arrive_repeat_by_repeat_and_survive_storage():
    seen = []
    results = run(
        ROOM,
        comparison_plan(["bkt", "pmf"], "students"),
        repeats=3,
        on_repeat=lambda part: seen.append(len(part.scores)),
    )
    assert seen == [2, 4, 6]
    pd.testing.assert_frame_equal(Results.from_bytes(results.to_bytes()).scores, results.scores)


@pytest.mark.parametrize(
    ("room", "protocol"),
    [
        (ROOM.of_students([0, 1]), "students"),
        (ROOM.where(ROOM.right), "students"),
        (ROOM.where(ROOM.quiz == 0), "quizzes"),
    ],
)
def test_data_too_small_to_judge_get_a_sentence(room, protocol):
    with pytest.raises(DataError, match="at least"):
        compare(room, ["bkt"], protocol)


@pytest.mark.parametrize("kind", SWEEPS)
def test_each_sweep_really_varies_its_setting(kind):
    table = sweep(ROOM, kind, repeats=1, settings=QUICK).query("model == 'pdktc'")
    assert table.log_loss.nunique() == table.value.nunique() == len(table) >= 3


def test_the_shuffled_graph_has_the_same_shape_and_other_edges():
    [variant] = [v for v in sweep_plan(ROOM, "graph") if v.model == "pdktc" and v.labels["value"] == "shuffled"]
    graph = ROOM.with_prerequisites(variant.regraph(ROOM, np.random.default_rng(0))).graph
    assert nx.is_isomorphic(graph, ROOM.graph) and set(graph.edges) != set(ROOM.graph.edges)


def table_of(**auc):
    rows = [
        {"model": name.replace("_", "-"), "repeat": r, "auc": v}
        for name, values in auc.items()
        for r, v in enumerate(values)
    ]
    return pd.DataFrame(rows).reindex(columns=["model", "repeat", *METRICS]).assign(against=0.0)


def test_intervals_are_students_t_and_wider_where_splits_overlap():
    values = [0.7, 0.74, 0.69, 0.8]
    separate, overlapping = (summarise(table_of(bkt=values), protocol).iloc[0] for protocol in ("quizzes", "students"))
    assert (separate.low, separate.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert overlapping.high - overlapping.low == pytest.approx((separate.high - separate.low) * np.sqrt(2))


def test_the_verdict_respects_the_noise():
    table = table_of(bkt=[0.70, 0.82, 0.75, 0.77], pdktc_plus=[0.73, 0.78, 0.76, 0.75], dkt=[0.60, 0.71, 0.66, 0.67])
    assert verdict(table, "students", 28).startswith(
        "With 28 students, BKT and PDKT-C+ cannot be told apart. DKT predicts worse."
    )
    assert (
        verdict(table[table.model != "pdktc-plus"], "students", 28)
        == "BKT predicts this class best, by more than the noise."
    )
    assert "one round cannot" in verdict(table[table.repeat == 0], "students", 28)


def test_a_graph_gets_no_credit_for_what_a_shuffled_one_does_too():
    base = np.array([0.7, 0.75, 0.72])
    for shuffled, words in (
        (base, "than with none or a shuffled one"),
        (base + 0.06, "a shuffled graph does about as well"),
    ):
        table = table_of(none=base, given=base * 1.07, shuffled=shuffled).rename(columns={"model": "value"})
        assert words in graph_verdict(table.assign(model="pdktc"))


def test_a_model_is_never_called_worse_while_one_with_a_lower_mean_is_not():
    table = table_of(bkt=[0.80, 0.82], dkt=[0.70, 0.721], pdktc=[0.45, 0.67])
    assert verdict(table, "students", 28) == (
        "BKT has the best mean. DKT and PDKT-C score lower, "
        "but there are too few rounds to tell whether that is chance."
    )


def test_a_large_difference_in_few_rounds_is_not_called_about_as_well():
    table = table_of(none=[0.5, 0.5], given=[0.65, 0.85], shuffled=[0.5, 0.5]).rename(columns={"model": "value"})
    said = graph_verdict(table.assign(model="pdktc"))
    assert "too few rounds to tell" in said and "about as well" not in said and "+0.250" in said


def test_a_seed_in_the_settings_is_used():
    def losses(seed):
        return compare(ROOM, ["dkt"], repeats=2, settings={"dkt": QUICK["dkt"] | seed}).log_loss.tolist()

    assert losses({}) == losses({"seed": 0}) != losses({"seed": 7})


def test_the_next_quiz_is_scored_by_the_forecast_against_a_running_average():
    log = MADE.responses.astype({"student": str, "question": str})
    past, last = log[log.quiz != "Quiz 4"], log[log.quiz == "Quiz 4"]
    before = Classroom.from_frames(past, MADE.qmatrix, MADE.prerequisites)
    asked = MADE.qmatrix[MADE.qmatrix.question.isin(last.question)]
    forecast = create_model("logistic").fit(before).forecast(before, asked, last.time.iloc[0])
    p = last.merge(forecast.astype({"student": str, "question": str})).p.to_numpy()
    own = past.groupby("student").correct.agg(["sum", "size"])
    running = last.student.map((own["sum"] + 15 * past.correct.mean()) / (own["size"] + 15))
    skill = compare(ROOM, ["logistic"], "quizzes", repeats=1).set_index("model").skill
    assert skill["average"] == 0
    assert skill["logistic"] == pytest.approx(
        1 - oracle.mean_squared_error(last.correct, p) / oracle.mean_squared_error(last.correct, running), abs=1e-4
    )


def held_out(folds):
    made = splits(ROOM, "students", 10, 0, folds=folds)
    return [(set(split.training.students), set(split.test.students)) for split in made]


def test_each_fixed_fold_is_tested_in_turn():
    folds = {name: place % 3 for place, name in enumerate(ROOM.students)}
    thirds = [set(ROOM.students[first::3]) for first in range(3)]
    assert held_out(folds) == held_out(pd.Series(folds)) == [(set(folds) - third, third) for third in thirds]
    assert compare(ROOM, ["bkt"], folds=folds).repeat.tolist() == [0, 1, 2]


def test_pykts_folds_test_every_round_on_fold_minus_one():
    table = pd.DataFrame({"fold": np.repeat([0, 1, 2, -1], 5), "uid": ROOM.students, "responses": "1,0"})
    first, second, third, test = (set(students) for students in np.split(ROOM.students.to_numpy(), 4))
    assert held_out(pd.concat([table, table])) == [
        (second | third, test),
        (first | third, test),
        (first | second, test),
    ]


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        ({"Student 01": 0}, "no fold for 19 students"),
        (dict.fromkeys(ROOM.students, 0), "all in one fold"),
        (pd.DataFrame({"student": ["Student 01"] * 2, "fold": [0, 1]}), "in two folds"),
        (pd.DataFrame({"student": ["Student 01"]}), 'no "fold" column'),
    ],
)
def test_folds_that_do_not_divide_the_class_are_refused(folds, message):
    with pytest.raises(DataError, match=message):
        compare(ROOM, ["bkt"], folds=folds)
