"""How much better some students do on a concept after a lesson than they would have done without it.

It is one logistic regression on the concept's answers, from every class of the course:

    logit(chance) = the student's standing + the class's drift + the question's ease + the lesson's gain

Each term has a prior, and three things follow:
- A student's standing is pulled towards their classmates' and their own other work, so bad luck before the lesson
  does not pass for a gain after it.
- A question's ease is learnt only from answers that the lesson cannot have touched. With none, ease and gain cannot
  be told apart, and the doubt says so.
- The gain's prior is centred on nothing, so recording a lesson is no evidence that it worked.

A model's own forecast would not do: it has seen the lesson, and it gives no joint doubt about students and questions.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.classroom import Classroom, KnownDifficulty
from kt_core.teaching.mixture import Answers, Mixture

# Standard deviations in logits, chosen on the tuning seeds of benchmarks/verdicts.py.
UNKNOWN = 3.0  # of a term that the answers alone must settle
CLASS = 0.5
DRIFT_A_WEEK = 0.12
PAPER = 0.5
QUESTION = 0.7
OWN_GAIN = 0.5  # of one student's gain about the group's
OWN_DRIFT = 0.6  # of the change in a student who was not retaught

GROWTH = 0.3  # logits that a class gains anyway between two sittings, a fortnight or more apart
PITCH = {"harder": -0.7, "easier": 0.7}  # a paper's ease, on the teacher's word
MARKS_ALIKE = 0.25  # the correlation between the marks within one question


class Gain(NamedTuple):
    logits: float
    doubt: float  # a standard deviation
    # Those with an answer since the lesson, by code: points, maximum, expected (the marks forecast without the
    # lesson), and their own logits and doubt.
    students: pd.DataFrame


class _Term(NamedTuple):
    columns: np.ndarray  # [answers, effects]
    spread: np.ndarray | float
    centre: np.ndarray | float = 0.0
    unchecked: bool = False  # whether it is a new paper's ease, which the sceptic doubts


class Comparison:
    """The answers on one concept, before and after one lesson.

    `log` has student, question and sat_in as codes of `course`; points, maximum and credit; week (counted from the
    lesson, or NaN); after (the lesson); and retaught (after it, by a student who had it).
    Each of `other_lessons` is like retaught, for another lesson. `leads` is each student's on the other concepts.
    """

    def __init__(
        self, course: Classroom, log: pd.DataFrame, other_lessons: list[np.ndarray], leads: np.ndarray
    ) -> None:
        self._course = course
        self._log = {name: column.to_numpy() for name, column in log.items()}
        self._other_lessons = other_lessons
        self._students, student = np.unique(log.student, return_inverse=True)
        maximum = self._log["maximum"]
        self._weeks = _whole_weeks(self._log["week"], self._log["after"])
        self._answers = Answers(
            student,
            self._log["credit"],
            weight=np.maximum(maximum / (1 + MARKS_ALIKE * (maximum - 1)), 1),
            growth=self._growth(),
            leeway=np.select([log.retaught, log.after], [OWN_GAIN, OWN_DRIFT]),
            lead=leads[self._students],
        )

    def gains(self) -> tuple[Gain, Gain]:
        """With a paper that is new since the lesson taken as typical, and as a sceptic would: any amount easier."""
        terms = [_Term(self._log["retaught"][:, None], UNKNOWN), *self._standing(), *self._ease()]
        design = np.hstack([term.columns * term.spread for term in terms])
        offset = np.sum([(term.columns * term.centre).sum(axis=1) for term in terms], axis=0)
        fit = Mixture(self._answers, design, offset)
        usual = self._gain(fit)
        wider = np.concatenate([[UNKNOWN / PAPER if term.unchecked else 1] * term.columns.shape[1] for term in terms])
        if (wider == 1).all():
            return usual, usual
        start = fit.found.copy()
        start[: len(wider)] /= wider
        return usual, self._gain(Mixture(self._answers, design * wider, offset, start))

    def _gain(self, fit: Mixture) -> Gain:
        retaught = self._log["retaught"]
        logits = UNKNOWN * fit.effects[0]
        variance = UNKNOWN**2 * fit.covariance[0, 0]

        def each(values: np.ndarray) -> np.ndarray:
            return np.bincount(self._answers.student, values * retaught)

        turn, turn_variance = fit.turns()
        without_lesson = fit.forecast(hidden=retaught, effects=np.r_[0, fit.effects[1:]])
        columns = {
            "points": each(self._log["points"]),
            "maximum": each(self._log["maximum"]),
            "expected": each(self._log["maximum"] * without_lesson),
            "logits": logits + OWN_GAIN * turn,
            "doubt": np.sqrt(variance + OWN_GAIN**2 * turn_variance),
        }
        return Gain(logits, np.sqrt(variance), pd.DataFrame(columns, self._students)[columns["maximum"] > 0])

    def _standing(self) -> list[_Term]:
        sat_in = self._log["sat_in"]
        return [
            _Term(_one_for_each(sat_in), CLASS),
            *(self._drift(sat_in == own) for own in np.unique(sat_in)),
            *(_Term(had_it[:, None], UNKNOWN) for had_it in self._other_lessons),
        ]

    def _drift(self, in_class: np.ndarray) -> _Term:
        """A step between each week in which the class answered and the next, as large as the time between allows."""
        weeks = np.unique(self._weeks[in_class])
        return _Term(in_class[:, None] & (self._weeks[:, None] >= weeks[1:]), DRIFT_A_WEEK * np.sqrt(np.diff(weeks)))

    def _growth(self) -> np.ndarray:
        """[answers]: what the class would have gained anyway since it first met the question.

        Earlier growth is already in the question's ease, unless that was measured elsewhere.
        """
        growth = np.zeros(len(self._weeks))
        for own in np.unique(self._log["sat_in"]):
            in_class = self._log["sat_in"] == own
            weeks, sitting = np.unique(self._weeks[in_class], return_inverse=True)
            so_far = GROWTH * np.r_[0, np.minimum(np.diff(weeks) / 2, 1).cumsum()][sitting]
            question = self._log["question"][in_class]
            at_first = np.full(len(self._course.sources), np.inf)
            np.minimum.at(at_first, question, so_far)
            at_first[[code for code in np.unique(question) if self._difficulty(code) is not None]] = 0
            growth[in_class] = so_far - at_first[question]
        return growth

    def _difficulty(self, question: int) -> KnownDifficulty | None:
        return self._course.background.difficulties.get(self._course.sources[question].key)

    def _ease(self) -> list[_Term]:
        """A question's own ease and its paper's. One that former classes measured needs no paper."""
        codes, question = np.unique(self._log["question"], return_inverse=True)
        sources = [self._course.sources[code] for code in codes]
        known = [self._difficulty(code) for code in codes]
        own = _Term(
            _one_for_each(question),
            np.array([QUESTION if difficulty is None else difficulty.doubt for difficulty in known]),
            np.array([0 if difficulty is None else -difficulty.logit for difficulty in known]),
        )
        is_new = np.bincount(question, ~self._log["after"]) == 0
        paper_of = [
            (source.quiz, new) if difficulty is None else None
            for source, new, difficulty in zip(sources, is_new, known, strict=True)
        ]
        terms = [own]
        for paper in dict.fromkeys(filter(None, paper_of)):
            name, new = paper
            pitch = self._course.background.pitches.get(name, "")
            on_paper = np.array([other == paper for other in paper_of])[question]
            # The teacher's word that a paper is harder rules out the one thing that the sceptic fears.
            unchecked = new and pitch != "harder"
            terms.append(_Term(on_paper[:, None], PAPER, PITCH.get(pitch, 0.0), unchecked))
        return terms


def _whole_weeks(week: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Counted from the lesson. An answer with no date is taken to be from a week before it, or from a week after."""
    week = np.where(np.isnan(week), np.where(after, 1, -1), np.floor(week))
    return np.where(after, week, np.minimum(week, -1))


def _one_for_each(codes: np.ndarray) -> np.ndarray:
    """[answers, distinct codes] of true and false."""
    return codes[:, None] == np.unique(codes)
