"""The parts of PDKT-C+ against dense, textbook forms of the same mathematics."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit, logit

from kt_core import Classroom, create_model
from kt_core.models.plus import correction
from kt_core.models.plus.belief import REACH, Difficulty, Filter, chance
from kt_core.models.plus.course import Course as Learnt
from kt_core.models.plus.fitting import fit_filter
from kt_core.models.plus.items import PERIODS, find_items
from kt_core.models.plus.kernel import LOOKAHEAD, STREAK_FADE, Learner
from kt_core.models.plus.levels import Evidence, Levels, Spreads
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
        for u in [u for u in sitting[::-1] if tags[u] @ tags[t]]:
            seen, (ease, doubt, slope, luck) = np.r_[tags[u] / tags[u].sum(), 1], np.array(difficulty)[:, u]
            mean, cov = observe(mean, cov, seen, *-sites[u])
            m, v = seen @ mean, seen @ cov @ seen
            flat = np.sqrt(1 + np.pi / 8 * (slope**2 * v + doubt))
            p, nudged = ((h.guess + expit((slope * (m + d) + ease) / flat)) / (1 + h.guess + h.slip) for d in (0, 1e-6))
            rise = (nudged - p) / 1e-6
            noise = luck * (p * (1 - p) - rise**2 * v)  # the credit is p + rise * (x - m) + noise
            sites[u] = rise**2 / noise, rise * (room.credit[u] - p + rise * m) / noise
            mean, cov = observe(mean, cov, seen, *sites[u])
            chances += [p] * (u == t)
        paths.append(
            [mean[:size] + mean[size] * np.exp(-h.form_fade * (LOOKAHEAD + len(sitting))), cov.diagonal()[:size]]
        )
    return chances, np.array(paths)


@pytest.mark.parametrize("own_times", [False, True])
@pytest.mark.parametrize("student", range(3))
def test_the_filter_is_a_kalman_filter_over_every_concept(student, own_times):
    """Student 0 gets everything wrong, which stirs the unrest."""
    log, rng = MADE.responses, np.random.default_rng(student)
    log = log.assign(correct=log.correct * rng.choice([1, 1, 0.6], len(log)) * (student > 0))
    log = log.assign(time=log.time + pd.to_timedelta(own_times * log.index, "min"))
    room = Classroom.from_frames(log, MADE.qmatrix, MADE.prerequisites).of_students([student])
    h = Learner(*(np.array(Learner()) * rng.lognormal(0, 0.7, len(Learner()))).tolist())
    difficulty = Difficulty(*rng.uniform([[-2], [0], [0.5], [0.2]], [[2], [1], [1.5], [1]], (4, len(room.credit))))
    chances, paths = kalman(room, h, difficulty)
    forecast, got = Filter(room).paths(h, difficulty)
    for logits in (forecast.logit, Filter(room).forecast(h, difficulty).logit):
        np.testing.assert_allclose(chance(logits, h), chances, atol=1e-4)
    np.testing.assert_allclose(np.stack(got, 1)[1:], paths, atol=1e-4)


def test_the_sparse_levels_are_a_gaussian_process_over_the_items():
    room, spreads, rng = MADE.room, Spreads(0.5, 0.3, 2.0, 0.7), np.random.default_rng(0)
    items = find_items(room)
    item, concept = room.tags_of(items.question)
    since = (items.period[item] - pd.Series(items.period[item]).groupby(concept).transform("min").to_numpy()) / PERIODS
    depth = np.sqrt(
        [nx.dag_longest_path_length(room.graph.subgraph({k} | nx.ancestors(room.graph, k))) for k in room.concepts]
    )
    depth = ((depth - depth.mean()) / depth.std())[concept]
    reach = np.log1p(MADE.responses.merge(MADE.qmatrix).groupby("concept").student.nunique()[room.concepts].to_numpy())
    reach = (reach - reach.mean())[concept]
    of_tags = 2 + 0.1 * (np.outer(depth, depth) + np.outer(reach, reach))
    of_tags += spreads.smooth * smoothing(room)[np.ix_(concept, concept)]
    of_tags += np.equal.outer(concept, concept) * (spreads.concept + spreads.walk * np.minimum.outer(since, since))
    share = np.equal.outer(np.arange(len(items.key)), item) / np.bincount(item)[:, None]
    cov = share @ of_tags @ share.T + spreads.question * np.equal.outer(items.question, items.question)
    precision, seen = rng.uniform(0.2, 5, len(cov)), rng.normal(0, 1.5, len(cov))
    levels = Levels(room, items, walk=True)
    got = levels.to_ease @ levels.solve([Evidence(precision, precision * seen)], spreads)[0]
    np.testing.assert_allclose(got, cov @ np.linalg.solve(cov + np.diag(1 / precision), seen), atol=1e-8)


def test_a_training_answer_meets_an_ease_that_has_not_seen_it():
    rng = np.random.default_rng(0)
    log = pd.DataFrame(
        {"student": np.arange(900) // 30, "question": np.arange(900), "correct": rng.integers(2, size=900)}
    )
    room = Classroom.from_frames(log)  # pure noise, and nobody shares a question
    fit = fit_filter(room, True, lambda done: None)
    in_sample = (fit.levels.to_ease @ fit.unknowns)[fit.items.of_answer]
    assert np.corrcoef(fit.held_out.ease, room.credit)[0, 1] < 0.05 < 0.5 < np.corrcoef(in_sample, room.credit)[0, 1]


def test_the_network_starts_as_the_filter_and_its_hinge_is_on_the_mastery():
    room = MADE.room
    model = create_model(epochs=0, guard=False, level=False).fit(room)
    course = Learnt(model.state, room, np.arange(len(room.questions)), np.arange(len(room.concepts)))
    batch = correction.training_batch(room, course, course.setting(room).difficulty, 0.5, np.random.default_rng(0))
    network = correction.CorrectionNetwork(room, 16, course.learner, np.random.default_rng(0))
    torch.testing.assert_close(
        batch.next.base, torch.tensor(logit(unaided(model.predict(room).p, course.learner))).float()
    )
    with torch.no_grad():
        network.heads.normal_(0, 0.3, generator=torch.Generator().manual_seed(0))
    model.state |= {name: values[None] for name, values in network.arrays().items()}
    expected = 0.5 * network.heads.square().sum().item()
    for name, answers in room.answers().merge(MADE.qmatrix.astype(str)).groupby("student", sort=False):
        log_m = np.log(unaided(model.history(room, name).set_index(["step", "concept"]).mastery, course.learner))
        answers = answers.assign(step=pd.factorize(answers.question)[0]).merge(MADE.prerequisites)
        expected += 0.5 * sum(
            max(0, log_m[a.step, a.concept] - log_m[a.step, a.prerequisite]) for a in answers.itertuples()
        )
    assert network.losses(batch).penalty.item() == pytest.approx(expected, rel=1e-3)


def unaided(p, h):
    return p * (1 + h.guess + h.slip) - h.guess
