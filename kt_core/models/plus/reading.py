"""Reads a fitted PDKT-C+ for a class: the filter, the network's correction if there is one, and the guard."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray
from scipy.special import expit

from kt_core.classroom import Classroom
from kt_core.models.asking import in_seconds
from kt_core.models.plus.belief import Difficulty, Filter, Forecast, ahead, bounds, chance, pause, softness
from kt_core.models.plus.calibration import Calibration, Occasions
from kt_core.models.plus.format_1 import OldCalibration
from kt_core.models.plus.guard import Guard
from kt_core.models.plus.sittings import days_of
from kt_core.models.threads import loading

if TYPE_CHECKING:
    from kt_core.models.plus.correction import Ensemble

EIGHTY_PERCENT = 1.2816  # standard deviations on either side


class Reader:
    """For the room that `calibration` was made for, and any part of it."""

    def __init__(self, calibration: Calibration | OldCalibration, guarded: bool) -> None:
        self.calibration = calibration
        self.dynamics = calibration.dynamics
        self.ensemble: Ensemble | None = None
        self._guarded = guarded
        if "heads" in calibration.state:
            with loading:
                from kt_core.models.plus import correction  # loads torch

            self.ensemble = correction.Ensemble(calibration)

    def predict(self, room: Classroom) -> ndarray:
        difficulty = self.calibration.setting(room).difficulty
        forecast = Filter(room, difficulty).forecast(self.dynamics)
        added = self.ensemble.for_answers(room, forecast, difficulty) if self.ensemble else 0
        return self.on_questions(forecast.logit.astype(float) + added, room.question)

    def on_questions(self, logit: ndarray, questions: ndarray) -> ndarray:
        """As `chance`, but a question that few get right cannot be as easy to guess as the others."""
        floor, span = bounds(self.dynamics)
        own_floor = np.minimum(floor, self.calibration.highest_floor[questions])
        return own_floor + (floor + span - own_floor) * expit(logit)

    def paths(self, room: Classroom, class_moves: bool = True) -> tuple[ndarray, ndarray]:
        """The logit of the mastery, and the belief's variance, laid out as `Paths`.

        Unless the `class_moves`, the student's lead is added to where their class first stood.
        """
        difficulty, standing, easier = self.calibration.setting(room)
        forecast, paths = Filter(room, difficulty).paths(self.dynamics)
        added = (
            self.ensemble.for_paths(room, forecast, difficulty)
            if self.ensemble
            else np.zeros(paths.mean.shape, np.float32)
        )
        first = self.calibration.first_standing[room.sat_in[room.start[:-1]]]
        if not class_moves:
            standing = first[room.student[room.tagged[0]], room.tagged[1]]
        return self.guard(first).show(room, easier, standing, paths, added), paths.variance

    def guard(self, first_standing: ndarray) -> Guard:
        return Guard(first_standing, self.dynamics, self.calibration.noise, self._guarded)

    def mastery(self, room: Classroom) -> ndarray:
        """[3, students, concepts], as in `Estimate`."""
        logit, variance = (path[room.last_rows] for path in self.paths(room))
        return self.with_interval(logit, variance, room.student_class)

    def with_interval(self, logit: ndarray, variance: ndarray, group: ndarray | int) -> ndarray:
        """The interval has the doubt about the student's lead, about their class's standing, and about the papers."""
        noise = self.calibration.noise
        # The mastery is a mean over the belief, and so is nearer to one half than the belief's middle is.
        middle = logit * softness(variance + noise) / softness(noise)
        of_class = self.calibration.standing_variance[group] + self.calibration.paper_variance
        half = EIGHTY_PERCENT * np.sqrt(variance + of_class) / softness(noise)
        low = np.minimum(middle - half, logit)
        high = np.maximum(middle + half, logit)
        return chance(np.array([logit, low, high], np.float32), self.dynamics)

    def forecast(self, room: Classroom, questions: ndarray, time: ndarray) -> ndarray:
        """[students, questions]: each student's belief is followed once, and then asked about every question."""
        assert isinstance(self.calibration, Calibration)
        students = len(room.students)
        student = np.repeat(np.arange(students), len(questions))
        groups = room.student_class[student], room.sat_in[room.start[student]]
        occasions = Occasions.imagined(room, student, *groups, np.tile(questions, students), days_of(time)[student])
        asked = np.array(self.calibration.setting(room, occasions).difficulty).reshape(-1, students, len(questions))
        pauses = pause(in_seconds(time) - in_seconds(room.time[room.start[1:] - 1]))
        kept = np.unique(room.tags_of(questions)[1])

        difficulty = self.calibration.setting(room).difficulty
        answered = Filter(room, difficulty)
        past = np.empty((len(Forecast._fields), len(room.credit)), np.float32)
        logit = np.empty((students, len(questions)))
        for code in range(students):
            belief = answered.last_belief(code, self.dynamics, kept, past)
            own = Difficulty(*asked[:, code])
            logit[code] = ahead(belief, answered.concepts, self.dynamics, questions, pauses[[code]], own)
        if self.ensemble:
            states = self.ensemble.last_states(room, Forecast(*past), difficulty)
            logit += self.ensemble.for_questions(room, states, room.question[room.start[1:] - 1], questions, logit)
        return self.on_questions(logit, questions)
