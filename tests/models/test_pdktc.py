"""PDKT-C against eq. 1 to 11, with every sum written out."""

import itertools

import numpy as np
import pandas as pd
import pytest
import torch

from kt_core import Classroom, create_model
from kt_core.models.neural.pdktc import PDKTCNetwork

TAGS = {"add": ["A"], "take": ["B"], "both": ["A", "B"], "share": ["C"], "mix": ["C", "D"]}
EDGES = {("A", "B"): 1.0, ("B", "C"): 2.5, ("A", "C"): 0.5, ("E", "D"): 1.0}
STRENGTH = 0.3


@pytest.fixture(scope="module")
def room():
    rng = np.random.default_rng(0)
    rows = [
        (s, rng.choice(list(TAGS)), rng.choice([0, 0.3, 0.5, 0.9, 1, 1]))
        for s, n in enumerate((9, 1, 7))
        for _ in range(n)
    ]
    return Classroom.from_frames(
        pd.DataFrame(rows, columns=["student", "question", "correct"]),
        pd.DataFrame([(q, k) for q, own in TAGS.items() for k in own], columns=["question", "concept"]),
        pd.DataFrame(
            [(*edge, weight) for edge, weight in EDGES.items()], columns=["prerequisite", "concept", "weight"]
        ),
    )


def mastery_by_the_paper(room, answers, weights):
    """P(m = 1) for each concept, before each answer and after the last."""
    w, u, b, h, c, b_m = (weights[name].double() for name in ("w", "u", "b", "h0", "c", "b_m"))
    (u_r, u_z, u_h), steps = u.chunk(3, 1), []
    for question, y in [*zip(answers.question, answers.credit, strict=True), (room.questions[0], 0)]:
        steps.append(dict(zip(room.concepts, torch.sigmoid(c @ h + b_m), strict=True)))  # eq. 6
        x = torch.zeros(len(room.questions), 2, dtype=torch.double)
        x[room.questions.get_loc(question)] = torch.tensor([y, 1 - y])  # eq. 1
        x_r, x_z, x_h = (x.flatten() @ w + b).chunk(3)
        r, z = torch.sigmoid(x_r + h @ u_r), torch.sigmoid(x_z + h @ u_z)  # eq. 2 and 3
        h = (1 - z) * h + z * torch.tanh(x_h + (r * h) @ u_h)  # eq. 4 and 5
    return steps


def loss_by_the_paper(room, weights, form):
    data = penalty = 0
    for _, answers in room.answers().groupby("student"):
        m = mastery_by_the_paper(room, answers, weights)
        steps = list(enumerate(zip(answers.question, answers.credit, strict=True)))
        for t, (question, y) in steps:
            p = torch.stack([m[t][k] for k in TAGS[question]]).prod()  # eq. 7
            data -= y * p.log() + (1 - y) * (1 - p).log()
        for (k1, k2), weight in EDGES.items():
            for (t1, (q1, y1)), (t2, (q2, y2)) in itertools.product(steps, steps):
                gap = m[t1][k1].log() - m[t2][k2].log()
                if form == "paper" and k1 in TAGS[q1] and k2 in TAGS[q2] and (y1 > 0.5) == (y2 > 0.5):
                    penalty -= STRENGTH * weight * gap  # eq. 11
                if form == "hinge" and t1 == t2 and k2 in TAGS[q2]:
                    penalty += STRENGTH * weight * (-gap).relu()
    return data, penalty


@pytest.mark.parametrize("form", ["paper", "hinge"])
def test_the_loss_and_its_gradient_are_the_papers(room, form):
    network = PDKTCNetwork(len(room.questions), len(room.concepts), 8, np.random.default_rng(1))
    weights = dict(network.named_parameters())
    generator = torch.Generator().manual_seed(0)
    for weight in weights.values():
        weight.data.normal_(0, 0.7, generator=generator)
    got = network.losses(create_model("pdktc", constraint=form, constraint_weight=STRENGTH).batch(room))
    want = loss_by_the_paper(room, weights, form)
    assert abs(want[1].item()) > 0.1
    assert [part.item() for part in got] == pytest.approx([part.item() for part in want], rel=1e-4)
    for ours, plain in zip(
        *(torch.autograd.grad(sum(loss), list(weights.values())) for loss in (got, want)), strict=True
    ):
        torch.testing.assert_close(ours, plain, rtol=1e-3, atol=1e-4)


def test_what_a_fitted_model_reports_is_eq_6_and_7(room):
    model = create_model("pdktc", hidden=8, epochs=20, patience=None).fit(room)
    weights = {
        name: torch.tensor(values[:-1] if name in ("w", "c", "b_m") else values) for name, values in model.state.items()
    }
    answers = model.predict(room).query("student == '0'")
    m = mastery_by_the_paper(room, answers, weights | {"w": weights["w"].flatten(0, 1)})
    assert model.history(room, "0").mastery.tolist() == pytest.approx(
        [float(v) for step in m for v in step.values()], abs=1e-4
    )
    expected = [np.prod([float(m[t][k]) for k in TAGS[question]]) for t, question in enumerate(answers.question)]
    assert answers.p.tolist() == pytest.approx(expected, abs=1e-4)


def test_the_defaults_are_the_papers():
    s = create_model("pdktc").settings
    assert (s.hidden, s.constraint_weight, s.learning_rate, s.epochs, s.constraint) == (32, 0.01, 0.01, 500, "paper")
