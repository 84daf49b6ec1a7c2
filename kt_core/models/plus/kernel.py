"""The evidence filter's compiled loop: each student's belief, answer by answer."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64

from kt_core.models.compiled import kernel, step

SOFTEN = np.pi / 8  # a logistic curve averaged over a Gaussian of variance v is flatter by sqrt(1 + SOFTEN * v)
REVISITED = 24  # how far back in a sitting answers are weighed again
STREAK_FADE = 0.08  # the rate at which a surprise is forgotten, per answer
LOOKAHEAD = 3  # mastery keeps the part of a spell of form that would outlast this many more answers


class Learner(NamedTuple):
    """The fitted numbers that say how students differ and change, at their prior values. Variances are of logits."""

    general: float = 0.8  # variance of the ability that all concepts share
    graph: float = 0.3  # variance of the part that is smooth along the prerequisite graph
    own: float = 0.3  # variance of each concept's own part
    own_drift: float = 0.02  # variance that an answer adds to its concept
    general_drift: float = 0.002  # variance that a step adds to the shared ability
    unrest: float = 1.0  # further variance for the shared ability, when a student's answers keep surprising
    gain: float = 0.02  # what a right answer teaches
    form: float = 0.5  # variance of a passing good or bad spell
    form_fade: float = 0.08  # the rate at which a spell fades, per step
    switch: float = 0.5  # the steps that a change of concept counts as, for a spell
    pause: float = 1.0  # the steps that a break counts as, per log hour
    pause_drift: float = 0.01  # variance that a break adds to each concept, per log hour
    guess: float = 0.05  # the floor and the ceiling of the chance, as odds
    slip: float = 0.005


# One student's belief lies in slots. Slot 0 is the spell of form. The answered concepts follow, the last to be
# answered first. Only a concept that will be answered again needs a row of the covariance, so the `live` rows are a
# shrinking prefix. `width` is the number of columns in use: the live ones, or all if the paths are wanted.
MEAN, VARIANCE, PULL = range(3)  # rows of `state`
SLOT, CONCEPT, FINAL = range(3)  # rows of `index`: a concept's slot, a slot's concept, and its last answer


@kernel
def follow(
    start: ndarray, question: ndarray, credit: ndarray, opens: ndarray, pause: ndarray, tag_start: ndarray,
    tag_concept: ndarray, kinship: ndarray, difficulty: ndarray, h: Learner, floor: float, span: float, out: ndarray,
    paths: ndarray, first: int, stop: int,
) -> None:  # fmt: skip
    """Fills `out` (the rows of a `Forecast`) and `paths`, unless it is empty, for these students."""
    wanted, sites = paths.shape[2], np.empty((REVISITED + 1, 2))
    index, state = np.empty((3, len(kinship) + 1), np.int64), np.empty((3, len(kinship) + 1), f32)
    for student in range(first, stop):
        begin, end = start[student], start[student + 1]
        live, slots = _assign_slots(index, question, begin, end, tag_start, tag_concept, wanted)
        cov, sitting = np.empty((live, slots), f32), begin
        streak = by_chance = 0.0  # the sum of recent surprises, and its variance if nothing has changed
        _start(state, cov, index, kinship, h)
        _record(paths, begin + student, state, index, 0.0)
        for t in range(begin, end):
            oldest = t if opens[t] else max(sitting, t - REVISITED)
            while index[FINAL, live - 1] < oldest:
                live -= 1
            width, tags = u64(slots if wanted else live), _tags(question[t], tag_start, tag_concept)
            if opens[t] and t > begin:  # nothing drifts within a sitting, so the last one's answers count now
                stayed = False
                for past in range(sitting, t):
                    practised = _tags(question[past], tag_start, tag_concept)
                    stayed |= _shared(practised, tags) > 0
                    for concept in practised:
                        _practise(state, cov, index[SLOT, concept], live, credit[past], h)
                strain = max(0.0, streak * streak / (by_chance + 0.5) - 2)
                _drift(state, cov, live, width, t - sitting, pause[t], stayed, strain, h)
                kept = np.exp(-STREAK_FADE * (t - sitting))
                streak, by_chance, sitting = kept * streak, kept * kept * by_chance, t
            # The sitting's earlier answers on the concept are weighed again after this one, so that their order
            # hardly matters. `sites` holds what each last contributed.
            sites[t % len(sites), 0] = sites[t % len(sites), 1] = 0
            u = t
            while u >= oldest:  # a run of answers with the same concepts needs only one update
                run = _tags(question[u], tag_start, tag_concept)
                old_m, old_v = m, v = _project(state, cov, index, run, width)
                while u >= oldest:
                    own = _tags(question[u], tag_start, tag_concept)
                    if _shared(own, tags):
                        if not _shared(own, run) == len(own) == len(run):
                            break
                        asked = difficulty[0, u], difficulty[1, u], difficulty[2, u], difficulty[3, u]
                        p, logit, scale, m, v = _weigh(m, v, sites, u % len(sites), credit[u], asked, floor, span)
                        if u == t:
                            out[0, t], out[1, t], out[2, t], out[3, t] = logit, scale, old_m, old_v
                            streak, by_chance = streak + credit[t] - p, by_chance + p * (1 - p)
                    u -= 1
                _update(state, cov, live, width, f32((m - old_m) / old_v), f32((old_v - v) / old_v**2))
            if wanted:
                _record(paths, t + student + 1, state, index, np.exp(-h.form_fade * (LOOKAHEAD + t + 1 - sitting)))


@step
def _tags(question: int, tag_start: ndarray, tag_concept: ndarray) -> ndarray:
    return tag_concept[tag_start[question] : tag_start[question + 1]]


@step
def _assign_slots(
    index: ndarray, question: ndarray, begin: int, end: int, tag_start: ndarray, tag_concept: ndarray, wanted: int
) -> tuple[int, int]:
    """Returns the number of slots that need a row, and of all slots."""
    for k in range(index.shape[1]):
        index[SLOT, k] = 0
    index[FINAL, 0], live = end, 1
    for t in range(end - 1, begin - 1, -1):
        for tag in range(tag_start[question[t]], tag_start[question[t] + 1]):
            k = tag_concept[tag]
            if index[SLOT, k] == 0:
                index[SLOT, k], index[CONCEPT, live], index[FINAL, live] = live, k, t
                live += 1
    slots = live
    for k in range(wanted):
        if index[SLOT, k] == 0:
            index[SLOT, k], index[CONCEPT, slots] = slots, k
            slots += 1
    return live, slots


@step
def _start(state: ndarray, cov: ndarray, index: ndarray, kinship: ndarray, h: Learner) -> None:
    live, slots = cov.shape
    for j in range(slots):
        state[MEAN, j], state[VARIANCE, j], cov[0, j] = 0, h.general + h.graph + h.own, 0
    cov[0, 0] = h.form
    for i in range(1, live):
        k = u64(index[CONCEPT, i])
        for j in range(u64(1), u64(slots)):
            cov[i, j] = h.general + h.graph * kinship[k, u64(index[CONCEPT, j])]
        cov[i, 0] = 0
        cov[i, i] += h.own


@step
def _practise(state: ndarray, cov: ndarray, slot: int, live: int, credit: float, h: Learner) -> None:
    state[MEAN, slot] += h.gain * credit
    state[VARIANCE, slot] += h.own_drift
    if slot < live:
        cov[slot, slot] += h.own_drift


@step
def _drift(
    state: ndarray, cov: ndarray, live: int, width: u64, answers: int, pause: float, stayed: bool, strain: float,
    h: Learner,
) -> None:  # fmt: skip
    """Between two sittings, the spell fades and everything grows less certain.

    Most students change slowly and a few fast, so the shared ability loosens with the `strain` of their late answers.
    """
    steps = answers + h.pause * pause
    keep = f32(np.exp(-h.form_fade * (steps + h.switch * (not stayed))))
    shared = f32(h.general_drift * steps + h.unrest * strain * min(1.0, STREAK_FADE * answers))
    alone = f32(h.pause_drift * pause)
    state[MEAN, 0] *= keep
    cov[0, 0] = keep * keep * (cov[0, 0] - h.form) + h.form
    for j in range(u64(1), width):
        cov[0, j] *= keep
        state[VARIANCE, j] += shared + alone
    for i in range(1, live):
        with_form = cov[i, 0]
        for j in range(width):
            cov[i, j] += shared
        cov[i, 0] = keep * with_form
        cov[i, i] += alone


@step
def _project(state: ndarray, cov: ndarray, index: ndarray, tags: ndarray, width: u64) -> tuple[float, float]:
    """The mean and variance of the spell plus the mean of these concepts. PULL gets its covariance with each slot."""
    share, m = f32(1 / len(tags)), state[MEAN, 0]
    for j in range(width):
        state[PULL, j] = cov[0, j]
    for concept in tags:
        i = index[SLOT, concept]
        m += share * state[MEAN, i]
        for j in range(width):
            state[PULL, j] += share * cov[i, j]
    v = state[PULL, 0]
    for concept in tags:
        v += share * state[PULL, index[SLOT, concept]]
    return m, v


@step
def _weigh(
    m: float, v: float, sites: ndarray, site: int, credit: float, asked: tuple[float, float, float, float],
    floor: float, span: float,
) -> tuple[float, float, float, float, float]:  # fmt: skip
    """One step of expectation propagation on what an answer observes, whose mean and variance are `m` and `v`.

    Takes out the answer's last contribution and puts in a new one. Returns the forecast's chance, logit and scale
    without the answer, and the mean and variance with it.
    """
    ease, doubt, slope, luck = asked
    bare_v = 1 / max(1 / v - sites[site, 0], 1e-3 / v)
    bare_m = bare_v * (m / v - sites[site, 1])
    scale = 1 / np.sqrt(1 + SOFTEN * (slope * slope * bare_v + doubt))
    logit = scale * (slope * bare_m + ease)
    unaided = 1 / (1 + np.exp(-logit))
    p, rise = floor + span * unaided, slope * scale * span * unaided * (1 - unaided)
    pull = bare_v * rise / (luck * p * (1 - p) + (1 - luck) * rise * rise * bare_v)
    m, v = bare_m + pull * (credit - p), bare_v - pull * bare_v * rise
    sites[site, 0], sites[site, 1] = 1 / v - 1 / bare_v, m / v - bare_m / bare_v
    return p, logit, scale, m, v


@step
def _update(state: ndarray, cov: ndarray, live: int, width: u64, gradient: f32, information: f32) -> None:
    """Carries a change in what was projected over to every slot."""
    for j in range(width):
        state[MEAN, j] += gradient * state[PULL, j]
        state[VARIANCE, j] -= information * state[PULL, j] * state[PULL, j]
    for i in range(live):
        factor = information * state[PULL, i]
        for j in range(width):
            cov[i, j] -= factor * state[PULL, j]


@step
def _record(paths: ndarray, row: int, state: ndarray, index: ndarray, lasting: float) -> None:
    spell = f32(lasting * state[MEAN, 0])
    for k in range(paths.shape[2]):
        slot = u64(index[SLOT, k])
        paths[0, row, k], paths[1, row, k] = state[MEAN, slot] + spell, state[VARIANCE, slot]


@step
def _shared(these: ndarray, those: ndarray) -> int:
    count = 0
    for this in these:
        for that in those:
            count += this == that
    return count
