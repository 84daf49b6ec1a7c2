"""Serves a PDKT-C+ that was saved in format 1, with the same filter and guard.

That fit knew no classes or papers. It kept an ease for each item, which was a question in a quiz at a try, and one
standing for each of the item's concepts.
"""

from zlib import crc32

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom
from kt_core.models.base import State, carry_over
from kt_core.models.outline import Outline
from kt_core.models.plus.belief import Difficulty
from kt_core.models.plus.calibration import Setting
from kt_core.models.plus.kernel import Dynamics
from kt_core.models.plus.sittings import tries

TRIES = 8  # later tries count as the last of these


def holds(state: State) -> bool:
    return "item_key" in state


class OldCalibration:
    """As `Calibration`. A new question is as easy as its concepts had lately been."""

    def __init__(self, state: State, outline: Outline, room: Classroom) -> None:
        self.state = state
        self.questions = outline.question_codes_of(room)
        self.concepts = outline.concepts.get_indexer(room.concepts)
        self.dynamics = Dynamics(*state["learner"].tolist())._replace(exception=0.0, quiz_form=1.0)
        question_spread, concept_spread, _, smooth_spread = state["spreads"].tolist()
        self.noise = self.dynamics.form + question_spread

        first = carry_over(state["first_level"], self.concepts, state["mean_level"][0])
        self._last = carry_over(state["last_level"], self.concepts, state["mean_level"][0])
        variance = carry_over(state["level_doubt"], self.concepts, concept_spread + smooth_spread / 2)
        self.first_standing = np.tile(first, (len(room.classes), 1))
        self.last_standing = np.tile(self._last, (len(room.classes), 1))
        self.standing_variance = np.tile(variance, (len(room.classes), 1))
        self.highest_floor = np.ones(len(room.questions))
        self.paper_variance = 0.0
        count = np.diff(room.tag_start)
        self._new_ease = room.tag_matrix @ self._last / count
        self._new_doubt = room.tag_matrix @ variance / count + question_spread

    def setting(self, room: Classroom) -> Setting:
        state = self.state
        question = self.questions[room.question]
        quizzes = np.array([*(crc32(name.encode(errors="replace")) for name in room.quizzes), 0], np.int64)
        key = (question * 2**32 + quizzes[room.quiz]) * TRIES + np.minimum(tries(room), TRIES) - 1
        item = pd.Index(state["item_key"]).get_indexer(key)
        item = np.where(item >= 0, item, carry_over(state["question_item"], question, -1))
        difficulty = Difficulty(
            carry_over(state["item_ease"], item, self._new_ease[room.question]),
            carry_over(state["item_doubt"], item, self._new_doubt[room.question]),
            carry_over(state["question_slope"], question, 1),
            carry_over(state["question_luck"], question, 1),
            np.zeros(len(question)),
        )
        answer, concept = room.tagged
        known = self.concepts[concept]
        tag_key = np.where(known >= 0, item[answer] * len(state["last_level"]) + known, -1)
        tag = pd.Index(state["tag_key"]).get_indexer(tag_key)
        return Setting(difficulty, carry_over(state["tag_level"], tag, self._last[concept]), np.zeros(len(question)))
