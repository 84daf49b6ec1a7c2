"""The guard, which turns the estimate after each answer into the mastery that is shown.

The mastery follows the estimate, except that it never falls on a right answer or rises on a wrong one, and that it
never stands where the student's latest run of answers on the concept would have been all but impossible.
"""

from functools import partial

import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64

from kt_core.classroom import Classroom
from kt_core.models.compiled import finite_kernel
from kt_core.models.plus.belief import Paths, bounds
from kt_core.models.plus.course import Course
from kt_core.models.plus.kernel import SOFTEN, Learner
from kt_core.models.threads import over_runs

IMPOSSIBLE = 0.005  # so six wrong running show at most 0.59, and eight right at least 0.51
LONGEST_RUN = 12


def shown(room: Classroom, course: Course, level: ndarray, paths: Paths, correction: ndarray, guarded: bool) -> ndarray:
    """The logit of the mastery, laid out as `paths`, whose mean it overwrites.

    The estimate is (mean + level) / softness(variance + noise) + correction. `level` is given for `room.tagged`.
    """
    answer, concept = room.tagged
    answers = room.start, room.credit, np.searchsorted(answer, np.arange(len(room.credit) + 1)), concept
    levels = level.astype(f32), course.first_level.astype(f32), f32(course.noise)
    limits = _run_limits(course.learner)
    over_runs(partial(_guard, *answers, *paths, correction, *levels, limits, guarded), room.start)
    return paths.mean


def _run_limits(learner: Learner) -> ndarray:
    """[2, run]: the highest logit after that many wrong answers running, and the lowest after that many right."""
    least = IMPOSSIBLE ** (1 / np.arange(1, LONGEST_RUN + 1))
    floor, span = bounds(learner)
    unaided = ((np.array([1 - least, least]) - floor) / span).clip(1e-9, 1 - 1e-9)
    return np.log(unaided / (1 - unaided)).astype(f32)


@finite_kernel
def _guard(
    start: ndarray, credit: ndarray, tags: ndarray, tag_concept: ndarray, mean: ndarray, variance: ndarray,
    correction: ndarray, tag_level: ndarray, first_level: ndarray, noise: f32, limits: ndarray,
    guarded: bool, first: int, stop: int,
) -> None:  # fmt: skip
    concepts, far = len(first_level), f32(1e4)
    rows = np.empty((6, concepts), f32)
    now, level, run, lowest, highest, softness = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
    for student in range(first, stop):
        for k in range(concepts):
            now[k], level[k], run[k], lowest[k], highest[k] = 0, first_level[k], 0, -far, far
        for t in range(start[student] - 1, start[student + 1]):  # from the row before any answer
            row, answered = u64(t + student + 1), t >= start[student]
            right, wrong = guarded and answered and credit[t] == 1, guarded and answered and credit[t] == 0
            for k in range(concepts):
                softness[k] = np.sqrt(f32(1) + f32(SOFTEN) * (variance[row, k] + noise))
            for tag in range(tags[t], tags[t + 1] if answered else 0):
                k = tag_concept[tag]
                # A change of level moves a concept only on its own answers. What the guard holds back waits for the
                # next of them, and does not seep in on answers to other concepts.
                allowed = (now[k] - correction[row, k]) * softness[k] - mean[row, k]
                if right:
                    level[k] = max(tag_level[tag], min(level[k], allowed))
                elif wrong:
                    level[k] = min(tag_level[tag], max(level[k], allowed))
                else:
                    level[k] = tag_level[tag]
                run[k] = max(run[k], 0) + 1 if right else min(run[k], 0) - 1 if wrong else 0
                length = min(int(abs(run[k])), LONGEST_RUN) - 1
                lowest[k], highest[k] = limits[1, length] if right else -far, limits[0, length] if wrong else far
            fall, rise = f32(0) if right else far, f32(0) if wrong else far
            for k in range(concepts):
                estimate = (mean[row, k] + level[k]) / softness[k] + correction[row, k]
                estimate = min(max(estimate, lowest[k]), highest[k])
                now[k] = mean[row, k] = min(max(estimate, now[k] - fall), now[k] + rise)
