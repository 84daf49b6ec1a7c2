"""Fits PDKT-C+ but for its network, by turns: the course given the dynamics, then the dynamics given the course.

Each training answer meets a difficulty that was estimated without it. Otherwise the dynamics, and the network on top,
would be fitted to forecasts that had seen their answers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from kt_core.classroom import Classroom
from kt_core.models.base import State
from kt_core.models.plus import weights
from kt_core.models.plus.belief import Difficulty
from kt_core.models.plus.changes import change_state
from kt_core.models.plus.kernel import Dynamics
from kt_core.models.plus.layout import Layout, means, numbered
from kt_core.models.plus.regression import Regression
from kt_core.models.plus.search import Search
from kt_core.models.plus.sittings import tries
from kt_core.models.plus.standings import Spreads, Standings

ROUNDS = 9
SEARCH_AFTER = (0, 1, 3, 5)  # the rounds after which the dynamics take a step


class Fit(NamedTuple):
    state: State
    held_out: Difficulty  # for the training answers


def fit_course(room: Classroom, moving: bool, on_round: Callable[[float], object]) -> Fit:
    fineness = weights.fineness(room)
    one_mark = weights.one_mark(room)
    weight = weights.weight(fineness[room.question], room.maximum / one_mark, tries(room))
    regression = Regression(Standings(Layout(room, moving)), weight)
    search = Search(room)
    dynamics = Dynamics()
    for turn in range(ROUNDS):
        on_round(turn / ROUNDS)
        regression.step(dynamics)
        if turn < ROUNDS - 1:
            regression.reweigh(dynamics)
        if turn in SEARCH_AFTER:
            dynamics = search.step(dynamics, regression.difficulty)
    state = {"dynamics": np.array(dynamics), "question_fineness": fineness, "one_mark": np.array(one_mark)}
    return Fit(state | _state(regression, dynamics), regression.difficulty)


def _state(regression: Regression, dynamics: Dynamics) -> State:
    standings = regression.standings
    unknowns = regression.unknowns[: standings.size]
    value = {name: unknowns[block] for name, block in standings.block.items()}
    watched = {name: standings.rows_of(name) for name in ("concept", "paper", "question")}
    watched |= {"standing": standings.to_standing, "change": standings.to_change}
    variance = standings.watch(regression.item_precision, watched)
    spreads: Spreads = standings.claims.spreads
    state = {"spreads": np.array(spreads)}
    state |= _question_state(regression, value, variance)
    state |= _class_state(standings, value, variance, spreads)
    return state | change_state(standings, unknowns, variance["change"], dynamics)


def _question_state(regression: Regression, value: State, variance: State) -> State:
    """A question that nobody answered has zeros, and counts as new."""
    standings = regression.standings
    layout = standings.layout
    room = layout.room

    def for_all(of_asked: ndarray) -> ndarray:
        result = np.zeros(len(room.questions), of_asked.dtype)
        result[layout.asked] = of_asked
        return result

    items = len(layout.item_sitting)
    over_items = means(layout.item_question, np.arange(items), (len(layout.asked), items), layout.item_answers * 1.0)
    # What a class that has not met the question yet can expect to have gained on the way to it.
    node_rise = np.zeros(len(layout.node_concept))
    node_rise[layout.steps] = value["step"][standings.shared_step]
    item_rise = np.bincount(layout.tag_item, node_rise[layout.tag_node]) / np.bincount(layout.tag_item)
    first_meetings = means(layout.item_question, np.arange(items), over_items.shape, 1.0 - layout.set_before)

    answers = np.bincount(room.question, minlength=len(room.questions))
    group = layout.sittings.group[layout.item_sitting].astype(np.int64)
    return {
        "question_students": np.bincount(
            room.question[numbered(room.question, room.student)[1]], None, len(room.questions)
        ),
        "question_share": (np.bincount(room.question, room.credit, len(room.questions)) + 1) / (answers + 2),
        "question_measured": for_all(standings.measured),
        "question_ease": for_all(value["question"]),
        "question_variance": for_all(variance["question"]),
        "question_doubt": for_all(over_items @ regression.item_variances),
        "question_rise": for_all(first_meetings @ item_rise),
        "question_slope": regression.slope,
        "question_slope_variance": regression.slope_doubt,
        "question_paper": for_all(layout.paper + 1) - 1,
        "paper_ease": value["paper"],
        "paper_variance": variance["paper"],
        "met_key": np.unique(group * len(room.questions) + layout.asked[layout.item_question]),
    }


def _class_state(standings: Standings, value: State, variance: State, spreads: Spreads) -> State:
    """The tables by class have one more row, for a class that the fit has not seen: the mean of the others."""
    layout = standings.layout
    sittings = layout.sittings
    first = layout.first_nodes
    last = np.r_[first[1:], len(layout.node_concept)] - 1
    chain = layout.node_group[first], layout.node_concept[first]
    seen = np.unique(layout.node_group)

    def by_class(unmet: ndarray, met: ndarray) -> ndarray:
        table = unmet + np.zeros((len(value["group"]), 1))
        table[chain] = met
        return np.vstack([table, table[seen].mean(0)]).astype(np.float32)

    expected = value["concept"] + value["group"][:, None]
    standing_variance = by_class(variance["concept"] + spreads.group_concept, variance["standing"][last])
    return {
        "first_standing": by_class(expected, value["node"][first]),
        "last_standing": by_class(expected, value["node"][last]),
        "standing_variance": standing_variance,
        "class_lead": np.r_[value["group"], value["group"][seen].mean()],
        "node_class": layout.node_group,
        "node_concept": layout.node_concept,
        "node_sitting": layout.node_sitting,
        "node_standing": value["node"],
        "sitting_class": sittings.group,
        "sitting_quiz": sittings.quiz,
        "sitting_day": np.nan_to_num(sittings.day),
        "sitting_dated": ~np.isnan(sittings.day),
        "cell_key": sittings.cell_key,
        "cell_sitting": sittings.cell_sitting,
        "lesson_key": np.array(list(layout.lessons), np.int64).reshape(-1, 3),
        "lesson_gain": value["lesson"],
    }
