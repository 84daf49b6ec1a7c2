"""What a fit has learnt about the questions and concepts, kept as arrays and carried over to any class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, offsets
from kt_core.models.base import State, carry_over
from kt_core.models.plus.belief import Difficulty
from kt_core.models.plus.fitting import Fit
from kt_core.models.plus.items import item_keys, occasions
from kt_core.models.plus.kernel import Learner
from kt_core.models.plus.levels import Spreads


def course_state(fit: Fit, room: Classroom) -> State:
    levels, items = fit.levels, fit.items
    level = levels.to_level @ fit.unknowns
    doubt, level_doubt = levels.doubts(fit.evidence, fit.spreads)
    nodes = offsets(np.bincount(levels.node_concept))
    latest_item = np.full(len(room.questions), -1)
    # Among a question's items, the latest that a good part of the class met stands in for any that are new.
    count = pd.Series(np.bincount(items.of_answer))
    usual = 2 * count >= count.groupby(items.question).transform("max")
    by_time = np.lexsort((items.period, usual))
    latest_item[items.question[by_time]] = by_time
    return {
        "learner": np.array(fit.learner),
        "spreads": np.array(fit.spreads),
        "item_key": items.key,
        "item_ease": levels.to_ease @ fit.unknowns,
        "item_doubt": doubt,
        "tag_key": levels.tag_item * len(room.concepts) + levels.tag_concept,
        "tag_level": level[levels.tag_node],
        "question_item": latest_item,
        "question_slope": fit.slope,
        "question_luck": fit.luck,
        "first_level": level[nodes[:-1]],
        "last_level": level[nodes[1:] - 1],
        "level_doubt": level_doubt,
        "mean_level": fit.unknowns[-1:],
    }


class Setting(NamedTuple):
    """How a class's answers were set."""

    difficulty: Difficulty
    level: np.ndarray  # for each entry of `room.tagged`, the class's level on the concept at the time


class Course:
    """`course_state` in the codes of one class. A new question is as easy as its concepts have lately been."""

    def __init__(self, state: State, room: Classroom, questions: np.ndarray, concepts: np.ndarray) -> None:
        self.state, self.questions, self.concepts = state, questions, concepts
        self.learner, self.spreads = Learner(*state["learner"].tolist()), Spreads(*state["spreads"].tolist())
        self.first_level, self.last_level = (
            carry_over(state[name], concepts, state["mean_level"][0]) for name in ("first_level", "last_level")
        )
        self.level_doubt = carry_over(state["level_doubt"], concepts, self.spreads.concept + self.spreads.smooth / 2)
        self.noise = self.learner.form + self.spreads.question  # how one question on a concept differs from the next
        count = np.diff(room.tag_start)
        self._new_ease = room.tag_matrix @ self.last_level / count
        self._new_doubt = room.tag_matrix @ self.level_doubt / count + self.spreads.question
        self._items, self._tags = pd.Index(state["item_key"]), pd.Index(state["tag_key"])

    def setting(self, room: Classroom) -> Setting:
        state, question = self.state, self.questions[room.question]
        item = self._items.get_indexer(item_keys(question, occasions(room)))
        item = np.where(item >= 0, item, carry_over(state["question_item"], question, -1))
        answer, concept = room.tagged
        known = self.concepts[concept]
        tag = self._tags.get_indexer(np.where(known >= 0, item[answer] * len(state["last_level"]) + known, -1))
        difficulty = Difficulty(
            carry_over(state["item_ease"], item, self._new_ease[room.question]),
            carry_over(state["item_doubt"], item, self._new_doubt[room.question]),
            carry_over(state["question_slope"], question, 1),
            carry_over(state["question_luck"], question, 1),
        )
        return Setting(difficulty, carry_over(state["tag_level"], tag, self.last_level[concept]))
