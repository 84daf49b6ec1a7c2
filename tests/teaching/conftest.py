import numpy as np
import pandas as pd
import pytest

from kt_core import Classroom, create_model
from kt_core.teaching import Standing
from tests.one_class import one_class


def plain_mastery(room):
    """A transparent stand-in for a model with no interval: the marks, pulled slightly towards 60%."""
    answers = room.tally()
    table = pd.DataFrame({"student": room.students}).merge(pd.DataFrame({"concept": room.concepts}), how="cross")
    mastery = (room.tally(room.credit) + 0.3) / (answers + 0.5)
    return table.assign(mastery=mastery.ravel(), low=np.nan, high=np.nan, answers=answers.ravel())


@pytest.fixture(scope="session")
def stand():
    return lambda room: Standing(room, plain_mastery(room))


@pytest.fixture(scope="session")
def given(stand):
    """A class from marks such as {"Ann": {"A": "0011"}}, and chains of prerequisites such as "A>B>C"."""

    def build(marks, *chains):
        rows = [
            (student, f"{concept} question {number}", int(mark), concept)
            for student, own in marks.items()
            for concept, answers in own.items()
            for number, mark in enumerate(answers)
        ]
        log = pd.DataFrame(rows, columns=["student", "question", "correct", "concept"])
        edges = [pair for chain in chains for pair in zip(chain.split(">"), chain.split(">")[1:], strict=False)]
        graph = pd.DataFrame(edges, columns=["prerequisite", "concept"])
        return stand(Classroom.from_frames(log, log[["question", "concept"]], graph))

    return build


@pytest.fixture(scope="session")
def sample():
    room = one_class().room
    return Standing(room, create_model("logistic").fit(room).mastery(room))
