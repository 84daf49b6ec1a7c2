"""What a fit has learnt of the questions and the classes, carried over by name to any class's answers."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.models.base import State, carry_over
from kt_core.models.outline import Outline
from kt_core.models.plus import weights
from kt_core.models.plus.belief import Difficulty
from kt_core.models.plus.kernel import Dynamics
from kt_core.models.plus.sittings import DAY_CODES, cell_keys, day_codes, days_of, follows, lesson_keys, tries
from kt_core.models.plus.standings import PITCH, Spreads

LESSON_VARIANCE = 0.5  # of what one student takes from a lesson, about their group's gain
GUESSED = 0.45  # at most this much of a question's share right is put down to guessing


class Setting(NamedTuple):
    """How some answers were set."""

    difficulty: Difficulty
    standing: ndarray  # for each concept of each answer: the class's logit, then, on a typical question
    easier: ndarray  # [answers]: the logits by which the question is easier than a typical one


class Occasions(NamedTuple):
    """Some answers, given or only imagined, in a room's codes. Each is [answers]."""

    student: ndarray
    group: ndarray  # the class that they are in
    first_group: ndarray  # the class of their first answer
    question: ndarray
    quiz: ndarray  # -1 for none, or one past the room's for a new one
    day: ndarray
    maximum: ndarray
    tries: ndarray

    @classmethod
    def of(cls, room: Classroom) -> "Occasions":
        first_group = room.sat_in[room.start[:-1]][room.student]
        day = days_of(room.time)
        return cls(room.student, room.sat_in, first_group, room.question, room.quiz, day, room.maximum, tries(room))

    @classmethod
    def imagined(
        cls, room: Classroom, student: ndarray, group: ndarray, first_group: ndarray, question: ndarray, day: ndarray
    ) -> "Occasions":
        """First tries, for one mark each, in a new quiz."""
        one = np.ones(len(student))
        return cls(student, group, first_group, question, np.full(len(student), len(room.quizzes)), day, one, one)


class Calibration:
    """In the codes of `room`, and of any part of it."""

    def __init__(self, state: State, outline: Outline, room: Classroom) -> None:
        self.state = state
        self.dynamics = Dynamics(*state["dynamics"].tolist())
        self.spreads = Spreads(*state["spreads"].tolist())
        self.noise = self.dynamics.form + self.spreads.new_question  # how one question differs from the next
        self.paper_variance = self.spreads.paper
        self.questions = outline.question_codes_of(room)
        self.concepts = outline.concepts.get_indexer(room.concepts)
        self._classes = outline.classes.get_indexer(room.classes)  # -1 picks the last row, which is for a new class
        # By a room's quiz code: the fit's, with a new quiz at one past the end, and no quiz at -1.
        self._quizzes = len(outline.quizzes)
        quizzes = outline.quizzes.get_indexer(room.quizzes)
        self._quiz = np.r_[np.where(quizzes < 0, self._quizzes, quizzes), self._quizzes, -1]

        usual = state["last_standing"].mean(1, keepdims=True)
        self.first_standing = self._by_class("first_standing", usual)  # [classes, concepts]
        self.last_standing = self._by_class("last_standing", usual)
        unknown = self.spreads.concept + self.spreads.group_concept + self.spreads.paper
        self.standing_variance = self._by_class("standing_variance", np.full_like(usual, unknown))

        self._node_key = self._node_keys(state["node_class"], state["node_concept"], state["node_sitting"])
        sitting_day = day_codes(np.where(state["sitting_dated"], state["sitting_day"], 1 - DAY_CODES // 4))
        self._sitting_key = np.maximum.accumulate(state["sitting_class"].astype(np.int64) * DAY_CODES + sitting_day)
        gains = dict(zip(map(tuple, state["lesson_key"].tolist()), state["lesson_gain"], strict=True))
        self._lessons = [(lesson, gains.get(key, 0.0)) for key, lesson in lesson_keys(room, self.concepts).items()]
        self._one_mark = float(state["one_mark"])
        self._read_questions(room)

    def setting(self, room: Classroom, occasions: Occasions | None = None) -> Setting:
        """Of the room's own answers, unless others are given."""
        at = Occasions.of(room) if occasions is None else occasions
        answer, concept = room.tagged if occasions is None else room.tags_of(at.question)
        group = self._classes[at.group]
        standing = self._standing(at.group[answer], concept, self.sitting(at)[answer])
        # The filter's lead is over the class that the student began in.
        standing += (self.state["class_lead"][self._classes[at.first_group]] - self.state["class_lead"][group])[answer]
        loosening = np.zeros(len(group))
        for lesson, gain in self._lessons:
            tags = np.flatnonzero(concept == room.concepts.get_loc(lesson.concept))
            on_it = answer[tags]
            tags = tags[follows(lesson, room, at.student[on_it], at.quiz[on_it], at.day[on_it])]
            standing[tags] += gain
            if occasions is None:
                loosening[answer[tags][np.unique(at.student[answer[tags]], return_index=True)[1]]] += LESSON_VARIANCE

        question = at.question
        count = np.bincount(answer, minlength=len(group))
        met = _found(self.state["met_key"], group * len(self.state["question_ease"]) + self.questions[question]) >= 0
        unmet = ~(met & self._answered[question]) & (group >= 0)
        ease = self._ease[question] + np.bincount(answer, standing) / count + unmet * self._rise[question]
        standing_doubt = np.bincount(answer, self.standing_variance[at.group[answer], concept]) / count
        # A known question's doubt is that of the classes that met it, and another class may differ from them.
        doubt = self._doubt[question] + np.where(
            self._answered[question], unmet * 2 * self.spreads.group_concept, standing_doubt
        )
        difficulty = Difficulty(
            ease, doubt, self._slope[question], self.luck(question, at.maximum, at.tries), loosening
        )
        return Setting(difficulty, standing, ease - np.bincount(answer, standing) / count)

    def luck(self, question: Any, maximum: Any, tries: Any) -> Any:
        """Of one answer, or of an array of them."""
        return 1 / weights.weight(self._fineness[question], maximum / self._one_mark, tries)

    def _read_questions(self, room: Classroom) -> None:
        """A question that the fit has no answers to is typical, unless the room's background says more."""
        state = self.state
        self._answered = carry_over(state["question_students"], self.questions, 0) > 0
        self._ease = carry_over(state["question_ease"], self.questions, 0)
        self._doubt = carry_over(state["question_doubt"], self.questions, 0)
        self._rise = carry_over(state["question_rise"], self.questions, 0)
        self._slope = carry_over(state["question_slope"], self.questions, 1)
        self._fineness = carry_over(state["question_fineness"], self.questions, 1)
        self.highest_floor = GUESSED * np.where(
            self._answered, carry_over(state["question_share"], self.questions, 1), 1
        )
        for code in np.flatnonzero(~self._answered):
            source = room.sources[code]
            if (known := room.background.difficulties.get(source.key)) is not None:
                self._ease[code] = -known.logit
                self._doubt[code] = known.doubt**2
                self.highest_floor[code] = GUESSED * expit(self.last_standing.mean() - known.logit)
            else:
                self._ease[code] = PITCH.get(room.background.pitches.get(source.quiz, ""), 0.0)
                self._doubt[code] = self.spreads.new_question

    def _by_class(self, name: str, unknown: ndarray) -> ndarray:
        """[classes, concepts], with each class's `unknown` for a new concept."""
        return np.hstack([self.state[name], unknown])[np.ix_(self._classes, self.concepts)].astype(float)

    def sitting(self, at: Occasions) -> ndarray:
        """The fit's sitting with the same quiz and day or, failing that, the class's latest by then."""
        group = self._classes[at.group]
        cell = _found(self.state["cell_key"], cell_keys(group, self._quiz[at.quiz], at.day, self._quizzes))
        latest = self._sitting_key.searchsorted(group * DAY_CODES + day_codes(at.day), "right") - 1
        return np.where(cell >= 0, self.state["cell_sitting"][cell], latest)

    def _standing(self, room_class: ndarray, concept: ndarray, sitting: ndarray) -> ndarray:
        """At the class's latest node on the concept, up to the sitting. A new class is where the others ended."""
        group = self._classes[room_class]
        known = self.concepts[concept]
        node = self._node_key.searchsorted(self._node_keys(group, known, sitting), "right") - 1
        in_chain = (node >= 0) & (self.state["node_class"][node] == group) & (self.state["node_concept"][node] == known)
        otherwise = np.where(
            group >= 0, self.first_standing[room_class, concept], self.last_standing[room_class, concept]
        )
        return np.where(in_chain, self.state["node_standing"][node], otherwise)

    def _node_keys(self, group: ndarray, concept: ndarray, sitting: ndarray) -> ndarray:
        chain = group.astype(np.int64) * (self.state["first_standing"].shape[1] + 1) + concept + 1
        return chain * (len(self.state["sitting_class"]) + 1) + sitting + 1


def _found(keys: ndarray, wanted: ndarray) -> ndarray:
    """The position of each among sorted keys, or -1."""
    position = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[position] == wanted, position, -1)
