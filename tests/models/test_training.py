import numpy as np
import pytest
import torch

from kt_core import DataError, create_model
from kt_core.models import FitError
from kt_core.models.neural import training
from kt_core.models.neural.pdktc import PDKTCNetwork
from kt_core.simulation import Course, simulate

ROOM = simulate(Course(students=12, questions=24, concepts=6, edges=5, quizzes=3)).room


def test_the_loop_takes_the_steps_of_torchs_own_adam():
    model = create_model("pdktc", hidden=8, epochs=5, patience=None)
    batch, network = model.batch(ROOM), PDKTCNetwork(24, 6, 8, np.random.default_rng(1))
    task = training.Task(
        lambda _: PDKTCNetwork(24, 6, 8, np.random.default_rng(1)), lambda _: batch, np.diff(ROOM.start)
    )
    [trained] = training.train(task, model.settings, lambda step: None).networks
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(5):
        optimiser.zero_grad()
        (sum(network.losses(batch)) / len(ROOM.credit)).backward()
        optimiser.step()
    for name, values in network.arrays().items():
        np.testing.assert_allclose(trained[name], values, atol=1e-4)


def test_training_stops_when_patience_runs_out():
    curve = create_model("dkt", hidden=8, patience=3).fit(ROOM).curve
    best, *after = curve.validation_loss.iloc[-4:]
    assert len(curve) < 500 and curve.validation_loss.iloc[:-4].min() > best and min(after) > best - 1e-5


def test_without_patience_every_epoch_runs_and_nobody_is_held_out():
    curve = create_model("pdktc", hidden=8, epochs=7, patience=None).fit(ROOM).curve
    assert curve.epoch.tolist() == list(range(1, 8)) and curve.validation_loss.isna().all()
    assert curve.training_loss.iloc[-1] < curve.training_loss.iloc[0]


def test_in_a_small_class_every_student_validates_once_and_in_a_large_one_an_eighth_do():
    assert sorted(np.concatenate(training._held_out(np.arange(30), np.full(30, 200)))) == list(range(30))
    assert [len(part) for part in training._held_out(np.arange(800), np.full(800, 200))] == [100]


def test_a_diverged_fit_says_what_to_do():
    with pytest.raises(FitError, match="Lower the learning rate"):
        create_model("pdktc", hidden=8, learning_rate=1e38, epochs=5, patience=None).fit(ROOM)


def test_every_bad_setting_is_reported_at_once():
    with pytest.raises(DataError, match=r"(?s)hidden must be one of 8, 16.*constraint must.*batch_size must"):
        create_model("pdktc", hidden=30, batch_size=0, constraint="hard")
    with pytest.raises(DataError, match='no setting "hiden"'):
        create_model("pdktc", hiden=8)
