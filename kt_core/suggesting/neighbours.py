"""What a question's neighbours on its paper say about it.

An exit ticket keeps to one concept, a topic test has runs, and a mixed paper jumps about. Each is a Markov chain over
the concepts, and the paper's own questions say which of the three it is.
"""

import numpy as np
from scipy.special import softmax

# The chance that a question keeps to the concept of the one before it: the share of papers of that kind.
_KINDS = {0.0: 0.4, 0.6: 0.3, 0.95: 0.3}
_USUAL_QUESTIONS = 1.0  # on each concept


def in_context(alone: np.ndarray) -> np.ndarray:
    """[questions, concepts]: the chances, given those that each question has `alone`, in the paper's order."""
    chances = []
    evidence = []
    # A concept that is guessed all over a long paper makes neighbours agree by chance, so it is discounted.
    telling = alone / (alone.sum(0) + _USUAL_QUESTIONS)
    for stay, share in _KINDS.items():
        both = _foretold(alone, stay) * alone * _foretold(alone[::-1], stay)[::-1]
        chances.append(both / both.sum(1, keepdims=True))
        evidence.append(np.log(share) + np.log((_foretold(telling, stay) * telling).sum(1)).sum())
    return np.tensordot(softmax(evidence), chances, 1)


def _foretold(alone: np.ndarray, stay: float) -> np.ndarray:
    """Each question's chances given only those before it."""
    even = 1 / alone.shape[1]
    foretold = np.full_like(alone, even)
    for place in range(1, len(alone)):
        previous = foretold[place - 1] * alone[place - 1]
        foretold[place] = stay * previous / previous.sum() + (1 - stay) * even
    return foretold
