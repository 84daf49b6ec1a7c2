"""What a question's neighbours on its paper say about it.

An exit ticket keeps to one concept, a topic test has runs, and a mixed paper jumps about. Each is a Markov chain over
the concepts, and the paper's own questions say which of the three it is.
"""

import numpy as np
from scipy.special import softmax

# The chance that a question keeps to the concept of the one before it: the share of papers of that kind.
_KINDS = {0.0: 0.4, 0.6: 0.3, 0.95: 0.3}
_OTHER_QUESTIONS = 12  # the paper's mix of concepts is estimated as if this many more had the usual one


def in_context(alone: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """[questions, concepts]: the chances, given those that each question has `alone`, in the paper's order.

    `usual` is each concept's share of the questions that are not on this paper.
    """
    # A jump lands on the paper's own mix. Otherwise questions on five kinds of fraction would look like a run on one.
    mix = (alone.sum(0) + _OTHER_QUESTIONS * usual) / (len(alone) + _OTHER_QUESTIONS)
    likelihood = alone / mix
    chances = []
    evidence = []
    for stay, share in _KINDS.items():
        from_before = _foretold(likelihood, stay, mix)
        from_after = _foretold(likelihood[::-1], stay, mix)[::-1]
        both = from_before * likelihood * from_after / mix
        chances.append(both / both.sum(1, keepdims=True))
        evidence.append(np.log(share) + np.log((from_before * likelihood).sum(1)).sum())
    return np.tensordot(softmax(evidence), chances, 1)


def _foretold(likelihood: np.ndarray, stay: float, mix: np.ndarray) -> np.ndarray:
    """Each question's chances given only those before it."""
    foretold = np.tile(mix, (len(likelihood), 1))
    for place in range(1, len(likelihood)):
        previous = foretold[place - 1] * likelihood[place - 1]
        foretold[place] = stay * previous / previous.sum() + (1 - stay) * mix
    return foretold
