"""The prerequisite constraint of PDKT-C, in its two forms."""

import numpy as np
from scipy import sparse
from torch import Tensor
from torch.nn.functional import logsigmoid

from kt_core.classroom import Classroom, offsets, ranges


def pair_weights(room: Classroom) -> np.ndarray:
    """Eq. 11's double sum, as one fixed weight on log P(mastered) for each entry of `room.tagged`.

    Take a student's answer on concept k. It appears with a plus sign once for each of their answers with the same
    result on a concept that needs k, and with a minus sign once for each on a prerequisite of k.
    """
    answer, concept = room.tagged
    prerequisite, dependant, weight = room.edges
    size = len(room.concepts)
    edges = sparse.csr_array((weight, (prerequisite, dependant)), (size, size))
    result = 2 * room.student[answer] + room.right[answer]
    counts = sparse.csr_array((np.ones(len(answer)), (result, concept)), (2 * len(room.students), size))
    return (counts @ (edges.T - edges))[result, concept]


def incoming_edges(room: Classroom) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(entry of `room.tagged`, prerequisite, weight) for each prerequisite of each answered concept."""
    prerequisite, dependant, weight = room.edges
    start = offsets(np.bincount(dependant, minlength=len(room.concepts)))
    concept = room.tagged[1]
    count = np.diff(start)[concept]
    edge = np.argsort(dependant, kind="stable")[ranges(start[concept], count)]
    return np.repeat(np.arange(len(concept)), count), prerequisite[edge], weight[edge]


def hinge(concept_logit: Tensor, prerequisite_logit: Tensor, weight: Tensor) -> Tensor:
    """How far eq. 9 is broken, on eq. 11's log scale. Nothing is paid where the order holds."""
    return (logsigmoid(concept_logit) - logsigmoid(prerequisite_logit)).relu() @ weight
