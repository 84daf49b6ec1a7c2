"""The filter's compiled loop: a Kalman filter over one student's concepts, which takes in one answer at a time.

The state is x_k, how far the student is ahead of their class on each concept k, and f, a passing spell of form.
An answer observes z = f + the mean x_k of its concepts, and is right with chance

    floor + span * σ(slope * z + ease).

If z has mean m and variance v, the forecast p is that curve at m, flattened by sqrt(1 + π/8 * the logit's variance).
Taking the credit as p + rise * (z - m) + noise, with rise = dp/dm, makes the update a linear one.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy import ndarray
from numpy import uint64 as u64  # an unsigned index needs no check for wrapping, and so vectorises

from kt_core.models.compiled import kernel, lean_step, step

SOFTEN = np.pi / 8  # a logistic curve averaged over a Gaussian of variance v is flatter by sqrt(1 + SOFTEN * v)
REVISITED = 24  # how far back in a sitting answers are weighed again
STREAK_FADE = 0.08  # the rate at which a surprise is forgotten, per answer
LOOKAHEAD = 3  # mastery keeps the part of a spell of form that would outlast this many more answers
FORM = 0  # the slot of the spell of form
FOR_EVER = 2**62


class Dynamics(NamedTuple):
    """How students differ and change, at the prior values. Variances are of logits."""

    general: float = 1.1  # variance of the ability that all concepts share
    graph: float = 0.25  # variance of the part that is smooth along the prerequisite graph
    own: float = 0.2  # variance of each concept's own part
    own_drift: float = 0.006  # variance that an answer adds to its concept
    general_drift: float = 0.006  # variance that a step adds to the shared ability
    unrest: float = 5.0  # further variance for the shared ability, when a student's answers keep surprising
    gain: float = 0.01  # what a right answer teaches
    form: float = 0.35  # variance of a passing good or bad spell
    form_fade: float = 0.08  # the rate at which a spell fades, per step
    switch: float = 0.5  # the steps that a change of concept counts as, for a spell
    pause: float = 1.0  # the steps that a break counts as, per log hour
    pause_drift: float = 0.004  # variance that a break adds to each concept, per log hour
    guess: float = 0.15  # the floor and the ceiling of the chance, as odds
    slip: float = 0.005
    # The rest are not fitted. A lone gap must be seen even in a class that has had none yet.
    exception: float = 0.035  # the odds that a concept has nothing to do with the student's other results
    exception_variance: float = 3.0  # of x_k, if so
    quiz_form: float = 0.0  # how far the form shown in a quiz counts towards mastery; a saved format 1 has 1


class Concepts(NamedTuple):
    tag_start: ndarray  # as in `Classroom`
    tag_concept: ndarray
    kinship: ndarray  # [concepts, concepts]


class Answers(NamedTuple):
    question: ndarray  # [answers]
    credit: ndarray
    opens: ndarray  # whether it is the first of a sitting
    pause: ndarray  # log(1 + the hours since the last answer)
    difficulty: ndarray  # [5, answers]: the rows of a `Difficulty`


class Belief(NamedTuple):
    """One student's. Slot 0 is the spell of form, and the concepts follow, the last to be needed first.

    Only a concept that will be needed again keeps its row of the covariance, so the live rows are a shrinking prefix.
    """

    slot: ndarray  # [concepts]
    needed_until: ndarray  # [slots]: the number of its last answer
    mean: ndarray  # [slots]
    variance: ndarray  # [slots]
    covariance: ndarray  # [rows, slots]
    pull: ndarray  # [slots]: the covariance of each with what the answer in hand observes
    practice: ndarray  # [2, slots]: COUNT and CREDIT in the open sitting
    apart: ndarray  # [4, slots]: MEAN, VARIANCE, LOG_ODDS and CHANCE, were the concept an exception
    recent: ndarray  # [REVISITED + 1, 8]: a ring of the latest answers
    counters: ndarray  # ANSWERED, SITTING_START and LIVE_ROWS
    streak: ndarray  # the sum of recent surprises, and its variance if nothing has changed


COUNT, CREDIT = range(2)
MEAN, VARIANCE, LOG_ODDS, CHANCE = range(4)
ANSWERED, SITTING_START, LIVE_ROWS = range(3)
EASE, DOUBT, SLOPE, LUCK, LOOSENING = range(5)  # the rows of `difficulty`; `recent` has the first four, and then:
QUESTION, EARNED, SITE_PRECISION, SITE_SHIFT = range(4, 8)  # a site is what the answer last added to the belief


@kernel
def follow(
    start: ndarray, answers: Answers, concepts: Concepts, h: Dynamics, forecasts: ndarray, paths: ndarray,
    first: int, stop: int,
) -> None:  # fmt: skip
    """Fills `forecasts` (the rows of a `Forecast`) and `paths`, unless it is empty, for these students."""
    none_kept = np.empty(0, np.int32)
    for student in range(first, stop):
        begin = start[student]
        end = start[student + 1]
        belief = prior_belief(answers.question[begin:end], none_kept, concepts, h, paths.shape[2] > 0)
        take_in(belief, answers, begin, end, concepts, h, forecasts, paths, begin + student)


@kernel
def prior_belief(questions: ndarray, kept: ndarray, concepts: Concepts, h: Dynamics, every_concept: bool) -> Belief:
    """For a student who will answer `questions`. The `kept` concepts can still be asked about after that."""
    size = len(concepts.kinship)
    slot = np.zeros(size, np.int64)
    concept = np.zeros(size + 1, np.int64)
    needed_until = np.full(size + 1, FOR_EVER)
    slots = 1
    for k in kept:
        slot[k] = slots
        concept[slots] = k
        slots += 1
    for t in range(len(questions) - 1, -1, -1):
        for k in concepts.tag_concept[concepts.tag_start[questions[t]] : concepts.tag_start[questions[t] + 1]]:
            if slot[k] == 0:
                slot[k] = slots
                concept[slots] = k
                needed_until[slots] = t
                slots += 1
    rows = slots
    for k in range(size if every_concept else 0):
        if slot[k] == 0:
            slot[k] = slots
            concept[slots] = k
            slots += 1

    covariance = np.zeros((rows, slots), f32)
    covariance[FORM, FORM] = h.form
    for i in range(1, rows):
        for j in range(u64(1), u64(slots)):
            covariance[i, j] = h.general + h.graph * concepts.kinship[u64(concept[i]), u64(concept[j])]
        covariance[i, i] += h.own
    mean = np.zeros(slots, f32)
    variance = np.zeros(slots, f32)
    apart = np.zeros((4, slots), f32)
    for j in range(slots):
        variance[j] = h.general + h.graph + h.own
        apart[VARIANCE, j] = h.exception_variance
    counters = np.zeros(3, np.int64)
    counters[LIVE_ROWS] = rows
    pull = np.zeros(slots, f32)
    practice = np.zeros((2, slots), f32)
    recent = np.zeros((REVISITED + 1, 8))
    return Belief(slot, needed_until, mean, variance, covariance, pull, practice, apart, recent, counters, np.zeros(2))


@kernel
def take_in(
    belief: Belief, answers: Answers, begin: int, end: int, concepts: Concepts, h: Dynamics, forecasts: ndarray,
    paths: ndarray, row: int,
) -> None:  # fmt: skip
    """Updates the belief by these answers. `paths` gets it at `row` before them, and in the next rows after each."""
    _record(belief, paths, row, 0.0)
    for t in range(begin, end):
        _observe(belief, answers, t, concepts, h, forecasts, paths.shape[2] > 0)
        in_sitting = belief.counters[ANSWERED] - belief.counters[SITTING_START]
        lasting = np.exp(-h.form_fade * (LOOKAHEAD + in_sitting)) * (h.quiz_form if in_sitting > 1 else 1)
        _record(belief, paths, row + t - begin + 1, lasting)


@kernel
def look_ahead(belief: Belief, answers: Answers, concepts: Concepts, h: Dynamics, forecasts: ndarray) -> None:
    """The forecast of each answer, were it the first of the next sitting. They share one pause."""
    width = u64(belief.counters[LIVE_ROWS])
    for stayed in range(2):
        later = _copy(belief)
        _close_sitting(later, h, answers.pause[0], stayed == 1, width)
        for t in range(len(answers.question)):
            question = answers.question[t]
            if _practised(belief, concepts, question) == (stayed == 1):
                m, v = _project(later, concepts, question, width)
                _forecast(later, answers, t, concepts, m, v, forecasts)


@step
def _copy(b: Belief) -> Belief:
    return Belief(
        b.slot, b.needed_until, b.mean.copy(), b.variance.copy(), b.covariance.copy(), b.pull.copy(),
        b.practice.copy(), b.apart.copy(), b.recent, b.counters.copy(), b.streak.copy(),
    )  # fmt: skip


@lean_step
def _observe(
    belief: Belief, answers: Answers, t: int, concepts: Concepts, h: Dynamics, forecasts: ndarray, every_concept: bool
) -> None:
    counters = belief.counters
    recent = belief.recent
    question = answers.question[t]
    number = counters[ANSWERED]
    oldest = number if answers.opens[t] else max(counters[SITTING_START], number - REVISITED)
    while belief.needed_until[counters[LIVE_ROWS] - 1] < oldest:
        counters[LIVE_ROWS] -= 1
    width = u64(len(belief.mean) if every_concept else counters[LIVE_ROWS])
    if answers.opens[t]:
        _close_sitting(belief, h, answers.pause[t], _practised(belief, concepts, question), width)

    novelty = min(1.0, 1 / answers.difficulty[LUCK, t])  # another try at the same question teaches less
    for tag in range(concepts.tag_start[question], concepts.tag_start[question + 1]):
        slot = belief.slot[concepts.tag_concept[tag]]
        belief.practice[COUNT, slot] += novelty
        belief.practice[CREDIT, slot] += novelty * answers.credit[t]
        _loosen(belief, slot, answers.difficulty[LOOSENING, t])
    place = number % len(recent)
    for column in range(QUESTION):
        recent[place, column] = answers.difficulty[column, t]
    recent[place, QUESTION] = question
    recent[place, EARNED] = answers.credit[t]
    recent[place, SITE_PRECISION] = 0
    recent[place, SITE_SHIFT] = 0
    counters[ANSWERED] += 1

    # The sitting's earlier answers on the concept are weighed again after this one, so that their order hardly matters.
    earlier = number
    while earlier >= oldest:  # a run of answers with the same concepts needs only one update
        leader = int(recent[earlier % len(recent), QUESTION])
        old_m, old_v = _project(belief, concepts, leader, width)
        m = old_m
        v = old_v
        while earlier >= oldest:
            place = earlier % len(recent)
            other = int(recent[place, QUESTION])
            if _shared(concepts, other, question):
                if not _same_concepts(concepts, other, leader):
                    break
                p, m, v = _weigh_again(recent, place, m, v, h)
                if earlier == number:
                    _forecast(belief, answers, t, concepts, old_m, old_v, forecasts)
                    _weigh_exceptions(belief, concepts, place, old_m, p, h)
                    belief.streak[0] += answers.credit[t] - p
                    belief.streak[1] += p * (1 - p)
            earlier -= 1
        _update(belief, width, f32((m - old_m) / old_v), f32((old_v - v) / old_v**2))


@lean_step
def _close_sitting(belief: Belief, h: Dynamics, pause: float, stayed: bool, width: u64) -> None:
    """Nothing drifts within a sitting. After it, its practice counts, the spell fades and all grows less certain."""
    covariance = belief.covariance
    answers = belief.counters[ANSWERED] - belief.counters[SITTING_START]
    if answers == 0:
        return
    belief.counters[SITTING_START] = belief.counters[ANSWERED]
    for slot in range(1, len(belief.mean)):
        if belief.practice[COUNT, slot] > 0:
            belief.mean[slot] += h.gain * belief.practice[CREDIT, slot]
            belief.apart[MEAN, slot] += h.gain * belief.practice[CREDIT, slot]
            _loosen(belief, slot, h.own_drift * belief.practice[COUNT, slot])
            belief.practice[COUNT, slot] = 0
            belief.practice[CREDIT, slot] = 0

    # Most students change slowly and a few fast, so the shared ability loosens with the strain of late surprises.
    strain = max(0.0, belief.streak[0] ** 2 / (belief.streak[1] + 0.5) - 2)
    remembered = np.exp(-STREAK_FADE * answers)
    belief.streak[0] *= remembered
    belief.streak[1] *= remembered**2

    steps = answers + h.pause * pause
    keep = f32(np.exp(-h.form_fade * (steps + h.switch * (not stayed))))
    shared = f32(h.general_drift * steps + h.unrest * strain * min(1.0, STREAK_FADE * answers))
    alone = f32(h.pause_drift * pause)
    belief.mean[FORM] *= keep
    covariance[FORM, FORM] = keep * keep * (covariance[FORM, FORM] - h.form) + h.form
    for j in range(u64(1), width):
        covariance[FORM, j] *= keep
        belief.variance[j] += shared + alone
        belief.apart[VARIANCE, j] += shared + alone
    for i in range(1, belief.counters[LIVE_ROWS]):
        with_form = covariance[i, FORM]
        for j in range(width):
            covariance[i, j] += shared
        covariance[i, FORM] = keep * with_form
        covariance[i, i] += alone


@lean_step
def _loosen(belief: Belief, slot: int, variance: float) -> None:
    belief.variance[slot] += variance
    belief.apart[VARIANCE, slot] += variance
    if slot < belief.counters[LIVE_ROWS]:
        belief.covariance[slot, slot] += variance


@lean_step
def _project(belief: Belief, concepts: Concepts, question: int, width: u64) -> tuple[float, float]:
    """The mean and variance of what the question observes. `pull` gets its covariance with each slot."""
    tags = range(concepts.tag_start[question], concepts.tag_start[question + 1])
    share = f32(1 / len(tags))
    pull = belief.pull
    m = belief.mean[FORM]
    for j in range(width):
        pull[j] = belief.covariance[FORM, j]
    for tag in tags:
        slot = u64(belief.slot[concepts.tag_concept[tag]])
        m += share * belief.mean[slot]
        for j in range(width):
            pull[j] += share * belief.covariance[slot, j]
    v = pull[FORM]
    for tag in tags:
        v += share * pull[belief.slot[concepts.tag_concept[tag]]]
    return float(m), float(v)


@lean_step
def _forecast(
    belief: Belief, answers: Answers, t: int, concepts: Concepts, m: float, v: float, forecasts: ndarray
) -> None:
    question = answers.question[t]
    tags = range(concepts.tag_start[question], concepts.tag_start[question + 1])
    for tag in tags:
        slot = belief.slot[concepts.tag_concept[tag]]
        m += belief.apart[CHANCE, slot] * (belief.apart[MEAN, slot] - belief.mean[slot]) / len(tags)
    slope = answers.difficulty[SLOPE, t]
    scale = _flattening(slope * slope * v + answers.difficulty[DOUBT, t])
    forecasts[0, t] = scale * (slope * m + answers.difficulty[EASE, t])
    forecasts[1, t] = m
    forecasts[2, t] = v


@lean_step
def _flattening(variance: float) -> float:
    return 1 / np.sqrt(1 + SOFTEN * variance)


@lean_step
def _weigh(recent: ndarray, place: int, m: float, v: float, h: Dynamics) -> tuple[float, float, float]:
    """The chance of an answer that observes something with this mean and variance, and those two after it."""
    slope = recent[place, SLOPE]
    luck = recent[place, LUCK]
    span = 1 / (1 + h.guess + h.slip)
    scale = _flattening(slope * slope * v + recent[place, DOUBT])
    unaided = 1 / (1 + np.exp(-scale * (slope * m + recent[place, EASE])))
    p = span * (h.guess + unaided)
    rise = slope * scale * span * unaided * (1 - unaided)
    explained = rise * rise * v
    noise = luck * (p * (1 - p) - explained)
    kalman_gain = v * rise / (explained + noise)
    return p, m + kalman_gain * (recent[place, EARNED] - p), v - kalman_gain * v * rise


@lean_step
def _weigh_again(recent: ndarray, place: int, m: float, v: float, h: Dynamics) -> tuple[float, float, float]:
    """A step of expectation propagation: takes out what the answer last added, and weighs it afresh."""
    bare_v = 1 / max(1 / v - recent[place, SITE_PRECISION], 1e-3 / v)
    bare_m = bare_v * (m / v - recent[place, SITE_SHIFT])
    p, m, v = _weigh(recent, place, bare_m, bare_v, h)
    recent[place, SITE_PRECISION] = 1 / v - 1 / bare_v
    recent[place, SITE_SHIFT] = m / v - bare_m / bare_v
    return p, m, v


@lean_step
def _weigh_exceptions(belief: Belief, concepts: Concepts, place: int, m: float, p: float, h: Dynamics) -> None:
    """For each of the answer's concepts, a second filter hears only the answers on it.

    The odds of an exception grow as that one forecasts better than the main filter, whose forecast was `p`.
    """
    apart = belief.apart
    question = int(belief.recent[place, QUESTION])
    credit = belief.recent[place, EARNED]
    tags = range(concepts.tag_start[question], concepts.tag_start[question + 1])
    share = 1 / len(tags)
    for tag in tags:
        slot = belief.slot[concepts.tag_concept[tag]]
        old_m = share * apart[MEAN, slot] + (1 - share) * m
        pull = share * apart[VARIANCE, slot]
        old_v = share * pull + h.form
        own_p, new_m, new_v = _weigh(belief.recent, place, old_m, old_v, h)
        apart[MEAN, slot] += pull * (new_m - old_m) / old_v
        apart[VARIANCE, slot] -= pull * pull * (old_v - new_v) / old_v**2
        evidence = credit * np.log(own_p / p) + (1 - credit) * np.log((1 - own_p) / (1 - p))
        apart[LOG_ODDS, slot] += evidence / belief.recent[place, LUCK]
        odds = h.exception * np.exp(min(max(apart[LOG_ODDS, slot], -30.0), 30.0))
        apart[CHANCE, slot] = odds / (1 + odds)


@lean_step
def _update(belief: Belief, width: u64, gradient: f32, information: f32) -> None:
    """Carries a change in what was projected over to every slot."""
    pull = belief.pull
    covariance = belief.covariance
    for j in range(width):
        belief.mean[j] += gradient * pull[j]
        belief.variance[j] -= information * pull[j] * pull[j]
    for i in range(u64(belief.counters[LIVE_ROWS])):
        factor = information * pull[i]
        for j in range(width):
            covariance[i, j] -= factor * pull[j]


@lean_step
def _record(belief: Belief, paths: ndarray, row: int, lasting: float) -> None:
    """The mean and variance of each concept, over whether or not it is an exception."""
    spell = f32(lasting * belief.mean[FORM])
    for k in range(paths.shape[2]):
        slot = u64(belief.slot[k])
        usual = belief.mean[slot] + spell
        chance = belief.apart[CHANCE, slot]
        gap = belief.apart[MEAN, slot] - usual
        wider = belief.apart[VARIANCE, slot] - belief.variance[slot] + (f32(1) - chance) * gap * gap
        paths[0, row, k] = usual + chance * gap
        paths[1, row, k] = belief.variance[slot] + chance * wider


@lean_step
def _practised(belief: Belief, concepts: Concepts, question: int) -> bool:
    """Whether the open sitting had any of the question's concepts."""
    for tag in range(concepts.tag_start[question], concepts.tag_start[question + 1]):
        if belief.practice[COUNT, belief.slot[concepts.tag_concept[tag]]] > 0:
            return True
    return False


@lean_step
def _shared(concepts: Concepts, one: int, other: int) -> int:
    """The number of concepts that two questions share."""
    count = 0
    for this in range(concepts.tag_start[one], concepts.tag_start[one + 1]):
        for that in range(concepts.tag_start[other], concepts.tag_start[other + 1]):
            count += concepts.tag_concept[this] == concepts.tag_concept[that]
    return count


@lean_step
def _same_concepts(concepts: Concepts, one: int, other: int) -> bool:
    count = concepts.tag_start[one + 1] - concepts.tag_start[one]
    return _shared(concepts, one, other) == count == concepts.tag_start[other + 1] - concepts.tag_start[other]
