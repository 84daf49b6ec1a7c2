"""What hints at a concept's or a question's difficulty before any mark is read. The fit finds how much each says."""

import numpy as np
from numpy import ndarray
from scipy import sparse

from kt_core.classroom import Classroom
from kt_core.classroom.graph import depths
from kt_core.models.plus.layout import Layout, means

AXES = 4
CLEAR_AXIS = 0.5  # the least correlation between students and their questions along an axis
ITERATIONS = 30


def of_concepts(room: Classroom) -> ndarray:
    """[concepts, 2]: the depth in the graph, and the log of how many students reach it.

    Where students choose their work, a concept that few of them reach is usually a hard one.
    """
    depth = np.sqrt(list(map(depths(room.graph).__getitem__, room.concepts)))
    reach = np.log1p(np.count_nonzero(room.tally(), axis=0))
    return np.c_[(depth - depth.mean()) / (depth.std() or 1), reach - reach[reach > 0].mean()]


def of_questions(layout: Layout) -> ndarray:
    """[asked, axes]: where each question lies along the ways in which students were set different questions.

    Adaptive practice keeps everybody near the same share right, so no question looks harder than another. But the
    questions that go to the same students are about as hard, and that lines them up: this is correspondence analysis of
    who answered what. The marks then need only say which end is the hard one, and by how much.
    """
    room = layout.room
    question = layout.item_question[layout.item]
    shape = len(room.students), len(layout.asked)
    if len(question) > 0.8 * shape[0] * shape[1]:
        return np.empty((shape[1], 0))
    answered = sparse.csr_array((np.ones(len(question)), (room.student, question)), shape).sign()
    by_student = answered.sum(1)[:, None]
    by_question = answered.sum(0)[:, None]
    # A paper has its own difficulty already, so the axes lie within the papers.
    paper = layout.paper + 1
    paper_means = means(paper, np.arange(shape[1]), (paper.max() + 1, shape[1]), by_question[:, 0])
    root = np.sqrt(by_question + 1)  # the 1 keeps a question that few have met from making an axis of its own

    def averaged(axes: ndarray) -> ndarray:
        """Each student goes to the mean of their questions, and each question to the mean of its students."""
        place = axes / root
        place -= (paper_means @ place)[paper]
        total = answered.T @ (answered @ place / by_student)
        total -= by_question * (paper_means @ (total / by_question))[paper]
        return total / root

    axes = np.random.default_rng(0).standard_normal((shape[1], 2 * AXES))
    for _ in range(ITERATIONS):
        axes = np.linalg.qr(averaged(axes))[0]
    squared_correlation, rotation = np.linalg.eigh(axes.T @ averaged(axes))
    clear = np.flatnonzero(squared_correlation > CLEAR_AXIS**2)[-AXES:]
    return axes @ rotation[:, clear] / root * np.sqrt(by_question.sum()) * squared_correlation[clear]
