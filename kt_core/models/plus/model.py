"""PDKT-C+: an evidence filter that is sound for one class, corrected by PDKT-C's network as far as the data allow.

Its parts are in `evidence/`, and docs/models.md gives the method.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kt_core.classroom import Classroom, ranges
from kt_core.models.base import Estimate, Model, Progress, Report, State
from kt_core.models.neural.settings import NetworkSettings
from kt_core.models.neural.training import Task, train
from kt_core.models.plus import correction, guard
from kt_core.models.plus.belief import Difficulty, Filter, chance, softness
from kt_core.models.plus.course import Course, course_state
from kt_core.models.plus.fitting import fit_filter
from kt_core.models.readout import CELLS_AN_ANSWER, blocks, in_blocks
from kt_core.models.threads import own_threads_only

EIGHTY_PERCENT = 1.2816  # standard deviations on either side
NETWORK_STUDENTS = 200
FILTER_SHARE = 0.3  # of the progress bar
# The network is small, and learns all that it can from this much of a district's data.
NETWORK_ANSWERS, NETWORK_CELLS = 1_000_000, 500_000_000


@dataclass(frozen=True)
class PlusSettings(NetworkSettings):
    """`epochs=0` leaves out the network. `level` and `guard` are there to measure what those parts add."""

    hidden: int = 16
    patience: int | None = 6
    constraint_weight: float = 0.01  # the hinge's λ
    level: bool = True
    guard: bool = True

    network_optional = True

    def faults(self) -> Iterator[str]:
        yield from super().faults()
        yield from self.positive("constraint_weight", or_zero=True)


class PDKTCPlus(Model[PlusSettings]):
    name = "pdktc-plus"
    title = "PDKT-C+"
    settings_type = PlusSettings

    @property
    def has_network(self) -> bool:
        return "heads" in self.state

    def _fit(self, room: Classroom, report: Report) -> State:
        def report_filter(done: float) -> object:
            return report(Progress(FILTER_SHARE * done, "Weighing answers"))

        def report_network(step: Progress) -> object:
            return report(replace(step, fraction=FILTER_SHARE + (1 - FILTER_SHARE) * step.fraction))

        with own_threads_only():
            fit = fit_filter(room, self.settings.level, report_filter)
            state = course_state(fit, room)
            course = Course(state, room, np.arange(len(room.questions)), np.arange(len(room.concepts)))
            return state | self._fit_network(room, course, fit.held_out, report_network)

    def _fit_network(self, room: Classroom, course: Course, held_out: Difficulty, report: Report) -> State:
        """The weights of each member of the ensemble; none if validation finds the filter best left alone."""
        settings, count = self.settings, np.diff(room.start)
        if not settings.epochs or (len(count) == 1 and settings.patience is not None):
            return {}
        rng = np.random.default_rng(settings.seed)
        chosen = rng.permutation(len(count))
        most = min(NETWORK_ANSWERS, NETWORK_CELLS // len(room.concepts))
        chosen = np.sort(chosen[: max(2, np.searchsorted(count[chosen].cumsum(), most, "right"))])
        sample = room.of_students(chosen)

        def batch(students: np.ndarray) -> correction.Batch:
            report(Progress(0.0, "Preparing the network"))  # a chance to cancel
            codes = chosen[students]
            rows = ranges(room.start[codes], count[codes])
            difficulty = Difficulty(*(values[rows] for values in held_out))
            return correction.training_batch(
                room.of_students(codes), course, difficulty, settings.constraint_weight, rng
            )

        task = Task(
            lambda rng: correction.CorrectionNetwork(sample, settings.hidden, course.learner, rng), batch, count[chosen]
        )
        trained = train(task, settings, report, ensemble=True)
        self.trained_on = trained.device
        if not trained.epochs:
            return {}
        return {name: np.stack([network[name] for network in trained.networks]) for name in trained.networks[0]}

    def _predict(self, room: Classroom) -> np.ndarray:
        course, ensemble = self._serving(room)
        chances = []
        for part in blocks(room):
            difficulty = course.setting(part).difficulty
            forecast = Filter(part).forecast(course.learner, difficulty)
            added = ensemble.for_answers(part, forecast, difficulty) if ensemble else 0
            chances.append(chance(forecast.logit.astype(float) + added, course.learner))
        return np.concatenate(chances)

    def _mastery(self, room: Classroom) -> Estimate:
        course, ensemble = self._serving(room)

        def block(part: Classroom) -> np.ndarray:
            logit, variance = (path[part.last_rows] for path in self._paths(part, course, ensemble))
            # The mastery is a mean over the belief, and so is nearer to one half than the belief's middle is.
            middle = logit * softness(variance + course.noise) / softness(course.noise)
            half = EIGHTY_PERCENT * np.sqrt(variance + course.level_doubt) / softness(course.noise)
            low, high = np.minimum(middle - half, logit), np.maximum(middle + half, logit)
            return chance(np.array([logit, low, high], np.float32), course.learner)

        with own_threads_only():
            return Estimate(*in_blocks(room, block, (3,), len(room.concepts) + CELLS_AN_ANSWER))

    def _history(self, room: Classroom) -> np.ndarray:
        course, ensemble = self._serving(room)
        return chance(self._paths(room, course, ensemble)[0], course.learner)

    def _serving(self, room: Classroom) -> tuple[Course, correction.Ensemble | None]:
        course = Course(self.state, room, self.known_questions(room), self.known_concepts(room))
        return course, correction.Ensemble(self.state, course) if "heads" in self.state else None

    def _paths(
        self, room: Classroom, course: Course, ensemble: correction.Ensemble | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The logit of the mastery, and the belief's variance, laid out as `Paths`."""
        difficulty, level = course.setting(room)
        forecast, paths = Filter(room).paths(course.learner, difficulty)
        added = ensemble.for_paths(room, forecast, difficulty) if ensemble else np.zeros_like(paths.mean)
        return guard.shown(room, course, level, paths, added, self.settings.guard), paths.variance
