"""The guard, which turns the estimate after each answer into the mastery that is shown.

The estimate's logit is (the student's lead + the class's standing) / softness(its variance + noise) + the network's
correction. The mastery follows it, except that it never falls on a right answer or rises on a wrong one, and never
stands where the student's latest run of answers on the concept would have been all but impossible.
"""

from functools import partial

import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64

from kt_core.classroom import Classroom
from kt_core.models.compiled import finite_kernel
from kt_core.models.plus.belief import Paths, bounds
from kt_core.models.plus.kernel import SOFTEN, Dynamics
from kt_core.models.threads import over_runs

IMPOSSIBLE = 0.005  # so six typical questions wrong running show at most 0.59, and eight right at least 0.51
LONGEST_RUN = 12
FAR = 1e4  # a logit that limits nothing
SHOWN, STANDING, RUN, RUN_EASIER, LOWEST, HIGHEST = range(6)  # the rows of a student's state


class Guard:
    """Of some students, from before their first answers. `first_standing` is [students, concepts]."""

    def __init__(self, first_standing: ndarray, dynamics: Dynamics, noise: float, guarded: bool) -> None:
        self.state = np.zeros((len(first_standing), 6, first_standing.shape[1]), f32)
        self.state[:, STANDING] = first_standing
        self.state[:, LOWEST] = -FAR
        self.state[:, HIGHEST] = FAR
        self._rules = f32(noise), _run_limits(dynamics), guarded

    def show(self, room: Classroom, easier: ndarray, standing: ndarray, paths: Paths, correction: ndarray) -> ndarray:
        """The logit of the mastery, laid out as `paths`, whose mean it overwrites. The rest are as in `Setting`."""
        answer, concept = room.tagged
        tag_start = np.searchsorted(answer, np.arange(len(room.credit) + 1))
        answers = room.start.astype(np.int64), room.credit.astype(float), easier.astype(f32)
        tags = tag_start, concept.astype(np.int32), standing.astype(f32)
        over_runs(partial(_guard, self.state, *answers, *tags, *paths, correction, *self._rules, False), room.start)
        return paths.mean

    def resume(
        self, credit: ndarray, easier: ndarray, concepts: ndarray, standing: ndarray, paths: Paths, correction: ndarray
    ) -> None:
        """Takes the only student on by one answer, on these concepts, or starts them off with none."""
        answers = np.array([0, len(credit)]), credit, easier
        tags = np.array([0, len(concepts)]), concepts, standing
        _guard(self.state, *answers, *tags, *paths, correction, *self._rules, len(credit) > 0, 0, 1)


def _run_limits(dynamics: Dynamics) -> ndarray:
    """[2, run]: the highest logit after that many wrong answers running, and the lowest after that many right."""
    least = IMPOSSIBLE ** (1 / np.arange(1, LONGEST_RUN + 1))
    floor, span = bounds(dynamics)
    unaided = ((np.array([1 - least, least]) - floor) / span).clip(1e-9, 1 - 1e-9)
    return np.log(unaided / (1 - unaided)).astype(f32)


@finite_kernel
def _guard(
    state: ndarray, start: ndarray, credit: ndarray, easier: ndarray, tag_start: ndarray, tag_concept: ndarray,
    tag_standing: ndarray, mean: ndarray, variance: ndarray, correction: ndarray, noise: f32, limits: ndarray,
    guarded: bool, resumed: bool, first: int, stop: int,
) -> None:  # fmt: skip
    concepts = state.shape[2]
    softness = np.empty(concepts, f32)
    for student in range(first, stop):
        shown = state[student, SHOWN]
        standing = state[student, STANDING]
        run = state[student, RUN]
        run_easier = state[student, RUN_EASIER]
        lowest = state[student, LOWEST]
        highest = state[student, HIGHEST]
        for t in range(start[student] - 1 + resumed, start[student + 1]):  # from the row before any answer
            row = u64(t + student + 1)
            answered = t >= start[student]
            right = guarded and answered and credit[t] == 1
            wrong = guarded and answered and credit[t] == 0
            for k in range(concepts):
                softness[k] = np.sqrt(f32(1) + f32(SOFTEN) * (variance[row, k] + noise))
            for tag in range(tag_start[t], tag_start[t + 1] if answered else 0):
                k = tag_concept[tag]
                # The class's standing moves a concept only on its own answers. What the guard holds back waits for the
                # next of them, and does not seep in on answers to other concepts.
                allowed = (shown[k] - correction[row, k]) * softness[k] - mean[row, k]
                if right:
                    standing[k] = max(tag_standing[tag], min(standing[k], allowed))
                    run[k] = max(run[k], 0) + 1
                elif wrong:
                    standing[k] = min(tag_standing[tag], max(standing[k], allowed))
                    run[k] = min(run[k], 0) - 1
                else:
                    standing[k] = tag_standing[tag]
                    run[k] = 0
                length = min(int(abs(run[k])), LONGEST_RUN) - 1
                # Wrong answers to hard questions are no slump, and right ones to easy questions no recovery.
                run_easier[k] += (easier[t] - run_easier[k]) / (max(length, 0) + 1)  # the mean over the run
                lowest[k] = limits[1, length] - max(run_easier[k], 0) if right else -FAR
                highest[k] = limits[0, length] - min(run_easier[k], 0) if wrong else FAR
            fall = f32(0 if right else FAR)
            rise = f32(0 if wrong else FAR)
            for k in range(concepts):
                estimate = (mean[row, k] + standing[k]) / softness[k] + correction[row, k]
                estimate = min(max(estimate, lowest[k]), highest[k])
                shown[k] = min(max(estimate, shown[k] - fall), shown[k] + rise)
                mean[row, k] = shown[k]
