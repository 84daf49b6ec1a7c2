"""The parts of PDKT-C+ against dense, textbook forms of the same mathematics."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import norm

from kt_core import Classroom, create_model
from kt_core.models.plus import correction, standings
from kt_core.models.plus.belief import REACH, Difficulty, Filter, chance
from kt_core.models.plus.calibration import Calibration
from kt_core.models.plus.claims import Claim, Claims
from kt_core.models.plus.fitting import fit_course
from kt_core.models.plus.gaussian import Gaussian
from kt_core.models.plus.kernel import LOOKAHEAD, STREAK_FADE, Dynamics
from kt_core.models.plus.sittings import find_sittings
from kt_core.models.plus.standings import Spreads
from kt_core.simulation import Course, simulate

MADE = simulate(
    Course(students=6, questions=24, concepts=6, edges=5, quizzes=3, two_concepts=0.5, coverage=0.6), seed=4
)


def smoothing(room):
    laplacian = nx.laplacian_matrix(room.graph.to_undirected(), list(room.concepts)).toarray()
    return np.linalg.inv(np.eye(len(laplacian)) + REACH * laplacian)


def observe(mean, cov, seen, precision, shift):
    after = np.linalg.inv(np.linalg.inv(cov) + precision * np.outer(seen, seen))
    return after @ (np.linalg.solve(cov, mean) + shift * seen), after


def kalman(room, h, difficulty):
    """One student, with the whole covariance. The last place of the state is the spell of form."""
    size, kin = len(room.concepts), smoothing(room)
    kin /= np.sqrt(np.outer(kin.diagonal(), kin.diagonal()))
    mean, cov = np.zeros(size + 1), np.diag([0] * size + [h.form])
    cov[:size, :size] = h.general + h.graph * kin + h.own * np.eye(size)
    tags, chances, paths, sitting = room.tag_matrix.toarray()[room.question], [], [], []
    sites = np.zeros((len(room.credit), 2))
    for t in range(len(room.credit)):
        if sitting and room.opens_sitting[t]:
            pause = np.log1p((room.time[t] - room.time[t - 1]) / np.timedelta64(1, "h"))
            steps, switched = len(sitting) + h.pause * pause, not (tags[sitting] @ tags[t]).any()
            fade = np.diag([1] * size + [keep := np.exp(-h.form_fade * (steps + h.switch * switched))])
            mean, cov = fade @ mean + np.r_[h.gain * room.credit[sitting] @ tags[sitting], 0], fade @ cov @ fade
            p, opened = np.array(chances), np.flatnonzero(room.opens_sitting[:t])
            weight = np.exp(-STREAK_FADE * (sitting[0] - opened[room.opens_sitting[:t].cumsum() - 1]))
            z_squared = (weight @ (room.credit[:t] - p)) ** 2 / (weight**2 @ (p * (1 - p)) + 0.5)
            unrest = h.unrest * max(0, z_squared - 2) * min(1, STREAK_FADE * len(sitting))
            cov[:size, :size] += h.general_drift * steps + unrest
            cov += np.diag(np.r_[h.own_drift * tags[sitting].sum(0) + h.pause_drift * pause, h.form * (1 - keep**2)])
            sitting = []
        sitting.append(t)
        cov = cov + np.diag(np.r_[difficulty.loosening[t] * tags[t], 0])
        for u in [u for u in sitting[::-1] if tags[u] @ tags[t]]:
            seen, (ease, doubt, slope, luck) = np.r_[tags[u] / tags[u].sum(), 1], np.array(difficulty)[:4, u]
            mean, cov = observe(mean, cov, seen, *-sites[u])
            m, v = seen @ mean, seen @ cov @ seen
            flat = np.sqrt(1 + np.pi / 8 * (slope**2 * v + doubt))
            p, nudged = ((h.guess + expit((slope * (m + d) + ease) / flat)) / (1 + h.guess + h.slip) for d in (0, 1e-6))
            rise = (nudged - p) / 1e-6
            noise = luck * (p * (1 - p) - rise**2 * v)  # the credit is p + rise * (x - m) + noise
            sites[u] = rise**2 / noise, rise * (room.credit[u] - p + rise * m) / noise
            mean, cov = observe(mean, cov, seen, *sites[u])
            chances += [p] * (u == t)
        lasting = np.exp(-h.form_fade * (LOOKAHEAD + len(sitting))) * (h.quiz_form if len(sitting) > 1 else 1)
        paths.append([mean[:size] + mean[size] * lasting, cov.diagonal()[:size]])
    return chances, np.array(paths)


@pytest.mark.parametrize("own_times", [False, True])
@pytest.mark.parametrize("student", range(3))
def test_the_filter_is_a_kalman_filter_over_every_concept(student, own_times):
    """Student 0 gets everything wrong, which stirs the unrest."""
    log, rng = MADE.responses, np.random.default_rng(student)
    log = log.assign(correct=log.correct * rng.choice([1, 1, 0.6], len(log)) * (student > 0))
    log = log.assign(time=log.time + pd.to_timedelta(own_times * log.index, "min"))
    room = Classroom.from_frames(log, MADE.qmatrix, MADE.prerequisites).of_students([student])
    h = Dynamics(*(np.array(Dynamics()) * rng.lognormal(0, 0.7, len(Dynamics()))).tolist())
    h = h._replace(exception=0.0, quiz_form=0.5)
    lowest, highest = [[-2], [0], [0.5], [0.2], [0]], [[2], [1], [1.5], [1], [0.2]]
    difficulty = Difficulty(*rng.uniform(lowest, highest, (5, len(room.credit))))
    chances, paths = kalman(room, h, difficulty)
    forecast, got = Filter(room, difficulty).paths(h)
    for logits in (forecast.logit, Filter(room, difficulty).forecast(h).logit):
        np.testing.assert_allclose(chance(logits, h), chances, atol=1e-4)
    np.testing.assert_allclose(np.stack(got, 1)[1:], paths, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_sparse_gaussian_is_the_dense_one(seed):
    rng = np.random.default_rng(seed)
    rows = sparse.vstack([sparse.eye_array(60), sparse.random_array((80, 60), density=0.04, rng=rng)], "csr")
    precision = rng.uniform(0.1, 5, 140) * (np.arange(140) < 120)  # the last rows are only watched
    covariance = np.linalg.inv(rows.T @ (precision[:, None] * rows.toarray()))
    gaussian = Gaussian(rows, precision)
    shift = rng.normal(size=60)
    np.testing.assert_allclose(gaussian.solve(shift), covariance @ shift, atol=1e-5)
    np.testing.assert_allclose(gaussian.variances(), (rows @ covariance @ rows.T).diagonal(), atol=1e-5)


@pytest.mark.parametrize("seen", [-4.0, -0.3, 1.5, 3.0])
def test_a_claim_is_weighed_so_that_its_mean_is_the_mixtures(seen):
    calm, noise, far, odds = Spreads().paper, 0.4, np.array([[1.0], [4.0]]), 0.1
    claims = Claims(
        [Claim("paper", sparse.csr_array([[1.0]]), far=far, odds=odds)], Spreads(), [np.inf] * len(Spreads())
    )
    variance = 1 / (1 / claims.variance + 1 / noise)
    claims.reweigh(variance * seen / noise, variance)
    x = np.linspace(-15, 15, 6001)
    prior = norm.pdf(x, 0, calm**0.5) + odds * norm.pdf(x, 0, (calm + far[int(seen > 0)]) ** 0.5)
    expected = np.average(x, weights=prior * norm.pdf(seen, x, noise**0.5))
    assert claims.variance[0] / (claims.variance[0] + noise) * seen == pytest.approx(expected, abs=1e-4)


def test_the_short_cut_for_many_classes_gives_nearly_the_same_mastery(monkeypatch):
    room = simulate(Course(students=40, classes=2, two_concepts=0.4, learner="curves"), seed=1).room
    exact = create_model().fit(room).mastery(room).mastery
    monkeypatch.setattr(standings, "EXACT_NODES", 0)
    assert 0 < (create_model().fit(room).mastery(room).mastery - exact).abs().mean() < 0.02


def test_latecomers_join_their_quiz_and_a_second_sitting_stands_apart():
    days = {"first": ([1] * 8 + [3, 4], "A"), "homework": (range(5, 15), "B"), "again": ([20] * 10, "A")}
    rows = [
        (student, f"Solve {quiz}", 1, quiz, f"2026-10-{day:02}", name)
        for name, (each, quiz) in days.items()
        for student, day in enumerate(each)
    ]
    log = pd.DataFrame(rows, columns=["student", "question", "correct", "quiz", "time", "sitting"])
    found = find_sittings(Classroom.from_frames(log.drop(columns="sitting")))
    assert found.of_answer.tolist() == [0, 1, 2] * 10
    assert found.present.tolist() == [1, 1, 1]


def test_a_training_answer_meets_an_ease_that_has_not_seen_it():
    rng = np.random.default_rng(0)
    log = pd.DataFrame(
        {"student": np.arange(900) // 30, "question": np.arange(900), "correct": rng.integers(2, size=900)}
    )
    room = Classroom.from_frames(log)  # pure noise, and nobody shares a question
    state, held_out = fit_course(room, True, lambda done: None)
    assert abs(np.corrcoef(held_out.ease, room.credit)[0, 1]) < 0.15
    # Among one student's questions, the eases of the whole fit are little but the answers themselves.
    by_student = zip(state["question_ease"][room.question].reshape(30, 30), room.credit.reshape(30, 30), strict=True)
    assert min(np.corrcoef(ease, credit)[0, 1] for ease, credit in by_student) > 0.9


def test_the_network_starts_as_the_filter_and_its_hinge_is_on_the_mastery():
    room = MADE.room
    model = create_model(epochs=0, guard=False, level=False).fit(room)
    model.state["question_share"][:] = 1  # every question has the usual floor
    calibration = Calibration(model.state, model.outline, room)
    batch = correction.training_batch(
        room, calibration, calibration.setting(room).difficulty, 0.5, np.random.default_rng(0)
    )
    network = correction.CorrectionNetwork(room, 16, calibration.dynamics, np.random.default_rng(0))
    torch.testing.assert_close(
        batch.next.base, torch.tensor(logit(unaided(model.predict(room).p, calibration.dynamics))).float()
    )
    with torch.no_grad():
        network.heads.normal_(0, 0.3, generator=torch.Generator().manual_seed(0))
    model.state |= {name: values[None] for name, values in network.arrays().items()}
    expected = 0.5 * network.heads.square().sum().item()
    for name, answers in room.answers().merge(MADE.qmatrix.astype(str)).groupby("student", sort=False):
        log_m = np.log(unaided(model.history(room, name).set_index(["step", "concept"]).mastery, calibration.dynamics))
        answers = answers.assign(step=pd.factorize(answers.question)[0]).merge(MADE.prerequisites)
        expected += 0.5 * sum(
            max(0, log_m[a.step, a.concept] - log_m[a.step, a.prerequisite]) for a in answers.itertuples()
        )
    assert network.losses(batch).penalty.item() == pytest.approx(expected, rel=1e-3)


def unaided(p, h):
    return p * (1 + h.guess + h.slip) - h.guess
